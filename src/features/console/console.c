/* console.c: the global console. It prints lines of plain strings itself, and leaves the rest to lib/. */
#include "host/library.h"

#include "vm/hooks/inspector_hooks.h"

static bool has_percent_sign(const String *text) {
    if (!string_is_wide(text)) return memchr(text->text, '%', string_length(text)) != NULL;
    return memmem(text->text, chars_byte_size(string_chars(text)), &(uint16_t){'%'}, sizeof(uint16_t)) != NULL;
}

/* Whether formatting would only join the arguments with spaces. */
static Maybe is_plain_line(Context *cx, Args args, OutputStream stream) {
    bool has_numbers = false;
    for (uint32_t i = 0; i < args.count; i++) {
        if (value_is_int(args.values[i]))
            has_numbers = true;
        else if (!value_is_string(args.values[i]))
            return MAYBE_NO;
    }
    if (args.count > 1 && value_is_string(args.values[0])) {
        CHECK_OR(MAYBE_FAILED, string_flatten(cx, value_as_string(args.values[0])));
        if (has_percent_sign(value_as_string(args.values[0]))) return MAYBE_NO;
    }
    return maybe_from_bool(web_host(cx)->prints_plainly(cx, stream, has_numbers));
}

static Value console_print(Context *cx, Args args) {
    OutputStream stream = (OutputStream)args_variant(args);
    Maybe is_plain;
    CHECK(inspector_note_console(cx, args));
    TRY(is_plain, is_plain_line(cx, args, stream));
    if (is_plain == MAYBE_NO)
        return node_call(cx, "internal/web/console", args_callee(args)->spec->name, args.count, args.values);
    StringBuilder line = {.cx = cx};
    for (uint32_t i = 0; i < args.count; i++) builder_format(&line, i == 0 ? "%V" : " %V", args.values[i]);
    builder_append_unit(&line, '\n');
    String *text;
    TRY(text, builder_finish(&line));
    CHECK(web_host(cx)->print(cx, stream, text));
    return VALUE_UNDEFINED;
}

static Value console_forward(Context *cx, Args args) {
    CHECK(inspector_note_console(cx, args));
    return node_call(cx, "internal/web/console", args_callee(args)->spec->name, args.count, args.values);
}

static const PropertySpec console_properties[] = {
    NODE_METHOD("log", 0, console_print, .variant = STREAM_STDOUT),
    NODE_METHOD("info", 0, console_print, .variant = STREAM_STDOUT),
    NODE_METHOD("debug", 0, console_print, .variant = STREAM_STDOUT),
    NODE_METHOD("warn", 0, console_print, .variant = STREAM_STDERR),
    NODE_METHOD("error", 0, console_print, .variant = STREAM_STDERR),
    NODE_METHOD("dir", 0, console_forward),
    NODE_METHOD("dirxml", 0, console_forward),
    NODE_METHOD("table", 0, console_forward),
    NODE_METHOD("trace", 0, console_forward),
    NODE_METHOD("assert", 0, console_forward),
    NODE_METHOD("clear", 0, console_forward),
    NODE_METHOD("count", 0, console_forward),
    NODE_METHOD("countReset", 0, console_forward),
    NODE_METHOD("group", 0, console_forward),
    NODE_METHOD("groupCollapsed", 0, console_forward),
    NODE_METHOD("groupEnd", 0, console_forward),
    NODE_METHOD("time", 0, console_forward),
    NODE_METHOD("timeLog", 0, console_forward),
    NODE_METHOD("timeEnd", 0, console_forward),
    LAZY_VALUE("Console", "internal/web/console", ATTR_ENUMERABLE),
    TO_STRING_TAG("console"),
};
const NodeObjectSpec node_console_spec = {PROPERTIES(console_properties)};
