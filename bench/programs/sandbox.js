// Times runs of snippets, one after another and 1,000 at once. Usage: sandbox.js mayfly|quickjs, on Node or on mayfly.
'use strict';
const fs = require('node:fs');
const path = require('node:path');

/** @typedef {(source: string, input: number) => Promise<unknown>} Run */

const folder = path.join(__dirname, '..');
const tools = { double: async (/** @type {number} */ n) => n * 2 };

/** @param {boolean} hasLodash @returns {Promise<Run>} */
async function openMayfly(hasLodash) {
  /** @type {typeof import('../../clients/node')} */
  const { Sandbox } = require('mayfly' in process.versions ? 'mayfly:sandbox' : '../../clients/node');
  const sandbox = await Sandbox.create({ tools, cwd: folder, ...(hasLodash && { modules: ['lodash'], setup: 'const _ = require("lodash"); _.sum([1])' }) });
  return async (source, input) => (await sandbox.run(source, { input })).value;
}

/** Each run gets a new runtime, with a cap and a deadline, in this process. @param {boolean} hasLodash @returns {Promise<Run>} */
async function openQuickJs(hasLodash) {
  const { getQuickJS, shouldInterruptAfterDeadline } = require(require.resolve('quickjs-emscripten'));
  const engine = await getQuickJS();
  const lodash = hasLodash && fs.readFileSync(require.resolve('lodash/lodash.min.js'), 'utf8');
  return async (source, input) => {
    const context = engine.newContext();
    context.runtime.setMemoryLimit(128 << 20);
    context.runtime.setInterruptHandler(shouldInterruptAfterDeadline(Date.now() + 10_000));
    context.newNumber(input).consume((/** @type {object} */ handle) => context.setProp(context.global, 'input', handle));
    if (lodash) context.unwrapResult(context.evalCode(lodash)).dispose();
    const value = context.unwrapResult(context.evalCode(source)).consume(context.dump);
    context.dispose();
    return value;
  };
}

/** Prints the microseconds that each takes. Every source is new, as an agent's are. @param {string} name @param {Run} run @param {string} source @param {number} atOnce */
async function time(name, run, source, atOnce) {
  let serial = 0;
  async function once() {
    const input = ++serial;
    if ((await run(`${source} // ${input}`, input)) !== input * 2) throw new Error(`${source} has given a wrong value`);
  }
  /** @param {number} milliseconds @returns {Promise<number>} */
  async function repeatFor(milliseconds) {
    const start = performance.now(), first = serial;
    while (performance.now() - start < milliseconds) await (atOnce === 1 ? once() : Promise.all(Array.from({ length: atOnce }, once)));
    return ((performance.now() - start) * 1000) / (serial - first);
  }
  await repeatFor(300);
  console.log(name, await repeatFor(1000));
}

async function main() {
  const open = process.argv[2] === 'mayfly' ? openMayfly : openQuickJs;
  const start = performance.now();
  const bare = await open(false);
  console.log('create_us', (performance.now() - start) * 1000);
  await time('trivial_us', bare, 'input * 2', 1);
  await time('lodash_us', await open(true), '_.sum([input, input])', 1);
  if (open !== openMayfly) return;
  await time('tool_us', bare, 'await tools.double(input)', 1);
  await time('crowd_us', bare, 'await tools.double(input)', 1000);
}

main();
