// util.format(). The inspector is loaded only if an argument is more than a string or a number.
'use strict';

/** @param {unknown} value @param {object} [options] */
const inspect = (value, options) => require('internal/core/inspect').inspect(value, options);

let separatesDigits = () => false;

/** The inspector, once it is loaded, says where its defaults are. @param {{numericSeparator?: boolean}} defaults */
function followDefaults(defaults) {
  separatesDigits = () => Boolean(defaults.numericSeparator);
}

/** @param {number | bigint} number @param {object} [options] */
const numeral = (number, options) =>
  typeof number === 'number' && number !== 0 && !(options?.numericSeparator ?? separatesDigits())
    ? `${number}`
    : inspect(number, { ...options, colors: false });

/** @param {object} o @returns {boolean} Whether a script has said how it turns into a string. */
function hasOwnConversion(o) {
  const { Kind, kindOf, proxyParts } = binding('util');
  while (kindOf(o) === Kind.PROXY) o = proxyParts(o)[0];
  const methods = ['toString', Symbol.toPrimitive].filter((key) => typeof o?.[key] === 'function');
  for (let holder = o; holder !== null; holder = Object.getPrototypeOf(holder)) {
    if (!methods.some((key) => Object.hasOwn(holder, key))) continue;
    const name = Object.getOwnPropertyDescriptor(holder, 'constructor')?.value?.name;
    return holder === o || !require('internal/core/inspect').BUILT_IN_CLASS.test(name);
  }
  return false;
}

/** @type {Record<string, (value: unknown, options?: object) => string>} */
const directives = {
  __proto__: null,
  s(value, options) {
    if (typeof value === 'number' || typeof value === 'bigint') return numeral(value, options);
    if (typeof value !== 'object' || value === null || hasOwnConversion(value)) return String(value);
    return inspect(value, { ...options, depth: 0, colors: false, compact: 3 });
  },
  d: (value, options) =>
    numeral(typeof value === 'bigint' ? value : typeof value === 'symbol' ? NaN : Number(value), options),
  i: (value, options) =>
    numeral(typeof value === 'bigint' ? value : typeof value === 'symbol' ? NaN : parseInt(value), options),
  f: (value, options) => numeral(typeof value === 'symbol' ? NaN : parseFloat(value), options),
  j(value) {
    try {
      return `${JSON.stringify(value)}`;
    } catch (error) {
      if (error?.name === 'TypeError' && error.message.includes('circular structure')) return '[Circular]';
      throw error;
    }
  },
  o: (value, options) => inspect(value, { ...options, showHidden: true, showProxy: true, depth: 4 }),
  O: inspect,
  c: () => '',
};

/** @param {object | undefined} options @param {unknown[]} values @returns {string} */
function formatList(options, values) {
  const [template] = values;
  let text = '',
    used = 0;
  if (typeof template === 'string') {
    used = 1;
    text =
      values.length === 1 || !template.includes('%')
        ? template
        : template.replace(/%([sdifjoOc%])/g, (match, letter) => {
            if (letter === '%') return '%';
            return used < values.length ? directives[letter](values[used++], options) : match;
          });
  }
  for (; used < values.length; used++) {
    const value = values[used];
    if (used > 0) text += ' ';
    text +=
      typeof value === 'string'
        ? value
        : typeof value === 'number' && !options?.colors
          ? numeral(value, options)
          : inspect(value, options);
  }
  return text;
}

module.exports = { followDefaults, formatList };
