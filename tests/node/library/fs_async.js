// The callback and promise forms of node:fs, and what the loader sees of them.
'use strict';
const assert = require('node:assert');
const fs = require('node:fs');
const { promisify } = require('node:util');

const folder = fs.mkdtempSync(`${require('node:os').tmpdir()}/mayfly-`), file = `${folder}/f`;
process.on('exit', () => fs.rmSync(folder, { recursive: true }));
process.exitCode = 1;

(async () => {
  await Promise.all(['a', 'b', 'c'].map((name) => fs.promises.writeFile(`${folder}/${name}`, name)));
  assert.deepStrictEqual(await promisify(fs.readdir)(folder), ['a', 'b', 'c']);
  await assert.rejects(promisify(fs.stat)(file), { code: 'ENOENT', errno: -2, syscall: 'stat', path: file });
  await assert.rejects(fs.promises.readFile(1n), { code: 'ERR_INVALID_ARG_TYPE' });
  await assert.rejects(promisify(fs.readFile)(file, { signal: AbortSignal.abort() }), { name: 'AbortError' });
  assert.strictEqual(await promisify(fs.exists)(file), false);

  const handle = await fs.promises.open(file, 'w+');
  assert.strictEqual((await handle.write('hello')).bytesWritten, 5);
  const { bytesRead, buffer } = await promisify(fs.read)(handle.fd, Buffer.alloc(8), 0, 8, 1);
  assert.strictEqual(buffer.toString('utf8', 0, bytesRead), 'ello');
  await handle.close();
  await assert.rejects(handle.stat(), { code: 'EBADF' });

  for (const value of [1, 2]) {
    fs.writeFileSync(`${folder}/m.js`, `module.exports = ${value};`);
    assert.strictEqual(require(`${folder}/m.js`), value);
    delete require.cache[require.resolve(`${folder}/m.js`)];
  }
  process.exitCode = 0;
})();
