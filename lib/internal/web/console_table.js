// The text of console.table().
'use strict';

const { inspect, stripVTControlCharacters } = require('util');

/**
 * @param {string} text
 * @returns {number} how many columns a terminal gives it
 */
function widthOf(text) {
  const wide = /[\p{Emoji_Presentation}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\uff01-\uff60]/gu;
  return [...stripVTControlCharacters(text).replace(/\p{Mn}/gu, '').replace(wide, '  ')].length;
}

/**
 * @param {string[][]} rows the first is the heading
 * @returns {string}
 */
function draw(rows) {
  const widths = rows[0].map((_, column) => rows.reduce((most, row) => Math.max(most, widthOf(row[column])), 0));
  const rule = (left, middle, right) => left + widths.map((width) => '─'.repeat(width + 2)).join(middle) + right;
  const [heading, ...body] = rows.map(
    (row) => `│ ${row.map((cell, column) => cell + ' '.repeat(widths[column] - widthOf(cell))).join(' │ ')} │`,
  );
  return [rule('┌', '┬', '┐'), heading, rule('├', '┼', '┤'), ...body, rule('└', '┴', '┘')].join('\n');
}

/**
 * @param {object} data
 * @param {string[] | undefined} wantedColumns
 * @param {object} options for inspect()
 * @returns {string}
 */
function formatTable(data, wantedColumns, options) {
  const show = (value) => {
    const isLarge = value !== null && typeof value === 'object' && !Array.isArray(value) && Object.keys(value).length > 2;
    return inspect(value, { depth: isLarge ? -1 : 0, maxArrayLength: 3, breakLength: Infinity, ...options });
  };
  if (data instanceof Map) {
    const rows = [...data].map(([key, value], index) => [show(index), show(key), show(value)]);
    return draw([['(iteration index)', 'Key', 'Values'], ...rows]);
  }
  if (data instanceof Set) {
    return draw([['(iteration index)', 'Values'], ...[...data].map((value, index) => [show(index), show(value)])]);
  }
  const entries = Object.entries(data);
  const isRecord = (value) => Object(value) === value;
  const columns = wantedColumns ?? [
    ...new Set(entries.flatMap(([, value]) => (isRecord(value) ? Object.keys(value) : []))),
  ];
  const hasValues = !wantedColumns && entries.some(([, value]) => !isRecord(value));
  const rows = entries.map(([index, value]) => [
    index,
    ...columns.map((key) => (isRecord(value) && Object.hasOwn(value, key) ? show(value[key]) : '')),
    ...(hasValues ? [isRecord(value) ? '' : show(value)] : []),
  ]);
  return draw([['(index)', ...columns.map(String), ...(hasValues ? ['Values'] : [])], ...rows]);
}

module.exports = { formatTable };
