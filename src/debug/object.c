/* object.c: Debugger.Object: debuggee values, and what can be learnt about an object without running script.
 *
 * The VM has no cross-compartment wrappers. A Debugger.Object stands for an object as one compartment sees it, and
 * where that is not the object's own, it acts as the mirror of a wrapper would. */
#include "debug/internal.h"

#include "vm/exec/stack_trace.h"
#include "vm/object/buffer.h"
#include "vm/object/proxy.h"

Value debuggee_value(Context *cx, Debugger *debugger, Value v, uint32_t compartment) {
    if (value_is_hole(v)) return OBJECT_OF(cx, {"uninitialized", VALUE_TRUE});
    if (value_is(v, VALUE_OPTIMIZED_OUT)) return OBJECT_OF(cx, {"optimizedOut", VALUE_TRUE});
    if (!value_is_object(v)) return v;
    Value known = weak_table_get(debugger->mirrors, v);
    DebugObject *first = value_is_hole(known) ? NULL : (DebugObject *)value_as_object(known), *mirror;
    for (mirror = first; mirror; mirror = mirror->next)
        if (mirror->compartment == compartment) return value_from_object(&mirror->mirror.object);
    mirror = (DebugObject *)mirror_new(cx, debugger, KIND_DEBUG_OBJECT, debugger_prototype(debugger, CLASS_OBJECT),
                                       sizeof *mirror);
    mirror->referent = value_as_object(v);
    mirror->next = first;
    mirror->compartment = compartment;
    CHECK(weak_table_set(cx, debugger->mirrors, v, value_from_object(&mirror->mirror.object)));
    return value_from_object(&mirror->mirror.object);
}

Value debuggee_value_unwrap(Context *cx, const Debugger *debugger, Value v) {
    if (!value_is_object(v)) return v;
    if (!value_is_kind(v, KIND_DEBUG_OBJECT))
        return throw_type_error(cx, "%V is neither a primitive nor a Debugger.Object", v);
    const DebugObject *mirror = (DebugObject *)value_as_object(v);
    if (mirror->mirror.debugger != debugger)
        return throw_type_error(cx, "The Debugger.Object belongs to another Debugger");
    return value_from_object(mirror->referent);
}

static const struct {
    IntrinsicId prototype;
    const char *name;
} error_types[] = {
    {INTRINSIC_EVAL_ERROR_PROTOTYPE, "EvalError"},
    {INTRINSIC_RANGE_ERROR_PROTOTYPE, "RangeError"},
    {INTRINSIC_REFERENCE_ERROR_PROTOTYPE, "ReferenceError"},
    {INTRINSIC_SYNTAX_ERROR_PROTOTYPE, "SyntaxError"},
    {INTRINSIC_TYPE_ERROR_PROTOTYPE, "TypeError"},
    {INTRINSIC_URI_ERROR_PROTOTYPE, "URIError"},
    {INTRINSIC_ERROR_PROTOTYPE, "Error"},
};

/* An index into error_types. */
static size_t error_type(const Object *error) {
    const Object *prototype = error->shape->prototype;
    size_t type = 0;
    while (type < COUNT_OF(error_types) - 1 &&
           !(prototype && prototype == object_realm(error)->intrinsics[error_types[type].prototype]))
        type++;
    return type;
}

Value throw_copy(Context *cx) {
    if (cx->unwind != UNWIND_THROW || !value_is_kind(cx->exception, KIND_ERROR)) return VALUE_EXCEPTION;
    Object *error = value_as_object(cx->exception), *copy;
    const Realm *realm = object_realm(error);
    Value unused;
    if (realm->compartment == current_realm(cx)->compartment || !error_catch(cx, &unused)) return VALUE_EXCEPTION;
    IntrinsicId type = error_types[error_type(error)].prototype;
    Value message = object_peek_own(cx, error, KEY(message)), cause = object_peek_own(cx, error, KEY(cause));
    TRY(copy, error_new(cx, intrinsic(cx, type), value_is_string(message) ? value_as_string(message) : NULL, NULL));
    if (!value_is_hole(cause)) CHECK(object_add(cx, copy, KEY(cause), cause, ATTR_HIDDEN));
    return throw_value(cx, value_from_object(copy));
}

