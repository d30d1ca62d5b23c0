/* function.c: making function objects, and their names and text. */
#include "vm/object/function.h"

#include "vm/exec/error.h"
#include "vm/exec/eval.h"
#include "vm/exec/script.h"
#include "vm/object/array.h"
#include "vm/object/proxy.h"
#include "vm/realm/realm.h"
#include "vm/value/convert.h"

static unsigned function_flavour(bool is_async, bool is_generator) { return is_async * 2u + is_generator; }

static const IntrinsicId flavour_prototypes[] = {INTRINSIC_FUNCTION_PROTOTYPE, INTRINSIC_GENERATOR_FUNCTION_PROTOTYPE,
                                                 INTRINSIC_ASYNC_FUNCTION_PROTOTYPE,
                                                 INTRINSIC_ASYNC_GENERATOR_FUNCTION_PROTOTYPE};

Function *function_new(Context *cx, Script *script, Env *env) {
    unsigned flavour = function_flavour(script->function->is_async, script->function->is_generator);
    Shape *shape = realm_shape(cx, MEMO_FUNCTION_SHAPE + flavour, flavour_prototypes[flavour], KIND_FUNCTION);
    Function *function = (Function *)object_alloc(cx, KIND_FUNCTION, shape, sizeof *function, 0);
    function->object.cell.flags =
        OBJECT_CALLABLE | (function_code_constructs(script->function) ? OBJECT_CONSTRUCTOR : 0);
    function->script = script;
    function->env = env;
    script->closure_count += script->closure_count < 2;
    return function;
}

Script *function_replace_stand_in(Context *cx, Function *function) {
    Script *script = script_child(cx, function->env->script, function->script->cell.count);
    ASSERT(script->function == function->script->function);
    STORE(cx, function, script, script);
    return script;
}

/* Names longer than a small allocation can fail to be made, which ends the worker; until then they read as empty. */
static String *declared_name(Context *cx, const Object *function) {
    if (object_kind(function) == KIND_NATIVE_FUNCTION) {
        const char *text = ((const NativeFunction *)function)->spec->name;
        String *name = string_from_utf8(cx, text, strlen(text));
        return name ? name : ATOM(empty);
    }
    const Name *name = ((const Function *)function)->script->function->name;
    String *atom = name ? atom_from_name(cx, name) : NULL;
    return atom ? atom : ATOM(empty);
}

void function_reify(Context *cx, Object *function) {
    Realm *realm = object_realm(function);
    const FunctionCode *code = object_kind(function) == KIND_FUNCTION ? ((Function *)function)->script->function : NULL;
    Shape *shape = shape_for_prototype(cx, realm, function->shape->prototype, KIND_OBJECT);
    STORE(cx, function, shape, shape);
    object_add(cx, function, KEY(length),
               value_from_int(code ? code->length : ((NativeFunction *)function)->spec->length), ATTR_CONFIGURABLE);
    object_add(cx, function, KEY(name), value_from_string(declared_name(cx, function)), ATTR_CONFIGURABLE);
    /* A class gets its prototype when it is made. */
    if (!code || !(code->is_generator || (code->kind == FUNCTION_NORMAL && !code->is_async))) return;
    IntrinsicId parent = !code->is_generator ? INTRINSIC_OBJECT_PROTOTYPE
                         : code->is_async    ? INTRINSIC_ASYNC_GENERATOR_PROTOTYPE
                                             : INTRINSIC_GENERATOR_PROTOTYPE;
    shape = shape_for_prototype(cx, realm, realm_intrinsic(cx, realm, parent), KIND_OBJECT);
    Object *prototype = object_alloc(cx, KIND_OBJECT, shape, sizeof(Object), 2);
    if (!code->is_generator) object_add(cx, prototype, KEY(constructor), value_from_object(function), ATTR_HIDDEN);
    object_add(cx, function, KEY(prototype), value_from_object(prototype), ATTR_WRITABLE);
}

bool function_set_name(Context *cx, Object *function, PropertyKey key, const char *prefix) {
    StringBuilder text = {.cx = cx};
    builder_append_ascii(&text, prefix);
    const Symbol *symbol = key_is_symbol(key) ? key_as_symbol(key) : NULL;
    if (!symbol)
        builder_format(&text, "%K", key);
    else if (symbol->description)
        builder_format(&text, key_is_private(key) ? "%S" : "[%S]", symbol->description);
    String *name;
    TRY_OR(false, name, builder_finish(&text));
    return object_put(cx, function, KEY(name), value_from_string(name), ATTR_CONFIGURABLE);
}

String *function_debug_name(Context *cx, Object *function) {
    if (shape_has(function->shape, SHAPE_LAZY_FUNCTION)) return declared_name(cx, function);
    Value name = object_peek_own(cx, function, KEY(name));
    if (value_is_string(name)) return string_flatten(cx, value_as_string(name));
    return object_kind(function) == KIND_FUNCTION ? declared_name(cx, function) : ATOM(empty);
}

