// process.stdin, process.stdout and process.stderr.
'use strict';

const { Readable, Writable, readableFromPort } = require('internal/node/streams');
const { write, read, terminalSize } = binding('stdio');
const { isMainThread } = require('worker_threads');

/**
 * @param {number} fd
 * @returns {Writable}
 */
function makeOutput(fd) {
  const stream = new Writable({ write: (chunk) => write(fd, chunk, false) });
  stream.fd = fd;
  if (!terminalSize(fd)) return stream;
  const { env } = require('process');
  const getColorDepth = () => (env.NO_COLOR || env.NODE_DISABLE_COLORS || env.TERM === 'dumb' ? 1 : 8);
  Object.defineProperties(stream, {
    columns: { get: () => terminalSize(fd)?.[0] },
    rows: { get: () => terminalSize(fd)?.[1] },
  });
  return Object.assign(stream, { isTTY: true, getColorDepth, hasColors: (count = 16) => count <= 2 ** getColorDepth() });
}

/** @returns {Readable} the process's own */
function makeInput() {
  const { ref, unref } = binding('loop');
  let isWanted = false;
  let isReading = false;
  let hasEnded = false;

  // A read that is under way keeps the loop alive, so while nothing wants its result, that is cancelled out.
  const setWanted = (wanted) => {
    if (isReading && wanted !== isWanted) (wanted ? ref : unref)();
    isWanted = wanted;
    if (!isWanted || isReading || hasEnded) return;
    isReading = true;
    read().then(finishRead, (error) => {
      hasEnded = true;
      stream.emit('error', error);
    });
  };
  const finishRead = (bytes) => {
    if (!isWanted) ref();
    isReading = false;
    hasEnded = bytes.byteLength === 0;
    binding('loop').nextTick(() => {
      stream.push(hasEnded ? null : require('buffer').Buffer.from(bytes));
      setWanted(isWanted);
    });
  };
  const stream = new Readable({ resume: () => setWanted(true), pause: () => setWanted(false) });
  stream.fd = 0;
  if (terminalSize(0)) stream.isTTY = true;
  return stream;
}

/** @returns {Readable} */
function makeWorkerInput() {
  const port = binding('worker').setup?.stdin;
  if (port) return readableFromPort(port);
  const stream = new Readable();
  stream.push(null);
  return stream;
}

// Scripts replace process.stdout.write to see what console prints.
binding('console').customize();

const stdout = makeOutput(1);
const stderr = makeOutput(2);

/**
 * For C. It throws if nothing listens, and that is an uncaught exception.
 * @param {number} fd
 * @param {Error} error
 */
function onWriteError(fd, error) {
  const stream = fd === 1 ? stdout : stderr;
  if (stream.listenerCount('error') === 0) throw error;
  binding('loop').nextTick(() => stream.emit('error', error));
}

module.exports = { stdin: isMainThread ? makeInput() : makeWorkerInput(), stdout, stderr, onWriteError };
