// Guesses a CommonJS module's exports from its text. The guess stands only until the module has run, and only a cycle of
// imports can see it, so a few patterns are enough.
'use strict';
const { readSource, resolveFrom, resolvePath } = binding('loader');

const NAME = String.raw`[\w$\u0080-\uffff]+`;
const QUOTED = String.raw`['"]([^'"\n]*)['"]`;
const COMMENT_OR_STRING = /\/\/.*|\/\*[^]*?\*\/|("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')/g;
const EXPORTS = String.raw`(?<![\w$.])(?:module\.)?exports`;
const ONE_EXPORT = RegExp(String.raw`${EXPORTS}(?:\.(${NAME})|\[${QUOTED}\])\s*=(?!=)|defineProperty\(\s*${EXPORTS}\s*,\s*${QUOTED}`, 'g');
const LITERAL = /\bmodule\.exports\s*=\s*\{([^{}()[\]]*)/g;
const KEY = RegExp(String.raw`(?:^|,)\s*(?:(${NAME})|${QUOTED})`, 'g');
const REEXPORT = RegExp(String.raw`(?:\bmodule\.exports\s*=\s*|__export(?:Star)?\(\s*)require\(${QUOTED}\)`, 'g');

/** @param {string} text @param {RegExp} pattern @returns {string[]} the group that took part in each match */
const groupsIn = (text, pattern) => Array.from(text.matchAll(pattern), (match) => match.slice(1).join(''));

/** @param {string} path @returns {string[]} */
function guessExportNames(path) {
  const names = new Set(['default']), files = new Set([path]);
  for (const file of files) {
    try {
      const text = /** @type {string} */ (readSource(file)).replace(COMMENT_OR_STRING, '$1');
      for (const name of groupsIn(text, ONE_EXPORT)) names.add(name);
      for (const name of groupsIn(text, LITERAL).flatMap((members) => groupsIn(members, KEY))) names.add(name);
      for (const specifier of groupsIn(text, REEXPORT)) files.add(resolveFrom(specifier, resolvePath(file, '..'), file));
    } catch {
      // A file that cannot be read or found says so when its turn comes.
    }
  }
  return [...names];
}

module.exports = { guessExportNames };
