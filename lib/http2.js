// node:http2, which Mayfly lacks.
'use strict';
const { missing } = require('internal/core/missing');

module.exports = {
  ...missing('http2', 'Http2ServerRequest Http2ServerResponse connect createSecureServer createServer getDefaultSettings'),
  // Packages take these apart as they load.
  constants: Object.fromEntries(['authority', 'method', 'path', 'scheme', 'status'].map((name) => [`HTTP2_HEADER_${name.toUpperCase()}`, `:${name}`])),
};
