// A debugger that comes while machine code is running finds the frames that the interpreter would have had.
const g = newGlobal({ newCompartment: true });
g.evaluate(`var look = () => {}, wasNative;
function inner(a) {
  const unused = { a }, doubled = a * 2;
  look();
  return doubled;
}
function outer(n) {
  let total = 0.5;
  wasNative = inJit();
  for (const item of [n]) total += inner(item, 'extra');
  return total;
}`);
let isTime = false;
const dbg = new Debugger();
g.look = () => {
  if (!isTime) return;
  dbg.addDebuggee(g);
  const frame = dbg.getNewestFrame();
  print(frame.callee.name, frame.older.callee.name, frame.arguments[1], frame.eval('unused.a').return); // expect: inner outer extra 7
  frame.older.onPop = ({ return: value }) => print('popped', value);
  frame.onPop = () => ({ return: 100 });
};
for (let i = 0; i < 100_000 && !g.wasNative; i++) g.outer(i);
isTime = true;
const result = g.outer(7); // expect: popped 100.5
print(g.wasNative, result); // expect: true 100.5

// A breakpoint is hit in a function that had been inlined.
isTime = false;
g.wasNative = false;
for (let i = 0; i < 100_000 && !g.wasNative; i++) g.outer(i);
const { script } = dbg.makeGlobalObjectReference(g).makeDebuggeeValue(g.inner);
script.setBreakpoint(script.getLineOffsets(5)[0], { hit: (frame) => print('hit', frame.eval('doubled').return) });
print(g.wasNative); // expect: true
g.outer(4); // expect: hit 8
