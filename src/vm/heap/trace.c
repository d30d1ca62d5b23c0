/* trace.c: where every kind of cell keeps its references, the roots, and destructors. */
#include "vm/heap/trace.h"

#include "vm/exec/call.h"
#include "vm/exec/coroutine.h"
#include "vm/heap/shortage.h"
#include "vm/heap/weak.h"
#include "vm/heap/wrapper.h"
#include "vm/hooks/debug_hooks.h"
#include "vm/hooks/probe.h"
#include "vm/interp/cache.h"
#include "vm/module/module.h"
#include "vm/object/buffer.h"
#include "vm/realm/slots.h"

#define REFERENCES_OF_INTERNAL(name, references) [KIND_##name] = (references),
#define REFERENCES_OF_OBJECT(name, references, class_name) [KIND_##name] = (references),
static const uint8_t reference_counts[KIND_COUNT] = {INTERNAL_KINDS(REFERENCES_OF_INTERNAL)
                                                         OBJECT_KINDS(REFERENCES_OF_OBJECT)};

const char *kind_name(CellKind kind) {
#define NAME_OF_LEAF(name) #name,
#define NAME_OF_OTHER(name, ...) #name,
    static const char *const names[] = {LEAF_KINDS(NAME_OF_LEAF) INTERNAL_KINDS(NAME_OF_OTHER)
                                            OBJECT_KINDS(NAME_OF_OTHER)};
    return names[kind];
}

const char *kind_class_name(CellKind kind) {
#define CLASS_NAME(name, references, class_name) class_name,
    static const char *const names[] = {OBJECT_KINDS(CLASS_NAME)};
    return names[kind - KIND_OBJECT];
}

static inline void mark_values(Marker *marker, const Value *values, size_t count) {
    gc_mark_words(marker, (const uint64_t *)values, count);
}
static inline Context *marker_context(const Marker *marker) { return heap_context(marker_heap(marker)); }

static inline void trace_object(Marker *marker, Object *o) {
    if (UNLIKELY(!o->shape)) return;
    gc_mark(marker, &o->shape->cell);
    if (object_has_flag(o, OBJECT_SLOTS_IN_VECTOR)) gc_mark(marker, &vector_of(o->slots)->cell);
    mark_values(marker, o->slots, shape_slot_count(o->shape));
    if (object_has_flag(o, OBJECT_ELEMENTS_IN_VECTOR)) gc_mark(marker, &object_element_vector(o)->cell);
    mark_values(marker, o->elements, object_element_count(o));
    if (LIKELY(object_kind(o) == KIND_OBJECT)) return;

    mark_values(marker, (Value *)(o + 1), reference_counts[object_kind(o)]);
    switch (object_kind(o)) {
    case KIND_NATIVE_FUNCTION:
        mark_values(marker, ((NativeFunction *)o)->data, ((NativeFunction *)o)->data_count);
        break;
    case KIND_INSTANCE: mark_values(marker, ((Instance *)o)->fields, ((Instance *)o)->count); break;
    case KIND_GENERATOR:
    case KIND_ASYNC_GENERATOR:
    case KIND_ASYNC_CALL: coroutine_trace(marker, (Coroutine *)o); break;
    case KIND_WEAK_MAP:
    case KIND_WEAK_SET:
    case KIND_WEAK_REF:
    case KIND_FINALIZATION_REGISTRY: weak_object_trace(marker, o); break;
    case KIND_WRAPPER: {
        Wrapper *wrapper = (Wrapper *)o;
        if (wrapper->node && wrapper->type->trace) wrapper->type->trace(marker, wrapper->data);
        break;
    }
    default: break;
    }
}

static void trace_script(Marker *marker, Script *script) {
    gc_mark(marker, &script->realm->cell);
    gc_mark(marker, (Cell *)script->data);
    gc_mark(marker, &script->source->cell);
    gc_mark(marker, script->debug);
}

static void trace_realm(Marker *marker, Realm *realm) {
    gc_mark(marker, (Cell *)realm->global);
    gc_mark(marker, (Cell *)realm->lexicals);
    gc_mark(marker, (Cell *)realm->jobs);
    gc_mark(marker, &realm_intrinsics(realm)->cell);
    mark_values(marker, (Value *)realm->memos, MEMO_COUNT);
    gc_mark(marker, realm->debuggers);
}

