// Runs TypeScript's checker on the JavaScript source, less the files in eslint/unchecked.txt. Tests are not checked.
'use strict';
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const ts = require('./eslint/node_modules/typescript');

const root = path.join(__dirname, '..');
const unchecked = new Set(fs.readFileSync(path.join(__dirname, 'eslint/unchecked.txt'), 'utf8').split('\n'));

/** @type {import('./eslint/node_modules/typescript').CompilerOptions} */
const common = {
  allowJs: true,
  checkJs: true,
  noEmit: true,
  strict: true,
  skipLibCheck: true,
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.NodeNext,
};

/**
 * @param {string[]} folders
 * @param {string[]} declarations
 * @param {import('./eslint/node_modules/typescript').CompilerOptions} options
 * @returns {number} how many errors it has printed
 */
function check(folders, declarations, options) {
  const listed = execFileSync('git', ['ls-files', '-co', '--exclude-standard', ...folders], { cwd: root, encoding: 'utf8' });
  const names = listed.split('\n').filter((name) => /\.[cm]?js$/.test(name) && !unchecked.has(name));
  const files = [...names, ...declarations].map((name) => path.join(root, name)).filter((file) => fs.existsSync(file));
  const program = ts.createProgram(files, { ...common, ...options });
  const errors = files.flatMap((file) => ts.getPreEmitDiagnostics(program, program.getSourceFile(file)));
  const host = { getCanonicalFileName: String, getCurrentDirectory: () => root, getNewLine: () => '\n' };
  process.stdout.write(ts.formatDiagnostics(errors, host));
  return errors.length;
}

// lib/ names its own files without "./", and has none of Node's types: it is what implements them.
const library = { types: [], lib: ['lib.esnext.d.ts', 'lib.webworker.d.ts'], paths: { '*': [path.join(root, 'lib/*.js')] } };
const client = { 'mayfly-sandbox': [path.join(root, 'clients/node/index.d.ts')] };
const programs = { paths: client, resolveJsonModule: true, types: ['node'], lib: ['lib.esnext.d.ts'], typeRoots: [path.join(__dirname, 'eslint/node_modules/@types')] };
const errorCount = check(['lib'], ['tools/eslint/library.d.ts'], library) + check(['tools', 'bench', 'examples', 'clients'], [], programs);
process.exitCode = errorCount === 0 ? 0 : 1;
