// GMP takes its working memory from the machine stack. With that nearly full, the worst is a RangeError.
// Skip-if: stress
'use strict';
const assert = require('node:assert');
const { outcome } = require('./fixtures/outcome');

const source = `
  const a = 3n ** 199600n, b = 7n ** 92985n, digits = String(b), outcomes = new Set();
  for (const work of [() => a / b, () => a * b, () => b * b, () => a.toString(), () => BigInt(digits)]) {
    let successes = 0;
    (function down() {
      try { [0].flatMap(down) } catch {}
      if (successes < 3) try { work(); successes++; outcomes.add('done') } catch (error) { outcomes.add(error.name) }
    })();
  }
  parentPort.postMessage([...outcomes].sort());`;

process.exitCode = 1;
outcome(source, { maxOldGenerationSizeMb: 16 }).then((result) => {
  assert.deepStrictEqual(result, { code: 'ok', messages: [['RangeError', 'done']] });
  process.exitCode = 0;
});