const char *object_class_name(const Object *o) {
    if (o == object_realm(o)->global) return "global";
    if (object_kind(o) == KIND_ERROR) return error_types[error_type(o)].name;
    if (object_kind(o) == KIND_PROXY) return object_has_flag(o, OBJECT_CALLABLE) ? "Function" : "Object";
    return object_kind(o) == KIND_TYPED_ARRAY ? element_array_name(((const BufferView *)o)->type)
                                              : kind_class_name(object_kind(o));
}

static bool is_wrapped(const DebugObject *self) {
    return object_realm(self->referent)->compartment != self->compartment;
}

static Value get_class(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    return text_value(cx, object_class_name(self->referent));
}

static Value get_callable(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    return value_from_bool(object_has_flag(self->referent, OBJECT_CALLABLE));
}

/* The variant is a CellKind. */
static Value is_of_kind(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    CellKind kind = (CellKind)args_variant(args);
    return value_from_bool(object_kind(self->referent) == kind && !(kind == KIND_PROXY && is_wrapped(self)));
}

/* ---- Functions. Each of these is undefined for anything else, and for a function of another compartment. ---- */

static bool is_function(const DebugObject *self) {
    return object_has_flag(self->referent, OBJECT_CALLABLE) && object_kind(self->referent) != KIND_PROXY &&
           !is_wrapped(self);
}

static bool is_debuggee_function(const DebugObject *self) {
    return is_function(self) && debugger_observes(self->mirror.debugger, object_realm(self->referent));
}

/* NULL for a native, and for the host's own library. */
static Script *script_of(Context *cx, const DebugObject *self) {
    Script *script = is_function(self) && object_kind(self->referent) == KIND_FUNCTION
                         ? function_script(cx, (Function *)self->referent)
                         : NULL;
    return script && !script->source->is_hidden ? script : NULL;
}

enum { OWN_NAME, DISPLAY_NAME };

static Value get_name(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    if (!is_function(self)) return VALUE_UNDEFINED;
    String *name;
    TRY(name, function_debug_name(cx, self->referent));
    const Script *script = script_of(cx, self);
    if (script && script->function->name) TRY(name, atom_from_name(cx, script->function->name));
    if (string_length(name) != 0) return value_from_string(name);
    return script && args_variant(args) == DISPLAY_NAME ? script_display_name(cx, script) : VALUE_UNDEFINED;
}

static Value get_parameter_names(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    if (!is_debuggee_function(self)) return VALUE_UNDEFINED;
    if (script_of(cx, self)) return script_parameter_names(cx, script_of(cx, self));
    Array *names = array_new(cx, 0);
    for (int i = object_kind(self->referent) == KIND_NATIVE_FUNCTION ? ((NativeFunction *)self->referent)->spec->length
                                                                     : 0;
         i > 0; i--)
        CHECK(array_push(cx, names, VALUE_UNDEFINED));
    return value_from_array(names);
}

static Value get_script(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    Script *script = script_of(cx, self);
    return !script                                        ? VALUE_UNDEFINED
           : debugger_sees(self->mirror.debugger, script) ? script_mirror(cx, self->mirror.debugger, script)
                                                          : VALUE_NULL;
}

static Value get_environment(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    if (!script_of(cx, self)) return VALUE_UNDEFINED;
    if (!debugger_sees(self->mirror.debugger, script_of(cx, self))) return VALUE_NULL;
    ScopeView *view;
    TRY(view, view_of_function(cx, (Function *)self->referent));
    return environment_mirror(cx, self->mirror.debugger, view);
}

/* The text is as it was written, whether or not it is asked to be pretty. */
static Value decompile(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    const Script *script = script_of(cx, self);
    if (!script || !is_debuggee_function(self)) return VALUE_UNDEFINED;
    const FunctionCode *function = script->function;
    return result_from_string(
        string_from_chars(cx, chars_slice(function->unit->source, function->start, function->end)));
}

typedef enum { IS_BOUND, IS_ARROW, IS_ASYNC, IS_GENERATOR, IS_CLASS } FunctionTest;

