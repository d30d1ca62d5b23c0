/* globals.h: the global properties that both hosts offer, as rows for a table of PropertySpec. */
#pragma once

#include "host/library.h"

COMPUTE(make_console, value_from_object(node_object(cx, NODE_CONSOLE)))
COMPUTE(make_event_target, value_from_object(node_constructor(cx, NODE_EVENT_TARGET)))

#define CONSOLE_GLOBALS COMPUTED_PROPERTY("console", make_console, ATTR_HIDDEN)

#define TIMER_GLOBALS                                                                                                  \
    NODE_METHOD("queueMicrotask", 1, loop_queue_microtask), LAZY_VALUE("setTimeout", "timers", ATTR_ENUMERABLE),       \
        LAZY_VALUE("setInterval", "timers", ATTR_ENUMERABLE), LAZY_VALUE("setImmediate", "timers", ATTR_ENUMERABLE),   \
        LAZY_VALUE("clearTimeout", "timers", ATTR_ENUMERABLE), LAZY_VALUE("clearInterval", "timers", ATTR_ENUMERABLE), \
        LAZY_VALUE("clearImmediate", "timers", ATTR_ENUMERABLE)

#define WEB_GLOBALS                                                                               \
    COMPUTED_PROPERTY("EventTarget", make_event_target, ATTR_HIDDEN),                             \
        NODE_METHOD("structuredClone", 1, messaging_structured_clone),                            \
        LAZY_VALUE("Event", "internal/web/event_target", ATTR_NONE),                              \
        LAZY_VALUE("DOMException", "internal/web/dom_exception", ATTR_NONE),                      \
        LAZY_VALUE("Buffer", "buffer", ATTR_NONE), LAZY_VALUE("atob", "buffer", ATTR_ENUMERABLE), \
        LAZY_VALUE("btoa", "buffer", ATTR_ENUMERABLE),                                            \
        LAZY_VALUE("TextEncoder", "internal/web/text_codec", ATTR_NONE),                          \
        LAZY_VALUE("TextDecoder", "internal/web/text_codec", ATTR_NONE),                          \
        LAZY_VALUE("URL", "internal/web/url", ATTR_NONE),                                         \
        LAZY_VALUE("URLSearchParams", "internal/web/url", ATTR_NONE),                             \
        LAZY_VALUE("AbortController", "internal/web/abort", ATTR_NONE),                           \
        LAZY_VALUE("AbortSignal", "internal/web/abort", ATTR_NONE),                               \
        LAZY_VALUE("performance", "perf_hooks", ATTR_ENUMERABLE)
