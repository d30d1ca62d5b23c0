// The client's breakpoints, each of which is set in every script that it matches, now or later.
'use strict';

const { ProtocolError, emit } = require('internal/inspector/protocol');
const { quietly } = require('internal/inspector/contexts');
const { comparePlaces, locationOf, placesIn, records } = require('internal/inspector/scripts');

/**
 * @typedef {object} Breakpoint
 * @property {string} id
 * @property {(record: object) => boolean} matches
 * @property {{lineNumber: number, columnNumber: number}} [place] without one, it stops before the script's first statement
 * @property {string} [condition]
 */

/** @type {Map<string, Breakpoint & {sites: Set<WeakRef<Site>>}>} */
const breakpoints = new Map();
/** @type {WeakMap<object, Map<number, Site>>} by script and offset */
const sites = new WeakMap();
/** execution.js sets `onHit(frame)`. */
const listeners = { onHit: undefined };

/** An instruction that has breakpoints, and the Debugger's one handler for it. */
class Site {
  breakpoints = new Set();

  constructor(script, offset) {
    this.script = script;
    this.offset = offset;
    script.setBreakpoint(offset, this);
  }

  hit(frame) {
    return listeners.onHit(frame);
  }

  static of(script, offset) {
    if (!sites.has(script)) sites.set(script, new Map());
    if (!sites.get(script).has(offset)) sites.get(script).set(offset, new Site(script, offset));
    return sites.get(script).get(offset);
  }

  remove(breakpoint) {
    this.breakpoints.delete(breakpoint);
    if (this.breakpoints.size > 0) return;
    this.script.clearBreakpoint(this);
    sites.get(this.script).delete(this.offset);
  }
}

/** The first place at or after `wanted` where the script can stop, or undefined. */
function nearestPlace(record, wanted) {
  let best;
  const mayBeNearer = (first, last) => last >= wanted.lineNumber && !(first > best?.lineNumber);
  for (const script of record.functions(mayBeNearer)) {
    for (const place of placesIn(script))
      if (comparePlaces(place, wanted) >= 0 && (!best || comparePlaces(place, best) < 0)) best = { ...place, script };
  }
  return best;
}

/** Returns where it has been set, or undefined. */
function setIn(record, breakpoint) {
  if (!breakpoint.matches(record)) return undefined;
  const found = breakpoint.place
    ? nearestPlace(record, breakpoint.place)
    : record.top && { script: record.top, offset: 0 };
  if (!found) return undefined;
  const site = Site.of(found.script, found.offset);
  site.breakpoints.add(breakpoint);
  breakpoint.sites.add(new WeakRef(site));
  return locationOf(found.script, found.offset);
}

/**
 * @param {Breakpoint} wanted
 * @returns {object[]} its locations so far
 */
function add(wanted) {
  if (breakpoints.has(wanted.id)) throw new ProtocolError('Breakpoint at specified location already exists.');
  const breakpoint = { ...wanted, sites: new Set() };
  const known = wanted.place ? [...records.values()].filter((record) => record.isAnnounced) : [];
  breakpoints.set(wanted.id, breakpoint);
  return known.flatMap((record) => setIn(record, breakpoint) ?? []);
}

/** @param {string} id */
function remove(id) {
  const breakpoint = breakpoints.get(id);
  for (const site of breakpoint?.sites ?? []) site.deref()?.remove(breakpoint);
  breakpoints.delete(id);
}

function removeAll() {
  for (const id of breakpoints.keys()) remove(id);
}

function onNewRecord(record) {
  for (const breakpoint of breakpoints.values()) {
    const location = setIn(record, breakpoint);
    if (location && breakpoint.place) emit('Debugger.breakpointResolved', { breakpointId: breakpoint.id, location });
  }
}

/** @type {(frame: object) => Site | undefined} */
const siteAt = (frame) => sites.get(frame.script)?.get(frame.offset);

/** A condition that throws does not hold. */
function holds({ condition }, frame) {
  if (!condition) return true;
  return Boolean(quietly(() => frame.eval(condition, { url: '' }))?.return);
}

/** The active breakpoints that want the frame stopped where it is. */
function dueAt(frame, isActive) {
  return [...(siteAt(frame)?.breakpoints ?? [])].filter(
    (breakpoint) => isActive(breakpoint) && holds(breakpoint, frame),
  );
}

module.exports = { add, dueAt, listeners, onNewRecord, remove, removeAll, siteAt };
