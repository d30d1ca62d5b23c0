import os from 'node:os';
import fs from 'fs-extra';

const root = await fs.mkdtemp(`${os.tmpdir()}/fs-extra-`);
await fs.outputJson(`${root}/a/b/c.json`, { a: 1 });
await fs.ensureSymlink(`${root}/a/b/c.json`, `${root}/a/link`);
await fs.copy(`${root}/a`, `${root}/copy`, { preserveTimestamps: true });
fs.copySync(`${root}/copy`, `${root}/again`);
await fs.move(`${root}/again`, `${root}/x/moved`);
console.log(fs.readdirSync(root, { recursive: true }).sort(), await fs.readJson(`${root}/x/moved/link`));
await fs.remove(root);
console.log(await fs.pathExists(root));
