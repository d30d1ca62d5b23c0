// What the Interface classes of node:readline and node:readline/promises share: lines, prompts, questions and history.
// On a terminal, keys go to editor.js.
'use strict';

const EventEmitter = /** @type {any} */ (require('events'));
const { codedError, invalidType, invalidValue, validateAbortSignal, validateArray, validateNumber, validateString, validateUint32 } = require('internal/core/errors');
const { ESCAPE_CODE_TIMEOUT, emitKeypressEvents } = require('internal/readline/keys');
const { Subscriptions, defineMembers, inherit } = require('internal/stream/common');
const { StringDecoder } = /** @type {any} */ (require('string_decoder'));

/** @typedef {import('./keys').Key} Key */
/** @typedef {Record<string, any>} Options */

const LINE_END = /\r\n|[\n\r\u2028\u2029]/g;
const SHORTEST_CRLF_DELAY = 100;
/** How many lines an async iterator holds before it pauses the input. */
const MOST_UNREAD_LINES = 1024;
const INNER = Symbol('state');

class Inner {
  decoder = new StringDecoder('utf8');
  listeners = new Subscriptions();
  /** The start of a line, when there is no editor to hold it. */
  partial = '';
  /** When the last character was a carriage return, whose line feed may be still to come. */
  returnTime = 0;
  /** @type {{answer: (line: string) => void, oldPrompt: string} | undefined} */
  question;
  /** @type {any} */
  editor;
  /** @type {AsyncIterableIterator<string> | undefined} */
  iterator;
}

const usedAfterClose = () => codedError(Error, 'ERR_USE_AFTER_CLOSE', 'readline was closed');

/** @param {any} rl @param {string} line */
function deliver(rl, line) {
  const { question } = rl[INNER];
  if (!question) return void rl.emit('line', line);
  rl[INNER].question = undefined;
  rl.setPrompt(question.oldPrompt);
  question.answer(line);
}

/** @param {any} rl @param {boolean} endsInReturn this time @returns {boolean} whether a line feed now would belong to the last line */
function noteReturn(rl, endsInReturn) {
  const { returnTime } = rl[INNER];
  rl[INNER].returnTime = endsInReturn ? Date.now() : 0;
  return returnTime !== 0 && Date.now() - returnTime <= rl.crlfDelay;
}

/** @param {string} text @param {(line: string) => void} onLine @returns {string} what follows the last line's end */
function splitLines(text, onLine) {
  let start = 0;
  for (const { 0: end, index } of text.matchAll(LINE_END)) {
    onLine(text.slice(start, index));
    start = index + end.length;
  }
  return text.slice(start);
}

/** @param {any} rl @param {string | Uint8Array} chunk */
function takeText(rl, chunk) {
  /** @type {Inner} */
  const inner = rl[INNER];
  let text = inner.decoder.write(chunk);
  if (text === '') return;
  if (noteReturn(rl, text.endsWith('\r')) && text[0] === '\n') text = text.slice(1);
  const rest = splitLines(text, (end) => {
    const line = inner.partial + end;
    inner.partial = '';
    deliver(rl, line);
  });
  inner.partial += rest;
}

/** @param {any} rl */
function submit(rl) {
  const { line, history } = rl;
  rl.historyIndex = -1;
  if (line.trim() !== '' && rl.historySize > 0) {
    if (history[0] !== line) {
      if (rl.removeHistoryDuplicates && history.includes(line)) history.splice(history.indexOf(line), 1);
      if (history.unshift(line) > rl.historySize) history.pop();
    }
    rl.emit('history', history);
  }
  rl.clearLine();
  deliver(rl, line);
}

/** Ctrl-Z. @param {any} rl */
function suspend(rl) {
  if (rl.emit('SIGTSTP')) return;
  const process = /** @type {any} */ (require('process'));
  process.once('SIGCONT', () => {
    rl.pause();
    rl.emit('SIGCONT');
    rl._setRawMode(true);
    rl._refreshLine();
  });
  rl._setRawMode(false);
  process.kill(process.pid, 'SIGTSTP');
}

