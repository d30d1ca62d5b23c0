/* environment.c: Debugger.Environment, the mirror of a ScopeView. */
#include "debug/internal.h"

#include "vm/heap/layouts.h"
#include "vm/object/collection.h"

#include <unicode/uchar.h>

typedef struct DebugEnvironment {
    Mirror mirror;
    ScopeView *view;
} DebugEnvironment;
CHECK_LAYOUT(DebugEnvironment);

/* A scope that holds only `this`, private names or the like is the compiler's own. */
static bool is_artificial(const ScopeView *view) {
    if (view->kind != VIEW_SCOPE || view->scope->kind != SCOPE_BLOCK) return false;
    for (uint32_t i = 0; i < view->scope->binding_count; i++)
        if (view->scope->bindings[i].kind != BINDING_PSEUDO) return false;
    return true;
}

/* The VM keeps a function's top-level lets with its vars. They are shown in an environment of their own, just inside.
 */
static bool is_top_level_lexical(const ScopeView *view, const Binding *binding) {
    return binding && view->scope->kind == SCOPE_FUNCTION && view->function->kind < FUNCTION_SCRIPT &&
           (binding->kind == BINDING_LET || binding->kind == BINDING_CONST);
}

static bool has_lexical_part(const ScopeView *view) {
    for (uint32_t i = 0; view->kind == VIEW_SCOPE && i < view->scope->binding_count; i++)
        if (is_top_level_lexical(view, &view->scope->bindings[i])) return true;
    return false;
}

/* The innermost environment that is shown from `view` outwards, or NULL. */
static ScopeView *shown_from(Context *cx, ScopeView *view) {
    while (view && is_artificial(view)) view = view->parent;
    if (view && !view->lexical_part && has_lexical_part(view)) {
        ScopeView *part = RECORD_NEW(cx, ScopeView, function);
        part->kind = VIEW_FUNCTION_LEXICAL;
        part->realm = view->realm;
        part->parent = view;
        STORE(cx, view, lexical_part, part);
    }
    return view && view->lexical_part ? view->lexical_part : view;
}

static ScopeView *shown_parent(Context *cx, const ScopeView *shown) {
    return shown->kind == VIEW_FUNCTION_LEXICAL ? shown->parent : shown_from(cx, shown->parent);
}

/* The view that has the variables of a shown one. */
static ScopeView *whole_view(ScopeView *shown) { return shown->kind == VIEW_FUNCTION_LEXICAL ? shown->parent : shown; }

static Maybe shown_has(Context *cx, ScopeView *shown, String *name) {
    ScopeView *view = whole_view(shown);
    bool is_lexical = view->kind == VIEW_SCOPE &&
                      is_top_level_lexical(view, scope_find(view->scope, &(Name){string_chars(name), name->hash}));
    return is_lexical == (shown != view) ? view_has(cx, view, name) : MAYBE_NO;
}

static Value mirror_of_shown(Context *cx, Debugger *debugger, ScopeView *shown) {
    if (!shown) return VALUE_NULL;
    return result_from_object((Object *)mirror_of(cx, debugger, &shown->cell, KIND_DEBUG_ENVIRONMENT, CLASS_ENVIRONMENT,
                                                  sizeof(DebugEnvironment)));
}

Value environment_mirror(Context *cx, Debugger *debugger, ScopeView *view) {
    return mirror_of_shown(cx, debugger, shown_from(cx, view));
}

Value environment_mirror_of_frame(Context *cx, Debugger *debugger, Activation *activation) {
    ScopeView *view;
    TRY(view, view_of_activation(cx, activation));
    ScopeView *shown = shown_from(cx, view);
    bool is_in_prologue =
        activation->shown_offset == ENTRY_OFFSET || activation_pc(activation) < activation->script->code->main_pc;
    return mirror_of_shown(cx, debugger, is_in_prologue && view->activation == activation ? whole_view(shown) : shown);
}

#define THIS_INSPECTABLE()                                            \
    THIS(DebugEnvironment, KIND_DEBUG_ENVIRONMENT);                   \
    if (!debugger_observes(self->mirror.debugger, self->view->realm)) \
    return throw_plain_error(cx, "The environment is not a debuggee's")

static bool is_identifier(Chars text) {
    for (uint32_t i = 0; i < text.length;) {
        bool is_first = i == 0;
        UChar32 c = (UChar32)chars_next_code_point(text, &i);
        bool is_joiner = !is_first && (c == 0x200C || c == 0x200D);
        if (c != '$' && c != '_' && !is_joiner &&
            !u_hasBinaryProperty(c, is_first ? UCHAR_ID_START : UCHAR_ID_CONTINUE))
            return false;
    }
    return text.length != 0;
}

static String *name_argument(Context *cx, Args args) {
    String *name = ATOM(empty);
    if (args.count != 0) TRY_OR(NULL, name, value_to_string(cx, args.values[0]));
    return is_identifier(string_chars(name)) ? atom_from_string(cx, name)
                                             : FAIL(NULL, throw_type_error(cx, "'%S' is not an identifier", name));
}

static Value get_inspectable(Context *cx, Args args) {
    THIS(DebugEnvironment, KIND_DEBUG_ENVIRONMENT);
    return value_from_bool(debugger_observes(self->mirror.debugger, self->view->realm));
}

