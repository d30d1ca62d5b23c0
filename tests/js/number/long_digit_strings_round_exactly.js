// Every length around the point at which a text is shortened before it is converted.
const readers = [Number, parseFloat, JSON.parse];
const seen = new Set();
for (const length of [10, 790, 810, ...Array.from({ length: 30 }, (_, i) => 4075 + i), 100000]) {
  const zeros = '0'.repeat(length);
  const texts = [`9007199254740993.${zeros}`, `9007199254740993.${zeros}1`, `-0.${zeros}25e+${length + 1}`, `12${zeros}e-${length}`,
    `3e${zeros}2`, `0.${zeros}e7`, `1${zeros}e-${'9'.repeat(30)}`, `1.${zeros}e${'9'.repeat(30)}`];
  for (const read of readers) seen.add(texts.map((text) => read(text)).join(' '));
  seen.add([parseInt(`${zeros}18014398509481987`), parseInt(`${zeros}ff`, 16), +`0b${zeros}11`, +`${zeros}1e`, parseFloat(`${zeros}1e+`)].join(' '));
}
for (const line of seen) print(line);
// expect: 9007199254740992 9007199254740994 -2.5 12 300 0 0 Infinity
// expect: 18014398509481988 255 3 NaN 1
print(parseInt('1'.repeat(5000)), parseInt('z'.repeat(5000), 36), parseFloat(`-Infinity${' x'.repeat(5000)}`)); // expect: Infinity Infinity -Infinity
