// node:fs.
'use strict';

const { readFile } = binding('fs');

/**
 * @param {string | number | URL} file
 * @param {string | {encoding?: string | null}} [options]
 * @returns {string | Uint8Array}
 */
function readFileSync(file, options) {
  const encoding = typeof options === 'string' ? options : options?.encoding;
  const source = typeof file?.href === 'string' ? require('url').fileURLToPath(file) : file;
  if (encoding === 'utf8' || encoding === 'utf-8') return readFile(source, true);
  const buffer = require('buffer').Buffer.from(readFile(source, false));
  return encoding ? buffer.toString(encoding) : buffer;
}

module.exports = { readFileSync };
