// Assigning process.env.TZ changes the zone that Date and Intl use from then on, in that worker alone.
'use strict';
const assert = require('node:assert');
const { once } = require('node:events');
const { Worker } = require('node:worker_threads');

const noon = new Date(Date.UTC(2021, 0, 15, 12));
process.env.TZ = 'Asia/Kolkata';
assert.strictEqual(noon.getTimezoneOffset(), -330);
assert.strictEqual(noon.toLocaleTimeString('en-GB'), '17:30:00');
const older = new Intl.DateTimeFormat('en-GB', { timeStyle: 'medium' });
process.env.TZ = 'Europe/Dublin';
assert.match(`${new Date(0)} ${new Date(1.72e12)}`, /GMT\+0100 .* GMT\+0100 \(Irish Standard Time\)$/);
process.env.TZ = 'America/Chicago';
assert.strictEqual(noon.getHours(), 6);
assert.strictEqual(noon.toLocaleTimeString('en-GB'), '06:00:00');
assert.strictEqual(noon.toTimeString(), '06:00:00 GMT-0600 (Central Standard Time)');
assert.strictEqual(Date.parse('2021-01-15T06:00'), noon.getTime());
assert.strictEqual(older.format(noon), '17:30:00');

async function defaultsOf(prelude, options) {
  const source = `${prelude}; const { locale, timeZone } = Intl.DateTimeFormat().resolvedOptions();
    require('node:worker_threads').parentPort.postMessage([timeZone, new Date(${+noon}).getHours(), locale]);`;
  const [defaults] = await once(new Worker(source, { eval: true, ...options }), 'message');
  return defaults;
}

process.exitCode = 1;
(async () => {
  const { locale } = Intl.DateTimeFormat().resolvedOptions();
  assert.deepStrictEqual(await defaultsOf('', { sandbox: true }), ['America/Chicago', 6, locale]);
  assert.deepStrictEqual(await defaultsOf("process.env.TZ = 'Asia/Tokyo'"), ['Asia/Tokyo', 21, locale]);
  assert.deepStrictEqual(await defaultsOf('', { env: { TZ: 'JST-9', LANG: 'de_CH.UTF-8' } }), ['+09:00', 21, 'de-CH']);
  assert.strictEqual(noon.getHours(), 6);
  process.exitCode = 0;
})();
