/* template.c: a template's life, and packing a worker's cells into its image. */
#include "vm/template/internal.h"

#include "base/memory.h"
#include "vm/exec/job.h"
#include "vm/heap/weak.h"
#include "vm/object/collection.h"
#include "vm/worker/worker.h"

/* ---- References ---- */

void capture_translate(const Capture *capture, ImagePlace field, uint64_t word, const Member *target) {
    HeapImage *image = &capture->template->image;
    uint64_t offset = word - (uintptr_t)target->cell;
    if (target->fate == FATE_COPIED) {
        image_set_reference(image, field, target->place + offset);
        return;
    }
    uint64_t constant = target->fate == FATE_SHARED ? (uintptr_t)target->shared + offset : 0;
    memcpy(image_at(image, field), &constant, sizeof constant);
}

static ImagePlace place_of(const Capture *capture, const void *address) {
    return place_in(capture_find(capture, address), address);
}

typedef struct Translator {
    FieldVisitor visitor;
    const Capture *capture;
    const Cell *owner;
} Translator;

static void translate_field(FieldVisitor *visitor, CellField field) {
    const Translator *translator = CONTAINER_OF(visitor, Translator, visitor);
    const Capture *capture = translator->capture;
    if (cell_is_static(field.target)) return;
    const Member *target = capture_find(capture, field.target);
    ImagePlace place = place_of(capture, field.address);
    /* Only a function may have a stand-in. A parent makes its child again. */
    if (field.target->kind == KIND_SCRIPT && target->fate == FATE_SHARED && translator->owner->kind != KIND_FUNCTION)
        memset(image_at(&capture->template->image, place), 0, sizeof(Value));
    else
        capture_translate(capture, place, *field.address, target);
}

/* ---- What a fork has to fix up. These throw nothing, and fail if memory runs out or the worker is ending. ---- */

static bool save_resource(Template *template, Resource *resource, Resource *copy) {
    template->resource_size += resource->external_size;
    copy->cell.small = RESOURCE_BORROWED;
    copy->share = NULL;
    if (resource->cell.small == RESOURCE_BORROWED) return true;
    struct ResourceShare *share = VEC_RESERVE(&template->resources, 1) ? resource_retain(resource) : NULL;
    return share && VEC_PUSH(&template->resources, share);
}

static bool save_buffer(const Capture *capture, const ArrayBuffer *buffer, ImagePlace place) {
    Template *template = capture->template;
    ArrayBuffer *copy = image_at(&template->image, place);
    *copy = (ArrayBuffer){.object = copy->object, .is_resizable = buffer->is_resizable, .is_pinned = buffer->is_pinned};
    if (array_buffer_is_detached(buffer)) return true;
    BufferStore *store = VEC_RESERVE(&template->buffers, 1) ? template_copy_store(capture->cx, buffer->store) : NULL;
    if (store) template->external_size += buffer_store_cost(store);
    return store && VEC_PUSH(&template->buffers, (SavedBuffer){place, store});
}

static bool save_wrapper(const Capture *capture, const Wrapper *wrapper, ImagePlace place) {
    Template *template = capture->template;
    Wrapper *copy = image_at(&template->image, place);
    copy->data = copy->node = NULL;
    copy->external_size = 0;
    if (!wrapper->node) return true;
    /* Its shape's realm is in the image, and is the one that made it unless its prototype has been changed. */
    const Member *maker = capture_find_kept(capture, wrapper->node->realm->realm);
    ImagePlace realm = maker ? maker->place : place_of(capture, object_realm(&wrapper->object));
    void *data = VEC_RESERVE(&template->wrappers, 1) ? wrapper->type->copy(wrapper->data) : NULL;
    template->external_size += wrapper->external_size;
    return data &&
           VEC_PUSH(&template->wrappers, (SavedWrapper){place, realm, wrapper->type, data, wrapper->external_size});
}

static bool save_hashed(Template *template, ImagePlace place, const Cell *storage) {
    if (storage) template->scratch_size = MAX(template->scratch_size, gc_cell_size(storage));
    return VEC_PUSH(&template->hashed, place);
}

