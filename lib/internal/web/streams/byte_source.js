// The record of a byte stream's controller. https://streams.spec.whatwg.org/#rbs-controller-abstract-ops
//
// It owns every buffer in its queue and its pending reads, having detached what it was given. Only the buffer of the
// oldest pending read is lent out, as `byobRequest.view`, and a script may detach that.
'use strict';
const { bufferLength, copyBytes, describeView, moveBuffer, newView } = binding('streams');
const { Queue, rangeError, stateError } = require('internal/web/streams/common');
const { BaseSource } = require('internal/web/streams/readable_core');

/**
 * @typedef {import('internal/web/streams/readable_core').ReadRequest} ReadRequest
 * @typedef {import('internal/web/streams/readable_core').Reader} Reader
 * `type` is for newView(), where undefined means a Uint8Array.
 * @typedef {{buffer: ArrayBuffer, offset: number, length: number, elementSize: number, type: number | undefined}} ViewParts
 * A read that is being filled. It is orphaned once its reader has been released.
 * @typedef {ViewParts & {capacity: number, filled: number, minimum: number, isOrphaned: boolean}} PullInto
 */

/** @type {(parts: ViewParts, minimum: number) => PullInto} */
function pullIntoOf({ buffer, offset, length, elementSize, type }, minimum) {
  return { buffer, offset, length, elementSize, type, capacity: bufferLength(buffer), filled: 0, minimum, isOrphaned: false };
}

/** @param {PullInto} read */
const filledView = (read) => newView(moveBuffer(read.buffer), read.offset, read.filled, read.type);

class ByteSource extends BaseSource {
  isBytes = true;
  /** @type {number | undefined} */
  autoAllocateSize;
  /** @type {Queue<PullInto>} */
  pending = new Queue();
  /** @type {{source: ByteSource | undefined, view: Uint8Array | null, owner: object | undefined} | null} */
  request = null;

  /** The record of `byobRequest`. */
  currentRequest() {
    if (this.request === null && this.pending.length > 0) {
      const { buffer, offset, length, filled } = this.pending.peek();
      this.request = { source: this, view: newView(buffer, offset + filled, length - filled), owner: undefined };
    }
    return this.request;
  }

