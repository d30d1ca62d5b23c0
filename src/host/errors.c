/* errors.c: throwing Node's coded errors from C, and checking arguments. */
#include "host/library.h"

String *string_format(Context *cx, const char *format, ...) {
    StringBuilder text = {.cx = cx};
    va_list arguments;
    va_start(arguments, format);
    builder_format_list(&text, format, arguments);
    va_end(arguments);
    return builder_finish(&text);
}

static Value throw_made(Context *cx, Value error) { return FAILED(error) ? error : throw_value(cx, error); }

Value throw_coded(Context *cx, IntrinsicId prototype, const char *code, const char *format, ...) {
    StringBuilder text = {.cx = cx};
    va_list arguments;
    va_start(arguments, format);
    builder_format_list(&text, format, arguments);
    va_end(arguments);
    String *message;
    Object *error;
    TRY(message, builder_finish(&text));
    TRY(error, error_new(cx, intrinsic(cx, prototype), message, NULL));
    return throw_made(cx, library_call(cx, "internal/core/errors", "withCode",
                                       ARGS(value_from_object(error), value_from_ascii(cx, code))));
}

Value throw_invalid_type(Context *cx, const char *name, const char *expected, Value actual) {
    return throw_made(cx, library_call(cx, "internal/core/errors", "invalidType",
                                       ARGS(value_from_ascii(cx, name), value_from_ascii(cx, expected), actual)));
}

Value throw_invalid_this(Context *cx, const char *class_name) {
    return throw_coded_type_error(cx, "ERR_INVALID_THIS", "Value of \"this\" must be of type %s", class_name);
}

String *args_string(Context *cx, Args args, uint32_t index, const char *name) {
    Value value = args_get(args, index);
    return value_is_string(value) ? string_flatten(cx, value_as_string(value))
                                  : FAIL(NULL, throw_invalid_type(cx, name, "string", value));
}

Value illegal_constructor(Context *cx, UNUSED Args args) {
    return throw_coded_type_error(cx, "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");
}
