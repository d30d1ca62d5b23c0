// For the cases: the sandbox under test, with limits that a slow machine does not reach.
'use strict';
const assert = require('node:assert');

const isModule = 'mayfly' in process.versions;
const { Sandbox, SandboxError } = require(isModule ? 'mayfly:sandbox' : (process.env.SANDBOX_CLIENT ?? '../../clients/node'));

const AMPLE_MS = 100_000;
const tests = [], open = [];

/** It is closed when the test ends. */
async function create(options = {}) {
  const sandbox = await Sandbox.create({ ...options, limits: { cpuMs: AMPLE_MS, timeoutMs: AMPLE_MS, setupMs: AMPLE_MS, ...options.limits } });
  open.push(sandbox);
  return sandbox;
}

const valueOf = async (runner, source, options) => (await runner.run(source, options)).value;

/** Gives the error, having checked its class, its code and any of its other properties. */
async function failure(running, code, expected = {}) {
  const error = await running.then((result) => assert.fail(`it has succeeded, with ${require('node:util').inspect(result)}`), (thrown) => thrown);
  assert.ok(error instanceof SandboxError, error);
  assert.throws(() => { throw error; }, { code, ...expected });
  return error;
}

/** A tool that never answers, and a promise for its first call. */
function latch() {
  let arrive;
  const reached = new Promise((resolve) => (arrive = resolve));
  return { reached, tool: () => new Promise(() => arrive()) };
}

const test = (name, body) => tests.push({ name, body });

process.exitCode = 1;
setImmediate(async () => {
  for (const { name, body } of tests) {
    try {
      await body();
    } catch (error) {
      console.error(`${name}:`, error);
      process.exit(1);
    }
    await Promise.all(open.splice(0).map((sandbox) => sandbox.close()));
  }
  process.exitCode = 0;
});

module.exports = { Sandbox, create, failure, isModule, latch, test, valueOf };
