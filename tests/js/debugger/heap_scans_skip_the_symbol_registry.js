// The registry is the one object that has no realm.
const global = newGlobal({ newCompartment: true });
global.eval('var kept = new Date(); Symbol.for("registered")');
const dbg = new Debugger(global);
print(dbg.findObjects({ class: 'Date' }).length); // expect: 1
print(dbg.memory.takeCensus().objects.Date.count); // expect: 1
