// Prints the nanoseconds that each of Intl's common calls takes when it is repeated.
'use strict';

/** @type {Intl.NumberFormatOptions} */
const money = { style: 'currency', currency: 'EUR' };
/** @type {Intl.DateTimeFormatOptions} */
const medium = { dateStyle: 'medium', timeStyle: 'short', timeZone: 'Europe/Berlin' };
const numbers = new Intl.NumberFormat('de-DE', money);
const dates = new Intl.DateTimeFormat('en-GB', medium);
const zoned = new Intl.DateTimeFormat('en-US', { hour: 'numeric', timeZone: 'America/New_York', timeZoneName: 'short' });
const collator = new Intl.Collator('sv');
/** @param {number} i */
const timeAt = (i) => 1.7e12 + i * 6e6;

/** @type {Record<string, (i: number) => unknown>} */
const calls = {
  number: (i) => (i * 1.25).toLocaleString(),
  number_options: (i) => (i * 1.25).toLocaleString('de-DE', money),
  number_format: (i) => numbers.format(i * 1.25),
  date: (i) => new Date(timeAt(i)).toLocaleString('en-US'),
  date_options: (i) => new Date(timeAt(i)).toLocaleString('en-GB', medium),
  date_format: (i) => dates.format(timeAt(i)),
  date_parts: (i) => dates.formatToParts(timeAt(i)),
  date_zone_name: (i) => zoned.format(timeAt(i)),
  compare: (i) => collator.compare(i & 1 ? 'Åsa' : 'Zorn', 'Örjan'),
};

for (const [name, call] of Object.entries(calls)) {
  call(0);
  const start = process.cpuUsage();
  let count = 0, microseconds = 0;
  while (microseconds < 2e5) {
    for (let i = 0; i < 1000; i++) call(count++);
    const { user, system } = process.cpuUsage(start);
    microseconds = user + system;
  }
  console.log(name, (1000 * microseconds) / count);
}
