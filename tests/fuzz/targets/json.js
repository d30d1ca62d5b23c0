// What JSON.parse accepts must mean the same with a reviver, as JavaScript, and after being written and read again.
'use strict';

({ fail }) => (text) => {
  const written = JSON.stringify(JSON.parse(text));
  const readers = {
    again: () => JSON.parse(JSON.stringify(JSON.parse(written), null, '\t')),
    reviver: () => JSON.parse(text, (key, value) => value),
    source: () => JSON.parse(JSON.stringify(JSON.parse(text, (key, value, { source }) => (source ? JSON.rawJSON(source) : value)))),
    replacer: () => JSON.parse(JSON.stringify(JSON.parse(text), (key, value) => value)),
    ...(written.includes('__proto__') ? {} : { script: () => (0, eval)(`(${text})`) }),
  };
  for (const [name, read] of Object.entries(readers)) {
    try {
      if (JSON.stringify(read()) !== written) fail(`${name} differs from ${written}`);
    } catch (error) {
      if (!(error instanceof RangeError)) fail(`${name} threw ${error}`);
    }
  }
};
