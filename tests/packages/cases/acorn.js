'use strict';
const input = require('../input');
const acorn = require('acorn');

input.show(acorn.parse(input.read('acorn/dist/acorn.js'), { ecmaVersion: 'latest', locations: true }));
input.show(acorn.parse(input.read('marked/lib/marked.esm.js'), { ecmaVersion: 'latest', sourceType: 'module' }));
input.showFailure(() => acorn.parse('let a; let a;', { ecmaVersion: 'latest' }));
