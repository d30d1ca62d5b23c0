// Injects faults into `mayfly serve`, on a build with assertions. Usage:
// node tests/faults/serve/run.js BUILD_FOLDER [STEP] [REGEXP], to try only every STEPth malloc and poll.
//  - A process is started and drained once for each request for each resource, which is refused: that one alone, or all from it on.
//  - In one process, each piece of work meets each such refusal, and is stopped at each of its polls (src/node/serve/faults.c).
// An answer must be right or a plain failure. The tenant must then recover, and the server must drain with nothing left open.
'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const path = require('node:path');
const readline = require('node:readline');
const { setTimeout: sleep } = require('node:timers/promises');
const { closeServer } = require('../../harness/http');
const { checkAll } = require('../../harness/process');
const { Stage, app, until } = require('../../serve/stage');

const [build, step = '1', filter = ''] = process.argv.slice(2);
const PATIENCE_MS = 60_000;
const SETTLING_MS = 150; // the server leaves files alone that have changed within 100 ms
const RESOURCES = ['malloc', 'mmap', 'mprotect', 'thread'].flatMap((kind) => [kind, `${kind}+`]);
const CLEAN_END = /out of memory|system has refused|no stack to run on|ENOMEM|EAGAIN|allocation failed/i;
const LONG_BODY = 'x'.repeat(70_000);

const handler = async (request, env, ctx) => {
  if (request.url.endsWith('/stream')) return new Response(request.body);
  if (request.url.endsWith('/relay')) return fetch(env.UPSTREAM, request);
  if (request.url.endsWith('/throw')) throw new Error('on purpose');
  ctx.waitUntil(new Promise((done) => setTimeout(done)));
  console.log(word);
  return new Response(`${word} ${await env.echo(await request.text())}`);
};
const word = undefined; // the tenant has its own

/** Two releases of one app, for links to lead to. Their files are never changed, so no check waits for them to settle. */
async function prepare(stage) {
  const upstream = http.createServer((request, response) => request.pipe(response));
  await once(upstream.listen(0, '127.0.0.1'), 'listening');
  stage.cleanups.push(() => closeServer(upstream));
  const origin = `http://127.0.0.1:${upstream.address().port}`;
  for (const release of ['one', 'two']) {
    stage.write({
      [`${release}/package.json`]: '{ "main": "app.mjs" }',
      [`${release}/app.mjs`]: app(handler, "import { word } from './word.ts';"),
      [`${release}/word.ts`]: `export const word: string = '${release}';`,
    });
  }
  const limits = '{ cpuMs: 60_000, timeoutMs: 600_000, loadCpuMs: 60_000, logBytesPerSecond: 1e9 }';
  stage.write({ 'config.mjs': `export default { env: { echo: (text) => text, UPSTREAM: '${origin}' }, origins: ['${origin}'], limits: ${limits} };` });
  fs.mkdirSync(stage.path('tenants'));
  link(stage, 'a', 'one');
  await sleep(SETTLING_MS);
}

function link(stage, tenant, release) {
  fs.symlinkSync(stage.path(release), stage.path('link'));
  fs.renameSync(stage.path('link'), stage.path(`tenants/${tenant}`));
}

/** Returns whether the request got the answer. If it did not, it must have failed in a way that its client can tell. */
async function gets(answer, server, tenant, target, options) {
  const { status, text } = await server.ask(tenant, target, { agent: false, ...options }).catch(() => ({ status: 500 }));
  if (status < 500) assert.match(`${status} ${text}`, answer);
  return status < 500;
}
const greets = (server, tenant) => gets(/^200 (one|two) hi$/, server, tenant, '/', { body: 'hi' });
const echoes = (server, target) => gets(/^200 x{70000}$/, server, 'a', target, { body: LONG_BODY, headers: { 'transfer-encoding': 'chunked' } });

