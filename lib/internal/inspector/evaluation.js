// Running the client's code, and turning its completion into a reply.
'use strict';

const natives = binding('inspector');
const { LATER, ProtocolError, host } = require('internal/inspector/protocol');
const { isMirror, mirrorOf, quietly, rawOf } = require('internal/inspector/contexts');
const { toRemote } = require('internal/inspector/remote');
const { onlyReads, withoutSideEffects } = require('internal/inspector/side_effects');
const { exceptionDetails, refusalDetails } = require('internal/inspector/stacks');

/** The parameters that the methods which run code have in common. */
const OPTIONS = {
  objectGroup: 'string?',
  silent: 'boolean?',
  returnByValue: 'boolean?',
  generatePreview: 'boolean?',
  awaitPromise: 'boolean?',
  throwOnSideEffect: 'boolean?',
  includeCommandLineAPI: 'boolean?',
  disableBreaks: 'boolean?',
  timeout: 'number?',
};

/** @type {Map<number, () => void>} */
const awaited = new Map();
let lastAwaited = 0;
let lastConsoleResult;
let consoleRequire;

/** @type {(details: object) => object} */
const failure = (details) => ({ result: details.exception, exceptionDetails: details });
const sideEffectFailure = () => failure(refusalDetails('EvalError', 'Possible side-effect in debug-evaluate'));

/** @type {(completion: object, options: object, text?: string) => object} */
function replyFor(completion, options, text) {
  if ('throw' in completion) return failure(exceptionDetails(completion.throw, options.objectGroup, text));
  if (options.objectGroup === 'console') lastConsoleResult = completion.return;
  return { result: toRemote(completion.return, options) };
}

/** Answers with what `promise` settles with. */
function replyWhenSettled(promise, options, reply) {
  const outcome = () =>
    promise.promiseState === 'fulfilled'
      ? replyFor({ return: promise.promiseValue }, options)
      : replyFor({ throw: promise.promiseReason }, options, 'Uncaught (in promise)');
  const isPending = promise.promiseState === 'pending';
  // This also marks a rejection as handled.
  natives.whenSettled(rawOf(promise), ++lastAwaited);
  if (isPending) awaited.set(lastAwaited, () => reply(outcome));
  return isPending ? LATER : outcome();
}

/** @param {number} number */
function onSettled(number) {
  const answer = awaited.get(number);
  awaited.delete(number);
  answer?.();
}

/**
 * What a method that runs code returns.
 * @param {() => object | null} run gives a completion value
 * @param {object} options as OPTIONS lists them
 * @param {Function} reply
 */
function runForClient(run, options, reply) {
  const timed = options.timeout === undefined ? run : () => natives.withTimeout(options.timeout, run);
  const guarded = options.throwOnSideEffect ? () => withoutSideEffects(timed) : timed;
  const isQuiet = options.silent || options.disableBreaks || options.throwOnSideEffect;
  const completion = isQuiet ? quietly(guarded) : guarded();
  if (!completion && options.throwOnSideEffect) return sideEffectFailure();
  if (!completion) throw new ProtocolError('Execution was terminated');
  const awaits = options.awaitPromise && isMirror(completion.return) && completion.return.isPromise;
  return awaits ? replyWhenSettled(completion.return, options, reply) : replyFor(completion, options);
}

/** The names that a console adds, unless the script has its own. */
function commandLineBindings(text, isTaken) {
  const makers = { $_: () => lastConsoleResult };
  if (host.makeRequire) makers.require = () => (consoleRequire ??= mirrorOf(host.makeRequire()));
  const names = Object.keys(makers).filter((name) => text.includes(name) && !isTaken(name));
  return names.length > 0 ? Object.fromEntries(names.map((name) => [name, makers[name]()])) : undefined;
}

/** Whether a variable is certain to exist. Objects in a `with` are not asked. */
function isDeclared(name, innermost) {
  for (let environment = innermost; environment; environment = environment.parent) {
    const object = environment.type === 'declarative' ? undefined : environment.object;
    if (object ? !object.isProxy && object.getOwnPropertyDescriptor(name) : environment.names().includes(name))
      return true;
  }
  return false;
}

/**
 * @param {string} text
 * @param {{frame?: object, global?: object, url?: string}} where
 * @param {object} options
 * @param {Function} reply
 */
function evaluate(text, { frame, global, url = '' }, options, reply) {
  if (options.throwOnSideEffect && !onlyReads(text)) return sideEffectFailure();
  const isTaken = (name) => isDeclared(name, frame ? frame.environment : global.asEnvironment());
  const bindings = options.includeCommandLineAPI ? commandLineBindings(text, isTaken) : undefined;
  const run = () => {
    if (frame) return bindings ? frame.evalWithBindings(text, bindings, { url }) : frame.eval(text, { url });
    return bindings
      ? global.executeInGlobalWithBindings(text, bindings, { url })
      : global.executeInGlobal(text, { url });
  };
  return runForClient(run, options, reply);
}

/** The SyntaxError of a global script, or undefined. */
function syntaxErrorOf(text, global) {
  try {
    quietly(() => global.createSource({ text }));
    return undefined;
  } catch (error) {
    return error;
  }
}

module.exports = {
  OPTIONS,
  evaluate,
  forgetLastResult: () => (lastConsoleResult = undefined),
  onSettled,
  replyWhenSettled,
  runForClient,
  sideEffectFailure,
  syntaxErrorOf,
};
