// Every function that a sandbox can reach is either known to take constant work, or is called here with hostile sizes,
// each time in a new sandbox. Whether the call returns, throws or ends its worker, the process must not spend much more
// time than the budget or hold much more memory than the cap. Given a regexp, it makes and reports only those calls.
// Skip-if: stress asan tsan qemu
'use strict';
const assert = require('node:assert');
const fs = require('node:fs');
const { builtinModules } = require('node:module');
const { Worker } = require('node:worker_threads');
const { listFunctions, ownerAt } = require('./fixtures/reachable');

const tables = fs.readdirSync(`${__dirname}/fixtures`).filter((name) => name.startsWith('hostile_')).map((name) => require(`./fixtures/${name}`));
const inputs = Object.assign({}, ...tables.map((table) => table.inputs));
const calls = tables.flatMap((table) => table.calls), constant = tables.flatMap((table) => Object.entries(table.constant));

const CAP_MB = 16, BUDGET_MS = 25;
// Generous, since a step that is quadratic or unbounded passes them many times over. Besides the cap, the process holds
// the worker's stacks, the holes in its heap, and the free pages that the pool keeps.
const OVERRUN_MS = 250, MOST_MB = 3 * CAP_MB;
// A call cannot take much memory in a short budget. One that was still growing when that ran out, or had not
// begun, gets a long one too.
const GROWING_MB = 2, LONG_BUDGET_MS = 400;

const words = (text) => text.split(/\s+/);
const cpuMs = () => Object.values(process.cpuUsage()).reduce((sum, microseconds) => sum + microseconds / 1000, 0);
const statusMb = (field) => RegExp(`${field}:\\s*(\\d+)`).exec(fs.readFileSync('/proc/self/status', 'latin1'))[1] / 1024;
const resetPeakMemory = () => fs.writeFileSync('/proc/self/clear_refs', '5');

/** Resolves, once the worker has ended, to what it posted and the error that ended it. */
function runSandboxed(source, resourceLimits) {
  const prelude = `const ownerAt = ${ownerAt}, post = (message) => require('node:worker_threads').parentPort.postMessage(message);`;
  const worker = new Worker(`${prelude}\n${source}`, { eval: true, sandbox: true, stdout: true, stderr: true, resourceLimits });
  const outcome = { messages: [] };
  worker.on('message', (message) => outcome.messages.push(message)).on('error', (error) => (outcome.error = error));
  return new Promise((resolve) => worker.on('exit', () => resolve(outcome)));
}

async function checkThatNoneIsMissing() {
  const modules = builtinModules.filter((name) => name !== 'sys' /* which is util */).map((name) => `node:${name.replace('node:', '')}`);
  const { messages, error } = await runSandboxed(`post((${listFunctions})(${JSON.stringify(modules)}))`);
  assert.ifError(error);
  const reachable = new Set(messages[0]);
  const listed = new Set([...calls, ...constant].flatMap(([owner, names]) => words(names).map((name) => `${owner} ${name}`)));
  assert.deepStrictEqual({ missing: [...reachable.difference(listed)], unreachable: [...listed.difference(reachable)] }, { missing: [], unreachable: [] });
}

/** Runs in the sandbox. Only the call itself may throw, so that a mistake in the table does not pass for a refusal. */
function callHostile(post, inputs, path, name, receiverSource, argumentsSource) {
  const evaluate = (source) => Function('require', 'module', 'flat', `return ${source}`)(require, module, (text) => (text.at(0), text));
  for (const [input, source] of Object.entries(inputs)) {
    let value;
    Object.defineProperty(globalThis, input, { get: () => (value ??= evaluate(source)) });
  }
  const owner = ownerAt(path), bare = name.replace(/[?=]$/, '');
  const key = bare.startsWith('@') ? (Symbol[bare.slice(1)] ?? Symbol.for(bare.slice(1))) : bare;
  const accessor = { '?': 'get', '=': 'set' }[name.at(-1)];
  const callee = name === '()' ? owner : accessor ? Object.getOwnPropertyDescriptor(owner, key)[accessor] : owner[key];
  const receiver = receiverSource && receiverSource !== 'new' ? evaluate(receiverSource) : owner;
  const list = evaluate(`[${argumentsSource}]`);
  post('called');
  try {
    if (receiverSource === 'new') Reflect.construct(callee, list);
    else Reflect.apply(callee, receiver, list);
  } catch (error) {
    post(error?.name);
  }
  process.exit();
}

function* everyCall() {
  for (const [owner, names, receivers, argumentLists = ['']] of calls) {
    for (const name of words(names)) {
      for (const receiver of receivers.length > 0 ? receivers : ['']) {
        for (const list of argumentLists) yield [owner, name, receiver, list];
      }
    }
  }
}

async function measure(call, budgetMs) {
  resetPeakMemory();
  const startMb = statusMb('VmRSS'), startMs = cpuMs();
  const source = `(${callHostile})(post, ...${JSON.stringify([inputs, ...call])})`;
  const outcome = await runSandboxed(source, { maxOldGenerationSizeMb: CAP_MB, cpuMs: budgetMs });
  return { ...outcome, budgetMs, ms: cpuMs() - startMs, mb: statusMb('VmHWM') - startMb };
}

async function checkEveryCall(filter) {
  const failures = [];
  for (const call of everyCall()) {
    const label = `${call[0]} ${call[1]} on ${call[2] || 'its owner'} with (${call[3]})`;
    if (filter && !filter.test(label)) continue;
    let outcome = await measure(call, BUDGET_MS);
    const wasCutShort = outcome.error?.code === 'ERR_WORKER_OUT_OF_CPU' && (outcome.mb > GROWING_MB || outcome.messages.length === 0);
    if (wasCutShort && outcome.ms <= BUDGET_MS + OVERRUN_MS) outcome = await measure(call, LONG_BUDGET_MS);
    const { messages, error, budgetMs, ms, mb } = outcome;
    const report = `${label}: ${ms.toFixed()} ms, ${mb.toFixed()} MB, ${[...messages, error?.code ?? error ?? 'exited'].join(', ')}`;
    if (filter) console.log(report);
    const isMistake = messages[0] !== 'called' || (error && !/^ERR_WORKER_/.test(error.code));
    if (ms > budgetMs + OVERRUN_MS || mb > MOST_MB || isMistake) failures.push(report);
  }
  assert.strictEqual(failures.length, 0, failures.join('\n'));
}

const filter = process.argv[2] && RegExp(process.argv[2]);
checkEveryCall(filter).then(checkThatNoneIsMissing);
