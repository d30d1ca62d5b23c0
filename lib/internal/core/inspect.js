// util.inspect(). An object is first given an outline (its braces, and how to list its contents) by its kind; then its
// contents and properties are formatted, and layout.js arranges them. Proxy traps and getters do not run by default.
'use strict';
const {
  Kind,
  classNameOf,
  entriesOf,
  functionTraits,
  kindOf,
  namedKeys,
  primitiveOf,
  promiseParts,
  proxyParts,
  typedArrayName,
} = binding('util');
const { layOut } = require('internal/core/inspect/layout');
const { colors, counted, escapeText, numberText, quote } = require('internal/core/inspect/text');

const custom = Symbol.for('nodejs.util.inspect.custom');
const { getOwnPropertyDescriptor, getPrototypeOf, hasOwn, keys: keysOf } = Object;
const OUTPUT_BUDGET = 2 ** 27;
const BUILT_IN_CLASS =
  /^(?:Object|Function|Boolean|Number|String|Symbol|BigInt|Date|RegExp|Promise|Proxy|Iterator|DataView|(?:Weak)?(?:Map|Set)|WeakRef|FinalizationRegistry|(?:Shared)?ArrayBuffer|(?:Aggregate|Eval|Range|Reference|Syntax|Type|URI)?Error|(?:(?:Big)?(?:Int|Uint|Float)\d+(?:Clamped)?)?Array)$/;

const defaults = Object.seal({
  showHidden: false,
  depth: 2,
  colors: false,
  customInspect: true,
  showProxy: false,
  maxArrayLength: 100,
  maxStringLength: 10000,
  breakLength: 80,
  compact: 3,
  sorted: false,
  getters: false,
  numericSeparator: false,
});

/** @param {string} text */
const plain = (text) => text;

/** @param {string} text @param {string} style */
function colored(text, style) {
  const codes = inspect.colors[inspect.styles[style]];
  return codes ? `\x1b[${codes[0]}m${text}\x1b[${codes[1]}m` : text;
}

/** @param {object} o @param {Function} constructor */
function isInstance(o, constructor) {
  try {
    return o instanceof constructor;
  } catch {
    return false;
  }
}

/** What an object is called: its class, if it has a prototype, and its Symbol.toStringTag, if that adds anything. */
class Label {
  /** @param {object} state @param {object} o @param {number} level */
  constructor(state, o, level) {
    this.name = constructorName(state, o, level);
    let tag;
    try {
      tag = o[Symbol.toStringTag];
    } catch {
      tag = '';
    }
    const own = getOwnPropertyDescriptor(o, Symbol.toStringTag);
    this.tag = typeof tag !== 'string' || (own && (own.enumerable || state.showHidden)) ? '' : tag;
  }

  /** @param {string} kind Stands in for a missing class. @param {string} [size] */
  prefix(kind, size = '') {
    const { name, tag } = this;
    if (name === null) return `[${kind}${size}: null prototype] ${tag && tag !== kind ? `[${tag}] ` : ''}`;
    const at = name.indexOf(tag),
      next = name.charAt(at + tag.length);
    const isImplied = tag === '' || (at >= 0 && next === next.toUpperCase());
    return `${name}${size} ${isImplied ? '' : `[${tag}] `}`;
  }
}

/** @param {object} state @param {object} o @param {number} level @returns {string | null} */
function constructorName(state, o, level) {
  for (let link = o; link !== null; link = getPrototypeOf(link)) {
    const constructor = getOwnPropertyDescriptor(link, 'constructor')?.value;
    if (typeof constructor === 'function' && constructor.name !== '' && isInstance(o, constructor))
      return String(constructor.name);
  }
  const prototype = getPrototypeOf(o);
  if (prototype === null) return null;
  if (level > state.depth) return `${classNameOf(o)} <Complex prototype>`;
  const inherited =
    constructorName(state, prototype, level + 1) ??
    inspect(prototype, { ...optionsOf(state), customInspect: false, depth: -1 });
  return `${classNameOf(o)} <${inherited}>`;
}

/** @param {object} state @returns {object} The options as a custom inspection function sees them. */
function optionsOf(state) {
  const options = { stylize: state.stylize };
  for (const key in defaults) options[key] = state[key];
  return Object.assign(options, state.userOptions);
}

