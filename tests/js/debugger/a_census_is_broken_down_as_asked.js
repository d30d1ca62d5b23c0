const g = newGlobal({ newCompartment: true });
const stranger = newGlobal({ newCompartment: true });
const dbg = new Debugger(g);
const census = (breakdown) => dbg.memory.takeCensus({ breakdown });
const count = { by: 'count', bytes: false };

dbg.memory.trackingAllocationSites = true;
g.evaluate('var maps = []; function fill() { for (let i = 0; i < 30; i++) maps.push(new Map()); } fill();', { fileName: 'fill.js' });
dbg.memory.trackingAllocationSites = false;
g.foreign = stranger.eval('[new Map()]');

print(Object.keys(dbg.memory.takeCensus())); // expect: objects,scripts,strings,other,domNode
print(JSON.stringify(census({ by: 'objectClass', then: count }).Map)); // expect: {"count":30}
print(census({ by: 'filename' })['fill.js'].count > 0); // expect: true

// Equal stacks are one key.
const [[stack, made], ...others] = census({ by: 'objectClass', then: { by: 'allocationStack' } }).Map;
print(stack.functionDisplayName, made.count, others.length); // expect: fill 30 0

// Each grouping accounts for every cell once.
const [all, ids, ...groupings] = census([count, { by: 'bucket' }, { by: 'coarseType' }, { by: 'objectClass' }, { by: 'internalType' }]);
const total = (groups) => Object.values(groups).reduce((sum, group) => sum + group.count, 0);
print(new Set(ids).size === all.count, groupings.every((groups) => total(groups) === all.count)); // expect: true true

const mapIds = () => census({ by: 'objectClass', then: { by: 'bucket' } }).Map.sort().join();
print(mapIds() === mapIds()); // expect: true

// A string counts if a debuggee leads to it.
const stringBytes = () => census({ by: 'coarseType' }).strings.bytes;
const before = stringBytes();
stranger.eval('var text = "x".repeat(1e5).toUpperCase()');
print(stringBytes() - before < 1e5); // expect: true
g.text = stranger.text;
print(stringBytes() - before >= 1e5); // expect: true
