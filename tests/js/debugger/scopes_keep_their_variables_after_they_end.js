// None of these variables is captured, so each lives in a register that the next scope uses again.
const g = newGlobal({ newCompartment: true });
const dbg = new Debugger(g);
const seen = [];
dbg.onDebuggerStatement = (frame) => void seen.push(frame.environment);
g.eval(`(function (a) {
  for (const x of [1, 2]) { debugger; }
  try { let x = 3; debugger; x++; throw 'thrown'; } catch {}
  { let x = 5; debugger; }
  var x = 6; debugger; x++;
})()`);
gc();
print(seen.map((env) => env.getVariable('x')), new Set(seen).size); // expect: 1,2,4,5,7 5

// Offset 0 is hit on entry only, even if a loop leads back to the first instruction.
g.eval('function loop(n) { do { n--; } while (n > 0); }');
let hits = 0;
dbg.addDebuggee(g).makeDebuggeeValue(g.loop).script.setBreakpoint(0, { hit: () => void hits++ });
g.loop(5);
g.loop(5);
print(hits); // expect: 2

// A suspended frame's variables can be changed, and private names are in scope.
dbg.onDebuggerStatement = (frame) => void seen.unshift(frame);
const generator = g.eval('(function* () { let x = 1; debugger; yield; yield x; })()');
generator.next();
seen[0].environment.setVariable('x', 2);
print(generator.next().value); // expect: 2
dbg.onDebuggerStatement = (frame) => frame.eval('this.#secret + super.toString().length + arguments[0]');
print(g.eval('new (class { #secret = 100; m() { debugger; } })().m(1000)')); // expect: 1115

// A function that never mentions `arguments` has the variable all the same.
dbg.onDebuggerStatement = (frame) => frame.eval('arguments = arguments.length; arguments');
print(g.eval('(function () { debugger; })(7, 8)')); // expect: 2