/** @param {any} rl @param {unknown} text @param {Partial<Key>} key */
function takeKey(rl, text, key) {
  const { editor } = rl[INNER];
  const control = key.ctrl && !key.shift ? key.name : undefined;
  const followsReturn = noteReturn(rl, key.name === 'return');
  if (control === 'c') return void (rl.emit('SIGINT') || rl.close());
  if (control === 'd' && rl.line === '') return rl.close();
  if (control === 'z') return suspend(rl);
  if (editor.obey(key) || (key.name === 'enter' && followsReturn)) return;
  if (key.name === 'return' || key.name === 'enter') return submit(rl);
  if (typeof text !== 'string') return;
  editor.insert(splitLines(text, (end) => {
    editor.insert(end);
    submit(rl);
  }));
}

/** @param {any} rl @param {Options} options */
function readOptions(rl, options) {
  const { completer, crlfDelay, escapeCodeTimeout = ESCAPE_CODE_TIMEOUT, history = [], historySize = 30, tabSize = 8 } = options;
  if (completer !== undefined && typeof completer !== 'function') throw invalidValue('completer', completer);
  if (!Number.isFinite(escapeCodeTimeout)) throw invalidValue('input.escapeCodeTimeout', escapeCodeTimeout);
  validateArray(history, 'history');
  validateNumber(historySize, 'historySize', 0);
  validateUint32(tabSize, 'tabSize', true);
  validateAbortSignal(options.signal, 'options.signal');
  Object.assign(rl, { input: options.input, output: options.output, completer, escapeCodeTimeout, history, historySize, tabSize });
  rl.crlfDelay = Math.max(SHORTEST_CRLF_DELAY, crlfDelay || 0);
  rl.removeHistoryDuplicates = Boolean(options.removeHistoryDuplicates);
  rl.terminal = Boolean(options.terminal ?? options.output?.isTTY);
  rl._prompt = options.prompt ?? '> ';
}

/** @this {any} @param {any} input or all the options @param {unknown} [output] @param {Function} [completer] @param {boolean} [terminal] */
function BaseInterface(input, output, completer, terminal) {
  const rl = /** @type {any} */ (this);
  const options = input?.input ? input : { input, output, completer, terminal };
  EventEmitter.call(rl);
  readOptions(rl, options);
  if (typeof rl.input?.on !== 'function') throw invalidType('input', 'stream.Readable', rl.input);
  Object.assign(rl, { line: '', cursor: 0, historyIndex: -1, isCompletionEnabled: true });
  const inner = (rl[INNER] = new Inner());
  inner.editor = new (require('internal/readline/editor').Editor)(rl);
  const { listeners } = inner;
  listeners.add(rl.input, 'error', (/** @type {unknown} */ error) => rl.emit('error', error));
  listeners.add(rl.input, 'end', () => {
    const last = rl.terminal ? rl.line : inner.partial + inner.decoder.end();
    if (last !== '') rl.emit('line', last);
    rl.close();
  });
  if (rl.terminal) {
    emitKeypressEvents(rl.input, rl);
    listeners.add(rl.input, 'keypress', (/** @type {unknown} */ text, /** @type {Key} */ key) => rl._ttyWrite(text, key));
    if (rl.output) listeners.add(rl.output, 'resize', () => rl._refreshLine());
    rl._setRawMode(true);
  } else listeners.add(rl.input, 'data', (/** @type {Uint8Array} */ chunk) => takeText(rl, chunk));
  if (options.signal) rl.once('close', EventEmitter.addAbortListener(options.signal, () => rl.close())[Symbol.dispose]);
  rl.input.resume();
}
inherit(BaseInterface, EventEmitter);

/**
 * @param {any} rl @param {string} query @param {AbortSignal | undefined} signal which has not been aborted
 * @param {(line: string) => void} onAnswer @param {() => void} [onAbort]
 */
