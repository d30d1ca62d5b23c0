/(b)(x)?(c)/.test("abcd");
/z/.test("no match");
print([RegExp.$1, RegExp.$2, RegExp.$4, RegExp.lastParen, RegExp.leftContext, RegExp.rightContext].join()); // expect: b,,,c,a,d
