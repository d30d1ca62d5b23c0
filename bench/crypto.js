// Hashing and parsing URLs, beside Node. Each case is a function of programs/crypto.js.
'use strict';
const path = require('node:path');
const { findProgram, heading, measure, row } = require('./measure');

const mayfly = path.join(__dirname, '../build/mayfly');
const program = path.join(__dirname, 'programs/crypto.js');

/** @type {[label: string, name: string][]} */
const cases = [
  ['SHA-256 of 1 MB, by crypto.subtle', 'subtle'],
  ['SHA-256 of 1 MB, by createHash', 'createHash'],
  ['new URL', 'url'],
];

function crypto() {
  heading('Hashes and URLs (µs each)', 'Work', 'Mayfly', 'Node', 'Mayfly / Node');
  for (const [label, name] of cases) {
    const [ours, theirs] = [mayfly, findProgram('node')].map((command) => measure([command, program, name]).us);
    row(label, ours, theirs, ours / theirs);
  }
}

module.exports = { crypto };
