// However a request is given up, its connection is closed, and a reader that is slow holds the server back.
import assert from 'node:assert';
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { PLAIN, SECURE, sleep, until } from '../common.mjs';

const isOpen = (state) => state.isOpen, isClosed = (state) => state.isOpen === false, isReason = (error) => error === 'reason';

await assert.rejects(fetch(PLAIN, { signal: AbortSignal.abort('reason') }), isReason);
await assert.rejects(fetch(`${PLAIN}/silent`, { signal: AbortSignal.timeout(20) }), { name: 'TimeoutError' });

for (const [name, origin] of Object.entries({ PLAIN, SECURE })) {
  let controller = new AbortController();
  const waiting = assert.rejects(fetch(`${origin}/silent?id=waiting${name}`, { signal: controller.signal }), isReason);
  await until(`waiting${name}`, isOpen);
  controller.abort('reason');
  await waiting;
  await until(`waiting${name}`, isClosed);

  controller = new AbortController();
  const reader = (await fetch(`${origin}/endless?id=reading${name}`, { signal: controller.signal })).body.getReader();
  await reader.read();
  await sleep(300);
  assert.ok((await until(`reading${name}`, isOpen)).sent < 2 ** 26);
  controller.abort('reason');
  await assert.rejects(reader.read(), isReason);
  await until(`reading${name}`, isClosed);

  await (await fetch(`${origin}/endless?id=cancelled${name}`)).body.cancel();
  await until(`cancelled${name}`, isClosed);

  const worker = new Worker(`fetch('${origin}/silent?id=ended${name}')`, { eval: true });
  await until(`ended${name}`, isOpen);
  worker.terminate();
  await once(worker, 'exit');
  await until(`ended${name}`, isClosed);
}

const { signal } = new AbortController();
await fetch(`${PLAIN}/endless?id=dropped`, { signal }).then(() => {});
await until('dropped', (state) => (gc(), isClosed(state)));

// A body that is never read does not keep the process alive.
globalThis.kept = await fetch(`${PLAIN}/endless`);
