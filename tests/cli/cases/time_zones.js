// Offsets come from the system's tzdata, and the default locale from the environment.
'use strict';

// Reads `zdump -i`: each zone's offset at the start, and then the local time and the offset after each change.
const compareWithZdump = String.raw`
const seconds = (text) => text.match(/\d\d/g).reduce((sum, part, i) => sum + part * 60 ** (2 - i), 0);
let zone, format, offset, zones = 0;
function check(time, expected) {
  const date = new Date(time * 1000), wanted = new Date((time + expected) * 1000).toISOString().slice(11, 19);
  const found = [format.format(date), date.toTimeString().slice(0, 8)];
  if (-Math.round(date.getTimezoneOffset() * 60) !== expected || found.some((text) => text !== wanted)) console.log(zone, date, wanted, found);
}
for (const line of require('node:fs').readFileSync(0, 'latin1').split('\n').filter(Boolean)) {
  if (line.startsWith('TZ=')) {
    process.env.TZ = zone = line.slice(4, -1);
    format = new Intl.DateTimeFormat('en-GB', { timeStyle: 'medium', timeZone: zone });
    zones++;
    continue;
  }
  const [day, clock, written] = line.split('\t'), before = offset;
  offset = (written[0] === '-' ? -1 : 1) * seconds(written) || 0;
  const time = day === '-' ? 0 : Date.parse(day) / 1000 + seconds(clock) - offset;
  if (day !== '-') check(time - 1, before);
  check(time, offset);
}
console.log(zones > 300);`;

const ZONES = 'America/Mexico_City America/Chihuahua Africa/Cairo Asia/Almaty America/Asuncion America/Nuuk America/Ciudad_Juarez Asia/Amman';

module.exports = {
  'agrees with zdump on every zone from 1970 to 2040': {
    skipIf: ['stress'],
    files: { 'a.js': compareWithZdump },
    command: `zdump -i -c 1970,2041 $(awk '$1 == "Z" && $2 != "Factory" { print $2 } $1 == "L" { print $3 }' /usr/share/zoneinfo/tzdata.zi) | mayfly a.js`,
    stdout: 'true\n',
  },
  'agrees with date on zones whose rules have changed lately': {
    files: { 'a.js': 'console.log(new Date(1751371200000).getHours());' },
    command: `for zone in ${ZONES}; do [ $(TZ=$zone mayfly a.js) = $(TZ=$zone date -d @1751371200 +%-H) ] || echo $zone; done`,
    stdout: '',
  },
  'names a zone by the offset that it has now': {
    files: {
      'a.js': `for (const timeZone of ['America/Mexico_City', 'America/Ciudad_Juarez'])
        console.log(new Date(1751371200000).toLocaleTimeString('en-US', { timeZone, timeZoneName: 'long' }));`,
    },
    stdout: /^6:00:00 AM Central Standard Time\n6:00:00 AM (GMT-06:00|Mountain Daylight Time)\n$/,
  },
  "falls back on ICU's rules where there is no tzdata": {
    files: {
      'a.js': `console.log([2020, 9020].map((year) => new Date(Date.UTC(year, 6)).getTimezoneOffset()).join(),
        Intl.supportedValuesOf('timeZone').includes('Asia/Tokyo'));`,
    },
    command: 'TZDIR=. TZ=Europe/Berlin mayfly a.js',
    stdout: '-120,-120 true\n',
  },
  'takes only the names of zones, and no other file': {
    files: {
      'a.js': `for (const timeZone of ['../zoneinfo/UTC', 'Europe', 'Europe/', 'posix/UTC', 'localtime', 'zone.tab', '', 'UTC\\0'])
        try { Intl.DateTimeFormat('en', { timeZone }); console.log(timeZone); } catch (error) { if (error.name !== 'RangeError') throw error; }`,
    },
    stdout: '',
  },
  'takes its locale from the environment': {
    files: { 'a.js': 'console.log(Intl.NumberFormat().resolvedOptions().locale, (1234.5).toLocaleString(), "ä".localeCompare("z"));' },
    command: 'LC_ALL= LC_MESSAGES= LANG=de_DE.UTF-8 mayfly a.js; LANG=de_DE LC_ALL=da_DK@euro mayfly a.js; LC_ALL=C.UTF-8 mayfly a.js',
    stdout: 'de-DE 1.234,5 -1\nda-DK 1.234,5 1\nen-US 1,234.5 -1\n',
  },
};
