class Generic extends RegExp {}
function both(source, flags, use) {
  const results = [RegExp, Generic].map((Kind) => {
    const regexp = new Kind(source, flags);
    regexp.lastIndex = 1;
    return JSON.stringify([use(regexp), regexp.lastIndex]);
  });
  return results[0] === results[1] ? results[0] : results.join(" differs from ");
}
print(both("(a)|(b)", "g", (r) => "abc".replace(r, "[$2$1$3$$]"))); // expect: ["[a$3$][b$3$]c",0]
print(both("(?<x>b)", "", (r) => "abc".replace(r, "$<x>$<y>$'"))); // expect: ["abcc",1]
print(both("b", "y", (r) => "abb".replace(r, (text, at) => text + at))); // expect: ["ab1b",2]
print(both("", "gu", (r) => "\u{1F600}a".match(r).length)); // expect: [3,0]
print(both("(-)|\\b", "y", (r) => "a-b c".split(r, 5))); // expect: [["a","-","b",null," "],1]
print(both("a*", "", (r) => "".split(r))); // expect: [[],1]
print(both("a", "g", (r) => "aba".search(r))); // expect: [0,1]
print(both("a", "g", (r) => [..."aba".matchAll(r)].map((match) => match.index))); // expect: [[2],1]
print(both("(?<x>a)|(?<x>b)", "d", (r) => r.exec("b").indices.groups)); // expect: [{"x":[0,1]},1]
