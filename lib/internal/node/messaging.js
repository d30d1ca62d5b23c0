// BroadcastChannel, postMessageToThread() and the other parts of node:worker_threads that few workers use.
'use strict';

const { EventTarget } = binding('listeners');
const { joinBroadcast, moveToRealm } = binding('messaging');
const { sendDirect } = binding('worker');
const { emitFromPort } = require('internal/web/event_target');
const { eventHandler } = require('internal/web/event_handler');
const { codes, codedError, validateNumber } = require('internal/core/errors');
const threads = require('worker_threads');

/** @type {(value: object) => object | undefined} For C. */
let portOfBroadcastChannel;

class BroadcastChannel extends EventTarget {
  #name;
  #port;
  #isClosed = false;

  /** @param {string} name */
  constructor(name) {
    if (arguments.length === 0) throw new codes.ERR_MISSING_ARGS('name');
    super();
    this.#name = `${name}`;
    this.#port = joinBroadcast(this.#name);
    this.#port.on('message', (value) => emitFromPort(this, 'message', value));
    this.#port.on('messageerror', (error) => emitFromPort(this, 'messageerror', error));
  }

  static {
    portOfBroadcastChannel = (value) => (#port in value ? value.#port : undefined);
  }

  /**
   * @param {unknown} receiver
   * @returns {BroadcastChannel}
   */
  static #check(receiver) {
    if (Object(receiver) !== receiver || !(#port in receiver)) throw new codes.ERR_INVALID_THIS('BroadcastChannel');
    return receiver;
  }

  /** @returns {string} */
  get name() {
    return BroadcastChannel.#check(this).#name;
  }

  /** @param {unknown} message */
  postMessage(message) {
    BroadcastChannel.#check(this);
    if (arguments.length === 0) throw new codes.ERR_MISSING_ARGS('message');
    if (this.#isClosed) {
      throw new (require('internal/web/dom_exception').DOMException)('BroadcastChannel is closed.', 'InvalidStateError');
    }
    this.#port.postMessage(message);
  }

  close() {
    BroadcastChannel.#check(this).#isClosed = true;
    this.#port.removeAllListeners();
    this.#port.close();
  }

  /** @returns {this} */
  ref() {
    BroadcastChannel.#check(this).#port.ref();
    return this;
  }

  /** @returns {this} */
  unref() {
    BroadcastChannel.#check(this).#port.unref();
    return this;
  }

  /** @type {(depth: number, options: object, inspect: Function) => string} */
  [Symbol.for('nodejs.util.inspect.custom')](depth, options, inspect) {
    return `BroadcastChannel ${inspect({ name: this.name, active: !this.#isClosed }, options)}`;
  }
}

Object.defineProperties(BroadcastChannel.prototype, {
  onmessage: eventHandler('message'),
  onmessageerror: eventHandler('messageerror'),
});

/**
 * @param {object} port
 * @param {object} context from vm.createContext()
 * @returns {object}
 */
function moveMessagePortToContext(port, context) {
  moveToRealm(port);
  return moveToRealm(port, require('vm').runInContext('({})', context));
}

// The receiver of a direct message answers with one of these on the port that comes with it.
const DELIVERED = 0;
const NO_LISTENER = 1;
const LISTENER_THREW = 2;

/** @type {(threadId: number, value: unknown, transferList?: object[], timeout?: number) => Promise<void>} */
async function postMessageToThread(threadId, value, transferList, timeout) {
  if (typeof transferList === 'number' && timeout === undefined) [transferList, timeout] = [undefined, transferList];
  validateNumber(threadId, 'threadId');
  if (timeout !== undefined) validateNumber(timeout, 'timeout', 0);
  if (threadId === threads.threadId) {
    throw codedError(Error, 'ERR_WORKER_MESSAGING_SAME_THREAD', 'Cannot send a message to the same thread.');
  }
  const { setTimeout, clearTimeout } = require('timers');
  const { port1, port2: reply } = new threads.MessageChannel();
  let timer;
  try {
    sendDirect(threadId, { source: threads.threadId, value, reply }, [...(transferList ?? []), reply]);
    const outcome = await new Promise((resolve) => {
      port1.on('message', resolve).on('close', () => resolve(NO_LISTENER));
      if (timeout !== undefined) timer = setTimeout(resolve, timeout);
    });
    if (outcome === DELIVERED) return;
    if (outcome === NO_LISTENER) {
      throw codedError(Error, 'ERR_WORKER_MESSAGING_FAILED', 'The destination thread refused or failed to receive it');
    }
    throw outcome === LISTENER_THREW
      ? codedError(Error, 'ERR_WORKER_MESSAGING_ERRORED', 'The destination thread threw an error on receiving it')
      : codedError(Error, 'ERR_WORKER_MESSAGING_TIMEOUT', 'Sending a message to another thread timed out');
  } finally {
    clearTimeout(timer);
    port1.close();
  }
}

/**
 * For C.
 * @param {{source: number, value: unknown, reply: object}} envelope
 */
function onDirectMessage({ source, value, reply }) {
  let outcome;
  try {
    outcome = require('process').emit('workerMessage', value, source) ? DELIVERED : NO_LISTENER;
  } catch {
    outcome = LISTENER_THREW;
  }
  reply.postMessage(outcome);
  reply.close();
}

module.exports = {
  BroadcastChannel,
  portOfBroadcastChannel,
  moveMessagePortToContext,
  postMessageToThread,
  onDirectMessage,
};
