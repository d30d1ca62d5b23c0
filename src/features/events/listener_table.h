/* listener_table.h: the records of an EventTarget's listeners, each an array indexed as below. No function here runs
 * script, and each takes constant time on average, unless it lists all of something.
 *
 * A list of records is only ever appended to or replaced, so a dispatch can go through the one that it began with, up
 * to the length that it had then. */
#pragma once

#include "features/events/listeners.h"

/* lib/internal/web/event_target.js has the same. The last is a function to call after its removal, or undefined. */
enum { LISTENER_TYPE, LISTENER_CALLBACK, LISTENER_FLAGS, LISTENER_CLEANUP, LISTENER_FIELD_COUNT };

static inline Array *record_at(const Array *list, uint32_t index) { return value_as_array(array_at(list, index)); }
static inline int32_t record_flags(const Array *record) { return value_as_int(array_at(record, LISTENER_FLAGS)); }
static inline bool record_listens_to(const Array *record, const String *type) {
    return value_as_string(array_at(record, LISTENER_TYPE)) == type && !(record_flags(record) & LISTENER_REMOVED);
}

/* A list that has all the records for `type`, in order, among some for which record_listens_to() is false. */
Array *listener_table_list(Context *cx, Object *target, const String *type);
/* The atoms that have listeners, perhaps with repeats. */
Array *listener_table_types(Context *cx, Object *target);
/* NULL if there is none. Of the flags, only LISTENER_CAPTURE tells two listeners apart. */
Array *listener_table_find(Context *cx, Object *target, const String *type, Value callback, int32_t flags);
MUST_USE bool listener_table_add(Context *cx, Object *target, Array *record);
/* Marks the record as removed, and clears its functions. */
MUST_USE bool listener_table_remove(Context *cx, Object *target, Array *record);
