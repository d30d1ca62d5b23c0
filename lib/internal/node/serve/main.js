// `mayfly serve`, in the main worker: its flags, its config file, its signals and the operator's functions.
'use strict';
const server = binding('serve');
/** @type {any} Most of its members are added lazily. */
const fs = require('fs');
const path = require('path');
const process = require('process');
const { TENANT_NAME, checkConfig } = require('internal/node/serve/config');

/** @typedef {import('internal/node/serve/config').Settings} Settings */
/** @typedef {import('internal/node/serve/config').Config} Config */

const EXIT_BAD_OPTION = 9;
const MODULE_NAME = /\.[cm]?[jt]s$/i;
const USAGE = `Usage: mayfly serve [options] PATH

Serves HTTP/1.1 with modules of the form: export default { fetch(request, env, ctx) {...} }
A file is one app. A folder has a tenant in each subfolder, chosen by the first label of Host.

Options:
  --port=N               the port to listen on, or 0 for any (default: 8080)
  --host=H               the address to listen on (default: 127.0.0.1)
  --carriers=N           run tenants on N threads (default: one for each CPU)
  --fresh                answer each request in a new fork of its tenant
  --config=FILE          settings for all tenants or for one, in JSON, JavaScript or TypeScript
  --metrics-port=N       serve /health and /metrics there
  --metrics-host=H       the address for that (default: 127.0.0.1)
  --log=text|json        the form of the log, which goes to standard output (default: text)
  --log-requests         log each request
  --inspect[=HOST:PORT]  serve the DevTools protocol (default: 127.0.0.1:9229)
  -h, --help             print this help
`;
const VALUE_FLAGS = ['port', 'host', 'config', 'metrics-port', 'metrics-host', 'log'];
const PLAIN_FLAGS = ['fresh', 'log-requests', 'help'];

/** @param {string} problem @param {number} [code] @returns {never} */
function quit(problem, code = EXIT_BAD_OPTION) {
  binding('stdio').write(2, `mayfly serve: ${problem}\n`, true);
  return /** @type {never} */ (process.exit(code));
}

/** @param {string[]} args @returns {{values: Record<string, any>, positionals: string[]}} */
function parseFlags(args) {
  const options = Object.fromEntries([
    ...VALUE_FLAGS.map((name) => [name, { type: 'string' }]),
    ...PLAIN_FLAGS.map((name) => [name, { type: 'boolean', ...(name === 'help' && { short: 'h' }) }]),
  ]);
  try {
    return /** @type {any} */ (require('internal/core/parse_args').parseArgs({ args, options, allowPositionals: true }));
  } catch (/** @type {any} */ error) {
    return quit(`${error.message.split(/\.\s/, 1)[0]}\nTry 'mayfly serve --help'.`);
  }
}

/** @param {string} text @param {string} flag */
const parsePort = (text, flag) => (/^\d{1,5}$/.test(text) && Number(text) <= 65535 ? Number(text) : quit(`${flag} must be from 0 to 65535, not '${text}'`));
const parseHost = (text = '127.0.0.1') => text.replace(/^\[(.*)\]$/, '$1');
/** @param {string} name */
function isFolder(name) {
  try {
    return fs.statSync(name).isDirectory();
  } catch {
    return false;
  }
}

/** @param {string} file absolute @returns {Promise<unknown>} */
async function readConfigFile(file) {
  const bytes = fs.readFileSync(file);
  if (!require('buffer').isUtf8(bytes)) throw Object.assign(new TypeError('it must be saved as UTF-8'), { code: 'ERR_INVALID_CONFIG' });
  if (!MODULE_NAME.test(file)) return JSON.parse(new TextDecoder().decode(bytes));
  const namespace = await binding('loader').importFrom(require('url').pathToFileURL(file).href, file);
  if (namespace.default === undefined) throw Object.assign(new TypeError('it has no default export'), { code: 'ERR_INVALID_CONFIG' });
  return namespace.default;
}

/** @param {string | undefined} name @returns {Promise<Config>} */
async function loadConfig(name) {
  const file = path.resolve(name ?? '');
  /** @param {string} folder */
  const findFolder = (folder) => [path.resolve(file, '..', folder)].find(isFolder);
  try {
    return checkConfig(name === undefined ? {} : await readConfigFile(file), findFolder);
  } catch (/** @type {any} */ error) {
    const isInCode = MODULE_NAME.test(file) && (error?.code === undefined || error instanceof SyntaxError);
    return quit(`${name}: ${isInCode ? require('internal/core/inspect').inspect(error) : error.message}`);
  }
}

