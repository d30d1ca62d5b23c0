const buffer = new ArrayBuffer(1 << 20, { maxByteLength: 1 << 24 }), bytes = new Uint8Array(buffer);
bytes.fill(9);
buffer.resize(5000);
buffer.resize(1 << 22);
print(bytes.length, bytes.indexOf(0), bytes.lastIndexOf(9)); // expect: 4194304 5000 4999

const words = new Int32Array(200000).map((_, i) => i);
print(words.copyWithin(1, 0).every((value, i) => value === Math.max(i - 1, 0))); // expect: true
print(words.copyWithin(0, 1).slice(0, -1).every((value, i) => value === i)); // expect: true

const moved = buffer.transfer(6000);
print(buffer.detached, bytes.length, moved.resizable, new Uint8Array(moved)[4999]); // expect: true 0 true 9
try {
  new ArrayBuffer(0, { maxByteLength: 2 ** 52 });
} catch (error) {
  print(error); // expect: RangeError: Array buffer allocation failed
}
