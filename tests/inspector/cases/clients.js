// The same session in two stock clients.
'use strict';
const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { Transcript } = require('../program');

const SOURCE = `const log = console.log;
function* numbers() {
  let count = 1;
  count += 1; // in the generator
  yield count; // at the yield
  log('generator', count); // after the yield
}
async function later() {
  let text = 'before';
  await new Promise((resolve) => setTimeout(resolve, 1)); // at the await
  log('async', text); // after the await
}
for (const number of numbers()) log('yielded', number);
later();
`;

module.exports = {
  async 'chrome-remote-interface changes a local, and steps over a yield and an await'(launch) {
    const program = await launch(SOURCE);
    const client = await program.start();
    await client.breakAt('in the generator');
    await client.breakAt('at the await');
    assert.deepEqual(await client.walk('resume'), ['in the generator']);
    const [{ callFrameId, functionName, scopeChain }] = client.frames;
    assert.equal(functionName, 'numbers');
    assert.deepEqual(await client.members(scopeChain[0].object), { count: 1 });
    await client.Debugger.setVariableValue({
      callFrameId,
      scopeNumber: 0,
      variableName: 'count',
      newValue: { value: 41 },
    });
    assert.equal(await client.local('count'), 41);
    assert.deepEqual(await client.walk('stepOver', 'stepOver'), ['at the yield', 'after the yield']);
    await program.output.expect(/yielded 42/);
    assert.deepEqual(await client.walk('resume', 'stepOver'), ['at the await', 'after the await']);
    await client.local('text = "changed"');
    await client.Debugger.resume();
    await program.output.expect(/generator 42\nasync changed\n/);
  },

  async 'node inspect changes a local, and steps over a yield and an await'(launch) {
    const program = await launch(SOURCE);
    const child = spawn(process.execPath, ['inspect', `127.0.0.1:${program.address.port}`], { timeout: 90_000 });
    const output = new Transcript(child);
    const type = async (line, pattern) => {
      await output.expect(/debug> $/);
      child.stdin.write(`${line}\n`);
      await output.expect(pattern);
    };
    const pauseAt = (label) => new RegExp(`> ?${program.lineOf(label) + 1} .*// ${label}`);
    await output.expect(/Break on start in .*main\.js:1/);
    for (const label of ['in the generator', 'at the await'])
      await type(`setBreakpoint('main.js', ${program.lineOf(label) + 1})`, new RegExp(label));
    await type('cont', pauseAt('in the generator'));
    await type('exec count + 1000', /1001/);
    await type('exec count = 41', /41/);
    await type('next', pauseAt('at the yield'));
    await type('next', pauseAt('after the yield'));
    await type('backtrace', /#0 numbers .*main\.js:6/);
    await type('cont', pauseAt('at the await'));
    await type('next', pauseAt('after the await'));
    await type('exec text = "changed"', /changed/);
    await type('cont', /debug> /);
    await program.output.expect(/yielded 42\ngenerator 42\nasync changed\n/);
    child.stdin.end();
    assert.equal(await output.status, 0);
  },
};
