// Tenants are redeployed, broken, killed and removed under load, and `mayfly serve` must not grow.
// Usage: node tests/soak/serve.js BUILD_FOLDER [SECONDS]. One server keeps its workers, and one has --fresh.
'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { Stage, app } = require('../serve/stage');

const SECONDS = Number(process.argv[3] ?? 600);
const STEADY_TENANTS = 8;

const handler = async (request, env, ctx) => {
  const what = new URL(request.url).pathname;
  if (what === '/spin') for (;;);
  if (what === '/hoard') for (const all = []; ; ) all.push(new Array(1000).fill(0));
  if (what === '/hang') await new Promise(() => {});
  if (what === '/exit') process.exit();
  if (what === '/throw') throw new Error('on purpose');
  if (what === '/endless') return new Response(new ReadableStream({ pull: (out) => out.enqueue(new Uint8Array(10_000)) }));
  ctx.waitUntil(env.note(what).then(console.log));
  return new Response(request.body);
};
// Few enough texts that the cache of compiled code fills in the first quarter.
const version = (serial) => app(handler, `// version ${serial % 5}`);
const CONFIG = `export default {
  env: { note: (text) => text },
  tenants: { victim: { limits: { cpuMs: 20, memoryMb: 4, timeoutMs: 50 } }, t0: { limits: { idleMs: 1 } } },
};`;

async function round(server, serial) {
  const body = 'x'.repeat([1, 1000, 100_000][serial % 3]);
  const steady = Array.from({ length: STEADY_TENANTS }, async (_, i) => {
    if (i > 0 || serial % 20 === 0) assert.equal(await server.text(`t${i}`, '/', { body, agent: serial % 2 ? server.agent : false }), body);
  });
  const mischief = ['/spin', '/hoard', '/hang', '/exit', '/throw'][serial % 5];
  const killed = server.statusOf('victim', mischief).then((status) => assert(status >= 500));
  const left = server.open('t1', '/endless').end().response.then((response) => response.destroy());
  await Promise.all([...steady, killed, left, server.statusOf(`guest${(serial >> 4) % 1000}`), server.exchange('nonsense\r\n')]);
  server.sockets.clear();
  server.output.text = '';
}

function change(stage, serial) {
  stage.deploy({ [`t${1 + (serial % (STEADY_TENANTS - 1))}`]: serial > 0 && serial % 4 === 0 ? 'broken (' : version(serial) });
  stage.deploy({ [`guest${serial % 1000}`]: version(serial) });
  fs.rmSync(stage.path(`tenants/guest${(serial + 999) % 1000}`), { recursive: true, force: true });
}

// The slack is for what comes and goes with timing, such as helper threads and the free pages that are kept.
const gauges = [
  { name: 'resident KiB', slack: 8192, read: (pid) => Number(/RssAnon:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) },
  { name: 'mappings', slack: 24, read: (pid) => fs.readFileSync(`/proc/${pid}/maps`, 'utf8').split('\n').length - 1 },
  { name: 'descriptors', slack: 4, read: (pid) => fs.readdirSync(`/proc/${pid}/fd`).length },
];
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

async function soak(stage) {
  const tenants = Object.fromEntries(['victim', ...Array.from({ length: STEADY_TENANTS }, (_, i) => `t${i}`)].map((name) => [name, version(0)]));
  const servers = { kept: await stage.serve(tenants, CONFIG), fresh: await stage.start('--config=config.mjs', '--fresh', 'tenants') };
  const samples = [];
  let serial = 0;
  for (; process.uptime() < SECONDS; serial++) {
    if (serial % 16 === 0) change(stage, serial >> 4);
    for (const [name, server] of Object.entries(servers)) {
      await round(server, serial);
      samples.push({ name, quarter: Math.floor((4 * process.uptime()) / SECONDS), values: gauges.map(({ read }) => read(server.child.pid)) });
    }
    await sleep(10);
  }
  console.log(`serve: ${serial} rounds and ${serial >> 4} deploys in ${SECONDS} s`);
  await stage.finish();
  for (const name of Object.keys(servers)) {
    gauges.forEach((gauge, index) => {
      const medians = [0, 1, 2, 3].map((quarter) => median(samples.filter((each) => each.name === name && each.quarter === quarter).map(({ values }) => values[index])));
      const holds = medians[3] <= medians[1] + gauge.slack;
      console.log(`${name}: ${gauge.name}, the median of each quarter: ${medians.join(', ')}${holds ? '' : ': NOT FLAT'}`);
      if (!holds) process.exitCode = 1;
    });
  }
}

const stage = new Stage(path.resolve(process.argv[2], 'mayfly'));
soak(stage)
  .catch((error) => {
    console.log(error, ...stage.servers.map(({ log }) => log));
    process.exitCode = 1;
  })
  .finally(() => stage.dispose());
