/* events.c: the shell's event loop: jobs, mail, finalization callbacks and setTimeout(). */
#include "shell/shell.h"

#include "base/clock.h"
#include "builtins/builtin.h"
#include "vm/heap/weak.h"
#include "vm/worker/interrupt.h"

/* Shell.timeouts is a list of deadlines, latest first, each followed by its callback. */
Value shell_set_timeout(Context *cx, Args args) {
    int32_t delay;
    CHECK(require_callable(cx, args_get(args, 0)));
    CHECK(value_to_int32(cx, args_get(args, 1), &delay));
    Root *timeouts = &context_shell(cx)->timeouts;
    if (value_is_undefined(timeouts->value)) timeouts->value = value_from_array(array_new(cx, 0));
    Array *list = value_as_array(timeouts->value);
    double deadline = (double)(clock_monotonic() + (uint64_t)MAX(delay, 0) * NS_PER_MS);
    uint32_t at = list->length;
    CHECK(array_resize(cx, list, at + 2));
    Value *items = list->object.elements;
    while (at > 0 && value_as_number(items[at - 2]) <= deadline) at -= 2;
    memmove(items + at + 2, items + at, (list->length - 2 - at) * sizeof *items);
    items[at] = value_from_number(deadline);
    items[at + 1] = args.values[0];
    barrier(cx, &list->object.cell);
    return VALUE_UNDEFINED;
}

static uint64_t next_deadline(const Shell *shell) {
    if (value_is_undefined(shell->timeouts.value)) return NO_DEADLINE;
    const Array *list = value_as_array(shell->timeouts.value);
    return list->length > 0 ? (uint64_t)value_as_number(array_at(list, list->length - 2)) : NO_DEADLINE;
}

static bool run_next_timeout(Context *cx, Shell *shell) {
    Array *list = value_as_array(shell->timeouts.value);
    Value callback = array_at(list, list->length - 1);
    shell->is_in_timeout = true;
    bool has_run =
        array_resize(cx, list, list->length - 2) && !FAILED(call_function(cx, callback, VALUE_UNDEFINED, NO_ARGS));
    shell->is_in_timeout = false;
    return has_run;
}

/* Whether a timeout's callback has called the running native with no other C code between them. */
static bool is_called_straight_from_timeout(const Context *cx) {
    const Frame *frame = cx->frame->caller;
    while (frame->script && !(frame->flags & FRAME_ENTRY)) frame = frame->caller;
    return context_shell(cx)->is_in_timeout && frame->script && !frame->caller->caller;
}

const char *shell_begin_collection(Context *cx) {
    const char *base = cx->heap.stack_base;
    if (is_called_straight_from_timeout(cx)) cx->heap.stack_base = NULL;
    return base;
}

bool shell_run_events(Context *cx) {
    Shell *shell = context_shell(cx);
    for (;;) {
        CHECK_OR(false, job_queue_drain(cx, cx->jobs));
        weak_clear_kept(cx);
        uint64_t deadline = next_deadline(shell);
        Mail *mail = worker_receive(&shell->worker);
        if (mail)
            CHECK_OR(false, mail->deliver(&shell->worker, mail));
        else if (weak_has_cleanups(cx))
            CHECK_OR(false, weak_run_cleanups(cx));
        else if (deadline <= clock_monotonic())
            CHECK_OR(false, run_next_timeout(cx, shell));
        else if (deadline != NO_DEADLINE || cx->timed_wait_count > 0 || shell->awaits_mail)
            CHECK_OR(false, context_park(cx, deadline));
        else
            return true;
    }
}
