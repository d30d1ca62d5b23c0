print(JSON.stringify(JSON.parse('[{"a":1,"b":2},{"a":1,"bb":2},{"a":1,"a":2,"0":3},{"\\u0061":-0.25e1}]'))); // expect: [{"a":1,"b":2},{"a":1,"bb":2},{"0":3,"a":2},{"a":-2.5}]
print(JSON.stringify(JSON.parse('{"n":[1.50]}', (key, value, { source }) => (source ? JSON.rawJSON(source) : value)))); // expect: {"n":[1.50]}
const edited = { a: { toJSON: () => delete edited.b }, b: 1, c: "\ud800\n" };
print(JSON.stringify(edited)); // expect: {"a":true,"c":"\ud800\n"}
