'use strict';
const nunjucks = require('nunjucks');

const pages = { base: '<h1>{% block title %}Shop{% endblock %}</h1>', list: '{% extends "base" %}{% block title %}{{ super() }}: {{ items | sort | join(", ") | title }}{% endblock %}' };
const environment = new nunjucks.Environment({ getSource: (name) => ({ src: pages[name], path: name }) });
console.log(environment.render('list', { items: ['pears', '<apples>'] }));
environment.addFilter('later', (value, done) => setImmediate(done, null, value * 2), true);
environment.renderString('{{ 21 | later }}', {}, console.log);
