'use strict';
const input = require('../input');
const { strFromU8, strToU8, unzipSync, zipSync } = require('fflate');

const files = Object.fromEntries(input.readmes().map((page, index) => [`página ${index}.md`, strToU8(page)]));
const archive = zipSync(files, { mtime: new Date(2020, 1, 2) });
input.show(Buffer.from(archive).toString('hex'));
for (const [name, bytes] of Object.entries(unzipSync(archive))) input.show([name, strFromU8(bytes)]);
