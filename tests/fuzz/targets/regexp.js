// The input's lines are a pattern, its flags and a subject. No shortcut of the compiler or the search may change a match.
// Each input gets one of the checks, which its length chooses.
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

({ fail }) => (text) => {
  const [pattern, letters = '', ...lines] = text.split('\n');
  const subject = lines.join('\n') || pattern;
  const flags = letters.replace(/[^dimsuv]/g, '');
  switch (text.length % 4) {
    case 0: {
      const regexp = RegExp(pattern, flags), found = describe(regexp.exec(subject));
      // An empty lookbehind always holds, and hides from the compiler what comes next.
      if (describe(searchSlowly(`(?<=)(?:${regexp.source})(?<=)|(?!)`, flags, subject)) !== found) fail(`the slow search differs from ${found}`);
      break;
    }
    case 1:
      subject.replace(RegExp(pattern, `${flags}g`), `$1$<a>$\`${letters}`);
      break;
    case 2:
      `\u0416${subject}`.split(RegExp(pattern, flags));
      break;
    default:
      RegExp(pattern, letters).exec(`${subject}\u0416`);
  }
};
