import { isMainThread } from 'node:worker_threads';
import Tinypool from 'tinypool';

export default (n) => n * n;
export const fail = () => Promise.reject(new RangeError('from the worker'));

if (isMainThread) {
  const pool = new Tinypool({ filename: import.meta.url, minThreads: 2, maxThreads: 2 });
  console.log(await Promise.all([1, 2, 3, 4, 5].map((n) => pool.run(n))));
  await pool.run(0, { name: 'fail' }).catch((error) => console.log(error.name, error.message));
  await pool.destroy();
}