static Value test_function(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    if (!is_debuggee_function(self)) return VALUE_UNDEFINED;
    const FunctionCode *function =
        object_kind(self->referent) == KIND_FUNCTION ? ((Function *)self->referent)->script->function : NULL;
    switch ((FunctionTest)args_variant(args)) {
    case IS_BOUND: return value_from_bool(object_kind(self->referent) == KIND_BOUND_FUNCTION);
    case IS_ARROW: return value_from_bool(function && function->kind == FUNCTION_ARROW);
    case IS_ASYNC: return value_from_bool(function && function->is_async);
    case IS_GENERATOR: return value_from_bool(function && function->is_generator);
    case IS_CLASS: break;
    }
    return value_from_bool(
        function && (function->kind == FUNCTION_BASE_CONSTRUCTOR || function->kind == FUNCTION_DERIVED_CONSTRUCTOR));
}

enum { BOUND_TARGET, BOUND_THIS, BOUND_ARGUMENTS };

static Value get_bound_part(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    if (object_kind(self->referent) != KIND_BOUND_FUNCTION || !is_debuggee_function(self)) return VALUE_UNDEFINED;
    const BoundFunction *bound = (BoundFunction *)self->referent;
    if (args_variant(args) != BOUND_ARGUMENTS)
        return object_mirror_value(
            cx, self, args_variant(args) == BOUND_THIS ? bound->receiver : value_from_object(bound->target));
    Array *arguments = array_new(cx, 0);
    for (uint32_t i = 0; bound->arguments && i < bound->arguments->length; i++)
        CHECK(list_append(cx, arguments, object_mirror_value(cx, self, array_at(bound->arguments, i))));
    return value_from_array(arguments);
}

static const NativeFunction *as_native(Value v) {
    return value_is_kind(v, KIND_NATIVE_FUNCTION) ? (NativeFunction *)value_as_object(v) : NULL;
}

static Value is_same_native(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    const NativeFunction *own = as_native(value_from_object(self->referent)), *other = as_native(args_get(args, 0));
    if (!other) return throw_type_error(cx, "%Q is not a native function", args_get(args, 0));
    return value_from_bool(own && own->spec == other->spec);
}

static Value make_native(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    const NativeFunction *native = as_native(args_get(args, 0));
    if (!native || native->data_count != 0)
        return throw_type_error(cx, "%Q is not a built-in function without state", args_get(args, 0));
    realm_enter(cx, object_realm(self->referent));
    Object *copy = native_new(cx, native->spec);
    realm_leave(cx);
    return object_mirror_value(cx, self, value_from_object(copy));
}

/* ---- Other kinds ---- */

enum { PROXY_TARGET, PROXY_HANDLER };

static Value get_proxy_part(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    if (object_kind(self->referent) != KIND_PROXY || is_wrapped(self)) return VALUE_UNDEFINED;
    const Proxy *proxy = (Proxy *)self->referent;
    return object_mirror_value(
        cx, self, value_from_object_or_null(args_variant(args) == PROXY_TARGET ? proxy->target : proxy->handler));
}

enum { ERROR_LINE, ERROR_COLUMN };

static Value get_error_place(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    CallSite site;
    if (object_kind(self->referent) != KIND_ERROR || !stack_trace_top(cx, self->referent, &site))
        return VALUE_UNDEFINED;
    SourceLocation location = call_site_location(&site);
    return value_from_int(args_variant(args) == ERROR_LINE ? location.line : location.column - 1);
}

/* Mayfly's messages have no names. */
static Value get_error_message_name(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    return VALUE_UNDEFINED;
}

/* ---- Compartments and globals ---- */

static Value make_debuggee_value(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    return args.count == 0 ? throw_type_error(cx, "makeDebuggeeValue needs a value")
                           : object_mirror_value(cx, self, args.values[0]);
}

static Value unsafe_dereference(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    return value_from_object(self->referent);
}

static Value unwrap(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    const Realm *realm = object_realm(self->referent);
    if (realm->is_invisible) return throw_type_error(cx, "The object's global is invisible to debuggers");
    return debuggee_value(cx, self->mirror.debugger, value_from_object(self->referent), realm->compartment);
}

