// File names. To the system they are bytes, so one that is not UTF-8 is kept as bytes until a script asks for text.
'use strict';

/** @typedef {string | Uint8Array} Name */

/** @param {Name} name @param {string} [encoding] @returns {Uint8Array & {toString(encoding: string): string}} */
const bytesOf = (name, encoding) => /** @type {any} */ (require('buffer')).Buffer.from(name, encoding);

/**
 * Applies a function of strings to names, losing none of their bytes.
 * @param {(...texts: string[]) => string} edit It looks only at ASCII characters.
 * @param {...Name} names
 * @returns {Name}
 */
function editNames(edit, ...names) {
  if (names.every((name) => typeof name === 'string')) return edit(...names);
  return bytesOf(edit(...names.map((name) => bytesOf(name).toString('latin1'))), 'latin1');
}

/** @param {Name} folder @param {Name} name @returns {Name} With no `..` taken out, since a link may come before one. */
const childOf = (folder, name) => editNames((a, b) => (a.endsWith('/') ? a + b : `${a}/${b}`), folder, name);

/** @param {Name} path @returns {Name} */
const withoutDots = (path) =>
  editNames((text) => (/\.\.|\/\.?$|^$/.test(text) ? require('path').join(text, '.') : text), path);

/**
 * @param {Name} name
 * @param {string | null} [encoding]
 * @returns {Name} In the form that a script has asked for.
 */
function encodeName(name, encoding) {
  if (typeof name === 'string' && (!encoding || encoding === 'utf8')) return name;
  return encoding === 'buffer' ? bytesOf(name) : bytesOf(name).toString(encoding || 'utf8');
}

/** @param {Name} name @returns {string} For showing, as it may lose bytes. */
const nameText = (name) => (typeof name === 'string' ? name : bytesOf(name).toString('utf8'));

module.exports = { childOf, editNames, encodeName, nameText, withoutDots };
