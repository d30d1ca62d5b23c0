// Real input for the cases: files that the packages themselves ship. Read only those that package.json pins.
'use strict';
const { readFileSync } = require('node:fs');

exports.read = (file) => readFileSync(`${__dirname}/node_modules/${file}`, 'utf8');
exports.readmes = () => ['ajv', 'lodash', 'marked', 'mustache', 'semver', 'zod'].map((name) => exports.read(`${name}/README.md`));
exports.show = (value) => console.log(typeof value === 'string' ? value : JSON.stringify(value));
exports.showFailure = (action) => {
  try {
    action();
  } catch (error) {
    console.log(`${error.name}: ${error.message}`);
  }
};
