// Runs one file of web-platform-tests in this process. Usage: mayfly --expose-gc load.js ROOT FILE
// Prints a line for each subtest: PASS, or FAIL with its name and why.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const vm = require('node:vm');

const [root, file] = process.argv.slice(2);
const locate = (name) => path.join(root, name.startsWith('/') ? '' : path.dirname(file), name);
const load = (name) => vm.runInThisContext(fs.readFileSync(name, 'utf8'), { filename: name });
const report = (line) => fs.writeSync(1, `\n#wpt ${line.replaceAll('\n', ' ').toWellFormed()}\n`);

const ownFetch = globalThis.fetch;
/** Reads relative names from the suite's folder, and reaches no network. */
async function fetchLocally(input, init) {
  const name = `${input?.url ?? input}`;
  if (/^(data|blob):/.test(name)) return ownFetch(input, init);
  if (URL.canParse(name)) throw new TypeError('The tests have no network');
  const place = locate(name.replace(/[?#].*/s, ''));
  if (!fs.statSync(place, { throwIfNoEntry: false })?.isFile() || place.endsWith('.py')) throw new TypeError('The tests have no server');
  return new Response(fs.readFileSync(place));
}

globalThis.self = globalThis;
globalThis.GLOBAL = { isWindow: () => false, isWorker: () => false, isShadowRealm: () => false };
globalThis.location = new URL(file, 'https://web-platform.test/');
globalThis.fetch = fetchLocally;
// Tests leave both behind on purpose.
process.on('unhandledRejection', () => {});
process.on('uncaughtException', (error) => report(`NOTE uncaught ${error?.stack ?? error}`));

// With this, the harness would fail a whole file for one such error.
const { addEventListener } = globalThis;
globalThis.addEventListener = undefined;
load(locate('/resources/testharness.js'));
globalThis.addEventListener = addEventListener;

globalThis.add_result_callback(({ status, name, message }) => report(status === 0 ? 'PASS' : `FAIL ${name}: ${message}`));
globalThis.add_completion_callback(() => process.exit(0));
const source = fs.readFileSync(path.join(root, file), 'utf8');
for (const [, name] of source.matchAll(/^\/\/ META: script=(.*)$/gm))
  load(locate(name.trim().replace('/WebIDLParser.js', '/webidl2/lib/webidl2.js')));
load(path.join(root, file));
