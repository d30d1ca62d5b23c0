// Skip-if: stress
// Trying each word at each place would take 10^10 steps for each of these.
const words = Array.from({ length: 20000 }, (_, i) => `w${(i * 7919 + 1e6).toString(36)}x`);
const last = words.at(-1);
const text = `${'w '.repeat(500000)}${last} `;
const find = (source, flags, subject = text) => new RegExp(source, flags).exec(subject).index;
const each = (spell) => words.map(spell).join('|');
const list = words.join('|');

print(find(list, '')); // expect: 1000000
print(find(list, 'i', text.toUpperCase())); // expect: 1000000
print(find(`\\b(?:${list})\\b`, 'iu')); // expect: 1000000
print(find(`[\\q{${list}}]`, 'iv')); // expect: 1000000
print(find(each((word) => `\\b${word}\\b`), '')); // expect: 1000000
print(find(each((word, i) => `(?<n${i}>${word})`), '')); // expect: 1000000
print(find(each((word) => `(?:-|_)?${word}`), '')); // expect: 1000000
print(find(`(?<=${list})`, '') - last.length); // expect: 1000000
print(find(list.replaceAll('w', 'ж'), 'i', text.replaceAll('w', 'Ж'))); // expect: 1000000
print(find(list.replaceAll('w', '𐐨'), 'iu', text.replaceAll('w ', '𐐀').replaceAll('w', '𐐀'))); // expect: 1000000
