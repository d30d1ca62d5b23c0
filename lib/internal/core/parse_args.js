// util.parseArgs().
'use strict';
const { codedError, invalidType, invalidValue, validateArray, validateBoolean, validateObject, validateString } = require('internal/core/errors');

/** @typedef {{type: 'string' | 'boolean', short?: string, multiple?: boolean, default?: unknown}} Option */
/** @typedef {{kind: string, index: number, name?: string, rawName?: string, value?: string, inlineValue?: boolean}} Token */

/** @type {(object: any, key: string) => any} */
const own = (object, key) => (Object.hasOwn(object, key) ? object[key] : undefined);
/** @param {string} code @param {string} message */
const refusal = (code, message) => codedError(TypeError, `ERR_PARSE_ARGS_${code}`, message);

/** @param {string} name @param {any} given @returns {Option} */
function readOption(name, given) {
  validateObject(given, `options.${name}`);
  const [type, short, multiple, fallback] = ['type', 'short', 'multiple', 'default'].map((key) => own(given, key));
  if (type !== 'string' && type !== 'boolean') throw invalidType(`options.${name}.type`, ["('string|boolean')"], type);
  if (Object.hasOwn(given, 'short')) validateString(short, `options.${name}.short`);
  if (short !== undefined && short.length !== 1) throw invalidValue(`options.${name}.short`, short, 'must be a single character');
  if (Object.hasOwn(given, 'multiple')) validateBoolean(multiple, `options.${name}.multiple`);
  if (fallback !== undefined && multiple) validateArray(fallback, `options.${name}.default`);
  for (const [i, value] of fallback === undefined ? [] : multiple ? fallback.entries() : [[0, fallback]]) {
    if (typeof value !== type) throw invalidType(`options.${name}.default${multiple ? `[${i}]` : ''}`, type, value);
  }
  return { type, short, multiple, default: fallback };
}

/** @param {string[]} args @param {Map<string, Option>} options @returns {Token[]} */
function tokenize(args, options) {
  const longNames = new Map([...options].reverse().map(([name, { short }]) => [short, name]));
  /** @type {Token[]} */
  const tokens = [];
  for (let next = 0, hasEnded = false; next < args.length; ) {
    const index = next, arg = args[next++];
    /** @param {string} name @param {string} rawName @param {string} [inline] */
    const add = (name, rawName, inline) => {
      const value = inline ?? (options.get(name)?.type === 'string' && next < args.length ? args[next++] : undefined);
      tokens.push({ kind: 'option', name, rawName, index, value, inlineValue: value === undefined ? undefined : inline !== undefined });
    };
    if (hasEnded || arg.length < 2 || arg[0] !== '-') {
      tokens.push({ kind: 'positional', index, value: arg });
    } else if (arg === '--') {
      hasEnded = true;
      tokens.push({ kind: 'option-terminator', index });
    } else if (arg[1] === '-') {
      const equals = arg.indexOf('=', 3), rawName = equals < 0 ? arg : arg.slice(0, equals);
      add(rawName.slice(2), rawName, equals < 0 ? undefined : arg.slice(equals + 1));
    } else {
      for (let at = 1; at < arg.length; at++) {
        const name = longNames.get(arg[at]) ?? arg[at], takesRest = options.get(name)?.type === 'string' && at + 1 < arg.length;
        add(name, `-${arg[at]}`, takesRest ? arg.slice(at + 1) : undefined);
        if (takesRest) break;
      }
    }
  }
  return tokens;
}

/** @param {Token} token @param {Option | undefined} option @param {boolean} allowsPositionals */
function checkUse({ name, rawName, value, inlineValue }, option, allowsPositionals) {
  if (option === undefined) {
    const hint = `. To specify a positional argument starting with a '-', place it at the end of the command after '--', as in '-- ${JSON.stringify(rawName)}`;
    throw refusal('UNKNOWN_OPTION', `Unknown option '${rawName}'${allowsPositionals ? hint : ''}`);
  }
  const label = `${option.short ? `-${option.short}, ` : ''}--${name}`;
  if (option.type === 'string' && value === undefined) throw refusal('INVALID_OPTION_VALUE', `Option '${label} <value>' argument missing`);
  if (option.type === 'boolean' && value !== undefined) throw refusal('INVALID_OPTION_VALUE', `Option '${label}' does not take an argument`);
  if (inlineValue === false && /^-./s.test(value ?? ''))
    throw refusal('INVALID_OPTION_VALUE', `Option '${rawName}' argument is ambiguous.\nFor a value that starts with a dash, write '--${name}=-XYZ'.`);
}

function defaultArgs() {
  const { argv = [], execArgv = [] } = require('process');
  return argv.slice(execArgv.some((/** @type {string} */ flag) => /^(-e|-p|-pe|--eval(=.*)?|--print)$/s.test(flag)) ? 1 : 2);
}

/** @param {object} [config] */
function parseArgs(config = {}) {
  validateObject(config, 'config');
  const args = own(config, 'args') ?? defaultArgs(), given = own(config, 'options') ?? {}, strict = own(config, 'strict') ?? true;
  const flags = { strict, allowPositionals: own(config, 'allowPositionals') ?? !strict, tokens: own(config, 'tokens') ?? false, allowNegative: own(config, 'allowNegative') ?? false };
  validateArray(args, 'args');
  for (const [name, flag] of Object.entries(flags)) validateBoolean(flag, name);
  validateObject(given, 'options');
  const options = new Map(Object.entries(given).map(([name, option]) => [name, readOption(name, option)]));
  const tokens = tokenize(args, options), values = Object.create(null), positionals = [];
  for (const token of tokens) {
    if (token.kind === 'positional' && !flags.allowPositionals)
      throw refusal('UNEXPECTED_POSITIONAL', `Unexpected argument '${token.value}'. This command does not take positional arguments`);
    if (token.kind === 'positional') positionals.push(token.value);
    if (token.name === undefined) continue;
    const isNegated = flags.allowNegative && token.value === undefined && token.name.startsWith('no-') && options.get(token.name.slice(3))?.type !== 'string';
    if (isNegated) token.name = token.name.slice(3);
    const option = options.get(token.name), value = token.value ?? !isNegated;
    if (strict) checkUse(token, option, flags.allowPositionals);
    if (token.name === '__proto__') continue;
    if (option?.multiple) (values[token.name] ??= []).push(value);
    else values[token.name] = value;
  }
  for (const [name, option] of options) if (option.default !== undefined && name !== '__proto__') values[name] ??= option.default;
  return flags.tokens ? { values, positionals, tokens } : { values, positionals };
}

module.exports = { parseArgs };
