// Elements are ruled out in blocks, by half of their bits. A whole number may be stored as an int or as a double.
const asDouble = (n) => new Float64Array([n])[0];
const equals = [[7, asDouble(7)], [asDouble(-7), -7], [0, -0], [-0, 0], [-0, asDouble(0)], [0.1, 0.1], [2 ** 40, 2 ** 40], ['ab', 'cab'.slice(1)], [5n, BigInt(5)], [null, null], [print, print]];
const others = [1, 0.5, 2 ** 32, 'ba', 6n, {}, true, NaN];
let wrong = 0;
for (const [stored, wanted] of equals) {
  for (let at = 0; at < 27; at++) {
    const list = Array.from({ length: 27 }, (_, i) => (i === at ? stored : others[at % others.length]));
    wrong += list.indexOf(wanted) !== at || list.lastIndexOf(wanted) !== at || !list.includes(wanted, at);
    wrong += list.indexOf(wanted, at + 1) !== -1 || (at > 0 && list.lastIndexOf(wanted, at - 1) !== -1);
  }
}
print(wrong, Array(20).fill(NaN).indexOf(NaN), Array(20).indexOf(undefined), Array(20).includes(undefined)); // expect: 0 -1 -1 true
const long = Array(50000).fill(1).with(16384, 2).with(33615, 2);
print(long.indexOf(2), long.lastIndexOf(2), long.indexOf(2, 16385), long.lastIndexOf(2, 33614)); // expect: 16384 33615 33615 16384
