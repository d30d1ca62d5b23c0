// The histograms of node:perf_hooks. As in an HDR histogram, a value is kept to a number of significant figures, so
// that memory grows with the logarithm of the range and not with the number of values.
'use strict';
const { now } = binding('loop');
const { invalidType, outOfRange, validateInteger, validateNumber, validateObject } = require('internal/core/errors');

const NS_PER_MS = 1e6;
/** What Node gives as the least of no values. */
const INT64_MAX = 2n ** 63n - 1n;

/** @param {number | bigint} value @param {string} name @param {number} least */
function toInteger(value, name, least) {
  if (typeof value !== 'bigint') validateInteger(value, name, least);
  else if (value < least || value > INT64_MAX) throw outOfRange(name, `>= ${least} && <= ${INT64_MAX}`, value);
  return Number(value);
}

class Histogram {
  /** By the least value of each bucket. @type {Map<number, number>} */
  #counts = new Map();
  #count = 0;
  #exceeds = 0;
  #highest;
  #leastWidth;
  #significantBits;
  /** @type {number | undefined} */
  #lastTime;

  /** @param {{lowest?: number | bigint, highest?: number | bigint, figures?: number}} options */
  constructor({ lowest = 1, highest = Number.MAX_SAFE_INTEGER, figures = 3 }) {
    const least = toInteger(lowest, 'options.lowest', 1);
    this.#highest = toInteger(highest, 'options.highest', 2 * least);
    validateInteger(figures, 'options.figures', 1, 5);
    this.#leastWidth = 2 ** Math.floor(Math.log2(least));
    this.#significantBits = Math.ceil(Math.log2(2 * 10 ** figures));
  }

  /** Of the bucket that holds it. @param {number} value */
  #width(value) {
    return Math.max(2 ** (Math.floor(Math.log2(value)) + 1 - this.#significantBits), this.#leastWidth);
  }

  /** @param {number} value @param {number} times */
  #add(value, times) {
    if (value > this.#highest) {
      this.#exceeds += times;
      return;
    }
    const bucket = value - (value % this.#width(value));
    this.#counts.set(bucket, (this.#counts.get(bucket) ?? 0) + times);
    this.#count += times;
  }

  /** @param {(value: number) => number} measure */
  #average(measure) {
    let sum = 0;
    for (const [bucket, count] of this.#counts) sum += count * measure(bucket + Math.floor(this.#width(bucket) / 2));
    return sum / this.#count;
  }

  /** @param {number} percent */
  #bucketAt(percent) {
    let left = Math.max(Math.round((percent / 100) * this.#count), 1);
    return Float64Array.from(this.#counts.keys()).sort().find((bucket) => (left -= this.#counts.get(bucket) ?? 0) <= 0) ?? 0;
  }

  get count() {
    return this.#count;
  }
  get exceeds() {
    return this.#exceeds;
  }
  get min() {
    return this.#counts.keys().reduce((a, b) => Math.min(a, b), Number(INT64_MAX));
  }
  get max() {
    return this.percentile(100);
  }
  get mean() {
    return this.#average((value) => value);
  }
  get stddev() {
    const { mean } = this;
    return Math.sqrt(this.#average((value) => (value - mean) ** 2));
  }
  /** At 0, 50, 75, 87.5 and so on, until the greatest value is reached. */
  get percentiles() {
    const result = new Map(this.#count > 0 ? [[0, this.min]] : []), last = this.#bucketAt(100);
    for (let left = 50, value = this.min; value < last; left /= 2) result.set(100 - left, (value = this.#bucketAt(100 - left)));
    return result.set(100, last);
  }
  get countBigInt() {
    return BigInt(this.count);
  }
  get exceedsBigInt() {
    return BigInt(this.exceeds);
  }
  get minBigInt() {
    return this.#count > 0 ? BigInt(this.min) : INT64_MAX;
  }
  get maxBigInt() {
    return BigInt(this.max);
  }
  get percentilesBigInt() {
    return new Map([...this.percentiles].map(([percent, value]) => [percent, BigInt(value)]));
  }

  /** @param {number} percent */
  percentile(percent) {
    validateNumber(percent, 'percentile');
    if (!(percent > 0 && percent <= 100)) throw outOfRange('percentile', '> 0 && <= 100', percent);
    const bucket = this.#bucketAt(percent);
    return this.#count > 0 ? bucket + this.#width(bucket) - 1 : 0;
  }
  /** @param {number} percent */
  percentileBigInt(percent) {
    return BigInt(this.percentile(percent));
  }

  /** @param {number | bigint} value */
  record(value) {
    this.#add(toInteger(value, 'val', 1), 1);
  }
  recordDelta() {
    const time = now();
    if (this.#lastTime !== undefined) this.#add(Math.ceil((time - this.#lastTime) * NS_PER_MS), 1);
    this.#lastTime = time;
  }
  /** @param {Histogram} other */
  add(other) {
    if (!(#counts in Object(other))) throw invalidType('other', 'RecordableHistogram', other);
    for (const [bucket, count] of [...other.#counts]) this.#add(bucket, count);
  }
  reset() {
    this.#counts.clear();
    this.#count = this.#exceeds = 0;
    this.#lastTime = undefined;
  }
  toJSON() {
    const { count, min, max, mean, exceeds, stddev, percentiles } = this;
    return { count, min, max, mean, exceeds, stddev, percentiles: Object.fromEntries(percentiles) };
  }
}

/** Of the times between the calls of an interval, which grow when the event loop is held up. */
class DelayHistogram extends Histogram {
  #resolution;
  /** @type {unknown} */
  #timer;

  /** @param {number} resolution */
  constructor(resolution) {
    super({});
    this.#resolution = resolution;
  }

  enable() {
    if (this.#timer) return false;
    let last = now();
    const sample = () => this.record(Math.max(Math.ceil((-last + (last = now())) * NS_PER_MS), 1));
    this.#timer = require('timers').setInterval(sample, this.#resolution).unref();
    return true;
  }
  disable() {
    if (!this.#timer) return false;
    require('timers').clearInterval(this.#timer);
    this.#timer = undefined;
    return true;
  }
  [Symbol.dispose]() {
    this.disable();
  }
}

function createHistogram(options = {}) {
  validateObject(options, 'options');
  require('internal/core/missing').refuseOptions(options, 'createHistogram', 'halfLife', 'threshold');
  return new Histogram(options);
}

/** @param {{resolution?: number}} [options] */
function monitorEventLoopDelay(options = {}) {
  validateObject(options, 'options');
  const { resolution = 10 } = options;
  validateInteger(resolution, 'options.resolution', 1);
  return new DelayHistogram(resolution);
}

module.exports = { NS_PER_MS, createHistogram, monitorEventLoopDelay };
