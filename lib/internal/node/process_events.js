// The methods that `process` has as an EventEmitter. It gets them from here, so that only their first use loads events.
// A signal is caught for as long as it has a listener.
'use strict';
const { watchSignal } = binding('process');
const { prototype } = require('events');
const process = require('process');

/** @returns {Record<string, number>} */
const signals = () => require('internal/core/system_constants').signals;
const watched = new Set();

/** @param {unknown} type undefined for all */
function review(type) {
  if (type === undefined) watched.forEach(review);
  if (typeof type !== 'string' || !type.startsWith('SIG') || !(type in signals())) return;
  watched.add(type);
  watchSignal(signals()[type], prototype.listenerCount.call(process, type) > 0);
}

module.exports = { __proto__: prototype };
for (const name of ['on', 'addListener', 'prependListener', 'off', 'removeListener', 'removeAllListeners']) {
  module.exports[name] = function (...args) {
    const result = Reflect.apply(prototype[name], this, args);
    review(args[0]);
    return result;
  };
}

// Warnings are printed by a listener, as in Node, so that a script can silence them by removing it or by wrapping `emit`.
prototype.on.call(process, 'warning', (/** @type {unknown} */ warning) => {
  if (warning instanceof Error) require('internal/node/process').printWarning(warning);
});

/** For C. @param {number} number */
module.exports.onSignal = (number) => {
  const name = Object.keys(signals())[number - 1];
  process.emit(name, name, number);
};
