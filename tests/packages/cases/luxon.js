'use strict';
const input = require('../input');
const { DateTime, Duration, Info, Interval } = require('luxon');

// Releases of ICU and Node differ in which kinds of space they write.
const show = (value) => input.show(JSON.stringify(value).replace(/\s/g, ' '));

const start = DateTime.fromISO('2021-01-31T23:30:00');
for (const zone of ['local', 'Europe/Berlin', 'Asia/Kathmandu', 'Australia/Lord_Howe', 'America/Sao_Paulo', 'UTC+3']) {
  for (let months = 0; months < 14; months++) {
    const date = start.setZone(zone).plus({ months });
    show([date.toISO(), date.zoneName === zone, date.isInDST, date.offsetNameShort, date.startOf('day').toMillis()]);
    show([date.setLocale('fr').toFormat('cccc d LLLL yyyy'), date.setLocale('de').toLocaleString(DateTime.DATETIME_MED)]);
    show([date.toLocaleString(DateTime.DATETIME_FULL), date.toRelative({ base: start, locale: 'es' })]);
  }
}
show([Info.months('long', { locale: 'ru' }), Info.weekdays('short', { locale: 'ja' }), Info.isValidIANAZone('Mars/Olympus')]);
show(DateTime.fromFormat('3 mars 2022 2:30', 'd LLLL yyyy H:mm', { locale: 'fr', zone: 'Europe/Paris' }).toISO());
show(DateTime.fromObject({ year: 2022, month: 3, day: 13, hour: 2, minute: 30 }).toISO());
show(Duration.fromObject({ days: 2, hours: 3.5 }, { locale: 'en' }).toHuman());
show(Interval.after(start, { days: 3 }).toLocaleString(DateTime.DATE_MED));
