// The Debugger domain: https://chromedevtools.github.io/devtools-protocol/v8/Debugger/
'use strict';

const natives = binding('inspector');
const { sourceText } = binding('profiler');
const { ProtocolError, expect, invalidParams } = require('internal/inspector/protocol');
const breakpoints = require('internal/inspector/breakpoints');
const evaluation = require('internal/inspector/evaluation');
const execution = require('internal/inspector/execution');
const scripts = require('internal/inspector/scripts');
const { fromRemote } = require('internal/inspector/remote');

const { settings } = execution;
const { comparePlaces, findRecord } = scripts;

const MAX_LOCATIONS = 1000;
const PATTERN_TIMEOUT_MS = 1000;

/** @type {(given: unknown) => {lineNumber: number, columnNumber: number}} */
function readPlace(given) {
  const { lineNumber, columnNumber = 0 } = expect(given, { lineNumber: 'integer', columnNumber: 'integer?' });
  if (lineNumber < 0 || columnNumber < 0) throw invalidParams('a line or a column is negative');
  return { lineNumber, columnNumber };
}

const readLocation = (given) => ({
  record: findRecord(expect(given, { scriptId: 'string' }).scriptId),
  place: readPlace(given),
});

/** A client's pattern, which matches nothing once it has taken too long. */
function readPattern(text, flags) {
  let pattern;
  try {
    pattern = new RegExp(text, flags);
  } catch (error) {
    throw new ProtocolError(error.message);
  }
  const test = (subject) => {
    const matches =
      pattern && natives.standStill(() => natives.withTimeout(PATTERN_TIMEOUT_MS, () => pattern.test(subject)));
    if (matches === null) pattern = null;
    return Boolean(matches);
  };
  return { test };
}

/** Sets a breakpoint in one script, and returns where. */
function breakAt(id, location, condition) {
  const { record, place } = readLocation(location);
  const [actual] = breakpoints.add({ id, place, condition, matches: (other) => other === record });
  if (actual) return actual;
  breakpoints.remove(id);
  throw new ProtocolError('Could not resolve breakpoint');
}

function disable() {
  execution.disable();
  breakpoints.removeAll();
  scripts.stopAnnouncing();
}

