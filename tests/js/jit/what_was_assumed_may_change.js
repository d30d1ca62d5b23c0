// Each function is compiled, and then something that it has relied on is changed.
/* global warm */
loadRelativeToScript('fixtures/warm.js');

let last;
function after(read, change) {
  const run = evaluate(`(() => (last = (${read})(), inJit()))`);
  warm(run);
  const before = last;
  change();
  run();
  print(before, last);
}

class Base {
  x = 1;
  get twice() { return this.x * 2; }
  name() { return 'base'; }
}
class Derived extends Base {}
var point = new Derived(), list = [1, , 3], step = 1;
var buffer = new ArrayBuffer(8, { maxByteLength: 8 }), bytes = new Uint8Array(buffer, 0, 8);

after(() => point.name(), () => (Base.prototype.name = () => 'replaced')); // expect: base replaced
after(() => point.name(), () => (Derived.prototype.name = () => 'shadowed')); // expect: replaced shadowed
after(() => point.twice, () => (point.x = 2 ** 31)); // expect: 2 4294967296
after(() => point.absent, () => (Object.prototype.absent = 'inherited')); // expect: undefined inherited
after(() => point instanceof Base, () => Object.setPrototypeOf(point, null)); // expect: true false
after(() => list[1], () => (Array.prototype[1] = 'filled')); // expect: undefined filled
after(() => bytes[7], () => buffer.resize(4)); // expect: 0 undefined
after(() => step + 1, () => (step = 'a')); // expect: 2 a1
after(() => typeof step, () => delete globalThis.step || (step = null)); // expect: string object
after(() => Math.floor(1.5), () => (Math.floor = Math.ceil)); // expect: 1 2

// A closure gets its own properties only when one is first used.
after(() => {
  function Made() {}
  Made.prototype = { kind: step };
  return new Made().kind;
}, () => (step = 'new')); // expect: null new

// What one callee's code loads is not loaded for another, though the loop calls the same one each time.
class Parent { who() { return 'parent'; } }
class Child extends Parent { who() { return super.who(); } }
function ask(who, subject) {
  let answer;
  for (let i = 0; i < 3; i++) answer = who.call(subject);
  last = answer;
  return inJit();
}
const callees = [Child.prototype.who, () => 'arrow'];
warm((i) => ask(callees[i & 1], null));
print(callees.map((who) => (ask(who, null), last)).join()); // expect: parent,arrow
