// The text that stands for an error in inspect(): its stack, corrected for its class and shortened.
'use strict';
const { isNativeError } = require('util/types');

const FRAME = '\n    at';

/** @param {object} o @param {string} key @returns {unknown} The property, or undefined if its getter throws. */
function peek(o, key) {
  try {
    return o[key];
  } catch {
    return undefined;
  }
}

/** @param {Error} error @param {(value: unknown) => string} show */
function stackOf(error, show) {
  const stack = peek(error, 'stack');
  if (stack && typeof stack === 'string') return stack;
  try {
    const title = Error.prototype.toString.call(error);
    return stack ? `${title}\n    ${show(stack)}` : title;
  } catch {
    return Object.prototype.toString.call(error);
  }
}

/** Makes the stack begin with the class's name. @param {string} stack @param {unknown} name @param {object} label */
function withClassName(stack, name, label) {
  let shown = typeof name === 'string' ? name : 'Error';
  if (name != null && typeof name !== 'string')
    stack = stack.replace(`${name}`, `${name} [${label.prefix('Error').trimEnd()}]`);
  if (label.name === null) {
    const found = /^([A-Z][a-z_ A-Z0-9[\]()-]+)(?::|\n {4}at)/.exec(stack) ?? /^([a-z_A-Z0-9-]*Error)$/.exec(stack);
    shown = found?.[1] ?? '';
  } else if (!shown.endsWith('Error') || !stack.startsWith(shown) || !':\n'.includes(stack.charAt(shown.length))) {
    return stack;
  }
  const wanted = label.prefix(shown || 'Error').trimEnd();
  if (wanted === name) return stack;
  return wanted.includes(name ?? 'Error')
    ? wanted + stack.slice(shown.length)
    : `${wanted} [${shown}]${stack.slice(shown.length)}`;
}

/**
 * Replaces a long run of frames that the cause's stack has too.
 * @param {object} state
 * @param {string[]} frames
 * @param {string} causeStack
 */
function dropSharedFrames(state, frames, causeStack) {
  const start = causeStack.indexOf(FRAME);
  const others = start < 0 ? [] : causeStack.slice(start + 1).split('\n');
  const firstPlaces = new Map(others.map((frame, i) => [frame, i]).reverse());
  for (let i = 0; i < frames.length - 3; i++) {
    const at = firstPlaces.get(frames[i]) ?? -1;
    let run = 0;
    while (at >= 0 && i + run < frames.length && frames[i + run] === others[at + run]) run++;
    if (run <= 3) continue;
    frames.splice(
      i + 1,
      run - 2,
      state.stylize(`    ... ${run - 2} lines matching cause stack trace ...`, 'undefined'),
    );
    return;
  }
}

/**
 * @param {object} state @param {Error} error @param {object} label
 * @param {Array<string | symbol>} keys Gains `cause` and `errors`, and loses what the text already shows.
 * @param {(value: unknown) => string} show
 */
function errorText(state, error, label, keys, show) {
  let stack = stackOf(error, show);
  for (const key of state.showHidden ? [] : ['name', 'message', 'stack']) {
    if (!keys.includes(key)) continue;
    const value = peek(error, key);
    if (key === 'stack' || typeof value !== 'string' || stack.includes(value)) keys.splice(keys.indexOf(key), 1);
  }
  if (Object.hasOwn(error, 'cause') && !keys.includes('cause')) keys.push('cause');
  if (Object.hasOwn(error, 'errors') && Array.isArray(peek(error, 'errors')) && !keys.includes('errors'))
    keys.push('errors');

  stack = withClassName(stack, peek(error, 'name'), label);
  const message = peek(error, 'message');
  const messageAt = typeof message === 'string' && message ? stack.indexOf(message) : -1;
  const framesAt = stack.indexOf(FRAME, messageAt > 0 ? messageAt + message.length : 0);
  if (framesAt < 0) {
    stack = `[${stack}]`;
  } else {
    let frames = stack.slice(framesAt + 1).split('\n');
    const cause = peek(error, 'cause');
    if (isNativeError(cause) || cause instanceof Error)
      dropSharedFrames(
        state,
        frames,
        stackOf(cause, () => ''),
      );
    if (state.colors)
      frames = frames.map((frame) => (/[( ]node:/.test(frame) ? state.stylize(frame, 'undefined') : frame));
    stack = `${stack.slice(0, framesAt)}\n${frames.join('\n')}`;
  }
  return state.indentationLvl ? stack.replaceAll('\n', `\n${' '.repeat(state.indentationLvl)}`) : stack;
}

module.exports = { errorText };
