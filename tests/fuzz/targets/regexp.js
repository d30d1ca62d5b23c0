// The input's lines are a pattern, its flags and a subject. No shortcut of the compiler or the search may change a match.
'use strict';
const describe = (match) => JSON.stringify(match && [match.index, match, match.groups, match.indices]);

/** The first match, by trying each position in turn. */
function searchSlowly(source, flags, subject) {
  const sticky = RegExp(source, `${flags}y`);
  for (let at = 0; at <= subject.length; at += /[uv]/.test(flags) && subject.codePointAt(at) > 0xffff ? 2 : 1) {
    sticky.lastIndex = at;
    const match = sticky.exec(subject);
    if (match) return match;
  }
  return null;
}

(text) => {
  const [pattern, letters = '', ...lines] = text.split('\n');
  const subject = lines.join('\n') || pattern;
  const flags = [...'dimsuv'].filter((letter) => letters.includes(letter)).join('');
  const regexp = RegExp(pattern, flags);
  const found = describe(regexp.exec(subject));
  // An empty lookbehind always holds, and hides from the compiler what comes next.
  if (describe(searchSlowly(`(?<=)(?:${regexp.source})(?<=)|(?!)`, flags, subject)) !== found) fail(`the slow search differs from ${found}`);
  for (const other of [subject, `\u0416${subject}`]) {
    other.replace(RegExp(regexp, `${flags}g`), `$1$<a>$\`${letters}`);
    other.split(regexp);
  }
  RegExp(pattern, letters);
};
