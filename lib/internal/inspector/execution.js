// Pausing and resuming. A pause is a hook that does not return until the client lets it.
'use strict';

const natives = binding('inspector');
const { ProtocolError, emit } = require('internal/inspector/protocol');
const breakpoints = require('internal/inspector/breakpoints');
const { isNewThrow, noteRejection, willBeCaught, willBeHandled } = require('internal/inspector/catching');
const { dbg, isQuiet } = require('internal/inspector/contexts');
const { newId, releaseGroup, toRemote } = require('internal/inspector/remote');
const { isAbsent, scopesOf } = require('internal/inspector/scopes');
const { comparePlaces, locationOf, recordOf } = require('internal/inspector/scripts');
const { framesFrom, functionNameOf } = require('internal/inspector/stacks');
const { Step } = require('internal/inspector/stepping');

const MAX_FRAMES = 1000;
const GROUP = 'backtrace';
/** The id of the breakpoint that continueToLocation sets. */
const RUN_TO = 'run to';

const defaults = () => ({
  isEnabled: false,
  skipsAll: false,
  areBreakpointsActive: true,
  exceptions: 'none',
  /** @type {RegExp[]} */
  blackboxPatterns: [],
  /** By script id: the places at which blackboxing begins and ends in turn. */
  blackboxRanges: new Map(),
});
const settings = defaults();

/** The present one, as pauseIn() makes it. */
let pause;
let pauseCount = 0;
/** @type {Step | undefined} */
let step;
/** One instruction can bring a step, a breakpoint and `debugger`, in that order. Only the first of them pauses. */
let lastStop;

const isMuted = () => pause !== undefined || settings.skipsAll || isQuiet() || !natives.canHold();

function isBlackboxed(frame) {
  const { url, id } = recordOf(frame.script);
  if (url !== '' && settings.blackboxPatterns.some((pattern) => pattern.test(url))) return true;
  const ranges = settings.blackboxRanges.get(id);
  if (!ranges) return false;
  const place = locationOf(frame.script, frame.offset);
  return ranges.filter((edge) => comparePlaces(edge, place) <= 0).length % 2 === 1;
}

function describeScope(scope) {
  const object = scope.object
    ? toRemote(scope.object, { objectGroup: GROUP })
    : { type: 'object', className: 'Object', description: 'Object', objectId: newId(() => scope.toObject(), GROUP) };
  const { type, script } = scope;
  if (!script) return { type, object };
  const startLocation = locationOf(script, 0);
  return { type, object, name: script.displayName, startLocation, endLocation: recordOf(script).endOf(script) };
}

function describeFrame({ frame, scopes }, index) {
  const receiver = frame.this;
  return {
    callFrameId: `${pause.number}.${index}`,
    functionName: functionNameOf(frame),
    functionLocation: locationOf(frame.script, 0),
    location: locationOf(frame.script, frame.offset),
    url: recordOf(frame.script).url,
    scopeChain: scopes.map(describeScope),
    this: toRemote(isAbsent(receiver) ? undefined : receiver, { objectGroup: GROUP }),
    canBeRestarted: false,
  };
}

function cancelStep() {
  step?.cancel();
  step = undefined;
}

/**
 * @param {object} newest
 * @param {string} reason
 * @param {() => {data?: object, hitBreakpoints?: string[]}} [details]
 * @returns {null | undefined} a resumption value
 */
function pauseIn(newest, reason, details) {
  return natives.standStill(() => {
    cancelStep();
    breakpoints.remove(RUN_TO);
    pause = { number: ++pauseCount, frames: [], isResuming: false, terminates: false };
    try {
      pause.frames = framesFrom(newest, MAX_FRAMES).map((frame) => ({
        frame,
        scopes: scopesOf(frame.environment, frame.script.global, frame.type === 'call'),
      }));
      emit('Debugger.paused', {
        callFrames: pause.frames.map(describeFrame),
        reason,
        hitBreakpoints: [],
        ...details?.(),
      });
      if (!pause.isResuming) natives.hold();
      emit('Debugger.resumed');
      return pause.terminates ? null : undefined;
    } finally {
      pause = undefined;
      releaseGroup(GROUP);
    }
  });
}

