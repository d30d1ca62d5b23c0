/* util.c: what util.inspect() and util.types need to know about values and scripts cannot find out. */
#include "host/library.h"

#include "vm/exec/promise.h"
#include "vm/exec/stack_trace.h"
#include "vm/heap/weak.h"
#include "vm/object/buffer.h"
#include "vm/object/collection.h"
#include "vm/object/proxy.h"

#include <unicode/uchar.h>

static Object *args_object(Args args) {
    ASSERT(value_is_object(args_get(args, 0)));
    return value_as_object(args.values[0]);
}

static Value kind_table(Context *cx, UNUSED const PropertySpec *spec) {
    Object *table = object_new(cx);
#define PUT_KIND(name, references, class_name) object_put_named(cx, table, #name, value_from_int(KIND_##name));
    OBJECT_KINDS(PUT_KIND)
#undef PUT_KIND
    return value_from_object(table);
}

/* -1 for a primitive. */
static Value util_kind_of(UNUSED Context *cx, Args args) {
    Value v = args_get(args, 0);
    return value_from_int(value_is_object(v) ? (int)object_kind(value_as_object(v)) : -1);
}

static Value util_class_name_of(Context *cx, Args args) {
    return result_from_string(object_constructor_name(cx, args_object(args)));
}

static Value util_typed_array_name(Context *cx, Args args) {
    Value v = args_get(args, 0);
    if (!value_is_kind(v, KIND_TYPED_ARRAY)) return VALUE_UNDEFINED;
    return value_from_ascii(cx, element_array_name(value_as_view(v)->type));
}

/* Undefined unless it is a boxed primitive. */
static Value util_primitive_of(UNUSED Context *cx, Args args) {
    Value v = args_get(args, 0);
    if (!value_is_object(v)) return VALUE_UNDEFINED;
    switch (object_kind(value_as_object(v))) {
    case KIND_BOOLEAN_OBJECT:
    case KIND_NUMBER_OBJECT:
    case KIND_STRING_OBJECT:
    case KIND_SYMBOL_OBJECT:
    case KIND_BIGINT_OBJECT: return ((PrimitiveObject *)value_as_object(v))->value;
    default: return VALUE_UNDEFINED;
    }
}

static Value util_function_traits(Context *cx, Args args) {
    Value v = args_get(args, 0);
    const FunctionCode *code =
        value_is_kind(v, KIND_FUNCTION) ? ((Function *)value_as_object(v))->script->function : NULL;
    Object *traits = object_new(cx);
    object_put_named(cx, traits, "isAsync", value_from_bool(code && code->is_async));
    object_put_named(cx, traits, "isGenerator", value_from_bool(code && code->is_generator));
    object_put_named(cx, traits, "isClass",
                     value_from_bool(code && (code->kind == FUNCTION_BASE_CONSTRUCTOR ||
                                              code->kind == FUNCTION_DERIVED_CONSTRUCTOR)));
    return value_from_object(traits);
}

static Value util_promise_parts(Context *cx, Args args) {
    static const char *const states[] = {"pending", "fulfilled", "rejected"};
    const Promise *promise = (Promise *)args_object(args);
    Value parts[] = {value_from_ascii(cx, states[promise->state]),
                     promise->state == PROMISE_PENDING ? VALUE_UNDEFINED : promise->result};
    return value_from_array(array_from_values(cx, parts, 2));
}

static Value util_proxy_parts(Context *cx, Args args) {
    const Proxy *proxy = (Proxy *)args_object(args);
    Value parts[] = {value_from_object_or_null(proxy->target), value_from_object_or_null(proxy->handler)};
    return value_from_array(array_from_values(cx, parts, 2));
}

/* The own keys of an array or typed array, which may be huge, without making a string for each element. */
static Array *keys_besides_elements(Context *cx, Object *o, KeyFilter filter) {
    Object *names = object_new_with_prototype(cx, NULL);
    if (object_kind(o) == KIND_ARRAY) object_add(cx, names, KEY(length), VALUE_NULL, ATTR_NONE);
    for (uint32_t i = 0; i < shape_slot_count(o->shape); i++) {
        PropertyKey key = shape_entry(o->shape, i)->key;
        Descriptor property;
        Maybe found;
        CHECK_OR(NULL, context_poll(cx));
        if (key_is_none(key) || key_is_index(key) || key_is_private(key)) continue;
        TRY_OR(NULL, found, object_get_own(cx, o, key, &property));
        if (found) CHECK_OR(NULL, object_put(cx, names, key, VALUE_NULL, property.enumerable ? ATTR_ALL : ATTR_NONE));
    }
    return object_own_keys(cx, names, filter);
}

