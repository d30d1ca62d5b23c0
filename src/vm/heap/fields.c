/* fields.c: walks the lists of layouts.h by address, and checks those whose structs are in the VM's headers. */
#include "vm/heap/fields.h"

#include "vm/exec/call.h"
#include "vm/exec/coroutine.h"
#include "vm/exec/disposer.h"
#include "vm/heap/layouts.h"
#include "vm/heap/weak.h"
#include "vm/heap/wrapper.h"
#include "vm/hooks/debug_hooks.h"
#include "vm/hooks/native_hooks.h"
#include "vm/module/module.h"
#include "vm/object/array.h"
#include "vm/object/buffer.h"
#include "vm/object/collection.h"
#include "vm/object/function.h"
#include "vm/object/iterator.h"
#include "vm/object/proxy.h"
#include "vm/realm/slots.h"

CHECK_INTERNAL_LAYOUT(String);
CHECK_INTERNAL_LAYOUT(Symbol);
CHECK_INTERNAL_LAYOUT(Shape);
CHECK_INTERNAL_LAYOUT(PropertyTable);
CHECK_INTERNAL_LAYOUT(Accessor);
CHECK_INTERNAL_LAYOUT(Env);
CHECK_INTERNAL_LAYOUT(Source);
CHECK_INTERNAL_LAYOUT(Script);
CHECK_INTERNAL_LAYOUT(ScriptData);
CHECK_INTERNAL_LAYOUT(LinkTable);
CHECK_INTERNAL_LAYOUT(Realm);
CHECK_INTERNAL_LAYOUT(Module);
CHECK_INTERNAL_LAYOUT(ImportBinding);
CHECK_INTERNAL_LAYOUT(Job);
CHECK_INTERNAL_LAYOUT(JobQueue);
CHECK_INTERNAL_LAYOUT(Disposer);
CHECK_INTERNAL_LAYOUT(Tuple);
CHECK_LAYOUT(Object);
CHECK_LAYOUT(Function);
CHECK_LAYOUT(NativeFunction);
CHECK_LAYOUT(BoundFunction);
CHECK_LAYOUT(Array);
CHECK_LAYOUT(Proxy);
CHECK_LAYOUT(PrimitiveObject);
CHECK_LAYOUT(HostExotic);
CHECK_LAYOUT(Promise);
CHECK_LAYOUT(Coroutine);
CHECK_LAYOUT(AsyncFromSyncIterator);
CHECK_LAYOUT(Wrapper);
CHECK_LAYOUT(Instance);
CHECK_LAYOUT(ArrayBuffer);
CHECK_LAYOUT(BufferView);
CHECK_LAYOUT(ArrayIterator);
CHECK_LAYOUT(Collection);
CHECK_LAYOUT(CollectionIterator);
CHECK_LAYOUT(WeakTable);
CHECK_LAYOUT(WeakRef);

typedef struct NamedRun {
    const char *name;
    size_t count; /* 0 ends a list */
} NamedRun;

