const iso = (text) => new Date(text).toJSON();
print(iso("2020-02")); // expect: 2020-02-01T00:00:00.000Z
print(iso("-000001-12-31T24:00+01:00")); // expect: -000001-12-31T23:00:00.000Z
print(iso("Jan 5 2020 3:04 PM EST")); // expect: 2020-01-05T20:04:00.000Z
print(iso("1/5/99 15:04:05.6 GMT+0100 (a remark)")); // expect: 1999-01-05T14:04:05.600Z
print(iso("2020-13-01")); // expect: null
