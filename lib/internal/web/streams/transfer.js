// Transferring streams. The original stays where it is, piped to a port; the other end of the channel travels, and
// becomes the new stream. https://streams.spec.whatwg.org/#transferrable-streams
//
// The end that stays keeps its worker alive, unless the other has arrived in the same realm. The end that travelled does
// so only while it waits for an answer.
'use strict';
const { MessageChannel } = binding('messaging');
const { workerSerial } = binding('loop');
const { follow, markHandled, newPromise, resolvePromise } = binding('streams');
const { dataCloneError } = require('internal/web/dom_exception');
const { PERMIT } = require('internal/web/idl');
const { rejected, stateError } = require('internal/web/streams/common');
const { pipe } = require('internal/web/streams/pipe');
const { readableOf, wrapReadable } = require('internal/web/streams/readable');
const { Source } = require('internal/web/streams/readable_core');
const { TransformStream, pairOf } = require('internal/web/streams/transform');
const { wrapWritable, writableOf } = require('internal/web/streams/writable');
const { Writable } = require('internal/web/streams/writable_core');

/** @typedef {[state: unknown, finish: () => void, ...carriers: object[]]} Departure As clone_describe_class() has it. */

const REALM_TAG = Math.random();
/** The forks of a template have the same tag. */
const realmId = () => `${workerSerial()} ${REALM_TAG}`;

class Channel {
  #port;
  #hasTravelled;
  #hasFailed = false;

  /**
   * @param {any} port @param {boolean} hasTravelled
   * @param {(type: string, value: unknown) => void} receive which is told of a broken channel as an 'error'
   */
  constructor(port, hasTravelled, receive) {
    this.#port = port;
    this.#hasTravelled = hasTravelled;
    port.on('message', (/** @type {{type: string, value: unknown}} */ { type, value }) => {
      this.setWaiting(false);
      if (type !== 'arrived') receive(type, value);
      else if (value === realmId()) port.unref();
    });
    port.on('messageerror', (/** @type {unknown} */ error) => {
      this.send('error', error);
      receive('error', error);
    });
    port.on('close', () => receive('gone', stateError('The other end of a transferred stream has gone')));
    this.setWaiting(false);
    if (hasTravelled) this.send('arrived', realmId());
  }

  /** @param {boolean} isWaiting */
  setWaiting(isWaiting) {
    if (!this.#hasTravelled) return;
    if (isWaiting || this.#hasFailed) this.#port.ref();
    else this.#port.unref();
  }

  /** @param {string} type @param {unknown} [value] @returns {Promise<never> | undefined} */
  send(type, value) {
    try {
      return void this.#port.postMessage({ type, value });
    } catch (error) {
      this.fail(dataCloneError('A chunk or reason could not be cloned.'));
      return rejected(error);
    }
  }

  /**
   * The other end answers by closing. Until then it may have nothing but this end to keep their worker alive.
   * @param {unknown} reason @returns {Promise<never> | undefined}
   */
  fail(reason) {
    this.#hasFailed = true;
    this.setWaiting(true);
    const result = this.send('error', reason);
    if (!this.#hasTravelled) this.close();
    return result;
  }

  close() {
    this.#port.close();
  }
}

/** @param {object} port @param {boolean} hasTravelled */
function readableOver(port, hasTravelled) {
  const channel = new Channel(port, hasTravelled, (type, value) => {
    if (type === 'chunk') return source.enqueue(value);
    if (type === 'close') source.close();
    else if (source.isOpen) source.error(value);
    channel.close();
  });
  const pull = () => {
    channel.setWaiting(true);
    channel.send('pull');
  };
  /** @type {Source} */
  const source = new Source({ pull, cancel: (reason) => channel.fail(reason) }, 0).start();
  return source.stream;
}

/** @param {object} port @param {boolean} hasTravelled */
function writableOver(port, hasTravelled) {
  /** @type {Promise<void>} Fulfilled once the other end wants a chunk, or never will. */
  let wanted = newPromise();
  const ended = newPromise();
  const channel = new Channel(port, hasTravelled, (type, value) => {
    resolvePromise(wanted, undefined);
    if (type === 'pull') return channel.setWaiting(stream.isCloseInFlight);
    if (type === 'error' || !stream.isCloseInFlight) stream.error(value);
    resolvePromise(ended, undefined);
    channel.close();
  });
  /** @type {Writable} */
  const stream = new Writable({
    write(chunk) {
      channel.setWaiting(true);
      return follow(wanted, () => {
        if (stream.state !== 'writable' && stream.abortRequest === undefined) throw stream.storedError;
        wanted = newPromise();
        channel.setWaiting(true);
        return channel.send('chunk', chunk);
      });
    },
    close() {
      channel.setWaiting(true);
      channel.send('close');
      return ended;
    },
    abort: (reason) => channel.fail(reason),
  }).start();
  return stream;
}

/** @param {boolean} isLocked @param {(port: object) => Promise<void>} connect @returns {Departure} */
function depart(isLocked, connect) {
  if (isLocked) throw dataCloneError('A locked stream could not be transferred.');
  const { port1, port2 } = new MessageChannel();
  return [port2, () => markHandled(connect(port1)), port2];
}

/** @param {object} object */
function transferReadableStream(object) {
  const stream = readableOf(object);
  if (stream === undefined) throw dataCloneError('An object that only inherits from ReadableStream could not be transferred.');
  return depart(stream.reader !== undefined, (port) => {
    if (stream.reader !== undefined) throw dataCloneError('A locked stream could not be transferred.');
    return pipe(stream, writableOver(port, false));
  });
}

/** @param {object} object */
function transferWritableStream(object) {
  const stream = writableOf(object);
  if (stream === undefined) throw dataCloneError('An object that only inherits from WritableStream could not be transferred.');
  return depart(stream.writer !== undefined, (port) => {
    if (stream.writer !== undefined) throw dataCloneError('A locked stream could not be transferred.');
    return pipe(readableOver(port, false), stream);
  });
}

/** @param {TransformStream} object @returns {Departure} */
function transferTransformStream(object) {
  const { readable, writable } = pairOf(object);
  const reading = transferReadableStream(readable), writing = transferWritableStream(writable);
  const finish = () => {
    reading[1]();
    writing[1]();
  };
  return [[reading[0], writing[0]], finish, reading[2], writing[2]];
}

const reviveReadableStream = (/** @type {object} */ port) => wrapReadable(readableOver(port, true));
const reviveWritableStream = (/** @type {object} */ port) => wrapWritable(writableOver(port, true));
/** @param {object[]} ports */
const reviveTransformStream = (ports) => new TransformStream(PERMIT, { readable: reviveReadableStream(ports[0]), writable: reviveWritableStream(ports[1]) });

module.exports = {
  reviveReadableStream, reviveTransformStream, reviveWritableStream, transferReadableStream, transferTransformStream, transferWritableStream,
};
