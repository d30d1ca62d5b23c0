// PerformanceObserver. https://w3c.github.io/performance-timeline/#the-performanceobserver-interface
'use strict';
const { codedError, invalidValue, validateArray, validateFunction, validateObject } = require('internal/core/errors');
const { defineInterface } = require('internal/web/web_interface');
const { performance, recordListeners } = require('internal/web/performance/timeline');

/** @typedef {{name: string, entryType: string, startTime: number}} Entry */

const TYPES = Object.freeze(['function', 'mark', 'measure']);

class PerformanceObserverEntryList {
  #entries;

  /** @param {Entry[]} entries */
  constructor(entries) {
    this.#entries = entries.toSorted((a, b) => a.startTime - b.startTime);
  }

  getEntries() {
    return [...this.#entries];
  }
  /** @param {string} type */
  getEntriesByType(type) {
    return this.#entries.filter((entry) => entry.entryType === `${type}`);
  }
  /** @param {string} name @param {string} [type] */
  getEntriesByName(name, type = undefined) {
    return (type === undefined ? this.#entries : this.getEntriesByType(type)).filter((entry) => entry.name === `${name}`);
  }
}

class PerformanceObserver {
  #callback;
  /** @type {Set<string>} */
  #types = new Set();
  /** Whether it was given a list of types or one at a time, which cannot be mixed. @type {boolean | undefined} */
  #takesLists;
  /** @type {Entry[]} */
  #waiting = [];

  /** @param {Entry} entry */
  #hear = (entry) => {
    if (!this.#types.has(entry.entryType) || this.#waiting.push(entry) > 1) return;
    require('timers').setImmediate(() => {
      if (this.#waiting.length > 0) this.#callback(new PerformanceObserverEntryList(this.takeRecords()), this);
    });
  };

  /** @param {(list: PerformanceObserverEntryList, observer: PerformanceObserver) => void} callback */
  constructor(callback) {
    validateFunction(callback, 'callback');
    this.#callback = callback;
  }

  static get supportedEntryTypes() {
    return TYPES;
  }

  /** @param {{entryTypes?: string[], type?: string, buffered?: boolean}} [options] */
  observe(options = {}) {
    validateObject(options, 'options');
    const { entryTypes, type, buffered } = options, isList = entryTypes !== undefined;
    if (!isList && type === undefined)
      throw codedError(TypeError, 'ERR_MISSING_ARGS', 'The "options.entryTypes" and "options.type" arguments must be specified');
    if (isList && type !== undefined) throw invalidValue('options.entryTypes', entryTypes, 'can not be set with options.type together');
    if (isList) validateArray(entryTypes, 'options.entryTypes');
    if ((this.#takesLists ??= isList) !== isList)
      throw new (require('internal/web/dom_exception').DOMException)('PerformanceObserver can not change how it observes', 'InvalidModificationError');
    this.#types = new Set(entryTypes ?? [...this.#types, `${type}`]);
    recordListeners.add(this.#hear);
    if (!isList && buffered) performance.getEntriesByType(`${type}`).forEach(this.#hear);
  }

  disconnect() {
    recordListeners.delete(this.#hear);
    this.#types.clear();
    this.#waiting = [];
    this.#takesLists = undefined;
  }

  takeRecords() {
    return this.#waiting.splice(0);
  }
}

defineInterface(PerformanceObserver);
defineInterface(PerformanceObserverEntryList);

module.exports = { PerformanceObserver, PerformanceObserverEntryList };
