/* heap_links.c: the names of a cell's references: its properties, its variables, and the fields of its struct. */
#include "debug/debug.h"
#include "profile/heap_graph.h"
#include "profile/names.h"
#include "vm/exec/coroutine.h"
#include "vm/heap/weak.h"
#include "vm/heap/wrapper.h"
#include "vm/object/buffer.h"
#include "vm/object/function.h"

static void link_named(HeapGraph *graph, LinkType type, Chars name, Value target) {
    if (target.bits != 0 && value_is_cell(target)) graph_link(graph, type, texts_add(graph_texts(graph), name), target);
}

static void link_property(HeapGraph *graph, const char *prefix, PropertyKey key, Value target) {
    if (target.bits == 0 || !value_is_cell(target)) return;
    if (key_is_index(key) && !*prefix) {
        graph_link(graph, LINK_ELEMENT, key_as_index(key), target);
        return;
    }
    Texts *texts = graph_texts(graph);
    texts_append_ascii(texts, prefix);
    if (key_is_index(key)) {
        texts_append_number(texts, key_as_index(key));
    } else if (key_is_atom(key)) {
        texts_append(texts, string_chars(key_as_atom(key)));
    } else {
        const String *description = key_as_symbol(key)->description;
        bool is_private_name = description && key_is_private(key);
        if (!is_private_name) texts_append_ascii(texts, description ? "<symbol " : "<symbol");
        if (description) texts_append(texts, string_chars(description));
        if (!is_private_name) texts_append_ascii(texts, ">");
    }
    graph_link(graph, LINK_PROPERTY, texts_finish(texts), target);
}

static void add_place_of(HeapGraph *graph, const Function *function) {
    Script script = *function->script;
    if (function_has_stand_in(function)) script.source = function->env->script->source;
    graph_add_place(graph, &script);
}

static void link_object(HeapGraph *graph, const Object *o) {
    for (uint32_t i = 0; i < shape_slot_count(o->shape); i++) {
        const PropertyEntry *entry = shape_entry(o->shape, i);
        if (key_is_none(entry->key)) continue;
        if ((entry->attributes & ATTR_ACCESSOR) && value_is_internal(o->slots[i])) {
            const Accessor *accessor = (Accessor *)value_as_cell(o->slots[i]);
            link_property(graph, "get ", entry->key, value_from_object(accessor->getter));
            link_property(graph, "set ", entry->key, value_from_object(accessor->setter));
        } else {
            link_property(graph, "", entry->key, o->slots[i]);
        }
    }
    for (uint32_t i = 0; i < object_element_count(o); i++) graph_link(graph, LINK_ELEMENT, i, o->elements[i]);
    link_property(graph, "", KEY(__proto__), value_from_object(o->shape->prototype));
    graph_link_field(graph, "map", &o->shape->cell);
    if (object_has_flag(o, OBJECT_SLOTS_IN_VECTOR)) graph_link_field(graph, "properties", &vector_of(o->slots)->cell);
    if (object_has_flag(o, OBJECT_ELEMENTS_IN_VECTOR))
        graph_link_field(graph, "elements", &object_element_vector(o)->cell);

    /* DevTools tells classes of one name apart by where their constructors are. */
    const Object *prototype = o->shape->prototype;
    int32_t slot = prototype ? shape_find(prototype->shape, KEY(constructor)) : SLOT_NOT_FOUND;
    if (object_kind(o) == KIND_FUNCTION)
        add_place_of(graph, (const Function *)o);
    else if (slot != SLOT_NOT_FOUND && value_is_kind(prototype->slots[slot], KIND_FUNCTION))
        add_place_of(graph, (Function *)value_as_object(prototype->slots[slot]));
}

static void link_variables(HeapGraph *graph, const Env *env) {
    if (env->cell.flags & ENV_OBJECT) {
        link_named(graph, LINK_INTERNAL, chars_from_ascii("extension"), env->slots[0]);
    } else if (env->script) {
        const Scope *scope = env_scope(env);
        for (const Binding *binding = scope->bindings; binding != scope->bindings + scope->binding_count; binding++) {
            if (binding->in_env) link_named(graph, LINK_VARIABLE, binding->name->chars, env->slots[binding->index]);
        }
    }
}

