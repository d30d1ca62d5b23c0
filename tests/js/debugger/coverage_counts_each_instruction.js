const g = newGlobal({ newCompartment: true });
const dbg = new Debugger();
g.eval('function* f(n) {\n  for (let i = 0; i < n; i++)\n    yield i;\n  if (n < 0)\n    throw n;\n}');
const { script } = dbg.addDebuggee(g).makeDebuggeeValue(g.f);
const runsOf = (line) => script.getOffsetsCoverage().find((entry) => entry.lineNumber === line).count;

dbg.collectCoverageInfo = true;
print(script.getOffsetsCoverage()); // expect: null
g.eval('[...f(3), ...f(4)]');
gc();
print(runsOf(3), runsOf(4), runsOf(5)); // expect: 7 2 0

// It is not disturbed by the traps of breakpoints, and is each Debugger's own.
script.setBreakpoint(script.getLineOffsets(3)[0], {});
script.clearAllBreakpoints();
g.eval('[...f(1)]');
print(runsOf(3), new Debugger().addDebuggee(g).makeDebuggeeValue(g.f).script.getOffsetsCoverage()); // expect: 8 null

dbg.onDebuggerStatement = () => {
  try { dbg.collectCoverageInfo = false; } catch (error) { print(error.name); } // expect: Error
};
g.eval('debugger');
dbg.collectCoverageInfo = false;
print(g.eval('[...f(2)]'), script.getOffsetsCoverage()); // expect: 0,1 null
