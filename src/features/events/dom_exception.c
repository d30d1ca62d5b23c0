/* dom_exception.c: the outward form of DOMException, so that it is a plain global that loads nothing until one is made.
 * lib/internal/web/dom_exception.js does its work. */
#include "features/events/dom_exception.h"

static const char LIBRARY[] = "internal/web/dom_exception";

static Value construct(Context *cx, Args args) {
    CHECK(args_require_new(cx, args));
    return library_call(cx, LIBRARY, "construct", ARGS(args_new_target(args), args_get(args, 0), args_get(args, 1)));
}

static const ObjectSpec prototype_spec;

Value dom_exception_constructor(Context *cx, UNUSED const PropertySpec *spec) {
    return value_from_object(spec_constructor(cx, &prototype_spec));
}

/* clang-format off */
#define ATTRIBUTE(name, member) \
    {name, SPEC_ACCESSOR, ATTR_CONFIGURABLE | ATTR_ENUMERABLE, {.getter = LAZY_NATIVE("get " name, 0, lazy_call, LIBRARY, member)}}
#define CODE(name, value) {name, SPEC_NUMBER, ATTR_ENUMERABLE, {.number = (value)}}
#define LEGACY_CODES \
    CODE("INDEX_SIZE_ERR", 1), \
    CODE("DOMSTRING_SIZE_ERR", 2), \
    CODE("HIERARCHY_REQUEST_ERR", 3), \
    CODE("WRONG_DOCUMENT_ERR", 4), \
    CODE("INVALID_CHARACTER_ERR", 5), \
    CODE("NO_DATA_ALLOWED_ERR", 6), \
    CODE("NO_MODIFICATION_ALLOWED_ERR", 7), \
    CODE("NOT_FOUND_ERR", 8), \
    CODE("NOT_SUPPORTED_ERR", 9), \
    CODE("INUSE_ATTRIBUTE_ERR", 10), \
    CODE("INVALID_STATE_ERR", 11), \
    CODE("SYNTAX_ERR", 12), \
    CODE("INVALID_MODIFICATION_ERR", 13), \
    CODE("NAMESPACE_ERR", 14), \
    CODE("INVALID_ACCESS_ERR", 15), \
    CODE("VALIDATION_ERR", 16), \
    CODE("TYPE_MISMATCH_ERR", 17), \
    CODE("SECURITY_ERR", 18), \
    CODE("NETWORK_ERR", 19), \
    CODE("ABORT_ERR", 20), \
    CODE("URL_MISMATCH_ERR", 21), \
    CODE("QUOTA_EXCEEDED_ERR", 22), \
    CODE("TIMEOUT_ERR", 23), \
    CODE("INVALID_NODE_TYPE_ERR", 24), \
    CODE("DATA_CLONE_ERR", 25)
/* clang-format on */

static const PropertySpec statics[] = {LEGACY_CODES};
static const PropertySpec properties[] = {
    COMPUTED_PROPERTY("constructor", dom_exception_constructor, ATTR_HIDDEN),
    ATTRIBUTE("name", "getName"),
    ATTRIBUTE("message", "getMessage"),
    ATTRIBUTE("code", "getCode"),
    LEGACY_CODES,
    TO_STRING_TAG("DOMException"),
};

static const ObjectSpec prototype_spec = {OBJECT_SPEC(properties), STATICS(statics),
                                          .intrinsic_parent = INTRINSIC_ERROR_PROTOTYPE,
                                          .constructor = CONSTRUCTOR("DOMException", 0, construct)};
