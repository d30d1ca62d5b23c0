// For each rule: with the Debugger unreachable, it is kept and its hook fires; once the hook cannot, it is collected.
loadRelativeToScript('fixtures/collect.js');

let hits;
let held;
const hit = () => void hits++;

function observed(global) {
  const dbg = global ? new Debugger(global) : new Debugger();
  dbg.observer = makeFinalizeObserver();
  return dbg;
}

const scriptOf = (dbg, global, f) => dbg.makeGlobalObjectReference(global).makeDebuggeeValue(f).script;
const generatorSource = 'function* f() { debugger; yield; yield; }';

function suspendedFrame() {
  const global = newDebuggee(generatorSource);
  const dbg = observed(global);
  let frame;
  dbg.onDebuggerStatement = (f) => void (frame = f);
  held = { global, generator: global.f() };
  held.generator.next();
  dbg.onDebuggerStatement = undefined;
  return frame;
}

function unhookAndHit() {
  this.onDebuggerStatement = this.onNewGlobalObject = undefined;
  hit();
}

function clearAndHit(frame) {
  frame.script.clearAllBreakpoints();
  hit();
}

// `arm` leaves what it roots in `held`. `fire` sets off the hook once, and `end` makes sure that it never can again.
const rules = {
  'a debuggee, until it dies': {
    arm: () => void (observed((held = newDebuggee())).onDebuggerStatement = hit),
    fire: () => held.eval('debugger'),
    end: () => (held = null),
  },
  'a debuggee, until the hook is unset': {
    arm: () => void (observed((held = newDebuggee())).onDebuggerStatement = unhookAndHit),
    fire: () => held.eval('debugger'),
  },
  'a suspended generator, until it dies': {
    arm: () => void (suspendedFrame().onPop = hit),
    fire: () => held.generator.next(),
    end: () => (held.generator = null),
  },
  'a suspended generator, until it ends': {
    arm: () => void (suspendedFrame().onPop = hit),
    fire: () => held.generator.return(),
  },
  'a script, until it dies': {
    arm() {
      const global = newDebuggee();
      held = { global, f: global.Function('return 1') };
      scriptOf(observed(global), global, held.f).setBreakpoint(0, { hit });
    },
    fire: () => held.f(),
    end: () => (held.f = null),
  },
  'a script, until the breakpoint is cleared': {
    arm() {
      held = newDebuggee('function f() {}');
      scriptOf(observed(held), held, held.f).setBreakpoint(0, { hit: clearAndHit });
    },
    fire: () => held.f(),
  },
  'the worker, until onNewGlobalObject is unset': {
    arm: () => void (observed().onNewGlobalObject = unhookAndHit),
    fire: () => void newGlobal(),
  },
};

// A mirror keeps its identity while both its Debugger and its referent live, and goes with either.
const mirrors = {
  Object: (dbg, global) => dbg.makeGlobalObjectReference(global).makeDebuggeeValue(global.referent),
  Script: (dbg, global) => mirrors.Object(dbg, global).script,
  Source: (dbg, global) => mirrors.Script(dbg, global).source,
  Environment: (dbg, global) => mirrors.Object(dbg, global).environment,
  Frame(dbg, global) {
    let frame;
    dbg.onEnterFrame = (f) => void (frame = f);
    global.referent.generator.next();
    dbg.onEnterFrame = undefined;
    return frame;
  },
};
const referentSource = 'let x; const f = () => x; f.generator = (function* () { for (;;) yield; })(); return f';

async function check(name, whileArmed) {
  for (const [collectorName, collect] of Object.entries(collectors)) {
    await later(gc);
    const before = finalizeCount();
    hits = 0;
    await whileArmed(() => {
      collect();
      assertEq(finalizeCount(), before, `${name}: kept through a ${collectorName} collection`);
    });
    assertEq(hits, 1, `${name}: fired after a ${collectorName} collection`);
    await later(collectorName === 'minor' ? gc : collect); // it is old by now
    assertEq(finalizeCount(), before + 1, `${name}: freed by a ${collectorName} collection`);
  }
  print(name);
}

(async () => {
  for (const [name, { arm, fire, end }] of Object.entries(rules)) {
    await check(name, async (collect) => {
      arm();
      await later(collect);
      fire();
      end?.();
    });
  }
  // expect: a debuggee, until it dies
  // expect: a debuggee, until the hook is unset
  // expect: a suspended generator, until it dies
  // expect: a suspended generator, until it ends
  // expect: a script, until it dies
  // expect: a script, until the breakpoint is cleared
  // expect: the worker, until onNewGlobalObject is unset

  await check('a frame on the stack, until it is popped', (collect) => {
    held = newDebuggee('function f(arm, collect) { arm(); collect(); }');
    held.f(() => void (observed(held).getNewestFrame().onPop = hit), collect);
  });
  // expect: a frame on the stack, until it is popped

  for (const [name, mirrorOf] of Object.entries(mirrors)) {
    for (const drop of [() => (held.dbg = null), () => (held.global.referent = null)]) {
      await check(`one Debugger.${name}`, async (collect) => {
        (() => {
          const global = newDebuggee(`referent = Function('${referentSource}')()`);
          held = { global, dbg: new Debugger(global) };
          mirrorOf(held.dbg, global).observer = makeFinalizeObserver();
        })();
        await later(collect);
        (() => void ('observer' in mirrorOf(held.dbg, held.global) && hit()))();
        drop();
      });
    }
  }
  // expect: one Debugger.Object
  // expect: one Debugger.Object
  // expect: one Debugger.Script
  // expect: one Debugger.Script
  // expect: one Debugger.Source
  // expect: one Debugger.Source
  // expect: one Debugger.Environment
  // expect: one Debugger.Environment
  // expect: one Debugger.Frame
  // expect: one Debugger.Frame

  // A debuggee that only a Debugger knows goes, whatever hooks and breakpoints it has. Inline caches keep the
  // shapes that this file has seen, and so their realm, until a full collection.
  delete collectors.minor;
  const dbg = new Debugger();
  dbg.onEnterFrame = hit;
  await forEachCollector(async (collect) => {
    (() => {
      const global = newDebuggee('function f() {}  var observer = makeFinalizeObserver();');
      dbg.addDebuggee(global);
      scriptOf(dbg, global, global.f).setBreakpoint(0, { hit });
      global.f();
    })();
    return `${await collect()} dead, ${dbg.getDebuggees().length} debuggees`;
  });
  // expect: major 1 dead, 0 debuggees
  // expect: incremental 1 dead, 0 debuggees
})();
