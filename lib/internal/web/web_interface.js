// Gives a class the outward form of a Web IDL interface. Cloning refuses its objects.
'use strict';

/** @param {any} object @param {string[]} shown @param {number} depth @param {object} options @param {Function} inspect */
function inspectAttributes(object, shown, depth, options, inspect) {
  const { name } = object.constructor;
  if (depth < 0) return `[${name}]`;
  const View = { [name]: class {} }[name];
  return inspect(Object.assign(new View(), Object.fromEntries(shown.map((key) => [key, object[key]]))), options);
}

/** @param {Function} type @param {string[]} [shown] The attributes that inspect() lists. */
function defineInterface(type, shown) {
  const { prototype } = type;
  for (const key of Object.getOwnPropertyNames(prototype)) {
    if (key !== 'constructor') Object.defineProperty(prototype, key, { enumerable: true });
  }
  for (const key of Object.getOwnPropertyNames(type)) {
    if (typeof type[key] === 'function') Object.defineProperty(type, key, { enumerable: true });
  }
  Object.defineProperty(prototype, Symbol.toStringTag, { value: type.name, configurable: true });
  binding('cloning').describeClass(prototype);
  if (!shown) return;
  function value(depth, options, inspect) {
    return inspectAttributes(this, shown, depth, options, inspect);
  }
  Object.defineProperty(prototype, Symbol.for('nodejs.util.inspect.custom'), {
    value,
    writable: true,
    configurable: true,
  });
}

/** Lets its objects be transferred. @param {Function} type @param {string} home a module with transferNAME() and reviveNAME() */
function defineTransfer({ name, prototype }, home) {
  const depart = (/** @type {object} */ object) => require(home)[`transfer${name}`](object);
  binding('cloning').describeClass(prototype, undefined, home, `revive${name}`, depart);
}

module.exports = { defineInterface, defineTransfer, inspectAttributes };
