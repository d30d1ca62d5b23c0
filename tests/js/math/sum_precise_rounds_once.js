print(Math.sumPrecise([1e308, 1e308, 0.1, -1e308, -1e308])); // expect: 0.1
print(Math.sumPrecise([-(2 ** 53), -1]), Math.sumPrecise([-(2 ** 53), -1, -5e-324])); // expect: -9007199254740992 -9007199254740994
