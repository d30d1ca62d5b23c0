// node:util.
'use strict';
const {
  codedError,
  invalidType,
  invalidValue,
  validateFunction,
  validateObject,
  validateString,
} = require('internal/core/errors');
const { formatList } = require('internal/core/format');
const { defineLazily } = require('internal/core/lazy');

const PROMISIFIED = Symbol.for('nodejs.util.promisify.custom');
const warnedCodes = new Set();

/** @param {Function} original @returns {Function} */
function promisify(original) {
  validateFunction(original, 'original');
  const custom = original[PROMISIFIED];
  if (custom) validateFunction(custom, 'util.promisify.custom');
  const result =
    custom ||
    function (...args) {
      return new Promise((resolve, reject) => {
        Reflect.apply(original, this, [...args, (error, value) => (error ? reject(error) : resolve(value))]);
      });
    };
  Object.defineProperty(result, PROMISIFIED, { value: result, configurable: true });
  if (custom) return result;
  Object.setPrototypeOf(result, Object.getPrototypeOf(original));
  return Object.defineProperties(result, Object.getOwnPropertyDescriptors(original));
}
promisify.custom = PROMISIFIED;

/** @param {Function} original @returns {Function} */
function callbackify(original) {
  validateFunction(original, 'original');
  function callbackified(...args) {
    validateFunction(args.at(-1), 'last argument');
    const callback = args.pop().bind(this);
    const falsy = (reason) =>
      Object.assign(codedError(Error, 'ERR_FALSY_VALUE_REJECTION', 'Promise was rejected with falsy value'), {
        reason,
      });
    Reflect.apply(original, this, args).then(
      (value) => process.nextTick(callback, null, value),
      (reason) => process.nextTick(callback, reason || falsy(reason)),
    );
  }
  const properties = Object.getOwnPropertyDescriptors(original);
  if (typeof properties.length?.value === 'number') properties.length.value++;
  if (typeof properties.name?.value === 'string') properties.name.value += 'Callbackified';
  return Object.defineProperties(callbackified, properties);
}

/** @param {Function} child @param {Function} parent */
function inherits(child, parent) {
  if (child == null) throw invalidType('ctor', 'Function', child);
  if (parent == null) throw invalidType('superCtor', 'Function', parent);
  if (parent.prototype === undefined) throw invalidType('superCtor.prototype', 'Object', undefined);
  Object.defineProperty(child, 'super_', { value: parent, writable: true, configurable: true });
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

/** @param {Function} original @param {string} message @param {string} [code] @returns {Function} */
function deprecate(original, message, code, { modifyPrototype = true } = {}) {
  if (code !== undefined) validateString(code, 'code');
  let hasWarned = false;
  function deprecated(...args) {
    if (!hasWarned && !warnedCodes.has(code) && !process.noDeprecation)
      process.emitWarning(message, 'DeprecationWarning', code);
    hasWarned = true;
    if (code !== undefined) warnedCodes.add(code);
    return new.target ? Reflect.construct(original, args, new.target) : Reflect.apply(original, this, args);
  }
  if (!modifyPrototype) return deprecated;
  Object.setPrototypeOf(deprecated, original);
  if (original.prototype) deprecated.prototype = original.prototype;
  return Object.defineProperty(deprecated, 'length', { value: original.length });
}

/** @param {string} section @param {(log: Function) => void} [callback] @returns {Function} */
function debuglog(section, callback) {
  const name = section.toUpperCase();
  const patterns = (process.env.NODE_DEBUG ?? '')
    .split(',')
    .map((pattern) => pattern.split('*').map(RegExp.escape).join('.*'));
  const enabled = new RegExp(`^(?:${patterns.join('|')})$`, 'i').test(name);
  const write = (...args) =>
    void (enabled && process.stderr.write(`${name} ${process.pid}: ${formatList(undefined, args)}\n`));
  const log = (...args) => {
    const notify = callback;
    callback = undefined;
    if (typeof notify === 'function') notify(write);
    write(...args);
  };
  return Object.defineProperty(log, 'enabled', { get: () => enabled, enumerable: true, configurable: true });
}

/** @param {{isTTY?: boolean}} stream */
function wantsColor(stream) {
  const { FORCE_COLOR, NO_COLOR, NODE_DISABLE_COLORS, TERM } = process.env;
  if (FORCE_COLOR !== undefined) return ['', '1', '2', '3', 'true'].includes(FORCE_COLOR);
  return Boolean(stream.isTTY) && !NO_COLOR && !NODE_DISABLE_COLORS && TERM !== 'dumb';
}

/**
 * @param {string | string[]} format
 * @param {string} text
 * @param {{validateStream?: boolean, stream?: object}} [options]
 */
function styleText(format, text, { validateStream = true, stream } = {}) {
  validateString(text, 'text');
  const { colors } = require('internal/core/inspect/text');
  const styles = [format]
    .flat()
    .filter((name) => name !== 'none')
    .map((name) => {
      if (colors[name]) return colors[name];
      throw invalidValue('format', name, `must be one of: '${Object.keys(colors).join("', '")}'`);
    });
  if (validateStream && !wantsColor(stream ?? process.stdout)) return text;
  return styles.reduceRight((inner, [on, off]) => {
    // A nested style's end would also end this one.
    const resumed = inner.replace(new RegExp(`\x1b\\[${off}m(?!$)`, 'g'), `${off === 22 ? '$&' : ''}\x1b[${on}m`);
    return `\x1b[${on}m${resumed}\x1b[${off}m`;
  }, text);
}

module.exports = {
  callbackify,
  debug: debuglog,
  debuglog,
  deprecate,
  inherits,
  promisify,
  styleText,
  /** @param {...unknown} values */
  format: (...values) => formatList(undefined, values),
  /** @param {object} options @param {...unknown} values */
  formatWithOptions(options, ...values) {
    validateObject(options, 'inspectOptions');
    return formatList(options, values);
  },
  isArray: Array.isArray,
  /** @param {unknown} a @param {unknown} b @param {boolean} [skipPrototype] */
  isDeepStrictEqual: (a, b, skipPrototype) => require('internal/core/deep_equal').deepEqual(a, b, { skipPrototype }),
  /** @param {string} text */
  stripVTControlCharacters(text) {
    validateString(text, 'str');
    return require('internal/core/inspect/text').stripEscapes(text);
  },
  /** @param {unknown} text */
  toUSVString: (text) => `${text}`.toWellFormed(),
};
for (const name of ['aborted', 'getCallSites', 'getSystemErrorMap', 'getSystemErrorMessage', 'getSystemErrorName', 'parseEnv'])
  defineLazily(module.exports, { [name]: () => require('internal/core/util_extras')[name] });
defineLazily(module.exports, {
  parseArgs: () => require('internal/core/parse_args').parseArgs,
  inspect: () => require('internal/core/inspect').inspect,
  MIMEParams: () => require('internal/web/http/mime_classes').MIMEParams,
  MIMEType: () => require('internal/web/http/mime_classes').MIMEType,
  types: () => require('util/types'),
  TextDecoder: () => require('internal/web/text_codec').TextDecoder,
  TextEncoder: () => require('internal/web/text_codec').TextEncoder,
});
