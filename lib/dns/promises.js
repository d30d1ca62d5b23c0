// node:dns/promises, which Mayfly lacks.
'use strict';
const { missing } = require('internal/core/missing');

module.exports = missing(
  'dns',
  `Resolver getDefaultResultOrder getServers lookup lookupService resolve resolve4 resolve6 resolveAny resolveCaa resolveCname resolveMx resolveNaptr
  resolveNs resolvePtr resolveSoa resolveSrv resolveTxt reverse setDefaultResultOrder setServers`,
);