  #dropRequest() {
    if (this.request === null) return;
    this.request.source = undefined;
    this.request.view = null;
    this.request = null;
  }

  /** @param {unknown} error */
  error(error) {
    if (this.stream.state !== 'readable') return;
    this.#dropRequest();
    this.pending.clear();
    super.error(error);
  }

  /** @param {unknown} reason */
  cancel(reason) {
    this.#dropRequest();
    this.pending.clear();
    return super.cancel(reason);
  }

  release() {
    if (this.pending.length === 0) return;
    const first = this.pending.peek();
    first.isOrphaned = true;
    this.pending.clear();
    this.pending.push(first);
  }

  close() {
    if (!this.isOpen) return;
    if (this.queue.length > 0) {
      this.isCloseRequested = true;
      return;
    }
    if (this.pending.length > 0 && this.pending.peek().filled % this.pending.peek().elementSize !== 0) {
      const error = stateError('Partial read');
      this.error(error);
      throw error;
    }
    this.finish();
  }

  /* ---- Reading ---- */

  /** @param {ReadRequest} request @param {Reader} reader */
  read(request, reader) {
    if (this.queue.length > 0) return this.#readFromQueue(request);
    const length = this.autoAllocateSize;
    if (length !== undefined) {
      try {
        this.pending.push(pullIntoOf({ buffer: new ArrayBuffer(length), offset: 0, length, elementSize: 1, type: undefined }, 1));
      } catch (error) {
        return request.error(error);
      }
    }
    reader.requests.push(request);
    this.pullIfNeeded();
  }

  /** @param {ReadRequest} request */
  #readFromQueue(request) {
    const { buffer, offset, length } = this.queue.shift();
    this.afterDrain();
    request.chunk(newView(buffer, offset, length));
  }

  /** @param {ViewParts} parts @param {number} minimum in elements @param {ReadRequest} request @param {Reader} reader */
  readInto(parts, minimum, request, reader) {
    const { stream } = this;
    stream.isDisturbed = true;
    if (stream.state === 'errored') return request.error(stream.storedError);
    try {
      parts.buffer = moveBuffer(parts.buffer);
    } catch (error) {
      return request.error(error);
    }
    const read = pullIntoOf(parts, minimum * parts.elementSize);
    const isFirst = this.pending.length === 0;
    if (isFirst && stream.state === 'closed') return request.close(filledView(read));
    if (isFirst && this.queue.length > 0) {
      if (this.#fill(read)) {
        this.afterDrain();
        return request.chunk(filledView(read));
      }
      if (this.isCloseRequested) {
        const error = stateError('Partial read');
        this.error(error);
        return request.error(error);
      }
    }
    this.pending.push(read);
    reader.requests.push(request);
    if (isFirst) this.pullIfNeeded();
  }

  /** Moves bytes from the queue. @param {PullInto} read @returns {boolean} whether it has its minimum */
  #fill(read) {
    const { queue } = this;
    const most = read.filled + Math.min(queue.totalSize, read.length - read.filled);
    const aligned = most - (most % read.elementSize);
    const isReady = aligned >= read.minimum;
    for (const goal = isReady ? aligned : most; read.filled < goal; ) {
      const link = /** @type {import('internal/web/streams/common').Link<ViewParts>} */ (queue.first);
      const head = link.value;
      const count = Math.min(goal - read.filled, head.length);
      copyBytes(read.buffer, read.offset + read.filled, head.buffer, head.offset, count);
      read.filled += count;
      head.offset += count;
      link.size = head.length -= count;
      queue.totalSize -= count;
      if (head.length === 0) queue.shift();
    }
    return isReady;
  }

  /** Fills pending reads from the queue. They are answered only afterwards, since that can run script. */
  #takeFilled() {
    /** @type {Queue<PullInto>} */
    const filled = new Queue();
    while (this.pending.length > 0 && this.queue.length > 0) if (this.#fill(this.pending.peek())) filled.push(this.pending.shift());
    return filled;
  }

  /** @param {Queue<PullInto>} reads */
  #answerAll(reads) {
    while (reads.length > 0) this.#answer(reads.shift());
  }

  /** @param {PullInto} read */
  #answer(read) {
    // Answering an earlier one may have run a script that released the reader.
    if (this.stream.waitingReads === 0) return;
    const request = this.stream.takeRead();
    if (this.stream.state === 'closed') request.close(filledView(read));
    else request.chunk(filledView(read));
  }

  /* ---- Supplying ---- */

  /** @param {ArrayBuffer} buffer @param {number} offset @param {number} length */
  #push(buffer, offset, length) {
    this.queue.push({ buffer, offset, length }, length);
  }

  /** @param {ArrayBuffer} from @param {number} offset @param {number} length */
  #pushCopy(from, offset, length) {
    if (length === 0) return;
    const buffer = new ArrayBuffer(length);
    copyBytes(buffer, 0, from, offset, length);
    this.#push(buffer, 0, length);
  }

  /** Keeps the bytes of the oldest pending read, whose reader has gone. */
  #salvageOrphan() {
    const { buffer, offset, filled } = this.pending.shift();
    this.#pushCopy(buffer, offset, filled);
  }

  /** @param {ArrayBufferView} chunk which is not empty */
  enqueue(chunk) {
    if (!this.isOpen) return;
    const { stream, pending } = this;
    const { buffer: given, offset, length } = describeView(chunk);
    const buffer = moveBuffer(given);
    if (pending.length > 0) {
      const first = pending.peek();
      first.buffer = moveBuffer(first.buffer);
      this.#dropRequest();
      if (first.isOrphaned) this.#salvageOrphan();
    }
    if (stream.reader === undefined || stream.reader.isByob) {
      this.#push(buffer, offset, length);
      this.#answerAll(this.#takeFilled());
    } else {
      while (stream.waitingReads > 0 && this.queue.length > 0) this.#readFromQueue(stream.takeRead());
      if (stream.waitingReads === 0) this.#push(buffer, offset, length);
      else {
        if (pending.length > 0) pending.shift();
        stream.takeRead().chunk(newView(buffer, offset, length));
      }
    }
    this.pullIfNeeded();
  }

  /** @param {number} count */
  #checkCount(count) {
    const isClosed = this.stream.state === 'closed';
    if (isClosed !== (count === 0)) throw stateError(isClosed ? 'A closed stream takes no bytes' : 'No bytes were written');
  }

  /** @param {number} count */
  respond(count) {
    const first = this.pending.peek();
    this.#checkCount(count);
    if (first.filled + count > first.length) throw rangeError('More bytes were written than the view holds');
    first.buffer = moveBuffer(first.buffer);
    this.#accept(count);
  }

  /** @param {ArrayBufferView} view */
  respondWithView(view) {
    const first = this.pending.peek();
    const { buffer, offset, length } = describeView(view);
    this.#checkCount(length);
    if (offset !== first.offset + first.filled || bufferLength(buffer) !== first.capacity || first.filled + length > first.length)
      throw rangeError('The view does not match the one that was requested');
    first.buffer = moveBuffer(buffer);
    this.#accept(length);
  }

  /** @param {number} count bytes that have been written to the oldest pending read */
  #accept(count) {
    const { stream, pending } = this;
    const first = pending.peek();
    this.#dropRequest();
    first.filled += count;
    if (stream.state === 'closed') {
      if (first.isOrphaned) pending.shift();
      /** @type {Queue<PullInto>} */
      const ended = new Queue();
      while (ended.length < stream.waitingReads) ended.push(pending.shift());
      this.#answerAll(ended);
    } else if (first.isOrphaned) {
      this.#salvageOrphan();
      this.#answerAll(this.#takeFilled());
      // A default reader that has no buffers of its own is owed these bytes too.
      while (stream.waitingReads > 0 && this.queue.length > 0 && pending.length === 0) this.#readFromQueue(stream.takeRead());
    } else if (first.filled >= first.minimum) {
      pending.shift();
      const spare = first.filled % first.elementSize;
      first.filled -= spare;
      this.#pushCopy(first.buffer, first.offset + first.filled, spare);
      const others = this.#takeFilled();
      this.#answer(first);
      this.#answerAll(others);
    }
    this.pullIfNeeded();
  }

  /** Closes it, and ends a BYOB read that is waiting. */
  end() {
    this.close();
    if (this.stream.state === 'closed' && this.pending.length > 0) this.respond(0);
  }
}

module.exports = { ByteSource };
