import { parse, stringify, v1, v3, v4, v5, v6, v7, validate, version } from 'uuid';

console.log(v3('example.com', v3.DNS), v5('https://example.com/', v5.URL));
for (const id of [v1(), v4(), v6(), v7()]) console.log(validate(id), version(id), stringify(parse(id)) === id);
console.log(new Set(Array.from({ length: 100 }, () => v4())).size);
