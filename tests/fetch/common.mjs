import assert from 'node:assert';

export const { PLAIN, OTHER, CLOSED, DEAF, SECURE, MISNAMED, UNKNOWN } = process.env;
export const echo = async (url, init) => (await fetch(url, init)).json();
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const rejectsWithCause = (promise, code) =>
  assert.rejects(promise, (error) => {
    assert.strictEqual(error.name, 'TypeError');
    assert.match(error.cause.code, code);
    return true;
  });

/** Waits for the server's account of the request with that `id` to pass a test. */
export async function until(id, passes) {
  for (let tries = 0; tries < 2000; tries++) {
    const state = await echo(`${PLAIN}/watch?id=${id}`);
    if (passes(state)) return state;
    await sleep(10);
  }
  assert.fail(`${id} never came to ${passes}`);
}
