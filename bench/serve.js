// The benchmarks of `mayfly serve`, beside workerd, with one Hono app. Each server has one core, and wrk another.
'use strict';
const { execFileSync, spawn, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { format, heading, median, row, scratchFile } = require('./measure');

/** @typedef {{url: string, pid: number}} Server */

const mayfly = path.join(__dirname, '../build/mayfly');
const workerd = path.join(__dirname, 'node_modules/@cloudflare/workerd-linux-64/bin/workerd');
const SECONDS = Number(process.env.SERVE_SECONDS ?? 5);
const TENANTS = Number(process.env.SERVE_TENANTS ?? 10_000);
const WORKERD_TENANTS = 500; // ten thousand would take 20 GiB
const TARGET = '/users/42?fields=name';
const APP = `import { Hono } from 'hono';
const app = new Hono();
app.get('/', (c) => c.text('Hello'));
app.get('/users/:id', (c) => c.json({ id: c.req.param('id'), fields: c.req.query('fields') }));
app.post('/users', async (c) => c.json(await c.req.json(), 201));
export default app;
`;

/** @param {number} ms */
const sleep = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
/** @param {string} name @param {number | 'self'} pid */
const statusOf = (name, pid) => new RegExp(`${name}:\\s*(\\S+)`).exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? '';
const cpus = statusOf('Cpus_allowed_list', 'self').split(/[,-]/);
const [SERVER_CPU, CLIENT_CPU] = [cpus[0], cpus[cpus.length - 1]];
const scratch = path.dirname(scratchFile('serve', ''));

/** The files of Hono that the app loads, as paths below node_modules. */
function honoFiles() {
  const found = new Set(['hono/dist/index.js']);
  for (const file of found) {
    const text = fs.readFileSync(path.join(__dirname, 'node_modules', file), 'utf8');
    for (const [, specifier] of text.matchAll(/^(?:import|export) .*?"(\.[^"]+)";$/gm)) found.add(path.join(file, '..', specifier));
  }
  return [...found];
}

/** Gives each tenant the app, and its own node_modules. Those are hard links, to spare the disk. @param {string[]} names */
function layOut(names) {
  const files = ['hono/package.json', ...honoFiles()], master = path.join(scratch, 'master'), root = path.join(scratch, 'tenants');
  const folders = [...new Set(files.map((file) => path.dirname(file)))];
  if (!fs.existsSync(master)) for (const file of files) fs.cpSync(path.join(__dirname, 'node_modules', file), path.join(master, file));
  for (const name of names.filter((each) => !fs.existsSync(path.join(root, each)))) {
    for (const folder of folders) fs.mkdirSync(path.join(root, name, 'node_modules', folder), { recursive: true });
    for (const file of files) fs.linkSync(path.join(master, file), path.join(root, name, 'node_modules', file));
    fs.writeFileSync(path.join(root, name, 'index.mjs'), APP);
  }
  return root;
}

/** @template T @param {string[]} command @param {(server: Server) => T} use @returns {T} */
function withServer(command, use) {
  const log = scratchFile('server.log', ''), fd = fs.openSync(log, 'w');
  const child = spawn('taskset', ['-c', SERVER_CPU, ...command], { stdio: ['ignore', fd, fd, fd] });
  try {
    for (let tries = 0; tries < 1000; tries++, sleep(20)) {
      const port = /(?:Listening on .*:|"port":)(\d+)/.exec(fs.readFileSync(log, 'utf8'))?.[1];
      if (port) return use({ url: `http://127.0.0.1:${port}`, pid: Number(child.pid) });
    }
    throw new Error(`${command[0]} did not start:\n${fs.readFileSync(log, 'utf8')}`);
  } finally {
    child.kill('SIGKILL');
    fs.closeSync(fd);
  }
}

/** @param {string[]} args */
const mayflyServing = (...args) => [mayfly, 'serve', '--port=0', '--carriers=1', ...args];

/** With a `loading` expression, a front worker passes each request to the isolate that it gives. @param {string} [loading] */
function workerdServing(loading) {
  const app = { 'index.js': APP.replace("'hono'", "'./hono/dist/index.js'") };
  const sources = { ...app, ...Object.fromEntries(honoFiles().map((file) => [file, fs.readFileSync(path.join(__dirname, 'node_modules', file), 'utf8')])) };
  const code = JSON.stringify({ compatibilityDate: '2026-01-01', mainModule: 'index.js', modules: sources, globalOutbound: null });
  const front = { 'front.js': `const code = ${code}; export default { fetch: (request, env) => ${loading}.getEntrypoint().fetch(request) };` };
  const modules = Object.entries(loading ? front : sources).map(([name, text], i) => `(name = "${name}", esModule = embed "${path.basename(scratchFile(`module${i}.js`, text))}")`);
  const config = `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [(name = "main", worker = (compatibilityDate = "2026-01-01", modules = [${modules}],
        bindings = [${loading ? '(name = "LOADER", workerLoader = ())' : ''}]))],
      sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")]);`;
  return [workerd, 'serve', '--experimental', '--control-fd=3', scratchFile('workerd.capnp', config)];
}

const REPORT = `function done(summary, latency)
  local errors = summary.errors
  io.write(string.format("report %f %f %f %d\\n", summary.requests / summary.duration * 1e6, latency:percentile(50) / 1000,
    latency:percentile(99) / 1000, errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end`;

/** @param {Server} server @param {{connections: number, seconds: number, script?: string}} load */
const wrkCommand = ({ url }, { connections, seconds, script = '' }) => [
  ...['-c', CLIENT_CPU, 'wrk', '-t1', `-c${connections}`, `-d${seconds}s`, '--timeout=60s', '-H', 'Host: t0.example'],
  ...['-s', scratchFile(`wrk-${connections}.lua`, `${script}\n${REPORT}`), url + TARGET],
];

/** @param {Parameters<typeof wrkCommand>} args */
function wrk(...args) {
  const output = execFileSync('taskset', wrkCommand(...args), { encoding: 'utf8' });
  const [rate, medianMs, tailMs, failures] = (/^report (.*)/m.exec(output)?.[1] ?? '').split(' ').map(Number);
  if (failures !== 0) throw new Error(`Some requests failed:\n${output}`);
  return { rate, medianMs, tailMs };
}

/** @param {string[]} command @param {number} connections */
const rateOf = (command, connections) =>
  withServer(command, (server) => {
    wrk(server, { connections, seconds: 2 }); // to warm up
    return median(Array.from({ length: Number(process.env.RUNS ?? 3) }, () => wrk(server, { connections, seconds: SECONDS }).rate));
  });

/** The growth of its resident memory, in KiB a tenant, once `count` have each answered and gone idle. @param {string[]} command @param {number} count */
const memoryOf = (command, count) =>
  withServer(command, ({ url, pid }) => {
    const before = Number(statusOf('VmRSS', pid));
    const requests = Array.from({ length: count }, (_, i) => `url = ${url}${TARGET}\nheader = "Host: t${i}.example"\nnoproxy = *\n`).join('next\n');
    const { stdout } = spawnSync('curl', ['-sS', '--parallel', '--parallel-max', '8', '-K', scratchFile('requests', requests)], { encoding: 'utf8' });
    if (stdout !== '{"id":"42","fields":"name"}'.repeat(count)) throw new Error(`Some tenants did not answer: ${stdout.slice(-200)}`);
    sleep(3000);
    return (Number(statusOf('VmRSS', pid)) - before) / count;
  });

function serving() {
  const root = layOut(['t0']);
  heading('A Hono app on one core', 'Work', 'Mayfly', 'workerd', 'Mayfly / workerd');
  /** @type {(label: string, ours: number, theirs: number) => void} */
  const compare = (label, ours, theirs) => row(label, ours, theirs, ours / theirs);
  compare('Requests a second', rateOf(mayflyServing(root), 64), rateOf(workerdServing(), 64));
  compare('The same with a new fork, or isolate, for each', rateOf(mayflyServing('--fresh', root), 16), rateOf(workerdServing('env.LOADER.get(null, () => code)'), 16));
}

function tenants() {
  const root = layOut(Array.from({ length: TENANTS }, (_, i) => `t${i}`));
  const ours = memoryOf(mayflyServing(root), TENANTS);
  const theirs = memoryOf(workerdServing("env.LOADER.get(request.headers.get('host'), () => code)"), WORKERD_TENANTS);
  heading('Tenants that each have a copy of that app, and have answered (KiB each)', `Mayfly, of ${format(TENANTS)}`, `workerd, of ${WORKERD_TENANTS}`, 'workerd / Mayfly');
  row(ours, theirs, theirs / ours);
}

const MISCHIEF = [
  'for (;;);',
  'for (const all = []; ; ) all.push({ text: `${all.length}`.repeat(20) });',
  "for (;;) console.log('flood '.repeat(50));",
];

function neighbours() {
  const root = layOut(['t0']), COUNT = 100;
  for (let i = 0; i < COUNT; i++) {
    fs.mkdirSync(path.join(root, `bad${i}`), { recursive: true });
    fs.writeFileSync(path.join(root, `bad${i}/index.mjs`), `export default { fetch() { ${MISCHIEF[i % MISCHIEF.length]} } };`);
  }
  const config = scratchFile('neighbours.json', JSON.stringify({ limits: { memoryMb: 16, cpuMs: 50 } }));
  heading('A tenant that gets 100 requests a second, on one core (ms)', 'Others that spin, hoard memory or flood the log', 'Median', '99th percentile');
  withServer(mayflyServing(`--config=${config}`, root), (server) => {
    const paced = { connections: 1, seconds: 3 * SECONDS, script: 'function delay() return 10 end' };
    wrk(server, { connections: 2, seconds: 1 });
    const alone = wrk(server, { ...paced, seconds: SECONDS });
    row(0, alone.medianMs, alone.tailMs);
    // With three requests out for each, all of them always have one.
    const script = `local n = 0; function request() n = n + 1; return wrk.format(nil, nil, { Host = "bad" .. n % ${COUNT} }) end`;
    const noise = spawn('taskset', wrkCommand(server, { connections: 3 * COUNT, seconds: paced.seconds + 10, script }), { stdio: 'ignore' });
    try {
      sleep(2000);
      const crowded = wrk(server, paced);
      row(COUNT, crowded.medianMs, crowded.tailMs);
    } finally {
      noise.kill('SIGKILL');
    }
  });
}

module.exports = { serving, tenants, neighbours };