static Value get_type(Context *cx, Args args) {
    THIS_INSPECTABLE();
    return text_value(cx, self->view->kind == VIEW_WITH     ? "with"
                          : self->view->kind == VIEW_OBJECT ? "object"
                                                            : "declarative");
}

static Value get_scope_kind(Context *cx, Args args) {
    static const char *const names[] = {[SCOPE_BLOCK] = "lexical",
                                        [SCOPE_FUNCTION] = "function",
                                        [SCOPE_PARAMETERS] = "function",
                                        [SCOPE_MODULE] = "module"};
    THIS_INSPECTABLE();
    const ScopeView *view = self->view;
    if (view->kind == VIEW_FUNCTION_LEXICAL) return text_value(cx, "function lexical");
    if (view->kind != VIEW_SCOPE) return VALUE_NULL;
    if (view->scope->kind == SCOPE_FUNCTION && !view->is_call)
        return text_value(cx, view->function->kind == FUNCTION_EVAL ? "strict eval" : "function body var");
    return text_value(cx, names[view->scope->kind]);
}

static Value get_parent(Context *cx, Args args) {
    THIS_INSPECTABLE();
    return mirror_of_shown(cx, self->mirror.debugger, shown_parent(cx, self->view));
}

static Value get_object(Context *cx, Args args) {
    THIS_INSPECTABLE();
    if (self->view->kind != VIEW_WITH && self->view->kind != VIEW_OBJECT)
        return throw_type_error(cx, "A declarative environment has no object");
    return debuggee_value(cx, self->mirror.debugger, value_from_object(self->view->object),
                          self->view->realm->compartment);
}

static Value get_callee_script(Context *cx, Args args) {
    THIS_INSPECTABLE();
    const ScopeView *view = self->view;
    return view->is_call && view->script && !view->source->is_hidden
               ? script_mirror(cx, self->mirror.debugger, view->script)
               : VALUE_NULL;
}

static Value get_optimized_out(Context *cx, Args args) {
    THIS_INSPECTABLE();
    const ScopeView *view = whole_view(self->view);
    return value_from_bool(view->kind == VIEW_SCOPE && !view->env && !view->saved);
}

static Value list_names(Context *cx, Args args) {
    THIS_INSPECTABLE();
    Array *keys = view_keys(cx, whole_view(self->view));
    if (!keys) return throw_copy(cx);
    Array *names = array_new(cx, 0);
    Collection *seen = collection_new(cx, KIND_SET, NULL);
    for (uint32_t i = 0; i < keys->length; i++) {
        Value key = array_at(keys, i);
        if (!is_identifier(string_chars(value_as_string(key))) || !value_is_hole(collection_get(cx, seen, key)))
            continue;
        String *name;
        TRY(name, atom_from_string(cx, value_as_string(key)));
        Maybe found = shown_has(cx, self->view, name);
        if (FAILED(found)) return throw_copy(cx);
        CHECK(collection_put(cx, seen, key, key));
        if (found) CHECK(list_append(cx, names, key));
    }
    return value_from_array(names);
}

static Value find(Context *cx, Args args) {
    THIS_INSPECTABLE();
    String *name;
    TRY(name, name_argument(cx, args));
    for (ScopeView *view = self->view; view; view = shown_parent(cx, view)) {
        Maybe found = shown_has(cx, view, name);
        if (found != MAYBE_NO) return FAILED(found) ? throw_copy(cx) : mirror_of_shown(cx, self->mirror.debugger, view);
    }
    return VALUE_NULL;
}

static Value get_variable(Context *cx, Args args) {
    THIS_INSPECTABLE();
    String *name;
    TRY(name, name_argument(cx, args));
    Maybe found = shown_has(cx, self->view, name);
    Value value = FAILED(found) ? VALUE_EXCEPTION
                  : found       ? view_get(cx, whole_view(self->view), name)
                                : VALUE_UNDEFINED;
    if (name == ATOM(arguments) && value_is(value, VALUE_OPTIMIZED_OUT))
        return OBJECT_OF(cx, {"missingArguments", VALUE_TRUE});
    return FAILED(value) ? throw_copy(cx)
                         : debuggee_value(cx, self->mirror.debugger, value, self->view->realm->compartment);
}

static Value set_variable(Context *cx, Args args) {
    THIS_INSPECTABLE();
    if (args.count < 2) return throw_type_error(cx, "setVariable needs a name and a value");
    String *name;
    Value value;
    TRY(name, name_argument(cx, args));
    TRY(value, debuggee_value_unwrap(cx, self->mirror.debugger, args.values[1]));
    Maybe found = shown_has(cx, self->view, name);
    if (found == MAYBE_NO) return throw_type_error(cx, "The environment has no variable '%S'", name);
    return found == MAYBE_YES && view_set(cx, whole_view(self->view), name, value) ? VALUE_UNDEFINED : throw_copy(cx);
}

static const PropertySpec properties[] = {
    GETTER("inspectable", get_inspectable),
    GETTER("type", get_type),
    GETTER("scopeKind", get_scope_kind),
    GETTER("parent", get_parent),
    GETTER("object", get_object),
    GETTER("calleeScript", get_callee_script),
    GETTER("optimizedOut", get_optimized_out),
    METHOD("names", 0, list_names),
    METHOD("find", 1, find),
    METHOD("getVariable", 1, get_variable),
    METHOD("setVariable", 2, set_variable),
};
const ClassSpec environment_class = {PROPERTIES(properties)};
