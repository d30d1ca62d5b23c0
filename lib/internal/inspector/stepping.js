// One step: the hooks that watch frames until there is a place to stop.
//
// A step stays with its frame across `yield` and `await`, and stops when that frame is resumed. When the frame ends, the
// step moves to its caller, or to whatever awaits it, or else stops in the next script that runs.
'use strict';

const { Debugger, dbg } = require('internal/inspector/contexts');

/** The frames that await an async function's result. */
function awaitersOf(frame) {
  const promise = frame.asyncPromise;
  return promise ? promise.getPromiseReactions().filter((reaction) => reaction instanceof Debugger.Frame) : [];
}

class Step {
  /** @type {Set<object>} */
  #frames = new Set();
  /** Frames whose next onStep is only their entry or resumption. */
  #arriving = new WeakSet();
  #control;

  /**
   * @param {object} control
   * @param {() => boolean} control.isMuted whether nothing may pause just now
   * @param {(frame: object) => boolean} control.skips whether it is in code that the client does not want to see
   * @param {(frame: object) => unknown} control.stop pauses, and gives a resumption value
   */
  constructor(control) {
    this.#control = control;
  }

  /** Stops at the next statement of the frame, or of one that it returns to. */
  over(frame) {
    const from = frame.script.getOffsetMetadata(frame.offset).lineNumber;
    const last = frame.script.startLine + frame.script.lineCount - 1;
    // The last line has the closing brace, which is not worth a step if nothing has run since `return`.
    const isAtEnd = (at) => at.isBreakpoint && !at.isSecondStop && at.lineNumber === last && from !== last;
    this.#watch(frame, (at) => at.isStepStart || isAtEnd(at));
    return this;
  }

  /** Stops in any frame that is entered or resumed, or only in those of `script`. */
  intoCalls(script) {
    dbg.onEnterFrame = (frame) => {
      if (this.#control.isMuted() || (script && frame.script !== script)) return;
      this.#arriving.add(frame);
      this.#watch(frame, (at) => at.isBreakpoint);
    };
    return this;
  }

  out(frame) {
    this.#watch(frame, undefined);
    return this;
  }

  /** Stops at the frame's very next instruction. */
  atOnce(frame) {
    this.#watch(frame, () => true);
    return this;
  }

  cancel() {
    dbg.onEnterFrame = undefined;
    for (const frame of this.#frames) frame.onStep = frame.onPop = undefined;
    this.#frames.clear();
  }

  /** @type {(frame: object, stopsAt?: (metadata: object) => boolean) => void} */
  #watch(frame, stopsAt) {
    this.#frames.add(frame);
    frame.onPop = (completion) => this.#onPop(frame, completion, stopsAt !== undefined);
    if (!stopsAt) return;
    frame.onStep = () => {
      if (this.#arriving.delete(frame) || this.#control.isMuted()) return undefined;
      const stops = stopsAt(frame.script.getOffsetMetadata(frame.offset)) && !this.#control.skips(frame);
      return stops ? this.#control.stop(frame) : undefined;
    };
  }

  #onPop(frame, completion, wasStepping) {
    const isSuspended = completion?.await || (completion?.yield && !completion.initial && wasStepping);
    if (isSuspended) {
      this.#arriving.add(frame);
      if (!this.#control.skips(frame)) dbg.onEnterFrame = undefined;
      return;
    }
    this.#frames.delete(frame);
    frame.onStep = frame.onPop = undefined;
    const next = frame.older ? [frame.older] : awaitersOf(frame);
    for (const caller of next) {
      if (!caller.onStack) this.#arriving.add(caller);
      if (!caller.onStep) this.#watch(caller, (at) => at.isBreakpoint);
    }
    if (next.length === 0) this.intoCalls();
    // A built-in such as forEach() may call the same function again.
    else if (wasStepping && !dbg.onEnterFrame && frame.older) this.intoCalls(frame.script);
  }
}

module.exports = { Step };
