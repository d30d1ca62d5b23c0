// Lists, texts and decimals are given to ICU in bounded pieces.
// Skip-if: stress
print(new Intl.ListFormat('es').format(['a', '', 'c', 'd', 'e', 'iglesia'])); // expect: a, , c, d, e e iglesia

const half = new Intl.NumberFormat('en', { maximumFractionDigits: 0, roundingMode: 'halfEven' });
const zeros = '0'.repeat(5000);
print(half.format(`2.5${zeros}`), half.format(`2.5${zeros}1`), half.format(`-${zeros}35${zeros}e-5001`)); // expect: 2 3 -4

const phrase = "Mr. Ö can't pay 3.14! 👨‍👩‍👧 🇩🇪🇫🇷 今日は天気がいい。\r\n";
for (const granularity of ['grapheme', 'word', 'sentence']) {
  const segmenter = new Intl.Segmenter('en', { granularity });
  const split = (text) => Array.from(segmenter.segment(text), ({ segment, isWordLike }) => `${segment}/${isWordLike}|`).join('');
  print(split(phrase.repeat(500)) === split(phrase).repeat(500));
}
// expect: true
// expect: true
// expect: true

const words = new Intl.Segmenter('en', { granularity: 'word' }).segment(`x a${'\u0301'.repeat(20000)}b y`);
const { index, segment, isWordLike } = words.containing(15000);
print(index, segment.length, isWordLike, words.containing(20005).segment); // expect: 2 20002 true y

// A boundary may depend on text that is any distance ahead.
const lengths = (granularity, text) => Array.from(new Intl.Segmenter('en', { granularity }).segment(text), ({ segment }) => segment.length);
const figures = '1 '.repeat(10000);
print(lengths('sentence', `See etc. ${figures}and so on.`), lengths('sentence', `See etc. ${figures}And so on.`)); // expect: 20019 9,20010
print(lengths('word', `a.${'\u0301'.repeat(20000)}b`), lengths('word', `a.${'\u0301'.repeat(20000)} `)); // expect: 20003 1,20001,1
print(new Set(lengths('word', '天気'.repeat(10000))).size, lengths('word', 'ก'.repeat(20000)).reduce((a, b) => a + b)); // expect: 1 20000
