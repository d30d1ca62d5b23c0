// A worker keeps a few collators. Each locale and set of options gets its own, however many take turns.
const comparisons = [
  () => 'ä'.localeCompare('z'),
  () => 'ä'.localeCompare('z', 'sv'),
  () => 'ä'.localeCompare('z', ['de']),
  () => 'ä'.localeCompare('a', 'de', { sensitivity: 'base' }),
  () => '10'.localeCompare('9', undefined, { numeric: true }),
  () => 'a'.localeCompare('A', 'en', { caseFirst: 'upper' }),
  () => `${'é'.repeat(300)}10`.localeCompare(`${'e\u0301'.repeat(300)}9`, 'en', { numeric: true }),
];
const expected = [-1, 1, -1, 0, 1, 1, 1];
let wrong = 0;
for (let i = 0; i < 200; i++) {
  const which = (i * i + (i >> 2)) % comparisons.length;
  wrong += comparisons[which]() !== expected[which];
}
print(wrong); // expect: 0
