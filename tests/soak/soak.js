// Things come and go, and the process must not grow. Usage: mayfly tests/soak/soak.js workers|sandbox [SECONDS]
// The first quarter of the time fills the caches. The second is then compared with the last.
'use strict';
const fs = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');
const { round, totals, pid } = require(`./${process.argv[2]}`);

const SECONDS = Number(process.argv[3] ?? 600);
const SHARE_OF_A_CORE = 0.2;

const watched = (name) => `/proc/${pid?.() ?? 'self'}/${name}`;
const status = (name) => Number(new RegExp(`${name}:\\s*(\\d+)`).exec(fs.readFileSync(watched('status'), 'utf8'))[1]);
// The slack is for what comes and goes with timing, such as a helper thread and its stack.
const gauges = [
  { name: 'resident KiB', slack: 1024, read: () => status('RssAnon') },
  { name: 'mappings', slack: 6, read: () => fs.readFileSync(watched('maps'), 'utf8').split('\n').length - 1 },
  { name: 'descriptors', slack: 0, read: () => fs.readdirSync(watched('fd')).length },
];

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const cpuMs = () => Object.values(process.cpuUsage()).reduce((a, b) => a + b) / 1000;

async function main() {
  const quarters = [[], [], [], []];
  for (let serial = 0, sampledAt = 0; process.uptime() < SECONDS; serial++) {
    await round(serial);
    await sleep(Math.max(1, cpuMs() / SHARE_OF_A_CORE - process.uptime() * 1000));
    if (process.uptime() - sampledAt < SECONDS / 200) continue;
    sampledAt = process.uptime();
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
  process.exitCode = isFlat ? 0 : 1;
}

process.exitCode = 1;
main();
