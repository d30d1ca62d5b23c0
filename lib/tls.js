// node:tls, which Mayfly lacks.
'use strict';
const { missing } = require('internal/core/missing');

module.exports = missing('tls', 'SecureContext Server TLSSocket checkServerIdentity connect createSecureContext createServer getCACertificates getCiphers');
