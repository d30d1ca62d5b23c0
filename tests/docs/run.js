// Runs the examples in the README and in docs/. Usage: node tests/docs/run.js BUILD_FOLDER
//  - A `js` block is a script for mayfly. It must succeed, and print any `text` block that comes straight after it.
//  - A `c` block is an extract of one program in examples/, all of which tests/install.sh builds and runs.
'use strict';
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { checkAll, describeDifference, run } = require('../harness/process');

const root = path.join(__dirname, '../..');
const read = (name) => fs.readFileSync(path.join(root, name), 'utf8');
const list = (folder, suffix) => fs.readdirSync(path.join(root, folder)).filter((name) => name.endsWith(suffix)).map((name) => `${folder}/${name}`);
const squeeze = (code) => code.replace(/\s+/g, '');

const programs = [...list('examples', '.c'), ...list('examples/edge', '.c'), ...list('examples/plugin-host', '.c')].map((name) => squeeze(read(name)));
const examples = new Map();
for (const page of ['README.md', ...list('docs', '.md')]) {
  const text = read(page);
  for (const match of text.matchAll(/^```(js|c)\n([^]*?)^```\n(?:\n```text\n([^]*?)^```)?/gm)) {
    const [, language, code, output] = match;
    examples.set(`${page}:${text.slice(0, match.index).split('\n').length}`, { language, code, output });
  }
}

function checkExtract(code) {
  const lines = code.split('\n').map(squeeze);
  if (!programs.some((program) => lines.every((line) => program.includes(line)))) return 'no program in examples/ has all of its lines';
  return undefined;
}

async function checkScript(code, output) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'mayfly-docs-'));
  fs.writeFileSync(path.join(folder, 'example.js'), code);
  const { status, stdout, stderr } = await run(path.resolve(process.argv[2], 'mayfly'), ['example.js'], { cwd: folder });
  fs.rmSync(folder, { recursive: true });
  if (status !== 0) return `status ${status}: ${stderr}`;
  return output === undefined ? undefined : describeDifference(stdout, output);
}

checkAll('docs', [...examples.keys()], (name) => {
  const { language, code, output } = examples.get(name);
  return language === 'c' ? checkExtract(code) : checkScript(code, output);
});
