// Storage is given back within a job, and giving it back never takes a worker over its cap.
// Skip-if: stress
'use strict';
const { Worker } = require('node:worker_threads');

const fortyOf = (make) => `const all = []; for (let n = 0; n < 40; n++) { ${make} all.push(c); }`;
for (const source of [
  fortyOf('const c = Array(125000).fill(1); while (c.length) c.shift();'),
  fortyOf('const c = Array(125000).fill(1); while (c.length) c.pop();'),
  fortyOf("const c = {}; for (let i = 0; i < 2e4; i++) c['k' + i] = 1; for (const k in c) delete c[k];"),
  'const c = Array(1.9e6).fill(1); while (c.length) c.pop();',
]) {
  new Worker(source, { eval: true, resourceLimits: { maxOldGenerationSizeMb: 16 } });
}
