print((7654321.5).toLocaleString('en-US'), Infinity.toLocaleString('en-US')); // expect: 7,654,321.5 ∞
print((2e21).toLocaleString('en-US')); // expect: 2,000,000,000,000,000,000,000
print((1234.5).toLocaleString('de-DE'), (0.256).toLocaleString('en-US', { style: 'percent' })); // expect: 1.234,5 26%
print((5).toLocaleString('en-US', { minimumFractionDigits: 2 })); // expect: 5.00
print([5, 10n ** 20n].toLocaleString('en-US', { style: 'currency', currency: 'USD' })); // expect: $5.00,$100,000,000,000,000,000,000.00

const moment = new Date(Date.UTC(2023, 4, 6, 20, 30));
print(moment.toLocaleTimeString('en-US', { timeZone: 'Asia/Seoul', hour12: false })); // expect: 05:30:00
print(moment.toLocaleDateString('en-US', { timeZone: 'Asia/Seoul' })); // expect: 5/7/2023
print(moment.toLocaleDateString('en-GB', { timeZone: 'UTC' })); // expect: 06/05/2023
print(new Date(0).toLocaleTimeString('en-US', { timeZone: 'Asia/Tokyo' })); // expect: 9:00:00 AM

// A locale's keywords count, and the first locale that is available is taken.
print('a10'.localeCompare('a2', 'en-u-kn-true'), 'a'.localeCompare('A', 'en-u-kf-upper')); // expect: 1 1
print('ä'.localeCompare('z', ['tlh', 'sv']), 'a10'.localeCompare('a2', undefined, { numeric: true })); // expect: 1 1
print('I'.toLocaleLowerCase(['TR-tr', 'en']), 'I'.toLocaleLowerCase('tru')); // expect: ı i
