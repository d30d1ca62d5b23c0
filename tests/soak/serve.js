// Tenants are redeployed, broken, killed and removed under load, and `mayfly serve` must not grow.
// Usage: node tests/soak/serve.js BUILD_FOLDER [SECONDS]. One server keeps its workers, and one has --fresh.
// With MAYFLY_TEST_MODE=tsan or asan, a sanitizer's first report ends the soak, and the gauges that it distorts are only shown.
'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { closeServer } = require('../harness/http');
const { Stage, app } = require('../serve/stage');

const isSanitized = /^[at]san$/.test(process.env.MAYFLY_TEST_MODE);
if (isSanitized) process.env.TSAN_OPTIONS = `halt_on_error=1 ${process.env.TSAN_OPTIONS ?? ''}`;

const SECONDS = Number(process.argv[3] ?? 600);
const STEADY_TENANTS = 8;
const ROUNDS_PER_DEPLOY = 8;
// No two versions have the same text, so each is compiled anew, and its code is kept until the process's cache of 64 MiB
// has no room for it. Their padding makes that come round in a few dozen deploys.
const PADDING = `/* ${'x'.repeat(isSanitized ? 0 : 2 ** 20)} */`;
const VERSIONS_TO_FILL_CACHE = 80;

const handler = async (request, env, ctx) => {
  const what = new URL(request.url).pathname;
  if (what === '/spin') for (;;);
  if (what === '/hoard') for (const all = []; ; ) all.push(new Array(1000).fill(0));
  if (what === '/hang') await fetch(`${env.UPSTREAM}/hang`);
  if (what === '/exit') process.exit();
  if (what === '/throw') throw new Error('on purpose');
  if (what === '/endless') return new Response(new ReadableStream({ pull: (out) => out.enqueue(new Uint8Array(10_000)) }));
  if (what === '/relay') return fetch(env.UPSTREAM, request);
  ctx.waitUntil(env.note(globalThis.hot()).then(console.log));
  return new Response(request.body);
};
// It has enough machine code that a leak of it would stand out from that of lib/, which gets hot bit by bit.
const HOT = `globalThis.hot = () => { let n = 0; for (let i = 0; i < 3000; i++) { ${'n = (n * 31 + i) % 65521; '.repeat(isSanitized ? 3 : 300)}} return n; };`;
let versionCount = 0;
const version = () => app(handler, `// version ${versionCount++}\n${HOT}\n${PADDING}`);

const configFor = (upstream) => `export default {
  env: { note: (text) => text, UPSTREAM: '${upstream}' },
  origins: ['${upstream}'],
  limits: { cpuMs: 30_000, timeoutMs: 120_000 },
  tenants: { victim: { limits: { cpuMs: 20, memoryMb: 8, timeoutMs: 50 } }, t0: { limits: { idleMs: 1 } } },
};`;

async function round(server, serial) {
  const body = 'x'.repeat([1, 1000, 100_000][serial % 3]);
  const steady = Array.from({ length: STEADY_TENANTS }, async (_, i) => {
    const options = { body, agent: serial % 2 ? server.agent : false };
    if (i > 0 || serial % 20 === 0) assert.equal(await server.text(`t${i}`, i === 2 ? '/relay' : '/', options), body);
  });
  const mischief = ['/spin', '/hoard', '/hang', '/exit', '/throw'][serial % 5];
  const killed = server.statusOf('victim', mischief).then((status) => assert(status >= 500));
  const left = server.open('t1', '/endless').end().response.then((response) => response.destroy());
  const guest = server.statusOf(`guest${Math.floor(serial / ROUNDS_PER_DEPLOY)}`);
  await Promise.all([...steady, killed, left, guest, server.exchange('nonsense\r\n'), server.admin('/metrics')]);
  server.sockets.clear();
  server.output.text = server.output.text.slice(-10_000); // enough for a sanitizer's report
}

function change(stage, serial) {
  stage.deploy({ [`t${1 + (serial % (STEADY_TENANTS - 1))}`]: serial > 0 && serial % 4 === 0 ? 'broken (' : version() });
  stage.deploy({ [`guest${serial}`]: version() });
  fs.rmSync(stage.path(`tenants/guest${serial - 1}`), { recursive: true, force: true });
}

