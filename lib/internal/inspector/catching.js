// Foretelling whether an exception will be caught, from the frames on the stack and those that await them.
'use strict';

const { Debugger } = require('internal/inspector/contexts');

/** @type {(frame: object) => boolean} */
const catchesHere = (frame) => frame.script.isInCatchScope(frame.offset);

/** For an exception in a frame, or the rejection of a promise. @type {(start: object) => boolean} */
function willBeCaught(start) {
  // Frames and promises. A caller is taken to await the async function that it has just called.
  const reached = new Set([start]);
  for (const next of reached) {
    if (next instanceof Debugger.Frame) {
      if (catchesHere(next)) return true;
      for (const onward of [next.asyncPromise, next.older]) if (onward) reached.add(onward);
    } else if (next instanceof Debugger.Object) {
      if (next.isPromise) for (const reaction of next.getPromiseReactions()) reached.add(reaction);
    } else if (next.reject) {
      return true;
    } else if (next.result) {
      reached.add(next.result);
    }
  }
  return false;
}

/** A promise that nothing follows yet is taken to be awaited by the frame that rejects it, as is usual for a new one. */
const willBeHandled = (promise, frame) => willBeCaught(promise.getPromiseReactions().length > 0 ? promise : frame);

/** The exception that is on its way up, and where it was last seen. */
let passing;

/** Whether onExceptionUnwind is being called for a new throw, rather than for the next frame of an old one. */
function isNewThrow(frame, value) {
  const isOnward =
    passing &&
    Object.is(passing.value, value) &&
    (frame === passing.frame || frame === passing.older || (passing.wasAsync && frame.script.isAsyncFunction));
  const wasAsync = frame.script.isAsyncFunction;
  passing = catchesHere(frame) ? undefined : { value, frame, older: frame.older, wasAsync };
  return !isOnward;
}

/** After a pause at a call of reject(): whatever awaits the promise will throw nothing new. */
function noteRejection(value) {
  passing = { value, wasAsync: true };
}

module.exports = { isNewThrow, noteRejection, willBeCaught, willBeHandled };
