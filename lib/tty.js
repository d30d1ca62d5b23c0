// node:tty.
'use strict';

const { codedError, validateInteger } = require('internal/core/errors');
const { StandardInput } = require('internal/node/stdio/input');
const { StandardOutput } = require('internal/node/stdio/output');
const { defineMembers, inherit } = require('internal/stream/common');
const process = /** @type {any} */ (require('process'));
const native = binding('stdio');

/** @typedef {import('./internal/stream/common').AnyStream} AnyStream */
/** @typedef {Record<string, string | undefined>} Environment */

/** In bits. */
const [NO_COLORS, BASIC_COLORS, MANY_COLORS, TRUE_COLORS] = [1, 4, 8, 24];

/** @param {any} fd */
const isatty = (fd) => Number.isInteger(fd) && fd >= 0 && fd < 2 ** 31 && native.terminalSize(fd) !== undefined;

/** @param {number} fd */
function checkTerminal(fd) {
  if (fd >> 0 !== fd || fd < 0) throw codedError(RangeError, 'ERR_INVALID_FD', `"fd" must be a positive integer: ${fd}`);
  if (!isatty(fd)) throw codedError(Error, 'ERR_TTY_INIT_FAILED', `TTY initialization failed: ${fd} is not a terminal`);
}

/** @param {Environment} [env] @returns {number} */
function getColorDepth(env = process.env) {
  const { FORCE_COLOR: forced, TERM: terminal = '', COLORTERM: colors } = env;
  if (forced !== undefined) {
    if (['', '1', 'true'].includes(forced)) return BASIC_COLORS;
    return forced === '2' ? MANY_COLORS : forced === '3' ? TRUE_COLORS : NO_COLORS;
  }
  if (env.NO_COLOR || env.NODE_DISABLE_COLORS || terminal === 'dumb') return NO_COLORS;
  if (colors === 'truecolor' || colors === '24bit' || env.TMUX || /truecolor|kitty/.test(terminal)) return TRUE_COLORS;
  if (terminal.includes('256')) return MANY_COLORS;
  return colors || /ansi|color|linux|direct|^(rxvt|screen|xterm|vt[12]|konsole|putty)/i.test(terminal) ? BASIC_COLORS : NO_COLORS;
}

/** @this {AnyStream} @param {number} fd @returns {any} */
function ReadStream(fd) {
  if (!(this instanceof ReadStream)) return Reflect.construct(ReadStream, [fd]);
  checkTerminal(fd);
  if (fd !== 0) throw codedError(Error, 'ERR_TTY_INIT_FAILED', 'TTY initialization failed: only standard input can be read as a terminal');
  Reflect.apply(StandardInput, this, []);
  Object.assign(this, { isRaw: false, isTTY: true });
}
inherit(ReadStream, StandardInput);

const leaveRawMode = () => native.setRawMode(false);

defineMembers(ReadStream.prototype, {
  /** @param {unknown} mode */
  setRawMode(mode) {
    try {
      native.setRawMode(Boolean(mode));
    } catch (error) {
      this.emit('error', error);
      return this;
    }
    this.isRaw = Boolean(mode);
    process.removeListener('exit', leaveRawMode);
    if (mode) process.on('exit', leaveRawMode);
    return this;
  },
});

/** @this {AnyStream} @param {number} fd @returns {any} */
function WriteStream(fd) {
  if (!(this instanceof WriteStream)) return Reflect.construct(WriteStream, [fd]);
  checkTerminal(fd);
  const stream = /** @type {AnyStream} */ (this);
  StandardOutput.call(stream, fd);
  // They are asked for afresh, so that no signal handler is needed until something listens for 'resize'.
  ['columns', 'rows'].forEach((name, index) => {
    const set = (/** @type {unknown} */ value) => Object.defineProperty(stream, name, { value, writable: true });
    Object.defineProperty(stream, name, { get: () => native.terminalSize(fd)?.[index], set, enumerable: true, configurable: true });
  });
  stream.on('newListener', function watchSize(/** @type {unknown} */ type) {
    if (type !== 'resize') return;
    stream.removeListener('newListener', watchSize);
    process.on('SIGWINCH', () => stream.emit('resize'));
  });
}
inherit(WriteStream, StandardOutput);

defineMembers(WriteStream.prototype, {
  isTTY: true,
  getColorDepth,

  /** @param {any} [count] @param {Environment} [env] */
  hasColors(count = 16, env = undefined) {
    if (typeof count === 'object') [count, env] = [16, count ?? undefined];
    validateInteger(count, 'count', 2);
    return count <= 2 ** getColorDepth(env);
  },

  getWindowSize() {
    return [this.columns, this.rows];
  },
});
for (const name of ['clearLine', 'clearScreenDown', 'cursorTo', 'moveCursor']) {
  defineMembers(WriteStream.prototype, {
    /** @param {unknown[]} args */
    [name](...args) {
      return /** @type {any} */ (require('internal/readline/cursor'))[name](this, ...args);
    },
  });
}

module.exports = { isatty, ReadStream, WriteStream };