/** @param {object} state @param {unknown} value @param {Function} [stylize] */
function showPrimitive(state, value, stylize = state.stylize) {
  if (typeof value === 'number' || typeof value === 'bigint')
    return stylize(numberText(value, state.numericSeparator), typeof value);
  if (typeof value !== 'string') return stylize(String(value), value === null ? 'null' : typeof value);
  const excess = value.length - state.maxStringLength;
  const text = excess > 0 ? value.slice(0, state.maxStringLength) : value;
  const isLong =
    state.compact !== true && text.length > 16 && text.length > state.breakLength - state.indentationLvl - 4;
  const lines = (isLong ? text.split(/(?<=\n)/) : [text]).map((line) => stylize(quote(line), 'string'));
  return (
    lines.join(` +\n${' '.repeat(state.indentationLvl + 2)}`) +
    (excess > 0 ? `... ${counted(excess, 'more character')}` : '')
  );
}

/** @param {object} state @param {unknown} value @param {number} level @param {number} [indent] */
function showIndented(state, value, level, indent = 2) {
  state.indentationLvl += indent;
  const text = show(state, value, level);
  state.indentationLvl -= indent;
  return text;
}

/**
 * @param {object} state
 * @param {object} o
 * @param {PropertyDescriptor} property
 * @param {number} level
 * @param {number} indent
 */
