/* fork.c: loads a template's image into a new worker, and fixes up what a copy of bytes cannot carry.
 *
 * Invariant: nothing is collected until that is done, since its tables are hashed wrongly, and its cells have no root.
 */
#include "vm/template/internal.h"

#include "base/memory.h"
#include "vm/heap/weak.h"
#include "vm/object/collection.h"
#include "vm/object/native.h"
#include "vm/worker/interrupt.h"
#include "vm/worker/worker.h"

bool template_pause(Context *cx) {
    if (context_share_carrier(cx)) return true;
    bool is_out_of_cpu = atomic_load(&cx->safepoint.pending) & INTERRUPT_CPU;
    StopReason reason = cx->is_out_of_memory ? STOP_OUT_OF_MEMORY : is_out_of_cpu ? STOP_OUT_OF_CPU : STOP_TERMINATED;
    return FAIL(false, context_stop(cx, reason));
}

bool template_pause_heap(Heap *heap) { return template_pause(heap_context(heap)); }

BufferStore *template_copy_store(Context *cx, const BufferStore *store) {
    size_t length = buffer_store_length(store);
    BufferStore *copy = buffer_store_new(length, buffer_store_max_length(store), false);
    if (!copy) return FAIL(NULL, throw_out_of_memory(cx));
    for (size_t at = 0; at < length; at += BUFFER_CHUNK_SIZE) {
        if (!template_pause(cx)) return FAIL(NULL, buffer_store_release(copy));
        memcpy(buffer_store_data(copy) + at, buffer_store_data(store) + at, MIN(length - at, BUFFER_CHUNK_SIZE));
    }
    return copy;
}

/* ---- Fix-ups ---- */

typedef struct Fork {
    Context *cx;
    const Template *template;
    char **starts; /* of the image's segments */
    void *scratch; /* for rehashing */
} Fork;

static void *fork_at(const Fork *fork, ImagePlace place) {
    return place == NO_PLACE ? NULL : image_loaded_at(fork->starts, place);
}

static bool rehash(const Fork *fork, Cell *cell) {
    switch (cell->kind) {
    case KIND_PROPERTY_TABLE: return property_table_rehash(fork->cx, (PropertyTable *)cell);
    case KIND_TRANSITION_TABLE: return transition_table_rehash(fork->cx, cell, fork->scratch);
    case KIND_MAP:
    case KIND_SET: return collection_rehash_moved(fork->cx, (Collection *)cell);
    default: return weak_table_rehash_moved(fork->cx, (WeakTable *)cell, fork->scratch);
    }
}

static bool rehash_tables(const Fork *fork) {
    for (size_t i = 0; i < fork->template->hashed.count; i++) {
        bool is_rehashed = rehash(fork, fork_at(fork, fork->template->hashed.items[i]));
        CHECK_OR(false, template_pause(fork->cx)); /* which stops the worker if that gave up */
        ASSERT(is_rehashed);
    }
    return true;
}

static bool restore_realms(const Fork *fork, bool forbids_eval) {
    for (size_t i = 0; i < fork->template->realms.count; i++) {
        const SavedRealm *saved = &fork->template->realms.items[i];
        Realm *realm = fork_at(fork, saved->place);
        realm->forbids_eval = forbids_eval;
        if (!saved->host) continue;
        RealmRecord *record;
        TRY_OR(false, record, realm_record(fork->cx, realm));
        record->host = saved->host;
    }
    return true;
}

static bool restore_buffers(const Fork *fork) {
    for (size_t i = 0; i < fork->template->buffers.count; i++) {
        const SavedBuffer *saved = &fork->template->buffers.items[i];
        BufferStore *store;
        TRY_OR(false, store, template_copy_store(fork->cx, saved->store));
        array_buffer_adopt_store(fork->cx, fork_at(fork, saved->place), store);
    }
    return true;
}

static bool restore_wrappers(const Fork *fork) {
    Context *cx = fork->cx;
    for (size_t i = 0; i < fork->template->wrappers.count; i++) {
        CHECK_OR(false, template_pause(cx));
        const SavedWrapper *saved = &fork->template->wrappers.items[i];
        Wrapper *wrapper = fork_at(fork, saved->place);
        void *data = saved->type->copy(saved->data);
        if (!data) return FAIL(false, throw_out_of_memory(cx));
        if (!wrapper_attach(cx, wrapper, fork_at(fork, saved->realm), data))
            return FAIL(false, saved->type->destroy(data));
        wrapper_set_external_size(cx, wrapper, saved->external_size);
    }
    return true;
}

