// The config file of `mayfly serve`: checks what it gives, and fills in the defaults. It reads no file itself.
'use strict';

/** @typedef {Record<string, {usual: number | undefined, least: number, most: number}>} Ranges */
/** @typedef {{env: Record<string, unknown>, origins: string[], folders: string[], limits: Record<string, number>}} Settings */
/** @typedef {{all: Settings, tenants: Map<string, Settings>, server: Record<string, number | string[]>}} Config */

const DAY_MS = 24 * 3600 * 1000;
const MOST_MB = 2 ** 24;
const TENANT_NAME = /^[a-z0-9_-]{1,63}$/;
const ORIGIN = /^https?:\/\/(?:[\w.-]{1,255}|\[[\da-f:.]{1,45}\])(?::(\d{1,5}))?\/?$/i;
const LOOPBACK = ['127.0.0.0/8', '::1'];
const SETTING_KEYS = ['env', 'origins', 'folders', 'limits'];

/** @param {number | undefined} usual @param {number} most @param {number} [least] */
const range = (usual, most, least = 1) => ({ usual, least, most });

/** @type {Ranges} */
const LIMITS = {
  memoryMb: range(128, MOST_MB),
  cpuMs: range(2000, DAY_MS),
  timeoutMs: range(30_000, 30 * DAY_MS),
  bodyBytes: range(100 * 2 ** 20, 2 ** 50, 0),
  requests: range(1024, 2 ** 24),
  idleMs: range(600_000, 365 * DAY_MS),
  loadCpuMs: range(5000, DAY_MS),
  loadTimeoutMs: range(30_000, DAY_MS),
  logBytesPerSecond: range(64 * 1024, 2 ** 40),
};

/** @type {Ranges} */
const SERVER = {
  memoryMb: range(undefined, MOST_MB),
  connections: range(100_000, 2 ** 30),
  keepAliveMs: range(75_000, DAY_MS),
  stallMs: range(15_000, DAY_MS),
  drainMs: range(35_000, DAY_MS, 0),
};

/** @param {string} key @param {string} problem */
const mistake = (key, problem) => Object.assign(new TypeError(`${key || 'the config'} ${problem}`), { code: 'ERR_INVALID_CONFIG' });
/** @param {string} parent @param {string} key */
const keyIn = (parent, key) => (/^[\w-]+$/.test(key) ? `${parent}${parent && '.'}${key}` : `${parent}[${JSON.stringify(key)}]`);

/** @param {unknown} value */
function show(value) {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'function') return 'a function';
  return Array.isArray(value) ? 'a list' : typeof value === 'object' && value !== null ? 'an object' : String(value);
}

/** Those that are not undefined. @param {unknown} value @param {string} key @param {string[]} [known] @returns {[string, unknown][]} */
function entriesOf(value, key, known) {
  if (value === undefined) return [];
  const isPlain = typeof value === 'object' && value !== null && [Object.prototype, null].includes(Object.getPrototypeOf(value));
  if (!isPlain) throw mistake(key, `must be a plain object, not ${show(value)}`);
  const entries = Object.entries(value), stranger = entries.find(([name]) => known && !known.includes(name));
  if (stranger) throw mistake(keyIn(key, stranger[0]), `is not a setting. Those that can go there are: ${known?.join(', ')}`);
  return entries.filter((entry) => entry[1] !== undefined);
}

/** @param {unknown} given @param {string} key @param {Ranges} ranges @returns {Record<string, number>} */
function readNumbers(given, key, ranges) {
  const entries = entriesOf(given, key, Object.keys(ranges));
  for (const [name, value] of entries) {
    const { least, most } = ranges[name];
    if (typeof value !== 'number' || !Number.isInteger(value) || value < least || value > most)
      throw mistake(keyIn(key, name), `must be a whole number from ${least} to ${most}, not ${show(value)}`);
  }
  return Object.fromEntries(/** @type {[string, number][]} */ (entries));
}

