// A request that is given up while it is connecting leaves no socket behind, and no charge against the memory cap.
import assert from 'node:assert';
import { readdirSync, statSync } from 'node:fs';
import { DEAF, PLAIN, echo } from '../common.mjs';

const isSocket = (fd) => statSync(`/proc/self/fd/${fd}`, { throwIfNoEntry: false })?.isSocket();
const giveUp = () => assert.rejects(fetch(DEAF, { signal: AbortSignal.timeout(20) }), { name: 'TimeoutError' });

async function usageAfter(rounds) {
  for (let i = 0; i < rounds; i++) await Promise.all(Array.from({ length: 10 }, giveUp));
  await echo(`${PLAIN}/echo`);
  globalThis.gc();
  return { bytes: process.memoryUsage().external, sockets: readdirSync('/proc/self/fd').filter(isSocket).length };
}

const before = await usageAfter(1), after = await usageAfter(20);
assert.ok(after.bytes - before.bytes < 2 ** 20, `${after.bytes - before.bytes} more bytes are charged`);
assert.strictEqual(after.sockets, before.sockets);
