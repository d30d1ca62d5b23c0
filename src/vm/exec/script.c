/* script.c: compiling for a realm, and making a script's constants. */
#include "vm/exec/script.h"

#include "vm/exec/error.h"
#include "vm/exec/stack_trace.h"
#include "vm/exec/unit_cache.h"
#include "vm/hooks/debug_hooks.h"
#include "vm/object/array.h"
#include "vm/realm/realm.h"
#include "vm/value/bigint.h"

Env *env_new_for_object(Context *cx, Object *bindings, EnvFlag flags, Env *parent) {
    Env *env = (Env *)gc_alloc(&cx->heap, KIND_ENV, sizeof(Env) + sizeof(Value));
    env->cell.flags = ENV_OBJECT | flags;
    env->cell.count = 1;
    env->parent = parent;
    env->slots[0] = value_from_object(bindings);
    return env;
}

void throw_compile_error(Context *cx, const CompileError *error) {
    switch (error->failure) {
    case COMPILE_SYNTAX_ERROR: throw_syntax_error(cx, "%s", error->message); break;
    case COMPILE_TOO_DEEP: throw_stack_overflow(cx); break;
    case COMPILE_TOO_LARGE: throw_range_error(cx, "%s", error->message); break;
    case COMPILE_NO_MEMORY: throw_out_of_memory(cx); break;
    case COMPILE_STOPPED: break;
    }
}

void syntax_error_show_line(Context *cx, Chars text, const SourceOrigin *origin, const CompileError *error) {
    Value exception;
    if (!error_catch(cx, &exception)) return;
    String *excerpt = source_excerpt(cx, text, origin, error->start, error->end);
    if (excerpt && (!value_is_object(exception) || stack_trace_prepend(cx, value_as_object(exception), excerpt)))
        throw_value(cx, exception);
}

Unit *unit_from_text(Context *cx, Chars text, const CompileOptions *options, const SourceOrigin *origin) {
    CompileError error;
    Unit *unit = unit_cache_compile(cx, text, options, &error);
    if (unit) return unit;
    throw_compile_error(cx, &error);
    if (error.failure == COMPILE_SYNTAX_ERROR && origin->introduction == INTRODUCED_BY_HOST)
        syntax_error_show_line(cx, text, origin, &error);
    return NULL;
}

static Script *script_new(Context *cx, Source *source, FunctionCode *function, Realm *realm) {
    Script *script = CELL_NEW(cx, Script, KIND_SCRIPT);
    script->needs_general_call = true;
    script->instance_slots = 2;
    script->kind = function->kind;
    script->is_strict = function->is_strict;
    script->realm = realm;
    script->source = source;
    script->function = function;
    return script;
}

static void release_unit(void *unit) { unit_release(unit); }

Script *script_from_unit(Context *cx, Unit *unit, const SourceOrigin *origin) {
    Resource *reference = resource_new(cx, unit, release_unit, atomic_load(&unit->size), RESOURCE_IMMUTABLE);
    Source *source = CELL_NEW(cx, Source, KIND_SOURCE);
    source->reference = reference;
    source->name = origin->name;
    source->host = VALUE_UNDEFINED;
    source->unit = unit;
    source->id = ++cx->source_count;
    source->line_offset = origin->line_offset;
    source->column_offset = origin->column_offset;
    source->introduction = origin->introduction;
    source->is_hidden = origin->is_hidden;
    Frame *caller = origin->introduction == INTRODUCED_BY_HOST ? NULL : newest_script_frame(cx);
    /* A source keeps its introducer, and stack traces name it. */
    if (caller && !caller->realm->is_invisible) {
        source->introducer = caller->script;
        source->introducer_pc = frame_pc(caller);
    }
    Script *script = script_new(cx, source, unit->root, current_realm(cx));
    if (UNLIKELY(script->realm->debuggers) && !origin->is_unannounced)
        CHECK_OR(NULL, cx->debug->new_script(cx, script));
    return script;
}

Script *script_compile(Context *cx, String *text, const CompileOptions *options, const SourceOrigin *origin) {
    Unit *unit;
    CHECK_OR(NULL, string_flatten(cx, text));
    TRY_OR(NULL, unit, unit_from_text(cx, string_chars(text), options, origin));
    return script_from_unit(cx, unit, origin);
}

