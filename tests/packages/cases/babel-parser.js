'use strict';
const input = require('../input');
const { parse } = require('@babel/parser');

input.show(parse(input.read('rxjs/src/internal/Observable.ts'), { sourceType: 'module', plugins: ['typescript'] }));
input.showFailure(() => parse('<a></b>', { plugins: ['jsx'] }));
