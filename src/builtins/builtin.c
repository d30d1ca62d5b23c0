#include "builtins/builtin.h"

Value this_primitive(Context *cx, Args args, CellKind wrapper_kind) {
    Value v = args_this(args);
    if (value_is_kind(v, wrapper_kind)) return ((PrimitiveObject *)value_as_object(v))->value;
    bool matches = wrapper_kind == KIND_STRING_OBJECT    ? value_is_string(v)
                   : wrapper_kind == KIND_NUMBER_OBJECT  ? value_is_number(v)
                   : wrapper_kind == KIND_BOOLEAN_OBJECT ? value_is_bool(v)
                   : wrapper_kind == KIND_SYMBOL_OBJECT  ? value_is_symbol(v)
                                                         : value_is_bigint(v);
    if (matches) return v;
    const char *type = kind_class_name(wrapper_kind);
    return throw_type_error(cx, "%s.prototype.%s requires that 'this' be a %s", type, args_callee(args)->spec->name,
                            type);
}
