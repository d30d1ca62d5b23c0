// Generates valid programs from a seed. Each ends, and logs values that the language fixes exactly.
'use strict';
const { seededChoices } = require('./random');

const PRELUDE = `
const trace = [];
let fuel = 3000;
const spend = () => --fuel > 0;
function show(v, depth = 2) {
  if (typeof v === 'function') return 'function';
  if (typeof v === 'string') return JSON.stringify(v.slice(0, 60));
  if (typeof v !== 'object' || v === null) return Object.is(v, -0) ? '-0' : typeof v + String(v).slice(0, 60);
  if (v instanceof Error) return v.name;
  if (depth === 0) return 'object';
  const part = (key) => { const d = Reflect.getOwnPropertyDescriptor(v, key); return key + ':' + (d.get ? 'getter' : show(d.value, depth - 1)); };
  return (Array.isArray(v) ? v.length : '') + '{' + Object.keys(v).slice(0, 8).map(part) + '}';
}
const log = (v) => (trace.length < 2000 && trace.push(show(v)), v);
const small = (v) => (typeof v === 'string' && v.length > 200 ? v.slice(0, 9) : typeof v === 'bigint' ? BigInt.asIntN(70, v) : v);
const few = (v) => (Array.isArray(v) && v.length < 20 ? v : [v, 1]);
Function.prototype.toString = () => 'function';
Error.prototype.toString = function () { return this.name; };
Array.prototype.toString = function () { return 'array' + this.length; };
`;

const LITERALS = ['0', '1', '2', '3', '-1', '-0', '0.5', '31', '32', '2147483647', '-2147483648', '4294967295', '1e21', 'NaN', 'null',
  'undefined', 'true', 'false', "''", "'a'", "'1'", "'x'", "' 2 '", "'\\u0416'", "'a long string that makes ropes'", '5n'];
const BINARY = ['+', '+', '-', '*', '/', '%', '&', '|', '^', '>>', '>>>', '<', '<=', '>', '>=', '==', '!=', '===', '!==', '&&', '||', '??', ','];
const ASSIGN = ['=', '=', '+=', '-=', '*=', '|=', '&&=', '||=', '??='];
const KEYS = ['a', 'b', 'c', 'x'];

