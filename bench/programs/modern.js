// Small programs in the style of today's code. Each prints its milliseconds.
'use strict';

class Vector {
  #x;
  #y;
  /** @param {number} x @param {number} y */
  constructor(x, y) {
    this.#x = x;
    this.#y = y;
  }
  /** @param {Vector} other */
  plus(other) {
    return new Vector(this.#x + other.#x, this.#y + other.#y);
  }
  get length() {
    return Math.sqrt(this.#x ** 2 + this.#y ** 2);
  }
}

const numbers = Array.from({ length: 1000 }, (_, i) => (i * 7) % 101);
const people = numbers.map((age, id) => ({ id, age, name: `person ${id}` }));

/** @type {Record<string, () => unknown>} */
const programs = {
  classes() {
    let sum = new Vector(0, 0);
    for (let i = 0; i < 5000; i++) sum = sum.plus(new Vector(i, 0.5));
    return sum.length;
  },
  closures() {
    /** @type {(n: number) => (x: number) => number} */
    const adder = (n) => (x) => x + n;
    let total = 0;
    for (let i = 0; i < 5000; i++) total = adder(i)(total) & 0xffff;
    return total;
  },
  destructuring() {
    let total = 0;
    for (const { id, age } of people) {
      const [low, high] = id < age ? [id, age] : [age, id];
      total += high - low;
    }
    return total;
  },
  spread: () => people.map((person) => ({ ...person, age: Math.max(...[person.age, 18]) })).length,
  callbacks: () => people.filter(({ age }) => age > 30).map(({ age }) => age * 2).reduce((a, b) => a + b, 0),
  maps() {
    /** @type {Map<number, number>} */
    const counts = new Map();
    for (const n of numbers) counts.set(n, (counts.get(n) ?? 0) + 1);
    let total = 0;
    for (const [n, count] of counts) total += n * count;
    return total;
  },
  generators() {
    function* evens() {
      for (const n of numbers) if (n % 2 === 0) yield n;
    }
    let total = 0;
    for (const n of evens()) total += n;
    return total;
  },
  async awaiting() {
    /** @param {number} n */
    const twice = async (n) => n * 2;
    let total = 0;
    for (const n of numbers) total += await twice(n);
    return total;
  },
  typed_arrays() {
    const sieve = new Uint8Array(5000);
    for (let i = 2; i < sieve.length; i++) for (let j = 2 * i; !sieve[i] && j < sieve.length; j += i) sieve[j] = 1;
    return sieve[4999];
  },
  strings() {
    let hash = 0;
    for (const { name, age } of people) {
      const line = `${name}: ${age}`;
      for (let i = 0; i < line.length; i++) hash = (hash * 31 + line.charCodeAt(i)) | 0;
    }
    return hash;
  },
};

(async () => {
  for (const [name, run] of Object.entries(programs)) {
    const start = Date.now();
    for (let i = 0; i < 2000; i++) await run();
    console.log(`${name} ${Date.now() - start}`);
  }
})();
