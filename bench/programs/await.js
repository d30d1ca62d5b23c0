// Usage: await.js plain | loaded | stored. Times `await` with no AsyncLocalStorage, with one that is unused, and inside one.
'use strict';
const COUNT = 5e6;
const [mode] = process.argv.slice(2);

async function time() {
  const start = performance.now();
  for (let i = 0; i < COUNT; i++) await i;
  console.log(`ns ${((performance.now() - start) * 1e6) / COUNT}`);
}

const storage = mode === 'plain' ? undefined : new (require('node:async_hooks').AsyncLocalStorage)();
if (mode === 'stored') storage?.run({}, time);
else time();
