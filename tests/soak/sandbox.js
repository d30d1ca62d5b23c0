// One round of the sandbox's soak: runs and sessions that end in every way, in one sandbox that lasts, and beside it others
// that are closed while they are busy. On mayfly it uses mayfly:sandbox. On Node it drives `mayfly sandbox`, and the process
// that lasts is then the one that must not grow.
'use strict';
const assert = require('node:assert');
const path = require('node:path');

const isModule = 'mayfly' in process.versions;
const { Sandbox } = require(isModule ? 'mayfly:sandbox' : '../../clients/node');

/** The functions that abort runs, by the number that each passes to tools.stopMe(). */
const stoppers = new Map();
const options = {
  modules: ['mustache'],
  cwd: path.join(__dirname, '../../examples/demo'),
  setup: 'const { render } = require("mustache");',
  tools: { echo: (value) => value, hang: () => new Promise(() => {}), fail: () => assert.fail(), stopMe: (number) => stoppers.get(number)() },
  limits: { memoryMb: 4, cpuMs: 60_000, timeoutMs: 60_000, outputKb: 16, runs: 6 },
};

// Each run's text is new, so each compiles this to machine code, which lasts until the cache of code drops that text.
const HOT = 'function hot(point) { return point.x + input; } let sum = 0; for (let x = 0; x < 5000; x++) sum += hot({ x }) + /a+b/.test("aab");';

// The outcome of each, and any limits of its own. The last ends a session too.
const endings = [
  ['ok', 'import m from "mustache"; console.log(await tools.echo(new Map([[input, 1n]]))); render("{{n}}", { n: m.name })'],
  ['ok', `${HOT} const twice = [sum, , ]; [twice, twice]`],
  ['threw', 'tools.hang(); setInterval(() => {}, 1); await tools.fail()'],
  ['threw', '() => {}'],
  ['syntax', 'let a: number = ;'],
  ['denied', 'require("fs")'],
  ['output', 'for (;;) console.log({ input })'],
  ['cpu', 'tools.hang(); for (;;);', { cpuMs: 1 }],
  ['aborted', `${HOT} tools.stopMe(input); for (;;) sum += hot({ x: 0.5 });`],
  ['timeout', 'await tools.hang()', { timeoutMs: 2 }],
  ['aborted', 'tools.stopMe(input); await tools.hang()'],
  ['memory', 'for (const all = []; ; ) all.push(new Array(1e4).fill(0))'],
];

let lastNumber = 0;

async function check(runner, [outcome, source, limits]) {
  const input = ++lastNumber, controller = new AbortController();
  stoppers.set(input, () => controller.abort());
  // New texts keep the cache of code turning over.
  const running = runner.run(`${source} // ${input}`, { input, limits, signal: controller.signal });
  const error = await running.then(() => ({ code: 'ok' }), (thrown) => thrown);
  assert.strictEqual(error.code, outcome, `${source}: ${error.message}`);
  stoppers.delete(input);
}

const totals = { runs: 0, sessions: 0, sandboxes: 0 };
let sandbox;

async function create() {
  totals.sandboxes++;
  return Sandbox.create(options);
}

/** Closes one with a session, runs that spin or wait, and more in its queue. */
async function closeWhileBusy() {
  const doomed = await create(), session = await doomed.session(), input = ++lastNumber;
  stoppers.set(input, () => doomed.close());
  const sources = ['tools.stopMe(input); for (;;);', ...Array(8).fill('await tools.hang()')];
  const runs = [session.run('for (;;);'), ...sources.map((source) => doomed.run(source, { input }))];
  await Promise.all(runs.map((running) => assert.rejects(running, { code: 'closed' })));
  stoppers.delete(input);
  totals.runs += runs.length;
}

async function round(serial) {
  sandbox ??= await create();
  const session = await sandbox.session();
  await Promise.all([sandbox, session].flatMap((runner) => endings.map((ending) => check(runner, ending))));
  await session.close();
  totals.runs += 2 * endings.length;
  totals.sessions++;
  // A client's sandbox takes a process, and longer.
  if (isModule || serial % 20 === 0) await closeWhileBusy();
}

/** Fills the cache of code, and makes the library's own functions hot. */
async function warmUp() {
  for (let serial = 0; serial < 600; serial++) await round(serial);
}

module.exports = { round, totals, pid: () => sandbox.pid, warmUp };
