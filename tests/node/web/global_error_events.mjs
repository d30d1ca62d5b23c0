// The global object's listeners hear of an unhandled error first, and the host only if they do not prevent that.
/* global self, addEventListener, reportError */
import assert from 'node:assert';

const log = [];
const turn = () => new Promise((resolve) => setTimeout(resolve, 1));
async function expectLog(action, expected) {
  setImmediate(action);
  await new Promise(setImmediate);
  await turn();
  assert.deepStrictEqual(log.splice(0), expected);
}
const fail = (message) => () => {
  throw new Error(message);
};
const onUncaught = (error) => log.push(`process ${error.message}`);
process.on('uncaughtException', onUncaught).on('unhandledRejection', onUncaught);

try {
  assert.strictEqual(self, globalThis);
  assert.match(navigator.userAgent, /^Mayfly\/\d/);

  let last;
  addEventListener('error', (event) => {
    last = event;
    log.push(`event ${event.error.message}`);
    if (event.error.message === 'quiet') event.preventDefault();
    if (event.error.message === 'twice') throw new Error('from the listener');
  });
  await expectLog(fail('loud'), ['event loud', 'process loud']);
  assert(last instanceof ErrorEvent && last.isTrusted && last.target === globalThis);
  assert.deepStrictEqual([last.message, last.filename, last.lineno], ['Uncaught Error: loud', import.meta.url, 14]);
  await expectLog(fail('quiet'), ['event quiet']);
  await expectLog(fail('twice'), ['event twice', 'process twice', 'process from the listener']);
  await expectLog(() => (reportError(new Error('reported')), log.push('after')), ['event reported', 'after', 'process reported']);
  globalThis.onerror = (message) => message.endsWith('handled');
  await expectLog(fail('handled'), ['event handled']);

  let promise;
  globalThis.onunhandledrejection = ({ reason }) => (log.push(`rejection ${reason.message}`), reason.message !== 'quiet');
  self.addEventListener('rejectionhandled', (event) => log.push(`handled ${event.promise === promise}`));
  await expectLog(() => Promise.reject(new Error('loud')), ['rejection loud', 'process loud']);
  await expectLog(() => (promise = Promise.reject(new Error('quiet'))), ['rejection quiet']);
  await expectLog(() => promise.catch(() => {}), ['handled true']);
} catch (error) {
  // The listeners above would swallow it.
  console.error(error);
  process.exit(1);
}
