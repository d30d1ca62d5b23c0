/* classes.c: the Debugger constructor and its classes, and making the objects that their methods return. */
#include "debug/internal.h"

#include "bytecode/compile.h"
#include "vm/heap/layouts.h"
#include "vm/worker/worker.h"

CHECK_LAYOUT(Debugger);
CHECK_LAYOUT(DebugMemory);
CHECK_LAYOUT(DebugFrame);
CHECK_LAYOUT(DebugObject);
CHECK_LAYOUT(DebugScript);
CHECK_LAYOUT(DebugSource);

Mirror *mirror_new(Context *cx, Debugger *debugger, CellKind kind, Object *prototype, size_t size) {
    Mirror *mirror =
        (Mirror *)object_alloc(cx, kind, shape_for_prototype(cx, debugger_realm(debugger), prototype, kind), size, 1);
    mirror->debugger = debugger;
    return mirror;
}

Mirror *mirror_of(Context *cx, Debugger *debugger, Cell *referent, CellKind kind, ClassId id, size_t size) {
    Value known = weak_table_get(debugger->mirrors, value_from_internal(referent));
    if (!value_is_hole(known)) return (Mirror *)value_as_object(known);
    Mirror *mirror = mirror_new(cx, debugger, kind, debugger_prototype(debugger, id), size);
    *(Cell **)(mirror + 1) = referent;
    return weak_table_set(cx, debugger->mirrors, value_from_internal(referent), value_from_object(&mirror->object))
               ? mirror
               : NULL;
}

Value object_from_fields(Context *cx, const Field *fields, size_t count) {
    Object *o = object_new(cx);
    for (const Field *field = fields; field < fields + count; field++) {
        CHECK(field->value);
        if (!value_is_hole(field->value))
            CHECK(object_add(cx, o, key_from_ascii(cx, field->name), field->value, ATTR_ALL));
    }
    return value_from_object(o);
}

Value option_get(Context *cx, Value options, const char *name) {
    return value_is_object(options) ? object_get(cx, value_as_object(options), key_from_ascii(cx, name))
                                    : VALUE_UNDEFINED;
}

static WeakTable *table_new(Context *cx) { return weak_table_new(cx, KIND_WEAK_MAP, NULL); }

static void state_init(Context *cx) {
    /* A table keeps its realm, and this one lives as long as the worker. */
    Realm *first_realm = worker_realm(context_worker(cx));
    realm_enter(cx, first_realm ? first_realm : current_realm(cx));
    WeakTable *views = table_new(cx), *rethrown = table_new(cx);
    realm_leave(cx);
    cx->debug_state = RECORD_NEW(cx, DebugState, allocated);
    cx->debug_state->views = views;
    cx->debug_state->rethrown = rethrown;
    cx->debug = &debug_hooks;
}

static Value construct_debugger(Context *cx, Args args) {
    if (!cx->debug) state_init(cx);
    Tuple *prototypes = (Tuple *)value_as_cell(args_data(args, 0));
    Value prototype = prototypes->items[CLASS_DEBUGGER], derived = VALUE_UNDEFINED;
    if (value_is_object(args_new_target(args))) TRY(derived, value_get(cx, args_new_target(args), KEY(prototype)));
    Debugger *self =
        OBJECT_NEW(cx, Debugger, KIND_DEBUGGER, value_as_object(value_is_object(derived) ? derived : prototype));
    self->prototypes = prototypes;
    STORE(cx, self, mirrors, table_new(cx));
    STORE(cx, self, scripts, table_new(cx));
    STORE(cx, self, suspended, table_new(cx));
    STORE(cx, self, promises, table_new(cx));
    STORE(cx, self, sites, table_new(cx));
    WeakList *debuggers;
    TRY(debuggers, weak_list_add(cx, cx->debug_state->debuggers, KEEP_NONE, &self->object.cell));
    STORE(cx, cx->debug_state, debuggers, debuggers);
    for (uint32_t i = 0; i < args.count; i++) {
        Realm *realm;
        TRY(realm, debugger_realm_argument(cx, self, args.values[i]));
        CHECK(debugger_add(cx, self, realm));
    }
    return value_from_object(&self->object);
}

static Value refuse_construction(Context *cx, Args args) {
    return throw_type_error(cx, "Debugger.%s has no constructor", args_callee(args)->spec->name);
}

