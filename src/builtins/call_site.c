/* call_site.c: the objects that Error.prepareStackTrace gets. https://v8.dev/docs/stack-trace-api */
#include "builtins/builtin.h"
#include "vm/exec/stack_trace.h"

typedef enum {
    SITE_THIS,
    SITE_FUNCTION,
    SITE_TYPE_NAME,
    SITE_FUNCTION_NAME,
    SITE_METHOD_NAME,
    SITE_FILE_NAME,
    SITE_LINE,
    SITE_COLUMN,
    SITE_EVAL_ORIGIN,
    SITE_PROMISE_INDEX,
    SITE_IS_TOP_LEVEL,
    SITE_IS_EVAL,
    SITE_IS_NATIVE,
    SITE_IS_CONSTRUCTOR,
    SITE_IS_ASYNC,
    SITE_IS_PROMISE_ALL,
    SITE_TEXT,
} SiteQuery;

static Value name_or_null(const String *name) {
    return name && string_length(name) == 0 ? VALUE_NULL : result_from_string(name);
}

static bool site_is_eval(const CallSite *site) {
    return site->script && (site->script->source->introduction == INTRODUCED_BY_EVAL ||
                            site->script->source->introduction == INTRODUCED_BY_FUNCTION);
}

/* The function's name, if the receiver has the function under that name. */
static Value method_name(Context *cx, const CallSite *site) {
    if (!value_is_object(site->receiver)) return VALUE_NULL;
    String *name;
    PropertyKey key;
    TRY(name, call_site_function_name(cx, site));
    TRY(key, key_from_string(cx, name));
    return value_is(object_peek(cx, value_as_object(site->receiver), key), site->callee) ? name_or_null(name)
                                                                                         : VALUE_NULL;
}

static Value eval_origin(Context *cx, const Source *source) {
    if (!source->introducer) return value_from_string(source->name);
    CallSite caller = {.callee = VALUE_UNDEFINED,
                       .receiver = VALUE_UNDEFINED,
                       .script = source->introducer,
                       .pc = source->introducer_pc};
    SourceLocation location = call_site_location(&caller);
    StringBuilder builder = {.cx = cx};
    builder_format(&builder, "eval at <anonymous> (%S:%d:%d)", caller.script->source->name, location.line,
                   location.column);
    return result_from_string(builder_finish(&builder));
}

static Value call_site_query(Context *cx, Args args) {
    CallSite site;
    CHECK(call_site_from_value(cx, args_this(args), &site));
    bool is_sloppy = site.script && !site.script->is_strict;
    StringBuilder builder = {.cx = cx};
    switch ((SiteQuery)args_variant(args)) {
    case SITE_THIS: return is_sloppy && !value_is_hole(site.receiver) ? site.receiver : VALUE_UNDEFINED;
    case SITE_FUNCTION: return is_sloppy ? site.callee : VALUE_UNDEFINED;
    case SITE_TYPE_NAME: return name_or_null(call_site_type_name(cx, &site));
    case SITE_FUNCTION_NAME: return name_or_null(call_site_function_name(cx, &site));
    case SITE_METHOD_NAME: return method_name(cx, &site);
    case SITE_FILE_NAME:
        if (!site.script) return VALUE_NULL;
        return site_is_eval(&site) ? VALUE_UNDEFINED : value_from_string(site.script->source->name);
    case SITE_LINE: return site.script ? value_from_int(call_site_location(&site).line) : VALUE_NULL;
    case SITE_COLUMN: return site.script ? value_from_int(call_site_location(&site).column) : VALUE_NULL;
    case SITE_EVAL_ORIGIN: return site_is_eval(&site) ? eval_origin(cx, site.script->source) : VALUE_UNDEFINED;
    case SITE_IS_TOP_LEVEL: return value_from_bool(call_site_is_top_level(&site));
    case SITE_IS_EVAL: return value_from_bool(site_is_eval(&site));
    case SITE_IS_NATIVE: return value_from_bool(!site.script);
    case SITE_IS_CONSTRUCTOR: return value_from_bool(site.is_construct);
    case SITE_IS_ASYNC: return value_from_bool(site.is_async);
    /* A trace does not go on through Promise.all(). */
    case SITE_IS_PROMISE_ALL: return VALUE_FALSE;
    case SITE_PROMISE_INDEX: return VALUE_NULL;
    case SITE_TEXT: builder_append_call_site(&builder, &site); return result_from_string(builder_finish(&builder));
    }
    UNREACHABLE();
}

#define QUERY(name, query) METHOD(name, 0, call_site_query, .variant = (query))

static const PropertySpec call_site_methods[] = {
    QUERY("getColumnNumber", SITE_COLUMN),
    QUERY("getEvalOrigin", SITE_EVAL_ORIGIN),
    QUERY("getFileName", SITE_FILE_NAME),
    QUERY("getFunction", SITE_FUNCTION),
    QUERY("getFunctionName", SITE_FUNCTION_NAME),
    QUERY("getLineNumber", SITE_LINE),
    QUERY("getMethodName", SITE_METHOD_NAME),
    QUERY("getPromiseIndex", SITE_PROMISE_INDEX),
    QUERY("getScriptNameOrSourceURL", SITE_FILE_NAME),
    QUERY("getThis", SITE_THIS),
    QUERY("getTypeName", SITE_TYPE_NAME),
    QUERY("isAsync", SITE_IS_ASYNC),
    QUERY("isConstructor", SITE_IS_CONSTRUCTOR),
    QUERY("isEval", SITE_IS_EVAL),
    QUERY("isNative", SITE_IS_NATIVE),
    QUERY("isPromiseAll", SITE_IS_PROMISE_ALL),
    QUERY("isToplevel", SITE_IS_TOP_LEVEL),
    QUERY("toString", SITE_TEXT),
};

const IntrinsicSpec call_site_prototype_spec = {PROPERTIES(call_site_methods)};
