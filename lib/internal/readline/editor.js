// Editing a line on a terminal. The text and the cursor are the interface's `line` and `cursor`, which packages set.
// `prevRows` there is the row that the terminal's cursor is on, counted from the prompt's first.
'use strict';

const { clearScreenDown, cursorTo, moveCursor } = require('internal/readline/cursor');
const { stringWidth } = binding('util');

/** @typedef {import('./keys').Key} Key */

const LONGEST_KILL_RING = 32;
const LONGEST_UNDO_LIST = 2048;

/** @param {string} text @param {number} columns @param {number} tabSize @returns {{cols: number, rows: number}} where it ends */
function endOf(text, columns, tabSize) {
  let [cols, rows] = [0, 0];
  for (const character of /** @type {any} */ (require('util')).stripVTControlCharacters(text)) {
    const width = character === '\t' ? tabSize - (cols % tabSize) : stringWidth(character);
    if (character === '\n' || cols + width > columns) [cols, rows] = [0, rows + 1];
    cols += width;
  }
  return cols === columns ? { cols: 0, rows: rows + 1 } : { cols, rows };
}

/** @param {string[]} texts */
function commonPrefix(texts) {
  const sorted = texts.toSorted();
  let length = 0;
  while (length < sorted[0].length && sorted[0][length] === sorted[sorted.length - 1][length]) length++;
  return sorted[0].slice(0, length);
}

/** @param {string[]} choices where an empty one separates groups @param {number} columns */
function tabulate(choices, columns) {
  const width = choices.reduce((widest, choice) => Math.max(widest, stringWidth(choice)), 0) + 2;
  const perRow = columns === Infinity ? 1 : Math.floor(columns / width) || 1;
  let [text, count, padding] = ['\r\n', 0, ''];
  for (const choice of choices) {
    if (choice === '' || count === perRow) [text, count, padding] = [`${text}\r\n`, 0, ''];
    text += choice === '' ? '\r\n' : padding + choice;
    if (choice !== '') [count, padding] = [count + 1, ' '.repeat(width - stringWidth(choice))];
  }
  return count === 0 ? text : `${text}\r\n\r\n`;
}

/** @type {Record<string, (editor: Editor, rl: any) => unknown>} By modifiers and name. Ctrl-C and the like are the interface's. */
const COMMANDS = {
  left: (editor) => editor.moveTo(editor.previousCharacter()),
  right: (editor) => editor.moveTo(editor.nextCharacter()),
  home: (editor) => editor.moveTo(0),
  end: (editor, rl) => editor.moveTo(rl.line.length),
  up: (editor) => editor.recall(1),
  down: (editor) => editor.recall(-1),
  backspace: (editor) => editor.deleteTo(editor.previousCharacter()),
  delete: (editor) => editor.deleteTo(editor.nextCharacter()),
  'ctrl-left': (editor) => editor.moveTo(editor.previousWord()),
  'ctrl-right': (editor) => editor.moveTo(editor.nextWord()),
  'ctrl-backspace': (editor) => editor.deleteTo(editor.previousWord()),
  'ctrl-delete': (editor) => editor.deleteTo(editor.nextWord()),
  'ctrl-u': (editor) => editor.killTo(0),
  'ctrl-k': (editor, rl) => editor.killTo(rl.line.length),
  'ctrl-y': (editor) => editor.yank(false),
  'meta-y': (editor) => editor.yank(true),
  'ctrl-l'(editor, rl) {
    cursorTo(rl.output, 0, 0);
    clearScreenDown(rl.output);
    editor.refresh();
  },
};
const ALIASES = {
  'ctrl-b': 'left', 'ctrl-f': 'right', 'ctrl-a': 'home', 'ctrl-e': 'end', 'ctrl-p': 'up', 'ctrl-n': 'down', 'ctrl-h': 'backspace',
  'ctrl-d': 'delete', 'meta-b': 'ctrl-left', 'meta-f': 'ctrl-right', 'ctrl-w': 'ctrl-backspace', 'meta-backspace': 'ctrl-backspace',
  'meta-d': 'ctrl-delete', 'meta-delete': 'ctrl-delete', 'ctrl-shift-backspace': 'ctrl-u', 'ctrl-shift-delete': 'ctrl-k',
};
for (const [alias, name] of Object.entries(ALIASES)) COMMANDS[alias] = COMMANDS[name];

