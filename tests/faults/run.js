// Runs fixtures/main.js on a build with assertions, once for each request for each resource, which is refused: first that
// one alone, and then all from it on. Usage: node tests/faults/run.js BUILD_FOLDER [STEP], to try only every STEPth malloc.
'use strict';
const path = require('node:path');
const { run } = require('../harness/process');

const [build, step = '1'] = process.argv.slice(2);
const EXPECTED = '200 env output 0 42 19 7 workload\n';
const UNREACHED = 'mayfly: the fault was not reached\n';
const CLEAN_ERROR = /out of memory|system has refused|no stack to run on|ERR_WORKER_(OUT_OF_MEMORY|INIT_FAILED)|ENOMEM|EAGAIN|allocation failed/;

function isClean({ status, stdout, stderr }) {
  if (/Sanitizer|runtime error/.test(stderr)) return false;
  return status === 0 ? stdout === EXPECTED : (status === 1 || status === 134) && CLEAN_ERROR.test(stderr);
}

async function refuseEach(kind, suffix) {
  for (let count = 0; ; count++) {
    const fault = `${kind}:${1 + count * (kind === 'malloc' ? Number(step) : 1)}${suffix}`;
    const env = { ...process.env, MAYFLY_FAULT: fault };
    const outcome = await run(path.resolve(build, 'mayfly'), [path.join(__dirname, 'fixtures/main.js')], { env, timeout: 30_000 });
    const isLast = outcome.stderr.includes(UNREACHED);
    if (!isClean(outcome) || (isLast && outcome.status !== 0)) {
      console.log(`FAIL MAYFLY_FAULT=${fault}: status ${outcome.status}\n${outcome.stdout}${outcome.stderr.slice(0, 3000)}`);
      process.exitCode = 1;
    }
    if (count === 10_000) throw new Error('This build does not inject faults: it needs MAYFLY_ASSERTS');
    if (isLast) return count;
  }
}

(async () => {
  for (const kind of ['malloc', 'mmap', 'mprotect', 'thread']) {
    const [once, lasting] = await Promise.all([refuseEach(kind, ''), refuseEach(kind, '+')]);
    console.log(`faults: ${once + lasting} runs with a failed ${kind}`);
  }
})();
