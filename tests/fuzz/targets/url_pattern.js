// The input's lines are a pattern, a base and a URL to match. A pattern that starts with "=" is instead a list of
// components, parted by tabs. Only Node's TypeError may be thrown, and test() must agree with exec().
'use strict';
const COMPONENTS = ['pathname', 'hostname', 'search', 'protocol', 'port', 'hash', 'username', 'password'];
const asInput = (line) => (line[0] === '=' ? Object.fromEntries(line.slice(1).split('\t', 8).map((text, i) => [COMPONENTS[i], text])) : line);

({ fail }) => (text) => {
  const [source, base, subject = ''] = text.split('\n');
  try {
    const pattern = new URLPattern(asInput(source), ...(base ? [base] : []), { ignoreCase: text.length % 2 === 0 });
    const match = pattern.exec(asInput(subject));
    if (pattern.test(asInput(subject)) !== (match !== null)) fail('test() and exec() disagree');
    for (const name of match ? COMPONENTS : []) {
      const { input, groups } = match[name];
      for (const group of Object.values(groups)) if (group !== undefined && !input.includes(group)) fail(`${group} is not in ${input}`);
    }
  } catch (error) {
    const isRefusal = error.code === 'ERR_INVALID_URL_PATTERN' && /^Invalid (pattern|URL)/.test(error.message);
    if (!isRefusal && !(error instanceof RangeError)) fail(error.stack);
  }
};
