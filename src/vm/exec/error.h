/* error.h: making, throwing and catching errors. Each throw_* returns VALUE_EXCEPTION.
 *
 * Formats take: %s UTF-8 text; %d an int; %u a uint64_t; %f a double; %S a String *; %K a PropertyKey; and %V a Value,
 * described as V8 does (strings bare, objects as #<Name>) without running script; %Q the same with strings in quotes.
 */
#pragma once

#include "vm/object/object.h"
#include "vm/realm/intrinsics.h"

#include <stdarg.h>

Value throw_value(Context *cx, Value exception);
/* The same, but keeps the record of where it was first thrown. */
Value throw_again(Context *cx, Value exception);
/* `prototype` is an error's, such as INTRINSIC_URI_ERROR_PROTOTYPE. */
COLD Value throw_error(Context *cx, IntrinsicId prototype, const char *format, ...);
#define throw_type_error(cx, ...) throw_error(cx, INTRINSIC_TYPE_ERROR_PROTOTYPE, __VA_ARGS__)
#define throw_range_error(cx, ...) throw_error(cx, INTRINSIC_RANGE_ERROR_PROTOTYPE, __VA_ARGS__)
#define throw_syntax_error(cx, ...) throw_error(cx, INTRINSIC_SYNTAX_ERROR_PROTOTYPE, __VA_ARGS__)
#define throw_reference_error(cx, ...) throw_error(cx, INTRINSIC_REFERENCE_ERROR_PROTOTYPE, __VA_ARGS__)
/* For a function that returns something else: return FAIL(false, throw_type_error(...)). */
#define FAIL(failure, thrown) ((void)(thrown), failure)

/* After a failure: takes the exception. Returns false, and the caller must fail too, if scripts may not see it. */
MUST_USE static inline bool error_catch(Context *cx, Value *exception) {
    ASSERT(cx->unwind != UNWIND_NONE);
    if (cx->unwind != UNWIND_THROW) return false;
    *exception = cx->exception;
    cx->exception = VALUE_UNDEFINED;
    cx->unwind = UNWIND_NONE;
    return true;
}

/* Unwinds as a debugger does: no `catch` or `finally` sees it, but unlike other stops it ends at the job or the
 * debugger that started the code. */
static inline Value throw_termination(Context *cx) {
    cx->unwind = UNWIND_STOP;
    cx->exception = VALUE_HOLE;
    return VALUE_EXCEPTION;
}
/* After a failure: ends the unwinding if that is what it is. */
MUST_USE static inline bool error_catch_termination(Context *cx) {
    if (cx->unwind != UNWIND_STOP || cx->stop_reason != STOP_NONE || !value_is_hole(cx->exception)) return false;
    cx->unwind = UNWIND_NONE;
    cx->exception = VALUE_UNDEFINED;
    return true;
}

/* An error with a `stack`, and a `message` unless that is NULL. `skip_until`, if not NULL, is a function: its newest
 * frame and all newer ones are left out of the trace. */
Object *error_new(Context *cx, Object *prototype, String *message, Object *skip_until);
/* What Error.prototype.toString gives. */
String *error_to_string(Context *cx, Object *error);
/* "name: message", or just the one that is not empty. */
String *error_join(Context *cx, String *name, String *message);
bool builder_format_list(StringBuilder *builder, const char *format, va_list arguments);

#define STACK_OVERFLOW_MESSAGE "Maximum call stack size exceeded"