function showPropertyValue(state, o, property, level, indent) {
  const { stylize } = state;
  if (!property.get && !property.set) return showIndented(state, property.value, level, indent);
  const role = property.get ? (property.set ? 'Getter/Setter' : 'Getter') : 'Setter';
  if (!property.get || (state.getters !== true && state.getters !== (property.set ? 'set' : 'get')))
    return stylize(`[${role}]`, 'special');
  let value;
  try {
    value = Reflect.apply(property.get, o, []);
  } catch (error) {
    return `${stylize(`[${role}:`, 'special')} <Inspection threw (${showIndented(state, error, level)})>${stylize(']', 'special')}`;
  }
  const text = showIndented(state, value, level);
  return Object(value) === value
    ? `${stylize(`[${role}]`, 'special')} ${text}`
    : `${stylize(`[${role}:`, 'special')} ${text}${stylize(']', 'special')}`;
}

/** @param {object} state @param {string | symbol} key @param {boolean} isEnumerable */
function showKey(state, key, isEnumerable) {
  let text;
  if (typeof key === 'symbol') text = state.stylize(escapeText(key.toString()), 'symbol');
  else if (key === '__proto__') text = "['__proto__']";
  else if (/^[a-zA-Z_]\w*$/.test(key)) text = state.stylize(key, 'name');
  else text = state.stylize(quote(key), 'string');
  return isEnumerable ? text : `[${text}]`;
}

/**
 * @param {object} state
 * @param {object} o
 * @param {string | symbol} key
 * @param {number} level
 * @param {object} outline
 * @param {object} [holder]
 */
function showProperty(state, o, key, level, outline, holder = o) {
  let property;
  try {
    property = getOwnPropertyDescriptor(holder, key) ?? { value: o[key], enumerable: false };
  } catch (error) {
    if (kindOf(o) !== Kind.MODULE_NAMESPACE) throw error;
    return `${showKey(state, key, true)}: ${state.stylize('<uninitialized>', 'special')}`;
  }
  if (key === 'stack' && property.get && kindOf(o) === Kind.ERROR)
    property = { value: o.stack, enumerable: property.enumerable };
  const indent = state.compact === true && !outline.list ? 3 : 2;
  const text = showPropertyValue(state, o, property, level, indent);
  const gap = indent === 3 && text.length > state.breakLength ? `\n${' '.repeat(state.indentationLvl + 3)}` : ' ';
  return `${showKey(state, key, property.enumerable)}:${gap}${text}`;
}

/**
 * The data properties of up to three prototypes that are not built in.
 * @param {object} state
 * @param {object} o
 * @param {number} level
 */
function showInherited(state, o, level) {
  const entries = [],
    shadowed = new Set(Reflect.ownKeys(o));
  for (let holder = getPrototypeOf(o), i = 0; holder !== null && i < 3; holder = getPrototypeOf(holder), i++) {
    if (BUILT_IN_CLASS.test(getOwnPropertyDescriptor(holder, 'constructor')?.value?.name)) break;
    for (const key of Reflect.ownKeys(holder)) {
      if (
        key === 'constructor' ||
        shadowed.has(key) ||
        typeof getOwnPropertyDescriptor(holder, key).value === 'function'
      )
        continue;
      shadowed.add(key);
      const text = showProperty(state, o, key, level, {}, holder);
      entries.push(state.colors ? `\x1b[2m${text}\x1b[22m` : text);
    }
  }
  return entries;
}

/** @param {string[]} entries @param {number} left */
function withRemainder(entries, left) {
  if (left > 0) entries.push(`... ${counted(left, 'more item')}`);
  return entries;
}

/** @param {object} state @param {unknown[]} array @param {number} level */
function showElements(state, array, level) {
  const entries = [];
  let index = 0,
    present,
    cursor = 0;
  while (index < array.length && entries.length < state.maxArrayLength) {
    const property = getOwnPropertyDescriptor(array, index);
    if (property) {
      entries.push(showPropertyValue(state, array, property, level, 2));
      index++;
      continue;
    }
    present ??= keysOf(array)
      .filter((key) => `${key >>> 0}` === key)
      .map(Number);
    while (present[cursor] <= index) cursor++;
    const next = present[cursor] ?? array.length;
    entries.push(state.stylize(`<${counted(next - index, 'empty item')}>`, 'undefined'));
    index = next;
  }
  return withRemainder(entries, array.length - index);
}

/** @param {object} state @param {object} o @param {string[]} keys @param {number} level */
const showInternals = (state, o, keys, level) =>
  keys.map((key) => `${state.stylize(`[${key}]`, 'string')}: ${showIndented(state, o[key], level)}`);

/** @param {object} state @param {ArrayBuffer} buffer @param {number} level */
function showBytes(state, buffer, level) {
  const size = showInternals(state, buffer, ['byteLength'], level);
  if (buffer.detached) return [state.stylize('(detached)', 'special'), ...size];
  if (state.hidesBytes) return size;
  const bytes = new Uint8Array(buffer),
    left = bytes.length - state.maxArrayLength;
  const hex = Array.from(bytes.subarray(0, state.maxArrayLength), (byte) => byte.toString(16).padStart(2, '0')).join(
    ' ',
  );
  return [
    `${state.stylize('[Uint8Contents]', 'special')}: <${hex}${left > 0 ? ` ... ${counted(left, 'more byte')}` : ''}>`,
    ...size,
  ];
}

/** @param {object} state @param {Uint8Array} array @param {number} level */
function showTypedElements(state, array, level) {
  const { length } = entriesOf(array, 0),
    entries = [];
  for (let i = 0; i < length && i < state.maxArrayLength; i++) entries.push(showPrimitive(state, array[i]));
  withRemainder(entries, length - entries.length);
  if (!state.showHidden) return entries;
  state.hidesBytes = true;
  entries.push(
    ...showInternals(state, array, ['BYTES_PER_ELEMENT', 'length', 'byteLength', 'byteOffset', 'buffer'], level),
  );
  state.hidesBytes = false;
  return entries;
}

/**
 * @param {object} state
 * @param {object} o A collection or its iterator.
 * @param {number} level
 * @param {boolean} asArrays
 */
function showEntries(state, o, level, asArrays) {
  const { items, length, hasPairs } = entriesOf(o, state.maxArrayLength),
    entries = [];
  for (let i = 0; i < items.length; i++) {
    const first = showIndented(state, items[i], level);
    if (!hasPairs) {
      entries.push(first);
      continue;
    }
    const second = showIndented(state, items[++i], level);
    state.indentationLvl += 2;
    entries.push(
      asArrays ? layOut(state, { base: '', open: '[', close: ']' }, [first, second], level) : `${first} => ${second}`,
    );
    state.indentationLvl -= 2;
  }
  if (kindOf(o) === Kind.WEAK_MAP || kindOf(o) === Kind.WEAK_SET) entries.sort();
  return withRemainder(entries, length - entries.length);
}

/** @param {object} state @param {Promise<unknown>} promise @param {number} level */
function showSettlement(state, promise, level) {
  const [status, result] = promiseParts(promise);
  if (status === 'pending') return [state.stylize('<pending>', 'special')];
  return [
    (status === 'rejected' ? `${state.stylize('<rejected>', 'special')} ` : '') + showIndented(state, result, level),
  ];
}

/** @param {Function} f @param {Label} label */
function functionText(f, { name: constructor, tag }) {
  const { isAsync, isClass, isGenerator } = functionTraits(f);
  const tagText = tag && tag !== constructor ? ` [${tag}]` : '';
  if (isClass) {
    const parent = constructor === null ? '[null prototype]' : getPrototypeOf(f).name;
    const kind = constructor === 'Function' || constructor === null ? '' : ` [${constructor}]`;
    return `[class ${String((hasOwn(f, 'name') && f.name) || '(anonymous)')}${kind}${tagText}${parent ? ` extends ${String(parent)}` : ''}]`;
  }
  const kind = `${isAsync ? 'Async' : ''}${isGenerator ? 'Generator' : ''}Function`;
  const name = f.name === '' ? ' (anonymous)' : `: ${typeof f.name === 'string' ? f.name : inspect(f.name)}`;
  return `[${kind}${constructor === null ? ' (null prototype)' : ''}${name}]${constructor === kind || constructor === null ? '' : ` ${constructor}`}${tagText}`;
}

/** @param {object} state @param {object} o @param {Label} label */
function boxedText(state, o, { name, tag }) {
  const value = primitiveOf(o),
    kind = typeof value === 'bigint' ? 'BigInt' : (typeof value).replace(/./, (c) => c.toUpperCase());
  const subclass = name === kind ? '' : ` (${name ?? 'null prototype'})`;
  return `[${kind}${subclass}: ${showPrimitive(state, value, plain)}]${tag && tag !== name ? ` [${tag}]` : ''}`;
}

/**
 * `base` is text that comes before the braces, or stands alone, in `style`, if there are no properties.
 * @param {object} state @param {object} o @param {Label} label @param {Array<string | symbol>} keys @param {number} level
 * @returns {{base: string, open: string, close: string, style?: string, list?: object, contents?: () => string[]}}
 */
function outlineOf(state, o, label, keys, level) {
  const braces = (prefix, contents) => ({ base: '', open: `${prefix}{`, close: '}', contents });
  const brackets = (prefix, contents) => ({ base: '', open: `${prefix}[`, close: ']', contents, list: o });
  const text = (base, style) => ({ base, open: '{', close: '}', style });
  const subclass = (kind) => (label.prefix(kind) === `${kind} ` ? '' : label.prefix(kind));
  const kind = kindOf(o),
    inner = level + 1;
  if (typeof o === 'function') return text(functionText(o, label), 'special');
  switch (kind) {
    case Kind.ARRAY:
      return brackets(subclass('Array') && label.prefix('Array', `(${o.length})`), () => showElements(state, o, inner));
    case Kind.TYPED_ARRAY:
      return brackets(label.prefix(typedArrayName(o), `(${entriesOf(o, 0).length})`), () =>
        showTypedElements(state, o, inner),
      );
    case Kind.ARGUMENTS:
    case Kind.MAPPED_ARGUMENTS:
      return braces('[Arguments] ');
    case Kind.MAP:
    case Kind.SET:
      return braces(label.prefix(kind === Kind.MAP ? 'Map' : 'Set', `(${entriesOf(o, 0).length})`), () =>
        showEntries(state, o, inner, false),
      );
    case Kind.MAP_ITERATOR:
    case Kind.SET_ITERATOR: {
      const name = `${kind === Kind.MAP_ITERATOR ? 'Map' : 'Set'} ${entriesOf(o, 0).hasPairs ? 'Entries' : 'Iterator'}`;
      return braces(`${/^(?:(?:Map|Set) Iterator)?$/.test(label.tag) ? '' : `[${label.tag}] `}[${name}] `, () =>
        showEntries(state, o, inner, true),
      );
    }
    case Kind.WEAK_MAP:
    case Kind.WEAK_SET:
      return braces(label.prefix(kind === Kind.WEAK_MAP ? 'WeakMap' : 'WeakSet'), () =>
        state.showHidden ? showEntries(state, o, inner, false) : [state.stylize('<items unknown>', 'special')],
      );
    case Kind.PROMISE:
      return braces(label.prefix('Promise'), () => showSettlement(state, o, inner));
    case Kind.ARRAY_BUFFER:
    case Kind.SHARED_ARRAY_BUFFER:
      return braces(label.prefix(kind === Kind.ARRAY_BUFFER ? 'ArrayBuffer' : 'SharedArrayBuffer'), () =>
        showBytes(state, o, inner),
      );
    case Kind.DATA_VIEW:
      return braces(label.prefix('DataView'), () =>
        showInternals(state, o, ['byteLength', 'byteOffset', 'buffer'], inner),
      );
    case Kind.REGEXP:
      return text(
        subclass('RegExp') + RegExp.prototype.toString.call(label.name === null ? new RegExp(o) : o),
        'regexp',
      );
    case Kind.DATE:
      return text(
        subclass('Date') +
          (Number.isNaN(Date.prototype.getTime.call(o)) ? 'Invalid Date' : Date.prototype.toISOString.call(o)),
        'date',
      );
    case Kind.MODULE_NAMESPACE:
      return braces(label.prefix('Module'));
  }
  if (primitiveOf(o) !== undefined) return text(boxedText(state, o, label), typeof primitiveOf(o));
  if (kind === Kind.ERROR || isInstance(o, Error)) {
    state.seen.push(o);
    const base = require('internal/core/inspect/error').errorText(state, o, label, keys, (value) =>
      showIndented(state, value, inner, 4),
    );
    state.seen.pop();
    return text(base);
  }
  if (label.name === 'Object') return braces(label.tag && label.prefix('Object'));
  return braces(label.prefix(label.name === null ? classNameOf(o) : ''));
}

/** @param {object} state @param {object} o @param {number} level */
function showObject(state, o, level) {
  const label = new Label(state, o, level),
    kind = kindOf(o);
  const hasElements = kind === Kind.ARRAY || kind === Kind.TYPED_ARRAY || kind === Kind.STRING_OBJECT;
  let keys;
  if (hasElements) keys = namedKeys(o, Boolean(state.showHidden));
  else if (state.showHidden) keys = Reflect.ownKeys(o);
  else if (kind === Kind.MODULE_NAMESPACE) keys = Object.getOwnPropertyNames(o);
  else keys = namedKeys(o, false, true);
  const outline = outlineOf(state, o, label, keys, level);
  const isTooDeep = level > state.depth && !(state.hidesBytes && keys.length === 0);

  state.seen.push(o);
  const inherited = state.showHidden && !isTooDeep ? showInherited(state, o, level + 1) : [];
  state.seen.pop();
  const hasContents =
    kind === Kind.ARRAY
      ? o.length > 0
      : kind === Kind.MAP || kind === Kind.SET || kind === Kind.TYPED_ARRAY
        ? entriesOf(o, 0).length > 0 || (hasElements && state.showHidden)
        : outline.contents !== undefined;
  if (!hasContents && keys.length + inherited.length === 0)
    return outline.base ? state.stylize(outline.base, outline.style) : outline.open + outline.close;
  if (isTooDeep) {
    if (kind === Kind.REGEXP) return state.stylize(outline.base, 'regexp');
    const name = label.prefix(label.name === null ? classNameOf(o) : '').trimEnd();
    return state.stylize(label.name === null ? name : `[${name}]`, 'special');
  }

  const { indentationLvl } = state,
    seenCount = state.seen.push(o);
  state.currentDepth = level + 1;
  let entries;
  try {
    entries = outline.contents?.() ?? [];
    const properties = keys.map((key) => showProperty(state, o, key, level + 1, outline)).concat(inherited);
    const order = state.sorted === true ? undefined : state.sorted;
    if (state.sorted && outline.list) properties.sort(order);
    entries = entries.concat(properties);
    if (state.sorted && !outline.list) entries.sort(order);
  } catch (error) {
    if (error?.name !== 'RangeError' || error.message !== 'Maximum call stack size exceeded') throw error;
    state.indentationLvl = indentationLvl;
    return state.stylize(
      `[${label.name}: Inspection interrupted prematurely. Maximum call stack size exceeded.]`,
      'special',
    );
  } finally {
    state.seen.length = seenCount - 1;
  }
  if (state.circular?.has(o)) {
    const mark = state.stylize(`<ref *${state.circular.get(o)}>`, 'special');
    if (state.compact === true) outline.open = `${mark} ${outline.open}`;
    else outline.base = outline.base ? `${mark} ${outline.base}` : mark;
  }
  const text = layOut(state, outline, entries, level + 1);
  // Shared references can make the output grow exponentially, so stop descending once it is huge.
  state.budget[indentationLvl] = (state.budget[indentationLvl] ?? 0) + text.length;
  if (state.budget[indentationLvl] > OUTPUT_BUDGET) state.depth = -1;
  return text;
}

/**
 * @param {object} state
 * @param {object} o
 * @param {object} target `o`, or what it is a proxy for.
 * @param {number} level
 * @returns {string | undefined}
 */
function showCustom(state, o, target, level) {
  const method = target[custom];
  if (
    typeof method !== 'function' ||
    method === inspect ||
    getOwnPropertyDescriptor(target, 'constructor')?.value?.prototype === target
  )
    return undefined;
  const depth = state.depth === Infinity && state.isDepthNull ? null : state.depth - level;
  let options = { ...optionsOf(state), depth };
  if (target !== o || !(o instanceof Object)) {
    // It may belong to another realm, which is handed no objects of this one to reach back through.
    const { stylize } = state,
      primitives = Object.entries(options).filter(([, value]) => Object(value) !== value);
    options = Object.setPrototypeOf(Object.fromEntries(primitives), null);
    options.stylize = Object.setPrototypeOf((text, style) => `${stylize(text, style)}`, null);
  }
  const result = Reflect.apply(method, o, [depth, options, inspect]);
  if (result === o) return undefined;
  return typeof result === 'string'
    ? result.replaceAll('\n', `\n${' '.repeat(state.indentationLvl)}`)
    : show(state, result, level);
}

/** @param {object} state @param {unknown} value @param {number} level @returns {string} */
function show(state, value, level) {
  if (Object(value) !== value) return showPrimitive(state, value);
  let target = value,
    proxies = 0;
  for (; kindOf(target) === Kind.PROXY; proxies++) {
    const parts = proxyParts(target);
    if (parts[0] === null) return state.stylize('<Revoked Proxy>', 'special');
    if (state.showProxy) {
      if (level > state.depth) return state.stylize('Proxy [Array]', 'special');
      const entries = parts.map((part) => showIndented(state, part, level + 1));
      return layOut(state, { base: '', open: 'Proxy [', close: ']' }, entries, level + 1);
    }
    target = parts[0];
  }
  let text = state.customInspect ? showCustom(state, value, target, level) : undefined;
  if (text !== undefined) return text;
  if (state.seen.includes(target)) {
    state.circular ??= new Map();
    if (!state.circular.has(target)) state.circular.set(target, state.circular.size + 1);
    return state.stylize(`[Circular *${state.circular.get(target)}]`, 'special');
  }
  text = showObject(state, target, level);
  while (proxies-- > 0) text = `${state.stylize('Proxy(', 'special')}${text}${state.stylize(')', 'special')}`;
  return text;
}

/**
 * @param {unknown} value
 * @param {object | boolean} [options]
 * @param {...unknown} legacy The depth and colours.
 * @returns {string}
 */
function inspect(value, options, ...legacy) {
  const state = {
    ...defaults,
    stylize: plain,
    indentationLvl: 0,
    currentDepth: 0,
    seen: [],
    budget: [],
    circular: undefined,
  };
  if (legacy[0] !== undefined) state.depth = legacy[0];
  if (legacy[1] !== undefined) state.colors = legacy[1];
  if (typeof options === 'boolean') state.showHidden = options;
  for (const key of keysOf(options ?? {})) {
    if (hasOwn(defaults, key) || key === 'stylize') state[key] = options[key];
    else (state.userOptions ??= {})[key] = options[key];
  }
  if (state.colors) state.stylize = colored;
  state.isDepthNull = state.depth === null;
  state.depth ??= Infinity;
  state.maxArrayLength = Math.max(0, state.maxArrayLength ?? Infinity);
  state.maxStringLength ??= Infinity;
  return show(state, value, 0);
}

inspect.custom = custom;
require('internal/core/format').followDefaults(defaults);
Object.defineProperty(inspect, 'defaultOptions', {
  get: () => defaults,
  /** @param {object} options */
  set(options) {
    require('internal/core/errors').validateObject(options, 'options');
    Object.assign(defaults, options);
  },
});
inspect.colors = colors;
inspect.styles = {
  __proto__: null,
  special: 'cyan',
  number: 'yellow',
  bigint: 'yellow',
  boolean: 'yellow',
  undefined: 'grey',
  null: 'bold',
  string: 'green',
  symbol: 'green',
  date: 'magenta',
  regexp: 'red',
  module: 'underline',
};

module.exports = { BUILT_IN_CLASS, inspect };
