'use strict';
const { PassThrough } = require('node:stream');
const { text } = require('node:stream/consumers');
const { Suspense, createElement: h, use, useId, useState } = require('react');
const { renderToPipeableStream, renderToString } = require('react-dom/server');

const Counter = ({ start }) => h('button', { id: useId(), style: { marginTop: 2 } }, 'Count: ', useState(start)[0]);
console.log(renderToString(h(Counter, { start: 3 })));
const name = new Promise((resolve) => setTimeout(resolve, 1, '<Ada>'));
const page = renderToPipeableStream(h('main', null, h(Suspense, { fallback: '...' }, h(() => h('p', null, use(name))))), {
  onAllReady: () => text(page.pipe(new PassThrough())).then(console.log),
});
