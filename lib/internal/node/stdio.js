// process.stdin, process.stdout and process.stderr.
'use strict';

const { defineLazily } = require('internal/core/lazy');
const { StandardOutput, onDrain: drain } = require('internal/node/stdio/output');
const { terminalSize } = binding('stdio');

/** @param {number} fd @returns {any} */
const makeOutput = (fd) => Reflect.construct(terminalSize(fd) ? require('tty').WriteStream : StandardOutput, [fd]);

/** @returns {any} */
function makeInput() {
  const { StandardInput, readableFromPort } = require('internal/node/stdio/input');
  if (!binding('stdio').isMain()) return readableFromPort(binding('worker').setup?.stdin);
  return Reflect.construct(terminalSize(0) ? require('tty').ReadStream : StandardInput, [0]);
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

/** For C: the parent has read. */
function onDrain() {
  drain(stdout);
  drain(stderr);
}

module.exports = { stdout, stderr, onDrain, onWriteError };
defineLazily(module.exports, { stdin: makeInput });
