/* weak.h: what the collector needs of WeakMap, WeakSet, WeakRef and FinalizationRegistry objects. */
#pragma once

#include "vm/object.h"

/* Marks an object's own fields, as ephemerons where they are. */
void weak_object_trace(Marker *marker, Object *o);
void weak_object_clear(Heap *heap, Object *o);
