/* url.c: the URL class, and the feature that also gives URLSearchParams, URLPattern, node:url and node:querystring.
 *
 * A URL object holds its serialisation, and where each part lies in that. Its `searchParams` is written in JavaScript,
 * and does not rewrite the serialisation at each change, which would take quadratic time: see FIELD_SEARCH. */
#include "features/url/parser.h"
#include "host/library.h"

#define PARAMS_MODULE "internal/web/url"

enum {
    FIELD_HREF,
    FIELD_PARAMS, /* undefined until it is asked for */
    /* Undefined while FIELD_HREF has the query. After `searchParams` has changed it, null until it is next read, and
     * then a string: empty, or "?" and the query. */
    FIELD_SEARCH,
    FIELD_LAYOUT, /* the words of a UrlLayout, as ints */
    LAYOUT_WORDS = sizeof(UrlLayout) / sizeof(int32_t),
    FIELD_COUNT = FIELD_LAYOUT + LAYOUT_WORDS,
};

static const ObjectSpec url_spec;

static String *href_of(const Instance *object) { return value_as_string(object->fields[FIELD_HREF]); }

static UrlLayout layout_of(const Instance *object) {
    int32_t words[LAYOUT_WORDS];
    for (unsigned i = 0; i < LAYOUT_WORDS; i++) words[i] = value_as_int(object->fields[FIELD_LAYOUT + i]);
    UrlLayout layout;
    memcpy(&layout, words, sizeof layout);
    return layout;
}

/* Its query may be out of date. */
static Url record_of(const Instance *object) {
    UrlLayout layout = layout_of(object);
    Url url;
    url_unpack(href_of(object), &layout, &url);
    return url;
}

static void store_packed(Context *cx, Instance *object, String *href, const UrlLayout *layout) {
    int32_t words[LAYOUT_WORDS];
    memcpy(words, layout, sizeof *layout);
    for (unsigned i = 0; i < LAYOUT_WORDS; i++) object->fields[FIELD_LAYOUT + i] = value_from_int(words[i]);
    instance_set(cx, object, FIELD_HREF, value_from_string(href));
}

static bool store_record(Context *cx, Instance *object, const Url *url) {
    UrlLayout layout;
    String *href;
    TRY_OR(false, href, url_pack(cx, url, &layout));
    store_packed(cx, object, href, &layout);
    return true;
}

static Object *object_with_prototype(Context *cx, const Url *url, Object *prototype) {
    Instance *object = instance_new(cx, &url_spec, prototype, FIELD_COUNT);
    return store_record(cx, object, url) ? &object->object : NULL;
}

Object *url_object_new(Context *cx, const Url *url) { return object_with_prototype(cx, url, NULL); }

/* ---- Parsing ---- */

static Maybe parse_with_base(Context *cx, String *input, String *base, Url *url) {
    Url base_url;
    Maybe has_valid_base = base ? url_parse(cx, base, NULL, &base_url) : MAYBE_YES;
    return has_valid_base == MAYBE_YES ? url_parse(cx, input, base ? &base_url : NULL, url) : has_valid_base;
}

bool url_parse_or_throw(Context *cx, String *input, String *base, Url *url) {
    Maybe is_valid = parse_with_base(cx, input, base, url);
    if (is_valid != MAYBE_NO) return is_valid == MAYBE_YES;
    Object *error;
    TRY_OR(false, error,
           error_new(cx, intrinsic(cx, INTRINSIC_TYPE_ERROR_PROTOTYPE), string_from_ascii(cx, "Invalid URL"), NULL));
    object_put_named(cx, error, "code", value_from_ascii(cx, "ERR_INVALID_URL"));
    object_put_named(cx, error, "input", value_from_string(input));
    if (base) object_put_named(cx, error, "base", value_from_string(base));
    return FAIL(false, throw_value(cx, value_from_object(error)));
}

/* Leaves `*base` NULL if there is none. */
static bool read_arguments(Context *cx, Args args, String **input, String **base) {
    if (args.count == 0)
        return FAIL(false, throw_coded_type_error(cx, "ERR_MISSING_ARGS", "The \"url\" argument must be specified"));
    TRY_OR(false, *input, value_to_string(cx, args.values[0]));
    *base = NULL;
    if (!value_is_undefined(args_get(args, 1))) TRY_OR(false, *base, value_to_string(cx, args.values[1]));
    return true;
}

