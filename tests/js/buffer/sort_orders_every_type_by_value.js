let seed = 7;
const byte = () => (seed = (seed * 48271) % 2147483647) & 255;
const compare = (a, b) => (a !== a) - (b !== b) || (a < b ? -1 : a > b ? 1 : Object.is(b, -0) - Object.is(a, -0));
let sorted = 0;
for (const Type of [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array,
                    Float16Array, Float32Array, Float64Array, BigInt64Array, BigUint64Array]) {
  for (const length of [50, 700]) {
    const array = new Type(Uint8Array.from({ length: length * Type.BYTES_PER_ELEMENT }, byte).buffer);
    if (Type.name.startsWith("Float")) array.set([NaN, 0, -0, -Infinity, Infinity, 0, -0]);
    const expected = [...array].sort(compare);
    sorted += array.sort().every((value, i) => Object.is(value, expected[i]));
  }
}
print(sorted); // expect: 24
