// A built string gives back the spare pages of its buffer, which others then use. The longest has a mapping of its own.
// Skip-if: stress
const word = 'abcdefg'.repeat(100);
const texts = [30, 100, 3000, 25000].map((count) => [count, JSON.stringify(Array(count).fill(word))]);
gc();
print(texts.map(([count, text]) => `${text}!` === `["${`${word}","`.repeat(count - 1)}${word}"]!`)); // expect: true,true,true,true
