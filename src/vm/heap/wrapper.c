#include "vm/heap/wrapper.h"

#include "base/memory.h"
#include "vm/exec/error.h"

RealmRecord *realm_record(Context *cx, Realm *realm) {
    if (realm->record) return realm->record;
    if (realm->is_closed) return FAIL(NULL, throw_type_error(cx, "The realm has been closed"));
    RealmRecord *record = MEM_NEW(RealmRecord);
    if (!record) return FAIL(NULL, throw_out_of_memory(cx));
    record->cx = cx;
    record->realm = realm;
    list_init(&record->wrappers);
    list_init(&record->hooks);
    list_push_back(&cx->realms, &record->link);
    return realm->record = record;
}

Wrapper *wrapper_new(Context *cx, const WrapperClass *type, Object *prototype, void *data) {
    Shape *shape = shape_for_prototype(cx, current_realm(cx), prototype, KIND_WRAPPER);
    Wrapper *wrapper = (Wrapper *)gc_alloc_finalized(&cx->heap, KIND_WRAPPER, sizeof *wrapper);
    wrapper->object.shape = shape;
    wrapper->object.slots = wrapper->values; /* with room for none */
    wrapper->values[0] = wrapper->values[1] = VALUE_UNDEFINED;
    wrapper->type = type;
    return wrapper_attach(cx, wrapper, current_realm(cx), data) ? wrapper : NULL;
}

bool wrapper_attach(Context *cx, Wrapper *wrapper, Realm *realm, void *data) {
    RealmRecord *record;
    TRY_OR(false, record, realm_record(cx, realm));
    WrapperNode *node = MEM_NEW(WrapperNode);
    if (!node) return FAIL(false, throw_out_of_memory(cx));
    node->realm = record;
    node->wrapper = wrapper;
    list_push_front(&record->wrappers, &node->link);
    wrapper->data = data;
    wrapper->node = node;
    return true;
}

void wrapper_set_external_size(Context *cx, Wrapper *wrapper, size_t size) {
    gc_remove_external(&cx->heap, wrapper->external_size);
    gc_add_external(&cx->heap, wrapper->external_size = size);
}

/* Takes the node off its realm's list. Returns the realm, or NULL if that had been done already. */
static RealmRecord *detach_node(WrapperNode *node) {
    RealmRecord *record = node->realm;
    if (record) list_remove(&node->link);
    node->realm = NULL;
    return record;
}

void wrapper_release(Context *cx, Wrapper *wrapper) {
    WrapperNode *node = wrapper->node;
    if (!node) return;
    RealmRecord *record = detach_node(node);
    wrapper->node = NULL;
    mem_free(node);
    gc_remove_external(&cx->heap, wrapper->external_size);
    wrapper->external_size = 0;
    if (record && wrapper->type->clean) wrapper->type->clean(record, wrapper->data);
    wrapper->type->destroy(wrapper->data);
}

/* A callback may add hooks and wrappers, so this goes on until both lists are empty. */
static void end_record(RealmRecord *record) {
    if (record->is_ending) return;
    record->is_ending = true;
    for (;;) {
        Link *link = list_pop_front(&record->hooks);
        if (link) {
            CleanupHook *hook = CONTAINER_OF(link, CleanupHook, link);
            hook->run(hook, record);
        } else if (!list_is_empty(&record->wrappers)) {
            WrapperNode *node = CONTAINER_OF(record->wrappers.next, WrapperNode, link);
            const Wrapper *wrapper = node->wrapper;
            detach_node(node);
            /* One that has been collected may be touched by nothing but its destructor, which now finds no realm. */
            if (wrapper && wrapper->type->clean) wrapper->type->clean(record, wrapper->data);
        } else {
            break;
        }
    }
    if (record->realm) {
        record->realm->record = NULL;
        record->realm->is_closed = true;
    }
    list_remove(&record->link);
    mem_free(record);
}

void realm_end(UNUSED Context *cx, Realm *realm) {
    if (realm->record)
        end_record(realm->record);
    else
        realm->is_closed = true;
}

static void clear_dead_wrappers(Context *cx, RealmRecord *record, GcKind kind) {
    LIST_FOR_EACH (link, &record->wrappers) {
        WrapperNode *node = CONTAINER_OF(link, WrapperNode, link);
        if (node->is_old && kind == GC_MINOR) break;
        node->is_old = true;
        if (!gc_is_alive(&cx->heap, (Cell *)node->wrapper)) node->wrapper = NULL;
    }
}

void realms_clear_weak(Context *cx, GcKind kind) {
    LIST_FOR_EACH (link, &cx->realms) {
        RealmRecord *record = CONTAINER_OF(link, RealmRecord, link);
        clear_dead_wrappers(cx, record, kind);
        if (gc_is_alive(&cx->heap, &record->realm->cell)) continue;
        record->realm = NULL;
        list_remove(link);
        list_push_back(&cx->dead_realms, link);
        safepoint_raise(&cx->safepoint, INTERRUPT_COLLECTOR);
    }
}

void realms_end_dead(Context *cx) {
    for (Link *link; (link = list_pop_front(&cx->dead_realms));) end_record(CONTAINER_OF(link, RealmRecord, link));
}

void realms_end_all(Context *cx) {
    for (realms_end_dead(cx); !list_is_empty(&cx->realms); realms_end_dead(cx))
        end_record(CONTAINER_OF(cx->realms.prev, RealmRecord, link));
}

void collect_and_finalize(Context *cx) {
    gc_collect(&cx->heap, GC_MAJOR);
    realms_end_dead(cx);
    gc_finish_sweeping(&cx->heap);
}
