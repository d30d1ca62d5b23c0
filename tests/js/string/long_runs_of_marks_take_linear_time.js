// ICU would take hours to put these marks in order.
// Skip-if: stress
const PAIRS = 500000;
const marked = `a${'\u0301\u0316'.repeat(PAIRS)}`, ordered = `a${'\u0316'.repeat(PAIRS)}${'\u0301'.repeat(PAIRS)}`;
print(marked.normalize('NFD') === ordered, marked.normalize() === `\u00e1${ordered.slice(1, -1)}`); // expect: true true
print(marked.localeCompare(ordered), `${marked}a`.localeCompare(`${ordered}b`)); // expect: 0 -1

// A long segment is normalised without ICU. Marks of the highest class at its end make it long, and change nothing else.
let seed = 1;
const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
const starters = [...'aeoA\u00c5\u1ea1\u212b\ufb01\u1100\uac00\u0b47\u304b\uff76\u{1109a}\u{1d15e}\ud800'];
const followers = [...'\u0301\u0316\u0323\u0302\u0308\u0344\u031b\u0f73\u1161\u11a8\u0b3e\u3099\uff9e\u{110ba}\u{1d165}'];
const pick = (list) => list[random(list.length)], padding = '\u0345'.repeat(100);
let wrong = 0;
for (let i = 0; i < 2000; i++) {
  const text = pick(starters) + pick(starters) + Array.from({ length: random(6) }, () => pick(followers)).join('');
  for (const form of ['NFC', 'NFD', 'NFKC', 'NFKD'])
    wrong += `${text}${padding}\u00e9`.normalize(form) !== text.normalize(form) + padding + '\u00e9'.normalize(form);
}
print(wrong); // expect: 0

// Whether a sigma ends a word depends on letters beyond any number of dots, wherever the text is cut into pieces.
const dots = '.'.repeat(40000);
print(`A${dots}\u03a3${dots}b`.toLowerCase()[40001], `A${dots}\u03a3${dots}`.toLowerCase()[40001]); // expect: σ ς
print('\u03a3'.repeat(40000).toLowerCase() === `${'\u03c3'.repeat(39999)}\u03c2`); // expect: true
print(`a${'\u{10400}'.repeat(20000)}`.toLowerCase() === `a${'\u{10428}'.repeat(20000)}`); // expect: true
