/* features.c: the state that features keep in a worker, and giving their globals to a realm. */
#include "host/host.h"

#include "base/memory.h"

typedef struct FeatureState {
    struct FeatureState *older;
    const Feature *feature;
    _Alignas(16) char bytes[];
} FeatureState;

void *feature_state_if_open(const Context *cx, const Feature *feature) {
    FeatureState *state = host_worker(cx)->features;
    while (state && state->feature != feature) state = state->older;
    return state ? state->bytes : NULL;
}

void *feature_state(Context *cx, const Feature *feature) {
    void *known = feature_state_if_open(cx, feature);
    if (LIKELY(known)) return known;
    FeatureState *state = mem_alloc_zeroed(sizeof *state + feature->state_size);
    if (!state) return FAIL(NULL, throw_out_of_memory(cx));
    state->feature = feature;
    state->older = host_worker(cx)->features;
    host_worker(cx)->features = state;
    gc_add_external(&cx->heap, sizeof *state + feature->state_size);
    if (feature->open) feature->open(cx, state->bytes);
    return state->bytes;
}

void features_prune(Context *cx) {
    for (FeatureState *state = host_worker(cx)->features; state; state = state->older) {
        if (state->feature->prune) state->feature->prune(cx, state->bytes);
    }
}

void features_close(HostWorker *worker) {
    for (FeatureState *state = worker->features; state; state = state->older) {
        if (state->feature->close) state->feature->close(&worker->worker.cx, state->bytes);
    }
}

void features_free(HostWorker *worker) {
    for (FeatureState *state; (state = worker->features);) {
        worker->features = state->older;
        gc_remove_external(&worker->worker.cx.heap, sizeof *state + state->feature->state_size);
        mem_free(state);
    }
}

/* ---- Templates ---- */

const char *features_find_obstacle(Context *cx) {
    for (const FeatureState *state = host_worker(cx)->features; state; state = state->older) {
        const Feature *feature = state->feature;
        if (!feature->can_fork) return feature->name;
        const char *obstacle = feature->find_obstacle ? feature->find_obstacle(cx, state->bytes) : NULL;
        if (obstacle) return obstacle;
    }
    return NULL;
}

bool features_save(Context *cx, FeatureState **saved) {
    for (const FeatureState *state = host_worker(cx)->features; state; state = state->older) {
        if (!state->feature->fork) continue;
        size_t size = sizeof *state + state->feature->state_size;
        FeatureState *copy = mem_alloc(size);
        if (!copy) return FAIL(false, throw_out_of_memory(cx));
        memcpy(copy, state, size);
        copy->older = *saved;
        *saved = copy;
    }
    return true;
}

bool features_restore(Context *cx, const FeatureState *saved) {
    for (; saved; saved = saved->older) {
        void *state;
        TRY_OR(false, state, feature_state(cx, saved->feature));
        saved->feature->fork(state, saved->bytes);
    }
    return true;
}

void features_free_saved(FeatureState *saved) {
    for (FeatureState *older; saved; saved = older) {
        older = saved->older;
        mem_free(saved);
    }
}

/* ---- Grants ---- */

static RealmSlot granted_slot;

unsigned features_granted(const Context *cx) {
    Value granted = slot_get(cx, &granted_slot);
    return value_is_undefined(granted) ? 0 : (unsigned)value_as_int(granted);
}

static bool define_global(Context *cx, Object *global, const PropertySpec *spec) {
    PropertyKey key = key_from_ascii(cx, spec->name);
    if (object_is_extensible(cx, global) == MAYBE_YES && shape_find(global->shape, key) == SLOT_NOT_FOUND)
        return global_add_lazy(cx, global, host_of(cx)->global_layout, spec);
    /* A script has got there first, so it is defined as a script would define it. */
    Object *made = object_new_with_prototype(cx, NULL);
    Descriptor descriptor;
    CHECK_OR(false, object_put_specs(cx, made, spec, 1));
    CHECK_OR(false, object_get_own(cx, made, key, &descriptor));
    return object_define_or_throw(cx, global, key, &descriptor);
}

bool features_grant(Context *cx, unsigned grants) {
    unsigned before = features_granted(cx);
    for (const Feature *const *feature = host_of(cx)->features; *feature; feature++) {
        if (!((*feature)->grants & grants) || ((*feature)->grants & before)) continue;
        for (uint32_t i = 0; i < (*feature)->global_count; i++)
            CHECK_OR(false, define_global(cx, current_realm(cx)->global, &(*feature)->globals[i]));
    }
    slot_set(cx, &granted_slot, value_from_int((int32_t)(before | grants)));
    return true;
}