/** Each has the polls at which it can be stopped, and does its work once. It returns whether that went well. */
const works = {
  load: {
    polls: ['load'],
    async run({ stage, server, serial }) {
      link(stage, `t${serial}`, 'one');
      const isWell = await greets(server, `t${serial}`);
      fs.rmSync(stage.path(`tenants/t${serial}`));
      return isWell;
    },
  },
  reload: {
    polls: ['load'],
    async run({ stage, server, serial, command }) {
      link(stage, 'a', serial % 2 ? 'one' : 'two');
      await command('check');
      return greets(server, 'a');
    },
    isMended: async ({ server }) => (await server.metric('mayfly_tenant_broken{tenant="a"}').catch(() => 1)) === 0,
  },
  request: { polls: ['request', 'cut'], run: ({ server }) => greets(server, 'a') },
  stream: { polls: ['request', 'cut'], run: ({ server }) => echoes(server, '/stream') },
  relay: { polls: ['request', 'cut'], run: ({ server }) => echoes(server, '/relay') },
  failure: { polls: ['request', 'cut'], run: async ({ server }) => !(await gets(/^$/, server, 'a', '/throw')) },
  metrics: { polls: [], run: ({ server }) => gets(/^200 # HELP[^]*dropped_log_entries_total\{.*\n$/, server, 'admin', '/metrics', { port: server.metricsPort }) },
};

const nameFault = (kind, count) => kind.replace(/\+?$/, `:${1 + count * (/^(mmap|mprotect|thread)/.test(kind) ? 1 : Number(step))}$&`);

function patiently(promise, what) {
  let timer;
  const impatience = new Promise((_, reject) => (timer = setTimeout(() => reject(new Error('it has hung')), PATIENCE_MS)));
  return Promise.race([promise, impatience]).catch((error) => assert.fail(`${what}: ${error.stack}`)).finally(() => clearTimeout(timer));
}

/** A server that takes faults from its input, and has done `work` once. */
class Victim {
  serial = 0;
  hasDied = false;

  static async start(stage, work, flags) {
    stage.spawnOptions = { env: { ...process.env, MAYFLY_FAULT: 'stdin' }, stdio: ['pipe', 'pipe', 'pipe', 'pipe'] };
    const server = await stage.start('--config=config.mjs', ...flags, 'tenants');
    const answers = readline.createInterface({ input: server.child.stdio[3] })[Symbol.asyncIterator]();
    server.child.stdin.on('error', () => {});
    const victim = Object.assign(new Victim(), { stage, server, work, answers });
    await victim.recover();
    assert(await victim.run());
    return victim;
  }

  command = async (line) => {
    this.server.child.stdin.write(`${line}\n`);
    const { value, done } = await this.answers.next();
    this.hasDied ||= done;
    return value;
  };

  run() {
    this.serial++;
    return this.work.run(this);
  }

  /** A reload that has failed is mended by the next. */
  recover() {
    const { work } = this, isMended = async () => !work.isMended || (await work.isMended(this)) || (await this.run(), await this.command('end'), false);
    return until(async () => (await this.command('end'), this.hasDied) || ((await greets(this.server, 'a')) && isMended()));
  }

  /** Returns whether it has struck. */
  async suffer(fault) {
    await this.command(fault);
    const isWell = await this.run(), hasStruck = (await this.command('end')) !== 'unreached';
    assert(isWell || hasStruck, 'it failed with no fault');
    await this.recover();
    // The worker that runs the config file may be the one that is refused, and the process cannot outlive that.
    if (this.hasDied) assert(RESOURCES.includes(fault.replace(/:\d+/, '')) && (await hasEndedCleanly(this.server)), 'the server has died');
    this.server.output.text = this.server.output.text.slice(-20_000);
    return hasStruck;
  }
}

async function hasEndedCleanly(server) {
  const status = await server.status;
  return (status === 0 || ([1, 9, 134].includes(status) && CLEAN_END.test(server.log))) && !/Sanitizer|runtime error|Assertion/.test(server.log);
}

async function sweepWork(stage, work, flags) {
  let victim = await Victim.start(stage, work, flags);
  const counts = [];
  for (const kind of [...work.polls, ...RESOURCES]) {
    let count = 0;
    for (; await patiently(victim.suffer(nameFault(kind, count)), nameFault(kind, count)); count++) {
      if (victim.hasDied) victim = await Victim.start(stage, work, flags);
    }
    counts.push(`${count} ${kind}`);
  }
  victim.server.child.stdin.end();
  await patiently(victim.server.stop(), 'the drain');
  return counts.join(', ');
}

async function sweepStart(stage, kind) {
  for (let count = 0; ; count++) {
    stage.servers.length = 0;
    stage.spawnOptions = { env: { ...process.env, MAYFLY_FAULT: nameFault(kind, count) } };
    const starting = stage.start('--config=config.mjs', 'tenants'), [server] = stage.servers;
    // Under a fault, the lines that say where it listens may be dropped.
    const nudge = setInterval(() => !server.metricsPort && hasSignalHandler(server.child.pid) && server.child.kill('SIGTERM'), 500);
    // Threads and mappings are asked for only by the first requests, and are few.
    const work = () => kind.startsWith('malloc') || greets(server, 'a').then(() => echoes(server, '/relay')).then(() => works.metrics.run({ server }));
    const working = starting.then(work, () => {}).finally(() => server.child.kill('SIGTERM'));
    const isClean = await patiently(hasEndedCleanly(server), nameFault(kind, count)).finally(() => clearInterval(nudge));
    await working;
    assert(isClean, `${nameFault(kind, count)}: status ${await server.status}`);
    if (server.log.includes('the fault was not reached')) return `${count} runs`;
  }
}

function hasSignalHandler(pid) {
  const SIGTERM_BIT = 1n << 14n;
  return fs.existsSync(`/proc/${pid}`) && (BigInt(`0x${/SigCgt:\s*(\w+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1]}`) & SIGTERM_BIT) !== 0n;
}

const sweeps = new Map([
  ...Object.entries(works).flatMap(([name, work]) => [[], ['--fresh']].map((flags) => [[name, ...flags].join(' '), (stage) => sweepWork(stage, work, flags)])),
  ...RESOURCES.map((kind) => [`start ${kind}`, (stage) => sweepStart(stage, kind)]),
]);

checkAll('serve faults', [...sweeps.keys()].filter((name) => new RegExp(filter).test(name)), async (name) => {
  const stage = new Stage(path.resolve(build, 'mayfly'));
  try {
    await prepare(stage);
    return void console.log(`${name}: ${await sweeps.get(name)(stage)}`);
  } catch (error) {
    const log = stage.servers.at(-1)?.log ?? '', report = log.search(/==ERROR|runtime error|Assertion/);
    return `${error.stack.slice(0, 700)}\n${report < 0 ? log.replace(/.*Removed.*\n/g, '').slice(-2000) : log.slice(report)}`;
  } finally {
    stage.dispose();
  }
});