void graph_link_registers(HeapGraph *graph, const Script *script, uint32_t pc, const Value *registers) {
    link_named(graph, LINK_INTERNAL, chars_from_ascii("function"), registers[REG_CALLEE]);
    link_named(graph, LINK_VARIABLE, chars_from_ascii("this"), registers[REG_THIS]);
    const Code *code = script->code;
    uint32_t live = MAX(code_live_registers(code, pc), (uint32_t)REG_FIRST_PARAMETER + script->parameter_count);
    for (uint32_t i = 0; i < code->scope_count; i++) {
        const Scope *scope = &code->scopes[i];
        for (uint32_t j = 0; pc >= scope->start_pc && pc < scope->end_pc && j < scope->binding_count; j++) {
            const Binding *binding = &scope->bindings[j];
            if (!binding->in_env && pc >= binding->ready_pc && binding->index < live)
                link_named(graph, LINK_VARIABLE, binding->name->chars, registers[binding->index]);
        }
    }
}

typedef struct Retentions {
    RetentionVisitor visitor;
    HeapGraph *graph;
} Retentions;

static void link_retention(RetentionVisitor *visitor, Cell *kept, const char *reason) {
    graph_link_field(CONTAINER_OF(visitor, Retentions, visitor)->graph, reason, kept);
}

void graph_link_debuggers(HeapGraph *graph, const Cell *cell) {
    debug_visit_retentions(graph->cx, cell, &(Retentions){{link_retention}, graph}.visitor);
}

static void link_rest(HeapGraph *graph, const Cell *cell) {
    Texts *texts = graph_texts(graph);
    switch (cell->kind) {
    case KIND_LINKED_STRING: {
        const String *s = (const String *)cell;
        if (!string_is_flat(s)) graph_link_field(graph, "first", (Cell *)s->left);
        graph_link_field(graph, string_is_flat(s) ? "parent" : "second", s->owner);
        break;
    }
    case KIND_RESOURCE:
        graph_add_external(graph, "data", texts_add_ascii(texts, "system / Shared code"),
                           ((const Resource *)cell)->external_size);
        break;
    case KIND_SHAPE: {
        const Shape *shape = (const Shape *)cell;
        if (!shape_has(shape, SHAPE_UNIQUE)) graph_link_field(graph, "back_pointer", (Cell *)shape->parent);
        link_named(graph, shape->transitions && shape->transitions->kind == KIND_SHAPE ? LINK_WEAK : LINK_INTERNAL,
                   chars_from_ascii("transitions"), (Value){(uintptr_t)shape->transitions});
        break;
    }
    case KIND_ENV: link_variables(graph, (const Env *)cell); break;
    case KIND_REALM: graph_link_field(graph, "intrinsics", &realm_intrinsics((const Realm *)cell)->cell); break;
    case KIND_GENERATOR:
    case KIND_ASYNC_GENERATOR:
    case KIND_ASYNC_CALL: {
        const Coroutine *coroutine = (const Coroutine *)cell;
        if (coroutine->saved_count != 0)
            graph_link_registers(graph, coroutine->script, coroutine->pc, coroutine->registers->items);
        break;
    }
    case KIND_WEAK_REF:
        link_named(graph, LINK_WEAK, chars_from_ascii("target"), ((const WeakRef *)cell)->target);
        break;
    case KIND_ARRAY_BUFFER:
    case KIND_SHARED_ARRAY_BUFFER:
        graph_add_external(graph, "backing_store", texts_add_ascii(texts, "system / JSArrayBufferData"),
                           ((const ArrayBuffer *)cell)->byte_length);
        break;
    case KIND_WRAPPER:
        texts_append_ascii(texts, "Native / ");
        graph_add_external(graph, "native", texts_add(texts, name_of_class((const Object *)cell)),
                           ((const Wrapper *)cell)->external_size);
        break;
    default: break;
    }
}

typedef struct FieldLinker {
    FieldVisitor visitor;
    HeapGraph *graph;
} FieldLinker;

static void link_listed_field(FieldVisitor *visitor, CellField field) {
    link_named(CONTAINER_OF(visitor, FieldLinker, visitor)->graph, LINK_INTERNAL, chars_from_ascii(field.name),
               (Value){*field.address});
}

void graph_link_cell(HeapGraph *graph, const Cell *cell) {
    if (cell->kind >= KIND_OBJECT) {
        if (!((const Object *)cell)->shape) return;
        link_object(graph, (const Object *)cell);
    }
    cell_visit_listed_fields((Cell *)cell, &(FieldLinker){{link_listed_field}, graph}.visitor);
    link_rest(graph, cell);
    graph_link_debuggers(graph, cell);
}
