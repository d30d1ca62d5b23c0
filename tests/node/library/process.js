// What process, node:os and node:module report. It passes on Node too.
'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { Module } = require('node:module');
const os = require('node:os');
const path = require('node:path');

const [uptime, start, cpu] = [process.uptime(), process.hrtime.bigint(), process.cpuUsage()];
const [second, nanosecond] = process.hrtime();
while (process.hrtime.bigint() - start < 5_000_000n);
const [seconds, nanoseconds] = process.hrtime([second - 1, 999_999_999]);
assert.ok(nanoseconds >= 0 && nanoseconds < 1e9);
assert.ok(seconds * 1e9 + nanoseconds > nanosecond);
assert.ok(process.uptime() - uptime >= 0.005);
const spent = process.cpuUsage(cpu);
assert.ok(spent.user >= 0 && spent.user + spent.system > 0 && spent.user < process.cpuUsage().user + 1);
assert.throws(() => process.hrtime(1), { code: 'ERR_INVALID_ARG_TYPE' });

const { uid } = fs.statSync('/proc/self/');
const account = fs.readFileSync('/etc/passwd', 'utf8').split('\n').map((line) => line.split(':')).find((fields) => fields[2] === `${uid}`);
if (account) {
  const [username, , , gid, , homedir, shell] = account;
  assert.deepEqual({ ...os.userInfo() }, { uid, gid: Number(gid), username, homedir, shell });
}

const fixtures = path.join(__dirname, 'fixtures');
assert.equal(require.resolve('./gives', { paths: [__dirname, fixtures] }), path.join(fixtures, 'gives.js'));
assert.throws(() => require.resolve('./gives', { paths: [__dirname] }), { code: 'MODULE_NOT_FOUND' });
const made = new Module('/a/b.js');
assert.deepEqual([made.id, made.path, made.exports, made.loaded, made.filename], ['/a/b.js', '/a', {}, false, null]);
