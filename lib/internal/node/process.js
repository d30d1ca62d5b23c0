// The parts of `process` that few workers use.
'use strict';

const natives = binding('process');
const { setup } = binding('worker');
const { resolvePath } = binding('loader');
const { nextTick } = binding('loop');
const { isMainThread } = require('worker_threads');
const process = require('process');

const execPath = natives.executable();
const execArgv = setup?.execArgv ?? natives.flags();

/** @returns {string[]} */
function makeArgv() {
  const entry = natives.entry();
  const file = entry === undefined || entry.startsWith('data:') ? entry : resolvePath(process.cwd(), entry);
  if (!isMainThread) return [execPath, file ?? '[worker eval]', ...(setup?.argv ?? [])];
  return [execPath, ...(file === undefined ? [] : [file]), ...natives.arguments()];
}

/**
 * @param {unknown} code anything but a small integer, null and undefined
 * @returns {number}
 */
function toExitCode(code) {
  const { validateInteger } = require('internal/core/errors');
  const number = typeof code === 'string' && code !== '' && Number.isInteger(+code) ? +code : code;
  validateInteger(number, 'code');
  return number;
}

/** @typedef {{name: string, message: string, stack?: string, code?: string, detail?: string}} Warning */

/** @param {Warning} warning */
function printWarning({ name, message, stack, code, detail }) {
  const isDisabled = require('internal/node/flags').flagsNamed('--disable-warning').some(({ value }) => value === name || value === code);
  if (isDisabled || execArgv.includes('--no-warnings') || process.env.NODE_NO_WARNINGS === '1') return;
  const isTraced = execArgv.includes('--trace-warnings') || (name === 'DeprecationWarning' && execArgv.includes('--trace-deprecation'));
  const text = `${code ? `[${code}] ` : ''}${(isTraced && stack) || `${name}: ${message}`}`;
  binding('stdio').write(2, `(mayfly:${process.pid}) ${text}${typeof detail === 'string' ? `\n${detail}` : ''}\n`, true);
}

/**
 * @param {string | Error} warning
 * @param {string | Function | {type?: string, code?: string, detail?: string, ctor?: Function}} [type]
 * @param {string | Function} [code]
 */
function emitWarning(warning, type, code) {
  const { invalidType, validateString } = require('internal/core/errors');
  let detail;
  if (type !== null && typeof type === 'object') ({ type, code, detail } = type);
  if (typeof type === 'function') type = code = undefined;
  if (typeof code === 'function') code = undefined;
  if (type !== undefined) validateString(type, 'type');
  if (code !== undefined) validateString(code, 'code');
  if (typeof warning === 'string') {
    warning = new Error(warning);
    warning.name = type || 'Warning';
    if (code !== undefined) warning.code = code;
    if (typeof detail === 'string') warning.detail = detail;
    Error.captureStackTrace(warning);
  } else if (!(warning instanceof Error)) {
    throw invalidType('warning', ['Error', 'string'], warning);
  }
  if (warning.name === 'DeprecationWarning' && (process.noDeprecation || execArgv.includes('--no-deprecation'))) return;
  nextTick(() => process.emit('warning', warning));
}

/**
 * Of the whole process, in microseconds.
 * @param {{user: number, system: number}} [earlier]
 * @returns {{user: number, system: number}}
 */
function cpuUsage(earlier) {
  const { user, system } = natives.cpuTimes();
  return { user: user - (earlier?.user ?? 0), system: system - (earlier?.system ?? 0) };
}

module.exports = {
  argv: makeArgv(),
  argv0: execPath,
  execArgv,
  execPath,
  config: { target_defaults: {}, variables: {} },
  get mainModule() {
    return binding('loader').createRequire('/').main;
  },
  release: { name: 'node' },
  features: { inspector: false, require_module: true, typescript: 'strip' },
  printWarning,
  toExitCode,
  emitWarning,
  cpuUsage,
};
