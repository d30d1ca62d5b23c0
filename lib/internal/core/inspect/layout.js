// Arranges the already formatted entries of one object: on one line, one to a line, or in columns.
'use strict';
const { displayWidth, stripEscapes } = require('internal/core/inspect/text');

const SEPARATOR_WIDTH = 2;

/**
 * Puts many short entries in aligned columns, aiming at a block that looks about square.
 * @param {object} state @param {string[]} entries @param {ArrayLike<unknown>} list
 * @returns {string[]} The rows, or `entries` itself.
 */
function toColumns(state, entries, list) {
  const count = entries.length - (entries.length > state.maxArrayLength ? 1 : 0);
  const widths = entries.slice(0, count).map(displayWidth);
  const total = widths.reduce((sum, width) => sum + width + SEPARATOR_WIDTH, 0);
  const widest = widths.reduce((a, b) => Math.max(a, b), 0);
  const cell = widest + SEPARATOR_WIDTH;
  if (cell * 3 + state.indentationLvl >= state.breakLength || (total / cell <= 5 && widest > 6)) return entries;

  const slack = Math.sqrt(cell - total / entries.length);
  const typical = Math.max(cell - 3 - slack, 1);
  const squarish = Math.round(Math.sqrt(2.5 * typical * count) / typical);
  const columns = Math.min(
    squarish,
    Math.floor((state.breakLength - state.indentationLvl) / cell),
    state.compact * 4,
    15,
  );
  if (columns <= 1) return entries;

  const columnWidths = new Array(columns).fill(0);
  widths.forEach((width, i) => (columnWidths[i % columns] = Math.max(columnWidths[i % columns], width)));
  const isNumeric = entries.every((_, i) => typeof list[i] === 'number' || typeof list[i] === 'bigint');
  const rows = [];
  for (let start = 0; start < count; start += columns) {
    const end = Math.min(start + columns, count);
    let row = '';
    for (let i = start; i < end; i++) {
      const padding = ' '.repeat(columnWidths[i - start] - widths[i]);
      if (isNumeric) row += padding;
      row += entries[i];
      if (i < end - 1) row += isNumeric ? ', ' : `, ${padding}`;
    }
    rows.push(row);
  }
  return count < entries.length ? [...rows, entries[count]] : rows;
}

/** @param {object} state @param {string[]} entries @param {number} used Columns that are taken already. */
function fitsOnLine(state, entries, used) {
  let length = used + entries.length;
  if (length + entries.length > state.breakLength) return false;
  for (const entry of entries) length += (state.colors ? stripEscapes(entry) : entry).length;
  return length <= state.breakLength;
}

/**
 * @param {object} state
 * @param {{base: string, open: string, close: string, list?: ArrayLike<unknown>}} outline
 * @param {string[]} entries
 * @param {number} level How deeply the object is nested.
 */
function layOut(state, { base, open, close, list }, entries, level) {
  const margin = ' '.repeat(state.indentationLvl);
  const isBaseShort = !base.includes('\n');
  if (state.compact === true) {
    const head = base ? `${open} ${base}` : open;
    if (isBaseShort && fitsOnLine(state, entries, 0)) return `${head} ${entries.join(', ')} ${close}`;
    return `${head}${head.length === 1 ? ' ' : `\n${margin}  `}${entries.join(`,\n${margin}  `)} ${close}`;
  }
  const head = base ? `${base} ${open}` : open;
  let rows = entries;
  if (typeof state.compact === 'number' && state.compact >= 1) {
    if (list && entries.length > 6) rows = toColumns(state, entries, list);
    const isInnermost = state.currentDepth - level < state.compact;
    const used = entries.length + state.indentationLvl + open.length + base.length + 10;
    if (isInnermost && isBaseShort && rows.length === entries.length && fitsOnLine(state, rows, used)) {
      const line = rows.join(', ');
      if (!line.includes('\n')) return `${head} ${line} ${close}`;
    }
  }
  return `${head}\n${margin}  ${rows.join(`,\n${margin}  `)}\n${margin}${close}`;
}

module.exports = { layOut };
