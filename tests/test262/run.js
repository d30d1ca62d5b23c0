// Runs test262's language, built-ins, annexB and intl402 files, each in every mode that its flags allow.
// Usage: node tests/test262/run.js [--shell PROGRAM] [--every N] [--skip REGEXP] [--timeout SECONDS]
//                                  [--new-unicode] [--prelude FILE] [--fork] [--verbose] [PATH_PREFIX...]
// --new-unicode is for a shell built with ICU 78 or later: it expects the tests of recent Unicode and CLDR to pass.
// --fork runs each file in a fork of a template that has run the prelude and the harness.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { findSuite, readKnownFailures, readLines, runSuite } = require('../harness/suite');

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    shell: { type: 'string', default: 'build/mayfly-shell' },
    every: { type: 'string', default: '1' },
    skip: { type: 'string', default: '^$' },
    timeout: { type: 'string', default: '60' },
    'new-unicode': { type: 'boolean' },
    prelude: { type: 'string' },
    fork: { type: 'boolean' },
    verbose: { type: 'boolean' },
  },
});
const root = findSuite('test262');
const laterFeatures = new Set(readLines(path.join(__dirname, 'later-features.txt')));
const prefixes = positionals.length > 0 ? positionals : ['annexB', 'built-ins', 'intl402', 'language'];

function* walk(name) {
  for (const entry of fs.readdirSync(path.join(root, 'test', name), { withFileTypes: true })) {
    const child = path.join(name, entry.name);
    const isInside = prefixes.some((prefix) => child.startsWith(prefix));
    if (!entry.isDirectory()) {
      if (isInside && child.endsWith('.js') && !child.includes('_FIXTURE')) yield child;
    } else if (isInside || prefixes.some((prefix) => prefix.startsWith(child))) {
      yield* walk(child);
    }
  }
}

/** The few fields of a test's YAML front matter that say how to run it. */
function readMetadata(name) {
  const yaml = /\/\*---([^]*?)---\*\//.exec(fs.readFileSync(path.join(root, 'test', name), 'latin1'))[1];
  const list = (key) => {
    const found = new RegExp(`^\\s*${key}:\\s*(?:\\[([^\\]]*)\\]|((?:\\s*-\\s.*)+))`, 'm').exec(yaml);
    return (found?.[1] ?? found?.[2] ?? '').split(/,|(?:^|\s)-\s/).map((item) => item.trim()).filter(Boolean);
  };
  const negative = /^\s*negative:[^]*?type:\s*(\w+)/m.exec(yaml)?.[1];
  return { features: list('features'), flags: new Set(list('flags')), includes: list('includes'), negative };
}

const metadata = new Map();
const skipped = new RegExp(options.skip);
for (const [index, name] of [...walk('')].entries()) {
  if (index % Number(options.every) !== 0 || skipped.test(name)) continue;
  const data = readMetadata(name);
  if (!data.features.some((feature) => laterFeatures.has(feature))) metadata.set(name, data);
}

function modesOf(flags) {
  if (flags.has('module')) return [['-m']];
  if (flags.has('raw') || flags.has('noStrict')) return [[]];
  return flags.has('onlyStrict') ? [['--strict']] : [[], ['--strict']];
}

async function check(name, shell) {
  const { flags, includes, negative } = metadata.get(name);
  const harness = flags.has('raw') ? [] : ['assert.js', 'sta.js', ...(flags.has('async') ? ['doneprintHandle.js'] : [])];
  const args = [...harness, ...includes].flatMap((file) => ['-f', path.join(root, 'harness', file)]);
  if (options.prelude) args.unshift('-f', options.prelude);
  if (flags.has('CanBlockIsFalse')) args.unshift('--cannot-block');
  for (const mode of modesOf(flags)) {
    const { status, output } = await shell.run([...(options.fork ? ['--fork'] : []), '--ignore-rejections', ...args, ...mode, path.join(root, 'test', name)]);
    const hasCompleted = status === 0 && (!flags.has('async') || /^Test262:AsyncTestComplete$/m.test(output));
    const hasPassed = negative ? status === 3 && output.startsWith(negative) : hasCompleted && !output.includes('Test262:AsyncTestFailure');
    if (!hasPassed) return `${mode} ${typeof status === 'string' ? status : ''} ${output || (negative ? `no ${negative}` : 'did not complete')}`;
  }
  return undefined;
}

const lists = ['known-failures.txt', ...(options['new-unicode'] ? [] : ['known-failures-icu72.txt'])];
runSuite({
  label: options.fork ? 'test262 in forks' : 'test262',
  names: [...metadata.keys()],
  program: options.shell,
  timeout: 1000 * Number(options.timeout),
  known: new Map(lists.flatMap((file) => [...readKnownFailures(path.join(__dirname, file))])),
  verbose: options.verbose,
  check,
});
