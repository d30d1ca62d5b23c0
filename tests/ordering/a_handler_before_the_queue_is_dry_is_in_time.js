// A rejection is unhandled only once the microtasks have all run.
const rejected = Array.from({ length: 200 }, (_, i) => Promise.reject(i));
(async () => {
  for (let i = 0; i < 50; i++) await null;
  const results = await Promise.allSettled(rejected);
  console.log(results.length, results.at(-1).reason);
  await new Promise((resolve) => setTimeout(resolve, 1));
  console.log('still running');
})();
// expect: 200 199
// expect: still running
