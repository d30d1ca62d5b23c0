'use strict';
const pug = require('pug');

const page = 'doctype html\nmixin item(name)\n  li(class={long: name.length > 3})= name\nul#list\n  each name in names\n    +item(name)\np Total: #{names.length}';
console.log(pug.render(page, { names: ['ada', '<grace>'], pretty: true }));
require('../input').showFailure(() => pug.render('p(a='));