const whenEnabled = {
  setBreakpointByUrl(params) {
    const { url, urlRegex, scriptHash, condition } = expect(params, {
      url: 'string?',
      urlRegex: 'string?',
      scriptHash: 'string?',
      condition: 'string?',
    });
    const place = readPlace(params);
    const selectors = [url, urlRegex, scriptHash];
    if (selectors.filter((given) => given !== undefined).length !== 1)
      throw new ProtocolError('Either url or urlRegex or scriptHash must be specified.');
    const pattern = urlRegex === undefined ? undefined : readPattern(urlRegex);
    const matches = (record) => {
      if (pattern) return pattern.test(record.url);
      return url === undefined
        ? record.hash !== '' && record.hash === scriptHash
        : record.url === scripts.urlOfName(url) || record.url === url;
    };
    const kind = selectors.findIndex((given) => given !== undefined);
    const breakpointId = `${kind + 1}:${place.lineNumber}:${place.columnNumber}:${selectors[kind]}`;
    return { breakpointId, locations: breakpoints.add({ id: breakpointId, place, condition, matches }) };
  },

  setBreakpoint(params) {
    const { location, condition } = expect(params, { location: 'object', condition: 'string?' });
    const { record, place } = readLocation(location);
    const breakpointId = `4:${place.lineNumber}:${place.columnNumber}:${record.id}`;
    return { breakpointId, actualLocation: breakAt(breakpointId, location, condition) };
  },

  setInstrumentationBreakpoint(params) {
    const { instrumentation } = expect(params, { instrumentation: 'string' });
    const needsMap = instrumentation === 'beforeScriptWithSourceMapExecution';
    if (!needsMap && instrumentation !== 'beforeScriptExecution') throw invalidParams('instrumentation: unknown value');
    const breakpointId = `8:${instrumentation}`;
    breakpoints.add({ id: breakpointId, matches: (record) => !needsMap || record.source.sourceMapURL !== null });
    return { breakpointId };
  },

  removeBreakpoint(params) {
    breakpoints.remove(expect(params, { breakpointId: 'string' }).breakpointId);
  },

  getPossibleBreakpoints(params) {
    expect(params, { start: 'object', end: 'object?', restrictToFunction: 'boolean?' });
    const { record, place: start } = readLocation(params.start);
    const end = params.end ? readPlace(params.end) : { lineNumber: Infinity, columnNumber: 0 };
    let functions = [...record.functions((first, last) => last >= start.lineNumber && first <= end.lineNumber)];
    if (params.restrictToFunction) {
      const begun = functions.filter((script) => comparePlaces(scripts.locationOf(script, 0), start) <= 0);
      const open = begun.filter((script) => scripts.placesIn(script).some((place) => comparePlaces(place, start) >= 0));
      functions = open.sort((a, b) => a.sourceLength - b.sourceLength).slice(0, 1);
    }
    const places = functions
      .flatMap(scripts.placesIn)
      .sort(comparePlaces)
      .filter(
        (place, i, all) =>
          comparePlaces(place, start) >= 0 &&
          comparePlaces(place, end) < 0 &&
          (i === 0 || comparePlaces(all[i - 1], place) < 0),
      );
    const locate = ({ lineNumber, columnNumber }) => ({ scriptId: record.id, lineNumber, columnNumber });
    return { locations: places.slice(0, MAX_LOCATIONS).map(locate) };
  },

  getScriptSource(params) {
    return { scriptSource: sourceText(findRecord(expect(params, { scriptId: 'string' }).scriptId).source) };
  },

  searchInContent(params) {
    const { scriptId, query, caseSensitive, isRegex } = expect(params, {
      scriptId: 'string',
      query: 'string',
      caseSensitive: 'boolean?',
      isRegex: 'boolean?',
    });
    const pattern = readPattern(isRegex ? query : RegExp.escape(query), caseSensitive ? '' : 'i');
    const lines = sourceText(findRecord(scriptId).source).split(/\r?\n/);
    return {
      result: lines.flatMap((lineContent, lineNumber) =>
        pattern.test(lineContent) ? { lineNumber, lineContent } : [],
      ),
    };
  },

  pause: () => execution.pauseSoon(),
  resume: (params) => execution.resume(expect(params, { terminateOnResume: 'boolean?' }).terminateOnResume),
  stepInto: () => execution.step('into'),
  stepOver: () => execution.step('over'),
  stepOut: () => execution.step('out'),

  continueToLocation(params) {
    execution.requirePause();
    breakAt(execution.RUN_TO, expect(params, { location: 'object' }).location);
    execution.resume();
  },

  setPauseOnExceptions(params) {
    const { state } = expect(params, { state: 'string' });
    if (!['none', 'caught', 'uncaught', 'all'].includes(state))
      throw new ProtocolError(`Unknown pause on exceptions mode: ${state}`);
    execution.pauseOnExceptions(state);
  },

  setBreakpointsActive(params) {
    settings.areBreakpointsActive = expect(params, { active: 'boolean' }).active;
  },

  setBlackboxedRanges(params) {
    const { id } = findRecord(expect(params, { scriptId: 'string', positions: 'array' }).scriptId);
    settings.blackboxRanges.set(id, params.positions.map(readPlace));
  },

  evaluateOnCallFrame(params, reply) {
    expect(params, { callFrameId: 'string', expression: 'string', ...evaluation.OPTIONS });
    // VS Code sends awaitPromise, which this method does not have: no promise can settle during a pause.
    const options = { ...params, awaitPromise: false };
    return evaluation.evaluate(params.expression, execution.findFrame(params.callFrameId), options, reply);
  },

  setVariableValue(params) {
    expect(params, { callFrameId: 'string', scopeNumber: 'integer', variableName: 'string', newValue: 'object' });
    const scope = execution.findFrame(params.callFrameId).scopes[params.scopeNumber];
    if (!scope) throw new ProtocolError('Could not find scope with given number');
    scope.assign(params.variableName, fromRemote(params.newValue, scope.global));
  },
};

const methods = {
  enable() {
    if (!settings.isEnabled) {
      execution.enable();
      scripts.startAnnouncing(breakpoints.onNewRecord);
    }
    return { debuggerId: `${natives.workerNumber()}` };
  },

  disable,

  setSkipAllPauses(params) {
    settings.skipsAll = expect(params, { skip: 'boolean' }).skip;
  },

  setBlackboxPatterns(params) {
    const { patterns } = expect(params, { patterns: 'array' });
    if (!patterns.every((pattern) => typeof pattern === 'string')) throw invalidParams('patterns: strings expected');
    settings.blackboxPatterns = patterns.map((text) => {
      const pattern = readPattern(text);
      const answers = new Map();
      return { test: (url) => answers.get(url) ?? answers.set(url, pattern.test(url)).get(url) };
    });
  },

  // It is a maximum, and clients insist on setting it. No asynchronous stacks are kept.
  setAsyncCallStackDepth(params) {
    expect(params, { maxDepth: 'integer' });
  },
};

for (const [name, method] of Object.entries(whenEnabled)) {
  methods[name] = (params, reply) => {
    if (!settings.isEnabled) throw new ProtocolError('Debugger agent is not enabled');
    return method(params, reply);
  };
}

module.exports = { methods, onSettled: evaluation.onSettled, onClose: disable };
