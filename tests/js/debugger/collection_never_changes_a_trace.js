// Runs seeded scenarios twice: never collecting, and collecting at every step and in every hook.
setAutomaticGC(false);

const source = `
  var shared = [{}, {}, {}];
  function plain(n) { let sum = 0; for (let i = 0; i < n; i++) { const twice = 2 * i; sum += twice; } debugger; return shared[n % 3]; }
  function thrower(n) { try { const local = { n }; throw local; } catch (e) { debugger; if (n % 2) throw shared[0]; } }
  function* generator(n) { for (let i = 0; i < 3; i++) { const local = n + i; debugger; yield () => local; } }
  async function asynchronous(n, gate) { const local = n; debugger; await gate; debugger; return local; }
  async function* both(n) { for (const local of [n, n + 1]) { debugger; yield local; } }
  var starters = [
    (n) => { const g = generator(n); return () => g.next(); },
    (n) => { const { promise, resolve } = Promise.withResolvers(); asynchronous(n, promise); return resolve; },
    (n) => { const g = both(n); return () => g.next().catch(() => {}); },
    (n) => { const f = Function('n', 'debugger; return n'); return () => f(n); },
  ];`;
ignoreUnhandledRejections();

function randomFrom(state) {
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 12) % limit;
  };
}

// Handlers are made apart from the scenario's variables, so each keeps only what it is given.
function makeHandlers(world) {
  const { random, note } = world;
  const nameOf = (mirror) => (Object(mirror) === mirror ? (mirror.id ??= `#${world.ids++}`) : String(mirror));

  function inspect(frame) {
    const env = frame.environment;
    if (random(4) === 0) world.environments[random(3)] = env;
    return [nameOf(frame), nameOf(frame.script), frame.offset, nameOf(env), variablesOf(env)].join(' ');
  }

  const variablesOf = (env) => env.names().slice(0, 3).map((name) => (name === 'arguments' ? name : describe(env.getVariable(name))));
  const describe = (value) => (value?.optimizedOut || value?.uninitialized ? JSON.stringify(value) : nameOf(value));

  // `resume` is all that is left of another coroutine, which this handler therefore keeps.
  const onStep = (resume) =>
    function () {
      note(`step ${inspect(this)}`);
      if (random(4) === 0) this.onStep = undefined;
      if (resume && random(3) === 0) world.due.push(resume);
    };

  function onPop(completion) {
    note(`pop ${nameOf(this)} ${completion && Object.keys(completion)} ${nameOf(completion?.return)}`);
  }

  const breakpoint = () => ({
    hit(frame) {
      note(`hit ${nameOf(this)} ${inspect(frame)}`);
      if (random(5) === 0) frame.script.clearBreakpoint(this);
    },
  });

  function onFrame(frame, exception) {
    note(`frame ${nameOf(this)} ${inspect(frame)} ${nameOf(exception)}`);
    switch (random(8)) {
      case 0: frame.onStep = onStep(world.take(world.resumers)); break;
      case 1: frame.onStep = onStep(); break;
      case 2: frame.onPop = onPop; break;
      case 3: {
        const offsets = frame.script.getPossibleBreakpointOffsets();
        frame.script.setBreakpoint(offsets[random(offsets.length)], breakpoint());
        break;
      }
      case 4: this.onDebuggerStatement = this.onEnterFrame = this.onExceptionUnwind = undefined; break;
    }
  }

  function onSubject(subject) {
    note(`subject ${nameOf(this)} ${nameOf(subject)}`);
    if (random(2) === 0) this.onNewScript = this.onNewPromise = this.onPromiseSettled = undefined;
  }

  return { onFrame, onSubject, variablesOf };
}

function run(seed, collect) {
  const random = randomFrom(seed);
  const trace = [];
  const world = {
    random,
    ids: 0,
    globals: [],
    debuggers: [],
    resumers: [],
    environments: [],
    due: [],
    note: (text) => void (trace.push(text), collect()),
    take: (list) => list.splice(random(list.length || 1), 1)[0],
  };
  const { onFrame, onSubject, variablesOf } = makeHandlers(world);
  const pick = (list) => list[random(list.length || 1)];
  const addGlobal = () => {
    world.globals.push(newGlobal({ newCompartment: true }));
    world.globals.at(-1).evaluate(source);
  };
  const hook = (dbg) => dbg && (dbg[pick(['onDebuggerStatement', 'onDebuggerStatement', 'onEnterFrame', 'onExceptionUnwind'])] = onFrame);
  const addDebugger = () => {
    world.debuggers.push(new Debugger(pick(world.globals)));
    hook(world.debuggers.at(-1));
  };
  const start = () => world.resumers.push(pick(pick(world.globals).starters)(random(9)));
  const resume = () => pick(world.resumers)?.();
  const actions = [
    addDebugger, addDebugger, start, start, start, resume, resume, resume, resume,
    () => (world.globals.length < 3 ? addGlobal() : world.take(world.globals)),
    () => world.take(world.debuggers),
    () => world.take(world.debuggers),
    () => world.take(world.resumers),
    () => hook(pick(world.debuggers)),
    () => Object.assign(pick(world.debuggers) ?? {}, { [pick(['onNewScript', 'onNewPromise', 'onPromiseSettled'])]: onSubject }),
    () => pick(world.debuggers)?.[pick(['addDebuggee', 'removeDebuggee'])](pick(world.globals)),
    () => pick(world.globals)[pick(['plain', 'thrower'])](random(3)),
    () => world.environments.forEach((env) => env.inspectable && world.note(`kept ${variablesOf(env)}`)),
    () => world.due.splice(0).forEach((due) => due()),
    () => world.due.splice(0).forEach((due) => due()),
    drainJobQueue,
  ];
  addGlobal();
  addDebugger();
  for (let step = 0; step < 120; step++) {
    try {
      pick(actions)();
    } catch (thrown) {
      if (thrown instanceof Error) throw thrown;
      trace.push('threw');
    }
    collect();
  }
  drainJobQueue();
  return trace;
}

const seeds = Number(scriptArgs[0] ?? 25);
let events = 0;
for (let seed = 1; seed <= seeds; seed++) {
  gc();
  const expected = run(seed, () => {});
  const choose = randomFrom(seed);
  const actual = run(seed, () => [minorgc, gc, () => gcslice(20000)][choose(3)]());
  expected.forEach((line, i) => assertEq(actual[i], line, `seed ${seed}, event ${i}`));
  assertEq(actual.length, expected.length, `seed ${seed}`);
  events += expected.length;
}
print(events > 40 * seeds || events); // expect: true
