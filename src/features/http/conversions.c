/* conversions.c: the Web IDL that the three classes need, and their URLs. */
#include "features/http/internal.h"
#include "features/url/url.h"

enum { BYTES_BETWEEN_POLLS = 1 << 16 };

Instance *args_this_instance(Context *cx, Args args, const ObjectSpec *type) {
    Instance *instance = value_as_instance(args_this(args), type);
    return instance ? instance : FAIL(NULL, throw_invalid_this(cx, type->constructor->name));
}

bool args_require(Context *cx, Args args, uint32_t count) {
    return args.count >= count ||
           FAIL(false, throw_coded_type_error(cx, "ERR_MISSING_ARGS", "%s: %d argument%s required, but only %d present",
                                              args_callee(args)->spec->name, (int)count, count == 1 ? "" : "s",
                                              (int)args.count));
}

bool dictionary_check(Context *cx, Value dictionary, const char *name) {
    return value_is_nullish(dictionary) || value_is_object(dictionary) ||
           FAIL(false, throw_invalid_type(cx, name, "object", dictionary));
}

Value dictionary_get(Context *cx, Value dictionary, const char *member) {
    return value_is_object(dictionary) ? object_get_named(cx, value_as_object(dictionary), member) : VALUE_UNDEFINED;
}

String *value_to_byte_string(Context *cx, Value v) {
    String *s;
    TRY_OR(NULL, s, value_to_string(cx, v));
    if (string_is_wide(s)) TRY_OR(NULL, s, string_from_chars(cx, string_chars(s)));
    if (!string_is_wide(s)) return s;
    return FAIL(NULL, throw_type_error(
                          cx, "Cannot convert argument to a ByteString because it has a character greater than 255"));
}

Maybe byte_string_is_all(Context *cx, const String *s, bool (*passes)(uint8_t byte)) {
    Chars text = string_chars(s);
    ASSERT(!text.is_wide);
    for (uint32_t i = 0; i < text.length; i++) {
        if (i % BYTES_BETWEEN_POLLS == 0) CHECK_OR(MAYBE_FAILED, context_poll(cx));
        if (!passes(text.latin1[i])) return MAYBE_NO;
    }
    return MAYBE_YES;
}

static bool is_token_byte(uint8_t byte) {
    return digit_value(byte) < 36 || (byte != 0 && strchr("-!#$%&'*+.^_`|~", byte));
}

Maybe byte_string_is_token(Context *cx, const String *s) {
    return string_length(s) == 0 ? MAYBE_NO : byte_string_is_all(cx, s, is_token_byte);
}

bool http_parse_url(Context *cx, String *text, Url *url) {
    Maybe is_url;
    TRY_OR(false, is_url, url_parse(cx, text, NULL, url));
    return is_url == MAYBE_YES ||
           FAIL(false, throw_coded_type_error(cx, "ERR_INVALID_URL", "Failed to parse URL from %S", text));
}

String *http_normalize_url(Context *cx, String *text) {
    Url url;
    return http_parse_url(cx, text, &url) ? url_serialize(cx, &url) : NULL;
}

void http_finish_prototype(Context *cx, Object *prototype) {
    static const LazySpec inspect = {
        {.name = "inspect", .length = 3, .call = lazy_call}, "internal/web/http/inspect", "inspectMessage"};
    Symbol *key = symbol_for(cx, string_from_ascii(cx, "nodejs.util.inspect.custom"));
    if (key)
        object_put(cx, prototype, key_from_symbol(key), value_from_object(native_new(cx, &inspect.native)),
                   ATTR_HIDDEN);
}
