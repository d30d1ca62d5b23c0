// node:util/types: tests of what an object really is, whatever its prototype and realm.
'use strict';
const { Kind, functionTraits, kindOf, primitiveOf, typedArrayName } = binding('util');

/** @param {...number} kinds @returns {(value: unknown) => boolean} */
const isKind =
  (...kinds) =>
  (value) =>
    kinds.includes(kindOf(value));

/** Saves loading the code for a class that `value` cannot be of. @param {any} value @param {string} tag */
const isTagged = (value, tag) => value?.[Symbol.toStringTag] === tag;

module.exports = {
  isAnyArrayBuffer: isKind(Kind.ARRAY_BUFFER, Kind.SHARED_ARRAY_BUFFER),
  isArgumentsObject: isKind(Kind.ARGUMENTS, Kind.MAPPED_ARGUMENTS),
  isArrayBuffer: isKind(Kind.ARRAY_BUFFER),
  isArrayBufferView: ArrayBuffer.isView,
  /** @param {unknown} value */
  isAsyncFunction: (value) => functionTraits(value).isAsync,
  isBigIntObject: isKind(Kind.BIGINT_OBJECT),
  isBooleanObject: isKind(Kind.BOOLEAN_OBJECT),
  /** @param {unknown} value */
  isBoxedPrimitive: (value) => primitiveOf(value) !== undefined,
  isDataView: isKind(Kind.DATA_VIEW),
  isDate: isKind(Kind.DATE),
  /** @param {unknown} value */
  isGeneratorFunction: (value) => functionTraits(value).isGenerator,
  isGeneratorObject: isKind(Kind.GENERATOR, Kind.ASYNC_GENERATOR),
  isMap: isKind(Kind.MAP),
  isMapIterator: isKind(Kind.MAP_ITERATOR),
  isModuleNamespaceObject: isKind(Kind.MODULE_NAMESPACE),
  isNativeError: isKind(Kind.ERROR),
  isNumberObject: isKind(Kind.NUMBER_OBJECT),
  isPromise: isKind(Kind.PROMISE),
  isProxy: isKind(Kind.PROXY),
  isRegExp: isKind(Kind.REGEXP),
  isSet: isKind(Kind.SET),
  isSetIterator: isKind(Kind.SET_ITERATOR),
  isSharedArrayBuffer: isKind(Kind.SHARED_ARRAY_BUFFER),
  isStringObject: isKind(Kind.STRING_OBJECT),
  isSymbolObject: isKind(Kind.SYMBOL_OBJECT),
  isTypedArray: isKind(Kind.TYPED_ARRAY),
  isWeakMap: isKind(Kind.WEAK_MAP),
  isWeakSet: isKind(Kind.WEAK_SET),
  isCryptoKey: (value) => isTagged(value, 'CryptoKey') && Boolean(require('internal/web/crypto/crypto_key').cryptoKeyState(value)),
  isKeyObject: (value) => isTagged(value, 'KeyObject') && Boolean(require('internal/node/crypto/key_object').keyObjectState(value)),
  // Without addons, no value is one.
  isExternal: isKind(),
};
for (const type of [
  'Int8',
  'Uint8',
  'Uint8Clamped',
  'Int16',
  'Uint16',
  'Int32',
  'Uint32',
  'Float16',
  'Float32',
  'Float64',
  'BigInt64',
  'BigUint64',
]) {
  const name = `${type}Array`;
  module.exports[`is${name}`] = (value) => typedArrayName(value) === name;
}
