// The source maps of the modules that were loaded while they were switched on. Each is read when it is first needed.
'use strict';
const loader = binding('loader');
const { validateBoolean, validateObject } = require('internal/core/errors');

/** @typedef {InstanceType<typeof import('internal/node/source_map').SourceMap>} SourceMap */

/** C adds the URL in each module's comment, by the module's path or URL. @type {Record<string, string>} */
const urls = Object.create(null);
/** @type {Map<string, {url: string, map: SourceMap | undefined}>} */
const maps = new Map();
let support = { enabled: false, nodeModules: false, generatedCode: false };

/** @returns {any} */
const nodeUrl = () => require('url');
/** @param {string} name a path or a URL @returns {string} */
const toUrl = (name) => (name.startsWith('/') ? nodeUrl().pathToFileURL(name).href : name);
/** @param {string} url @returns {string} */
const toName = (url) => (url.startsWith('file:') ? nodeUrl().fileURLToPath(url) : url);

/** @param {boolean} enabled @param {{nodeModules?: boolean, generatedCode?: boolean}} [options] */
function setSourceMapsSupport(enabled, options = {}) {
  validateBoolean(enabled, 'enabled');
  validateObject(options, 'options');
  const { nodeModules = false, generatedCode = false } = options;
  validateBoolean(nodeModules, 'options.nodeModules');
  validateBoolean(generatedCode, 'options.generatedCode');
  support = { enabled, nodeModules, generatedCode };
  loader.noteSourceMapsIn(enabled ? urls : undefined);
}

/** @param {any} payload @param {string} base */
function resolveSources(payload, base) {
  const { URL } = nodeUrl(), root = `${payload.sourceRoot ?? ''}`.replace(/[^/]$/, '$&/');
  for (const section of payload.sections ?? []) resolveSources(section.map, base);
  payload.sources &&= payload.sources.map((/** @type {unknown} */ source) => URL.parse(toUrl(root + source), base)?.href ?? source);
  payload.sourceRoot &&= '';
}

/** @param {string} name @param {string} reference @returns {SourceMap | undefined} undefined if it is missing or broken */
function readMap(name, reference) {
  try {
    const url = new (nodeUrl().URL)(reference, toUrl(name)).href, isInline = url.startsWith('data:');
    const text = isInline ? require('internal/node/modules').parseDataUrl(url)[1] : loader.readSource(nodeUrl().fileURLToPath(url));
    const payload = JSON.parse(text.replace(/^\ufeff?(\)\]\}.*)?/, ''));
    resolveSources(payload, isInline ? toUrl(name) : url);
    return new (require('internal/node/source_map').SourceMap)(payload);
  } catch (/** @type {any} */ error) {
    // Packages often leave their maps out, so that is not worth a word. It is printed at once, as the process may be ending.
    const isUnreadable = error.syscall && error.code !== 'ENOENT' && error.code !== 'ENOTDIR';
    if (isUnreadable || error instanceof SyntaxError)
      require('internal/node/process').printWarning({ name: 'Warning', message: `The source map of ${name} cannot be used: ${error.message}` });
    return undefined;
  }
}

/** @param {string} given a path or a URL @returns {SourceMap | undefined} */
function findSourceMap(given) {
  if (typeof given !== 'string') return undefined;
  const name = given in urls ? given : given.startsWith('/') ? toUrl(given) : toName(given), url = urls[name];
  if (url === undefined || (!support.nodeModules && name.includes('/node_modules/'))) return undefined;
  if (maps.get(name)?.url !== url) maps.set(name, { url, map: readMap(name, url) });
  return maps.get(name)?.map;
}

/**
 * The result counts from 0. It has a name only if a mapping starts at exactly that place.
 * @param {string} file @param {number} line @param {number} column both from 1
 */
function findPlace(file, line, column) {
  const entry = findSourceMap(file)?.findEntry(line - 1, column - 1) ?? {};
  const { originalSource, originalLine = 0, originalColumn = 0 } = entry;
  if (typeof originalSource !== 'string' || !(originalLine >= 0 && originalColumn >= 0)) return undefined;
  const isExact = entry.generatedLine === line - 1 && entry.generatedColumn === column - 1;
  return { url: originalSource, line: originalLine, column: originalColumn, name: (isExact && entry.name) || undefined };
}

/** For C, as it writes a stack. @param {string} file @param {number} line @param {number} column */
function describePlace(file, line, column) {
  const place = findPlace(file, line, column);
  return place && [`${toName(place.url)}:${place.line + 1}:${place.column + 1}`, place.name];
}

/** For util.getCallSites(). @param {{scriptName: string, lineNumber: number, columnNumber: number}} site */
function mapCallSite(site) {
  const place = findPlace(site.scriptName, site.lineNumber, site.columnNumber);
  return place ? { ...site, scriptName: place.url, lineNumber: place.line + 1, columnNumber: place.column + 1 } : site;
}

/** The line that an uncaught error shows, as its author wrote it if that can be found. @param {string} excerpt @returns {string} */
function mapExcerpt(excerpt) {
  const [, name, line, indent] = /^(.*):(\d+)\n.*\n([ \t]*)\^/.exec(excerpt) ?? [];
  const place = name === undefined ? undefined : findPlace(name, Number(line), indent.length + 1);
  if (place === undefined) return excerpt;
  try {
    const { sources = [], sourcesContent = [] } = findSourceMap(name)?.payload ?? {};
    const text = (sourcesContent[sources.indexOf(place.url)] ?? loader.readSource(toName(place.url))).split(/\r?\n/)[place.line];
    return `${toName(place.url)}:${place.line + 1}\n${text}\n${text.slice(0, place.column).replace(/[^\t]/g, ' ')}^\n`;
  } catch {
    return excerpt;
  }
}

module.exports = {
  describePlace,
  findSourceMap,
  getSourceMapsSupport: () => ({ ...support }),
  isEnabled: () => support.enabled,
  mapCallSite,
  mapExcerpt,
  /** @param {boolean} enabled */
  setSourceMapsEnabled: (enabled) => setSourceMapsSupport(enabled, { nodeModules: enabled, generatedCode: enabled }),
  setSourceMapsSupport,
};
