// Skip-if: stress
const g = newGlobal({ newCompartment: true });
const dbg = new Debugger(g);
const heard = [];
dbg.onExceptionUnwind = (frame) => void heard.push(`unwind ${frame.callee.name}`);
dbg.onDebuggerStatement = (frame) => {
  frame.onPop = () => void heard.push(`pop ${frame.callee.name}`);
};
g.eval(`
  function recurse() { recurse(); }
  function passes() { debugger; recurse(); }
  function rethrows() { debugger; try { passes(); } catch (error) { throw error; } }
`);
try { g.rethrows(); } catch (error) { print(error.name); } // expect: RangeError
print(heard); // expect: unwind rethrows,pop rethrows
