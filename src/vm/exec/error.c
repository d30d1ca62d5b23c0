/* error.c: making and throwing errors, and formatting their messages. */
#include "vm/exec/error.h"

#include "vm/exec/stack_trace.h"
#include "vm/object/function.h"
#include "vm/realm/realm.h"
#include "vm/value/convert.h"
#include "vm/worker/interrupt.h"

Value throw_again(Context *cx, Value exception) {
    if (cx->unwind == UNWIND_STOP) return VALUE_EXCEPTION;
    cx->exception = exception;
    cx->unwind = UNWIND_THROW;
    return VALUE_EXCEPTION;
}

Value throw_value(Context *cx, Value exception) {
    cx->throw_script = NULL;
    return throw_again(cx, exception);
}

Value throw_stack_overflow(Context *cx) { return throw_range_error(cx, STACK_OVERFLOW_MESSAGE); }

Value throw_out_of_memory(Context *cx) {
    return cx->heap.refused && timeouts_absorb_cap(cx) ? VALUE_EXCEPTION : context_stop(cx, STOP_OUT_OF_MEMORY);
}

Object *error_new(Context *cx, Object *prototype, String *message, Object *skip_until) {
    Object *error = object_alloc(cx, KIND_ERROR, shape_for_prototype(cx, current_realm(cx), prototype, KIND_ERROR),
                                 sizeof(Object), 4);
    CHECK_OR(NULL, stack_trace_capture_new(cx, error, skip_until));
    if (message) object_add(cx, error, KEY(message), value_from_string(message), ATTR_HIDDEN);
    return error;
}

Value throw_error(Context *cx, IntrinsicId prototype, const char *format, ...) {
    StringBuilder builder = {.cx = cx};
    va_list arguments;
    va_start(arguments, format);
    builder_format_list(&builder, format, arguments);
    va_end(arguments);
    String *message;
    Object *error;
    TRY(message, builder_finish(&builder));
    TRY(error, error_new(cx, intrinsic(cx, prototype), message, NULL));
    return throw_value(cx, value_from_object(error));
}

String *error_join(Context *cx, String *name, String *message) {
    StringBuilder text = {.cx = cx};
    builder_format(&text, string_length(name) != 0 && string_length(message) != 0 ? "%S: %S" : "%S%S", name, message);
    return builder_finish(&text);
}

static String *error_part(Context *cx, Object *error, PropertyKey key, const char *fallback) {
    Value part;
    TRY_OR(NULL, part, object_get(cx, error, key));
    return value_is_undefined(part) ? string_from_ascii(cx, fallback) : value_to_string(cx, part);
}

String *error_to_string(Context *cx, Object *error) {
    String *name, *message;
    TRY_OR(NULL, name, error_part(cx, error, KEY(name), "Error"));
    TRY_OR(NULL, message, error_part(cx, error, KEY(message), ""));
    return error_join(cx, name, message);
}

static bool append_made(StringBuilder *builder, String *s) {
    if (s) return builder_append_string(builder, s);
    builder->has_failed = true;
    builder->capacity = builder->length;
    return false;
}

static bool append_object(StringBuilder *builder, Object *o) {
    enum { LONGEST_SOURCE = 128 };
    Context *cx = builder->cx;
    if (object_has_flag(o, OBJECT_CALLABLE)) {
        String *text = function_source_text(cx, o);
        if (!text || string_length(text) <= LONGEST_SOURCE) return append_made(builder, text);
        return builder_append_chars(builder, chars_slice(string_chars(text), 0, LONGEST_SOURCE - 17)) &&
               builder_append_ascii(builder, "...<omitted>... }");
    }
    if (object_kind(o) == KIND_ERROR) {
        Value name = object_peek(cx, o, KEY(name)), message = object_peek(cx, o, KEY(message));
        if (value_is_string(name) && value_is_string(message))
            return append_made(builder, error_join(cx, value_as_string(name), value_as_string(message)));
    }
    if (object_kind(o) == KIND_ARRAY || !value_is_callable(object_peek(cx, o, KEY(constructor))))
        return builder_format(builder, "[object %s]", object_kind(o) == KIND_ARRAY ? "Array" : "Object");
    return builder_append_ascii(builder, "#<") && append_made(builder, object_constructor_name(cx, o)) &&
           builder_append_unit(builder, '>');
}

static bool append_value(StringBuilder *builder, Value v, bool quotes_strings) {
    if (value_is_object(v)) return append_object(builder, value_as_object(v));
    if (value_is_string(v) && quotes_strings) return builder_format(builder, "\"%S\"", value_as_string(v));
    if (!value_is_symbol(v)) return append_made(builder, value_to_string(builder->cx, v));
    const Symbol *symbol = value_as_symbol(v);
    return append_made(builder, (symbol->cell.flags & SYMBOL_IS_PRIVATE) && symbol->description
                                    ? symbol->description
                                    : symbol_to_string(builder->cx, symbol));
}

bool builder_format_list(StringBuilder *builder, const char *format, va_list arguments) {
    Context *cx = builder->cx;
    for (const char *mark; (mark = strchr(format, '%')); format = mark + 2) {
        builder_append_chars(builder, chars_latin1((const uint8_t *)format, (uint32_t)(mark - format)));
        switch (mark[1]) {
        case 's': {
            const char *text = va_arg(arguments, const char *);
            append_made(builder, string_from_utf8(cx, text, strlen(text)));
            break;
        }
        case 'd': append_made(builder, string_from_int(cx, va_arg(arguments, int))); break;
        case 'u': append_made(builder, string_from_number(cx, (double)va_arg(arguments, uint64_t))); break;
        case 'f': append_made(builder, string_from_number(cx, va_arg(arguments, double))); break;
        case 'S': append_made(builder, va_arg(arguments, String *)); break;
        case 'K': append_value(builder, key_to_value(cx, va_arg(arguments, PropertyKey)), false); break;
        case 'V':
        case 'Q': append_value(builder, va_arg(arguments, Value), mark[1] == 'Q'); break;
        default: builder_append_unit(builder, (uint8_t)mark[1]); break;
        }
    }
    return builder_append_ascii(builder, format);
}

bool builder_format(StringBuilder *builder, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bool succeeded = builder_format_list(builder, format, arguments);
    va_end(arguments);
    return succeeded;
}
