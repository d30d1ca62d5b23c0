// What happens to an exception that nothing has caught, and to a rejection that nothing has handled.
'use strict';

const { isMainThread } = require('worker_threads');
const { exit, skipExitEvent } = binding('process');
const { write } = binding('stdio');
const { isError } = binding('errors');
const process = require('process');

const STDERR = 2;
const EXIT_HANDLER_FAILED = 7;

/**
 * @param {any} error
 * @returns {string}
 */
function describe(error) {
  const ways = [
    () => (typeof error === 'string' ? error : require('util').inspect(error)),
    () => error.stack ?? String(error),
    () => String(error),
  ];
  for (const way of ways) {
    try {
      return `${way()}`;
    } catch {
      // The next way asks less of it.
    }
  }
  return 'An uncaught exception that cannot be shown';
}

/**
 * Prints it, or in a worker leaves it for the parent.
 * @param {unknown} error
 * @param {string} excerpt the line of source to blame
 */
function publish(error, excerpt) {
  if (!isMainThread) {
    require('internal/node/error_transfer').sendError(error);
    return;
  }
  let text = describe(error);
  // A syntax error's stack starts with one. It may have no frames, and inspect() then puts it in brackets.
  const hasOwnExcerpt = /^.*:\d+\n.*\n[ \t]*\^+\n\n/.test(text);
  if (hasOwnExcerpt && text === `[${error.stack}]`) text = error.stack;
  write(STDERR, `${excerpt === '' || hasOwnExcerpt ? '' : `${excerpt}\n`}${text}\n`, true);
}

/**
 * Returns only if a listener has taken it.
 * @param {unknown} error
 * @param {string} excerpt
 * @param {Promise<unknown>} [promise]
 */
function onException(error, excerpt, promise) {
  const origin = promise === undefined ? 'uncaughtException' : 'unhandledRejection';
  process.emit('uncaughtExceptionMonitor', error, origin);
  if (process.emit('uncaughtException', error, origin)) return;
  if (!isMainThread) publish(error, excerpt);
  process.exitCode = 1;
  if (skipExitEvent()) {
    try {
      process.emit('exit', 1);
    } catch {
      // The first error is the one to report.
    }
  }
  if (isMainThread) publish(error, excerpt);
  exit();
}

/**
 * @param {unknown} reason
 * @param {string} excerpt
 * @param {Promise<unknown>} promise
 */
function onRejection(reason, excerpt, promise) {
  if (process.emit('unhandledRejection', reason, promise)) return;
  let error = reason;
  if (!isError(reason) && !(typeof reason === 'object' && reason !== null && Object.hasOwn(reason, 'stack'))) {
    const message = `A promise was rejected with the reason "${describe(reason)}", and nothing handled it.`;
    error = require('internal/core/errors').codedError(Error, 'ERR_UNHANDLED_REJECTION', message);
    error.name = 'UnhandledPromiseRejection';
  }
  onException(error, excerpt, promise);
}

/**
 * A listener for one of the above has thrown.
 * @param {unknown} error
 * @param {string} excerpt
 */
function onHandlerError(error, excerpt) {
  publish(error, excerpt);
  skipExitEvent();
  exit(isMainThread ? EXIT_HANDLER_FAILED : 1);
}

/** The loop has run dry while the main module was still waiting. */
function onUnsettledAwait() {
  write(STDERR, 'Warning: Detected unsettled top-level await\n', true);
}

module.exports = { onException, onRejection, onHandlerError, onUnsettledAwait };