static String *text_around_body(Context *cx, Script *script) {
    CHECK_OR(NULL, script_prepare(cx, script));
    const Code *code = script->code;
    StringBuilder text = {.cx = cx};
    builder_append_ascii(&text, "function (");
    for (uint32_t i = 0; i < code->parameter_count; i++) {
        uint32_t binding = code->parameter_bindings[i];
        if (i > 0) builder_append_ascii(&text, ", ");
        if (binding != NO_BINDING) builder_append_chars(&text, code->scopes[0].bindings[binding].name->chars);
    }
    builder_append_ascii(&text, ") {\n");
    builder_append_chars(&text, script->source->unit->source);
    builder_append_ascii(&text, "\n}");
    return builder_finish(&text);
}

String *function_source_text(Context *cx, Object *function) {
    Script *script = object_kind(function) == KIND_FUNCTION ? function_script(cx, (Function *)function) : NULL;
    if (script && !script->function->parent && script->source->unit->is_function_body)
        return text_around_body(cx, script);
    if (script)
        return string_from_chars(
            cx, chars_slice(script->source->unit->source, script->function->start, script->function->end));
    StringBuilder text = {.cx = cx};
    const char *name = object_kind(function) == KIND_NATIVE_FUNCTION ? ((NativeFunction *)function)->spec->name : "";
    bool is_well_formed = !strpbrk(name, "&+`'"); /* not so for RegExp's "$&" and its kin */
    builder_format(&text, "function %s() { [native code] }", is_well_formed ? name : "");
    return builder_finish(&text);
}

Realm *function_realm(Context *cx, Object *function) {
    for (;;) {
        if (object_kind(function) == KIND_BOUND_FUNCTION)
            function = ((BoundFunction *)function)->target;
        else if (object_kind(function) == KIND_PROXY)
            function = ((Proxy *)function)->target;
        else
            return object_realm(function);
        if (!function)
            return FAIL(NULL,
                        throw_type_error(cx, "Cannot perform 'GetFunctionRealm' on a proxy that has been revoked"));
        CHECK_OR(NULL, context_poll(cx));
    }
}

/* Function.prototype.bind, from step 3: https://tc39.es/ecma262/#sec-function.prototype.bind */
Object *function_bind(Context *cx, Object *target, Value receiver, const Value *arguments, uint32_t count) {
    Value prototype, length = VALUE_UNDEFINED, name;
    Array *list = NULL;
    TRY_OR(NULL, prototype, object_get_prototype(cx, target));
    if (count != 0) TRY_OR(NULL, list, array_from_values(cx, arguments, count));
    if (object_kind(target) == KIND_FUNCTION && shape_has(target->shape, SHAPE_LAZY_FUNCTION)) {
        length = value_from_int(((Function *)target)->script->function->length);
        name = value_from_string(declared_name(cx, target));
    } else {
        Maybe has_length;
        TRY_OR(NULL, has_length, object_get_own(cx, target, KEY(length), NULL));
        if (has_length) TRY_OR(NULL, length, object_get(cx, target, KEY(length)));
        TRY_OR(NULL, name, object_get(cx, target, KEY(name)));
    }
    double remaining = 0;
    if (value_is_number(length)) CHECK_OR(NULL, value_to_integer(cx, length, &remaining));
    String *bound_name;
    TRY_OR(NULL, bound_name,
           string_concat(cx, ATOM(bound_prefix), value_is_string(name) ? value_as_string(name) : ATOM(empty)));

    Shape *shape = shape_for_prototype(
        cx, current_realm(cx), value_is_null(prototype) ? NULL : value_as_object(prototype), KIND_BOUND_FUNCTION);
    BoundFunction *bound = (BoundFunction *)object_alloc(cx, KIND_BOUND_FUNCTION, shape, sizeof *bound, 3);
    bound->object.cell.flags = target->cell.flags & (OBJECT_CALLABLE | OBJECT_CONSTRUCTOR);
    bound->target = target;
    bound->receiver = receiver;
    bound->arguments = list;
    object_add(cx, &bound->object, KEY(length), value_from_number(MAX(remaining - count, 0)), ATTR_CONFIGURABLE);
    object_add(cx, &bound->object, KEY(name), value_from_string(bound_name), ATTR_CONFIGURABLE);
    return &bound->object;
}

/* https://tc39.es/ecma262/#sec-createdynamicfunction */
Value function_from_text(Context *cx, bool is_async, bool is_generator, Value new_target, const Value *arguments,
                         uint32_t count) {
    StringBuilder builder = {.cx = cx};
    String *part, *text;
    builder_format(&builder, "%sfunction%s anonymous(", is_async ? "async " : "", is_generator ? "*" : "");
    for (uint32_t i = 0; i + 1 < count; i++) {
        TRY(part, value_to_string(cx, arguments[i]));
        CHECK(builder_format(&builder, i == 0 ? "%S" : ",%S", part));
    }
    CompileOptions options = {.kind = UNIT_FUNCTION, .parameters_end = builder.length + 1};
    TRY(part, count == 0 ? ATOM(empty) : value_to_string(cx, arguments[count - 1]));
    builder_format(&builder, "\n) {\n%S\n}", part);
    TRY(text, builder_finish(&builder));

    Script *script;
    Object *prototype;
    TRY(script, script_compile_dynamic(cx, text, &options));
    TRY(prototype,
        prototype_from_constructor(cx, new_target, flavour_prototypes[function_flavour(is_async, is_generator)]));
    Function *function = function_new(cx, script, NULL);
    CHECK(ordinary_set_prototype(cx, &function->object, prototype));
    return value_from_object(&function->object);
}