/** For a step, or a breakpoint if there is no `stepReason`. */
function stopAt(frame, stepReason) {
  const due = breakpoints.dueAt(frame, ({ id }) => settings.areBreakpointsActive || id === RUN_TO);
  if (!stepReason && due.length === 0) return undefined;
  const { offset } = frame;
  let resumption;
  if (due.some(({ place }) => !place)) {
    const { id: scriptId, url, source } = recordOf(frame.script);
    resumption = pauseIn(frame, 'instrumentation', () => ({
      data: { scriptId, url, sourceMapURL: source.sourceMapURL ?? undefined },
    }));
  } else {
    const hitBreakpoints = due.map(({ id }) => id).filter((id) => id !== RUN_TO);
    resumption = pauseIn(frame, due.length > 0 && stepReason !== 'Break on start' ? 'other' : stepReason, () => ({
      hitBreakpoints,
    }));
  }
  if (settings.isEnabled)
    lastStop = { frame, offset, skipsBreakpoint: Boolean(stepReason && breakpoints.siteAt(frame)) };
  return resumption;
}

const isLastStop = (frame) => lastStop?.frame === frame && lastStop.offset === frame.offset;

breakpoints.listeners.onHit = (frame) => {
  if (isMuted()) return undefined;
  if (!isLastStop(frame) || !lastStop.skipsBreakpoint) {
    lastStop = undefined;
    return stopAt(frame);
  }
  lastStop.skipsBreakpoint = false;
  return undefined;
};

function onDebuggerStatement(frame) {
  if (isMuted()) return undefined;
  const hasStopped = isLastStop(frame);
  lastStop = undefined;
  return hasStopped || !settings.areBreakpointsActive || isBlackboxed(frame) ? undefined : pauseIn(frame, 'other');
}

/** With a `promise`, nothing has been thrown: the frame is calling reject(). Only the inspector is told of that. */
function onExceptionUnwind(frame, value, promise) {
  if (isMuted() || isBlackboxed(frame) || (!promise && !isNewThrow(frame, value))) return undefined;
  const uncaught = !(promise ? willBeHandled(promise, frame) : willBeCaught(frame));
  if (settings.exceptions !== 'all' && settings.exceptions !== (uncaught ? 'uncaught' : 'caught')) return undefined;
  if (promise) noteRejection(value);
  const reason = promise || (frame.script.isAsyncFunction && uncaught) ? 'promiseRejection' : 'exception';
  return pauseIn(frame, reason, () => ({ data: { ...toRemote(value, { objectGroup: GROUP }), uncaught } }));
}

/** @param {string} reason */
function beginStep(reason) {
  cancelStep();
  return (step = new Step({ isMuted, skips: isBlackboxed, stop: (frame) => stopAt(frame, reason) }));
}

/** The present pause, for a method that needs one. */
function requirePause() {
  if (!pause || pause.isResuming) throw new ProtocolError('Can only perform operation while paused.');
  return pause;
}

function resume(terminates = false) {
  Object.assign(requirePause(), { isResuming: true, terminates });
  natives.release();
}

module.exports = {
  RUN_TO,
  requirePause,
  resume,
  settings,

  enable() {
    settings.isEnabled = true;
    dbg.onDebuggerStatement = onDebuggerStatement;
  },

  disable() {
    cancelStep();
    Object.assign(settings, defaults());
    lastStop = dbg.onDebuggerStatement = dbg.onExceptionUnwind = undefined;
    if (pause && !pause.isResuming) resume();
  },

  /** @param {'none' | 'caught' | 'uncaught' | 'all'} state */
  pauseOnExceptions(state) {
    settings.exceptions = state;
    dbg.onExceptionUnwind = state === 'none' ? undefined : onExceptionUnwind;
  },

  pauseSoon() {
    if (pause && !pause.isResuming) return;
    const frame = dbg.getNewestFrame();
    beginStep('other').intoCalls();
    if (frame) step.atOnce(frame);
  },

  pauseAtStart() {
    if (settings.isEnabled) beginStep('Break on start').intoCalls();
  },

  /** @param {'into' | 'over' | 'out'} kind */
  step(kind) {
    const { frame } = requirePause().frames[0];
    beginStep('step')[kind === 'out' ? 'out' : 'over'](frame);
    if (kind === 'into') step.intoCalls();
    resume();
  },

  /** Ends the script that is running or paused, if there is one. */
  terminate() {
    if (pause && !pause.isResuming && dbg.getNewestFrame() === pause.frames[0]?.frame) resume(true);
    else natives.terminate();
  },

  /** @type {(callFrameId: string) => {frame: object, scopes: object[]}} */
  findFrame(callFrameId) {
    const { number, frames } = requirePause();
    const found = frames.find((_, index) => callFrameId === `${number}.${index}`);
    if (!found) throw new ProtocolError('Could not find call frame with given id');
    return found;
  },
};
