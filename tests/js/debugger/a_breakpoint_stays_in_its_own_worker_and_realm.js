// The same text is compiled once, for every realm and worker. The agent calls f while this worker is stopped in it.
const source = 'function f() {\n  return 42;\n}';
const [debuggee, bystander] = [0, 1].map(() => newGlobal({ newCompartment: true }));
for (const global of [debuggee, bystander]) global.evaluate(source);

const { script } = new Debugger().addDebuggee(debuggee).makeDebuggeeValue(debuggee.f);
script.setBreakpoint(script.getLineOffsets(2)[0], {
  hit() {
    $262.agent.start(`evaluate(${JSON.stringify(source)}); $262.agent.report(f()); $262.agent.leaving();`);
    let report;
    while ((report = $262.agent.getReport()) === null) $262.agent.sleep(1);
    print(report, bystander.f()); // expect: 42 42
    return { return: 'forced' };
  },
});
print(debuggee.f()); // expect: forced
