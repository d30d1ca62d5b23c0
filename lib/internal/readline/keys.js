// emitKeypressEvents(): turns what a terminal sends into keys. An escape sequence may come in pieces.
'use strict';

const { StringDecoder } = /** @type {any} */ (require('string_decoder'));
const { clearTimeout, setTimeout } = require('timers');

/** @typedef {import('../stream/common').AnyStream} AnyStream */
/** @typedef {{sequence: string, name: string | undefined, ctrl: boolean, meta: boolean, shift: boolean, code?: string}} Key */

const ESCAPE = '\x1b';
/** How long to wait, after an escape, before taking it for the key of that name. */
const ESCAPE_CODE_TIMEOUT = 500;

/** @type {Record<string, string>} By the last letter of a sequence. */
const LETTER_KEYS = { A: 'up', B: 'down', C: 'right', D: 'left', E: 'clear', F: 'end', H: 'home', P: 'f1', Q: 'f2', R: 'f3', S: 'f4', Z: 'tab' };
/** @type {Record<string, string>} By the number before a tilde. */
const NUMBER_KEYS = {
  1: 'home', 2: 'insert', 3: 'delete', 4: 'end', 5: 'pageup', 6: 'pagedown', 7: 'home', 8: 'end',
  11: 'f1', 12: 'f2', 13: 'f3', 14: 'f4', 15: 'f5', 17: 'f6', 18: 'f7', 19: 'f8', 20: 'f9', 21: 'f10', 23: 'f11', 24: 'f12',
  200: 'paste-start', 201: 'paste-end',
};
/** @type {Record<string, string>} */
const CHARACTER_KEYS = { '\r': 'return', '\n': 'enter', '\t': 'tab', '\b': 'backspace', '\x7f': 'backspace', [ESCAPE]: 'escape', ' ': 'space' };

/* eslint-disable no-control-regex -- escapes are what these are for */
const SEQUENCE = /\x1b{1,2}(\[\[?|O)(\d{0,3})(?:;(\d{0,3}))?([^])|\x1b{0,2}[^]/uy;
const UNFINISHED = /\x1b{1,2}(?:(?:\[\[?|O)\d{0,3}(?:;\d{0,3})?)?$/y;
/* eslint-enable no-control-regex */

/** @param {RegExpExecArray} match @returns {Key} */
function keyOfSequence([sequence, opening, number, modifier, last]) {
  const isNumbered = '~^$'.includes(last);
  const bits = Number(modifier || (isNumbered ? 1 : number) || 1) - 1;
  const isRxvtArrow = /[a-e]/.test(last); // rxvt marks a modifier by the case or by the last character
  let name = isNumbered ? NUMBER_KEYS[number] : LETTER_KEYS[isRxvtArrow ? last.toUpperCase() : last];
  if (opening === '[[' && /[A-E]/.test(last)) name = `f${'ABCDE'.indexOf(last) + 1}`; // Linux's console
  return {
    sequence,
    name: name ?? 'undefined',
    ctrl: Boolean(bits & 4) || last === '^' || (isRxvtArrow && opening === 'O'),
    meta: Boolean(bits & 10) || sequence[1] === ESCAPE,
    shift: Boolean(bits & 1) || last === '$' || last === 'Z' || (isRxvtArrow && opening === '['),
    code: opening + (isNumbered ? number : '') + last,
  };
}

/** @param {string} sequence a character, perhaps after escapes @returns {Key} */
function keyOfCharacter(sequence) {
  const character = /** @type {string} */ ([...sequence].at(-1));
  /** @type {Key} */
  const key = { sequence, name: CHARACTER_KEYS[character], ctrl: false, meta: sequence[0] === ESCAPE, shift: false };
  if (key.name) return key;
  if (character <= '\x1a') return { ...key, name: String.fromCharCode(character.charCodeAt(0) + 0x60), ctrl: true };
  if (/[a-z\d]/i.test(character)) return { ...key, name: character.toLowerCase(), shift: /[A-Z]/.test(character) };
  return key;
}

/** @type {WeakSet<object>} */
const decoded = new WeakSet();

/** @param {AnyStream} stream @param {{escapeCodeTimeout?: number, isCompletionEnabled?: boolean}} [reader] */
function emitKeypressEvents(stream, reader = {}) {
  if (decoded.has(stream)) return;
  decoded.add(stream);
  const decoder = new StringDecoder('utf8');
  let held = '';
  /** @type {unknown} */
  let timer;

  /** @param {string} text @param {boolean} mayGoOn */
  function emitKeys(text, mayGoOn) {
    held = '';
    for (let at = 0; at < text.length; ) {
      SEQUENCE.lastIndex = UNFINISHED.lastIndex = at;
      if (mayGoOn && UNFINISHED.test(text)) {
        held = text.slice(at);
        timer = setTimeout(() => emitKeys(held, false), reader.escapeCodeTimeout ?? ESCAPE_CODE_TIMEOUT);
        return;
      }
      const match = /** @type {RegExpExecArray} */ (SEQUENCE.exec(text));
      at += match[0].length;
      reader.isCompletionEnabled = at === text.length; // a tab in pasted text is only a tab
      stream.emit('keypress', match[0][0] === ESCAPE ? undefined : match[0], match[1] ? keyOfSequence(match) : keyOfCharacter(match[0]));
    }
    reader.isCompletionEnabled = true;
  }

  /** @param {string | Uint8Array} chunk */
  function onData(chunk) {
    if (stream.listenerCount('keypress') === 0) {
      stream.removeListener('data', onData).on('newListener', onNewListener);
      return;
    }
    clearTimeout(timer);
    emitKeys(held + decoder.write(chunk), true);
  }

  /** @param {unknown} type */
  function onNewListener(type) {
    if (type === 'keypress') stream.removeListener('newListener', onNewListener).on('data', onData);
  }

  if (stream.listenerCount('keypress') > 0) stream.on('data', onData);
  else stream.on('newListener', onNewListener);
}

module.exports = { ESCAPE_CODE_TIMEOUT, emitKeypressEvents };