/* A worker is charged for code as if it were the only user. */
static void charge_for_code(Context *cx, Source *source) {
    size_t size = atomic_load_explicit(&source->unit->size, memory_order_relaxed);
    if (size <= source->reference->external_size) return;
    gc_add_external(&cx->heap, size - source->reference->external_size);
    source->reference->external_size = size;
}

bool script_prepare_slow(Context *cx, Script *script) {
    CompileError error;
    const Code *code = function_code_compile(script->function, &cx->safepoint, &error);
    if (!code) {
        throw_compile_error(cx, &error);
        return false;
    }
    charge_for_code(cx, script->source);
    size_t value_count = (size_t)script->function->child_count + code->constant_count;
    ScriptData *data;
    TRY_OR(false, data,
           (ScriptData *)cell_new(cx, KIND_SCRIPT_DATA,
                                  sizeof(ScriptData) + value_count * sizeof(Value) +
                                      code->cache_count * sizeof(PropertyCache)));
    data->cell.count = (uint32_t)value_count;
    data->cache_count = code->cache_count;
    script->register_count = code->register_count;
    script->parameter_count = code->parameter_count;
    script->needs_general_call = script_is_class(script);
    script->bytecode = code->bytecode;
    script->caches = (PropertyCache *)(data->values + value_count);
    script->code = code;
    STORE(cx, script, data, data);
    return true;
}

static Value remember(Context *cx, Script *script, Value *place, Value value) {
    *place = value;
    barrier_for(cx, &script->data->cell, script->data->cell.count, value);
    return value;
}

Script *script_make_child(Context *cx, Script *script, uint32_t index) {
    Script *child = script_new(cx, script->source, script->function->children[index], script->realm);
    remember(cx, script, &script->data->values[index], (Value){(uintptr_t)child});
    return child;
}

/* Every other part of a template constant, from `first`. */
static Array *template_strings(Context *cx, Script *script, const Constant *constant, uint32_t first) {
    Array *strings = array_new(cx, 0);
    for (uint32_t i = first; i < constant->count; i += 2) {
        Value text = VALUE_UNDEFINED;
        if (constant->parts[i] != NO_CONSTANT) TRY_OR(NULL, text, script_constant(cx, script, constant->parts[i]));
        CHECK_OR(NULL, array_push(cx, strings, text));
    }
    return strings;
}

/* GetTemplateObject: https://tc39.es/ecma262/#sec-gettemplateobject */
static Value make_template(Context *cx, Script *script, const Constant *constant) {
    Array *cooked, *raw;
    TRY(cooked, template_strings(cx, script, constant, 0));
    TRY(raw, template_strings(cx, script, constant, 1));
    object_add(cx, &cooked->object, KEY(raw), value_from_array(raw), ATTR_NONE);
    CHECK(object_set_integrity(cx, &raw->object, INTEGRITY_FROZEN));
    CHECK(object_set_integrity(cx, &cooked->object, INTEGRITY_FROZEN));
    return value_from_array(cooked);
}

Value script_constant(Context *cx, Script *script, uint32_t index) {
    Value *place = constant_place(script->caches, index), value;
    if (place->bits) return *place;
    const Constant *constant = &script->code->constants[index];
    if (constant->kind == CONSTANT_STRING)
        TRY(value, result_from_string(atom_from_name(cx, constant->name)));
    else if (constant->kind == CONSTANT_BIGINT)
        TRY(value, bigint_parse(cx, constant->name->chars));
    else
        TRY(value, make_template(cx, script, constant));
    return remember(cx, script, place, value);
}

String *script_atom(Context *cx, Script *script, uint32_t index) {
    Value atom = script_constant(cx, script, index);
    return FAILED(atom) ? NULL : value_as_string(atom);
}

PropertyKey script_key(Context *cx, Script *script, uint32_t index) {
    String *atom = script_atom(cx, script, index);
    return atom ? key_from_atom(atom) : KEY_NONE;
}

Frame *newest_script_frame(const Context *cx) {
    Frame *frame = cx->frame;
    while (frame && !frame->script) frame = frame->caller;
    return frame;
}
