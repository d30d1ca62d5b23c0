// Injects faults into mayfly:sandbox and `mayfly sandbox`, on a build with assertions. Usage:
// node tests/faults/sandbox/run.js BUILD_FOLDER [STEP] [REGEXP], to try only every STEPth malloc and poll.
//  - A process is run once for each request for each resource, which is refused: that one alone, or all from it on.
//  - In one process, each piece of work is stopped at each of its polls in turn.
// The process is not confined, since the leak checker could not run in it.
'use strict';
const assert = require('node:assert');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const readline = require('node:readline');
const { checkAll, run } = require('../../harness/process');
const { writeProject } = require('../../sandbox/surroundings');
const { decode, encode } = require('../../../clients/node/wire');
const { stopAtEachPoll, useEverything } = require('./workload');

const [build, step = '1', filter = ''] = process.argv.slice(2);
const mayfly = path.resolve(build, 'mayfly');
const cwd = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'mayfly-faults-')));
const UNREACHED = 'mayfly: the fault was not reached\n';
const CLEAN_END = /out of memory|system has refused|no stack to run on|ENOMEM|EAGAIN|allocation failed/i;

/** A client that ends the process by ending its input, and so lets it check for leaks. */
function connect(child, tools) {
  const pending = new Map();
  let lastId = 0;
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const request = (method, params) => new Promise((resolve, reject) => send({ id: (pending.set(++lastId, { resolve, reject }), lastId), method, params }));
  child.stdin.on('error', () => {});
  readline.createInterface({ input: child.stdout }).on('line', async (line) => {
    const { id, method, params, result, error } = JSON.parse(line);
    if (method === 'tool') return send({ id, ...(await tools[params.name](...decode(params.arguments)).then((value) => ({ result: encode(value) }), ({ message }) => ({ error: { code: 1, message } }))) });
    const { resolve, reject } = pending.get(id);
    pending.delete(id);
    return error ? reject(Object.assign(new Error(error.message), { code: error.data?.code })) : resolve(result);
  });
  const runIn = (session) => async (source, { input, limits } = {}) => {
    const { value, output } = await request('run', { source, input: encode(input), limits, session });
    return { value: decode(value), output };
  };
  return async function create(options) {
    await request('create', { ...options, tools: Object.keys(tools) });
    const session = async () => {
      const number = await request('session', {});
      return { run: runIn(number.session), close: () => request('closeSession', number) };
    };
    return { run: runIn(undefined), session, close() {} };
  };
}

/** Each gives { status, stdout, stderr }, having called one of workload.js's functions. */
const hosts = {
  module: (work, env) => run(mayfly, [path.join(__dirname, 'workload.js'), work.name, step], { cwd, env, timeout: 0 }),

  async process(work, env) {
    const child = spawn(path.resolve(build, 'tests/without-confinement'), [mayfly, 'sandbox', '--allow-unconfined'], { cwd, env });
    let stderr = '';
    child.stderr.on('data', (text) => (stderr += text));
    const closed = once(child, 'close');
    const stdout = await Promise.race([work((options) => connect(child, options.tools)(options), Number(step)), closed.then(() => '')]).catch((error) => `${error.stack}`);
    child.stdin.end();
    const [code, signal] = await closed;
    return { status: signal ?? code, stdout, stderr };
  },
};

function checkEnd({ status, stdout, stderr }, wanted) {
  const isClean = status === 0 ? wanted.test(stdout) : (status === 1 || status === 134) && CLEAN_END.test(stderr) && !/Assertion/.test(stderr);
  assert.ok(isClean && !/Sanitizer|runtime error/.test(stderr), `status ${status}\n${stdout}${stderr}`);
}

async function refuseEach(host, kind, suffix) {
  for (let count = 0; count < 20_000; count++) {
    const fault = `${kind}:${1 + count * (kind === 'malloc' ? Number(step) : 1)}${suffix}`;
    const outcome = await hosts[host](useEverything, { ...process.env, MAYFLY_FAULT: fault });
    const isLast = outcome.stderr.includes(UNREACHED);
    assert.doesNotThrow(() => checkEnd(outcome, isLast ? /^0 refusals/ : /^\d+ refusals/), `MAYFLY_FAULT=${fault}`);
    if (isLast) return `${count} runs`;
  }
  throw new Error('This build does not inject faults: it needs MAYFLY_ASSERTS');
}

async function stopEach(host) {
  const outcome = await hosts[host](stopAtEachPoll, process.env);
  assert.strictEqual(outcome.status, 0, outcome.stderr);
  checkEnd(outcome, /^\d+ /);
  return outcome.stdout.trim();
}

const sweeps = new Map(Object.keys(hosts).flatMap((host) => [
  [`${host} polls`, () => stopEach(host)],
  ...['malloc', 'mmap', 'mprotect', 'thread'].flatMap((kind) => ['', '+'].map((suffix) => [`${host} ${kind}${suffix}`, () => refuseEach(host, kind, suffix)])),
]));

writeProject(cwd);
checkAll('sandbox faults', [...sweeps.keys()].filter((name) => new RegExp(filter).test(name)), (name) =>
  sweeps.get(name)().then((summary) => console.log(`${name}: ${summary}`), (error) => error.message),
).then(() => fs.rmSync(cwd, { recursive: true }));
