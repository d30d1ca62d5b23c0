// Prints the processor time of one case, in microseconds. Usage: crypto.js NAME
'use strict';
const megabyte = new Uint8Array(1e6).fill(7);

/** @type {Record<string, {count: number, work: (i: number) => unknown}>} */
const cases = {
  subtle: { count: 200, work: () => crypto.subtle.digest('SHA-256', megabyte) },
  createHash: { count: 200, work: () => require('node:crypto').createHash('sha256').update(megabyte).digest() },
  url: { count: 5e5, work: (i) => new URL(`https://example.com/api/users/${i}?sort=name&page=2#top`).pathname },
};

async function main() {
  const { count, work } = cases[process.argv[2]];
  await work(0);
  const start = process.cpuUsage();
  for (let i = 0; i < count; i++) {
    const result = work(i);
    if (result instanceof Promise) await result;
  }
  const { user, system } = process.cpuUsage(start);
  console.log(`us ${(user + system) / count}`);
}
main();
