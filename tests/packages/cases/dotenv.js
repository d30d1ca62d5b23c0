'use strict';
const fs = require('node:fs');
const os = require('node:os');
const dotenv = require('dotenv');

const folder = fs.mkdtempSync(`${os.tmpdir()}/dotenv-`);
fs.writeFileSync(`${folder}/.env`, '# shop\nSHOP_NAME="a\\nb" # two lines\nexport SHOP_PORT = 80\nTZ=UTC\n');
console.log(dotenv.config({ path: `${folder}/.env`, quiet: true }).parsed, process.env.SHOP_PORT, process.env.TZ);
fs.rmSync(folder, { recursive: true });
