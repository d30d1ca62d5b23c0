/* output.c: where the console of a worker of the C API writes, and the little that lib/ asks of `process` there. */
#include "api/grants.h"

#include "host/output.h"

Value output_print(Context *cx, OutputStream stream, String *text) {
    const mf_worker_options *options = &api_worker(cx)->options;
    size_t size;
    const char *bytes;
    TRY(bytes, string_to_utf8(cx, text, &size));
    int ignored; /* as a console does */
    if (!options->on_output) return result_from_success(output_write(cx, stream, bytes, size, &ignored));
    options->on_output(stream == STREAM_STDOUT ? MF_STDOUT : MF_STDERR, bytes, size, options->data);
    return VALUE_UNDEFINED;
}

bool output_prints_plainly(Context *cx, UNUSED OutputStream stream, UNUSED bool has_numbers) {
    return !api_grants(cx)->has_custom_console;
}

/* write(fd, string) */
static Value stdio_write(Context *cx, Args args) {
    String *text;
    TRY(text, args_string(cx, args, 1, "chunk"));
    return output_print(cx, value_is(args_get(args, 0), value_from_int(MF_STDERR)) ? STREAM_STDERR : STREAM_STDOUT,
                        text);
}

/* The output is never taken for a terminal. */
static Value stdio_terminal_size(UNUSED Context *cx, UNUSED Args args) { return VALUE_UNDEFINED; }

static Value stdio_customize_console(Context *cx, UNUSED Args args) {
    api_grants(cx)->has_custom_console = true;
    return VALUE_UNDEFINED;
}

static const PropertySpec stdio_natives[] = {
    METHOD("write", 2, stdio_write),
    METHOD("terminalSize", 1, stdio_terminal_size),
    METHOD("customizeConsole", 0, stdio_customize_console),
};
const NodeBinding api_stdio_binding = {PROPERTIES(stdio_natives)};

/* emitWarning(message, type): a worker that has no console has no output. */
static Value process_emit_warning(Context *cx, Args args) {
    if (!(api_grants(cx)->granted & MF_GRANT_CONSOLE)) return VALUE_UNDEFINED;
    String *message, *type, *line;
    TRY(message, args_string(cx, args, 0, "warning"));
    TRY(type, args.count > 1 ? args_string(cx, args, 1, "type") : string_from_ascii(cx, "Warning"));
    TRY(line, string_format(cx, "%S: %S\n", type, message));
    return output_print(cx, STREAM_STDERR, line);
}

COMPUTE(make_empty_environment, value_from_object(object_new_with_prototype(cx, NULL)))

static const PropertySpec process_properties[] = {
    COMPUTED_PROPERTY("env", make_empty_environment, ATTR_ALL),
    METHOD("emitWarning", 2, process_emit_warning),
};
const NodeObjectSpec api_process_spec = {PROPERTIES(process_properties)};