static Value construct_would_run(Context *cx, Args args) {
    const Tuple *prototypes = (Tuple *)value_as_cell(args_data(args, 0));
    String *message = NULL;
    if (!value_is_undefined(args_get(args, 0))) TRY(message, value_to_string(cx, args.values[0]));
    return result_from_object(error_new(cx, value_as_object(prototypes->items[CLASS_WOULD_RUN]), message, NULL));
}

/* False only if more text could make it a script. */
static Value is_compilable_unit(Context *cx, Args args) {
    if (!value_is_string(args_get(args, 0))) return throw_type_error(cx, "Debugger.isCompilableUnit needs a string");
    String *text;
    TRY(text, value_to_string(cx, args.values[0]));
    CompileError error;
    Unit *unit = unit_compile(string_chars(text), &(CompileOptions){.kind = UNIT_SCRIPT}, &cx->safepoint, &error);
    if (unit) {
        unit_release(unit);
        return VALUE_TRUE;
    }
    if (error.failure == COMPILE_STOPPED) return VALUE_EXCEPTION;
    if (error.failure == COMPILE_NO_MEMORY) return throw_out_of_memory(cx);
    return value_from_bool(error.failure != COMPILE_SYNTAX_ERROR || error.start < string_length(text));
}

static const PropertySpec statics[] = {METHOD("isCompilableUnit", 1, is_compilable_unit)};
static const PropertySpec would_run_properties[] = {STRING_PROPERTY("name", "DebuggeeWouldRun", ATTR_HIDDEN)};
static const ClassSpec would_run_class = {PROPERTIES(would_run_properties)};

static const struct {
    const NativeSpec *constructor;
    const ClassSpec *parts[3];
} classes[CLASS_COUNT] = {
    [CLASS_DEBUGGER] = {CONSTRUCTOR("Debugger", 1, construct_debugger), {&debugger_class, &search_class}},
    [CLASS_FRAME] = {CONSTRUCTOR("Frame", 0, refuse_construction), {&frame_class}},
    [CLASS_SCRIPT] = {CONSTRUCTOR("Script", 0, refuse_construction), {&script_class, &script_offsets_class}},
    [CLASS_SOURCE] = {CONSTRUCTOR("Source", 0, refuse_construction), {&source_class}},
    [CLASS_OBJECT] = {CONSTRUCTOR("Object", 0, refuse_construction),
                      {&object_class, &object_reflection_class, &promise_class}},
    [CLASS_ENVIRONMENT] = {CONSTRUCTOR("Environment", 0, refuse_construction), {&environment_class}},
    [CLASS_MEMORY] = {CONSTRUCTOR("Memory", 0, refuse_construction), {&memory_class}},
    [CLASS_WOULD_RUN] = {CONSTRUCTOR("DebuggeeWouldRun", 1, construct_would_run), {&would_run_class}},
};

static Object *class_new(Context *cx, ClassId id, Tuple *prototypes) {
    Object *constructor = native_closure_new(cx, classes[id].constructor, ARGS(value_from_internal(&prototypes->cell)));
    Object *prototype = object_new_with_prototype(
        cx, intrinsic(cx, id == CLASS_WOULD_RUN ? INTRINSIC_ERROR_PROTOTYPE : INTRINSIC_OBJECT_PROTOTYPE));
    tuple_set(cx, prototypes, id, value_from_object(prototype));
    Descriptor descriptor = descriptor_for_data(value_from_object(prototype), ATTR_NONE);
    CHECK_OR(NULL, object_define_or_throw(cx, constructor, KEY(prototype), &descriptor));
    CHECK_OR(NULL, object_put(cx, prototype, KEY(constructor), value_from_object(constructor), ATTR_HIDDEN));
    for (size_t i = 0; i < COUNT_OF(classes[id].parts) && classes[id].parts[i]; i++)
        CHECK_OR(NULL, object_put_specs(cx, prototype, classes[id].parts[i]->properties,
                                        classes[id].parts[i]->property_count));
    return constructor;
}

Object *debug_constructor_new(Context *cx) {
    Tuple *prototypes = tuple_new(cx, CLASS_COUNT);
    Object *constructor, *member;
    TRY_OR(NULL, constructor, class_new(cx, CLASS_DEBUGGER, prototypes));
    for (ClassId id = CLASS_DEBUGGER + 1; id < CLASS_COUNT; id++) {
        TRY_OR(NULL, member, class_new(cx, id, prototypes));
        CHECK_OR(NULL, object_put(cx, constructor, key_from_ascii(cx, classes[id].constructor->name),
                                  value_from_object(member), ATTR_HIDDEN));
    }
    return object_put_specs(cx, constructor, statics, COUNT_OF(statics)) ? constructor : NULL;
}
