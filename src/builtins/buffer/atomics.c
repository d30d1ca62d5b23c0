/* atomics.c: Atomics. https://tc39.es/ecma262/#sec-atomics-object */
#include "base/clock.h"
#include "builtins/buffer/methods.h"
#include "sched/sched.h"
#include "vm/value/bigint.h"
#include "vm/worker/waiters.h"

#include <math.h>

typedef enum {
    ATOMIC_LOAD,
    ATOMIC_STORE,
    ATOMIC_EXCHANGE,
    ATOMIC_COMPARE_EXCHANGE,
    ATOMIC_ADD,
    ATOMIC_SUB,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
} AtomicOp;

/* Each gives the value that was there. `replacement` is for ATOMIC_COMPARE_EXCHANGE. */
#define DEFINE_APPLY(name, Type)                                                               \
    static Type name(AtomicOp op, uint8_t *bytes, Type operand, Type replacement) {            \
        _Atomic(Type) *place = (_Atomic(Type) *)bytes;                                         \
        switch (op) {                                                                          \
        case ATOMIC_LOAD: return atomic_load(place);                                           \
        case ATOMIC_STORE:                                                                     \
        case ATOMIC_EXCHANGE: return atomic_exchange(place, operand);                          \
        case ATOMIC_ADD: return atomic_fetch_add(place, operand);                              \
        case ATOMIC_SUB: return atomic_fetch_sub(place, operand);                              \
        case ATOMIC_AND: return atomic_fetch_and(place, operand);                              \
        case ATOMIC_OR: return atomic_fetch_or(place, operand);                                \
        case ATOMIC_XOR: return atomic_fetch_xor(place, operand);                              \
        default: atomic_compare_exchange_strong(place, &operand, replacement); return operand; \
        }                                                                                      \
    }

DEFINE_APPLY(apply_8, uint8_t)
DEFINE_APPLY(apply_16, uint16_t)
DEFINE_APPLY(apply_32, uint32_t)
DEFINE_APPLY(apply_64, uint64_t)

static uint64_t apply(AtomicOp op, unsigned shift, uint8_t *place, uint64_t operand, uint64_t replacement) {
    switch (shift) {
    case 0: return apply_8(op, place, (uint8_t)operand, (uint8_t)replacement);
    case 1: return apply_16(op, place, (uint16_t)operand, (uint16_t)replacement);
    case 2: return apply_32(op, place, (uint32_t)operand, (uint32_t)replacement);
    default: return apply_64(op, place, operand, replacement);
    }
}

#define BAD_INDEX "Invalid atomic access index"

/* https://tc39.es/ecma262/#sec-validateintegertypedarray */
static BufferView *require_integer_array(Context *cx, Args args, bool is_waitable) {
    Value v = args_get(args, 0);
    if (value_is_kind(v, KIND_TYPED_ARRAY)) {
        BufferView *view = value_as_view(v);
        if (view_is_out_of_bounds(view)) return FAIL(NULL, throw_out_of_bounds(cx, args, "Atomics"));
        if (is_waitable ? view->type == ELEMENT_INT32 || view->type == ELEMENT_BIGINT64
                        : !element_is_float(view->type) && view->type != ELEMENT_UINT8_CLAMPED)
            return view;
    }
    return FAIL(NULL,
                throw_type_error(cx, "%V is not an %s typed array.", v, is_waitable ? "int32 or BigInt64" : "integer"));
}

/* https://tc39.es/ecma262/#sec-validateatomicaccess */
static bool require_index(Context *cx, Args args, const BufferView *view, uint64_t *index) {
    size_t length = view_length(view);
    CHECK_OR(false, index_from_value(cx, args_get(args, 1), BAD_INDEX, index));
    return *index < length || FAIL(false, throw_range_error(cx, BAD_INDEX));
}

/* What store() returns: the operand as a whole number or a BigInt, not yet cut down to the element. */
static Value whole_operand(Context *cx, ElementType type, Value v) {
    if (element_is_bigint(type)) return result_from_bigint(value_to_bigint(cx, v));
    if (value_is_int(v)) return v;
    double number;
    CHECK(value_to_integer(cx, v, &number));
    return value_from_number(number + 0.0);
}

/* https://tc39.es/ecma262/#sec-atomicreadmodifywrite, and load(), store() and compareExchange() */
static Value atomics_access(Context *cx, Args args) {
    AtomicOp op = args_variant(args);
    BufferView *view;
    Value argument = args_get(args, 2);
    uint64_t index, operand = 0, replacement = 0;
    TRY(view, require_integer_array(cx, args, false));
    CHECK(require_index(cx, args, view, &index));
    if (op == ATOMIC_STORE) TRY(argument, whole_operand(cx, view->type, argument));
    if (op != ATOMIC_LOAD) CHECK(element_from_value(cx, view->type, argument, &operand));
    if (op == ATOMIC_COMPARE_EXCHANGE) CHECK(element_from_value(cx, view->type, args_get(args, 3), &replacement));
    if (UNLIKELY(index >= view_length(view)))
        return view_is_out_of_bounds(view) ? throw_out_of_bounds(cx, args, "Atomics")
                                           : throw_range_error(cx, BAD_INDEX);
    uint64_t old = apply(op, element_shift(view->type), view_element(view, index), operand, replacement);
    return op == ATOMIC_STORE ? argument : element_to_value(cx, view->type, old);
}