/** @param {Ranges} ranges @returns {Record<string, number>} */
const defaultsOf = (ranges) => Object.fromEntries(Object.entries(ranges).flatMap(([name, { usual }]) => (usual === undefined ? [] : [[name, usual]])));

/** @param {unknown} given @param {string} key @param {(text: string, key: string) => string} read @returns {string[]} */
function readTexts(given, key, read) {
  if (!Array.isArray(given)) throw mistake(key, `must be a list of strings, not ${show(given)}`);
  return Array.from(given, (item, i) => {
    if (typeof item !== 'string') throw mistake(`${key}[${i}]`, `must be a string, not ${show(item)}`);
    return read(item, `${key}[${i}]`);
  });
}

/** @param {string} text @param {string} key */
function readOrigin(text, key) {
  const match = ORIGIN.exec(text), port = Number(match?.[1] ?? 1);
  if (text === 'public' || (match && port >= 1 && port <= 65535)) return text;
  throw mistake(key, `must be "public", or an origin in ASCII such as "https://example.com:8443", not ${show(text)}`);
}

/** @param {unknown} given @param {string} key */
function readEnv(given, key) {
  const entries = entriesOf(given, key);
  for (const [name, value] of entries) {
    try {
      if (typeof value !== 'function') binding('cloning').structuredClone(value);
    } catch {
      throw mistake(keyIn(key, name), 'must be a function, or data that structuredClone() can copy');
    }
  }
  return Object.fromEntries(entries);
}

/**
 * @param {Record<string, unknown>} given @param {string} key @param {Settings} base
 * @param {(folder: string) => string | undefined} findFolder @returns {Settings}
 */
function readSettings({ env, origins, folders, limits }, key, base, findFolder) {
  /** @param {string} text @param {string} itsKey */
  const readFolder = (text, itsKey) => {
    const found = findFolder(text);
    if (found === undefined) throw mistake(itsKey, `must be a folder that exists, not ${show(text)}`);
    return found;
  };
  return {
    env: { ...base.env, ...readEnv(env, keyIn(key, 'env')) },
    origins: origins === undefined ? base.origins : readTexts(origins, keyIn(key, 'origins'), readOrigin),
    folders: folders === undefined ? base.folders : readTexts(folders, keyIn(key, 'folders'), readFolder),
    limits: { ...base.limits, ...readNumbers(limits, keyIn(key, 'limits'), LIMITS) },
  };
}

/** The addresses are checked as they are parsed, in C. @param {unknown} given */
function readServer(given) {
  const { proxies = LOOPBACK, ...numbers } = Object.fromEntries(entriesOf(given, 'server', [...Object.keys(SERVER), 'proxies']));
  return { ...defaultsOf(SERVER), ...readNumbers(numbers, 'server', SERVER), proxies: readTexts(proxies, 'server.proxies', String) };
}

/**
 * A mistake is a TypeError that starts with its key.
 * @param {unknown} given @param {(folder: string) => string | undefined} findFolder gives its absolute path, if there is one
 * @returns {Config}
 */
function checkConfig(given, findFolder) {
  const top = Object.fromEntries(entriesOf(given, '', [...SETTING_KEYS, 'tenants', 'server']));
  const all = readSettings(top, '', { env: {}, origins: [], folders: [], limits: defaultsOf(LIMITS) }, findFolder);
  const tenants = new Map();
  for (const [name, own] of entriesOf(top.tenants, 'tenants')) {
    const key = keyIn('tenants', name);
    if (!TENANT_NAME.test(name)) throw mistake(key, 'is not a name that a tenant can have: 1 to 63 of a-z, 0-9, "-" and "_"');
    tenants.set(name, readSettings(Object.fromEntries(entriesOf(own, key, SETTING_KEYS)), key, all, findFolder));
  }
  return { all, tenants, server: readServer(top.server) };
}

module.exports = { TENANT_NAME, checkConfig };
