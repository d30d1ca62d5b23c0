/* native.h: functions written in C, and the constant tables that describe built-in objects.
 * src/builtins/boolean.c shows the pattern. */
#pragma once

#include "vm/object/object.h"
#include "vm/object/shortcuts.h"
#include "vm/realm/intrinsics.h"

/* The registers of a native function's frame: the callee, new.target and `this` lie just before `values`. */
typedef struct Args {
    const Value *values;
    uint32_t count;
} Args;

static inline Value args_get(Args args, uint32_t index) {
    return index < args.count ? args.values[index] : VALUE_UNDEFINED;
}
static inline Value args_this(Args args) { return args.values[-1]; }
/* Undefined unless it was called as a constructor. */
static inline Value args_new_target(Args args) { return args.values[-2]; }

typedef Value NativeCall(Context *cx, Args args);

/* Natives that call on, and that the interpreter carries out itself so as not to recurse in C. */
typedef enum { FORWARD_NONE, FORWARD_CALL, FORWARD_APPLY, FORWARD_RESUME } Forwarding;

typedef struct NativeSpec {
    NativeCall *call;
    const char *name; /* its `name` property */
    uint8_t length;
    bool is_constructor;
    uint8_t forwarding; /* Forwarding */
    uint8_t shortcut;   /* Shortcut */
    int32_t variant;    /* lets one C function serve several built-ins */
    /* For an iterator's `next`, from ITERATOR_NEXT: the next value, or a hole at the end, with no result object. */
    Value (*step)(Context *cx, Object *iterator);
} NativeSpec;

typedef struct NativeFunction {
    Object object;
    const NativeSpec *spec;
    uint32_t data_count;
    Value data[]; /* what a closure has captured */
} NativeFunction;

static inline NativeFunction *args_callee(Args args) { return (NativeFunction *)value_as_object(args.values[-3]); }
static inline int32_t args_variant(Args args) { return args_callee(args)->spec->variant; }
static inline Value args_data(Args args, uint32_t index) { return args_callee(args)->data[index]; }

/* A function of the current realm. `spec` is static. Neither fails. */
Object *native_new(Context *cx, const NativeSpec *spec);
Object *native_closure_new(Context *cx, const NativeSpec *spec, uint32_t data_count, const Value *data);
/* Whether `v` is a native function, of any realm, that `call` implements. */
static inline bool value_is_native(Value v, NativeCall *call) {
    return value_is_kind(v, KIND_NATIVE_FUNCTION) && ((NativeFunction *)value_as_object(v))->spec->call == call;
}
/* `this` if it is of that kind; otherwise a TypeError that names the method. */
Object *args_this_kind(Context *cx, Args args, CellKind kind);
/* Fails with "Constructor X requires 'new'". */
MUST_USE bool args_require_new(Context *cx, Args args);
/* `v` if it is callable; otherwise "v is not a function". */
Object *require_callable(Context *cx, Value v);

typedef enum { SPEC_METHOD, SPEC_ACCESSOR, SPEC_NUMBER, SPEC_STRING, SPEC_INTRINSIC, SPEC_COMPUTED } PropertySpecKind;

typedef struct PropertySpec {
    const char *name; /* "[Symbol.x]" stands for that symbol */
    PropertySpecKind kind;
    Attributes attributes;
    union {
        const NativeSpec *method;
        struct {
            const NativeSpec *getter, *setter; /* either may be NULL */
        };
        double number;
        const char *string;
        IntrinsicId intrinsic;
        Value (*compute)(Context *cx, const struct PropertySpec *spec); /* runs no script, and cannot fail */
    };
} PropertySpec;

/* clang-format off */
#define NATIVE(name_, length_, ...) (&(const NativeSpec){.name = name_, .length = length_, .call = __VA_ARGS__})
/* After the function, any more fields of NativeSpec: METHOD("min", 2, math_extreme, .variant = EXTREME_MIN). */
#define METHOD_WITH(attributes, name, length, ...) {name, SPEC_METHOD, attributes, {.method = NATIVE(name, length, __VA_ARGS__)}}
#define METHOD(name, length, ...) METHOD_WITH(ATTR_HIDDEN, name, length, __VA_ARGS__)
#define GETTER(name, ...) {name, SPEC_ACCESSOR, ATTR_CONFIGURABLE, {.getter = NATIVE("get " name, 0, __VA_ARGS__)}}
#define ACCESSOR(name, get, set) \
    {name, SPEC_ACCESSOR, ATTR_CONFIGURABLE, {.getter = NATIVE("get " name, 0, get), .setter = NATIVE("set " name, 1, set)}}
/* A getter and a setter that share a variant. */
#define ACCESSOR_OF(name, get, set, variant_) \
    { name, SPEC_ACCESSOR, ATTR_CONFIGURABLE, {.getter = NATIVE("get " name, 0, get, .variant = (variant_)), \
                                               .setter = NATIVE("set " name, 1, set, .variant = (variant_))} }
#define CONSTANT(name, value) {name, SPEC_NUMBER, ATTR_NONE, {.number = (value)}}
#define STRING_PROPERTY(name, text, attributes) {name, SPEC_STRING, attributes, {.string = (text)}}
#define TO_STRING_TAG(text) STRING_PROPERTY("[Symbol.toStringTag]", text, ATTR_CONFIGURABLE)
#define INTRINSIC_PROPERTY(name, id, attributes) {name, SPEC_INTRINSIC, attributes, {.intrinsic = (id)}}
#define CONSTRUCTOR_PROPERTY(id) INTRINSIC_PROPERTY("constructor", id, ATTR_HIDDEN)
#define PROTOTYPE_PROPERTY(id) INTRINSIC_PROPERTY("prototype", id, ATTR_NONE)
#define COMPUTED_PROPERTY(name, function, attributes) {name, SPEC_COMPUTED, attributes, {.compute = (function)}}
#define SPECIES_GETTER GETTER("[Symbol.species]", native_return_this)
/* The `next` of iterators of `kind`. Loops and built-ins call `step_` directly. */
#define ITERATOR_NEXT(kind, step_) METHOD("next", 0, native_iterator_next, .variant = (kind), .step = (step_))
#define PROPERTIES(table) .properties = (table), .property_count = COUNT_OF(table)
#define CONSTRUCTOR(name, length, ...) NATIVE(name, length, __VA_ARGS__, .is_constructor = true)
/* clang-format on */

NativeCall native_return_this, native_iterator_next;

struct IntrinsicSpec {
    const NativeSpec *function; /* NULL unless it is one; its length and name come before `properties` */
    IntrinsicId parent;
    /* KIND_ARRAY, or a Boolean, Number or String object (which holds false, 0 or ""); 0 for an ordinary object. */
    CellKind kind;
    const PropertySpec *properties;
    uint32_t property_count;
    void (*finish)(Context *cx, Object *object); /* optional; runs no script */
};

static inline Attributes property_spec_attributes(const PropertySpec *spec) {
    return spec->attributes | (spec->kind == SPEC_ACCESSOR ? ATTR_ACCESSOR : 0);
}
/* The value that `spec` describes, in the current realm: an Accessor for SPEC_ACCESSOR. */
Value property_spec_instantiate(Context *cx, const PropertySpec *spec);
/* Adds a table's properties to `o` at once, for objects that are no intrinsics. */
MUST_USE bool object_put_specs(Context *cx, Object *o, const PropertySpec *specs, size_t count);
