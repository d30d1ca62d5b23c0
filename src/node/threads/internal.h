/* internal.h: what the files behind binding('worker') share. */
#pragma once

#include "node/threads/threads.h"
#include "vm/heap/wrapper.h"

/* A handle is the parent's wrapper for a child. It is a root until the child's end has been reported. */
enum { HANDLE_OWNER /* the Worker object */, HANDLE_PORT };
extern const WrapperClass child_handle_class;

static inline Wrapper *child_handle(const NodeWorker *child) {
    return (Wrapper *)value_as_object(child->custody.handle.value);
}
static inline bool child_is_attached(const NodeWorker *child) { return !list_is_empty(&child->custody.sibling); }
/* Of the handle that is the first argument. */
static inline NodeWorker *args_child(Args args) {
    return value_as_wrapper(args_get(args, 0), &child_handle_class)->data;
}

NativeCall worker_capture, worker_output_read; /* captured_output.c */
NativeCall worker_send_direct;                 /* direct_messages.c */
