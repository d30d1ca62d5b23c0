/* native.c: functions written in C, and the properties that tables describe. */
#include "vm/object/native.h"

#include "vm/exec/error.h"
#include "vm/object/iterator.h"
#include "vm/realm/realm.h"
#include "vm/value/convert.h"

Object *native_closure_new(Context *cx, const NativeSpec *spec, uint32_t data_count, const Value *data) {
    Shape *shape = realm_shape(cx, MEMO_FUNCTION_SHAPE, INTRINSIC_FUNCTION_PROTOTYPE, KIND_NATIVE_FUNCTION);
    NativeFunction *function = (NativeFunction *)object_alloc(cx, KIND_NATIVE_FUNCTION, shape,
                                                              sizeof *function + data_count * sizeof *data, 0);
    function->object.cell.flags = OBJECT_CALLABLE | (spec->is_constructor ? OBJECT_CONSTRUCTOR : 0);
    function->spec = spec;
    function->data_count = data_count;
    for (uint32_t i = 0; i < data_count; i++) function->data[i] = data[i];
    return &function->object;
}

Object *native_new(Context *cx, const NativeSpec *spec) { return native_closure_new(cx, spec, 0, NULL); }

Object *args_this_kind(Context *cx, Args args, CellKind kind) {
    if (LIKELY(value_is_kind(args_this(args), kind))) return value_as_object(args_this(args));
    const char *name = args_callee(args)->spec->name, *space = strchr(name, ' ');
    return FAIL(NULL,
                throw_type_error(cx, "Method %s%s.prototype.%s called on incompatible receiver %V", space ? "get " : "",
                                 kind_class_name(kind), space ? space + 1 : name, args_this(args)));
}

bool args_require_new(Context *cx, Args args) {
    return !value_is_undefined(args_new_target(args)) ||
           FAIL(false, throw_type_error(cx, "Constructor %s requires 'new'", args_callee(args)->spec->name));
}

Object *require_callable(Context *cx, Value v) {
    if (LIKELY(value_is_callable(v))) return value_as_object(v);
    String *type = typeof_name(value_typeof(v));
    bool shows_value = value_is_string(v) || !(value_is_cell(v) || value_is_undefined(v));
    return FAIL(NULL, shows_value ? throw_type_error(cx, "%S %Q is not a function", type, v)
                                  : throw_type_error(cx, "%S is not a function", type));
}

Value native_return_this(UNUSED Context *cx, Args args) { return args_this(args); }

Value native_iterator_next(Context *cx, Args args) {
    Object *iterator;
    Value value;
    TRY(iterator, args_this_kind(cx, args, (CellKind)args_variant(args)));
    TRY(value, args_callee(args)->spec->step(cx, iterator));
    return iterator_result_new(cx, value_is_hole(value) ? VALUE_UNDEFINED : value, value_is_hole(value));
}

Value property_spec_instantiate(Context *cx, const PropertySpec *spec) {
    switch (spec->kind) {
    case SPEC_METHOD: return value_from_object(native_new(cx, spec->method));
    case SPEC_ACCESSOR: {
        Object *getter = spec->getter ? native_new(cx, spec->getter) : NULL;
        Object *setter = spec->setter ? native_new(cx, spec->setter) : NULL;
        return value_from_internal(&accessor_new(cx, getter, setter)->cell);
    }
    case SPEC_NUMBER: return value_from_number(spec->number);
    case SPEC_STRING: return value_from_string(string_from_ascii(cx, spec->string));
    case SPEC_INTRINSIC: return value_from_object(intrinsic(cx, spec->intrinsic));
    case SPEC_COMPUTED: return spec->compute(cx, spec);
    }
    UNREACHABLE();
}

bool object_put_specs(Context *cx, Object *o, const PropertySpec *specs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const PropertySpec *spec = &specs[i]; /* an empty table may be NULL */
        PropertyKey key = key_from_ascii(cx, spec->name);
        CHECK_OR(false, object_put(cx, o, key, property_spec_instantiate(cx, spec), property_spec_attributes(spec)));
    }
    return true;
}
