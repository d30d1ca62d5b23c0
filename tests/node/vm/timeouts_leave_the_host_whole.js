// Timeouts land, after seeded delays, inside the host's own functions. The host then goes on using them.
// Skip-if: stress
'use strict';
const assert = require('node:assert');
const { EventEmitter } = require('node:events');
const fs = require('node:fs');
const util = require('node:util');
const vm = require('node:vm');
const { Console } = console;

let seed = 1;
const random = (count) => (seed = (seed * 48271) % 2147483647) % count;
const context = vm.createContext();
const script = new vm.Script('for (let i = 0; i < delay; i++); for (;;) step();');

function cutOften(step, check) {
  for (let round = 0; round < 40; round++) {
    Object.assign(context, { step, delay: random(300) });
    assert.throws(() => script.runInContext(context, { timeout: 1 }), { code: 'ERR_SCRIPT_EXECUTION_TIMEOUT' });
    check();
  }
}

let fired = 0;
for (let i = 0; i < 50; i++) setTimeout(() => fired++, 5 + (i % 7));
process.on('exit', () => assert.strictEqual(fired, 50));
cutOften(
  () => clearTimeout(setTimeout(() => {}, 1)),
  () => clearImmediate(setImmediate(assert.fail)),
);

const emitter = new EventEmitter().setMaxListeners(0);
const listener = () => {};
cutOften(
  () => emitter.once('a', listener).on('b', listener).off('b', listener).emit('a'),
  () => {
    const counts = emitter.eventNames().map((name) => emitter.listenerCount(name));
    assert.ok(!counts.includes(0) && emitter._eventsCount === counts.length);
  },
);

// The file that holds machine code may be made at any time.
const isOurs = (path) => fs.existsSync(path) && !fs.readlinkSync(path).startsWith('/memfd:');
const countOpenFiles = () => fs.readdirSync('/proc/self/fd').filter((fd) => isOurs(`/proc/self/fd/${fd}`)).length;
const openFiles = countOpenFiles();
cutOften(
  () => [fs.readFileSync(__filename), fs.appendFileSync('/dev/null', 'x'), fs.readdirSync(__dirname)],
  () => assert.strictEqual(countOpenFiles(), openFiles),
);

const shown = { list: [1, { [util.inspect.custom]: () => 'custom' }] };
let printed;
const own = new Console({ write: (text) => (printed = text) });
cutOften(
  () => own.log(shown),
  () => {
    own.log(shown);
    assert.strictEqual(printed, '{ list: [ 1, custom ] }\n');
  },
);

const fixture = require.resolve('../workers/fixtures/outcome');
cutOften(
  () => delete require.cache[fixture] && require(fixture),
  () => assert.strictEqual(typeof require(fixture).outcome, 'function'),
);
