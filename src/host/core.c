/* core.c: the natives that any part of lib/ may need. */
#include "host/host.h"
#include "host/library.h"

static Value is_error(UNUSED Context *cx, Args args) {
    return value_from_bool(value_is_kind(args_get(args, 0), KIND_ERROR));
}

/* describeErrno(number): its name and its message, or undefined. */
static Value describe_errno(Context *cx, Args args) {
    int number = value_as_int(args_get(args, 0));
    if (!strerrorname_np(number)) return VALUE_UNDEFINED;
    const Value parts[] = {value_from_ascii(cx, strerrorname_np(number)),
                           value_from_ascii(cx, strerrordesc_np(number))};
    return value_from_array(array_from_values(cx, parts, COUNT_OF(parts)));
}

/* throwLater(error): makes it an uncaught exception in the next tick. */
static Value throw_later(Context *cx, Args args) {
    loop_enqueue_tick(cx, throwing_job_new(cx, args_get(args, 0)));
    return VALUE_UNDEFINED;
}

/* ref() and unref(), in pairs, keep the loop alive. */
static Value change_references(Context *cx, Args args) {
    host_worker(cx)->loop.references += args_variant(args);
    return VALUE_UNDEFINED;
}

static void draw_serial(UNUSED Context *cx, void *state) {
    static _Atomic(uint64_t) last;
    *(uint64_t *)state = ++last;
}

/* workerSerial(): tells workers apart, as no value that a script has kept can, since a fork copies those. */
static Value worker_serial(Context *cx, UNUSED Args args) {
    const uint64_t *serial;
    TRY(serial, (uint64_t *)feature_state(cx, &core_feature));
    return value_from_number((double)*serial);
}

static const PropertySpec errors_natives[] = {METHOD("isError", 1, is_error),
                                              METHOD("describeErrno", 1, describe_errno)};
static const PropertySpec loop_natives[] = {
    METHOD("now", 0, host_now),
    METHOD("nextTick", 1, loop_next_tick),
    METHOD("throwLater", 1, throw_later),
    METHOD("workerSerial", 0, worker_serial),
    METHOD("ref", 0, change_references, .variant = 1),
    METHOD("unref", 0, change_references, .variant = -1),
};

const Feature core_feature = {
    .name = "the core",
    .is_safe = true,
    BINDINGS(BINDING("errors", errors_natives), BINDING("loop", loop_natives)),
    .state_size = sizeof(uint64_t),
    .open = draw_serial,
    .can_fork = true,
};
