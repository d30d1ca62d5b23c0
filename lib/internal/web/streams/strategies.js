// The two queuing strategies. https://streams.spec.whatwg.org/#qs
'use strict';
const { invalidThis, toDictionary, typeError } = require('internal/web/idl');
const { defineInterface } = require('internal/web/web_interface');

/** @param {unknown} init */
function readMark(init) {
  const { highWaterMark } = toDictionary(init, 'init');
  if (highWaterMark === undefined) throw typeError('ERR_MISSING_OPTION', 'init.highWaterMark is required');
  return +highWaterMark;
}

// Each is named `size`, and is no constructor.
const { size: byteLength } = { size: (/** @type {{byteLength: number}} */ chunk) => chunk.byteLength };
const { size: one } = { size: () => 1 };

class ByteLengthQueuingStrategy {
  #mark;

  /** @param {{highWaterMark: number}} init */
  constructor(init) {
    this.#mark = readMark(init);
  }

  get highWaterMark() {
    return this.#mark;
  }

  get size() {
    if (!(#mark in this)) throw invalidThis('ByteLengthQueuingStrategy');
    return byteLength;
  }
}

class CountQueuingStrategy {
  #mark;

  /** @param {{highWaterMark: number}} init */
  constructor(init) {
    this.#mark = readMark(init);
  }

  get highWaterMark() {
    return this.#mark;
  }

  get size() {
    if (!(#mark in this)) throw invalidThis('CountQueuingStrategy');
    return one;
  }
}

defineInterface(ByteLengthQueuingStrategy, ['highWaterMark']);
defineInterface(CountQueuingStrategy, ['highWaterMark']);

module.exports = { ByteLengthQueuingStrategy, CountQueuingStrategy };
