// Scripts, breakpoints, frames and scopes.
'use strict';
const assert = require('node:assert/strict');
const { IDLE } = require('../program');

module.exports = {
  async 'scripts are announced with their URLs, and the library is not'(launch) {
    const mapped = '\ufeffmodule.exports = "é";\r\n//# sourceMappingURL=mapped.js.map';
    const source = "require('node:util').inspect(require('./a é#'));\neval('1 //# sourceURL=made.js');\ndebugger;";
    const program = await launch(source, { files: { 'a é#.js': mapped } });
    const client = await program.start();
    await client.walk('resume');
    const parsed = client.events.filter(({ method }) => method === 'Debugger.scriptParsed').map(({ params }) => params);
    assert.deepEqual(
      parsed.map(({ url, sourceMapURL, hasSourceURL, endLine }) => [url, sourceMapURL, hasSourceURL, endLine]),
      [
        [program.url, '', false, 2],
        [program.url.replace('main', 'a%20%C3%A9%23'), 'mapped.js.map', false, 1],
        ['made.js', '', true, 0],
      ],
    );
    const { scriptId } = parsed[0];
    assert.equal((await client.Debugger.getScriptSource({ scriptId })).scriptSource, source);
    const { result } = await client.Debugger.searchInContent({ scriptId, query: 'EVAL(' });
    assert.deepEqual(
      result.map(({ lineNumber }) => lineNumber),
      [1],
    );
    const { locations } = await client.Debugger.getPossibleBreakpoints({ start: { scriptId, lineNumber: 2 } });
    assert.deepEqual(locations[0], { scriptId, lineNumber: 2, columnNumber: 0 });
  },

  async 'what VS Code makes of an await at a breakpoint is answered with its promise'(launch) {
    const client = await (await launch('const n = 1;\ndebugger;')).start();
    await client.Debugger.resume();
    const [{ callFrameId }] = (await client.paused()).callFrames;
    const expression = '(async () => { return (await n); })()';
    const { result } = await client.Debugger.evaluateOnCallFrame({ callFrameId, expression, awaitPromise: true });
    assert.equal(result.subtype, 'promise');
  },

  async 'a breakpoint is set in a script that ran before the client came'(launch) {
    const source = `globalThis.f = function () {\n\n// blank\nreturn 1; // body\n};\nsetTimeout(() => { gc(); ${IDLE} });`;
    const program = await launch(source, { flag: '--inspect', flags: ['--expose-gc'] });
    await program.output.expect(/ready/);
    const client = await program.debug();
    const { locations, breakpointId } = await client.breakAt('blank');
    assert.deepEqual(
      locations.map(({ lineNumber }) => lineNumber),
      [program.lineOf('body')],
    );
    await assert.rejects(client.breakAt('blank'), /already exists/);
    const result = client.value('f()');
    assert.equal((await client.paused()).at, 'body');
    await client.Debugger.removeBreakpoint({ breakpointId });
    await client.Debugger.resume();
    assert.equal(await result, 1);
    await client.value('f(), done()');
  },

  async 'a loop that is running as machine code can be paused, read and changed'(launch) {
    const source = `function spin() {
      let goesOn = true, turns = 0, point;
      while (goesOn) {
        point = { half: ++turns / 2 };
        if (turns === 1e5) console.log('ready');
      }
      return turns === point.half * 2;
    }
    console.log('agrees: ' + spin());`;
    const program = await launch(source, { flag: '--inspect' });
    await program.output.expect(/ready/);
    const client = await program.debug();
    await client.Debugger.pause();
    const { callFrameId } = (await client.paused()).callFrames.find(({ functionName }) => functionName === 'spin');
    const expression = 'goesOn = false, turns >= 1e5 && turns - point.half * 2 <= 1';
    assert.equal((await client.Debugger.evaluateOnCallFrame({ callFrameId, expression })).result.value, true);
    await client.Debugger.resume();
    await program.output.expect(/agrees: true/);
  },

  async 'breakpoints have conditions, and can be switched off'(launch) {
    const program = await launch(
      'let sum = 0;\nfor (let i = 0; i < 9; i++) {\nsum += i; // add\n}\nsum++; // after\nsum++; // end',
    );
    const client = await program.debug();
    const lineNumber = program.lineOf('add');
    const { breakpointId, locations } = await client.Debugger.setBreakpointByUrl({
      urlRegex: 'main\\.js$',
      lineNumber,
      condition: 'i % 3 === 2',
    });
    assert.deepEqual(locations, []);
    await client.breakAt('add', { condition: 'missing.x' });
    await client.Runtime.runIfWaitingForDebugger();
    const { location } = await client.next(
      'Debugger.breakpointResolved',
      (event) => event.breakpointId === breakpointId,
    );
    await client.paused();
    for (const i of [2, 5]) {
      await client.walk('resume');
      assert.equal(await client.local('i'), i);
    }
    await client.Debugger.setBreakpointsActive({ active: false });
    await client.Debugger.continueToLocation({ location: { ...location, lineNumber: program.lineOf('after') } });
    assert.equal((await client.paused()).at, 'after');
    assert.equal(await client.local('sum'), 36);
  },

  async 'a script with a source map can be stopped before it runs'(launch) {
    const files = { 'out.mjs': 'globalThis.hasRun = true;\n//# sourceMappingURL=out.map' };
    const client = await (await launch("import('./out.mjs');", { files })).start();
    await client.Debugger.setInstrumentationBreakpoint({ instrumentation: 'beforeScriptWithSourceMapExecution' });
    await client.Debugger.resume();
    const { reason, data } = await client.paused();
    assert.deepEqual([reason, data.sourceMapURL], ['instrumentation', 'out.map']);
    assert.equal(await client.value('globalThis.hasRun'), undefined);
    await client.Debugger.resume();
    await client.next('Runtime.executionContextDestroyed');
    assert.equal(await client.value('hasRun'), true);
  },

  async 'frames have their scopes and receivers'(launch) {
    const source = `const top = 'module';
      function make(captured) {
        return { method(a, b = 2) {
          var v = captured + top;
          [0].forEach(() => {});
          { let inBlock = 3; debugger; let unset; }
        } };
      }
      make('c').method(1);`;
    const client = await (await launch(source, { name: 'main.mjs' })).start();
    await client.walk('resume');
    const [frame, caller] = client.frames;
    assert.deepEqual(
      [client.frames.length, frame.functionName, caller.functionName, frame.this.type],
      [2, 'method', '', 'object'],
    );
    assert.deepEqual(
      frame.scopeChain.map(({ type }) => type),
      ['block', 'local', 'closure', 'module', 'global'],
    );
    const [block, local, closure, module] = await Promise.all(
      frame.scopeChain.map(({ object }) => client.members(object)),
    );
    assert.deepEqual(
      [block, local, closure, module.top],
      [{ inBlock: 3, unset: undefined }, { a: 1, b: 2, v: 'cmodule' }, { captured: 'c' }, 'module'],
    );
    const { startLocation, endLocation } = frame.scopeChain[1];
    assert.deepEqual([startLocation.lineNumber, endLocation.lineNumber, endLocation.columnNumber], [2, 6, 9]);
    const assign = (scopeNumber, variableName, newValue) =>
      client.Debugger.setVariableValue({ ...frame, scopeNumber, variableName, newValue });
    await assign(2, 'captured', { value: { list: [1] } });
    await assign(1, 'a', { unserializableValue: '-5n' });
    assert.deepEqual(await client.local('[captured.list instanceof Array, `${a}`, typeof this.method]'), [
      true,
      '-5',
      'function',
    ]);
    await assert.rejects(assign(3, 'top', { value: 1 }), /constant/);
    await assert.rejects(assign(0, 'a', { value: 1 }), /no variable/);
    assert.equal(await client.local('typeof make', 1), 'function');
    await client.walk('stepOver');
    await assert.rejects(
      client.Debugger.evaluateOnCallFrame({ ...frame, expression: '1' }),
      /Could not find call frame/,
    );
    await assert.rejects(client.members(frame.scopeChain[0].object), /Could not find object/);
  },

  async 'two clients of one worker pause in turn'(launch) {
    const program = await launch('let x = 1;\ndebugger; // here');
    const first = await program.start();
    const second = await program.debug();
    assert.equal(await second.value('6 * 7'), 42);
    await assert.rejects(second.Debugger.resume(), /while paused/);
    assert.deepEqual(await first.walk('resume'), ['here']);
    await first.close();
    assert.equal((await second.paused()).at, 'here');
  },
};
