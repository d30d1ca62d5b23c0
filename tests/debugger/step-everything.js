// A prelude for mayfly-shell -f: steps through all that follows, and inspects every frame at every step. That must not
// change what the scripts do.
{
  const tool = newGlobal({ newCompartment: true });
  tool.debuggee = globalThis;
  tool.evaluate(`
    let budget = 3000;
    function inspect() {
      if (budget-- <= 0) return void (dbg.onEnterFrame = this.onStep = undefined);
      this.script.getOffsetLocation(this.offset);
      void [this.this, this.callee, this.older, this.asyncPromise, this.arguments?.[0]];
      for (let env = this.environment; env.parent; env = env.parent) {
        if (env.type === 'declarative') env.names().forEach((name) => env.getVariable(name));
      }
      if (budget % 7 === 0) this.eval('this', { hideFromDebugger: true });
    }
    const dbg = new Debugger(debuggee);
    dbg.onExceptionUnwind = dbg.onNewPromise = dbg.onPromiseSettled = () => {};
    dbg.onNewScript = (script) => void script.getAllOffsets();
    dbg.onEnterFrame = (frame) => {
      if (frame.script.url?.includes('/harness/')) return;
      frame.onStep = frame.onPop = inspect;
    };
    dbg.memory.trackingAllocationSites = true;
  `);
}