#define RUN_OF_ONE(member, name) {name, 1},
#define RUN_OF_MANY(member, count, name) {name, count},
#define RUNS_OF_KIND(name, Struct, ...) \
    [KIND_##name] =                     \
        (const NamedRun[]){LAYOUT_##Struct(RUN_OF_ONE, RUN_OF_MANY, LAYOUT_IGNORE, LAYOUT_IGNORE, LAYOUT_IGNORE){0}},
static const NamedRun *const named_runs[KIND_COUNT] = {INTERNAL_KINDS(RUNS_OF_KIND) OBJECT_KINDS(RUNS_OF_KIND)};

static void report_word(FieldVisitor *visitor, FieldKind kind, uint64_t *word, const char *name) {
    if (*word != 0 && word_is_cell(*word)) visitor->visit(visitor, (CellField){word, word_as_cell(*word), kind, name});
}

void fields_report(FieldVisitor *visitor, FieldKind kind, void *first, size_t count, size_t stride) {
    for (size_t i = 0; i < count; i++) report_word(visitor, kind, (uint64_t *)first + i * stride, NULL);
}

/* Reports a pointer only if it leads into `holder`, or to its very end, as one to an empty array may. */
static void report_interior(FieldVisitor *visitor, void *pointer, Cell *holder) {
    if (!holder || (holder->gc_state & GC_STATE_STATIC)) return;
    uint64_t *word = pointer;
    if (*word - (uintptr_t)holder <= gc_cell_size(holder))
        visitor->visit(visitor, (CellField){word, holder, FIELD_INTERIOR, NULL});
}

void cell_visit_listed_fields(Cell *cell, FieldVisitor *visitor) {
    uint64_t *word = (uint64_t *)((char *)cell + (cell->kind >= KIND_OBJECT ? sizeof(Object) : sizeof(Cell)));
    for (const NamedRun *run = named_runs[cell->kind]; run && run->count != 0; run++) {
        for (size_t i = 0; i < run->count; i++) report_word(visitor, FIELD_STRONG, word++, run->name);
    }
}

static void visit_variable_part(Cell *cell, FieldVisitor *visitor) {
#define VISIT_PART(name, Struct, array, member, length)                                                            \
    case KIND_##name: {                                                                                            \
        Struct *self = (Struct *)cell; /* NOLINT(bugprone-macro-parentheses) */                                    \
        _Static_assert(IS_REFERENCE(self->array[0] member), #Struct "." #array " must hold references");           \
        fields_report(visitor, FIELD_STRONG, &self->array[0] member, length, sizeof *self->array / sizeof(Value)); \
        break;                                                                                                     \
    }
    switch (cell->kind) {
        INTERNAL_VARIABLE_PARTS(VISIT_PART)
        OBJECT_VARIABLE_PARTS(VISIT_PART)
    default: break;
    }
}

static void visit_properties(Object *o, FieldVisitor *visitor) {
    report_word(visitor, FIELD_STRONG, (uint64_t *)&o->shape, "map");
    report_interior(visitor, &o->slots,
                    object_has_flag(o, OBJECT_SLOTS_IN_VECTOR) ? &vector_of(o->slots)->cell : &o->cell);
    fields_report(visitor, FIELD_STRONG, o->slots, shape_slot_count(o->shape), 1);
    report_interior(visitor, &o->elements,
                    object_has_flag(o, OBJECT_ELEMENTS_IN_VECTOR) ? &object_element_vector(o)->cell : &o->cell);
    fields_report(visitor, FIELD_STRONG, o->elements, object_element_count(o), 1);
}

static void visit_linked_string(String *s, FieldVisitor *visitor) {
    fields_report(visitor, FIELD_STRONG, &s->owner, 1, 1); /* or a rope's right side */
    if (string_is_flat(s))
        report_interior(visitor, &s->text, s->owner);
    else
        fields_report(visitor, FIELD_STRONG, &s->left, 1, 1);
}

static void visit_special_fields(Context *cx, Cell *cell, FieldVisitor *visitor) {
    switch (cell->kind) {
    case KIND_STRING: report_interior(visitor, &((String *)cell)->text, cell); break;
    case KIND_LINKED_STRING: visit_linked_string((String *)cell, visitor); break;
    case KIND_SHAPE:
    case KIND_TRANSITION_TABLE: shape_visit_fields(cell, visitor); break;
    case KIND_SCRIPT: {
        Script *script = (Script *)cell;
        report_interior(visitor, &script->caches, (Cell *)script->data);
        report_interior(visitor, &script->bytecode, script->debug);
        break;
    }
    case KIND_REALM:
        report_interior(visitor, &((Realm *)cell)->intrinsics, &realm_intrinsics((Realm *)cell)->cell);
        break;
    case KIND_DEBUG_LIST: cx->debug->visit_fields(cell, visitor); break;
    case KIND_NATIVE_FUNCTION: {
        NativeFunction *function = (NativeFunction *)cell; /* a host's keeps its spec in a cell among its data */
        for (uint32_t i = 0; i < function->data_count; i++) {
            if (value_is_internal(function->data[i]))
                report_interior(visitor, &function->spec, value_as_cell(function->data[i]));
        }
        break;
    }
    case KIND_GENERATOR:
    case KIND_ASYNC_GENERATOR:
    case KIND_ASYNC_CALL: {
        Coroutine *coroutine = (Coroutine *)cell;
        if (coroutine->saved_count == 0) break;
        registers_clear_dead(coroutine->script, coroutine->pc, coroutine->registers->items);
        fields_report(visitor, FIELD_STRONG, coroutine->registers->items, coroutine->saved_count, 1);
        break;
    }
    case KIND_ARRAY_BUFFER: report_interior(visitor, &((ArrayBuffer *)cell)->data, cell); break;
    case KIND_WEAK_MAP:
    case KIND_WEAK_SET:
    case KIND_WEAK_REF:
    case KIND_FINALIZATION_REGISTRY: weak_object_visit_fields((Object *)cell, visitor); break;
    default: break;
    }
}

void cell_visit_fields(Context *cx, Cell *cell, FieldVisitor *visitor) {
    if (cell->kind >= KIND_OBJECT) {
        if (!((Object *)cell)->shape) return; /* it is still being made */
        visit_properties((Object *)cell, visitor);
    }
    cell_visit_listed_fields(cell, visitor);
    visit_variable_part(cell, visitor);
    visit_special_fields(cx, cell, visitor);
}
