/* globals.c: the properties that Node adds to the global object. They share a limit of 120 with the language's. */
#include "host/globals.h"
#include "node/threads/port.h"
#include "vm/heap/wrapper.h"

static Value collect_garbage(Context *cx, UNUSED Args args) {
    collect_and_finalize(cx);
    return VALUE_UNDEFINED;
}

COMPUTE(make_global, value_from_object(current_realm(cx)->global))
COMPUTE(make_process, value_from_object(node_object(cx, NODE_PROCESS)))
COMPUTE(make_message_port, value_from_object(node_constructor(cx, NODE_MESSAGE_PORT)))
COMPUTE(make_message_channel, value_from_object(node_constructor(cx, NODE_MESSAGE_CHANNEL)))

static const PropertySpec globals[] = {
    COMPUTED_PROPERTY("global", make_global, ATTR_ALL),
    COMPUTED_PROPERTY("process", make_process, ATTR_HIDDEN),
    COMPUTED_PROPERTY("MessagePort", make_message_port, ATTR_HIDDEN),
    COMPUTED_PROPERTY("MessageChannel", make_message_channel, ATTR_HIDDEN),
    CONSOLE_GLOBALS,
    TIMER_GLOBALS,
    WEB_GLOBALS,
    LAZY_VALUE("CustomEvent", "internal/web/event_target", ATTR_NONE),
    LAZY_VALUE("MessageEvent", "internal/web/event_target", ATTR_NONE),
    LAZY_VALUE("BroadcastChannel", "internal/node/messaging", ATTR_NONE),
    TO_STRING_TAG("global"),
    /* This one stays last. */
    METHOD("gc", 0, collect_garbage),
};

const StaticLayout *globals_layout_new(bool exposes_gc) {
    return global_layout_new(globals, COUNT_OF(globals) - !exposes_gc);
}
