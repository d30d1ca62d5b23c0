// The messages that node:assert writes when it is given none.
'use strict';
const { diffLines } = require('internal/core/assert/diff');
const { inspect } = require('internal/core/inspect');

const HEADINGS = {
  __proto__: null,
  deepStrictEqual: 'Expected values to be strictly deep-equal:',
  partialDeepStrictEqual: 'Expected values to be partially and strictly deep-equal:',
  strictEqual: 'Expected values to be strictly equal:',
  notDeepStrictEqual: 'Expected "actual" not to be strictly deep-equal to:',
  notStrictEqual: 'Expected "actual" to be strictly unequal to:',
};
const CONTEXT_LINES = 5;

/** @param {unknown} value */
const isObject = (value) => typeof value === 'object' && value !== null;

/** @param {unknown} value @returns {string} One property to a line, sorted, and without an error's stack. */
function expand(value) {
  return inspect(value, {
    compact: false,
    customInspect: false,
    depth: 1000,
    maxArrayLength: Infinity,
    sorted: true,
    getters: true,
  });
}

/** @param {Array<[string, string]>} edits @returns {string} The lines, with long unchanged runs cut short. */
function showEdits(edits) {
  let text = '',
    run = [],
    hasSkipped = false;
  for (const [sign, line] of edits) {
    if (sign === ' ') {
      run.push(`  ${line}\n`);
      continue;
    }
    if (run.length > CONTEXT_LINES + 2) {
      run.splice(CONTEXT_LINES, run.length - CONTEXT_LINES - 1, '...\n');
      hasSkipped = true;
    }
    text += `${run.join('')}${sign} ${line}\n`;
    run = [];
  }
  return `${hasSkipped ? '\n... Skipped lines' : ''}\n\n${text}${run.slice(0, CONTEXT_LINES).join('')}`;
}

/** @param {unknown} actual @param {unknown} expected @param {string} operator @param {string} [message] */
function describeInequality(actual, expected, operator, message) {
  const isByReference =
    operator === 'strictEqual' &&
    typeof actual === typeof expected &&
    (isObject(actual) || typeof actual === 'function') &&
    expected !== null;
  const heading =
    message || (isByReference ? 'Expected "actual" to be reference-equal to "expected":' : HEADINGS[operator]);
  const a = expand(actual),
    b = expand(expected),
    linesA = a.split('\n'),
    linesB = b.split('\n');
  if (linesA.length === 1 && linesB.length === 1 && !(isObject(actual) && isObject(expected))) {
    const quotes = [actual, expected].filter((value) => typeof value === 'string').length * 2;
    if (a.length + b.length - quotes <= 12 && (actual !== 0 || expected !== 0)) return `${heading}\n\n${a} !== ${b}\n`;
    let at = 0;
    while (at < a.length && a[at] === b[at]) at++;
    const caret = a.length + b.length <= 80 && at > 2 && at < a.length ? `${' '.repeat(at + 2)}^\n` : '';
    return `${heading}\n+ actual - expected\n\n+ ${a}\n- ${b}\n${caret}`;
  }
  if (a === b) {
    const shown = linesA.length > 50 ? `\n... Skipped lines\n\n${linesA.slice(0, 50).join('\n')}\n...}` : `\n\n${a}`;
    return `${message || 'Values have same structure but are not reference-equal:'}${shown}\n`;
  }
  const same = isObject(actual) ? (x, y) => x === y || x === `${y},` || `${x},` === y : (x, y) => x === y;
  return `${heading}\n+ actual - expected${showEdits(diffLines(linesA, linesB, same))}`;
}

/**
 * @param {unknown} actual
 * @param {unknown} expected
 * @param {string} operator
 * @param {string} [message]
 * @returns {string}
 */
function describeFailure(actual, expected, operator, message) {
  if (operator === 'strictEqual' || operator === 'deepStrictEqual' || operator === 'partialDeepStrictEqual')
    return describeInequality(actual, expected, operator, message);
  if (message !== undefined) return message;
  if (operator in HEADINGS) {
    const isByReference = operator === 'notStrictEqual' && Object(actual) === actual;
    const heading = isByReference ? 'Expected "actual" not to be reference-equal to "expected":' : HEADINGS[operator];
    const lines = expand(actual).split('\n');
    if (lines.length > 50) lines.splice(46, Infinity, '...');
    return lines.length > 1
      ? `${heading}\n\n${lines.join('\n')}\n`
      : `${heading}${lines[0].length > 5 ? '\n\n' : ' '}${lines[0]}`;
  }
  const a = expand(actual),
    b = expand(expected),
    clip = (text, limit = 512) => (text.length > limit ? `${text.slice(0, limit - 3)}...` : text);
  if (operator === 'deepEqual')
    return `Expected values to be loosely deep-equal:\n\n${clip(a)}\n\nshould loosely deep-equal\n\n${clip(b)}`;
  if (operator !== 'notDeepEqual') return `${clip(a)} ${operator} ${clip(b)}`;
  if (a === b) return `Expected "actual" not to be loosely deep-equal to:\n\n${clip(a, 1024)}`;
  return `Expected values not to be loosely deep-equal:\n\n${clip(a)}\n\nshould not loosely deep-equal\n\n${clip(b)}`;
}

/**
 * @param {Function} callee
 * @returns {string | undefined} The text of the running call to it, as far as its first line goes.
 */
function callText(callee) {
  const site = {};
  Error.captureStackTrace(site, callee);
  const [, line, carets] = binding('util').excerptAtTop(site)?.split('\n') ?? [];
  const column = carets?.indexOf('^') ?? -1;
  if (column < 0) return undefined;
  const start = line.slice(0, column).search(/[\w$.]*$/);
  let depth = 0;
  for (const token of line.slice(start).matchAll(/(['"`])(?:\\.|(?!\1).)*\1|[()]/g)) {
    if (token[0] === '(') depth++;
    if (token[0] === ')' && --depth === 0) return line.slice(start, start + token.index + 1);
  }
  return line.slice(start);
}

module.exports = { callText, describeFailure };
