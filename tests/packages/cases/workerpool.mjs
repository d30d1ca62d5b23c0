import workerpool from 'workerpool';

const pool = workerpool.pool({ maxWorkers: 2 });
console.log(await Promise.all([1, 2, 3].map((n) => pool.exec((a, b) => a * b, [n, 7]))));
await pool.exec(() => Promise.reject(new RangeError('from the worker'))).catch((error) => console.log(error.message));
await pool.exec(() => { for (;;); }).timeout(50).catch((error) => console.log(error.name));
await pool.terminate();
