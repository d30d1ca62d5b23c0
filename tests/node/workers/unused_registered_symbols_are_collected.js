// A worker that makes a registered symbol for each request must not fill its cap with them.
// Skip-if: stress
const assert = require('node:assert');
const { Worker } = require('node:worker_threads');

const source = `
  const kept = Symbol.for('kept ' + 1), holder = { [Symbol.for('key ' + 2)]: 'held' }, index = Symbol.for('7');
  for (let i = 0; i < 200000; i++) Symbol.for('request ' + i);
  require('node:worker_threads').parentPort.postMessage(
    [Symbol.for('kept 1') === kept, holder[Symbol.for('key 2')], Symbol.for(7) === index, Symbol.keyFor(Symbol.for('request 3'))]);`;
const results = [];
new Worker(source, { eval: true, resourceLimits: { maxOldGenerationSizeMb: 6 } }).on('message', (message) => results.push(message));
process.on('exit', () => assert.deepStrictEqual(results, [[true, 'held', true, 'request 3']]));
