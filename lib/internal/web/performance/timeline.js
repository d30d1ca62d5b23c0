// `performance`: the clock, and marks and measures (https://w3c.github.io/user-timing/).
'use strict';
const { now } = binding('loop');
const { defineInterface } = require('internal/web/web_interface');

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
      startTime: timeOf(options?.startTime) ?? now(),
      duration: 0,
      detail: options?.detail,
    });
  }
}

class PerformanceMeasure extends PerformanceEntry {}

/** @type {Record<string, Map<string, {entry: PerformanceEntry, serial: number}[]>>} By type and name, oldest first. */
const timelines = Object.assign(Object.create(null), { mark: new Map(), measure: new Map() });
let lastSerial = 0;
/** Those of the observers. @type {Set<(entry: PerformanceEntry) => void>} */
const recordListeners = new Set();

/** @template {PerformanceEntry} T @param {T} entry @returns {T} */
function record(entry) {
  const byName = timelines[entry.entryType];
  if (!byName.has(entry.name)) byName.set(entry.name, []);
  byName.get(entry.name)?.push({ entry, serial: ++lastSerial });
  for (const hear of recordListeners) hear(entry);
  return entry;
}

/** @param {number | string | undefined} mark A time, or the name of a mark. @returns {number | undefined} */
function timeOf(mark) {
  if (typeof mark === 'number' && mark < 0)
    throw require('internal/core/errors').codedError(
      TypeError,
      'ERR_PERFORMANCE_INVALID_TIMESTAMP',
      `${mark} is not a valid timestamp`,
    );
  if (mark === undefined || typeof mark === 'number') return mark;
  const entry = timelines.mark.get(`${mark}`)?.at(-1)?.entry;
  if (!entry) throw new DOMException(`The "${mark}" performance mark has not been set`, 'SyntaxError');
  return entry.startTime;
}

/** @param {string} [name] @param {string} [type] @returns {PerformanceEntry[]} In order of their start. */
function find(name, type) {
  const maps = type === undefined ? Object.values(timelines) : [timelines[type] ?? new Map()];
  return maps
    .flatMap((byName) => (name === undefined ? [...byName.values()].flat() : (byName.get(name) ?? [])))
    .sort((a, b) => a.entry.startTime - b.entry.startTime || a.serial - b.serial)
    .map(({ entry }) => entry);
}

/** @param {string | undefined} name @param {string} type */
function clear(name, type) {
  if (name === undefined) timelines[type].clear();
  else timelines[type].delete(`${name}`);
}

class Performance extends EventTarget {
  get timeOrigin() {
    return timeOrigin;
  }

  /** @param {string} name @param {object} [options] */
  mark(name, options = undefined) {
    return record(new PerformanceMark(name, options));
  }

  /**
   * @param {string} name
   * @param {string | {start?: number | string, end?: number | string, duration?: number, detail?: unknown}} [from]
   * @param {string} [to]
   */
  measure(name, from = undefined, to = undefined) {
    const options = typeof from === 'object' && from !== null ? from : { start: from };
    const start = timeOf(options.start),
      { duration, detail } = options;
    if (start !== undefined && options.end !== undefined && duration !== undefined) {
      const message = 'Must not have options.start, options.end, and options.duration specified';
      throw require('internal/core/errors').codedError(TypeError, 'ERR_PERFORMANCE_MEASURE_INVALID_OPTIONS', message);
    }
    const end = timeOf(to ?? options.end) ?? (start !== undefined && duration !== undefined ? start + duration : now());
    const startTime = start ?? (duration === undefined ? 0 : end - duration);
    return record(
      new PerformanceMeasure({ name: `${name}`, entryType: 'measure', startTime, duration: end - startTime, detail }),
    );
  }

  /** @param {string} [name] */
  clearMarks(name = undefined) {
    clear(name, 'mark');
  }
  /** @param {string} [name] */
  clearMeasures(name = undefined) {
    clear(name, 'measure');
  }
  getEntries() {
    return find();
  }
  /** @param {string} name @param {string} [type] */
  getEntriesByName(name, type = undefined) {
    return find(`${name}`, type);
  }
  /** @param {string} type */
  getEntriesByType(type) {
    return find(undefined, `${type}`);
  }

  /** Only observers see its entries. @param {Function} original @param {{histogram?: {record(ns: number): void}}} [options] */
  timerify(original, options = {}) {
    require('internal/core/errors').validateFunction(original, 'fn');
    const { histogram } = options, { name, length } = original;
    /** @this {unknown} @param {...unknown} args */
    function timerified(...args) {
      const startTime = now();
      const finish = () => {
        const duration = now() - startTime, entry = new PerformanceEntry({ name, entryType: 'function', startTime, duration, detail: null });
        histogram?.record(Math.ceil(duration * require('internal/web/performance/histogram').NS_PER_MS) || 1);
        Object.defineProperty(Object.assign(entry, args), 'detail', { value: args });
        for (const hear of recordListeners) hear(entry);
      };
      const result = new.target ? Reflect.construct(original, args) : Reflect.apply(original, this, args);
      if (!new.target && typeof result?.finally === 'function') return result.finally(finish);
      finish();
      return result;
    }
    return Object.defineProperties(timerified, { length: { value: length }, name: { value: `timerified ${name}` } });
  }

  eventLoopUtilization() {
    /** @type {Function} */ (require('internal/core/missing').missing('perf_hooks', 'eventLoopUtilization').eventLoopUtilization)();
  }
  toJSON() {
    return { timeOrigin };
  }
}
Performance.prototype.now = now;

defineInterface(Performance, ['timeOrigin']);
for (const type of [PerformanceEntry, PerformanceMark, PerformanceMeasure])
  defineInterface(type, ['name', 'entryType', 'startTime', 'duration', 'detail']);

module.exports = { Performance, PerformanceEntry, PerformanceMark, PerformanceMeasure, performance: new Performance(), recordListeners };
