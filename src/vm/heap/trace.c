/* trace.c: marks what layouts.h lists and what it cannot, the roots, and runs destructors. */
#include "vm/heap/trace.h"

#include "vm/exec/call.h"
#include "vm/exec/coroutine.h"
#include "vm/heap/layouts.h"
#include "vm/heap/shortage.h"
#include "vm/heap/weak.h"
#include "vm/heap/wrapper.h"
#include "vm/hooks/debug_hooks.h"
#include "vm/hooks/native_hooks.h"
#include "vm/hooks/probe.h"
#include "vm/interp/cache.h"
#include "vm/module/module.h"
#include "vm/object/buffer.h"
#include "vm/realm/slots.h"
#include "vm/worker/interrupt.h"

#define REFERENCES_OF_KIND(name, Struct, ...) [KIND_##name] = REFERENCE_COUNT(Struct),
static const uint8_t reference_counts[KIND_COUNT] = {INTERNAL_KINDS(REFERENCES_OF_KIND)
                                                         OBJECT_KINDS(REFERENCES_OF_KIND)};

const char *kind_name(CellKind kind) {
#define NAME_OF_LEAF(name) #name,
#define NAME_OF_OTHER(name, ...) #name,
    static const char *const names[] = {LEAF_KINDS(NAME_OF_LEAF) INTERNAL_KINDS(NAME_OF_OTHER)
                                            OBJECT_KINDS(NAME_OF_OTHER)};
    return names[kind];
}

const char *kind_class_name(CellKind kind) {
#define CLASS_NAME(name, Struct, class_name) class_name,
    static const char *const names[] = {OBJECT_KINDS(CLASS_NAME)};
    return names[kind - KIND_OBJECT];
}

static inline void mark_values(Marker *marker, const Value *values, size_t count) {
    gc_mark_words(marker, (const uint64_t *)values, count);
}
static inline Context *marker_context(const Marker *marker) { return heap_context(marker_heap(marker)); }

void registers_clear_dead(const Script *script, uint32_t pc, Value *registers) {
    uint32_t live = MAX(code_live_registers(script->code, pc), (uint32_t)REG_FIRST_PARAMETER + script->parameter_count);
    for (uint32_t i = live; i < script->register_count; i++) registers[i] = VALUE_UNDEFINED;
}

static void trace_registers(Marker *marker, const Script *script, uint32_t pc, Value *registers, uint32_t count) {
    registers_clear_dead(script, pc, registers);
    for (uint32_t i = 0; i < count; i++) gc_mark_word(marker, registers[i].bits);
}

#define TRACE_PART(name, Struct, array, member, length)                                                    \
    case KIND_##name: {                                                                                    \
        const Struct *self = (const Struct *)cell;                                                         \
        gc_mark_records(marker, &self->array[0] member.bits, length, sizeof *self->array / sizeof(Value)); \
        break;                                                                                             \
    }

