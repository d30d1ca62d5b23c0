// module.SourceMap. https://tc39.es/ecma426/
'use strict';
const { validateObject } = require('internal/core/errors');

/** @typedef {{generatedLine: number, generatedColumn: number, originalSource?: string, originalLine?: number, originalColumn?: number, name?: string}} Entry */

const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
const CONTINUES = 32;

/** @param {string} segment @returns {number[]} */
function decodeSegment(segment) {
  const numbers = [];
  for (let i = 0, value = 0, scale = 1; i < segment.length; i++) {
    const digit = DIGITS.indexOf(segment[i]);
    if (digit < 0) throw new SyntaxError(`A source map's mappings cannot hold ${segment[i]}`);
    value += (digit % CONTINUES) * scale;
    if (!(value < 2 ** 32)) throw new SyntaxError("A source map's mappings hold a number of over 32 bits");
    scale *= CONTINUES;
    if (digit >= CONTINUES) continue;
    numbers.push(value % 2 ? -(value - 1) / 2 : value / 2);
    [value, scale] = [0, 1];
  }
  return numbers;
}

/** @param {unknown} value */
const isPosition = (value) => typeof value === 'number' && value >>> 0 === value;

/** @param {any} map @param {number} firstLine @param {number} firstColumn @param {Entry[]} entries */
function decode(map, firstLine, firstColumn, entries) {
  const { sections = [], mappings = '' } = map;
  if (!Array.isArray(sections) || typeof mappings !== 'string') throw new TypeError("A source map's sections must be a list, and its mappings a string");
  for (const section of sections) {
    const { line, column } = section?.offset ?? {};
    if (!isPosition(line) || !isPosition(column) || !section.map) throw new TypeError("A source map's section needs an offset and a map");
    decode(section.map, firstLine + line, firstColumn + column, entries);
  }
  let source = 0, originalLine = 0, originalColumn = 0, name = 0;
  for (const [line, segments] of mappings.split(';').entries()) {
    let generatedColumn = line === 0 ? firstColumn : 0;
    for (const fields of segments === '' ? [] : segments.split(',').map(decodeSegment)) {
      const place = { generatedLine: firstLine + line, generatedColumn: (generatedColumn += fields[0] ?? 0) };
      if (fields.length < 4) {
        entries.push(place);
        continue;
      }
      [source, originalLine, originalColumn] = [source + fields[1], originalLine + fields[2], originalColumn + fields[3]];
      entries.push({ ...place, originalSource: map.sources?.[source], originalLine, originalColumn, name: fields.length > 4 ? map.names?.[(name += fields[4])] : undefined });
    }
  }
}

class SourceMap {
  #text;
  #lineLengths;
  /** @type {Entry[]} */
  #entries = [];

  /** @param {object} payload @param {{lineLengths?: number[]}} [options] */
  constructor(payload, { lineLengths } = {}) {
    validateObject(payload, 'payload');
    this.#text = JSON.stringify(payload);
    this.#lineLengths = lineLengths;
    decode(payload, 0, 0, this.#entries);
    this.#entries.sort((a, b) => a.generatedLine - b.generatedLine || a.generatedColumn - b.generatedColumn);
  }

  get payload() {
    return JSON.parse(this.#text);
  }

  get lineLengths() {
    return this.#lineLengths?.slice();
  }

  /** The last at or before a place. Both count from 0. @param {number} line @param {number} column @returns {Partial<Entry>} */
  findEntry(line, column) {
    let low = 0;
    for (let high = this.#entries.length; low < high; ) {
      const middle = (low + high) >>> 1, { generatedLine, generatedColumn } = this.#entries[middle];
      if (generatedLine < line || (generatedLine === line && generatedColumn <= column)) low = middle + 1;
      else high = middle;
    }
    return { ...this.#entries[low - 1] };
  }

  /** Both count from 1. @param {number} line @param {number} column */
  findOrigin(line, column) {
    const { generatedLine = 0, generatedColumn = 0, originalSource, originalLine = 0, originalColumn = 0, name } = this.findEntry(line - 1, column - 1);
    if (originalSource === undefined) return {};
    return { name, fileName: originalSource, lineNumber: originalLine + line - generatedLine, columnNumber: originalColumn + column - generatedColumn };
  }
}

module.exports = { SourceMap };
