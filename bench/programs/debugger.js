// For mayfly-shell: the time to mark chains of suspended frames, and what a Debugger costs code that it never stops.
const timeOf = (f) => {
  const start = performance.now();
  f();
  return performance.now() - start;
};
const best = (count, f) => Math.min(...Array.from({ length: count }, () => timeOf(f)));

// Each generator is kept only by the onStep handler of the frame before it, and nothing refers to the Debugger.
function makeChain(length) {
  const global = newGlobal({ newCompartment: true });
  global.evaluate('function* f() {}');
  let head;
  const handlerFor = (next) => () => void next;
  const dbg = new Debugger(global);
  dbg.onEnterFrame = (frame) => void (frame.onStep = handlerFor(head));
  head = Object.assign(global.f(), { observer: makeFinalizeObserver() });
  for (let i = 1; i < length; i++) head = global.f();
  dbg.onEnterFrame = undefined;
  return head;
}

function markChain(length) {
  gc();
  const head = makeChain(length);
  const finalized = finalizeCount();
  const time = best(5, gc);
  if (finalizeCount() !== finalized || !head) throw new Error('The end of the chain was collected');
  return time;
}

for (const length of [1e3, 1e4, 1e5]) print(`mark_${length}_ms`, markChain(length));

const source = `function add(a, b) { return a + b; }
function hot(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum = add(sum, Math.abs(i)) & 0xffff;
    if (sum < 0)
      sum = 0; // line 7, which is never reached
  }
  return sum;
}`;

const setups = {
  plain() {},
  no_hooks: (global) => new Debugger(global),
  breakpoint(global) {
    const { script } = new Debugger().addDebuggee(global).makeDebuggeeValue(global.hot);
    script.setBreakpoint(script.getLineOffsets(7)[0], { hit: () => null });
  },
};
const cases = Object.entries(setups).map(([name, setup]) => {
  const global = newGlobal({ newCompartment: true });
  global.evaluate(source);
  return { name, global, kept: setup(global), time: Infinity };
});
// In turns, so that a change in the machine's load falls on all alike.
for (let round = 0; round < 25; round++) {
  for (const each of cases) each.time = Math.min(each.time, timeOf(() => each.global.hot(1e6)));
}
for (const { name, time } of cases) print(`${name}_ms`, time);
