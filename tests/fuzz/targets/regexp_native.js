// The input's lines are a pattern, its flags and a subject. Machine code must find what the matcher finds. No sanitizer
// sees into machine code, so this is how its faults show.
'use strict';

function findAll(pattern, flags, subject) {
  const regexp = RegExp(pattern, `dg${flags}`);
  const matches = [subject, `${subject}\u0416`].flatMap((text) => [...text.matchAll(regexp)]);
  return JSON.stringify(matches.map((match) => [match.indices, match.groups]));
}

({ compareTiers }) => (text) => {
  const [pattern, letters = '', ...lines] = text.split('\n');
  const flags = letters.replace(/[^imsuvy]/g, '');
  RegExp(pattern, flags);
  compareTiers(`(${findAll})(...${JSON.stringify([pattern, flags, lines.join('\n') || pattern])})`);
};
