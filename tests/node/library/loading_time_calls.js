// What packages call, or import, as they load.
'use strict';
const assert = require('node:assert');
const fs = require('node:fs');
const net = require('node:net');
const { getSystemErrorName, parseArgs, parseEnv } = require('node:util');
const { save } = require('./fixtures/saving');

assert.strictEqual(require('constants').O_RDONLY, fs.constants.O_RDONLY);
assert.deepStrictEqual([require('constants').SIGTERM, require('os').constants.errno.ENOENT, getSystemErrorName(-2)], [15, 2, 'ENOENT']);

const before = process.umask('077');
assert.strictEqual(process.umask(), 0o77);
const { mode, uid } = fs.statSync(save('private', ''));
assert.deepStrictEqual([mode & 0o777, uid, process.umask(before)], [0o600, process.geteuid(), 0o77]);
assert.ok(process.getgroups().includes(process.getegid()) && process.resourceUsage().maxRSS > 0);
assert.ok(process.kill(process.pid, 0));
assert.throws(() => process.kill(process.pid, 'SIGNOTHING'), { code: 'ERR_UNKNOWN_SIGNAL' });
assert.throws(() => process.on('SIGKILL', () => {}), { code: 'EINVAL' });

for (const [module, name] of [['net', 'connect'], ['tls', 'TLSSocket'], ['dns', 'lookup'], ['child_process', 'spawn']]) {
  const { [name]: missing } = require(module);
  assert.throws(() => new (class extends missing {})(), { code: 'ERR_FEATURE_UNAVAILABLE_ON_PLATFORM', message: `Mayfly does not have ${name} of node:${module}` });
}
const addresses = { '1.2.3.4': 4, '01.2.3.4': 0, '::': 6, '1::': 6, '::ffff:1.2.3.4': 6, 'fe80::1%eth0': 6, '1:2:3:4:5:6:7:8': 6, '1:2:3:4:5:6:7': 0, '1::2::3': 0, ':1': 0, '::12345': 0 };
for (const [address, family] of Object.entries(addresses)) assert.strictEqual(net.isIP(address), family, address);

const options = { file: { type: 'string', short: 'f', multiple: true }, verbose: { type: 'boolean', short: 'v' }, color: { type: 'boolean' }, level: { type: 'string', default: '1' } };
const parse = (text, more) => parseArgs({ args: text.split(' '), options, ...more });
const { values, positionals } = parse('-vfa --file=b -f c d --no-color -- --e', { allowPositionals: true, allowNegative: true });
assert.deepStrictEqual([{ ...values }, positionals], [{ verbose: true, file: ['a', 'b', 'c'], color: false, level: '1' }, ['d', '--e']]);
assert.deepStrictEqual({ ...parse('--a --b=c --__proto__=d', { strict: false, options: {} }).values }, { a: true, b: 'c' });
const mistakes = { '--other': 'UNKNOWN_OPTION', '-f': 'INVALID_OPTION_VALUE', '-f -v': 'INVALID_OPTION_VALUE', '--color=1': 'INVALID_OPTION_VALUE', a: 'UNEXPECTED_POSITIONAL' };
for (const [text, code] of Object.entries(mistakes)) assert.throws(() => parse(text), { code: `ERR_PARSE_ARGS_${code}` });

const text = '\ufeffA=1 # c\r\n# B=2\r\nexport C = "x\\ny # z" # c\r\nD=\'two\r\nlines\'\r\nE=\r\nnothing\r\nF=a=b';
assert.deepStrictEqual({ ...parseEnv(text) }, { A: '1', C: 'x\ny # z', D: 'two\nlines', E: '', F: 'a=b' });
