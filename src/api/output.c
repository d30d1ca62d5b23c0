/* output.c: where the console of a worker of the C API writes, and the little that lib/ asks of `process` there. */
#include "api/api.h"

#include "features/console/console.h"
#include "host/output.h"

bool output_print(Context *cx, OutputStream stream, const char *bytes, size_t size) {
    const KeptOptions *options = &api_worker(cx)->options;
    int ignored; /* as a console does */
    if (!options->on_output) return output_write(cx, stream, bytes, size, &ignored);
    options->on_output(stream == STREAM_STDOUT ? MF_STDOUT : MF_STDERR, bytes, size, options->data);
    return true;
}

/* A realm that has no console has no output. */
static bool print_warning(Context *cx, String *message, String *type) {
    if (!(features_granted(cx) & GRANT_CONSOLE)) return true;
    String *line = string_format(cx, "%S: %S\n", type, message);
    return line && console_write(cx, STREAM_STDERR, line);
}

bool output_warn(Context *cx, String *message, const char *type) {
    return print_warning(cx, message, string_from_ascii(cx, type));
}

/* emitWarning(message, type) */
static Value process_emit_warning(Context *cx, Args args) {
    String *message, *type;
    TRY(message, value_to_string(cx, args_get(args, 0)));
    TRY(type, args.count > 1 ? args_string(cx, args, 1, "type") : string_from_ascii(cx, "Warning"));
    return result_from_success(print_warning(cx, message, type));
}

COMPUTE(make_empty_environment, value_from_object(object_new_with_prototype(cx, NULL)))

static const PropertySpec process_properties[] = {
    COMPUTED_PROPERTY("env", make_empty_environment, ATTR_ALL),
    METHOD("emitWarning", 2, process_emit_warning),
    METHOD("nextTick", 1, loop_next_tick),
};
static const ObjectSpec process_spec = {OBJECT_SPEC(process_properties)};

const Feature api_process_feature = {.name = "the process", .is_safe = true, MODULES({"process", &process_spec})};