function ask(rl, query, signal, onAnswer, onAbort) {
  if (rl.closed) throw usedAfterClose();
  /** @type {Inner} */
  const inner = rl[INNER];
  if (!inner.question) {
    const listener = signal && EventEmitter.addAbortListener(signal, () => {
      rl.setPrompt(inner.question?.oldPrompt);
      inner.question = undefined;
      rl.clearLine();
      onAbort?.();
    });
    const answer = (/** @type {string} */ line) => {
      listener?.[Symbol.dispose]();
      onAnswer(line);
    };
    inner.question = { answer, oldPrompt: rl._prompt };
    rl.setPrompt(query);
  }
  rl.prompt();
}

/** @this {any} @param {string} query @param {{signal?: AbortSignal}} [options] @returns {Promise<string>} */
function askForPromise(query, options) {
  return new Promise((resolve, reject) => {
    const signal = options?.signal;
    validateAbortSignal(signal, 'options.signal');
    const abort = () => reject(new (require('internal/core/errors').AbortError)(undefined, { cause: signal?.reason }));
    if (signal?.aborted) abort();
    else ask(this, query, signal, resolve, abort);
  });
}

/** @param {any} rl @returns {AsyncIterableIterator<string>} */
function iterateLines(rl) {
  const { Readable } = /** @type {any} */ (require('stream'));
  const lines = new Readable({ objectMode: true, highWaterMark: MOST_UNREAD_LINES, read: () => rl.closed || rl.resume() });
  const listeners = new Subscriptions();
  listeners.add(rl, 'line', (/** @type {string} */ line) => lines.push(line) || rl.closed || rl.pause());
  listeners.add(rl, 'close', () => lines.push(null));
  listeners.add(rl, 'error', (/** @type {unknown} */ error) => lines.destroy(error));
  lines.on('error', () => {}).on('close', () => listeners.clear());
  if (rl.closed) lines.push(null);
  return lines[Symbol.asyncIterator]();
}

// Those with an underscore are undocumented, but prompt libraries call and replace them.
defineMembers(BaseInterface.prototype, {
  get columns() {
    return this.output?.columns || Infinity;
  },

  /** @param {string} prompt */
  setPrompt(prompt) {
    this._prompt = prompt;
  },

  getPrompt() {
    return this._prompt;
  },

  /** @param {boolean} [keepsCursor] */
  prompt(keepsCursor) {
    if (this.paused) this.resume();
    if (!this.terminal || (binding('process') && require('process').env.TERM === 'dumb')) return this._writeToOutput(this._prompt);
    if (!keepsCursor) this.cursor = 0;
    return this._refreshLine();
  },

  /** @param {any} text @param {Partial<Key>} [key] */
  write(text, key) {
    if (this.closed) throw usedAfterClose();
    if (this.paused) this.resume();
    if (this.terminal) this._ttyWrite(text, key);
    else if (text !== undefined) takeText(this, text);
  },

  pause() {
    if (this.closed) throw usedAfterClose();
    if (this.paused) return this;
    this.input.pause();
    this.paused = true;
    this.emit('pause');
    return this;
  },

  resume() {
    if (this.closed) throw usedAfterClose();
    if (!this.paused) return this;
    this.input.resume();
    this.paused = false;
    this.emit('resume');
    return this;
  },

  close() {
    if (this.closed) return;
    this.pause();
    if (this.terminal) this._setRawMode(false);
    this.closed = true;
    this[INNER].listeners.clear();
    this.emit('close');
  },

  clearLine() {
    this[INNER].editor.clear();
  },

  getCursorPos() {
    return this[INNER].editor.positionAt(this.cursor);
  },

  /** @param {unknown} text @param {Partial<Key>} [key] */
  _ttyWrite(text, key) {
    takeKey(this, text, key ?? {});
  },

  _refreshLine() {
    this[INNER].editor.refresh();
  },

  /** @param {string} text */
  _writeToOutput(text) {
    validateString(text, 'stringToWrite');
    this.output?.write(text);
  },

  /** @param {boolean} mode */
  _setRawMode(mode) {
    this.input.setRawMode?.(mode);
  },

  [Symbol.asyncIterator]() {
    return (this[INNER].iterator ??= iterateLines(this));
  },

  [Symbol.dispose]() {
    this.close();
  },
});

module.exports = { BaseInterface, ask, askForPromise };
