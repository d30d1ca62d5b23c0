// Percent-encoding: https://url.spec.whatwg.org/#percent-encoded-bytes. Each set is a pattern for runs of its members.
'use strict';

const SETS = {
  control: /[^ -~]+/g,
  fragment: /(?:[^!-~]|["<>`])+/g,
  query: /(?:[^!-~]|["#<>])+/g,
  specialQuery: /(?:[^!-~]|["#<>'])+/g,
  path: /(?:[^!-~]|["#<>?^`{}])+/g,
  userinfo: /[^\w!$%&'()*+,.~-]+/g,
  form: /[^\w*. -]+/g,
};

/** @param {string} run */
const escapeRun = (run) =>
  encodeURIComponent(run.toWellFormed()).replace(/[!'()~]/g, (c) => `%${c.charCodeAt(0).toString(16).toUpperCase()}`);

/** @param {string} text @param {RegExp} set */
const percentEncode = (text, set) => text.replace(set, escapeRun);

/** @param {string} text @returns {string} With U+FFFD for what is not UTF-8. */
function percentDecode(text) {
  if (!text.includes('%')) return text;
  return text.replace(/(?:%[\da-f]{2})+/gi, (run) =>
    binding('buffer').decode(Uint8Array.fromHex(run.replaceAll('%', '')), 0, Infinity, 0),
  );
}

module.exports = { SETS, percentDecode, percentEncode };