/* namedKeys(o, withHidden, withIndices) */
static Value util_named_keys(Context *cx, Args args) {
    Object *o = args_object(args);
    KeyFilter filter = value_is_truthy(args_get(args, 1)) ? KEYS_ALL : KEYS_ALL | KEYS_ENUMERABLE;
    if (value_is_truthy(args_get(args, 2))) return result_from_array(object_own_keys(cx, o, filter));
    if (object_kind(o) == KIND_ARRAY || object_kind(o) == KIND_TYPED_ARRAY)
        return result_from_array(keys_besides_elements(cx, o, filter));
    Array *all, *named = array_new(cx, 0);
    TRY(all, object_own_keys(cx, o, filter));
    for (uint32_t i = 0; i < all->length; i++) {
        PropertyKey key;
        CHECK(context_poll(cx));
        TRY(key, value_to_key(cx, array_at(all, i)));
        if (!key_is_index(key)) CHECK(array_push(cx, named, array_at(all, i)));
    }
    return value_from_array(named);
}

typedef struct Preview {
    Array *items; /* keys, values or both in turn */
    IterationKind kind;
    double limit;
    size_t length;
} Preview;

static bool preview_add(Context *cx, Preview *preview, Value key, Value value) {
    if ((double)preview->length++ >= preview->limit) return context_poll(cx);
    if (preview->kind != ITERATE_VALUES) CHECK_OR(false, array_push(cx, preview->items, key));
    if (preview->kind != ITERATE_KEYS) CHECK_OR(false, array_push(cx, preview->items, value));
    return context_poll(cx);
}

/* entriesOf(o, limit): {items, length, hasPairs}, for a typed array (no items), a collection or its iterator. */
static Value util_entries_of(Context *cx, Args args) {
    Object *o = args_object(args);
    CellKind kind = object_kind(o);
    Preview preview = {array_new(cx, 0), kind == KIND_MAP || kind == KIND_WEAK_MAP ? ITERATE_ENTRIES : ITERATE_KEYS, 0,
                       0};
    CHECK(value_to_number(cx, args_get(args, 1), &preview.limit));
    Value key, value;
    if (kind == KIND_TYPED_ARRAY) {
        preview.length = view_length((BufferView *)o);
    } else if (kind == KIND_WEAK_MAP || kind == KIND_WEAK_SET) {
        for (uint32_t cursor = 0; weak_table_next((WeakTable *)o, &cursor, &key, &value);)
            CHECK(preview_add(cx, &preview, key, value));
    } else if (kind == KIND_MAP || kind == KIND_SET) {
        for (CollectionCursor cursor = {0};
             (double)preview.length < preview.limit && collection_next((Collection *)o, &cursor, &key, &value);)
            CHECK(preview_add(cx, &preview, key, value));
        preview.length = ((Collection *)o)->count;
    } else {
        const CollectionIterator *iterator = (CollectionIterator *)o;
        preview.kind = iterator->kind;
        for (CollectionCursor cursor = iterator->cursor;
             iterator->collection && collection_next(iterator->collection, &cursor, &key, &value);)
            CHECK(preview_add(cx, &preview, key, value));
    }
    Object *result = object_new(cx);
    object_put_named(cx, result, "items", value_from_array(preview.items));
    object_put_named(cx, result, "length", value_from_int64((int64_t)preview.length));
    object_put_named(cx, result, "hasPairs", value_from_bool(preview.kind == ITERATE_ENTRIES));
    return value_from_object(result);
}

static int code_point_width(UChar32 c) {
    enum { SOFT_HYPHEN = 0xAD };
    if (c < 0x7F) return c >= ' ';
    bool is_mark = U_GET_GC_MASK(c) & (U_GC_CC_MASK | U_GC_CF_MASK | U_GC_ME_MASK | U_GC_MN_MASK);
    if ((is_mark && c != SOFT_HYPHEN) || u_hasBinaryProperty(c, UCHAR_EMOJI_MODIFIER)) return 0;
    int width = u_getIntPropertyValue(c, UCHAR_EAST_ASIAN_WIDTH);
    return width == U_EA_FULLWIDTH || width == U_EA_WIDE || u_hasBinaryProperty(c, UCHAR_EMOJI_PRESENTATION) ? 2 : 1;
}

