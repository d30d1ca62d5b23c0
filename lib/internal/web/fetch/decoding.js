// Undoing a response's Content-Encoding. Only as much is decoded as is read, so a bomb costs what its reader allows.
'use strict';
const { failure } = require('internal/web/fetch');

/** @typedef {import('internal/web/fetch').Pieces} Pieces */
/** @typedef {InstanceType<typeof import('internal/web/fetch/operation').Operation>} Operation */

const zlib = binding('zlib');
const PIECE_SIZE = 64 * 1024;
const MOST_CODINGS = 5;
const GZIP_FIRST_BYTE = 0x1f;
const DEFLATE_METHOD = 8;
const FORMATS = new Map([['gzip', 'gzip'], ['x-gzip', 'gzip'], ['deflate', 'deflate'], ['br', 'brotli']]);

/** @param {Pieces} next @param {string} format @param {Operation} operation @returns {Pieces} */
function decodeOne(next, format, operation) {
  /** @type {Uint8Array} */
  let input = new Uint8Array(0);
  /** Undefined before the compressed data, and after it. @type {object | undefined} */
  let coder;
  let offset = 0, isFull = false, hasBegun = false;
  operation.onStop(() => coder && zlib.close(coder));
  return async () => {
    if (offset === input.length && !isFull) {
      const piece = await next();
      if (piece === null && coder !== undefined) throw failure('Z_BUF_ERROR', 'The compressed data ended too soon');
      if (piece === null || piece.length === 0) return piece;
      [input, offset] = [piece, 0];
    }
    // Another member may follow in gzip. Browsers overlook anything else, and accept deflate without its wrapper.
    if (coder === undefined && hasBegun && (format !== 'gzip' || input[offset] !== GZIP_FIRST_BYTE)) {
      [offset, format] = [input.length, 'junk'];
      return new Uint8Array(0);
    }
    coder ??= zlib.open(format === 'deflate' && (input[offset] & 0xf) !== DEFLATE_METHOD ? 'deflate-raw' : format, false);
    const { bytes, consumed, hasEnded } = zlib.run(coder, input, offset, 'none', PIECE_SIZE);
    hasBegun = true;
    offset += consumed;
    isFull = !hasEnded && bytes.length === PIECE_SIZE;
    if (hasEnded) coder = void zlib.close(coder);
    return bytes;
  };
}

/**
 * A body with a coding that we lack is left as it is.
 * @param {Pieces} next @param {import('internal/web/fetch').Incoming['headers']} headers @param {Operation} operation @returns {Pieces}
 */
function decode(next, headers, operation) {
  const names = `${headers.get('content-encoding')}`.toLowerCase().split(',').map((name) => name.trim()).filter((name) => name !== 'identity');
  if (names.length > MOST_CODINGS) throw failure('ERR_HTTP_INVALID_RESPONSE', `The response has over ${MOST_CODINGS} content codings`);
  if (zlib === undefined || !names.every((name) => FORMATS.has(name))) return next;
  // An app passes headers on with a body that it has cloned, read or transformed, and they must not say that it is compressed.
  if (names.length > 0 && binding('serving').isServer()) ['content-encoding', 'content-length'].forEach((name) => headers.delete(name));
  return names.reduceRight((pieces, name) => decodeOne(pieces, /** @type {string} */ (FORMATS.get(name)), operation), next);
}

module.exports = { decode };
