// Splitting a readable stream in two. https://streams.spec.whatwg.org/#readable-stream-tee
'use strict';
const { copyView, describeView, newPromise, resolvePromise, upon } = binding('streams');
const { nothing } = require('internal/web/streams/common');
const { Reader, Source } = require('internal/web/streams/readable_core');

/**
 * @typedef {import('internal/web/streams/readable_core').Readable} Readable
 * @typedef {import('internal/web/streams/byte_source').ByteSource} ByteSource
 */

/** What both kinds of tee keep. A branch is 0 or 1. @template {Source | ByteSource} S */
class Tee {
  stream;
  /** @type {Reader} */
  reader;
  /** @type {S[]} */
  branches;
  isReading = false;
  readsAgain = [false, false];
  isCancelled = [false, false];
  /** @type {unknown[]} */
  reasons = [undefined, undefined];
  /** @type {Promise<unknown>} What cancelling either branch waits for. */
  ended = newPromise();
  hasEnded = false;

  /** @param {Readable} stream @param {new (algorithms: any, highWaterMark: number) => S} Branch @param {number} highWaterMark */
  constructor(stream, Branch, highWaterMark) {
    this.stream = stream;
    this.reader = new Reader(stream);
    /** @param {number} index */
    const branch = (index) => {
      const source = new Branch({ pull: () => this.pull(index), cancel: (/** @type {unknown} */ reason) => this.cancel(index, reason) }, highWaterMark);
      source.start();
      return source;
    };
    this.branches = [branch(0), branch(1)];
    this.watchReader();
  }

  watchReader() {
    const { reader } = this;
    upon(reader.closed.promise, nothing, (/** @type {unknown} */ error) => {
      if (reader === this.reader) this.fail(error);
    });
  }

  /** @param {unknown} error */
  fail(error) {
    this.branches[0].error(error);
    this.branches[1].error(error);
    this.end();
  }

  /** @param {unknown} [result] */
  end(result) {
    if (this.hasEnded) return;
    this.hasEnded = true;
    resolvePromise(this.ended, result);
  }

  /** @param {number} index @param {unknown} reason */
  cancel(index, reason) {
    this.isCancelled[index] = true;
    this.reasons[index] = reason;
    if (this.isCancelled[1 - index] && !this.hasEnded) this.end(this.stream.cancel(this.reasons));
    return this.ended;
  }

  /** @param {number} index */
  pull(index) {
    if (this.isReading) this.readsAgain[index] = true;
    else {
      this.isReading = true;
      this.read(index);
    }
  }

  /**
   * Passes a chunk on in a later job, so that an error, which arrives through a promise, is not overtaken by it.
   * @param {() => void} deliver
   */
  deliverSoon(deliver) {
    upon(undefined, () => {
      this.readsAgain[0] = this.readsAgain[1] = false;
      deliver();
      this.isReading = false;
      if (this.readsAgain[0]) this.pull(0);
      else if (this.readsAgain[1]) this.pull(1);
    });
  }

  /** @type {(index: number) => void} */
  read() {}
}

/** @extends {Tee<Source>} */
class DefaultTee extends Tee {
  /** @type {(chunk: unknown) => unknown} */
  copy;

  /** @param {Readable} stream @param {(chunk: unknown) => unknown} copy for the second branch */
  constructor(stream, copy) {
    super(stream, Source, 1);
    this.copy = copy;
  }

  read() {
    const { 0: first, 1: second } = this.branches;
    /** @param {unknown} chunk */
    const deliver = (chunk) => {
      let copy;
      try {
        if (!this.isCancelled[1]) copy = this.copy(chunk);
      } catch (error) {
        this.end(this.stream.cancel(error));
        return this.fail(error);
      }
      first.enqueue(chunk);
      second.enqueue(copy);
    };
    const close = () => {
      first.close();
      second.close();
      if (!this.isCancelled[0] || !this.isCancelled[1]) this.end();
    };
    this.reader.read({ chunk: (chunk) => this.deliverSoon(() => deliver(chunk)), close, error: nothing });
  }
}

/** @extends {Tee<ByteSource>} */
class ByteTee extends Tee {
  /** @param {Readable} stream */
  constructor(stream) {
    super(stream, require('internal/web/streams/byte_source').ByteSource, 0);
  }

  /** Reads into the buffer of the branch that asks, if it has one. @param {number} index */
  read(index) {
    const asker = this.branches[index], other = this.branches[1 - index];
    const view = asker.currentRequest()?.view;
    const isByob = view !== undefined;
    if (this.reader.isByob !== isByob) {
      this.reader.release();
      this.reader = new Reader(this.stream, isByob);
      this.watchReader();
    }
    /** @param {ArrayBufferView} chunk */
    const deliver = (chunk) => {
      const first = isByob ? asker : this.branches[0], second = isByob ? other : this.branches[1];
      const copy = first.isOpen && second.isOpen ? copyView(chunk) : chunk;
      if (!isByob) first.enqueue(chunk);
      else if (first.isOpen) first.respondWithView(chunk);
      second.enqueue(copy);
    };
    /** @param {ArrayBufferView} [emptyView] */
    const close = (emptyView) => {
      for (let i = 0; i < 2; i++) {
        const branch = this.branches[isByob ? index ^ i : i];
        try {
          branch.close();
        } catch {
          // It had part of an element, and is now errored.
        }
        if (branch.stream.state !== 'closed' || branch.pending.length === 0) continue;
        if (branch === asker && emptyView !== undefined) branch.respondWithView(emptyView);
        else branch.respond(0);
      }
      if (!this.isCancelled[0] || !this.isCancelled[1]) this.end();
    };
    const request = { chunk: (/** @type {ArrayBufferView} */ chunk) => this.deliverSoon(() => deliver(chunk)), close, error: nothing };
    if (isByob) /** @type {ByteSource} */ (this.stream.source).readInto(describeView(view), 1, request, this.reader);
    else this.reader.read(request);
  }
}

/** @param {Readable} stream @param {(chunk: unknown) => unknown} [copy] for the second branch @returns {Readable[]} */
function tee(stream, copy = (chunk) => chunk) {
  const { branches } = stream.source.isBytes ? new ByteTee(stream) : new DefaultTee(stream, copy);
  return [branches[0].stream, branches[1].stream];
}

module.exports = { tee };
