// Skip-if: stress
const LENGTH = 50000;
const builder = { total: 0, add(n) { this.total += n; return this; } };
builder.self = builder;
const again = () => again;
const run = (head, link, tail = '') =>
  new Function('b', 'f', 'key', `return ${head}${link.repeat(LENGTH)}${tail}`)(builder, again, 'self');

print(run('b', '\n.add(2)', '.total')); // expect: 100000
print(run('b', '.self[key]') === builder); // expect: true
print(run('b', '?.self?.[key].add?.(1)', '.total')); // expect: 150000
print(run('b.missing', '?.self.add(1)')); // expect: undefined
print(run('f', '()`${key}`') === again); // expect: true
print(run('new class { #next = this; value = this', '.#next', '}().value') !== undefined); // expect: true
print(run('', '!', 'key'), run('', '- ~', '0'), run('', 'typeof ', 'f'), run('', 'void ', 'f')); // expect: true 50000 string undefined
print(run('', '!key ? 0 : ', 'x => x')(7)); // expect: 7
print(run('0', ' + 1'), run('1', ' && 2 || 3'), run('0', ', 4')); // expect: 50000 2 4
run('(async () => ', 'await ', '5)()').then(print);

// Each link's value replaces the one before it, but never in a variable that a later link reads.
print((function (b) { b = b.self.add(b === builder ? 1 : 0).self.add(b === builder ? 1 : 0).total; return b; })(builder)); // expect: 150002
print((function (x) { x = x ** (x = 3) ** x ** 0; return x; })(2)); // expect: 8
// expect: 5
