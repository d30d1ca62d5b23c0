// One round of the sandbox's soak: runs and sessions that end in every way. On mayfly it uses mayfly:sandbox, and makes a
// new sandbox each time. On Node it drives one `mayfly sandbox` process, which is then the one that must not grow.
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
  limits: { memoryMb: 4, cpuMs: 60_000, timeoutMs: 60_000, outputKb: 16 },
};

// The outcome of each, and any limits of its own. The last ends a session too.
const endings = [
  ['ok', 'import m from "mustache"; console.log(await tools.echo(new Map([[input, 1n]]))); render("{{n}}", { n: m.name })'],
  ['threw', 'tools.hang(); setInterval(() => {}, 1); await tools.fail()'],
  ['threw', '() => {}'],
  ['syntax', 'let a: number = ;'],
  ['denied', 'require("fs")'],
  ['output', 'for (;;) console.log({ input })'],
  ['cpu', 'tools.hang(); for (;;);', { cpuMs: 1 }],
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
  assert.strictEqual(await running.then(() => 'ok', (error) => error.code), outcome, source);
  stoppers.delete(input);
}

const totals = { runs: 0, sessions: 0, sandboxes: 0 };
let sandbox;

async function round() {
  if (!sandbox || isModule) {
    await sandbox?.close();
    sandbox = await Sandbox.create(options);
    totals.sandboxes++;
  }
  const session = await sandbox.session();
  await Promise.all([sandbox, session].flatMap((runner) => endings.map((ending) => check(runner, ending))));
  await session.close();
  totals.runs += 2 * endings.length;
  totals.sessions++;
}

module.exports = { round, totals, pid: () => sandbox.pid };
