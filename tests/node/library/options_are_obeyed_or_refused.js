// An option that changes a result is never ignored: it works as in Node, or is refused by name.
// Skip-if: stress
'use strict';
const assert = require('node:assert');
const crypto = require('node:crypto');
const events = require('node:events');
const fs = require('node:fs');
const { registerHooks, stripTypeScriptTypes } = require('node:module');
const url = require('node:url');
const zlib = require('node:zlib');
const { folder, save } = require('./fixtures/saving');

const data = Buffer.from('data');
const key = Buffer.alloc(16);
for (const [name, use] of Object.entries({
  context: () => crypto.sign(null, data, { key: crypto.generateKeyPairSync('ed448').privateKey, context: data }),
  customization: () => crypto.createHash('shake128', { customization: data }),
  ctsMode: () => crypto.createCipheriv('aes-128-cbc', key, key, { ctsMode: 'CS3' }),
  buffer: () => fs.readFileSync(__filename, { buffer: key }),
  maxDepth: () => fs.globSync('*', { maxDepth: 0 }),
  followSymlinks: () => fs.globSync('*', { followSymlinks: true }),
  halfLife: () => require('node:perf_hooks').createHistogram({ halfLife: 1 }),
})) {
  assert.throws(use, { code: 'ERR_FEATURE_UNAVAILABLE_ON_PLATFORM', message: RegExp(name) });
}

const { publicKey, privateKey } = crypto.generateKeyPairSync('rsa', { modulusLength: 1024 });
const oaep = { oaepHash: 'sha256', mgf1Hash: 'sha1' };
const secret = crypto.publicEncrypt({ key: publicKey, ...oaep }, data);
assert.deepStrictEqual(crypto.privateDecrypt({ key: privateKey, ...oaep }, secret), data);
assert.throws(() => crypto.privateDecrypt({ key: privateKey, oaepHash: 'sha256' }, secret));
assert.throws(() => crypto.createHash('md5').update('abc', 'hex'), { code: 'ERR_INVALID_ARG_VALUE' });
assert.ok(structuredClone(new QuotaExceededError('full', { quota: 1 })) instanceof QuotaExceededError);

const withJunk = Buffer.concat([zlib.deflateSync(data), data]);
assert.deepStrictEqual(zlib.inflateSync(withJunk), data);
assert.throws(() => zlib.inflateSync(withJunk, { rejectGarbageAfterEnd: true }), { code: 'ERR_TRAILING_JUNK_AFTER_STREAM_END' });
zlib.inflate(withJunk, { rejectGarbageAfterEnd: true }, (error) => assert.strictEqual(error.code, 'ERR_TRAILING_JUNK_AFTER_STREAM_END'));

for (const [path, href] of [['C:\\a b\\', 'file:///C:/a%20b/'], ['\\\\host\\share\\x#', 'file://host/share/x%23']]) {
  assert.strictEqual(url.pathToFileURL(path, { windows: true }).href, href);
  assert.strictEqual(url.fileURLToPath(href, { windows: true }), path);
}
assert.ok(Buffer.isBuffer(require('node:os').userInfo({ encoding: 'buffer' }).username));
assert.strictEqual(stripTypeScriptTypes('\ufeff#!x\r\nlet a:1'), '#!x\r\nlet a  ');

const paces = [];
const emitter = Object.assign(new events(), { pause: () => paces.push('pause'), resume: () => paces.push('resume') });
const iterator = events.on(emitter, 'data', { highWaterMark: 1 });
for (let i = 0; i < 3; i++) emitter.emit('data');
for (let i = 0; i < 3; i++) paces.push(void iterator.next());
assert.deepStrictEqual(paces, ['pause', undefined, undefined, 'resume', undefined]);

save('node_modules/pkg/package.json', JSON.stringify({ exports: { dev: './dev.js', default: './usual.js' } }));
for (const name of ['dev', 'usual']) save(`node_modules/pkg/${name}.js`, `module.exports = '${name}';`);
const requireThere = require('node:module').createRequire(`${folder}/main.js`);
const hooks = registerHooks({ resolve: (name, { conditions }, next) => next(name, { conditions: ['dev', ...conditions] }) });
assert.strictEqual(requireThere('pkg'), 'dev');
hooks.deregister();
assert.strictEqual(requireThere('pkg'), 'usual');