/** The one app's folder is its package's. It is the operator's own, so it may use packages from further up. @param {string} file */
function placeApp(file) {
  const ancestors = [];
  for (let folder = fs.realpathSync(file); folder !== '/'; ) ancestors.push((folder = path.dirname(folder)));
  const root = ancestors.find((folder) => fs.existsSync(path.join(folder, 'package.json'))) ?? ancestors[0];
  const name = path.parse(file).name.toLowerCase().replace(/[^a-z0-9_-]/g, '-').slice(0, 63);
  return { file, name, root, shelves: ancestors.map((folder) => path.join(folder, 'node_modules')).filter(isFolder) };
}

/** As src/node/serve/settings.c reads it. @param {string | undefined} name @param {Settings} settings @param {string[]} shelves */
function describeTenant(name, { env, origins, folders, limits }, shelves) {
  const entries = Object.entries(env), variables = entries.filter((entry) => typeof entry[1] !== 'function');
  const functions = entries.filter((entry) => typeof entry[1] === 'function').map((entry) => entry[0]);
  const texts = variables.filter(([key, value]) => typeof value === 'string' && /^[^=\0]+$/.test(key) && !value.includes('\0'));
  const setup = [Object.fromEntries(variables), functions, texts.map(([key, value]) => `${key}=${value}`)];
  return { name, setup, origins, folders: [...folders, ...shelves], limits };
}

/** @param {Config} config */
function functionsOf({ all, tenants }) {
  return {
    /** @param {string} tenant @param {string} name @param {unknown[]} args */
    env: (tenant, name, args) => Reflect.apply(/** @type {Function} */ ((tenants.get(tenant) ?? all).env[name]), { tenant }, args),
  };
}

/** No Host could name them, so all that their owner would see is 404. @param {string} root */
function warnOfMisnamedFolders(root) {
  /** @type {string[]} */
  let names;
  try {
    names = fs.readdirSync(root);
  } catch {
    return; // serving needs only the right to enter it
  }
  for (const name of names.filter((each) => !TENANT_NAME.test(each) && !each.startsWith('.') && isFolder(path.join(root, each))))
    server.log(`The folder ${JSON.stringify(name)} is not served: a tenant's name has 1 to 63 of a-z, 0-9, "-" and "_"`, true);
}

async function run() {
  const { values, positionals } = parseFlags(process.argv.slice(1));
  if (values.help) return void binding('stdio').write(1, USAGE, true);
  if (positionals.length !== 1) quit("give one file or folder\nTry 'mayfly serve --help'.");
  if (!['text', 'json', undefined].includes(values.log)) quit(`--log must be text or json, not '${values.log}'`);
  const port = parsePort(values.port ?? '8080', '--port');
  const metricsPort = values['metrics-port'] === undefined ? undefined : parsePort(values['metrics-port'], '--metrics-port');
  const target = path.resolve(positionals[0]);
  if (!fs.existsSync(target)) quit(`${positionals[0]}: there is no such file or folder`);
  const { shelves, ...place } = isFolder(target) ? { root: target, shelves: [] } : placeApp(target);
  const config = await loadConfig(values.config);
  const tenants = [describeTenant(undefined, config.all, shelves), ...[...config.tenants].map(([name, own]) => describeTenant(name, own, shelves))];
  const flags = { isFresh: values.fresh, logsJson: values.log === 'json', logsRequests: values['log-requests'] };
  server.open({ ...place, ...flags, tenants, server: config.server, functions: functionsOf(config) });

  // One tenant's call of a careless function must not end every tenant.
  process.on('uncaughtException', (/** @type {unknown} */ error) => server.log(`Uncaught in the config file: ${require('internal/core/inspect').inspect(error)}`, true));
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, server.drain);
  const metrics = metricsPort === undefined ? undefined : server.listen(parseHost(values['metrics-host']), metricsPort, true);
  const address = server.listen(parseHost(values.host), port, false);
  server.log(`Listening on http://${address}`);
  if (metrics) server.log(`Health and metrics are on http://${metrics}`);
  return isFolder(target) && warnOfMisnamedFolders(target);
}

const main = () => void run().catch((error) => quit(error.message, 1));
/** @param {boolean} isWhole no request was cut off */
const onDrained = (isWhole) => process.exit(isWhole ? 0 : 1);

module.exports = { main, onDrained };