static Value url_construct(Context *cx, Args args) {
    String *input, *base;
    Object *prototype;
    Url url;
    CHECK(args_require_new(cx, args));
    CHECK(read_arguments(cx, args, &input, &base));
    TRY(prototype, spec_prototype_for(cx, args_new_target(args), &url_spec));
    CHECK(url_parse_or_throw(cx, input, base, &url));
    return result_from_object(object_with_prototype(cx, &url, prototype));
}

/* URL.parse() if the variant says to make the object, and otherwise URL.canParse(). */
static Value url_try_parse(Context *cx, Args args) {
    String *input, *base;
    Maybe is_valid;
    Url url;
    CHECK(read_arguments(cx, args, &input, &base));
    TRY(is_valid, parse_with_base(cx, input, base, &url));
    if (!args_variant(args)) return result_from_maybe(is_valid);
    return is_valid == MAYBE_YES ? result_from_object(url_object_new(cx, &url)) : VALUE_NULL;
}

/* ---- Reading ---- */

static Instance *require_url(Context *cx, Value v) {
    Instance *object = value_as_instance(v, &url_spec);
    return object ? object : FAIL(NULL, throw_invalid_this(cx, "URL"));
}

/* Brings FIELD_SEARCH up to date, for an object whose `searchParams` has changed its query. */
static String *changed_search(Context *cx, Instance *object) {
    if (value_is_null(object->fields[FIELD_SEARCH])) {
        Value search;
        TRY_OR(NULL, search, library_call(cx, PARAMS_MODULE, "searchOf", 1, &object->fields[FIELD_PARAMS]));
        if (!value_is_string(search)) return FAIL(NULL, throw_invalid_type(cx, "search", "string", search));
        instance_set(cx, object, FIELD_SEARCH, search);
    }
    return value_as_string(object->fields[FIELD_SEARCH]);
}

static bool has_changed_search(const Instance *object) { return !value_is_undefined(object->fields[FIELD_SEARCH]); }

static Value url_get_href(Context *cx, Args args) {
    Instance *object;
    TRY(object, require_url(cx, args_this(args)));
    if (!has_changed_search(object)) return object->fields[FIELD_HREF];
    String *search, *head, *hash;
    TRY(search, changed_search(cx, object));
    UrlLayout layout = layout_of(object);
    TRY(head, string_slice(cx, href_of(object), 0, layout.search_start));
    TRY(hash, string_slice(cx, href_of(object), layout.hash_start, string_length(href_of(object))));
    TRY(head, string_concat(cx, head, search));
    return result_from_string(string_concat(cx, head, hash));
}

static Value url_get_origin(Context *cx, Args args) {
    Instance *object;
    TRY(object, require_url(cx, args_this(args)));
    Url url = record_of(object);
    return result_from_string(url_origin(cx, &url));
}

/* Empty, if `start` is not before `end`. */
static Value slice(Context *cx, const Instance *object, uint32_t start, uint32_t end) {
    return result_from_string(string_slice(cx, href_of(object), MIN(start, end), end));
}

/* A lone "?" or "#" reads as nothing. */
static Value slice_with_mark(Context *cx, const Instance *object, uint32_t start, uint32_t end) {
    return slice(cx, object, end - start > 1 ? start : end, end);
}

static Value url_get_part(Context *cx, Args args) {
    Instance *object;
    TRY(object, require_url(cx, args_this(args)));
    UrlLayout at = layout_of(object);
    uint32_t port_end = at.port == URL_NO_PORT ? at.host_end : at.path_start;
    switch ((UrlPart)args_variant(args)) {
    case PART_PROTOCOL: return slice(cx, object, 0, at.protocol_end);
    case PART_USERNAME: return slice(cx, object, at.protocol_end + 2, at.username_end);
    case PART_PASSWORD: return slice(cx, object, at.username_end + 1, at.host_start - 1);
    case PART_HOST: return slice(cx, object, at.host_start, port_end);
    case PART_HOSTNAME: return slice(cx, object, at.host_start, at.host_end);
    case PART_PORT: return slice(cx, object, at.host_end + 1, port_end);
    case PART_PATHNAME: return slice(cx, object, at.path_start, at.search_start);
    case PART_SEARCH:
        if (has_changed_search(object)) return result_from_string(changed_search(cx, object));
        return slice_with_mark(cx, object, at.search_start, at.hash_start);
    case PART_HASH: return slice_with_mark(cx, object, at.hash_start, string_length(href_of(object)));
    }
    UNREACHABLE();
}

/* Makes its `searchParams`, or has that read the query of `url`. */
static Value attach_params(Context *cx, Instance *object, const Url *url) {
    String *query;
    Value params;
    TRY(query, string_from_chars(cx, url->query));
    const Value arguments[] = {value_from_object(&object->object), value_from_string(query),
                               object->fields[FIELD_PARAMS]};
    TRY(params, library_call(cx, PARAMS_MODULE, "attachParams", COUNT_OF(arguments), arguments));
    instance_set(cx, object, FIELD_PARAMS, params);
    return params;
}

