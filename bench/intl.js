// The benchmarks of Intl, beside Node. Each case is a line that programs/intl.js prints.
'use strict';
const path = require('node:path');
const { findProgram, heading, measure, row } = require('./measure');

const mayfly = path.join(__dirname, '../build/mayfly');
const program = path.join(__dirname, 'programs/intl.js');

const labels = {
  number: "A number's `toLocaleString()`",
  number_options: 'The same, with options',
  number_format: '`NumberFormat`: `format`',
  date: "A date's `toLocaleString('en-US')`",
  date_options: 'The same, with options',
  date_format: '`DateTimeFormat`: `format`',
  date_parts: '`DateTimeFormat`: `formatToParts`',
  date_zone_name: '`DateTimeFormat`: `format`, with the name of the zone',
  compare: '`Collator`: `compare`',
};

function intl() {
  heading('Intl (ns each)', 'Call', 'Mayfly', 'Node', 'Mayfly / Node');
  const ours = measure([mayfly, program]), theirs = measure([findProgram('node'), program]);
  for (const [name, label] of Object.entries(labels)) row(label, ours[name], theirs[name], ours[name] / theirs[name]);
}

module.exports = { intl };
