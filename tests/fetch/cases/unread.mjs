// Responses that are left unread hold up no other request, and take no memory that the cap does not count.
import assert from 'node:assert';
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { PLAIN, SECURE } from '../common.mjs';

const MIB = 2 ** 20;

async function inSandbox(megabytes, main, ...args) {
  const source = `(${main})(...${JSON.stringify(args)}).then((result) => require('worker_threads').parentPort.postMessage(result))`;
  const options = { eval: true, sandbox: true, network: { origins: [PLAIN, SECURE] }, resourceLimits: { maxOldGenerationSizeMb: megabytes } };
  return (await once(new Worker(source, options), 'message'))[0];
}

// More than may be under way at once.
const gatherThenRead = async (url) => {
  let total = 0;
  for (const response of await Promise.all(Array.from({ length: 70 }, () => fetch(url)))) total += (await response.bytes()).length;
  return total;
};
assert.strictEqual(await inSandbox(64, gatherThenRead, `${PLAIN}/sized?size=150000`), 70 * 150_000);

// Gives how much the worker was charged while the first response was unread, its size, and the connections of two more.
async function leaveOneUnread(origin, size) {
  const about = async () => (await fetch(`${origin}/about`)).text();
  const measure = async (response) => (await Array.fromAsync(response.body, (piece) => piece.length)).reduce((a, b) => a + b);
  const charge = () => (globalThis.gc?.(), process.memoryUsage().external);
  const first = await about(), unread = await fetch(`${origin}/sized?size=${size}`), before = charge();
  const second = await about();
  for (let tries = 0; tries < 500 && first === second && charge() < before + size / 2; tries++) await measure(await fetch(`${origin}/sized?size=500000`));
  return { isShared: first === second, isCharged: charge() >= before + size / 2, size: await measure(unread), isRefunded: charge() < before + size / 2 };
}
assert.deepStrictEqual(await leaveOneUnread(SECURE, 6 * MIB), { isShared: true, isCharged: true, size: 6 * MIB, isRefunded: true });
// Under a small cap it is held back at the server, on a connection of its own.
const { isShared, size } = await inSandbox(8, leaveOneUnread, SECURE, 12 * MIB);
assert.deepStrictEqual([isShared, size], [false, 12 * MIB]);