static inline void trace_object(Marker *marker, Object *o) {
    if (UNLIKELY(!o->shape)) return;
    gc_mark(marker, &o->shape->cell);
    if (object_has_flag(o, OBJECT_SLOTS_IN_VECTOR)) gc_mark(marker, &vector_of(o->slots)->cell);
    mark_values(marker, o->slots, shape_slot_count(o->shape));
    if (object_has_flag(o, OBJECT_ELEMENTS_IN_VECTOR)) gc_mark(marker, &object_element_vector(o)->cell);
    mark_values(marker, o->elements, object_element_count(o));
    if (LIKELY(object_kind(o) == KIND_OBJECT)) return;

    mark_values(marker, (Value *)(o + 1), reference_counts[object_kind(o)]);
    const Cell *cell = &o->cell;
    switch (cell->kind) {
        OBJECT_VARIABLE_PARTS(TRACE_PART)
    case KIND_GENERATOR:
    case KIND_ASYNC_GENERATOR:
    case KIND_ASYNC_CALL: {
        Coroutine *coroutine = (Coroutine *)o;
        if (coroutine->saved_count != 0)
            trace_registers(marker, coroutine->script, coroutine->pc, coroutine->registers->items,
                            coroutine->saved_count);
        break;
    }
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

static void trace_cell(Marker *marker, Cell *cell) {
    if (LIKELY(cell->kind >= KIND_OBJECT)) {
        trace_object(marker, (Object *)cell);
        return;
    }
    mark_values(marker, (Value *)(cell + 1), reference_counts[cell->kind]);
    if (cell->kind == KIND_SCRIPT_DATA && marker_is_major(marker)) {
        ScriptData *data = (ScriptData *)cell;
        memset(data->values + cell->count, 0, data->cache_count * sizeof(PropertyCache));
    }
    switch (cell->kind) {
        INTERNAL_VARIABLE_PARTS(TRACE_PART)
    case KIND_LINKED_STRING: {
        const String *s = (String *)cell;
        if (!string_is_flat(s)) gc_mark(marker, (Cell *)s->left);
        gc_mark(marker, s->owner); /* or a rope's right side */
        break;
    }
    case KIND_SHAPE: shape_trace(marker, (Shape *)cell); break;
    case KIND_TRANSITION_TABLE: transition_table_trace(marker, cell); break;
    case KIND_REALM: gc_mark(marker, &realm_intrinsics((Realm *)cell)->cell); break;
    case KIND_DEBUG_LIST: marker_context(marker)->debug->trace(marker, cell); break;
    default: break;
    }
}

static void trace_native_frame(Marker *marker, const Frame *frame) {
    gc_mark_word(marker, frame->registers[REG_CALLEE].bits);
    gc_mark_word(marker, frame->registers[REG_THIS].bits);
    if (frame->native & NATIVE_INLINED) return;
    const Script *script = frame->script;
    gc_mark_word(marker, frame->registers[REG_NEW_TARGET].bits);
    for (uint32_t i = 0; i < script->parameter_count; i++)
        gc_mark_word(marker, frame->registers[REG_FIRST_PARAMETER + i].bits);
    for (uint32_t i = 0; i < frame_extra_count(frame); i++)
        gc_mark_word(marker, frame->registers[script->register_count + i].bits);
}

static void trace_frame(Marker *marker, Frame *frame) {
    uint32_t count = (uint32_t)(frame->top - frame->registers);
    gc_mark(marker, (Cell *)frame->realm);
    gc_mark(marker, (Cell *)frame->script);
    if (frame->native) {
        trace_native_frame(marker, frame);
        return;
    }
    if (!frame->script) {
        for (uint32_t i = 0; i < count; i++) gc_mark_word(marker, frame->registers[i].bits);
        return;
    }
    gc_mark(marker, (Cell *)frame->env);
    /* At a trap, the debugger may be about to save the variables of a scope that has just been left. */
    if (UNLIKELY(frame->flags & FRAME_DEBUGGEE) && *frame->pc == OP_TRAP)
        for (uint32_t i = 0; i < count; i++) gc_mark_word(marker, frame->registers[i].bits);
    else
        trace_registers(marker, frame->script, frame_pc(frame), frame->registers, count);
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
    gc_mark(marker, (Cell *)cx->intl);
    if (cx->debug) cx->debug->trace(marker, NULL);
    if (!marker_is_major(marker)) return;
    shared_cache_flush(cx);
    if (cx->native) cx->native->trace(marker);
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
        resource_finalize(resource);
    } else if (cell->kind == KIND_WRAPPER) {
        wrapper_release(heap_context(heap), (Wrapper *)cell);
    } else {
        array_buffer_finalize(heap, (ArrayBuffer *)cell);
    }
}

/* A worker that is to end does so at its next poll, which is not far off. */
static void share_time(Heap *heap) { UNUSED bool goes_on = context_share_carrier(heap_context(heap)); }

const HeapClient vm_heap_client = {
    .trace = trace_cell,
    .first_traced_kind = KIND_FIRST_TRACED,
    .trace_roots = trace_roots,
    .clear_weak = clear_weak,
    .marking_done = marking_done,
    .finalize = finalize,
    .grew_large = shortage_enrol,
    .await_memory = shortage_await,
    .share_time = share_time,
};
