// node:perf_hooks and `performance`: the clock, and marks and measures (https://w3c.github.io/user-timing/).
'use strict';
const { now } = binding('clock');
const { defineInterface } = require('internal/web_interface');

const timeOrigin = Date.now() - now();

class PerformanceEntry {
  #fields;

  /** @param {{name: string, entryType: string, startTime: number, duration: number, detail: unknown}} fields */
  constructor(fields) {
    this.#fields = { ...fields, detail: fields.detail == null ? null : structuredClone(fields.detail) };
  }

  get name() {
    return this.#fields.name;
  }
  get entryType() {
    return this.#fields.entryType;
  }
  get startTime() {
    return this.#fields.startTime;
  }
  get duration() {
    return this.#fields.duration;
  }
  get detail() {
    return this.#fields.detail;
  }
  toJSON() {
    return { ...this.#fields };
  }
}

class PerformanceMark extends PerformanceEntry {
  /** @param {string} name @param {{startTime?: number, detail?: unknown}} [options] */
  constructor(name, options = undefined) {
    super({
      name: `${name}`,
      entryType: 'mark',
      startTime: timeOf(options?.startTime ?? now()),
      duration: 0,
      detail: options?.detail,
    });
  }
}

class PerformanceMeasure extends PerformanceEntry {}

/** @type {PerformanceEntry[]} */
let entries = [];

/** @param {number | string | undefined} mark A time, or the name of a mark. @returns {number | undefined} */
function timeOf(mark) {
  if (mark < 0)
    throw require('internal/errors').codedError(
      TypeError,
      'ERR_PERFORMANCE_INVALID_TIMESTAMP',
      `${mark} is not a valid timestamp`,
    );
  if (mark === undefined || typeof mark === 'number') return mark;
  const entry = entries.findLast(({ name, entryType }) => entryType === 'mark' && name === `${mark}`);
  if (!entry) throw new DOMException(`The "${mark}" performance mark has not been set`, 'SyntaxError');
  return entry.startTime;
}

/** @param {string} [name] @param {string} [type] @returns {(entry: PerformanceEntry) => boolean} */
const matching = (name, type) => (entry) =>
  (name === undefined || entry.name === `${name}`) && (type === undefined || entry.entryType === type);

/** @param {(entry: PerformanceEntry) => boolean} matches */
function clear(matches) {
  entries = entries.filter((entry) => !matches(entry));
}

class Performance extends EventTarget {
  get timeOrigin() {
    return timeOrigin;
  }

  /** @param {string} name @param {object} [options] */
  mark(name, options = undefined) {
    entries.push(new PerformanceMark(name, options));
    return entries.at(-1);
  }

  /**
   * @param {string} name
   * @param {string | {start?: unknown, end?: unknown, duration?: number, detail?: unknown}} [from]
   * @param {string} [to]
   */
  measure(name, from = undefined, to = undefined) {
    const options = typeof from === 'object' && from !== null ? from : { start: from };
    const start = timeOf(options.start),
      { duration, detail } = options;
    const end = timeOf(to ?? options.end) ?? (start !== undefined && duration !== undefined ? start + duration : now());
    const startTime = start ?? (duration === undefined ? 0 : end - duration);
    entries.push(
      new PerformanceMeasure({ name: `${name}`, entryType: 'measure', startTime, duration: end - startTime, detail }),
    );
    return entries.at(-1);
  }

  /** @param {string} [name] */
  clearMarks(name = undefined) {
    clear(matching(name, 'mark'));
  }
  /** @param {string} [name] */
  clearMeasures(name = undefined) {
    clear(matching(name, 'measure'));
  }
  getEntries() {
    return entries.toSorted((a, b) => a.startTime - b.startTime);
  }
  /** @param {string} name @param {string} [type] */
  getEntriesByName(name, type = undefined) {
    return this.getEntries().filter(matching(`${name}`, type));
  }
  /** @param {string} type */
  getEntriesByType(type) {
    return this.getEntries().filter(matching(undefined, `${type}`));
  }
  toJSON() {
    return { timeOrigin };
  }
}
Performance.prototype.now = now;

defineInterface(Performance, ['timeOrigin']);
for (const type of [PerformanceEntry, PerformanceMark, PerformanceMeasure])
  defineInterface(type, ['name', 'entryType', 'startTime', 'duration', 'detail']);

module.exports = { Performance, PerformanceEntry, PerformanceMark, PerformanceMeasure, performance: new Performance() };
