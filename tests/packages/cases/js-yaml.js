'use strict';
const input = require('../input');
const yaml = require('js-yaml');

for (const file of ['.eslintrc.yml', '.github/workflows/build.yml', '.github/workflows/publish.yml']) {
  input.show(yaml.load(input.read(`json-schema-traverse/${file}`)));
}
for (const name of ['date-fns', 'rxjs', 'typescript']) {
  const text = yaml.dump(JSON.parse(input.read(`${name}/package.json`)));
  input.show(text);
  input.show(yaml.load(text));
}
input.showFailure(() => yaml.load('a: [1, 2\nb: 3'));