async function fillCache(stage, servers) {
  for (let i = 0; i < VERSIONS_TO_FILL_CACHE; i++) {
    stage.deploy({ [`early${i}`]: version() });
    await Promise.all(servers.map((server) => server.text(`early${i}`)));
    fs.rmSync(stage.path(`tenants/early${i}`), { recursive: true });
  }
}

/** The pages that are in use in the file that holds machine code. */
function machineCodeKib(pid) {
  for (const fd of fs.readdirSync(`/proc/${pid}/fd`)) {
    try {
      if (fs.readlinkSync(`/proc/${pid}/fd/${fd}`).startsWith('/memfd:mayfly-code')) return fs.statSync(`/proc/${pid}/fd/${fd}`).blocks / 2;
    } catch (error) {
      if (error.code !== 'ENOENT') throw error; // a socket has closed meanwhile
    }
  }
  return 0;
}

// The slack is for what comes and goes with timing, such as helper threads and the free pages that are kept.
const gauges = [
  { name: 'resident KiB', slack: isSanitized ? Infinity : 16_384, read: (pid) => Number(/RssAnon:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) },
  { name: 'machine code KiB', slack: isSanitized ? Infinity : 512, least: 1, read: machineCodeKib },
  { name: 'mappings', slack: isSanitized ? Infinity : 24, read: (pid) => fs.readFileSync(`/proc/${pid}/maps`, 'utf8').split('\n').length - 1 },
  { name: 'descriptors', slack: 6, read: (pid) => fs.readdirSync(`/proc/${pid}/fd`).length },
];
const median = (numbers) => [...numbers].sort((a, b) => a - b)[numbers.length >> 1];

function report(name, samples) {
  gauges.forEach(({ name: what, slack, least = 0 }, index) => {
    const medians = samples.map((quarter) => median(quarter.map((values) => values[index])));
    const verdict = medians[3] < least ? ': UNUSED' : medians[3] <= medians[1] + slack ? '' : ': NOT FLAT';
    console.log(`${name}: ${what}, the median of each quarter: ${medians.join(', ')}${verdict}`);
    if (verdict) process.exitCode = 1;
  });
}

async function soak(stage) {
  const upstream = http.createServer((request, response) => request.url === '/hang' || request.pipe(response));
  await once(upstream.listen(0, '127.0.0.1'), 'listening');
  stage.cleanups.push(() => closeServer(upstream));
  const steady = Object.fromEntries(Array.from({ length: STEADY_TENANTS }, (_, i) => [`t${i}`, version()]));
  const kept = await stage.serve({ ...steady, victim: app(handler) }, configFor(`http://127.0.0.1:${upstream.address().port}`));
  const servers = { kept, fresh: await stage.start('--config=config.mjs', '--fresh', 'tenants') };
  if (!isSanitized) await fillCache(stage, Object.values(servers));

  const samples = { kept: [[], [], [], []], fresh: [[], [], [], []] }, start = process.uptime();
  const quarter = () => Math.floor((4 * (process.uptime() - start)) / SECONDS);
  let serial = 0;
  for (; quarter() < 4; serial++) {
    if (serial % ROUNDS_PER_DEPLOY === 0) change(stage, serial / ROUNDS_PER_DEPLOY);
    for (const [name, server] of Object.entries(servers)) {
      await round(server, serial);
      samples[name][quarter()]?.push(gauges.map(({ read }) => read(server.child.pid)));
    }
    await sleep(10);
  }
  console.log(`serve: ${serial} rounds and ${versionCount} versions in ${SECONDS} s`);
  await stage.finish();
  for (const name of Object.keys(servers)) report(name, samples[name]);
}

const stage = new Stage(path.resolve(process.argv[2], 'mayfly'));
soak(stage)
  .catch((error) => {
    console.log(error, ...stage.servers.map(({ log }) => log));
    process.exitCode = 1;
  })
  .finally(() => stage.dispose());
