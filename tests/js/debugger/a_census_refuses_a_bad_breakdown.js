// Skip-if: stress
const dbg = new Debugger(newGlobal({ newCompartment: true }));
const cycle = { by: 'objectClass' };
cycle.then = cycle;
for (const breakdown of [{ by: 'colour' }, 3, cycle]) {
  try { dbg.memory.takeCensus({ breakdown }); } catch (error) { print(error.name); }
}
// expect: TypeError
// expect: TypeError
// expect: RangeError
