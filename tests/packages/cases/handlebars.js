'use strict';
const input = require('../input');
const Handlebars = require('handlebars');

Handlebars.registerHelper('shout', (text) => text.toUpperCase());
Handlebars.registerPartial('row', '<dt>{{@key}}</dt><dd>{{this}}</dd>');
const source = '<h1>{{shout name}}</h1>{{#each scripts}}{{> row}}{{else}}none{{/each}}{{#if missing}}x{{/if}}';
input.show(Handlebars.compile(source)(JSON.parse(input.read('ajv/package.json'))));
input.show(Handlebars.precompile(source));
input.showFailure(() => Handlebars.compile('{{#a}}{{/b}}')({}));
