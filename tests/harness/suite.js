// What the runners of the outside suites share: finding a suite, running the shell in batches, and judging the
// results against a list of known failures.
'use strict';
const { spawn } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

/** The folder of a laid-out suite. If there is none, says that the suite is skipped, and exits. */
function findSuite(name) {
  const root = path.join(process.env.MAYFLY_SUITES ?? path.join(os.homedir(), '.cache/mayfly/suites'), name);
  if (fs.existsSync(root)) return root;
  console.log(`${name}: SKIPPED, because it is not laid out (see docs/testing.md)`);
  process.exit(0);
}

function readLines(file) {
  return fs.readFileSync(file, 'utf8').split(/\r?\n/).filter((line) => line !== '');
}

/** A list has groups of names, each under a `# cause` line. Returns the causes by name. */
function readKnownFailures(file) {
  const causes = new Map();
  let cause;
  for (const line of readLines(file)) {
    if (line.startsWith('#')) cause = line.slice(1).trim();
    else causes.set(line, cause);
  }
  return causes;
}

/** One `mayfly-shell --batch`, started again after a crash or a hang. */
class BatchShell {
  #child;
  #output = '';
  #finish;

  constructor(program, timeout, env = {}) {
    this.env = env;
    this.program = program;
    this.timeout = timeout;
  }

  #start() {
    const child = (this.#child = spawn(this.program, ['--batch'], { env: { ...process.env, ...this.env } }));
    const collect = (text) => {
      this.#output += text;
      const end = /\n\0(\d+)\n$/.exec(this.#output.slice(-16));
      if (end) this.#finish(Number(end[1]), this.#output.slice(0, -end[0].length));
    };
    child.stdout.setEncoding('utf8').on('data', collect);
    child.stderr.setEncoding('utf8').on('data', collect);
    child.stdin.on('error', () => {}); // 'close' reports it
    this.closed = new Promise((resolve) => {
      child.on('close', (status, signal) => {
        this.#child = undefined;
        resolve(status === 0 ? '' : this.#output);
        this.#finish(child.killed ? 'hang' : 'crash', `${signal ?? status} ${this.#output}`);
      });
    });
  }

  /** Resolves to { status, output }; the status is a number, 'crash' or 'hang'. */
  run(args) {
    if (!this.#child) this.#start();
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.#child.kill('SIGKILL'), this.timeout);
      this.#finish = (status, output) => {
        clearTimeout(timer);
        this.#output = '';
        resolve({ status, output });
      };
      this.#child.stdin.write(`${args.join('\t')}\n`);
    });
  }

  /** Resolves to what it reports on the way out, such as a leak; normally nothing. */
  async close() {
    if (!this.#child) return '';
    this.#child.stdin.end();
    return this.closed;
  }
}

/**
 * Runs `check(name, shell)`, which resolves to a description of a failure or to undefined, for every name. A failure
 * that is not known, or a known one that passes, fails the run.
 */
async function runSuite({ label, names, program, timeout, known, check, verbose }) {
  const failures = new Map();
  let next = 0;
  const lane = async () => {
    const shell = new BatchShell(program, timeout);
    while (next < names.length) {
      const name = names[next++];
      const failure = await check(name, shell);
      if (failure !== undefined) failures.set(name, failure);
      if (process.stderr.isTTY && next % 50 === 0) process.stderr.write(`\r${label}: ${next}/${names.length}, ${failures.size} failing`);
    }
    const report = await shell.close();
    if (report !== '') failures.set('(on exit)', report);
  };
  await Promise.all(Array.from({ length: os.availableParallelism() }, lane));
  if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');

  const unexpected = [...failures.keys()].filter((name) => !known.has(name)).sort();
  const fixed = names.filter((name) => known.has(name) && !failures.has(name));
  for (const name of unexpected) {
    const text = failures.get(name).trim();
    console.log(`FAIL ${name}: ${verbose ? text : text.split('\n')[0].slice(0, 200)}`);
  }
  for (const name of fixed) console.log(`FAIL ${name}: passes, but is listed as a known failure`);
  const passed = names.filter((name) => !failures.has(name)).length;
  const share = ((100 * passed) / names.length).toFixed(2);
  console.log(`${label}: ${passed} of ${names.length} files pass (${share}%); ${failures.size - unexpected.length} known failures`);
  console.log(`${label}: ${passed - fixed.length} passed, ${unexpected.length + fixed.length} failed`);
  if (unexpected.length + fixed.length > 0 || names.length === 0) process.exitCode = 1;
}

module.exports = { BatchShell, findSuite, readKnownFailures, readLines, runSuite };
