/* trace.h: the VM as the collector's client. */
#pragma once

#include "gc/heap.h"

extern const HeapClient vm_heap_client;
