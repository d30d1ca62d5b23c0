/* shortage.h: when the OS refuses memory, the worker that holds the most ends, and not whichever asked next. */
#pragma once

#include "vm/worker/worker.h"

/* HeapClient.grew_large: from now on the worker may be ended for another's sake. */
void shortage_enrol(Heap *heap);
/* HeapClient.await_memory. */
bool shortage_await(Heap *heap, size_t size);
/* Once a worker's memory has gone. */
void shortage_withdraw(Worker *worker);
