// With local operands, a call or a return is its statement's only instruction.
const g = newGlobal({ newCompartment: true });
const dbg = new Debugger();
g.eval('function f(call, x) {\n  call(x);\n  return x;\n}');
const { script } = dbg.addDebuggee(g).makeDebuggeeValue(g.f);
const placeOf = ({ lineNumber, columnNumber }) => `${lineNumber}:${columnNumber}`;
print(script.getPossibleBreakpoints().map(placeOf)); // expect: 2:2,2:6,3:2,4:0

let hits = [];
const handler = { hit: (frame) => void hits.push(placeOf(script.getOffsetMetadata(frame.offset))) };
const offsets = script.getPossibleBreakpointOffsets();
function run() {
  hits = [];
  const result = g.f(() => hits.push('call'), 1);
  return `${hits} ${result}`;
}
for (const offset of offsets) script.setBreakpoint(offset, handler);
print(run()); // expect: 2:2,2:6,call,3:2,4:0 1
script.clearBreakpoint(handler, offsets[0]);
script.clearAllBreakpoints(offsets[3]);
print(run()); // expect: 2:6,call,3:2 1
script.setBreakpoint(offsets[3], { hit: () => ({ return: 2 }) });
dbg.clearBreakpoint(handler);
print(run()); // expect: call 2
