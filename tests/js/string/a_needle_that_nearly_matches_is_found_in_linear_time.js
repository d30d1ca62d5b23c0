// Comparing the whole needle at every place would take hours.
// Skip-if: stress
for (const a of ['a', '\u0101']) {
  const needle = `${a.repeat(5e5)}b${a.repeat(5e5)}`;
  const filler = a.repeat(4e6);
  const text = filler + needle + filler;
  print(text.indexOf(needle), text.lastIndexOf(needle), filler.includes(needle), filler.lastIndexOf(needle));
}
// expect: 4000000 4000000 false -1
// expect: 4000000 4000000 false -1
