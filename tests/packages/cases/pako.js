'use strict';
const input = require('../input');
const pako = require('pako');

const text = input.read('lodash/lodash.js');
const packed = pako.gzip(text, { level: 9 });
input.show(Buffer.from(packed).toString('base64'));
input.show(new TextDecoder().decode(pako.ungzip(packed)) === text);
