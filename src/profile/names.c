#include "profile/names.h"

#include "vm/heap/wrapper.h"
#include "vm/realm/realm.h"

/* A hole if there is no such data property. It may be VALUE_LAZY. */
static Value own_slot(const Object *o, PropertyKey key) {
    int32_t slot = shape_find(o->shape, key);
    return slot == SLOT_NOT_FOUND || (shape_entry(o->shape, slot)->attributes & ATTR_ACCESSOR) ? VALUE_HOLE
                                                                                               : o->slots[slot];
}

Chars name_of_code(const FunctionCode *function) {
    const Name *name = function->name ? function->name : function->display_name;
    return name ? name->chars : chars_from_ascii(function->kind == FUNCTION_INITIALIZER ? "<initializer>" : "");
}

Chars name_of_function(const Object *function) {
    Value name = own_slot(function, KEY(name));
    if (value_is_string(name) && string_is_flat(value_as_string(name)) && string_length(value_as_string(name)) != 0)
        return string_chars(value_as_string(name));
    if (object_kind(function) == KIND_FUNCTION) return name_of_code(((const Function *)function)->script->function);
    return chars_from_ascii(
        object_kind(function) == KIND_NATIVE_FUNCTION ? ((const NativeFunction *)function)->spec->name : "");
}

static Chars name_of_constructor(const Object *prototype) {
    Value constructor = own_slot(prototype, KEY(constructor));
    if (value_is_callable(constructor)) return name_of_function(value_as_object(constructor));
    const NativeSpec *spec = value_is(constructor, VALUE_LAZY)
                                 ? intrinsic_peek_constructor(prototype, shape_find(prototype->shape, KEY(constructor)))
                                 : NULL;
    return chars_from_ascii(spec ? spec->name : "");
}

Chars name_of_class(const Object *o) {
    enum { MAX_DEPTH = 8 };
    if (!object_realm(o)) return chars_from_ascii("system / SymbolRegistry"); /* the one object without a realm */
    if (o == object_realm(o)->global) return chars_from_ascii("global");
    if (o == object_realm(o)->lexicals) return chars_from_ascii("system / Context");
    if (object_kind(o) == KIND_ASYNC_CALL) return chars_from_ascii("(async call)");
    const Object *prototype = o->shape->prototype;
    /* The root of a chain says only "Object". */
    for (unsigned depth = 0; depth < MAX_DEPTH && prototype && prototype->shape->prototype; depth++) {
        Chars name = name_of_constructor(prototype);
        if (name.length != 0) return name;
        if (object_kind(o) != KIND_OBJECT) break;
        prototype = prototype->shape->prototype;
    }
    if (prototype && !prototype->shape->prototype && object_kind(o) == KIND_OBJECT &&
        name_of_constructor(prototype).length != 0)
        return name_of_constructor(prototype);
    return chars_from_ascii(object_kind(o) == KIND_WRAPPER ? ((const Wrapper *)o)->type->name
                                                           : kind_class_name(object_kind(o)));
}

Chars name_of_source(const Source *source) {
    return source->unit->source_url ? source->unit->source_url->chars : string_chars(source->name);
}

SourceLocation place_of_script(const Script *script) {
    const FunctionCode *function = script->function;
    return source_location(script->source, function->parent ? MAX(function->parameters_start, function->start) : 0);
}