static void trace_cell(Marker *marker, Cell *cell) {
    if (LIKELY(cell->kind >= KIND_OBJECT)) {
        trace_object(marker, (Object *)cell);
        return;
    }
    Value *fields = (Value *)(cell + 1);
    switch (cell->kind) {
    case KIND_LINKED_STRING: {
        const String *s = (String *)cell;
        if (!string_is_flat(s)) gc_mark(marker, (Cell *)s->left);
        gc_mark(marker, s->owner); /* or a rope's right side */
        break;
    }
    case KIND_SHAPE: shape_trace(marker, (Shape *)cell); break;
    case KIND_TRANSITION_TABLE: transition_table_trace(marker, cell); break;
    case KIND_PROPERTY_TABLE:
        gc_mark_records(marker, &((PropertyTable *)cell)->entries->key.bits, cell->count,
                        sizeof(PropertyEntry) / sizeof(uint64_t));
        break;
    case KIND_ENV: mark_values(marker, fields, 2 + env_size((Env *)cell)); break;
    case KIND_SCRIPT: trace_script(marker, (Script *)cell); break;
    case KIND_SCRIPT_DATA: {
        ScriptData *data = (ScriptData *)cell;
        mark_values(marker, data->values, cell->count);
        if (marker_is_major(marker)) memset(data->values + cell->count, 0, data->cache_count * sizeof(PropertyCache));
        break;
    }
    case KIND_REALM: trace_realm(marker, (Realm *)cell); break;
    case KIND_MODULE: mark_values(marker, fields, (offsetof(Module, status) - sizeof(Cell)) / sizeof(Value)); break;
    case KIND_DEBUG_LIST: marker_context(marker)->debug->trace(marker, cell); break;
    case KIND_TUPLE: mark_values(marker, fields, cell->count); break;
    default: mark_values(marker, fields, reference_counts[cell->kind]); break;
    }
}

void registers_trace(Marker *marker, const Script *script, uint32_t pc, Value *registers, uint32_t count) {
    uint32_t live = MAX(code_live_registers(script->code, pc), (uint32_t)REG_FIRST_PARAMETER + script->parameter_count);
    for (uint32_t i = live; i < script->register_count; i++) registers[i] = VALUE_UNDEFINED;
    for (uint32_t i = 0; i < count; i++) gc_mark_word(marker, registers[i].bits);
}

static void trace_frame(Marker *marker, Frame *frame) {
    uint32_t count = (uint32_t)(frame->top - frame->registers);
    gc_mark(marker, (Cell *)frame->realm);
    if (!frame->script) {
        for (uint32_t i = 0; i < count; i++) gc_mark_word(marker, frame->registers[i].bits);
        return;
    }
    gc_mark(marker, &frame->script->cell);
    gc_mark(marker, (Cell *)frame->env);
    /* At a trap, the debugger may be about to save the variables of a scope that has just been left. */
    if (UNLIKELY(frame->flags & FRAME_DEBUGGEE) && *frame->pc == OP_TRAP)
        for (uint32_t i = 0; i < count; i++) gc_mark_word(marker, frame->registers[i].bits);
    else
        registers_trace(marker, frame->script, frame_pc(frame), frame->registers, count);
}

static void trace_roots(Marker *marker) {
    Context *cx = marker_context(marker);
    for (Frame *frame = cx->frame; frame; frame = frame->caller) trace_frame(marker, frame);
    LIST_FOR_EACH (link, &cx->roots) gc_mark_word(marker, CONTAINER_OF(link, Root, link)->value.bits);
    gc_mark_word(marker, cx->exception.bits);
    gc_mark(marker, (Cell *)cx->symbol_registry);
    gc_mark(marker, (Cell *)cx->atoms.spilled);
    gc_mark(marker, (Cell *)cx->jobs);
    gc_mark(marker, (Cell *)cx->flow);
    gc_mark(marker, (Cell *)cx->kept);
    gc_mark(marker, (Cell *)cx->collators);
    if (cx->debug) cx->debug->trace(marker, NULL);
    if (!marker_is_major(marker)) return;
    shared_cache_flush(cx);
    cx->sparse_tables = NULL; /* some may be about to die, and the rest will be listed again */
}

static void clear_weak(Heap *heap, Cell *cell) {
    if (cell->kind >= KIND_OBJECT)
        weak_object_clear(heap, (Object *)cell);
    else if (cell->kind == KIND_DEBUG_LIST)
        heap_context(heap)->debug->clear_weak(heap, cell);
    else
        shape_clear_weak(heap, cell);
}

static void marking_done(Heap *heap, GcKind kind) {
    Context *cx = heap_context(heap);
    LIST_FOR_EACH (link, &cx->weak_roots) {
        Root *root = CONTAINER_OF(link, Root, link);
        if (value_is_cell(root->value) && !gc_is_alive(heap, value_as_cell(root->value))) root->value = VALUE_UNDEFINED;
    }
    if (!gc_is_alive(heap, (Cell *)cx->throw_script)) cx->throw_script = NULL;
    realms_clear_weak(cx, kind);
    if (kind == GC_MINOR) return;
    atom_table_prune(cx);
    probes_prune(cx);
}

static void finalize(Heap *heap, Cell *cell) {
    if (cell->kind == KIND_RESOURCE) {
        Resource *resource = (Resource *)cell;
        heap_context(heap)->strict_pc = NULL; /* it may point into code that goes now */
        gc_remove_external(heap, resource->external_size);
        resource->release(resource->data);
    } else if (cell->kind == KIND_WRAPPER) {
        wrapper_release(heap_context(heap), (Wrapper *)cell);
    } else {
        array_buffer_finalize(heap, (ArrayBuffer *)cell);
    }
}

const HeapClient vm_heap_client = {
    .trace = trace_cell,
    .first_traced_kind = KIND_FIRST_TRACED,
    .trace_roots = trace_roots,
    .clear_weak = clear_weak,
    .marking_done = marking_done,
    .finalize = finalize,
    .grew_large = shortage_enrol,
    .await_memory = shortage_await,
};
