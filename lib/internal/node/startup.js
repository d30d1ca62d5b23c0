// The flags that act before a worker's own file runs.
'use strict';
const loader = binding('loader');
const process = require('process');
const { isMainThread } = require('worker_threads');

const EXIT_BAD_OPTION = 9;

/** @param {...string} names @returns {{flag: string, value: string}[]} in order */
function valuesOf(...names) {
  const found = [], flags = process.execArgv;
  for (let i = 0; i < flags.length; i++) {
    const [flag] = flags[i].split('=', 1), takesNext = flag === flags[i] && /^(-[rep]|-pe|--(require|import|env-file.*|eval|print))$/.test(flag);
    const value = takesNext ? flags[++i] : flags[i].slice(flag.length + 1);
    if (names.includes(flag)) found.push({ flag, value });
  }
  return found;
}

/** A later file overrides an earlier one, and the environment overrides both. */
function loadEnvFiles() {
  /** @type {Record<string, string>} */
  const variables = {};
  for (const { flag, value } of valuesOf('--env-file', '--env-file-if-exists')) {
    try {
      Object.assign(variables, require('internal/node/process_control').readEnvFile(value));
    } catch (/** @type {any} */ error) {
      if (error.code === 'ENOENT' && flag !== '--env-file') continue;
      binding('stdio').write(2, `mayfly: ${value}: ${error.code === 'ENOENT' ? 'not found' : error.message}\n`, true);
      process.exit(EXIT_BAD_OPTION);
    }
  }
  require('internal/node/process_control').addVariables(variables);
}

/** @param {() => void} runEntry */
function prepare(runEntry) {
  if (isMainThread) loadEnvFiles();
  if (valuesOf('--enable-source-maps').length > 0) require('internal/node/source_maps').setSourceMapsEnabled(true);
  const place = loader.resolvePath(process.cwd(), '[preload]'), imports = valuesOf('--import');
  for (const { value } of valuesOf('-r', '--require')) loader.createRequire(place)(value);
  if (imports.length === 0) return runEntry();
  const { nextTick, throwLater } = binding('loop');
  const imported = imports.reduce((earlier, { value }) => earlier.then(() => loader.importFrom(value, place)), Promise.resolve());
  return void imported.then(() => nextTick(runEntry), throwLater);
}

module.exports = { prepare };
