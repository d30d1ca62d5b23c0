/* console.c: the global console. It prints lines of plain strings itself, and leaves the rest to lib/. */
#include "features/console/console.h"

#include "host/library.h"
#include "vm/hooks/inspector_hooks.h"

/* True once output has to go through lib/, which keeps indentation, and notices a replaced process.stdout.write. */
static RealmSlot is_customized;

bool console_write(Context *cx, OutputStream stream, String *text) {
    size_t size;
    const char *bytes;
    TRY_OR(false, bytes, string_to_utf8(cx, text, &size));
    return host_of(cx)->print(cx, stream, bytes, size);
}

static bool is_terminal(Context *cx, OutputStream stream) {
    return host_of(cx)->is_terminal && host_of(cx)->is_terminal(cx, stream);
}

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
    return maybe_from_bool(value_is_undefined(slot_get(cx, &is_customized)) &&
                           !(has_numbers && is_terminal(cx, stream)));
}

static Value console_print(Context *cx, Args args) {
    OutputStream stream = (OutputStream)args_variant(args);
    Maybe is_plain;
    CHECK(inspector_note_console(cx, args));
    TRY(is_plain, is_plain_line(cx, args, stream));
    if (is_plain == MAYBE_NO)
        return library_call(cx, "internal/web/console", args_callee(args)->spec->name, args.count, args.values);
    StringBuilder line = {.cx = cx};
    for (uint32_t i = 0; i < args.count; i++) builder_format(&line, i == 0 ? "%V" : " %V", args.values[i]);
    builder_append_unit(&line, '\n');
    String *text;
    TRY(text, builder_finish(&line));
    return result_from_success(console_write(cx, stream, text));
}

static Value console_forward(Context *cx, Args args) {
    CHECK(inspector_note_console(cx, args));
    return library_call(cx, "internal/web/console", args_callee(args)->spec->name, args.count, args.values);
}

static const PropertySpec console_properties[] = {
    ENUMERABLE_METHOD("log", 0, console_print, .variant = STREAM_STDOUT),
    ENUMERABLE_METHOD("info", 0, console_print, .variant = STREAM_STDOUT),
    ENUMERABLE_METHOD("debug", 0, console_print, .variant = STREAM_STDOUT),
    ENUMERABLE_METHOD("warn", 0, console_print, .variant = STREAM_STDERR),
    ENUMERABLE_METHOD("error", 0, console_print, .variant = STREAM_STDERR),
    ENUMERABLE_METHOD("dir", 0, console_forward),
    ENUMERABLE_METHOD("dirxml", 0, console_forward),
    ENUMERABLE_METHOD("table", 0, console_forward),
    ENUMERABLE_METHOD("trace", 0, console_forward),
    ENUMERABLE_METHOD("assert", 0, console_forward),
    ENUMERABLE_METHOD("clear", 0, console_forward),
    ENUMERABLE_METHOD("count", 0, console_forward),
    ENUMERABLE_METHOD("countReset", 0, console_forward),
    ENUMERABLE_METHOD("group", 0, console_forward),
    ENUMERABLE_METHOD("groupCollapsed", 0, console_forward),
    ENUMERABLE_METHOD("groupEnd", 0, console_forward),
    ENUMERABLE_METHOD("time", 0, console_forward),
    ENUMERABLE_METHOD("timeLog", 0, console_forward),
    ENUMERABLE_METHOD("timeEnd", 0, console_forward),
    LAZY_VALUE("Console", "internal/web/console", ATTR_ENUMERABLE),
    TO_STRING_TAG("console"),
};
/* For old pages, the standard puts an empty object behind it. */
static ObjectState empty_state;
static const ObjectSpec empty_spec = {.state = &empty_state};
const ObjectSpec console_spec = {OBJECT_SPEC(console_properties), .parent = &empty_spec};

/* ---- binding('console') ---- */

static OutputStream args_stream(Args args) {
    return value_is(args_get(args, 0), value_from_int(2)) ? STREAM_STDERR : STREAM_STDOUT;
}

/* write(fd, string) */
static Value native_write(Context *cx, Args args) {
    String *text;
    TRY(text, args_string(cx, args, 1, "chunk"));
    return result_from_success(console_write(cx, args_stream(args), text));
}

/* isTerminal(fd) */
static Value native_is_terminal(Context *cx, Args args) { return value_from_bool(is_terminal(cx, args_stream(args))); }

static Value native_customize(Context *cx, UNUSED Args args) {
    slot_set(cx, &is_customized, VALUE_TRUE);
    return VALUE_UNDEFINED;
}

static const PropertySpec natives[] = {
    METHOD("write", 2, native_write),
    METHOD("isTerminal", 1, native_is_terminal),
    METHOD("customize", 0, native_customize),
};

COMPUTE(make_console, value_from_object(spec_object(cx, &console_spec)))

static const PropertySpec globals[] = {COMPUTED_PROPERTY("console", make_console, ATTR_HIDDEN)};

const Feature console_feature = {
    .name = "the console",
    .is_safe = true,
    .grants = GRANT_CONSOLE,
    GLOBALS(globals),
    MODULES({"console", &console_spec}),
    BINDINGS(BINDING("console", natives)),
    SHARED_OBJECTS(&console_spec),
};
