// Evaluation that changes nothing, as a client asks for to complete a name or to show a result while it is typed.
// A script's function may run until it comes to an instruction that writes outside its frame. Of the built-ins, only
// getters and those listed here may be called. In doubt, the evaluation is ended.
'use strict';

const { dbg } = require('internal/inspector/contexts');

/** Each changes nothing but what it makes, and takes no iterable, which it might use up. @type {[object, string][]} */
const HARMLESS = [
  [globalThis, `Array BigInt Boolean Date Number Object String Symbol decodeURI decodeURIComponent encodeURI encodeURIComponent
    isFinite isNaN parseFloat parseInt`],
  [Object, `create entries getOwnPropertyDescriptor getOwnPropertyDescriptors getOwnPropertyNames getOwnPropertySymbols
    getPrototypeOf hasOwn is isExtensible isFrozen isSealed keys values`],
  [Object.prototype, 'hasOwnProperty isPrototypeOf propertyIsEnumerable toString valueOf'],
  [Function.prototype, 'apply bind call toString'],
  [Array, 'isArray'],
  [Array.prototype, `at concat entries every filter find findIndex findLast findLastIndex flat flatMap forEach includes indexOf
    join keys lastIndexOf map reduce reduceRight slice some toReversed toSorted toSpliced toString values with`],
  [Object.getPrototypeOf(Int8Array.prototype), 'at includes indexOf join slice subarray'],
  [String, 'fromCharCode fromCodePoint raw'],
  [String.prototype, `at charAt charCodeAt codePointAt concat endsWith includes indexOf lastIndexOf normalize padEnd padStart
    repeat slice split startsWith substr substring toLowerCase toString toUpperCase trim trimEnd trimStart valueOf`],
  [Number, 'isFinite isInteger isNaN isSafeInteger'],
  [Number.prototype, 'toExponential toFixed toPrecision toString valueOf'],
  [BigInt.prototype, 'toString valueOf'],
  [Map.prototype, 'entries forEach get has keys values'],
  [Set.prototype, 'entries forEach has values'],
  [WeakMap.prototype, 'get has'],
  [WeakSet.prototype, 'has'],
  [Date, 'UTC now parse'],
  [Date.prototype, Object.getOwnPropertyNames(Date.prototype).filter((name) => /^(get|to|valueOf)/.test(name)).join(' ')],
  [Math, Object.getOwnPropertyNames(Math).filter((name) => /^(?!random|sumPrecise)[a-z]/.test(name)).join(' ')],
  [JSON, 'parse stringify'],
  [Reflect, 'get getOwnPropertyDescriptor getPrototypeOf has ownKeys'],
];

/** @type {Function[] | undefined} */
let harmless;

/** @param {{name?: string, isSameNative(builtin: Function): boolean}} callee @param {string} reason */
function isHarmless(callee, reason) {
  if (reason === 'get' && callee.name?.startsWith('get ')) return true;
  harmless ??= HARMLESS.flatMap(([owner, names]) => names.split(/\s+/).map((name) => Reflect.get(owner, name)));
  return harmless.some((builtin) => builtin.name === callee.name && callee.isSameNative(builtin));
}

/** Whether the text has no assignment, declaration or loop. It errs towards no. @param {string} text */
function onlyReads(text) {
  const writes = /(?<![=!<>])=(?![=>])|<<=|>>=|\+\+|--|[\n\r\u2028\u2029]/;
  const words = /\b(await|class|const|delete|do|for|function|import|let|using|var|while|yield)\b/;
  return !writes.test(text.trim()) && !words.test(text);
}

/** Terminates `run` before it has a side effect in anything that it calls. @template T @param {() => T} run */
function withoutSideEffects(run) {
  const { onEnterFrame } = dbg, guarded = new Set(), terminator = { hit: () => null };
  dbg.onEnterFrame = (/** @type {{type: string, script: any}} */ { type, script }) => {
    if (type !== 'call' || guarded.has(script)) return undefined;
    if (script.isAsyncFunction || script.isGeneratorFunction) return null;
    guarded.add(script);
    for (const offset of script.getEffectfulOffsets()) script.setBreakpoint(offset, terminator);
    return undefined;
  };
  dbg.onNativeCall = (/** @type {any} */ callee, /** @type {string} */ reason) => (isHarmless(callee, reason) ? undefined : null);
  // A hook that fails, for want of stack, has not vetted the call.
  const { uncaughtExceptionHook } = dbg;
  dbg.uncaughtExceptionHook = terminator.hit;
  try {
    return run();
  } finally {
    Object.assign(dbg, { onEnterFrame, onNativeCall: undefined, uncaughtExceptionHook });
    for (const script of guarded) script.clearBreakpoint(terminator);
  }
}

module.exports = { onlyReads, withoutSideEffects };
