/* collect.h: when to collect, for the allocator. Private to the collector. */
#pragma once

#include "gc/heap.h"

/* Does the collector's share of work, once `young_bytes` has reached `next_step`. */
void collect_step(Heap *heap);
/* One collection or marking step of the stress mode's mix. */
void collect_stress(Heap *heap);
/* Whether HeapClient.share_time may be called. Whoever asks for a small cell does not expect that. */
typedef enum { KEEPS_THREAD, SHARES_TIME } Sharing;
/* A full collection that leaves no empty block in the heap. Runs no destructor. */
void collect_everything(Heap *heap, Sharing sharing);

/* Counts bytes handed to the allocator, and raises INTERRUPT_MEMORY if they cross the cap. */
void heap_charge(Heap *heap, size_t size);
/* The same for cells that arrive marked, in a heap that has no others. */
void heap_charge_as_old(Heap *heap, size_t size);
bool heap_fits_cap(const Heap *heap, size_t more);
/* Records that an allocation has failed, and raises INTERRUPT_MEMORY. */
void heap_refuse(Heap *heap, HeapFailure failure);
/* HeapClient.await_memory, or false. */
bool heap_await_memory(Heap *heap, size_t size);
