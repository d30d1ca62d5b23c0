'use strict';
const input = require('../input');
const Ajv = require('ajv');

const ajv = new Ajv({ allErrors: true, strict: false });
const schema = JSON.parse(input.read('ajv/dist/refs/json-schema-draft-07.json'));
input.show([ajv.validateSchema(schema), ajv.validateSchema({ type: 'text', required: 5 }), ajv.errors]);
const validate = ajv.compile({
  type: 'object',
  required: ['name', 'engines'],
  properties: { name: { type: 'string', pattern: '^\\p{Ll}+$' }, keywords: { type: 'array', uniqueItems: true, maxItems: 3 } },
});
for (const name of ['rxjs', 'js-yaml', 'semver']) input.show([validate(JSON.parse(input.read(`${name}/package.json`))), validate.errors]);