class Editor {
  #rl;
  /** @type {string[]} The latest first. */
  #killed = [];
  /** @type {[string, number][][]} Lines and cursors, to undo to and to redo to. */
  #versions = [[], []];
  /** @type {string | undefined} What was typed before the history was gone through, and what is looked for there. */
  #typed;
  #previousCommand = '';

  /** @param {any} rl */
  constructor(rl) {
    this.#rl = rl;
  }

  /** @param {number} [length] of the line @returns {{cols: number, rows: number}} */
  positionAt(length) {
    const rl = this.#rl;
    return endOf(rl._prompt + rl.line.slice(0, length), rl.columns, rl.tabSize);
  }

  refresh() {
    const rl = this.#rl;
    const [end, cursor] = [this.positionAt(), this.positionAt(rl.cursor)];
    moveCursor(rl.output, 0, -(rl.prevRows || 0));
    cursorTo(rl.output, 0);
    clearScreenDown(rl.output);
    rl._writeToOutput(rl._prompt + rl.line);
    if (end.cols === 0) rl._writeToOutput(' '); // a terminal starts a new row only when it has to
    cursorTo(rl.output, cursor.cols);
    moveCursor(rl.output, 0, cursor.rows - end.rows);
    rl.prevRows = cursor.rows;
  }

  /** @param {number} index */
  moveTo(index) {
    const rl = this.#rl;
    const from = this.positionAt(rl.cursor);
    const to = this.positionAt((rl.cursor = index));
    if (from.rows === to.rows) moveCursor(rl.output, to.cols - from.cols, 0);
    else this.refresh();
  }

  previousCharacter() {
    const { line, cursor } = this.#rl;
    return Math.max(cursor - (line.codePointAt(cursor - 2) > 0xffff ? 2 : 1), 0);
  }

  nextCharacter() {
    const { line, cursor } = this.#rl;
    return Math.min(cursor + (line.codePointAt(cursor) > 0xffff ? 2 : 1), line.length);
  }

  previousWord() {
    const { line, cursor } = this.#rl;
    return cursor - (/^\s*(?:[^\w\s]+|\w+)?/.exec(line.slice(0, cursor).split('').reverse().join(''))?.[0].length ?? 0);
  }

  nextWord() {
    const { line, cursor } = this.#rl;
    return cursor + (/^(?:\s+|[^\w\s]+|\w+)\s*/.exec(line.slice(cursor))?.[0].length ?? 0);
  }

  /** @param {number} start @param {number} end @param {string} text */
  #replace(start, end, text) {
    const rl = this.#rl;
    if (this.#versions[0].push([rl.line, rl.cursor]) > LONGEST_UNDO_LIST) this.#versions[0].shift();
    const isAppended = start === rl.line.length && text !== '';
    rl.line = rl.line.slice(0, start) + text + rl.line.slice(end);
    rl.cursor = start + text.length;
    if (isAppended && this.positionAt().rows === (rl.prevRows || 0)) rl._writeToOutput(text);
    else this.refresh();
  }

  /** @param {string} text */
  insert(text) {
    if (text !== '') this.#replace(this.#rl.cursor, this.#rl.cursor, text);
  }

  /** @param {number} index @returns {string} what was there */
  deleteTo(index) {
    const { line, cursor } = this.#rl;
    const [start, end] = [Math.min(index, cursor), Math.max(index, cursor)];
    if (start < end) this.#replace(start, end, '');
    return line.slice(start, end);
  }

