'use strict';
const fs = require('node:fs');
const os = require('node:os');
const { createLogger, format, transports } = require('winston');

const folder = fs.mkdtempSync(`${os.tmpdir()}/winston-`);
const file = new transports.File({ filename: `${folder}/log`, level: 'warn' });
const log = createLogger({ format: format.combine(format.splat(), format.json()), transports: [new transports.Console({ format: format.simple() }), file] });
log.info('%d items', 3, { shop: 'north' });
log.child({ request: 1 }).error('failed');
log.end();
process.on('exit', () => {
  console.log(fs.readFileSync(`${folder}/log`, 'utf8'));
  fs.rmSync(folder, { recursive: true });
});
