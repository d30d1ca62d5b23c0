// Runs each workload on a build with assertions, once for each request for each resource, which is refused: first that
// one alone, and then all from it on. Usage: node tests/faults/run.js BUILD_FOLDER [STEP [FILE]], to try only every
// STEPth malloc, and only that workload.
'use strict';
const path = require('node:path');
const { run } = require('../harness/process');

const [build, step = '1', chosen = ''] = process.argv.slice(2);
// A sample of the second is `thinning` times as sparse, to save time.
const WORKLOADS = [
  { file: 'main.js', expected: '200 env output 0 42 19 7 workload\n', thinning: 1 },
  { file: 'loading.js', expected: 'named original.txt:9 variable 42 ± 09:00:00\n', thinning: 3 },
];
const UNREACHED = 'mayfly: the fault was not reached\n';
const CLEAN_ERROR = /out of memory|system has (refused|no room)|no stack to run on|ERR_WORKER_(OUT_OF_MEMORY|INIT_FAILED)|ENOMEM|EAGAIN|allocation failed/;

function isClean({ status, stdout, stderr }, expected) {
  if (/Sanitizer|runtime error/.test(stderr)) return false;
  return status === 0 ? stdout === expected : (status === 1 || status === 134) && CLEAN_ERROR.test(stderr);
}

async function refuseEach({ file, expected, thinning }, kind, suffix) {
  const stride = kind === 'malloc' && step !== '1' ? Number(step) * thinning : 1;
  for (let count = 0; ; count++) {
    const fault = `${kind}:${1 + count * stride}${suffix}`;
    const env = { ...process.env, MAYFLY_FAULT: fault };
    const outcome = await run(path.resolve(build, 'mayfly'), [path.join(__dirname, 'fixtures', file)], { env, timeout: 30_000 });
    const isLast = outcome.stderr.includes(UNREACHED);
    if (!isClean(outcome, expected) || (isLast && outcome.status !== 0)) {
      console.log(`FAIL MAYFLY_FAULT=${fault} ${file}: status ${outcome.status}\n${outcome.stdout}${outcome.stderr.slice(0, 3000)}`);
      process.exitCode = 1;
    }
    if (count === 10_000) throw new Error('This build does not inject faults: it needs MAYFLY_ASSERTS');
    if (isLast) return count;
  }
}

(async () => {
  for (const kind of ['malloc', 'mmap', 'mprotect', 'thread']) {
    for (const workload of WORKLOADS.filter(({ file }) => file.includes(chosen))) {
      const [once, lasting] = await Promise.all([refuseEach(workload, kind, ''), refuseEach(workload, kind, '+')]);
      console.log(`faults: ${once + lasting} runs of ${workload.file} with a failed ${kind}`);
    }
  }
})();
