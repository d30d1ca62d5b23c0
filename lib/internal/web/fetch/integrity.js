// The `integrity` option. https://w3c.github.io/webappsec-subresource-integrity/#does-response-match-metadatalist
'use strict';
const { failure } = require('internal/web/fetch');

/** @param {string} digest in either alphabet of base64 */
const canonical = (digest) => digest.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');

/** @param {Uint8Array | ReadableStream | null} body @param {string} metadata @returns {Promise<Uint8Array>} all of it */
async function checkIntegrity(body, metadata) {
  if (body === null) throw failure('ERR_INTEGRITY_MISMATCH', 'The response has no body to check');
  const bytes = ArrayBuffer.isView(body) ? body : await require('internal/web/http/bytes').readAll(body, (/** @type {Uint8Array} */ all) => all);
  const hashes = [...metadata.matchAll(/(?:^|\s)sha(256|384|512)-([\w+/=-]*)/gi)].map(([, bits, digest]) => ({ bits: Number(bits), digest }));
  if (hashes.length === 0) return bytes;
  const strongest = hashes.reduce((most, { bits }) => Math.max(most, bits), 0);
  const actual = require('crypto').createHash(`sha${strongest}`).update(bytes).digest('base64url');
  if (hashes.some(({ bits, digest }) => bits === strongest && canonical(digest) === actual)) return bytes;
  throw failure('ERR_INTEGRITY_MISMATCH', 'integrity mismatch');
}

module.exports = { checkIntegrity };
