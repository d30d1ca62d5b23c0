const cyclic = [1];
cyclic.push([2, cyclic]);
print(cyclic.join("-")); // expect: 1-2,
const shared = [[0]];
print([shared, shared].join()); // expect: 0,0
