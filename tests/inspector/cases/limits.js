// The limits of docs/debugging.md: past each, the reply is cut short or refused, and the session goes on.
'use strict';
const assert = require('node:assert/strict');
const { IDLE } = require('../program');

/** A case that gets a client of an idle program with a memory cap. */
const whileIdle = (check) => async (launch) => {
  const program = await launch(IDLE, { flag: '--inspect', flags: ['--max-old-space-size=128'] });
  await program.output.expect(/ready/);
  const client = await program.debug();
  client.remote = async (expression, more) => (await client.Runtime.evaluate({ expression, ...more })).result;
  await check(client);
  await client.value('done()');
};

module.exports = {
  'a reply has a limited number of values': whileIdle(async (client) => {
    const nested = (depth) => `Array.from({ length: ${depth} }).reduce((inner) => [inner], 0)`;
    assert.equal((await client.value(nested(199))).flat(Infinity).length, 1);
    await assert.rejects(client.value(nested(202)), /too long/);
    await assert.rejects(client.value('Array(1_000_001).fill(0)'), /returned by value/);
    await assert.rejects(client.members(await client.remote('Array(100_001).fill(0)')), /too many|too large|more than/i);
  }),

  'a preview is cut short': whileIdle(async (client) => {
    const previewOf = async (expression) => (await client.remote(expression, { generatePreview: true })).preview;
    for (const [make, limit] of [
      [(size) => `({ ...Array(${size}).fill(0) })`, 5],
      [(size) => `Array(${size}).fill(0)`, 100],
      [(size) => `new Set(Array(${size}).keys())`, 5],
    ]) {
      for (const size of [limit, limit + 1]) {
        const { overflow, properties, entries = properties } = await previewOf(make(size));
        assert.deepEqual([entries.length, overflow], [limit, size > limit], make(size));
      }
    }
    assert.equal((await previewOf("['x'.repeat(1000)]")).properties[0].value.length, 100);
  }),

  'a deep stack is cut short': whileIdle(async (client) => {
    await client.value('globalThis.deep = (n, last) => (n > 0 ? deep(n - 1, last) + 1 : last()), 0');
    for (const [method, limit] of [['log', 10], ['trace', 200]]) {
      await client.value(`deep(300, () => console.${method}(1))`);
      assert.equal((await client.next('Runtime.consoleAPICalled')).stackTrace.callFrames.length, limit);
    }
    const evaluation = client.value('deep(1100, () => { debugger; return 0; })');
    assert.equal((await client.paused()).callFrames.length, 1000);
    await client.Debugger.resume();
    assert.equal(await evaluation, 1100);
  }),

  'a long script gives its first places for breakpoints': whileIdle(async (client) => {
    await client.value(`globalThis.long = () => {\n${'long();\n'.repeat(1100)}}; 0\n//# sourceURL=long.js`);
    const { scriptId } = await client.next('Debugger.scriptParsed', ({ url }) => url === 'long.js');
    const { locations } = await client.Debugger.getPossibleBreakpoints({ start: { scriptId, lineNumber: 1 } });
    assert.deepEqual([locations.length, locations[0].lineNumber], [1000, 1]);
  }),

  'a pattern that takes too long matches nothing': whileIdle(async (client) => {
    await client.value(`globalThis.kept = () => 1, 0\n//# sourceURL=${'a'.repeat(60)}.js`);
    const { locations } = await client.Debugger.setBreakpointByUrl({ urlRegex: '^(a|a)*(a*)\\2$', lineNumber: 0 });
    assert.deepEqual(locations, []);
  }),

  'only the objects of the latest console messages can be opened': whileIdle(async (client) => {
    await client.value('for (let i = 0; i <= 1000; i++) console.log({ i });');
    const [oldest, next] = client.events.filter(({ method }) => method === 'Runtime.consoleAPICalled').map(({ params }) => params.args[0]);
    await assert.rejects(client.members(oldest), /Could not find object/);
    assert.equal((await client.members(next)).i, 1);
  }),
};
