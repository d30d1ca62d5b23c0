// Stack traces, of the running script and of exceptions.
'use strict';

const { dbg, isMirror } = require('internal/inspector/contexts');
const { toRemote } = require('internal/inspector/remote');
const { locationOf, recordOf, records, urlOfName } = require('internal/inspector/scripts');

/** From `frame` down. */
function framesFrom(frame, limit) {
  const frames = [];
  for (; frame && frames.length < limit; frame = frame.older) frames.push(frame);
  return frames;
}

/** @type {(frame: object) => string} */
const functionNameOf = (frame) => frame.callee?.displayName ?? '';

/** A StackTrace, or undefined if no script is running. */
function currentStackTrace(limit) {
  const callFrames = framesFrom(dbg.getNewestFrame(), limit).map((frame) => ({
    functionName: functionNameOf(frame),
    url: recordOf(frame.script).url,
    ...locationOf(frame.script, frame.offset),
  }));
  return callFrames.length > 0 ? { callFrames } : undefined;
}

/** An error keeps its frames only as text. */
function parseStack(text) {
  const lines = text.split('\n').filter((line) => line.startsWith('    at ') && !line.includes('(eval at '));
  return lines.flatMap((line) => {
    const start = line.endsWith(')') ? line.indexOf(' (') : -1;
    const place = start < 0 ? line.slice('    at '.length) : line.slice(start + 2, -1);
    const [tail, lineNumber, columnNumber] = /:(\d{1,9}):(\d{1,9})$/.exec(place) ?? [];
    if (!tail) return [];
    const url = urlOfName(place.slice(0, -tail.length));
    const scriptId = records.values().find((record) => record.url === url)?.id ?? '0';
    const functionName = start < 0 ? '' : line.slice('    at '.length, start);
    return { functionName, scriptId, url, lineNumber: lineNumber - 1, columnNumber: columnNumber - 1 };
  });
}

let lastExceptionId = 0;

/**
 * @param {object} exception a RemoteObject
 * @param {string} [text]
 */
function detailsOfRemote(exception, text = 'Uncaught') {
  const callFrames = exception.subtype === 'error' ? parseStack(exception.description) : [];
  const { scriptId, url, lineNumber = 0, columnNumber = 0 } = callFrames[0] ?? {};
  const stackTrace = callFrames.length > 0 ? { callFrames } : undefined;
  return { exceptionId: ++lastExceptionId, text, lineNumber, columnNumber, scriptId, url, stackTrace, exception };
}

/** The ExceptionDetails for a script's value. */
function exceptionDetails(value, objectGroup, text) {
  return detailsOfRemote(toRemote(value, { objectGroup, generatePreview: isMirror(value) && !value.isError }), text);
}

/** The same for an error that no script has thrown. */
function refusalDetails(className, message) {
  return detailsOfRemote({ type: 'object', subtype: 'error', className, description: `${className}: ${message}` });
}

module.exports = { currentStackTrace, exceptionDetails, framesFrom, functionNameOf, refusalDetails };
