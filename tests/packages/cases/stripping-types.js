// The TypeScript sources that three packages ship, stripped. White space aside, each file must come out as in Node.
'use strict';
const fs = require('node:fs');
const { stripTypeScriptTypes } = require('node:module');
const path = require('node:path');

function outcome(file) {
  try {
    return stripTypeScriptTypes(fs.readFileSync(file, 'utf8')).replace(/\s+/g, '');
  } catch (error) {
    return error.code;
  }
}

for (const folder of ['rxjs/src', 'zod/src', 'ajv/lib', 'immer/src']) {
  const root = path.join(__dirname, '../node_modules', folder);
  const outcomes = fs.readdirSync(root, { recursive: true }).filter((name) => name.endsWith('.ts')).sort().map((name) => outcome(path.join(root, name)));
  let hash = 0;
  for (const character of outcomes.join('\n')) hash = (Math.imul(hash, 31) + character.codePointAt(0)) | 0;
  console.log(folder, outcomes.length, 'files,', outcomes.filter((text) => text.startsWith('ERR_')).length, 'refused, hash', hash);
}