Realm *object_mirror_realm(Context *cx, const DebugObject *self) {
    Realm *realm = object_realm(self->referent);
    if (realm->global != self->referent)
        return FAIL(NULL, throw_type_error(cx, "The Debugger.Object does not stand for a global object"));
    return is_wrapped(self)
               ? FAIL(NULL, throw_type_error(
                                cx, "The Debugger.Object stands for another compartment's global; unwrap() it first"))
               : realm;
}

static Value execute_in_global(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    Realm *realm;
    TRY(realm, object_mirror_realm(cx, self));
    return debug_evaluate(cx, self->mirror.debugger, realm, NULL, args);
}

static Value as_environment(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    Realm *realm;
    ScopeView *view;
    TRY(realm, object_mirror_realm(cx, self));
    TRY(view, view_of_realm(cx, realm));
    return environment_mirror(cx, self->mirror.debugger, view);
}

/* Makes a global `let` whose initialiser threw usable again. */
static Value force_lexical_initialization(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    Realm *realm;
    PropertyKey key;
    TRY(realm, object_mirror_realm(cx, self));
    if (!value_is_string(args_get(args, 0))) return throw_type_error(cx, "%Q is not a name", args_get(args, 0));
    TRY(key, value_to_key(cx, args.values[0]));
    int32_t slot = realm->lexicals ? object_find_slot(cx, realm->lexicals, key) : SLOT_NOT_FOUND;
    if (slot == SLOT_NOT_FOUND || !value_is_hole(realm->lexicals->slots[slot])) return VALUE_FALSE;
    object_set_slot(cx, realm->lexicals, (uint32_t)slot, VALUE_UNDEFINED);
    return VALUE_TRUE;
}

static const PropertySpec properties[] = {
    GETTER("class", get_class),
    GETTER("callable", get_callable),
    GETTER("isProxy", is_of_kind, .variant = KIND_PROXY),
    GETTER("isError", is_of_kind, .variant = KIND_ERROR),
    GETTER("isPromise", is_of_kind, .variant = KIND_PROMISE),
    GETTER("name", get_name, .variant = OWN_NAME),
    GETTER("displayName", get_name, .variant = DISPLAY_NAME),
    GETTER("parameterNames", get_parameter_names),
    GETTER("script", get_script),
    GETTER("environment", get_environment),
    GETTER("isBoundFunction", test_function, .variant = IS_BOUND),
    GETTER("isArrowFunction", test_function, .variant = IS_ARROW),
    GETTER("isAsyncFunction", test_function, .variant = IS_ASYNC),
    GETTER("isGeneratorFunction", test_function, .variant = IS_GENERATOR),
    GETTER("isClassConstructor", test_function, .variant = IS_CLASS),
    GETTER("boundTargetFunction", get_bound_part, .variant = BOUND_TARGET),
    GETTER("boundThis", get_bound_part, .variant = BOUND_THIS),
    GETTER("boundArguments", get_bound_part, .variant = BOUND_ARGUMENTS),
    GETTER("proxyTarget", get_proxy_part, .variant = PROXY_TARGET),
    GETTER("proxyHandler", get_proxy_part, .variant = PROXY_HANDLER),
    GETTER("errorMessageName", get_error_message_name),
    GETTER("errorLineNumber", get_error_place, .variant = ERROR_LINE),
    GETTER("errorColumnNumber", get_error_place, .variant = ERROR_COLUMN),
    GETTER("allocationSite", object_allocation_site),
    METHOD("decompile", 0, decompile),
    METHOD("isSameNative", 1, is_same_native),
    METHOD("makeDebuggeeNativeFunction", 1, make_native),
    METHOD("makeDebuggeeValue", 1, make_debuggee_value),
    METHOD("unsafeDereference", 0, unsafe_dereference),
    METHOD("unwrap", 0, unwrap),
    METHOD("executeInGlobal", 1, execute_in_global),
    METHOD("executeInGlobalWithBindings", 2, execute_in_global, .variant = true),
    METHOD("asEnvironment", 0, as_environment),
    METHOD("createSource", 1, object_create_source),
    METHOD("forceLexicalInitializationByName", 1, force_lexical_initialization),
};
const ClassSpec object_class = {PROPERTIES(properties)};
