'use strict';
const input = require('../input');
const Papa = require('papaparse');

const rows = input.read('semver/README.md').split('\n').map((text, line) => ({ line, text, ratio: line / 7 }));
const csv = Papa.unparse(rows, { delimiter: ';' });
input.show(csv);
input.show(Papa.parse(csv, { header: true, dynamicTyping: true }));
