// A script that has replaced Array's methods never gets hold of a port's own list of listeners.
'use strict';
const assert = require('node:assert');

const { port1, port2 } = new MessageChannel();
process.exitCode = 1;
port1.once('message', (value) => (process.exitCode = value));
port1.on('other', () => {});
assert.strictEqual(port1.listenerCount('message'), 1);

const keys = ['map', 'filter', Symbol.iterator];
const originals = keys.map((key) => Array.prototype[key]);
for (let i = 0; i < keys.length; i++) {
  Array.prototype[keys[i]] = function (callback) {
    const result = originals[i].call(this.slice(), callback);
    this.fill(5);
    return result;
  };
}
port1.listenerCount('message');
port1.eventNames();
port1.removeAllListeners('other');
for (let i = 0; i < keys.length; i++) Array.prototype[keys[i]] = originals[i];
port2.postMessage(0);
