#include "features/typescript/typescript.h"

#include "syntax/typescript/strip.h"
#include "vm/exec/script.h"

String *typescript_to_javascript(Context *cx, String *text, String *name) {
    enum { PIECE = 1 * MIB };
    String *stripped;
    uint8_t *units;
    CHECK_OR(NULL, string_flatten(cx, text));
    Chars source = string_chars(text);
    if (source.length == 0) return text;
    TRY_OR(NULL, stripped, string_new(cx, source.length, source.is_wide, &units));
    for (size_t done = 0, size = chars_byte_size(source); done < size; done += PIECE) {
        memcpy(units + done, source.latin1 + done, MIN(size - done, (size_t)PIECE));
        CHECK_OR(NULL, context_poll(cx));
    }
    CompileError error;
    StripResult result = typescript_strip(source, units, &cx->safepoint, &error);
    if (result == STRIP_DONE) return stripped;
    if (error.failure != COMPILE_SYNTAX_ERROR) return FAIL(NULL, throw_compile_error(cx, &error));
    throw_coded(cx, INTRINSIC_SYNTAX_ERROR_PROTOTYPE,
                result == STRIP_UNSUPPORTED ? "ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX" : "ERR_INVALID_TYPESCRIPT_SYNTAX",
                "%s", error.message);
    return FAIL(NULL, syntax_error_show_line(cx, source, &(SourceOrigin){.name = name}, &error));
}

/* strip(code, name) */
static Value strip(Context *cx, Args args) {
    String *code, *name;
    TRY(code, args_string(cx, args, 0, "code"));
    TRY(name, args_string(cx, args, 1, "name"));
    return result_from_string(typescript_to_javascript(cx, code, name));
}

static const PropertySpec natives[] = {METHOD("strip", 2, strip)};

const Feature typescript_feature = {.name = "TypeScript", .is_safe = true, BINDINGS(BINDING("typescript", natives))};
