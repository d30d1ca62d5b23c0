// Things come and go, and the process must not grow. Usage: mayfly tests/soak/soak.js workers|sandbox [SECONDS]
// The first quarter of the time fills the caches. The second is then compared with the last.
// With MAYFLY_TEST_MODE=tsan or asan, a sanitizer's first report ends the soak, and only descriptors must stay flat:
// the sanitizer keeps memory of its own, and is too slow for the caches to fill.
'use strict';
const fs = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');

const isSanitized = /^[at]san$/.test(process.env.MAYFLY_TEST_MODE);
// For a process that the soak starts, whose standard error is seen only if it dies.
if (isSanitized) process.env.TSAN_OPTIONS = `halt_on_error=1 ${process.env.TSAN_OPTIONS ?? ''}`;
const { round, totals, pid, warmUp } = require(`./${process.argv[2]}`);

const SECONDS = Number(process.argv[3] ?? 600);
const SHARE_OF_A_CORE = 0.2;

const watched = (name) => `/proc/${pid?.() ?? 'self'}/${name}`;
const status = (name) => Number(new RegExp(`${name}:\\s*(\\d+)`).exec(fs.readFileSync(watched('status'), 'utf8'))[1]);

/** The pages that are in use in the file that holds machine code. */
function machineCodeKib() {
  const isCode = (link) => fs.existsSync(link) && fs.readlinkSync(link).startsWith('/memfd:mayfly-code');
  const link = fs.readdirSync(watched('fd')).map((fd) => watched(`fd/${fd}`)).find(isCode);
  return link ? fs.statSync(link).blocks / 2 : 0;
}

// The slack is for what comes and goes with timing, such as a helper thread and its stack.
const gauges = [
  { name: 'resident KiB', slack: isSanitized ? Infinity : 1024, read: () => status('RssAnon') },
  { name: 'machine code KiB', slack: isSanitized ? Infinity : 256, read: machineCodeKib },
  { name: 'mappings', slack: isSanitized ? Infinity : 6, read: () => fs.readFileSync(watched('maps'), 'utf8').split('\n').length - 1 },
  { name: 'descriptors', slack: 0, read: () => fs.readdirSync(watched('fd')).length },
];

const median = (numbers) => [...numbers].sort((a, b) => a - b)[numbers.length >> 1];
const cpuMs = () => Object.values(process.cpuUsage()).reduce((a, b) => a + b) / 1000;

async function main() {
  if (!isSanitized) await warmUp?.();
  const quarters = [[], [], [], []], start = process.uptime(), cpuAtStart = cpuMs();
  const elapsed = () => process.uptime() - start;
  for (let serial = 0, sampledAt = 0; elapsed() < SECONDS; serial++) {
    await round(serial);
    await sleep(Math.max(1, (cpuMs() - cpuAtStart) / SHARE_OF_A_CORE - elapsed() * 1000));
    if (elapsed() - sampledAt < SECONDS / 200) continue;
    sampledAt = elapsed();
    quarters[Math.floor((4 * sampledAt) / SECONDS)]?.push(gauges.map((gauge) => gauge.read()));
  }

  console.log(`${Object.entries(totals).map(([name, count]) => `${count} ${name}`).join(', ')} in ${SECONDS} s`);
  let isFlat = true;
  gauges.forEach(({ name, slack }, index) => {
    const medians = quarters.map((samples) => median(samples.map((sample) => sample[index])));
    const holds = medians[3] <= medians[1] + slack;
    console.log(`${name}, the median of each quarter: ${medians.join(', ')}${holds ? '' : ': NOT FLAT'}`);
    isFlat &&= holds;
  });
  if (warmUp && machineCodeKib() === 0) throw new Error('Nothing has been compiled to machine code');
  process.exitCode = isFlat ? 0 : 1;
}

process.exitCode = 1;
main();
