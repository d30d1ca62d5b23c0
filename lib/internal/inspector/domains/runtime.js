// The Runtime domain: https://chromedevtools.github.io/devtools-protocol/v8/Runtime/
'use strict';

const natives = binding('inspector');
const { ProtocolError, emit, expect, shared } = require('internal/inspector/protocol');
const contexts = require('internal/inspector/contexts');
const messages = require('internal/inspector/console');
const evaluation = require('internal/inspector/evaluation');
const remote = require('internal/inspector/remote');
const { getProperties } = require('internal/inspector/properties');
const { exceptionDetails, refusalDetails } = require('internal/inspector/stacks');

const { findGlobal, globalOf, isMirror } = contexts;

let isEnabled = false;
/** @type {Map<string, {text: string, url: string}>} */
const compiled = new Map();

const announceContext = (id) => emit('Runtime.executionContextCreated', { context: contexts.describeContext(id) });

function announceEnd(id) {
  emit('Runtime.executionContextDestroyed', {
    executionContextId: id,
    executionContextUniqueId: contexts.uniqueIdOf(id),
  });
}

const methods = {
  enable() {
    if (isEnabled) return;
    isEnabled = true;
    contexts.contextIds().forEach(announceContext);
    Object.assign(contexts.listeners, { created: announceContext, destroyed: announceEnd });
  },

  disable() {
    isEnabled = false;
    Object.assign(contexts.listeners, { created: undefined, destroyed: undefined });
    messages.discardMessages();
  },

  evaluate(params, reply) {
    expect(params, {
      expression: 'string',
      contextId: 'integer?',
      uniqueContextId: 'string?',
      replMode: 'boolean?',
      ...evaluation.OPTIONS,
    });
    const global = findGlobal(params.contextId, params.uniqueContextId);
    const { expression, replMode, throwOnSideEffect } = params;
    const mayAwait = replMode && !throwOnSideEffect && expression.includes('await');
    const run = mayAwait && contexts.mirrorOf(natives.compileAwaiting(contexts.rawOf(global), expression));
    if (run) return evaluation.runForClient(() => run.call(), { ...params, awaitPromise: true }, reply);
    return evaluation.evaluate(expression, { global }, params, reply);
  },

  callFunctionOn(params, reply) {
    const { objectId, executionContextId, uniqueContextId } = expect(params, {
      functionDeclaration: 'string',
      objectId: 'string?',
      arguments: 'array?',
      executionContextId: 'integer?',
      uniqueContextId: 'string?',
      ...evaluation.OPTIONS,
    });
    if ([objectId, executionContextId, uniqueContextId].filter((given) => given !== undefined).length !== 1)
      throw new ProtocolError('Exactly one of objectId, executionContextId and uniqueContextId must be specified');
    const { value: receiver, group } = objectId === undefined ? {} : remote.lookUp(objectId);
    const global = isMirror(receiver) ? globalOf(receiver) : findGlobal(executionContextId, uniqueContextId);
    const args = (params.arguments ?? []).map((argument) => remote.fromRemote(argument, global));
    if (params.throwOnSideEffect) return evaluation.sideEffectFailure();
    const run = () => {
      const made = global.executeInGlobal(`(${params.functionDeclaration}\n)`, { url: '' });
      if (!made || 'throw' in made) return made;
      if (!isMirror(made.return) || !made.return.callable)
        throw new ProtocolError('Given expression does not evaluate to a function');
      return made.return.apply(receiver, args);
    };
    return evaluation.runForClient(run, { objectGroup: group, ...params }, reply);
  },

  awaitPromise(params, reply) {
    expect(params, { promiseObjectId: 'string', ...evaluation.OPTIONS });
    const { value, group } = remote.lookUpObject(params.promiseObjectId);
    if (!value.isPromise) throw new ProtocolError('Could not find promise with given id');
    return evaluation.replyWhenSettled(value, { ...params, objectGroup: group }, reply);
  },

  compileScript(params) {
    expect(params, {
      expression: 'string',
      sourceURL: 'string',
      persistScript: 'boolean',
      executionContextId: 'integer?',
    });
    const error = evaluation.syntaxErrorOf(params.expression, findGlobal(params.executionContextId));
    if (error) return { exceptionDetails: refusalDetails(error.name, error.message) };
    if (!params.persistScript) return {};
    const scriptId = `compiled ${compiled.size + 1}`;
    compiled.set(scriptId, { text: params.expression, url: params.sourceURL });
    return { scriptId };
  },

  runScript(params, reply) {
    expect(params, { scriptId: 'string', executionContextId: 'integer?', ...evaluation.OPTIONS });
    if (!compiled.has(params.scriptId)) throw new ProtocolError('No script with given id');
    const { text, url } = compiled.get(params.scriptId);
    return evaluation.evaluate(text, { global: findGlobal(params.executionContextId), url }, params, reply);
  },

  getProperties(params) {
    expect(params, {
      objectId: 'string',
      ownProperties: 'boolean?',
      accessorPropertiesOnly: 'boolean?',
      nonIndexedPropertiesOnly: 'boolean?',
      generatePreview: 'boolean?',
    });
    const { value, group } = remote.lookUpObject(params.objectId);
    return getProperties(value, { ...params, objectGroup: group, returnByValue: false });
  },

  getExceptionDetails(params) {
    const { value, group } = remote.lookUpObject(expect(params, { errorObjectId: 'string' }).errorObjectId);
    if (!value.isError) throw new ProtocolError('errorObjectId is not a JS error object');
    return { exceptionDetails: exceptionDetails(value, group) };
  },

  globalLexicalScopeNames(params) {
    return {
      names: findGlobal(expect(params, { executionContextId: 'integer?' }).executionContextId)
        .asEnvironment()
        .names(),
    };
  },

  queryObjects(params) {
    const { value: prototype } = remote.lookUpObject(
      expect(params, { prototypeObjectId: 'string', objectGroup: 'string?' }).prototypeObjectId,
    );
    const inherits = (object) => {
      while (object && !object.isProxy)
        if ((object = object.proto)?.unsafeDereference() === prototype.unsafeDereference()) return true;
      return false;
    };
    const objects = contexts.makeArray(globalOf(prototype), contexts.dbg.findObjects().filter(inherits));
    return { objects: remote.toRemote(objects, { objectGroup: params.objectGroup }) };
  },

  releaseObject(params) {
    remote.release(expect(params, { objectId: 'string' }).objectId);
  },

  releaseObjectGroup(params) {
    remote.releaseGroup(expect(params, { objectGroup: 'string' }).objectGroup);
    if (params.objectGroup === 'console') evaluation.forgetLastResult();
  },

  discardConsoleEntries() {
    messages.discardMessages();
    methods.releaseObjectGroup({ objectGroup: 'console' });
  },

  getHeapUsage() {
    const [usedSize, totalSize] = natives.heapUsage();
    return { usedSize, totalSize, embedderHeapUsedSize: 0, backingStorageSize: 0 };
  },

  getIsolateId: () => ({ id: `${natives.workerNumber()}` }),

  runIfWaitingForDebugger() {
    if (natives.endWait()) require('internal/inspector/execution').pauseAtStart();
  },

  terminateExecution() {
    require('internal/inspector/execution').terminate();
  },
};

module.exports = {
  methods,
  onSettled: evaluation.onSettled,
  onConsole: (...call) => isEnabled && messages.reportCall(...call),
  onUncaught: (...report) => isEnabled && messages.reportUncaught(...report),
  // DevTools takes this as its cue to disconnect.
  onFinish: () => isEnabled && !shared.awaitsFarewell && announceEnd(contexts.contextIdOf(contexts.firstGlobal)),
  onClose() {
    evaluation.forgetLastResult();
    remote.releaseAll();
  },
};
