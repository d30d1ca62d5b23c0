'use strict';
const input = require('../input');
const _ = require('lodash');

const words = _.words(input.readmes().join('\n'));
const counts = _(words).map(_.toLower).countBy().toPairs().orderBy([1, 0], ['desc', 'asc']).take(200).value();
input.show(counts);
input.show(_.mapValues(_.groupBy(_.uniq(words), 'length'), (group) => _.take(_.map(group, _.snakeCase), 5)));
const manifests = ['ajv', 'rxjs', 'zod'].map((name) => JSON.parse(input.read(`${name}/package.json`)));
const merged = _.merge({}, ...manifests);
input.show([merged, _.isEqual(merged, _.cloneDeep(merged)), _.get(merged, 'exports["."].types')]);
input.show(_.template('<% rows.forEach(([word, n]) => { %><li><%- word %>: <%= n %></li><% }); %>')({ rows: counts }));
input.show([_.curry((a, b, c) => a + b + c)(1)(2)(3), _.deburr('déjà vu'), _.chunk(_.range(0, 1, 0.1), 3)]);
