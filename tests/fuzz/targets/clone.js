// A clone's bytes never leave the process, so the input is instead a program that builds a graph: each byte picks a step,
// whose operands are the bytes after it. A copy must be described as its original was, unless a getter has changed things.
'use strict';
const VIEWS = [DataView, Int8Array, Uint8ClampedArray, Uint16Array, Int32Array, Float16Array, Float64Array, BigInt64Array];
const PRIMITIVES = [undefined, null, true, -0, NaN, 2 ** 31, 0.5, '', 'é', 'x\ud800π', 0n, -(7n ** 50n)];
const KEYS = ['a', 'b', 'é', 'π', 0, 1, 7, 2000, 2 ** 31, 2 ** 32 - 2, 2 ** 32, -1, '__proto__'];

function describe(value, seen) {
  if (Object(value) !== value) return `${typeof value} ${Object.is(value, -0) ? '-0' : value}`;
  if (seen.has(value)) return `#${seen.get(value)}`;
  seen.set(value, seen.size);
  const list = (...items) => `${value.constructor.name}(${items.map((item) => describe(item, seen))})`;
  if (value instanceof Map || value instanceof Set) return list(...[...value.entries()].flat());
  if (value instanceof Error) return list(value.message, value.stack, value.cause);
  if (value instanceof RegExp) return list(value.source, value.flags);
  if (ArrayBuffer.isView(value)) return list(value.buffer, value.byteOffset, value.byteLength);
  if ('maxByteLength' in value) return list(value.maxByteLength, new Uint8Array(value).join());
  return value.valueOf() === value ? list(value.length, ...Object.entries(value).flat()) : list(value.valueOf());
}

({ fail }) => (text, bytes) => {
  const values = [[]];
  const transfer = [];
  let at = 0;
  let hasGetters = false;
  const byte = () => bytes[at++] ?? 0;
  const pick = (list) => list[list.length - 1 - (byte() % list.length)];
  const put = (object, key, field) => Object.defineProperty(object, key, { enumerable: true, configurable: true, ...field });
  const makers = [
    () => pick(PRIMITIVES),
    () => text.slice(byte(), byte()) + text.slice(0, byte()),
    () => ({}),
    () => Array(byte() % 20),
    () => values.slice(-(byte() % 12) - 1),
    () => new Map([[pick(values), pick(values)]]),
    () => new Set([pick(values), pick(values)]),
    () => new Date(byte() * 4e13),
    () => RegExp(text.substr(at, byte() % 8), pick(['', 'gi', 'v', 'dmsuy'])),
    () => Object(pick(PRIMITIVES)),
    () => new (pick([Error, TypeError, URIError]))(pick(KEYS), { cause: pick(values) }),
    () => bytes.slice(0, byte()).buffer,
    () => new (pick([ArrayBuffer, SharedArrayBuffer]))(byte(), { maxByteLength: byte() }),
    () => new (pick(VIEWS))(pick(values), byte() % 16, pick([undefined, 0, 3])),
  ];
  const edits = [
    () => put(pick(values), pick(KEYS), { value: pick(values), writable: true }),
    () => delete pick(values)[pick(KEYS)],
    () => pick(values).set(pick(values), pick(values)),
    () => pick(values).add(pick(values)),
    () => pick(values).push(pick(values)),
    () => pick(values).splice(byte() % 8),
    () => pick(values).clear(),
    () => pick(values).resize(byte()),
    () => pick(values).transfer(),
    () => Object.freeze(pick(values)),
    () => transfer.push(pick(values.filter((value) => value instanceof ArrayBuffer))),
    () => (hasGetters = put(pick(values), pick(KEYS), { get: () => (step(), pick(values)) })),
  ];
  function step() {
    const choice = byte() % (makers.length + edits.length);
    try {
      if (choice < makers.length) values.push(makers[choice]());
      else edits[choice - makers.length]();
    } catch {
      // The step does not apply to its operands.
    }
  }

  // The last quarter is left for the getters.
  while (at < Math.min(bytes.length * 0.75, 300)) step();
  let expected;
  try {
    if (!hasGetters) expected = describe(values, new Map());
  } catch {
    // It holds a view or a buffer that can no longer be read.
  }
  const copy = structuredClone(values, { transfer });
  const actual = describe(copy, new Map());
  if (expected !== undefined && actual !== expected) fail(`expected ${expected}\ngot      ${actual}`);
};
