'use strict';
const { JSDOM } = require('jsdom');

const page = '<style>p { color: red }</style><p>Hello</p><script>document.body.append(document.createElement("hr"))</script>';
const dom = new JSDOM(page, { runScripts: 'dangerously', url: 'https://example.com/a' });
const paragraph = dom.window.document.querySelector('style + p, body > p');
paragraph.addEventListener('click', (event) => console.log(event.type, dom.window.getComputedStyle(paragraph).color));
paragraph.click();
console.log(dom.serialize(), dom.window.location.pathname);
