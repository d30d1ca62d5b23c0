// The global object as an EventTarget, and its events for errors that nothing has handled.
// https://html.spec.whatwg.org/#report-an-exception
//
// A listener hears of an error before the host does, and with preventDefault() keeps it from the host.
'use strict';
const { count } = binding('listeners');
const { throwLater } = binding('loop');
const { ErrorEvent, PromiseRejectionEvent } = require('internal/web/error_events');
const { eventHandler } = require('internal/web/event_handler');
const events = require('internal/web/event_target');
const { requireArguments } = require('internal/web/idl');

const scope = binding('scope').observe(observe);

/** @type {unknown[]} Errors on their way to the host, in order, for which no event is to be dispatched. */
const forHost = [];
let isReporting = false;

/** @param {unknown} error */
function passToHost(error) {
  forHost.push(error);
  throwLater(error);
}

/** @param {any} error */
function describeError(error) {
  if (Object(error) !== error) return { message: `Uncaught ${String(error)}` };
  let stack;
  try {
    ({ stack } = error);
  } catch {
    // The event still has the error itself.
  }
  if (typeof stack !== 'string') return { message: 'Uncaught exception' };
  const [, filename, lineno, colno] = /^ {4}at (?:[^(\n]*\()?(.*):(\d+):(\d+)\)?$/m.exec(stack) ?? [];
  return { message: `Uncaught ${stack.split('\n    at ', 1)[0]}`, filename, lineno, colno };
}

/** @param {unknown} error @returns {boolean} whether a listener has handled it */
function dispatchError(error) {
  if (isReporting || count(scope, 'error') === 0) return false;
  const event = new ErrorEvent('error', { ...describeError(error), error, cancelable: true });
  isReporting = true;
  try {
    events.dispatchTrusted(scope, event, event, passToHost);
  } finally {
    isReporting = false;
  }
  return event.defaultPrevented;
}

/** For the event loop. @param {string} type @param {unknown} reason @param {Promise<unknown>} promise */
function observe(type, reason, promise) {
  if (type === 'error') {
    if (forHost.length === 0 || !Object.is(forHost[0], reason)) return dispatchError(reason);
    forHost.shift();
    return false;
  }
  if (count(scope, type) === 0) return false;
  const event = new PromiseRejectionEvent(type, { promise, reason, cancelable: type === 'unhandledrejection' });
  events.dispatchTrusted(scope, event);
  return event.defaultPrevented;
}

/** @param {unknown} error */
function reportError(error) {
  requireArguments(arguments.length, 1);
  if (!dispatchError(error)) passToHost(error);
}

/** @type {(handler: Function, target: object, event: any) => void} */
function callHandler(handler, target, event) {
  if (event instanceof ErrorEvent && event.type === 'error') {
    const { message, filename, lineno, colno, error } = event;
    if (Reflect.apply(handler, target, [message, filename, lineno, colno, error]) === true) event.preventDefault();
  } else if (Reflect.apply(handler, target, [event]) === false) event.preventDefault();
}

const onError = eventHandler('error', callHandler);
const onUnhandledRejection = eventHandler('unhandledrejection', callHandler);
const onRejectionHandled = eventHandler('rejectionhandled', callHandler);

// A global function is called with no `this`.
module.exports = {
  reportError,
  addEventListener: events.addEventListener.bind(scope),
  removeEventListener: events.removeEventListener.bind(scope),
  dispatchEvent: events.dispatchEvent.bind(scope),
  getOnError: onError.get.bind(scope),
  setOnError: onError.set.bind(scope),
  getOnUnhandledRejection: onUnhandledRejection.get.bind(scope),
  setOnUnhandledRejection: onUnhandledRejection.set.bind(scope),
  getOnRejectionHandled: onRejectionHandled.get.bind(scope),
  setOnRejectionHandled: onRejectionHandled.set.bind(scope),
};
