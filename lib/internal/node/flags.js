// Reading lists of flags such as process.execArgv, and which flags a worker can have of its own.
'use strict';

/** @typedef {{name: string, value: string | undefined}} Flag */

const TAKES_VALUE = /^(-[rep]|-pe|--(require|import|env-file.*|eval|print|disable-warning|cpu-prof-.*))$/;

/** Each acts on the worker that is given it. */
const OWN_FLAGS = `-r --require --import --enable-source-maps --experimental-vm-modules
  --no-warnings --no-deprecation --disable-warning --trace-warnings --trace-deprecation`.split(/\s+/);

/** Each asks for what every worker has anyway. */
const NEEDLESS_FLAG =
  /^--((experimental-)?(strip-types|require-module)|no-addons|experimental-(abortcontroller|detect-module|fetch|global-.*|import-meta-resolve|json-modules|modules|top-level-await|worker))$/;

/** @type {Set<string>} */
const warnedOf = new Set();

/** @param {string[]} words @returns {Flag[]} */
function parseFlags(words) {
  const flags = [];
  for (let i = 0; i < words.length; i++) {
    const [name] = words[i].split('=', 1);
    const value = name !== words[i] ? words[i].slice(name.length + 1) : TAKES_VALUE.test(name) ? words[++i] : undefined;
    flags.push({ name, value });
  }
  return flags;
}

/** @param {...string} names @returns {Flag[]} those of this worker's flags that have one of the names, in order */
function flagsNamed(...names) {
  return parseFlags(require('process').execArgv).filter(({ name }) => names.includes(name));
}

/**
 * Warns of each flag in a Worker's `execArgv` that will have no effect. Node has hundreds, nearly all of them hints, so
 * to refuse them would stop programs that work. The process's own flags are let through, since it is common to pass
 * on process.execArgv, and they hold for every worker already.
 * @param {string[]} words
 */
function checkWorkerFlags(words) {
  const inherited = parseFlags(binding('process').flags());
  /** @param {Flag} flag */
  const isObeyed = ({ name, value }) =>
    OWN_FLAGS.includes(name)
      ? value !== undefined || !TAKES_VALUE.test(name)
      : NEEDLESS_FLAG.test(name) || inherited.some((flag) => flag.name === name && flag.value === value);
  // As in Node, the flags end at the first word that is not one.
  const flags = parseFlags(words), end = flags.findIndex(({ name }) => name === '--' || !name.startsWith('-'));
  const ignored = flags.slice(0, end < 0 ? undefined : end).filter((flag) => !isObeyed(flag) && !warnedOf.has(flag.name));
  for (const { name } of ignored) {
    warnedOf.add(name);
    require('process').emitWarning(`The flag ${name} in a Worker's execArgv has no effect`, 'UnsupportedWarning');
  }
}

module.exports = { checkWorkerFlags, flagsNamed };