static Value atomics_is_lock_free(Context *cx, Args args) {
    double size;
    CHECK(value_to_integer(cx, args_get(args, 0), &size));
    return value_from_bool(size == 1 || size == 2 || size == 4 || size == 8);
}

/* https://tc39.es/ecma262/#sec-dowait */
static bool wait_from_args(Context *cx, Args args, Wait *out) {
    const double forever = 0x1p62; /* nanoseconds: more than a century */
    BufferView *view;
    uint64_t index;
    double timeout;
    TRY_OR(false, view, require_integer_array(cx, args, true));
    if (!array_buffer_is_shared(view->buffer))
        return FAIL(false, throw_type_error(cx, "%V is not a shared typed array.", args.values[0]));
    CHECK_OR(false, require_index(cx, args, view, &index));
    *out = (Wait){view->buffer, view_element(view, index), .is_64_bit = view->type == ELEMENT_BIGINT64};
    CHECK_OR(false, element_from_value(cx, view->type, args_get(args, 2), &out->expected));
    CHECK_OR(false, value_to_number(cx, args_get(args, 3), &timeout));
    timeout = ceil(timeout * NS_PER_MS);
    out->deadline = timeout <= 0 ? 0 : timeout < forever ? clock_monotonic() + (uint64_t)timeout : NO_DEADLINE;
    return true;
}

static Value atomics_wait(Context *cx, Args args) {
    Wait wait;
    CHECK(wait_from_args(cx, args, &wait));
    if (cx->cannot_block) return throw_type_error(cx, "Atomics.wait cannot be called in this context");
    return waiters_wait(cx, &wait);
}

static Value atomics_wait_async(Context *cx, Args args) {
    Wait wait;
    Value outcome;
    CHECK(wait_from_args(cx, args, &wait));
    TRY(outcome, waiters_wait_async(cx, &wait));
    Object *result = object_new(cx);
    object_add(cx, result, key_from_ascii(cx, "async"), value_from_bool(value_is_object(outcome)), ATTR_ALL);
    object_add(cx, result, KEY(value), outcome, ATTR_ALL);
    return value_from_object(result);
}

/* https://tc39.es/ecma262/#sec-atomics.notify */
static Value atomics_notify(Context *cx, Args args) {
    BufferView *view;
    uint64_t index, count = SIZE_MAX;
    TRY(view, require_integer_array(cx, args, true));
    CHECK(require_index(cx, args, view, &index));
    if (!value_is_undefined(args_get(args, 2))) CHECK(value_to_length(cx, args.values[2], &count));
    return value_from_size(array_buffer_is_shared(view->buffer) ? waiters_notify(view_element(view, index), count) : 0);
}

/* https://tc39.es/proposal-atomics-microwait/ */
static Value atomics_pause(Context *cx, Args args) {
    Value n = args_get(args, 0);
    if (!value_is_undefined(n) &&
        !(value_is_number(n) && isfinite(value_as_number(n)) && trunc(value_as_number(n)) == value_as_number(n)))
        return throw_type_error(cx, "Atomics.pause argument must be undefined or an integer");
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
    return VALUE_UNDEFINED;
}

static const PropertySpec atomics_properties[] = {
    METHOD("load", 2, atomics_access, .variant = ATOMIC_LOAD),
    METHOD("store", 3, atomics_access, .variant = ATOMIC_STORE),
    METHOD("add", 3, atomics_access, .variant = ATOMIC_ADD),
    METHOD("sub", 3, atomics_access, .variant = ATOMIC_SUB),
    METHOD("and", 3, atomics_access, .variant = ATOMIC_AND),
    METHOD("or", 3, atomics_access, .variant = ATOMIC_OR),
    METHOD("xor", 3, atomics_access, .variant = ATOMIC_XOR),
    METHOD("exchange", 3, atomics_access, .variant = ATOMIC_EXCHANGE),
    METHOD("compareExchange", 4, atomics_access, .variant = ATOMIC_COMPARE_EXCHANGE),
    METHOD("isLockFree", 1, atomics_is_lock_free),
    METHOD("wait", 4, atomics_wait),
    METHOD("waitAsync", 4, atomics_wait_async),
    METHOD("notify", 3, atomics_notify),
    METHOD("pause", 0, atomics_pause),
    TO_STRING_TAG("Atomics"),
};

const IntrinsicSpec atomics_spec = {PROPERTIES(atomics_properties)};
