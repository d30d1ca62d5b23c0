// The process, spoken to without a client.
'use strict';
const assert = require('node:assert');
const { spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { test } = require('../common');

const mayfly = process.env.MAYFLY_COMMAND;
const limits = { cpuMs: null, timeoutMs: null, setupMs: null };
const call = (id, method, params) => JSON.stringify({ jsonrpc: '2.0', id, method, params });

/** Sends the lines, ends the input, and gives what has come back. */
function exchange(lines, [program, ...args] = [mayfly, 'sandbox']) {
  const input = Buffer.concat(lines.flatMap((line) => [Buffer.from(line), Buffer.from('\n')]));
  const { status, stdout, stderr } = spawnSync(program, args, { input, encoding: 'utf8', maxBuffer: Infinity });
  return { status, stderr, responses: stdout.split('\n').slice(0, -1).map((line) => JSON.parse(line)) };
}

test('requests may be sent ahead, and are finished after the input has ended', () => {
  const { status, responses } = exchange([
    call(1, 'create', { limits }),
    call('two', 'session'),
    '',
    call(3, 'run', { session: 1, source: 'var a = input; await new Promise((resolve) => setTimeout(resolve, 5))', input: { $mayfly: 'bigint', value: '0x10' } }),
    `${call(4, 'run', { session: 1, source: 'console.log("é"); [a]' })}\r`,
    call(5, 'run', { session: 1, source: 'throw 1' }),
  ]);
  assert.strictEqual(status, 0);
  assert.deepStrictEqual(responses, [
    { jsonrpc: '2.0', id: 1, result: { output: '' } },
    { jsonrpc: '2.0', id: 'two', result: { session: 1 } },
    { jsonrpc: '2.0', id: 3, result: { output: '' } },
    { jsonrpc: '2.0', id: 4, result: { value: [{ $mayfly: 'bigint', value: '0x10' }], output: 'é\n' } },
    { jsonrpc: '2.0', id: 5, error: { code: 1, message: '1', data: { code: 'threw', name: 'Error', stack: 'Error: 1\n    at snippet.js:1:1', output: '' } } },
  ]);
});

test('shared objects, cycles and holes come back as they were sent', () => {
  const tag = ($mayfly, value) => ({ $mayfly, value });
  const input = tag('graph', [[tag('ref', 0), tag('ref', 0), tag('Array', [2, [['1', 5]]])], [{ self: tag('ref', 0) }]]);
  const { responses } = exchange([call(1, 'create', { limits }), call(2, 'run', { source: 'input', input })]);
  assert.deepStrictEqual(responses[1].result.value, input);
});

test('a malformed request gets an error, and the next is served', () => {
  const beforeCreate = [
    ['{', null, -32700],
    ['{"a":1} x', null, -32700],
    [Buffer.from([0x22, 0xff, 0x22]), null, -32700],
    ['['.repeat(1e5), null, -32700],
    ['[]', null, -32600],
    ['{"jsonrpc":"2.0","id":{},"method":"run"}', null, -32600],
    ['{"id":1,"method":"run"}', 1, -32600],
    ['{"jsonrpc":"2.0","method":1}', null, -32600],
    [call(2, 'absent'), 2, -32601],
    [call(3, 'create', []), 3, -32602],
    [call(4, 'create', { modules: [1] }), 4, -32602],
    [call(4, 'create', { tools: ['t'.repeat(1001)] }), 4, -32602],
    [call('i'.repeat(255), 'create'), null, -32600],
    [call(5, 'create', { modules: ['absent'] }), 5, 3],
    [call(6, 'run', { source: '1' }), 6, 2],
  ];
  const afterCreate = [
    [call(8, 'create'), 8, 2],
    [call(9, 'run'), 9, -32602],
    [call(10, 'run', { source: '1', limits: { cpuMs: -1 } }), 10, -32602],
    [call(11, 'run', { source: '1', session: 9 }), 11, 2],
    [call(12, 'abort'), 12, -32602],
  ];
  const unanswered = [call(undefined, 'absent'), call(undefined, 'run', { source: '1' }), call(undefined, 'abort', { run: 99 }), '{"jsonrpc":"2.0","id":"1-1","result":1}'];
  const examples = [...beforeCreate, [call(7, 'create', { limits, tools: ['t'.repeat(1000)] }), 7, undefined], ...afterCreate, [call(13, 'run', { source: '1', input: { $mayfly: 'absent' } }), 13, 1]];
  const { status, responses } = exchange([...examples.map(([line]) => line), ...unanswered]);
  assert.strictEqual(status, 0);
  assert.deepStrictEqual(responses.map(({ id, error }) => [id, error?.code]), examples.map(([, id, code]) => [id, code]));
});

test('an id is refused while it is in use', () => {
  const { responses } = exchange([call(1, 'create', { limits }), call(2, 'run', { source: 'for (;;);' }), call(2, 'run', { source: '1' }), call(undefined, 'abort', { run: 2 })]);
  assert.deepStrictEqual(responses.slice(1).map(({ error }) => error.data?.code ?? error.code), [-32600, 'aborted']);
});

test('the kernel refuses it a file outside its packages, a program and the network', () => {
  const files = ['node_modules/counter/index.js', 'node_modules/@scope/adder/index.js', 'secret.js', 'node_modules/unlisted/index.js', 'node_modules/counter/link.js'];
  for (const file of files) fs.accessSync(file, fs.constants.R_OK | fs.constants.W_OK);
  const { responses } = exchange([call(0, 'create', { modules: ['counter'], limits }), ...files.map((file) => call(file, 'probe', { file }))]);
  const refusals = { confined: true, write: 'EPERM', program: 'EPERM', socket: 'EPERM' };
  assert.deepStrictEqual(responses.slice(1).map(({ result }) => result), ['allowed', 'allowed', 'EACCES', 'EACCES', 'EACCES'].map((read) => ({ ...refusals, read })));
});

test('with a network, the kernel refuses it the ports of other origins', () => {
  const { LISTED, UNLISTED } = process.env;
  const probes = [LISTED, UNLISTED].map((origin) => call(origin, 'probe', { file: 'secret.js', port: Number(new URL(origin).port) }));
  const [, listed, unlisted] = exchange([call(0, 'create', { network: { origins: [LISTED] }, limits }), ...probes]).responses;
  assert.deepStrictEqual(listed.result, { confined: true, read: 'EACCES', write: 'EPERM', program: 'EPERM', socket: 'allowed' });
  const [major, minor] = os.release().split('.').map(Number);
  if (major * 100 + minor >= 607) assert.strictEqual(unlisted.result.socket, 'EACCES');
});

test('where the kernel cannot confine it, it says so and needs a flag', () => {
  const onOldKernel = [path.join(path.dirname(mayfly), 'tests/without-confinement'), mayfly, 'sandbox'];
  const lines = [call(0, 'create', { modules: ['counter'], setup: '', limits }), call(1, 'probe', { file: 'secret.js' }), call(2, 'run', { source: 'require("./secret.js")' })];
  const refused = exchange([], onOldKernel);
  assert.strictEqual(refused.status, 78);
  assert.match(refused.stderr, /Landlock is not available[^]*--allow-unconfined/);

  const { status, stderr, responses } = exchange(lines, [...onOldKernel, '--allow-unconfined']);
  assert.strictEqual(status, 0, stderr);
  assert.match(stderr, /cannot confine/);
  assert.deepStrictEqual(responses[1].result, { confined: false, read: 'allowed', write: 'allowed', program: 'allowed', socket: 'allowed' });
  assert.strictEqual(responses[2].error.data.code, 'denied');
});

test('it ends when its client has gone, whatever is running', async () => {
  const child = spawn(mayfly, ['sandbox'], { stdio: ['pipe', 'pipe', 'inherit'] });
  child.stdin.write(`${call(0, 'create', { limits })}\n${call(1, 'run', { source: 'for (;;);' })}\n`);
  await once(child.stdout, 'data');
  child.stdout.destroy();
  child.stdin.end();
  assert.deepStrictEqual(await once(child, 'exit'), [0, null]);
});
