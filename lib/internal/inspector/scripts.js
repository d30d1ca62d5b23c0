// The protocol's scripts, each of which is a Debugger.Source, and places in them. Its lines and columns start at 0.
//
// A file that has run in the first realm is kept for the session. Anything else is forgotten once it is collected.
'use strict';

const { sourceText } = binding('profiler');
const { ProtocolError, emit } = require('internal/inspector/protocol');
const { contextIdOf, dbg, firstGlobal, isQuiet } = require('internal/inspector/contexts');

/** @typedef {{lineNumber: number, columnNumber: number}} Place */

/** @type {(a: Place, b: Place) => number} */
const comparePlaces = (a, b) => a.lineNumber - b.lineNumber || a.columnNumber - b.columnNumber;

/** @type {(name: string) => string} */
function urlOfName(name) {
  if (!name.startsWith('/')) return name;
  return `file://${name.toWellFormed().replace(/[^!-~]|["#%<>?\\`{}]/gu, encodeURIComponent)}`;
}

/** FNV-1a, which is enough to find the same nameless text again. */
function hashOf(text) {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x1000193);
  return `${(hash >>> 0).toString(16)}-${text.length}`;
}

/** @type {Map<string, ScriptRecord>} */
const records = new Map();
const recordsBySource = new WeakMap();
const registry = new FinalizationRegistry((id) => records.delete(id));
/** Set while the Debugger domain is enabled. It is called with each record, once the client has been told of it. */
let onAnnounced;

class ScriptRecord {
  isAnnounced = false;
  #source;
  #top;
  /** Known once it has been announced. */
  #lineStarts;

  /** @param {object} script the outermost that is known of its source */
  constructor(script) {
    const { source } = script;
    this.id = `${source.id}`;
    this.url = source.displayURL ?? (source.introductionType ? '' : urlOfName(source.url ?? ''));
    this.contextId = contextIdOf(script.global);
    const isKept = this.url !== '' && !source.introductionType && script.global === firstGlobal;
    this.hold = isKept ? (value) => ({ deref: () => value }) : (value) => new WeakRef(value);
    this.#source = this.hold(source);
    records.set(this.id, this);
    recordsBySource.set(source, this);
    if (!isKept) registry.register(source, this.id);
  }

  /** Undefined once it has been collected. */
  get source() {
    return this.#source.deref();
  }

  /** Undefined if it has been collected, or was never seen. */
  get top() {
    return this.#top?.deref();
  }

  /** @param {object} script the one that contains all the others */
  set top(script) {
    this.#top = this.hold(script);
    this.isModule = script.isModule;
    this.startColumn = script.startColumn;
  }

  /**
   * Its functions whose lines `wants` accepts, outer ones first. Only those are compiled.
   * @param {(first: number, last: number) => boolean} wants
   */
  *functions(wants) {
    const isWanted = (script) => wants(script.startLine - 1, script.startLine + script.lineCount - 2);
    const { top } = this;
    const queue = top ? [top] : this.source ? dbg.findScripts({ source: this.source }) : [];
    for (const script of queue) {
      if (!isWanted(script)) continue;
      yield script;
      if (top) for (const child of script.getChildScripts()) queue.push(child);
    }
  }

  /** Where one of its functions ends. */
  endOf(script) {
    const line = script.startLine - script.source.startLine + script.lineCount - 1;
    const columnNumber = script.sourceStart + script.sourceLength - this.#lineStarts[line];
    return { scriptId: this.id, lineNumber: script.startLine + script.lineCount - 2, columnNumber };
  }

  announce() {
    if (this.isAnnounced || !onAnnounced) return;
    this.isAnnounced = true;
    const { source } = this;
    const text = sourceText(source);
    const lines = (this.#lineStarts = [0]);
    for (const ends = /\r\n|[\n\r\u2028\u2029]/g; ends.test(text);) lines.push(ends.lastIndex);
    const startLine = source.startLine - 1;
    const startColumn = this.startColumn ?? 0;
    // A client would check a file's hash against the disk, and leaves that out if there is none.
    this.hash = this.url === '' ? hashOf(text) : '';
    emit('Debugger.scriptParsed', {
      scriptId: this.id,
      url: this.url,
      startLine,
      startColumn,
      endLine: startLine + lines.length - 1,
      endColumn: text.length - lines.at(-1) + (lines.length === 1 ? startColumn : 0),
      executionContextId: this.contextId,
      executionContextAuxData: { isDefault: this.contextId === contextIdOf(firstGlobal) },
      hash: this.hash,
      buildId: '',
      sourceMapURL: source.sourceMapURL ?? '',
      hasSourceURL: source.displayURL !== null,
      isModule: this.isModule ?? false,
      length: text.length,
      scriptLanguage: 'JavaScript',
      embedderName: this.url,
    });
    onAnnounced(this);
  }
}

/** @type {(script: object) => ScriptRecord} */
const recordOf = (script) => recordsBySource.get(script.source) ?? new ScriptRecord(script);

/** @type {(id: string) => ScriptRecord} */
function findRecord(id) {
  const record = records.get(id);
  if (!record?.source) throw new ProtocolError(`No script for id: ${id}`);
  return record;
}

/** The client has been told of the script by the time that it gets this. */
function locationOf(script, offset) {
  const record = recordOf(script);
  record.announce();
  const { lineNumber, columnNumber } = script.getOffsetMetadata(offset);
  return { scriptId: record.id, lineNumber: lineNumber - 1, columnNumber };
}

/** @type {(script: object) => (Place & {offset: number})[]} */
function placesIn(script) {
  return script.getPossibleBreakpoints().map(({ offset, lineNumber, columnNumber }) => ({
    offset,
    lineNumber: lineNumber - 1,
    columnNumber,
  }));
}

/** What the client itself evaluates is left out until something refers to it. */
function onNewScript(script) {
  const record = recordOf(script);
  record.top = script;
  const isOwn = script.source.introductionType === 'debugger eval' || isQuiet();
  if (!isOwn || script.source.displayURL !== null) record.announce();
}

/** @param {(record: ScriptRecord) => void} listener */
function startAnnouncing(listener) {
  onAnnounced = listener;
  dbg.onNewScript = onNewScript;
  for (const script of dbg.findScripts()) {
    const record = recordOf(script);
    if (!script.isFunction) record.top = script;
  }
  for (const record of records.values()) if (record.source) record.announce();
}

function stopAnnouncing() {
  onAnnounced = dbg.onNewScript = undefined;
  for (const record of records.values()) record.isAnnounced = false;
}

module.exports = {
  comparePlaces,
  findRecord,
  locationOf,
  placesIn,
  recordOf,
  records,
  startAnnouncing,
  stopAnnouncing,
  urlOfName,
};
