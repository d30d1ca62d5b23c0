// More workers than there are drivers wait at once, on no more threads than a few do, and each has its own connection.
import assert from 'node:assert';
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { statistics } from 'mayfly:runtime';
import { PLAIN, SECURE, until } from '../common.mjs';

const start = (source) => new Worker(source, { eval: true, sandbox: true, network: { origins: [PLAIN, SECURE] } });

async function threadsWith(count, name) {
  const workers = Array.from({ length: count }, (_, i) => start(`fetch('${PLAIN}/silent?id=${name}${i}')`));
  for (let i = 0; i < count; i++) await until(`${name}${i}`, (state) => state.isOpen);
  const { threads } = statistics();
  await Promise.all(workers.map((worker) => worker.terminate()));
  return threads;
}
const few = await threadsWith(10, 'few');
assert.ok((await threadsWith(150, 'many')) <= few + 1); // the sweeper may have started since

const twice = `(async () => { const about = async () => (await fetch('${SECURE}/about')).text();
  require('worker_threads').parentPort.postMessage([await about(), await about()]) })()`;
const answers = (await Promise.all(Array.from({ length: 80 }, () => once(start(twice), 'message')))).map(([pair]) => pair);
assert.ok(answers.every(([first, second]) => first === second));
assert.strictEqual(new Set(answers.flat()).size, answers.length);

const queued = `Promise.all(Array.from({ length: 200 }, async () => (await fetch('${PLAIN}/echo')).json()))
  .then((all) => require('worker_threads').parentPort.postMessage(all.length))`;
assert.deepStrictEqual(await once(start(queued), 'message'), [200]);
