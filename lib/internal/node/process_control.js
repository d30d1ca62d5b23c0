// The parts of `process` that act on the whole process.
'use strict';
const natives = binding('process');
const { codedError, invalidType, invalidValue, validateUint32 } = require('internal/core/errors');
const process = require('process');

/** @param {number | string} pid @param {number | string} [signal] @returns {true} */
function kill(pid, signal = 'SIGTERM') {
  if (pid === null || pid === '' || Number(pid) !== (Number(pid) | 0)) throw invalidType('pid', 'number', pid);
  const number = typeof signal === 'number' ? signal : require('internal/core/system_constants').signals[signal];
  if (!Number.isInteger(number)) throw codedError(TypeError, 'ERR_UNKNOWN_SIGNAL', `Unknown signal: ${signal}`);
  return natives.kill(Number(pid), number);
}

/** @param {number | string} [mask] @returns {number} what it was */
function umask(mask) {
  if (mask === undefined) return natives.umask();
  if (typeof mask === 'string' && !/^[0-7]+$/.test(mask)) throw invalidValue('mask', mask, 'must be a 32-bit unsigned integer or an octal string');
  const number = typeof mask === 'string' ? parseInt(mask, 8) : mask;
  validateUint32(number, 'mask');
  return natives.umask(number & 0o777);
}

function abort() {
  if (!require('worker_threads').isMainThread) throw codedError(TypeError, 'ERR_WORKER_UNSUPPORTED_OPERATION', 'process.abort() is not supported in workers');
  process.removeAllListeners('SIGABRT');
  kill(process.pid, 'SIGABRT');
}

/** @param {string | URL} path @returns {Record<string, string>} */
function readEnvFile(path) {
  const bytes = /** @type {any} */ (require('fs')).readFileSync(path);
  const variables = require('internal/core/util_extras').parseEnv(bytes.toString());
  // A stray byte in a comment does no harm.
  const spoilt = Object.keys(variables).find((name) => (name + variables[name]).includes('\ufffd'));
  if (spoilt === undefined || require('buffer').isUtf8(bytes)) return variables;
  throw codedError(TypeError, 'ERR_ENCODING_INVALID_ENCODED_DATA', `The variable ${spoilt} is not in UTF-8. Save the file as UTF-8.`);
}

/** Those that are set already stay as they are. @param {Record<string, string>} variables */
function addVariables(variables) {
  for (const [name, value] of Object.entries(variables)) if (!Object.hasOwn(process.env, name)) process.env[name] = value;
}

module.exports = {
  abort,
  addVariables,
  kill,
  /** @param {string | URL} [path] */
  loadEnvFile: (path = '.env') => addVariables(readEnvFile(path)),
  readEnvFile,
  umask,
};
