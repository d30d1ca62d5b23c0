'use strict';
const input = require('../input');
const dayjs = require('dayjs');
for (const plugin of ['utc', 'timezone', 'advancedFormat']) dayjs.extend(require(`dayjs/plugin/${plugin}`));

input.show(dayjs.tz.guess());
for (const zone of ['Europe/London', 'Asia/Tokyo', 'America/St_Johns', 'Pacific/Auckland']) {
  for (let months = 0; months < 14; months++) {
    const date = dayjs.utc('2021-01-31T23:30:00').add(months, 'month').tz(zone);
    input.show([date.format(), date.format('z zzz'), date.startOf('day').valueOf()]);
  }
  input.show(dayjs.tz('2021-03-28 01:30', zone).toISOString());
}
input.showFailure(() => dayjs().tz('Mars/Olympus'));
