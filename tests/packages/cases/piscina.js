'use strict';
const { Piscina } = require('piscina');

async function main() {
  const pool = new Piscina({ filename: __filename, minThreads: 2, maxThreads: 2 });
  console.log(await Promise.all([1, 2, 3, 4, 5].map((n) => pool.run(n))));
  await pool.run(-1).catch((error) => console.log(error.name, error.message));
  console.log(pool.completed, pool.histogram.runTime.max > 0);
  await pool.close();
}

module.exports = (n) => {
  if (n < 0) throw new RangeError('negative');
  return n * n;
};
if (!Piscina.isWorkerThread) main();