static Value url_get_params(Context *cx, Args args) {
    Instance *object;
    TRY(object, require_url(cx, args_this(args)));
    if (!value_is_undefined(object->fields[FIELD_PARAMS])) return object->fields[FIELD_PARAMS];
    Url url = record_of(object);
    return attach_params(cx, object, &url);
}

/* ---- Writing ---- */

/* Nothing can fail once `searchParams` has changed, so a timeout leaves the two in agreement. */
static Value store_with_new_query(Context *cx, Instance *object, const Url *url) {
    UrlLayout layout;
    String *href;
    TRY(href, url_pack(cx, url, &layout));
    if (!value_is_undefined(object->fields[FIELD_PARAMS])) CHECK(attach_params(cx, object, url));
    store_packed(cx, object, href, &layout);
    object->fields[FIELD_SEARCH] = VALUE_UNDEFINED;
    return VALUE_UNDEFINED;
}

static Value url_set_href(Context *cx, Args args) {
    Instance *object;
    String *input;
    Url url;
    TRY(object, require_url(cx, args_this(args)));
    TRY(input, value_to_string(cx, args_get(args, 0)));
    CHECK(url_parse_or_throw(cx, input, NULL, &url));
    return store_with_new_query(cx, object, &url);
}

static Value url_assign_part(Context *cx, Args args) {
    Instance *object;
    String *value;
    TRY(object, require_url(cx, args_this(args)));
    TRY(value, value_to_string(cx, args_get(args, 0)));
    UrlPart part = (UrlPart)args_variant(args);
    Url url = record_of(object);
    CHECK(url_set_part(cx, &url, part, value));
    if (part == PART_SEARCH) return store_with_new_query(cx, object, &url);
    return result_from_success(store_record(cx, object, &url));
}

/* setSearch(url, search): gives FIELD_SEARCH a string, or null. */
static Value binding_set_search(Context *cx, Args args) {
    Instance *object;
    TRY(object, require_url(cx, args_get(args, 0)));
    instance_set(cx, object, FIELD_SEARCH, value_is_string(args_get(args, 1)) ? args.values[1] : VALUE_NULL);
    return VALUE_UNDEFINED;
}

/* ---- The class ---- */

COMPUTE(make_url_class, value_from_object(spec_constructor(cx, &url_spec)))

static void add_inspector(Context *cx, Object *prototype) {
    static const LazySpec inspector = {
        {.name = "[nodejs.util.inspect.custom]", .length = 2, .call = lazy_call}, PARAMS_MODULE, "inspectURL"};
    Symbol *symbol = symbol_for(cx, string_from_ascii(cx, "nodejs.util.inspect.custom"));
    if (symbol)
        object_put(cx, prototype, key_from_symbol(symbol), value_from_object(native_new(cx, &inspector.native)),
                   ATTR_HIDDEN);
}

/* clang-format off */
#define ATTRIBUTE(name, ...) {name, SPEC_ACCESSOR, ATTR_CONFIGURABLE | ATTR_ENUMERABLE, {__VA_ARGS__}}
#define PART(name, part) \
    ATTRIBUTE(name, .getter = NATIVE("get " name, 0, url_get_part, .variant = (part)), \
                    .setter = NATIVE("set " name, 1, url_assign_part, .variant = (part)))
/* clang-format on */

static const PropertySpec url_properties[] = {
    COMPUTED_PROPERTY("constructor", make_url_class, ATTR_HIDDEN),
    ENUMERABLE_METHOD("toString", 0, url_get_href),
    ATTRIBUTE("href", .getter = NATIVE("get href", 0, url_get_href), .setter = NATIVE("set href", 1, url_set_href)),
    ATTRIBUTE("origin", .getter = NATIVE("get origin", 0, url_get_origin)),
    PART("protocol", PART_PROTOCOL),
    PART("username", PART_USERNAME),
    PART("password", PART_PASSWORD),
    PART("host", PART_HOST),
    PART("hostname", PART_HOSTNAME),
    PART("port", PART_PORT),
    PART("pathname", PART_PATHNAME),
    PART("search", PART_SEARCH),
    ATTRIBUTE("searchParams", .getter = NATIVE("get searchParams", 0, url_get_params)),
    PART("hash", PART_HASH),
    ENUMERABLE_METHOD("toJSON", 0, url_get_href),
    TO_STRING_TAG("URL"),
};
static const PropertySpec url_statics[] = {
    ENUMERABLE_METHOD("canParse", 1, url_try_parse, .variant = false),
    ENUMERABLE_METHOD("parse", 1, url_try_parse, .variant = true),
    LAZY_VALUE("createObjectURL", "internal/web/http/blob_urls", ATTR_ENUMERABLE),
    LAZY_VALUE("revokeObjectURL", "internal/web/http/blob_urls", ATTR_ENUMERABLE),
};
static const ObjectSpec url_spec = {OBJECT_SPEC(url_properties), STATICS(url_statics),
                                    .constructor = CONSTRUCTOR("URL", 1, url_construct), .finish = add_inspector};