  /** @param {number} index */
  killTo(index) {
    const text = this.deleteTo(index);
    if (text !== '' && text !== this.#killed[0]) this.#killed = [text, ...this.#killed].slice(0, LONGEST_KILL_RING);
  }

  /** @param {boolean} takesOlder in place of what has just been yanked */
  yank(takesOlder) {
    const [latest] = this.#killed;
    if (latest === undefined) return;
    if (!takesOlder) return this.insert(latest);
    if (!this.#previousCommand.endsWith('-y')) return;
    this.#killed = [...this.#killed.slice(1), latest];
    this.#replace(this.#rl.cursor - latest.length, this.#rl.cursor, this.#killed[0]);
  }

  /** @param {0 | 1} from the list of versions: 0 to undo, and 1 to redo */
  #restore(from) {
    const rl = this.#rl;
    const version = this.#versions[from].pop();
    if (!version) return;
    this.#versions[1 - from].push([rl.line, rl.cursor]);
    [rl.line, rl.cursor] = version;
    this.refresh();
  }

  /** @param {1 | -1} step towards older lines */
  recall(step) {
    const rl = this.#rl;
    const typed = (this.#typed ??= rl.line.slice(0, rl.cursor));
    let index = rl.historyIndex + step;
    if (index < -1 || index > rl.history.length || rl.history.length === 0) return;
    while (rl.history[index] !== undefined && (!rl.history[index].startsWith(typed) || rl.history[index] === rl.line)) index += step;
    rl.historyIndex = index;
    rl.line = rl.history[index] ?? typed;
    rl.cursor = rl.line.length;
    this.refresh();
  }

  /** @param {boolean} showsChoices */
  #complete(showsChoices) {
    const rl = this.#rl;
    rl.pause();
    rl._complete(rl.line.slice(0, rl.cursor), (/** @type {unknown} */ error, /** @type {[string[], string]} */ answer) => {
      if (rl.closed) return;
      rl.resume();
      if (error) return rl._writeToOutput(`Tab completion error: ${/** @type {any} */ (require('util')).inspect(error)}`);
      const [choices, stem] = answer;
      if (!choices?.some(Boolean)) return;
      const prefix = commonPrefix(choices.filter(Boolean));
      if (prefix.startsWith(stem) && prefix !== stem) return this.insert(prefix.slice(stem.length));
      if (!stem.startsWith(prefix)) return this.#replace(rl.cursor - stem.length, rl.cursor, prefix);
      if (!showsChoices) return;
      rl._writeToOutput(tabulate(choices, rl.columns));
      this.refresh();
    });
  }

  /** Goes to the next row, and starts an empty line. */
  clear() {
    const rl = this.#rl;
    this.moveTo(rl.line.length);
    rl._writeToOutput('\r\n');
    Object.assign(rl, { line: '', cursor: 0, prevRows: 0 });
    this.#versions = [[], []];
  }

  /** @param {Partial<Key>} key @returns {boolean} whether it was a command, rather than text */
  obey({ name, ctrl, meta, shift, sequence }) {
    const rl = this.#rl;
    const command = `${ctrl ? `ctrl-${shift ? 'shift-' : ''}` : meta ? 'meta-' : ''}${name}`;
    const run = Object.hasOwn(COMMANDS, command) ? COMMANDS[command] : undefined;
    const completes = command === 'tab' && rl.completer && rl.isCompletionEnabled;
    const version = sequence === '\x1f' ? 0 : sequence === '\x1e' ? 1 : undefined;
    if (run !== COMMANDS.up && run !== COMMANDS.down) this.#typed = undefined;
    if (completes) this.#complete(this.#previousCommand === 'tab');
    else if (version !== undefined) this.#restore(version);
    else run?.(this, rl);
    this.#previousCommand = command;
    return Boolean(run || completes || ctrl || meta || version !== undefined || name === 'escape');
  }
}

module.exports = { Editor };