/* Context.random_state stays 0, so Math.random() seeds itself afresh. */
static void restore_context(const Fork *fork) {
    Context *cx = fork->cx;
    const Template *template = fork->template;
    cx->atoms.inherited = &template->atoms;
    cx->prototype_epoch = template->prototype_epoch;
    cx->compartment_count = template->compartment_count;
    cx->source_count = template->source_count;
    cx->has_indexed_prototypes = template->has_indexed_prototypes;
    cx->module_clock = template->module_clock;
    cx->slice_credit = template->slice_credit;
    worker_set_realm(context_worker(cx), fork_at(fork, template->roots[ROOT_REALM]));
    cx->symbol_registry = fork_at(fork, template->roots[ROOT_SYMBOL_REGISTRY]);
    Object *due = fork_at(fork, template->roots[ROOT_DUE_REGISTRIES]);
    if (due) root_add(cx, &cx->due_registries, value_from_object(due));
    for (size_t i = 0; cx->native && i < template->linked.count; i++)
        cx->native->activate(cx, fork_at(fork, template->linked.items[i]));
    context_worker(cx)->shrunk_size = heap_usage(&cx->heap).held; /* it has nothing to give back */
}

/* ---- The verifier: no pointer of a fork's leads into another heap, or another template ---- */

typedef struct Verifier {
    CellVisitor cells;
    FieldVisitor fields;
    Context *cx;
} Verifier;

/* A pointer may be to the very end of its cell. */
static void verify_interior(const Context *cx, const void *pointer) {
    if (pointer && gc_is_foreign(&cx->heap, (const char *)pointer - 1)) PANIC("a fork points into another heap");
}

static void verify_word(Context *cx, uint64_t word) {
    if (word == 0 || !word_is_cell(word)) return;
    if (!gc_owns(&cx->heap, word_as_cell(word)) || template_cell_is_foreign(cx, word_as_cell(word)))
        PANIC("a fork refers to a cell of another heap");
}

static void verify_field(FieldVisitor *fields, CellField field) {
    verify_word(CONTAINER_OF(fields, Verifier, fields)->cx, (uintptr_t)field.target);
}

/* An interior pointer that has gone astray is not reported as a field, so those are listed again here. */
static void verify_cell(CellVisitor *cells, Cell *cell) {
    Verifier *verifier = CONTAINER_OF(cells, Verifier, cells);
    Context *cx = verifier->cx;
    capture_visit_fields(cx, cell, &verifier->fields);
    if (cell->kind >= KIND_OBJECT) {
        verify_interior(cx, ((Object *)cell)->slots);
        verify_interior(cx, ((Object *)cell)->elements);
    }
    if (cell->kind == KIND_LINKED_STRING) verify_interior(cx, ((String *)cell)->text);
    if (cell->kind == KIND_SCRIPT) verify_interior(cx, ((Script *)cell)->caches);
    if (cell->kind == KIND_NATIVE_FUNCTION) {
        verify_interior(cx, ((NativeFunction *)cell)->spec);
        verify_interior(cx, ((NativeFunction *)cell)->spec->name);
    }
    for (uint32_t i = 0; cell->kind == KIND_LINK_TABLE && i < cell->count; i++)
        verify_interior(cx, (const void *)(uintptr_t)((LinkTable *)cell)->words[i]);
    if (cell->kind != KIND_SCRIPT_DATA) return;
    const ScriptData *data = (ScriptData *)cell;
    const PropertyCache *caches = (const PropertyCache *)(data->values + cell->count);
    for (const PropertyCache *cache = caches; cache < caches + data->cache_count; cache++) {
        verify_word(cx, cache->shape);
        verify_word(cx, (uintptr_t)cache->holder);
        verify_word(cx, cache->key.bits);
    }
}

static COLD void verify(Context *cx) {
    char message[200];
    if (!gc_verify(&cx->heap, message, sizeof message)) PANIC(message);
    Verifier verifier = {{verify_cell}, {verify_field}, cx};
    gc_visit_cells(&cx->heap, &verifier.cells);
}

static bool load(const Fork *fork, bool forbids_eval) {
    Context *cx = fork->cx;
    const Template *template = fork->template;
    if (!image_load(&template->image, &cx->heap, template->resource_size + template->external_size, fork->starts,
                    template_pause_heap))
        return cx->stop_reason == STOP_NONE ? FAIL(false, throw_out_of_memory(cx)) : false;
    gc_add_external(&cx->heap, template->resource_size);
    restore_context(fork);
    return rehash_tables(fork) && restore_realms(fork, forbids_eval) && restore_buffers(fork) && restore_wrappers(fork);
}

bool template_fork(Context *cx, Template *template, bool forbids_eval) {
    size_t starts_size = template->image.segments.count * sizeof(char *);
    char *memory = mem_alloc(starts_size + template->scratch_size);
    if (!memory) return FAIL(false, throw_out_of_memory(cx));
    cx->origin = template_retain(template);
    bool is_loaded = load(&(Fork){cx, template, (char **)memory, memory + starts_size}, forbids_eval);
    mem_free(memory);
    if (is_loaded && UNLIKELY(gc_is_verifying(&cx->heap))) verify(cx);
    return is_loaded;
}