/* ---- binding('url') ---- */

static Value result_from_utf8(Context *cx, Chars text) {
    if (url_has_failed(cx)) return VALUE_EXCEPTION;
    return result_from_string(string_from_utf8(cx, (const char *)text.latin1, text.length));
}

static bool args_text(Context *cx, Args args, Chars *text) {
    String *s;
    TRY_OR(false, s, args_string(cx, args, 0, "text"));
    *text = text_of_string(cx, s);
    return !url_has_failed(cx);
}

/* escape(text, set) */
static Value binding_escape(Context *cx, Args args) {
    Chars text;
    int32_t set;
    CHECK(value_to_int32(cx, args_get(args, 1), &set));
    CHECK(args_text(cx, args, &text));
    return result_from_utf8(cx, text_escape(cx, text, (EscapeSet)((uint32_t)set % ESCAPE_SET_COUNT)));
}

/* unescape(text): with U+FFFD for what is not UTF-8. */
static Value binding_unescape(Context *cx, Args args) {
    Chars text;
    CHECK(args_text(cx, args, &text));
    return result_from_utf8(cx, text_unescape(cx, text, false));
}

/* parseForm(text): the [name, value] pairs of application/x-www-form-urlencoded. */
static Value binding_parse_form(Context *cx, Args args) {
    Chars text;
    CHECK(args_text(cx, args, &text));
    Array *pairs = array_new(cx, 0);
    for (uint32_t start = 0, end; start < text.length; start = end + 1) {
        end = start + text_find(cx, text_from(text, start), '&');
        if (end == start) continue;
        Chars pair = chars_slice(text, start, end);
        uint32_t equals = text_find(cx, pair, '=');
        Value parts[2];
        TRY(parts[0], result_from_utf8(cx, text_unescape(cx, text_until(pair, equals), true)));
        TRY(parts[1], result_from_utf8(cx, text_unescape(cx, text_from(pair, MIN(equals + 1, pair.length)), true)));
        CHECK(array_push(cx, pairs, value_from_array(array_from_values(cx, parts, COUNT_OF(parts)))));
    }
    return value_from_array(pairs);
}

/* The variant is a DomainMapping. Empty if it is no host. */
static Value binding_map_domain(Context *cx, Args args) {
    Chars text, host;
    CHECK(args_text(cx, args, &text));
    bool is_valid = url_parse_host(cx, text, true, &host);
    if (is_valid && args_variant(args) == DOMAIN_TO_UNICODE) url_map_domain(cx, host, DOMAIN_TO_UNICODE, &host);
    return result_from_utf8(cx, is_valid ? host : NO_TEXT);
}

static const PropertySpec natives[] = {
    COMPUTED_PROPERTY("URL", make_url_class, ATTR_ALL),
    METHOD("domainToASCII", 1, binding_map_domain, .variant = DOMAIN_TO_ASCII),
    METHOD("domainToUnicode", 1, binding_map_domain, .variant = DOMAIN_TO_UNICODE),
    METHOD("escape", 2, binding_escape),
    METHOD("parseForm", 1, binding_parse_form),
    METHOD("setSearch", 2, binding_set_search),
    METHOD("unescape", 1, binding_unescape),
};

static const PropertySpec globals[] = {
    COMPUTED_PROPERTY("URL", make_url_class, ATTR_HIDDEN),
    LAZY_VALUE("URLSearchParams", PARAMS_MODULE, ATTR_NONE),
    LAZY_VALUE("URLPattern", "internal/web/url/pattern", ATTR_NONE),
};

const Feature url_feature = {
    .name = "URLs",
    .is_safe = true,
    .grants = GRANT_WEB,
    GLOBALS(globals),
    MODULES(LIBRARY_MODULE("url"), LIBRARY_MODULE("punycode"), LIBRARY_MODULE("querystring")),
    BINDINGS(BINDING("url", natives)),
};
