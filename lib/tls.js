// node:tls, which Mayfly lacks.
'use strict';
const { missing } = require('internal/core/missing');

const tls = missing('tls', 'SecureContext Server TLSSocket checkServerIdentity connect createSecureContext createServer getCACertificates getCiphers');
const refuse = /** @type {() => never} */ (tls.TLSSocket);

/**
 * Wrapping a stream succeeds, and reading or writing is what fails: http2-wrapper, which got loads, wraps one only to
 * find the class of its `_parentWrap`.
 * @param {unknown} [stream]
 */
tls.TLSSocket = function TLSSocket(stream) {
  if (stream === undefined) refuse();
  const { Duplex } = /** @type {any} */ (require('stream'));
  return Object.assign(new Duplex({ read: refuse, write: refuse }), { _handle: { _parentWrap: Object.create(refuse.prototype) } });
};

module.exports = tls;
