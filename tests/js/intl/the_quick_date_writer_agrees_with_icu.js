// Dates with Western digits are written without ICU. The same request with other digits goes through it.
const toWestern = (text) => text.replace(/[０-９]/g, (digit) => digit.charCodeAt(0) - 0xff10);
const requests = [
  { dateStyle: 'full', timeStyle: 'long' },
  { era: 'short', year: '2-digit', month: 'narrow', weekday: 'short' },
  { month: 'long' },
  { timeStyle: 'medium', hourCycle: 'h11' },
  { timeStyle: 'medium', hourCycle: 'h24' },
];
const differences = [];
for (const locale of ['en', 'fr-CA', 'ru', 'ko', 'ca']) {
  for (const request of requests) {
    const [quick, slow] = ['latn', 'fullwide'].map((numberingSystem) => new Intl.DateTimeFormat(locale, { ...request, numberingSystem, timeZone: 'UTC' }));
    for (const time of [0, 432e5, -1e14, 1.7e12, 8.64e15]) {
      const [ours, theirs] = [quick, slow].map((format) => toWestern(JSON.stringify(format.formatToParts(time))));
      if (ours !== theirs) differences.push(ours, theirs);
    }
  }
}
print(differences.length, ...differences.slice(0, 2)); // expect: 0