static Value util_string_width(Context *cx, Args args) {
    String *s;
    TRY(s, value_to_string(cx, args_get(args, 0)));
    int32_t width = 0;
    for (uint32_t i = 0; i < string_length(s);) {
        CHECK(context_poll(cx));
        width += code_point_width((UChar32)chars_next_code_point(string_chars(s), &i));
    }
    return value_from_int(width);
}

/* Where the stack of an error begins, as source_excerpt() shows it; or undefined. */
static Value util_excerpt_at_top(Context *cx, Args args) {
    CallSite site;
    if (!stack_trace_top(cx, args_object(args), &site)) return VALUE_UNDEFINED;
    return result_from_string(script_excerpt(cx, site.script, site.pc));
}

/* callSites(count), as util.getCallSites() gives them. */
static Value util_call_sites(Context *cx, Args args) {
    Array *sites = array_new(cx, 0);
    for (const Frame *frame = cx->frame; frame && (int32_t)sites->length < value_as_int(args_get(args, 0));
         frame = frame->caller) {
        if (!frame->script || frame->script->source->is_hidden) continue;
        CallSite site = {.callee = frame->registers[REG_CALLEE], .script = frame->script, .pc = frame_pc(frame)};
        SourceLocation place = call_site_location(&site);
        String *name;
        TRY(name, call_site_function_name(cx, &site));
        Object *entry = object_new(cx);
        object_put_named(cx, entry, "functionName", value_from_string(name));
        object_put_named(cx, entry, "scriptId",
                         value_from_string(string_format(cx, "%d", (int)frame->script->source->id)));
        object_put_named(cx, entry, "scriptName", value_from_string(frame->script->source->name));
        object_put_named(cx, entry, "lineNumber", value_from_int64(place.line));
        object_put_named(cx, entry, "columnNumber", value_from_int64(place.column));
        CHECK(array_push(cx, sites, value_from_object(entry)));
    }
    return value_from_array(sites);
}

static Value util_memory_cap(Context *cx, UNUSED Args args) { return value_from_number((double)cx->heap.cap); }

static const PropertySpec util_properties[] = {
    METHOD("callSites", 1, util_call_sites),
    COMPUTED_PROPERTY("Kind", kind_table, ATTR_ALL),
    METHOD("classNameOf", 1, util_class_name_of),
    METHOD("entriesOf", 2, util_entries_of),
    METHOD("excerptAtTop", 1, util_excerpt_at_top),
    METHOD("functionTraits", 1, util_function_traits),
    METHOD("kindOf", 1, util_kind_of),
    METHOD("memoryCap", 0, util_memory_cap),
    METHOD("namedKeys", 3, util_named_keys),
    METHOD("primitiveOf", 1, util_primitive_of),
    METHOD("promiseParts", 1, util_promise_parts),
    METHOD("proxyParts", 1, util_proxy_parts),
    METHOD("stringWidth", 1, util_string_width),
    METHOD("typedArrayName", 1, util_typed_array_name),
};

const Feature utilities_feature = {
    .name = "utilities",
    .is_safe = true,
    MODULES(LIBRARY_MODULE("assert"), LIBRARY_MODULE("assert/strict"), LIBRARY_MODULE("events"), LIBRARY_MODULE("path"),
            LIBRARY_MODULE("path/posix"), LIBRARY_MODULE("path/win32"), LIBRARY_MODULE("sys"), LIBRARY_MODULE("util"),
            LIBRARY_MODULE("util/types"), LIBRARY_MODULE("v8"),
            /* These let themselves be imported, and refuse to be used. */
            LIBRARY_MODULE("child_process"), LIBRARY_MODULE("cluster"), LIBRARY_MODULE("dgram"), LIBRARY_MODULE("dns"),
            LIBRARY_MODULE("dns/promises"), LIBRARY_MODULE("domain"), LIBRARY_MODULE("http2"),
            LIBRARY_MODULE("inspector"), LIBRARY_MODULE("inspector/promises"), LIBRARY_MODULE("net"),
            LIBRARY_MODULE("tls")),
    BINDINGS(BINDING("util", util_properties)),
};
