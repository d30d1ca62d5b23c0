'use strict';
const input = require('../input');
const dayjs = require('dayjs');
require('dayjs/locale/fr');
for (const plugin of ['utc', 'relativeTime', 'isoWeek', 'customParseFormat']) dayjs.extend(require(`dayjs/plugin/${plugin}`));

const start = dayjs('31/01/2024 23:30', 'DD/MM/YYYY HH:mm');
for (let months = 0; months < 30; months++) {
  const date = start.add(months, 'month');
  input.show([date.format(), date.utc().locale('fr').format('dddd D MMMM YYYY'), date.isoWeek(), date.from(start), date.diff(start, 'hour')]);
}
