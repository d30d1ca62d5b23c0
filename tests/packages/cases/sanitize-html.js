'use strict';
const sanitize = require('sanitize-html');

const dirty = '<p onclick="x()" style="color:red;top:0">Hi <a href="javascript:x()">a</a> <a href="https://example.com/?a&b">b</a><script>x()</script>';
console.log(sanitize(dirty));
console.log(sanitize(dirty, { allowedAttributes: { p: ['style'] }, allowedStyles: { p: { color: [/^red$/] } } }));
