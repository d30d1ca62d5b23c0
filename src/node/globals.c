/* globals.c: the properties that Node adds to the global object. They share a limit of 120 with the language's. */
#include "node/threads/port.h"
#include "vm/wrapper.h"

static Value collect_garbage(Context *cx, UNUSED Args args) {
    collect_and_finalize(cx);
    return VALUE_UNDEFINED;
}

COMPUTE(make_global, value_from_object(current_realm(cx)->global))
COMPUTE(make_process, value_from_object(node_object(cx, NODE_PROCESS)))
COMPUTE(make_console, value_from_object(node_object(cx, NODE_CONSOLE)))
COMPUTE(make_event_target, value_from_object(node_constructor(cx, NODE_EVENT_TARGET)))
COMPUTE(make_message_port, value_from_object(node_constructor(cx, NODE_MESSAGE_PORT)))
COMPUTE(make_message_channel, value_from_object(node_constructor(cx, NODE_MESSAGE_CHANNEL)))

static const PropertySpec globals[] = {
    COMPUTED_PROPERTY("global", make_global, ATTR_ALL),
    COMPUTED_PROPERTY("process", make_process, ATTR_HIDDEN),
    COMPUTED_PROPERTY("console", make_console, ATTR_HIDDEN),
    COMPUTED_PROPERTY("EventTarget", make_event_target, ATTR_HIDDEN),
    COMPUTED_PROPERTY("MessagePort", make_message_port, ATTR_HIDDEN),
    COMPUTED_PROPERTY("MessageChannel", make_message_channel, ATTR_HIDDEN),
    NODE_METHOD("queueMicrotask", 1, loop_queue_microtask),
    NODE_METHOD("structuredClone", 1, messaging_structured_clone),
    LAZY_VALUE("setTimeout", "timers", ATTR_ENUMERABLE),
    LAZY_VALUE("setInterval", "timers", ATTR_ENUMERABLE),
    LAZY_VALUE("setImmediate", "timers", ATTR_ENUMERABLE),
    LAZY_VALUE("clearTimeout", "timers", ATTR_ENUMERABLE),
    LAZY_VALUE("clearInterval", "timers", ATTR_ENUMERABLE),
    LAZY_VALUE("clearImmediate", "timers", ATTR_ENUMERABLE),
    LAZY_VALUE("Event", "internal/event_target", ATTR_NONE),
    LAZY_VALUE("CustomEvent", "internal/event_target", ATTR_NONE),
    LAZY_VALUE("MessageEvent", "internal/event_target", ATTR_NONE),
    LAZY_VALUE("DOMException", "internal/dom_exception", ATTR_NONE),
    LAZY_VALUE("BroadcastChannel", "internal/messaging", ATTR_NONE),
    LAZY_VALUE("Buffer", "buffer", ATTR_NONE),
    LAZY_VALUE("atob", "buffer", ATTR_ENUMERABLE),
    LAZY_VALUE("btoa", "buffer", ATTR_ENUMERABLE),
    LAZY_VALUE("TextEncoder", "internal/text_codec", ATTR_NONE),
    LAZY_VALUE("TextDecoder", "internal/text_codec", ATTR_NONE),
    LAZY_VALUE("URL", "internal/url", ATTR_NONE),
    LAZY_VALUE("URLSearchParams", "internal/url", ATTR_NONE),
    LAZY_VALUE("AbortController", "internal/abort", ATTR_NONE),
    LAZY_VALUE("AbortSignal", "internal/abort", ATTR_NONE),
    LAZY_VALUE("performance", "perf_hooks", ATTR_ENUMERABLE),
    TO_STRING_TAG("global"),
    /* This one stays last. */
    METHOD("gc", 0, collect_garbage),
};

const StaticLayout *globals_layout_new(bool exposes_gc) {
    return global_layout_new(globals, COUNT_OF(globals) - !exposes_gc);
}
