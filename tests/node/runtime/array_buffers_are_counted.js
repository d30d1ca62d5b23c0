// process.memoryUsage().arrayBuffers is the length of the worker's buffers, and nothing else.
'use strict';
const assert = require('node:assert');

const counted = () => process.memoryUsage().arrayBuffers;
const before = counted();
const buffers = [new ArrayBuffer(1000), new SharedArrayBuffer(200), new ArrayBuffer(10, { maxByteLength: 100 })];
new Date(0).toLocaleString('en', { dateStyle: 'full' }); // which takes other external memory
assert.strictEqual(counted() - before, 1210);
buffers[2].resize(50);
buffers[0] = buffers[0].transfer(500);
assert.strictEqual(counted() - before, 750);
