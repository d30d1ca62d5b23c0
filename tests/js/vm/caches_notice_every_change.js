const read = (o) => o.x;
const write = (o, value) => ((o.x = value), Object.hasOwn(o, 'x'));
function warm(action) {
  for (let i = 0; i < 200; i++) action();
  return action();
}

const top = {};
const middle = Object.create(top);
const make = () => Object.create(middle);
print(warm(() => read(make()))); // expect: undefined
top.x = 'top';
print(warm(() => read(make()))); // expect: top
middle.x = 'middle';
print(warm(() => read(make()))); // expect: middle
Object.defineProperty(middle, 'x', { get: () => 'getter' });
print(warm(() => read(make())), write(make(), 1)); // expect: getter false
delete middle.x;
print(warm(() => read(make())), warm(() => write(make(), 1))); // expect: top true
Object.freeze(top);
print(write(make(), 1)); // expect: false
Object.setPrototypeOf(middle, new Proxy({}, { get: () => 'proxy' }));
print(read(make())); // expect: proxy

globalThis.shadowed = 'property';
const readGlobal = Function('return shadowed');
print(warm(readGlobal)); // expect: property
$262.evalScript('let shadowed = "lexical"');
print(readGlobal()); // expect: lexical

function Thing() {}
const thing = new Thing();
const isThing = () => thing instanceof Thing;
print(warm(isThing)); // expect: true
Thing.prototype = {};
print(isThing()); // expect: false
Object.defineProperty(Thing, Symbol.hasInstance, { value: () => true });
print(isThing()); // expect: true

const hole = () => [0, , 2][1];
print(warm(hole), warm(() => [...[1, 2]].join())); // expect: undefined 1,2
Array.prototype[1] = 'inherited';
Object.getPrototypeOf([].values()).next = () => ({ done: true });
print(hole(), [...[1, 2]].length); // expect: inherited 0