static bool save_fix_up(const Capture *capture, const Member *member) {
    Template *template = capture->template;
    Cell *cell = member->cell;
    void *copy = image_at(&template->image, member->place);
    switch (cell->kind) {
    case KIND_RESOURCE: return save_resource(template, (Resource *)cell, copy);
    case KIND_ARRAY_BUFFER: return save_buffer(capture, (ArrayBuffer *)cell, member->place);
    case KIND_WRAPPER: return save_wrapper(capture, (Wrapper *)cell, member->place);
    case KIND_LINK_TABLE: capture_unlink(copy); return true;
    case KIND_SCRIPT:
        /* However little a fork runs it, that counts towards compiling it. */
        ((Script *)copy)->countdown = ((Script *)copy)->batch = 0;
        return true;
    case KIND_REALM: {
        const RealmRecord *record = ((Realm *)cell)->record;
        ((Realm *)copy)->record = NULL;
        return VEC_PUSH(&template->realms, (SavedRealm){member->place, record ? record->host : NULL});
    }
    case KIND_PROPERTY_TABLE:
        return ((PropertyTable *)cell)->bucket_count == 0 || save_hashed(template, member->place, NULL);
    case KIND_TRANSITION_TABLE: return save_hashed(template, member->place, cell);
    case KIND_MAP:
    case KIND_SET:
        return !collection_hashes_addresses((Collection *)cell) || save_hashed(template, member->place, NULL);
    case KIND_WEAK_MAP:
    case KIND_WEAK_SET: {
        WeakTable *table = copy;
        table->next_sparse = NULL;
        table->listed_after = 0;
        const Cell *entries = (Cell *)((WeakTable *)cell)->entries;
        return !entries || save_hashed(template, member->place, entries);
    }
    default: return true;
    }
}

/* ---- The stages ---- */

static bool fail_for_memory(Context *cx) {
    if (cx->unwind == UNWIND_NONE) throw_out_of_memory(cx);
    return false;
}

static bool pack_image(Capture *capture, const CacheNotes *notes, const LinkNotes *links) {
    Context *cx = capture->cx;
    Template *template = capture->template;
    Member *first = capture->members.items, *end = first + capture->members.count;
    for (Member *member = first; member < end; member++) {
        CHECK_OR(false, template_pause(cx));
        if (member->fate == FATE_COPIED &&
            !image_add(&template->image, &cx->heap, member->cell, capture_used_size(member->cell), &member->place))
            return fail_for_memory(cx);
    }
    Translator translator = {{translate_field}, capture, NULL};
    for (const Member *member = first; member < end; member++) {
        CHECK_OR(false, template_pause(cx));
        if (member->fate != FATE_COPIED) continue;
        translator.owner = member->cell;
        capture_visit_fields(cx, member->cell, &translator.visitor);
        if (!save_fix_up(capture, member)) return fail_for_memory(cx);
    }
    for (size_t i = 0; i < notes->count; i++) {
        CHECK_OR(false, template_pause(cx));
        capture_restore_cache(capture, &notes->items[i]);
    }
    if (!capture_restore_links(capture, links)) return fail_for_memory(cx);
    for (size_t i = 0; i < ROOT_COUNT; i++)
        template->roots[i] = capture->roots[i] ? place_of(capture, capture->roots[i]) : NO_PLACE;
    return image_finish(&template->image, &cx->heap, template_pause_heap) || fail_for_memory(cx);
}

static bool finish_marking(Context *cx) {
    while (!gc_step_marking(&cx->heap, MIB)) CHECK_OR(false, template_pause(cx));
    return true;
}

/* Without the machine stack, where a stale word could keep a dead wrapper, and have the worker refused. A collection
 * that is under way may keep what has died since it began, so a whole one follows it. */
