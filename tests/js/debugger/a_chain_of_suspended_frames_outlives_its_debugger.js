// Only G1 is rooted. The onStep of its frame F1 refers to G2, whose frame F2 has an onStep, and so on.
loadRelativeToScript('fixtures/collect.js');

const kinds = {
  generator: 'function* f() { debugger; yield; }  function start() { const g = f(); g.next(); return () => g.next(); }',
  async: 'async function f(p) { debugger; await p; }  function start() { const { promise, resolve } = Promise.withResolvers(); f(promise); return resolve; }',
  asyncGenerator: 'async function* f() { debugger; yield; }  function start() { const g = f(); g.next(); return () => g.next(); }',
};
const LINKS = 5;
let log;
let due;

// Made here so that the handler's closure holds nothing else.
function makeHandler(number, weak, key) {
  return function () {
    this.onStep = undefined;
    log.push(number);
    due = weak.get(key);
  };
}

function suspend(global, dbg) {
  let frame;
  dbg.onDebuggerStatement = (f) => void (frame = f);
  const resume = global.start();
  drainJobQueue(); // an async generator awaits before it yields
  dbg.onDebuggerStatement = undefined;
  return { frame, resume };
}

// Returns what resumes G1. Each link goes through a WeakMap too, and has a Debugger of its own.
function makeChain(source) {
  const global = newDebuggee(source);
  let next;
  for (let number = LINKS; number > 0; number--) {
    const dbg = new Debugger(global);
    dbg.observer = makeFinalizeObserver();
    const { frame, resume } = suspend(global, dbg);
    const key = {};
    frame.onStep = makeHandler(number, new WeakMap([[key, next]]), key);
    next = resume;
  }
  return next;
}

(async () => {
  for (const source of Object.values(kinds)) {
    await forEachCollector(async (collect) => {
      log = [];
      const resumeFirst = makeChain(source);
      const dead = await collect();
      for (due = resumeFirst; due; await later(() => {})) {
        const resume = due;
        due = undefined;
        resume();
      }
      return `${dead} dead, stepped ${log}`;
    });
  }
  // expect: minor 0 dead, stepped 1,2,3,4,5
  // expect: major 0 dead, stepped 1,2,3,4,5
  // expect: incremental 0 dead, stepped 1,2,3,4,5
  // expect: minor 0 dead, stepped 1,2,3,4,5
  // expect: major 0 dead, stepped 1,2,3,4,5
  // expect: incremental 0 dead, stepped 1,2,3,4,5
  // expect: minor 0 dead, stepped 1,2,3,4,5
  // expect: major 0 dead, stepped 1,2,3,4,5
  // expect: incremental 0 dead, stepped 1,2,3,4,5

  // Without G1, the whole chain goes.
  for (const source of Object.values(kinds)) {
    await forEachCollector(async (collect) => {
      (() => void makeChain(source))();
      return `${await collect()} dead`;
    });
  }
  // expect: minor 5 dead
  // expect: major 5 dead
  // expect: incremental 5 dead
  // expect: minor 5 dead
  // expect: major 5 dead
  // expect: incremental 5 dead
  // expect: minor 5 dead
  // expect: major 5 dead
  // expect: incremental 5 dead
})();
