/* fault_workloads.h: the scripts that test_faults.c runs. The work grows as the square of a script's length, so there
 * are several short ones. */
#pragma once

#include "mayfly.h"

typedef struct Workload {
    const char *name;
    unsigned grants; /* with MF_GRANT_MESSAGING it also gets a peer, which sends back what it is sent */
    const char *source, *expected;
} Workload;

static const Workload workloads[] = {
    {"language", 0,
     "class Counter { #n = 0; *[Symbol.iterator]() { while (this.#n < 20) yield this.#n++; } }"
     "const table = new Map([...new Counter()].map((n) => [`key${n}`, { [`name${n}`]: n, big: 7n ** BigInt(n) }]));"
     "const text = JSON.stringify([...table.keys()]).replace(/key(?<n>\\d+)/g, '$<n>');"
     "const weak = new WeakMap([[table, new Uint8Array(5000).fill(1)]]);"
     "const wide = new Array(300).fill('\\u0416'.repeat(9)).join();"
     "async function* lines() { using guard = { [Symbol.dispose]() {} }; yield* JSON.parse(text); }"
     "try { new Proxy({}, { get: () => null.x }).y; } catch (error) { error.stack; }"
     "Array.fromAsync(lines()).then(async (all) => [all.sort().length, (await import('m')).default,"
     "  weak.get(table).length, eval('wide.length'), new Date(0).toISOString().length].join())",
     "20,42,5000,2999,24"},
    {"memory", 0,
     "const large = [new Array(10000), new Array(100000), new Array(500000)];"
     "const buffer = new ArrayBuffer(8, { maxByteLength: 1 << 22 }); buffer.resize(1 << 21);"
     "const shared = new SharedArrayBuffer(8, { maxByteLength: 1 << 20 }); shared.grow(1 << 19);"
     "const registry = new FinalizationRegistry(() => {}), ref = new WeakRef(large); registry.register({}, 1);"
     "const key = {}, chain = new WeakMap([[key, {}]]); chain.set(chain.get(key), 1); gc();"
     "Atomics.waitAsync(new Int32Array(shared), 0, 0, 1).value.then((why) => [why, ref.deref().length,"
     "  buffer.transfer(1 << 22).byteLength, /^(?:a|ab)*c/.test('a'.repeat(300)), "
     "/\\p{sc=Greek}/u.test('\\u03b1')].join())",
     "timed-out,3,4194304,false,true"},
    {"realms and the host", 0,
     "const kept = newRealm(), freed = newRealm(); newRealm().eval('[].concat(1)');"
     "const wrappers = [kept, freed, this].map(wrapIn); wrapIn(this); freeRealm(freed); gc();"
     "later(kept.Function('return 1')() + freed.eval('2')).then((sum) => [sum, block(), runCode()].join())",
     "3,true,42"},
    {"messages", MF_GRANT_MESSAGING,
     "const buffer = new ArrayBuffer(300), shared = new SharedArrayBuffer(4), cycle = new Map(); cycle.set(1, cycle);"
     "postMessage({ buffer, shared, cycle, text: 'x'.repeat(500), more: [/a/, 1n, new Error('e')] }, [buffer]);"
     "new Promise((resolve) => { onmessage = ({ data }) => resolve(data); }).then((data) =>"
     "  [data.buffer.byteLength, data.cycle.get(1) === data.cycle, data.text.length, data.more].join())",
     "300,true,500,/a/,1,Error: e"},
    {"native code", 0,
     "(() => { let last; for (let i = 0; i < 620; i++) last = [{ x: i < 615 ? i : 'a' }.x + 1]; return last[0]; })()",
     "a1"},
    {"timers", MF_GRANT_TIMERS | MF_GRANT_CONSOLE,
     "clearInterval(setInterval(() => {}, 1000));"
     "new Promise((resolve) => setTimeout(() => setImmediate(() => { console.log('text'); resolve('done'); }), 1))",
     "done"},
    {"the Debugger", 0,
     "grantDebugger(); const g = newRealm(), dbg = new Debugger(g), seen = new Set();"
     "dbg.memory.trackingAllocationSites = true; dbg.onNewPromise = () => { seen.add('promise'); };"
     "g.eval('function* f(a) { let b = [a];\\n debugger;\\n try { yield b; throw 1; } catch {} }');"
     "const script = dbg.findScripts().find(({ displayName }) => displayName === 'f');"
     "script.setBreakpoint(script.getLineOffsets(3)[0], { hit: (frame) => { seen.add(frame.eval('b[0] + 1').return); } "
     "});"
     "dbg.onDebuggerStatement = (frame) => { seen.add(frame.environment.find('a').getVariable('a'));"
     "  frame.onStep = () => { seen.add('step'); }; frame.onPop = () => { seen.add('pop'); }; };"
     "dbg.onExceptionUnwind = () => { seen.add('unwind'); };"
     "g.eval('[...f(7)]; Promise.resolve()'); gc();"
     "seen.add(dbg.findObjects({ class: 'Function' }).length > 0 && dbg.memory.takeCensus() && 'census');"
     "dbg.memory.drainAllocationsLog(); dbg.removeAllDebuggees(); [...seen].join()",
     "7,step,8,pop,unwind,promise,census"},
    {"the inspector", 0,
     "const send = (method, params) => inspect(JSON.stringify({ id: 1, method, params }));"
     "new Promise((resolve) => { globalThis.finish = resolve;"
     "  send('Runtime.evaluate', { expression: 'finish(6 * 7), [{}]', generatePreview: true }); })",
     "42"},
};
