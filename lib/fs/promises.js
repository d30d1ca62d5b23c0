// node:fs/promises.
'use strict';
const { constants } = require('internal/node/fs/arguments');
const { toWriteOptions } = require('internal/node/fs/contents');
const { FileHandle, open, writeFileLater } = require('internal/node/fs/file_handle');
const { operations } = require('internal/node/fs/operations');
const { runLater } = require('internal/node/fs/run');

/** @param {string} name @param {...unknown} args @returns {Promise<unknown>} */
async function run(name, ...args) {
  const steps = operations[name](...args);
  return runLater(steps, steps.next());
}

for (const name of Object.keys(operations)) {
  const takesDescriptor = /^(?:f.*|close|read|write)$/.test(name);
  if (!takesDescriptor) Object.assign(exports, { [name]: (...args) => run(name, ...args) });
}

Object.assign(exports, {
  ...require('internal/core/missing').missing('fs/promises', 'watch'),
  constants,
  open,
  /** @param {string | string[]} patterns @param {object} [options] */
  async *glob(patterns, options) {
    yield* /** @type {unknown[]} */ (await run('glob', patterns, options));
  },
  /** @param {unknown} file A path or a handle. @param {object | string} [options] */
  readFile: (file, options) => (file instanceof FileHandle ? file.readFile(options) : run('readFile', file, options)),
  /** @param {unknown} file A path or a handle. @param {unknown} data @param {object | string} [options] */
  writeFile: async (file, data, options) => writeFileLater(file, data, toWriteOptions(options, 'w')),
  /** @param {unknown} file A path or a handle. @param {unknown} data @param {object | string} [options] */
  appendFile: async (file, data, options) => writeFileLater(file, data, toWriteOptions(options, 'a')),
});
