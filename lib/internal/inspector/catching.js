// Foretelling whether an exception will be caught, from the frames on the stack and those that await them.
'use strict';

const { Debugger } = require('internal/inspector/contexts');

/** @type {(frame: object) => boolean} */
const catchesHere = (frame) => frame.script.isInCatchScope(frame.offset);

/** @type {(frame: object) => boolean} */
function willBeCaught(frame) {
  // Frames and promises. A caller is taken to await the async function that it has just called.
  const reached = new Set([frame]);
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

module.exports = { isNewThrow, willBeCaught };
