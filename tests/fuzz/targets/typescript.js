// Stripping moves nothing, and only blanks text, but for a few marks.
'use strict';

({ compileAll, fail, stripTypes }) => (text) => {
  const stripped = stripTypes(text);
  if (stripped.length !== text.length) fail('the length has changed');
  for (let i = 0; i < text.length; i++) {
    if (stripped[i] === text[i]) continue;
    if (!' ;()'.includes(stripped[i]) || /[\n\r\u2028\u2029]/.test(text[i])) fail(`${text[i]} at ${i} became ${stripped[i]}`);
  }
  compileAll(stripped);
};
