// The Debugger is found late, through a long list. Its hook is set, and it is dropped, after each number of slices.
loadRelativeToScript('fixtures/collect.js');

let hits = 0;
let list;
const hit = () => void hits++;

function prepare() {
  const global = newDebuggee('function* f() { yield; }  var generator;');
  const dbg = new Debugger(global);
  dbg.onEnterFrame = (frame) => void (list = { dbg, frame });
  global.generator = global.f();
  dbg.onEnterFrame = undefined;
  for (let i = 0; i < 2000; i++) list = { next: list };
  return global;
}

function arm(setHook) {
  let last = list;
  while (last.next) last = last.next;
  setHook(last);
  for (const key of Object.keys(last)) delete last[key];
}

const hooks = [({ dbg }) => (dbg.onEnterFrame = hit), ({ frame }) => (frame.onPop = hit)];
let runs = 0;
for (const setHook of hooks) {
  for (let slices = 1, isOver = false; !isOver; slices++, runs++) {
    const global = prepare();
    gc();
    for (let i = 0; i < slices && !isOver; i++) isOver = gcslice(8192);
    arm(setHook);
    if (isOver) minorgc();
    else collectors.incremental();
    global.generator.next();
  }
}
print(runs > 10, hits === runs); // expect: true true
