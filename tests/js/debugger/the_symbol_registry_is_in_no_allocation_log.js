// The registry is made by the first Symbol.for(), and belongs to no realm.
const debuggee = newGlobal({ newCompartment: true });
const dbg = new Debugger(debuggee);
debuggee.eval('Symbol.keyFor; function work() { Symbol.for("first"); return [] }');
dbg.memory.trackingAllocationSites = true;
debuggee.work();
const classes = dbg.memory.drainAllocationsLog().map((entry) => entry.class);
print(classes.includes('Array'), classes.includes('Object'));
// expect: true false
