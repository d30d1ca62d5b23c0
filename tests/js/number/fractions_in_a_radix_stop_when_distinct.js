print((255.5).toString(16), (-0.1).toString(3)); // expect: ff.8 -0.0022002200220022002200220022002201
print((2 ** 70).toString(32), (1234567.891).toLocaleString()); // expect: 100000000000000 1,234,567.891
