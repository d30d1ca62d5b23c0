'use strict';
const { generateKeyPairSync } = require('node:crypto');
const jwt = require('jsonwebtoken');
const { show, showFailure } = require('../input');

const token = jwt.sign({ sub: 'ada', iat: 1000 }, 'secret', { expiresIn: '1h' });
show([token, jwt.verify(token, 'secret', { clockTimestamp: 2000 })]);
showFailure(() => jwt.verify(token, 'secret'));
showFailure(() => jwt.verify(token, 'other'));
for (const [algorithm, type, options] of [['ES256', 'ec', { namedCurve: 'P-256' }], ['PS256', 'rsa', { modulusLength: 2048 }]]) {
  const { privateKey, publicKey } = generateKeyPairSync(type, options);
  show(jwt.verify(jwt.sign({ iat: 1 }, privateKey, { algorithm }), publicKey.export({ type: 'spki', format: 'pem' })));
}