static bool collect_exactly(Context *cx) {
    const char *stack_base = cx->heap.stack_base;
    cx->heap.stack_base = NULL;
    weak_clear_kept(cx);
    bool is_done = finish_marking(cx);
    if (is_done) gc_start_marking(&cx->heap);
    is_done = is_done && finish_marking(cx);
    if (is_done) {
        realms_end_dead(cx);
        gc_finish_sweeping(&cx->heap);
    }
    cx->heap.stack_base = stack_base;
    return is_done;
}

/* Leaves only what is alive, and notes of the caches and link tables. */
static bool prepare_heap(Context *cx, CacheNotes *notes, LinkNotes *links) {
    Root shapes;
    root_add(cx, &shapes, VALUE_UNDEFINED);
    bool is_ready = caches_hold_shapes(cx, notes, &shapes.value) && caches_note(cx, notes);
    if (is_ready) links_note(cx, links);
    is_ready = is_ready && collect_exactly(cx);
    root_remove(&shapes);
    return is_ready;
}

static const char *find_obstacle(const Context *cx) {
    if (atomic_load(&cx->inspector)) return "had an inspector";
    if (cx->debug) return "had a Debugger";
    if (cx->probes) return "a profiler";
    if (cx->jobs && cx->jobs->first) return "a pending job";
    return cx->timed_wait_count != 0 ? "a pending Atomics.waitAsync()" : NULL;
}

Template *template_new(Context *cx, CallIsHarmless *is_harmless) {
    const char *obstacle = find_obstacle(cx);
    if (obstacle) return FAIL(NULL, throw_template_obstacle(cx, obstacle));
    CHECK_OR(NULL, context_poll(cx));
    Template *template = MEM_NEW(Template);
    if (!template) return FAIL(NULL, throw_out_of_memory(cx));
    *template = (Template){.references = 1,
                           .parent = cx->origin ? template_retain(cx->origin) : NULL,
                           .prototype_epoch = cx->prototype_epoch,
                           .compartment_count = cx->compartment_count,
                           .source_count = cx->source_count,
                           .has_indexed_prototypes = cx->has_indexed_prototypes,
                           .module_clock = cx->module_clock,
                           .slice_credit = cx->slice_credit};
    CacheNotes notes = {0};
    LinkNotes links = {0};
    bool is_ready = prepare_heap(cx, &notes, &links);
    Capture capture = {cx, template, is_harmless,
                       .roots = {[ROOT_REALM] = &worker_realm(context_worker(cx))->cell,
                                 [ROOT_SYMBOL_REGISTRY] = (Cell *)cx->symbol_registry,
                                 [ROOT_DUE_REGISTRIES] = value_as_cell(cx->due_registries.value)}};
    bool is_made =
        is_ready && capture_take_census(&capture) && capture_share(&capture) && pack_image(&capture, &notes, &links);
    VEC_FREE(&capture.members);
    VEC_FREE(&notes);
    VEC_FREE(&links);
    return is_made ? template : FAIL(NULL, template_release(template));
}

Template *template_retain(Template *template) {
    atomic_fetch_add_explicit(&template->references, 1, memory_order_relaxed);
    return template;
}

static void template_free(Template *template) {
    for (size_t i = 0; i < template->resources.count; i++) resource_share_release(template->resources.items[i]);
    for (size_t i = 0; i < template->buffers.count; i++) buffer_store_release(template->buffers.items[i].store);
    for (size_t i = 0; i < template->wrappers.count; i++)
        template->wrappers.items[i].type->destroy(template->wrappers.items[i].data);
    VEC_FREE(&template->resources);
    VEC_FREE(&template->realms);
    VEC_FREE(&template->buffers);
    VEC_FREE(&template->wrappers);
    VEC_FREE(&template->linked);
    VEC_FREE(&template->hashed);
    image_free(&template->image);
    mem_free(template->atoms.entries);
    if (template->shared) vmem_release(template->shared, template->shared_size);
    mem_free(template);
}

void template_release(Template *template) {
    while (template && atomic_fetch_sub_explicit(&template->references, 1, memory_order_acq_rel) == 1) {
        Template *parent = template->parent;
        template_free(template);
        template = parent;
    }
}
