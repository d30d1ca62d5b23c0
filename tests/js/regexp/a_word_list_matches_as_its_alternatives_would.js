// A long alternation goes through a trie, and a short one does not. Nesting short ones must give the same matches.
let seed = 1;
const random = (bound) => (seed = (seed * 48271) % 0x7fffffff) % bound;
const oneOf = (items) => items[random(items.length)];
const several = (count, make) => Array.from({ length: count }, make);

const letters = [...'aabbAkKsſ\u212aσςΣ 𐐀𐐨', '\ud801', '\udc00'];
const extras = ['\\b', '^', '$', '(?=a)', '(?<!b)', '[ab]', '\\w', 'a?', 'b*', 'a+?', '(?:a|bk|)', '(b)', '\\1', '(?i:k)'];
const part = () => (random(8) ? oneOf(letters) : oneOf(extras));
const word = () => (random(60) ? several(1 + random(3), part).join('') : '');
const surroundings = ['(X)', '(X)\\b', '(X)(?:b|$)', '(X){2}', '(?<=(X))', '(?<=a(X))', '(?!(X)).', '^(X){0,3}?s'];

function nest(words) {
  const groups = [];
  for (let at = 0; at < words.length; at += 10) groups.push(`(?:${words.slice(at, at + 10).join('|')})`);
  return groups.join('|');
}

let differences = 0;
for (let round = 0; round < 200; round++) {
  const words = several(40 + random(30), word);
  const around = oneOf(surroundings);
  const flags = oneOf(['g', 'gi', 'gu', 'giu', 'giv']);
  const subject = several(30, () => oneOf(letters)).join('');
  const [flat, nested] = [words.join('|'), nest(words)].map((source) => {
    const regexp = new RegExp(around.split('X').join(source), flags);
    return JSON.stringify([...subject.matchAll(regexp)].map((match) => [match.index, ...match]));
  });
  if (flat !== nested) print(differences++, around, words, flags, subject);
}
print(differences); // expect: 0