function generate(seed) {
  const { below, pick, some } = seededChoices(seed);
  let nameCount = 0;

  // A scope has the names in sight, and says what the place allows.
  const fresh = (scope) => {
    scope.names.push(`v${nameCount}`);
    return `v${nameCount++}`;
  };
  const inner = (scope, changes) => ({ ...scope, names: [...scope.names], depth: scope.depth + 1, ...changes });
  const functionScope = (scope, changes) => inner(scope, { labels: [], inLoop: false, yields: false, awaits: false, ...changes });
  const name = (scope) => scope.names[Math.max(0, scope.names.length - 1 - below(8))];
  const index = (scope) => pick([String(below(4)), `'${pick(KEYS)}'`, `${name(scope)} & 3`, '2000']);
  const member = (scope) => (below(2) ? `${name(scope)}.${pick(KEYS)}` : `${name(scope)}[${index(scope)}]`);
  const target = (scope) => (below(3) ? name(scope) : member(scope));
  const list = (scope, size) => some(3, () => (below(8) ? expression(scope, size) : `...few(${expression(scope, size)})`)).join(', ');

  function pattern(scope, leaf, size = 2) {
    const item = () => (size > 0 && below(4) === 0 ? pattern(scope, leaf, size - 1) : leaf()) + (below(3) ? '' : ` = ${expression({ ...scope, yields: false, awaits: false }, 1)}`);
    const rest = () => (below(4) ? [] : [`...${leaf()}`]);
    return below(2) ? `[${[...some(2, item), ...rest()]}]` : `{${[...some(2, () => `${pick(KEYS)}: ${item()}`), ...rest()]}}`;
  }

  function parametersAndBody(scope, changes, arrow = '') {
    const own = functionScope(scope, changes);
    const parameter = () => pick([() => fresh(own), () => fresh(own), () => `${fresh(own)} = ${pick(own.names)}`, () => `${pattern(own, () => fresh(own), 0)} = [1]`])();
    return `(${[...some(3, parameter), ...(below(5) ? [] : [`...${fresh(own)}`])]}) ${arrow} { if (!spend()) return; ${statements(own)} return ${expression(own, 2)}; }`;
  }

  function classText(scope) {
    const own = functionScope(scope, { isMethod: true, isStrict: true, hasArguments: false });
    const isDerived = below(2);
    return `(class ${isDerived ? 'extends (class { constructor(v) { this.x = v; } a() { return this.x; } })' : ''} {
      #p = ${expression(own, 1)}; ${pick(KEYS)} = ${expression(own, 1)};
      constructor(q) { if (!spend()) return {}; ${isDerived ? 'super(q);' : ''} this.#p ??= q; }
      get b() { return spend() && [this.#p, super.a?.()]; } set b(v) { this.#p = v; }
      c${parametersAndBody(own, { hasArguments: true })} })`;
  }

  function expression(scope, size) {
    if (size <= 0) return below(3) ? name(scope) : pick(LITERALS).replace(/^-.*/, '($&)');
    const e = () => expression(scope, size - 1 - below(2));
    const isShallow = scope.depth < 4;
    const forms = [
      () => `(${e()} ${pick(BINARY)} ${e()})`, () => `(${e()} ${pick(BINARY)} ${e()})`, () => `(${e()} ${pick(BINARY)} ${below(5)})`,
      () => `(${pick(['-', '+', '!', '~', 'typeof', 'void'])} ${e()})`, () => `(${e()} ? ${e()} : ${e()})`,
      () => `(${target(scope)} = small(${e()}))`, () => `(${target(scope)} ${pick(ASSIGN)} ${pick(LITERALS)})`, () => `(${name(scope)} ${pick(['-=', '|=', '&&=', '??='])} ${e()})`,
      () => pick([`(${target(scope)}++)`, `(--${target(scope)})`]), () => member(scope), () => `${name(scope)}?.${pick(KEYS)}?.[${index(scope)}]`,
      () => `log(${e()})`, () => `[${list(scope, size - 1)}]`, () => `\`<\${${e()}}|\${${e()}}>\``, () => `(typeof ${e()} === '${pick(['number', 'object', 'string'])}')`,
      () => `({ ${some(3, () => pick([() => `${pick(KEYS)}: ${e()}`, () => `[${index(scope)}]: ${e()}`, () => `...${name(scope)}`, () => `get ${pick(KEYS)}() { return spend() && log(${name(scope)}); }`])())} })`,
      () => `(${pattern(scope, () => name(scope))} = few(${e()}))`, () => `(delete ${member(scope)})`, () => `('${pick(KEYS)}' in Object(${e()}))`,
      () => `(typeof ${name(scope)} === 'function' && ${name(scope)}?.(${list(scope, size - 1)}))`, () => `Object.${pick(['freeze', 'seal', 'keys', 'create'])}(Object(few(${e()})))`,
      () => `few(${name(scope)}).${pick(['push', 'unshift', 'concat', 'indexOf', 'pop', 'shift'])}(${e()})`,
      () => (isShallow ? `(${parametersAndBody(scope, {}, '=>')})${pick(['', `(${list(scope, 1)})`])}` : e()),
      () => (isShallow ? `(function ${parametersAndBody(scope, { hasArguments: true })})${pick(['', `.call(${e()}, ${e()})`, `.apply([], few(${e()}))`, `.bind([], ${e()})(${e()})`])}` : e()),
      () => (isShallow ? `new (${classText(scope)})(${e()})${pick(['', '.b', '.c(1)'])}` : e()),
      () => (scope.yields ? pick([`(yield ${e()})`, `(yield* few(${e()}))`]) : scope.awaits ? `(await ${e()})` : e()),
      () => (scope.hasArguments ? pick(['arguments.length', `arguments[${below(3)}]`, `(arguments[0] = ${e()})`]) : e()),
      () => (below(4) ? e() : `eval(${JSON.stringify(expression({ ...scope, yields: false, awaits: false }, 1))})`),
    ];
    return pick(forms)();
  }

  function statement(scope) {
    const e = () => expression(scope, 1 + below(3));
    const block = (changes, own = inner(scope, changes)) => `{ ${statements(own)} }`;
    const loop = (head) => {
      const label = `l${nameCount++}`;
      const own = inner(scope, { inLoop: true, labels: [...scope.labels, label] });
      return `${label}: ${head(own)} { if (!spend()) break; ${statements(own)} }`;
    };
    const declare = (kind, value) => `${kind} ${fresh(scope)} = ${value};`;
    const simple = [
      () => `try { log(${e()}); } catch (error) { log(error); }`, () => `try { log(${e()}); } catch (error) { log(error); }`, () => `log(${name(scope)});`,
      () => declare(pick(['let', 'let', 'var', 'const']), pick([pick(LITERALS), '{ a: 1, b: [2] }', '[1, 2, , 4]', name(scope)])),
      () => (scope.inLoop ? `if (${name(scope)}) ${pick(['break', 'continue'])} ${pick(['', ...scope.labels])};` : ';'),
      () => (scope.depth > 1 && below(3) === 0 ? `if (${e()}) ${pick(['return', 'throw'])} ${e()};` : ';'),
    ];
    const nested = [
      () => `if (${e()}) ${block()} else ${block()}`,
      () => loop((own, i = fresh(own)) => `for (let ${i} = 0; ${i} < 3; ${i}++)`),
      () => loop((own, subject = e()) => `for (${pick(['let', 'const'])} ${below(3) ? fresh(own) : pattern(own, () => fresh(own), 0)} of few(${subject}))`),
      () => loop((own) => `for (const ${fresh(own)} in { ...${name(scope)} })`),
      () => loop((own, generator = parametersAndBody(scope, { yields: true, hasArguments: true })) => `for (const ${fresh(own)} of (function* ${generator})(${name(scope)}))`),
      () => `switch (${e()}) { ${some(5, () => `case ${pick([below(6), below(6), pick(LITERALS)])}: ${block()} ${pick(['break;', ''])}`).join(' ')} default: ${block()} }`,
      () => `try ${block()} finally ${block()}`,
      (own = inner(scope)) => `try ${block()} catch (${fresh(own)}) ${block({}, own)} ${below(2) ? `finally ${block()}` : ''}`,
      () => `(async function ${parametersAndBody(scope, { awaits: true, hasArguments: true })})(${name(scope)}).then(log, log);`,
      () => (scope.isStrict ? ';' : `with ({ ${name(scope)}: 7 }) ${block()}`),
      (body = parametersAndBody(scope, { hasArguments: true })) => `function ${fresh(scope)}${body}`,
    ];
    if (scope.depth >= 5 || below(2)) return pick(simple)();
    const text = pick(nested)();
    return text.startsWith('function') || below(3) === 0 ? text : `try { ${text} } catch (error) { log(error); }`;
  }

  function statements(scope) {
    return Array.from({ length: 1 + below(scope.depth < 2 ? 8 : 3) }, () => statement(scope)).join('\n');
  }

  const isStrict = below(2) === 0;
  const scope = { names: ['p', 'q', 'r'], labels: [], depth: 1, isStrict };
  return `${PRELUDE}
function main(p, q, r) { ${isStrict ? "'use strict';" : ''}
${statements(scope)}
}
for (const input of [[1, { a: 2 }, [3]], ['a', [0, 1], { b: 0.5, a: 'b' }], [1, { a: 2 }, [3]]]) try { log(main(...input)); } catch (error) { log(error); }
(async () => { for (let i = 0; i < 4000; i++) await 0; print(trace.join('\\n')); })();
`;
}

module.exports = { generate };
