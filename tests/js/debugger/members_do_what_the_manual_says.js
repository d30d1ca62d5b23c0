const g = newGlobal({ newCompartment: true });
const dbg = new Debugger();
const global = dbg.addDebuggee(g);
const mirror = (text) => global.makeDebuggeeValue(g.eval(text));
function attempt(action) {
  try {
    return action();
  } catch (error) {
    return error.name;
  }
}

// Arguments are checked.
print(attempt(() => dbg.addDebuggee(g.Object())), attempt(() => dbg.hasDebuggee(g.Object))); // expect: TypeError TypeError
print(attempt(() => dbg.adoptDebuggeeValue()), attempt(() => dbg.findScripts(undefined))); // expect: TypeError TypeError
print(attempt(() => dbg.makeGlobalObjectReference(newGlobal()).createSource({ text: '' }))); // expect: Error

// Objects
print(mirror('new RangeError()').class, mirror('(function f( a ) {})').decompile()); // expect: RangeError function f( a ) {}
print(mirror('(class { x = 1 })').call({ asConstructor: true }).return.getProperty('x').return); // expect: 1
print(mirror('({})').freeze().isFrozen()); // expect: true
g.eval('var pending = new Promise(() => {}), all = Promise.all([pending])');
print(mirror('pending').promiseDependentPromises[0] === mirror('all')); // expect: true

// Sources and scripts
let announced = 0;
dbg.onNewScript = (script, its) => void (announced += its === global);
g.evaluate('function a() { x = 1; } function b(y) { y = 1; }', { fileName: 'two.js' });
const [a, b] = [g.a, g.b].map((f) => global.makeDebuggeeValue(f).script);
print(a.source.reparse().source.id > a.source.id, announced); // expect: true 1
print(dbg.findSourceURLs().includes('two.js')); // expect: true
print(dbg.findScripts({ url: 'two.js', line: 1, column: 40, innermost: true })[0].displayName); // expect: b
print(a.getEffectfulOffsets().length, b.getEffectfulOffsets().length); // expect: 1 0
const { source } = mirror('(async () => {}).constructor("p", "return p")').script;
print(source.introductionType, source.text); // expect: AsyncFunction return p

// A comment inside a comment names the source for a Debugger only.
const hidden = mirror('/* //# sourceURL=inner.js */ (() => new Error().stack)');
print(hidden.script.source.displayURL, hidden.call().return.includes('inner.js')); // expect: inner.js false

// Environments
dbg.onDebuggerStatement = ({ environment }) => {
  print(environment.scopeKind, environment.names(), environment.parent.names()); // expect: function lexical l arguments,p,v
};
g.eval('(function (p) { var v; let l; debugger; })()');
const around = mirror('let unused = 1; const other = 2; (() => {})').environment;
around.setVariable('unused', 3);
print(around.getVariable('unused'), around.getVariable('other')); // expect: 3 2

// A generator is closed by the time of its last onPop, and is entered even to be closed.
const generator = g.eval('(function* () {})()');
dbg.onEnterFrame = (frame) => {
  frame.onPop = (completion) => print(completion.return.getProperty('value').return, generator.next().done); // expect: 5 true
};
print(generator.return(5).value); // expect: 5
dbg.onEnterFrame = undefined;

// onNativeCall silences other Debuggers.
const other = new Debugger(g);
let heard = 0;
other.onDebuggerStatement = () => void heard++;
dbg.onDebuggerStatement = undefined;
global.executeInGlobal('debugger');
dbg.onNativeCall = () => {};
global.executeInGlobal('debugger');
print(heard); // expect: 1

// A resumed async function knows where it was called.
dbg.onNewPromise = () => {};
dbg.onDebuggerStatement = (frame) => print(frame.older, frame.olderSavedFrame.functionDisplayName); // expect: null main
g.eval('(function main() { (async () => { await 0; debugger; })(); })()');
