// The benchmarks of workers.
'use strict';
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { findProgram, format, heading, measure, row, scratchFile } = require('./measure');

const built = (name) => path.join(__dirname, '../build', name);
const script = path.join(__dirname, 'programs/workers.js');
const host = built('mayfly-bench-host');
const times = (a, b) => (a === undefined ? undefined : `${format(a / b)}x`);

function jobs() {
  heading('Start a Worker, load a library, answer one request, end (a second)', 'Library', 'Mayfly', 'Node', 'Ratio');
  for (const [label, kind, count] of [['mustache, 25 KB', 'small', 20000], ["marked, the demo's job", 'marked', 4000]]) {
    const own = measure([built('mayfly'), script, kind, String(count)]).per_s;
    const node = measure([findProgram('node'), script, kind, '100']).per_s;
    row(label, own, node, times(own, node));
  }
}

function messages() {
  heading('Message round trip (µs)', 'Placement', 'Mayfly', 'Node', 'Ratio');
  for (const [label, prefix, carriers] of [['pinned to one core', ['taskset', '-c', '0'], 1], ['two carriers', [], 2]]) {
    const own = measure([...prefix, built('mayfly'), `--carriers=${carriers}`, script, 'round-trip', '300000']).us;
    const node = measure([...prefix, findProgram('node'), script, 'round-trip', '30000']).us;
    row(label, own, node, times(node, own));
  }
}

/** Undefined unless QuickJS's header and library are installed beside qjs. */
function buildPeerHost() {
  const prefix = path.join(findProgram('qjs') ?? '/', '../..');
  const library = path.join(prefix, 'lib/quickjs/libquickjs.a');
  if (!fs.existsSync(library)) return undefined;
  const output = scratchFile('quickjs-host', '');
  const source = path.join(__dirname, 'hosts/quickjs_host.c');
  execFileSync('cc', ['-O2', '-I', path.join(prefix, 'include/quickjs'), source, library, '-lm', '-ldl', '-pthread', '-o', output]);
  fs.chmodSync(output, 0o755);
  return output;
}

function embedding() {
  const library = require.resolve('mustache');
  const peerHost = buildPeerHost();
  const own = measure([host, 'costs', library]);
  const peer = peerHost && measure([peerHost, library]);
  heading('Through the C API, on one core', 'Work', 'Mayfly', 'QuickJS', 'Ratio');
  const labels = { job_us: 'The main job, µs', empty_us: 'Empty worker, µs', realm_us: 'New realm, µs', realm_kib: 'New realm, KiB' };
  for (const [name, label] of Object.entries(labels)) row(label, own[name], peer?.[name], times(peer?.[name], own[name]));
}

function crowds() {
  heading('Crowds of workers', 'Workers', 'Count', 'KiB each', 'µs to start each', 'CPU µs outside the kernel', 'CPU ms in an idle second', 'MiB left after they end');
  const kinds = [['idle, C API', host, 'idle'], ['idle Workers', built('mayfly'), script, 'idle'], ['in Atomics.wait', built('mayfly'), script, 'parked']];
  for (const [label, ...command] of kinds) {
    for (const count of [10000, 100000]) {
      const result = measure([...command, String(count)], { runs: 1 });
      row(label, count, result.kib, result.start_us, result.user_us, result.cpu_ms, result.left_mib);
    }
  }
}

function fairness() {
  heading('Fairness', 'Figure', 'Mayfly');
  const latency = measure([host, 'latency'], { runs: 1 });
  row('Answer beside 100 spinners, median ms', latency.p50_ms);
  row('Answer beside 100 spinners, 99th percentile ms', latency.p99_ms);
  row('A new worker beside 100 new spinners, 99th percentile ms', measure([host, 'newcomer'], { runs: 1 }).p99_ms);
  row('A sleep of 1 ms beside 1,000 workers busy from timers, 99th percentile ms', measure([host, 'sleeper'], { runs: 1 }).p99_ms);
  const overload = measure([host, 'overload'], { runs: 1 });
  row('A new worker beside 300 whose short timer callbacks fill the machine, 99th percentile ms', overload.p99_ms);
  row('CPU time of a group of 100 spinners over a group of one', measure([host, 'groups'], { runs: 1 }).ratio);
  row('Slowest terminate() in a long operation, ms', measure([host, 'terminate'], { runs: 1 }).worst_ms);
  row('Work of two carriers over one', measure([host, 'scaling'], { runs: 1 }).speedup);
}

module.exports = { jobs, messages, embedding, crowds, fairness };
