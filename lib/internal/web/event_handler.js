// Attributes such as `onmessage`. They are apart from the event classes, which a worker needs only once a message comes.
'use strict';

// As in Node, a port that has been moved to another context starts with no `onmessage` at all.
const { change, list, isVmContext } = binding('listeners');

// As in src/features/events/listeners.h.
const REMOVED = 1 << 3;

/** @type {WeakMap<EventTarget, Record<string, {handler: Function | null, listener: Function}>>} */
const handlersByTarget = new WeakMap();

/**
 * The accessors of an attribute such as `onmessage`, whose value is a listener that keeps its place when replaced.
 * @param {string} type
 * @param {(handler: Function, target: EventTarget, event: Event) => void} [call]
 * @returns {{get: () => Function | null, set: (handler: unknown) => void, enumerable: true, configurable: true}}
 */
function eventHandler(type, call = (handler, target, event) => Reflect.apply(handler, target, [event])) {
  return {
    enumerable: true,
    configurable: true,
    get() {
      return handlersByTarget.get(this)?.[type]?.handler ?? (isVmContext ? undefined : null);
    },
    set(handler) {
      list(this);
      if (!handlersByTarget.has(this)) handlersByTarget.set(this, { __proto__: null });
      const entry = (handlersByTarget.get(this)[type] ??= {
        listener: (event) => call(entry.handler, this, event),
      });
      entry.handler = typeof handler === 'function' ? handler : null;
      change(this, type, entry.listener, entry.handler ? 0 : REMOVED);
    },
  };
}

const { get: getOnMessage, set: setOnMessage } = eventHandler('message');
const { get: getOnMessageError, set: setOnMessageError } = eventHandler('messageerror');

module.exports = { eventHandler, getOnMessage, setOnMessage, getOnMessageError, setOnMessageError };
