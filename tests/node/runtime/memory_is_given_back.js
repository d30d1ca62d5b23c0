// What a container or a string keeps is in proportion to what it holds now, not to what it once held or came from.
// Flags: --expose-gc
// Skip-if: stress
'use strict';
const assert = require('node:assert');

async function heapMb() {
  for (let i = 0; i < 3; i++) {
    await new Promise((resolve) => setTimeout(resolve));
    gc();
  }
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / 2 ** 20;
}

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const each = (count, action) => (container) => {
  for (let i = 0; i < count; i++) action(container, i);
  return container;
};
const LONG = 400000;
const drained = (remove, left = 3) => () => {
  const list = Array(LONG).fill('job');
  while (list.length > left) remove(list);
  return list;
};
const spaced = each(10000, (table, i) => (table[i * 1000] = i));
const risingIds = each(LONG, (table, id) => {
  table[id + 1] = true;
  delete table[id];
});
const emptied = (container, add, remove, count = LONG / 4) => each(count - 1, remove)(each(count, add)(container));
const deleteKey = (container, i) => container.delete(i);
const withKeys = (action) => () => action(times(LONG / 4, () => ({})));
const survivor = {};

// Each page has half a megabyte. Its title is shorter than what is always copied, and its paragraph longer.
const page = (i) => `${i}`.padEnd(500000, '.');
const pieces = (cut) => () => times(10, (i) => [64, 5000].map((size) => cut(page(i), size)));

const smallThings = {
  'an object with rising ids': () => risingIds({}),
  'an array with rising ids': () => risingIds([]),
  'an object with spaced ids': () => spaced({}),
  'an array with spaced ids': () => spaced([]),
  'a long new array with spaced ids': () => spaced(Array(1e7)),
  'a lengthened array with spaced ids': () => spaced(Object.assign([], { length: 1e7 })),
  'an array lengthened by steps': () => each(10000, (list) => (list[(list.length += 1000) - 1] = 1))([]),
  'copies of a sparse array': () => [spaced([]).slice(0, 2e6), Array(2e6).map(Number)],
  'objects with one large id': () => times(1000, () => ({ 1000: true })),
  shift: drained((list) => list.shift()),
  'shift to the end': drained((list) => list.shift(), 0),
  pop: drained((list) => list.pop()),
  'splice at the front': drained((list) => list.splice(1, 100)),
  'splice at the back': drained((list) => list.splice(-100), 100),
  'length by steps': drained((list) => list.length--),
  'length at once': drained((list) => (list.length = 3)),
  'deleted names': () => emptied({}, (o, i) => (o[`k${i}`] = i), (o, i) => delete o[`k${i}`]),
  'deleted indices': () => emptied({}, (o, i) => (o[i] = i), (o, i) => delete o[i], LONG),
  'deleted elements': () => emptied([], (o, i) => (o[i] = i), (o, i) => delete o[LONG - 1 - i], LONG),
  Map: () => emptied(new Map(), (map, i) => map.set(i, i), deleteKey),
  Set: () => emptied(new Set(), (set, i) => set.add(i), deleteKey),
  'a WeakMap, by delete': withKeys((keys) => [keys.at(-1), emptied(new WeakMap(), (map, i) => map.set(keys[i], i), (map, i) => map.delete(keys[i]))]),
  'a WeakSet, by collection': withKeys((keys) => new WeakSet([survivor, ...keys])),
  'a FinalizationRegistry, by unregister': withKeys((keys) =>
    emptied(new FinalizationRegistry(Number), (registry, i) => registry.register(survivor, i, keys[i]), (registry, i) => registry.unregister(keys[i]))),
  'a FinalizationRegistry, by collection': withKeys((keys) =>
    each(keys.length, (registry, i) => registry.register(i ? keys[i] : survivor, i))(new FinalizationRegistry(Number))),
  slice: pieces((text, size) => text.slice(100, 100 + size)),
  substring: pieces((text, size) => text.substring(text.length - size)),
  substr: pieces((text, size) => text.substr(7, size)),
  'a slice of a slice': pieces((text, size) => text.slice(9).slice(0, 200000).slice(0, 60000).slice(0, 15000).slice(0, size)),
  split: pieces((text, size) => `${text.slice(0, size)},${text}`.split(',')[0]),
  trim: pieces((text, size) => text.slice(0, size).padEnd(text.length).trim()),
  'a capture': pieces((text, size) => RegExp(`(.{${size}})`).exec(text)[1]),
  'a legacy static': pieces((text, size) => RegExp(`(.{${size}})`).test(text) && RegExp.$1),
  'an argument of a replacer': pieces((text, size) => {
    let kept;
    text.replace(RegExp(`.{${size}}`), (match) => (kept = match));
    return kept;
  }),
  'JSON.parse': pieces((text, size) => JSON.parse(`["${text.slice(0, size)}", "${text}"]`)[0]),
};

// Each is built a little at a time, to just past a power of two.
const words = Array(33000).fill('abcdefg');
const builtTexts = {
  join: () => words.join(' '),
  'join, with a newline added': () => `${words.join(' ')}\n`.toWellFormed(),
  replaceAll: () => words.join('').replaceAll('g', 'gh'),
  replace: () => words.join('').replace(/g/g, 'gh'),
  'JSON.stringify': () => JSON.stringify(words),
  encodeURIComponent: () => encodeURIComponent(words.join(' ')),
  toUpperCase: () => words.join('é').toUpperCase(),
};

let kept;
async function keptMb(make) {
  kept = undefined;
  /./.test('.'); // RegExp.input keeps the last subject
  const before = await heapMb();
  kept = make();
  /./.test('.');
  return (await heapMb()) - before;
}

(async () => {
  for (const [name, make] of Object.entries(smallThings)) {
    const size = await keptMb(make);
    assert.ok(size < 1, `${name} keeps ${size.toFixed(1)} MB`);
  }
  for (const [name, make] of Object.entries(builtTexts)) {
    const perCharacter = ((await keptMb(() => times(10, make))) * 2 ** 20) / (10 * kept[0].length);
    assert.ok(perCharacter < 1.25, `${name} keeps ${perCharacter.toFixed(2)} bytes a character`);
  }
})();
