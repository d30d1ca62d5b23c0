// What run.js asks of a sandbox. On mayfly, `workload.js FUNCTION STEP` does it with mayfly:sandbox, and prints the summary.
'use strict';

const options = {
  modules: ['counter', 'live'],
  setup: 'const { next } = require("counter"), table = new Map([[1, await tools.echo(2)]]);',
  tools: { echo: async (value) => value, fail: () => Promise.reject(new Error('no')) },
  limits: { cpuMs: 1e6, timeoutMs: 100_000, setupMs: 100_000, runs: 1, totalMemoryMb: 200 },
};

/** Each has its source, and what it gives: its value and output, or its code and message. */
const snippets = [
  ['import { count } from "live"; const n: number = await tools.echo(input[0]); process.stdout.write("out"); [n, count, table.get(1)]', '5,0,2 out'],
  ['const list = await tools.echo(input); await new Promise(setImmediate); [list, list, list[2] instanceof Date].slice(1).map(Boolean)', 'true,true '],
  ['tools.echo(1); await tools.fail()', 'threw no'],
  ['let let', 'syntax let is disallowed as a lexically bound name'],
];

const describe = (running) => running.then(({ value, output }) => `${value} ${output}`, ({ code, message }) => `${code} ${message}`);
const attempt = (runner, source, limits) => describe(runner.run(source, { input: [5, undefined, new Date(0)], limits }));

function unexpected(outcome, source) {
  throw new Error(`Assertion: ${source} has given ${outcome}`);
}

/** With a resource refused, each thing either works or says so. */
async function useEverything(create) {
  let refusals = 0;
  const note = (outcome, source) => (/out of memory|system has refused|allocation failed/i.test(outcome) ? void refusals++ : unexpected(outcome, source));
  const sandbox = await create(options).catch((error) => note(error.message, 'create'));
  const session = await sandbox?.session().catch((error) => note(error.message, 'session'));
  for (const runner of [sandbox, session].filter(Boolean)) {
    const outcomes = await Promise.all(snippets.map(([source]) => attempt(runner, source)));
    snippets.forEach(([source, expected], index) => outcomes[index] === expected || note(outcomes[index], source));
  }
  await session?.close();
  await sandbox?.close();
  return `${refusals} refusals`;
}

/** Stops it at a later poll each time, until it finishes first. Returns how often it was stopped. */
async function sweep(step, work, stopped, expected) {
  for (let count = 0; ; count++) {
    const outcome = await work(1 + count * step);
    if (outcome === expected) return count;
    if (!stopped.test(outcome)) unexpected(outcome, `${expected}, at poll ${1 + count * step},`);
  }
}

/** A fork is terminated. A session's run is cancelled, and the session must go on working. */
async function stopAtEachPoll(create, step, canCreateAgain) {
  const counts = { forks: 0, 'runs in a session': 0 };
  const sandbox = await create(options), session = await sandbox.session();
  for (const [source, expected] of snippets) {
    await attempt(sandbox, source); // Code is compiled only once, so later runs would otherwise skip that many polls.
    counts.forks += await sweep(step, (lastPoll) => attempt(sandbox, source, { lastPoll }), /^closed /, expected);
    counts['runs in a session'] += await sweep(step, (lastPoll) => attempt(session, source, { lastPoll }), /^aborted /, expected);
  }
  await sandbox.close();
  const prepare = (lastPoll) => describe(create({ ...options, limits: { ...options.limits, lastPoll } }).then((made) => made.close()).then(() => ({})));
  if (canCreateAgain) counts.setups = await sweep(step, prepare, /^closed /, 'undefined undefined');
  return Object.entries(counts).map(([name, count]) => `${count} ${name}`).join(', ');
}

module.exports = { stopAtEachPoll, useEverything };

if (require.main === module) {
  const { Sandbox } = require('mayfly:sandbox');
  module.exports[process.argv[2]]((given) => Sandbox.create(given), Number(process.argv[3]), true).then(console.log);
}
