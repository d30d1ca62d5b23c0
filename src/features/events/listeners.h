/* listeners.h: an EventTarget's listeners. They are kept in C so that a port can call them with no JavaScript loaded;
 * events and their dispatch are in lib/internal/web/event_target.js. */
#pragma once

#include "host/library.h"
#include "vm/heap/wrapper.h"

/* lib/internal/web/event_target.js has the same. */
typedef enum {
    LISTENER_ONCE = 1 << 0,
    LISTENER_NODE_STYLE = 1 << 1, /* it takes the value rather than an event */
    LISTENER_CAPTURE = 1 << 2,
    LISTENER_REMOVED = 1 << 3,
    LISTENER_PASSIVE = 1 << 4,
} ListenerFlag;

extern const ObjectSpec event_target_spec;

/* A target that is a wrapper has one of these as its class. */
typedef struct TargetClass {
    WrapperClass wrapper;
    void (*listeners_changed)(Context *cx, Object *target, String *type, bool was_added);
} TargetClass;

/* Makes a new object a target. */
void listeners_init(Context *cx, Object *target);
/* `type` is an atom. */
uint32_t listeners_count(Context *cx, Object *target, const String *type);
bool listeners_exist(Context *cx, Object *target);
/* Calls the listeners. What one throws is an uncaught exception. `ports` may be NULL. */
MUST_USE bool listeners_emit(Context *cx, Object *target, String *type, Value value, Array *ports);

/* on(), with a ListenerFlag as its variant, and off(). */
NativeCall listeners_on, listeners_off;
