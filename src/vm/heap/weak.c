/* weak.c: objects that refer to cells without keeping them.
 *
 * A weak reference is cleared only in a collection that traces its owner. So storing one either has the owner traced
 * again or, if the owner is large, shades the target, which then outlives every collection before the owner's next
 * tracing. Clearing allocates nothing: registries with dead targets are chained from Context.due_registries, and
 * tables that it leaves nearly empty from Context.sparse_tables. */
#include "vm/heap/weak.h"

#include "vm/exec/error.h"
#include "vm/heap/layouts.h"
#include "vm/object/array.h"
#include "vm/object/function.h"
#include "vm/realm/realm.h"
#include "vm/worker/interrupt.h"

enum { MAX_ENTRIES = 1 << 28, POLL_INTERVAL = 4096, SMALL_CAPACITY = 64 /* not worth shrinking */ };

static bool value_is_dead(const Heap *heap, Value v) {
    return v.bits != 0 && value_is_cell(v) && !gc_is_alive(heap, value_as_cell(v));
}

/* ---- Tables: open addressing, with linear probing ---- */

typedef struct WeakEntry {
    Value key; /* 0 if never used, and a hole if removed */
    Value value;
} WeakEntry;

typedef struct WeakEntries {
    Cell cell; /* KIND_BYTES; count is the capacity, a power of two */
    WeakEntry items[];
} WeakEntries;

static uint32_t table_capacity(const WeakTable *table) { return table->entries ? table->entries->cell.count : 0; }
static bool entry_is_live(const WeakEntry *entry) { return entry->key.bits != 0 && !value_is_hole(entry->key); }

/* The key's entry, or the unused one where it would go. */
static inline WeakEntry *entries_probe(WeakEntries *entries, Value key) {
    for (uint32_t i = key_hash((PropertyKey){key.bits});; i++) {
        WeakEntry *entry = &entries->items[i & (entries->cell.count - 1)];
        if (value_is(entry->key, key) || entry->key.bits == 0) return entry;
    }
}

static inline WeakEntry *table_find(const WeakTable *table, Value key) {
    if (table->count == 0) return NULL;
    WeakEntry *entry = entries_probe(table->entries, key);
    return entry->key.bits != 0 ? entry : NULL;
}

static void table_drop(WeakTable *table, WeakEntry *entry) {
    *entry = (WeakEntry){.key = VALUE_HOLE};
    table->count--;
}

static bool table_rehash(Context *cx, WeakTable *table) {
    if (table->count >= MAX_ENTRIES) return FAIL(false, throw_range_error(cx, "Weak collection maximum size exceeded"));
    uint32_t capacity = 4;
    while (capacity < table->count * 2 + 1) capacity *= 2;
    WeakEntries *fresh;
    TRY_OR(false, fresh, (WeakEntries *)cell_new(cx, KIND_BYTES, sizeof *fresh + capacity * sizeof(WeakEntry)));
    fresh->cell.count = capacity;
    table->is_rehashing = true; /* a collection at a poll could not prune the copies */
    barrier(cx, &table->object.cell);
    bool goes_on = true;
    for (uint32_t i = 0; goes_on && i < table_capacity(table); i++) {
        const WeakEntry *entry = &table->entries->items[i];
        if (entry_is_live(entry)) *entries_probe(fresh, entry->key) = *entry;
        if (i % POLL_INTERVAL == POLL_INTERVAL - 1) goes_on = context_poll(cx);
    }
    table->is_rehashing = false;
    if (!goes_on) return false;
    table->used = table->count;
    STORE(cx, table, entries, fresh);
    return true;
}

WeakTable *weak_table_new(Context *cx, CellKind kind, Object *prototype) {
    return OBJECT_NEW(cx, WeakTable, kind, prototype);
}

Value weak_table_get(const WeakTable *table, Value key) {
    const WeakEntry *entry = table_find(table, key);
    return entry ? entry->value : VALUE_HOLE;
}

bool weak_table_set(Context *cx, WeakTable *table, Value key, Value value) {
    ASSERT(key.bits != 0 && value_is_cell(key));
    WeakEntry *entry = table_find(table, key);
    if (!entry) {
        if (table->used >= table_capacity(table) / 4 * 3) CHECK_OR(false, table_rehash(cx, table));
        entry = entries_probe(table->entries, key);
        table->count++;
        table->used++;
    }
    *entry = (WeakEntry){key, value};
    barrier_for(cx, &table->object.cell, table_capacity(table), key);
    barrier_for(cx, &table->object.cell, table_capacity(table), value);
    return true;
}

bool weak_table_remove(WeakTable *table, Value key) {
    WeakEntry *entry = table_find(table, key);
    if (entry) table_drop(table, entry);
    return entry != NULL;
}

static bool table_is_sparse(const WeakTable *table) {
    return table_capacity(table) > SMALL_CAPACITY && table->count < table_capacity(table) / 16;
}

bool weak_table_trim(Context *cx, WeakTable *table) {
    if (!table_is_sparse(table) || !gc_has_room(&cx->heap, (table->count + 1) * sizeof(WeakEntry) * 4)) return true;
    return table_rehash(cx, table);
}

bool weak_table_next(const WeakTable *table, uint32_t *cursor, Value *key, Value *value) {
    while (*cursor < table_capacity(table)) {
        const WeakEntry *entry = &table->entries->items[(*cursor)++];
        if (!entry_is_live(entry)) continue;
        *key = entry->key;
        *value = entry->value;
        return true;
    }
    return false;
}

bool weak_table_rehash_moved(Context *cx, WeakTable *table, void *scratch) {
    size_t size = table_capacity(table) * sizeof(WeakEntry);
    const WeakEntry *old = memcpy(scratch, table->entries->items, size);
    memset(table->entries->items, 0, size);
    for (uint32_t i = 0; i < table_capacity(table); i++) {
        if (!entry_is_live(&old[i])) continue;
        CHECK_OR(false, context_share_carrier(cx));
        *entries_probe(table->entries, old[i].key) = old[i];
    }
    table->used = table->count;
    return true;
}

Array *weak_table_keys(Context *cx, WeakTable *table) {
    Array *keys;
    TRY_OR(NULL, keys, array_new(cx, table->count));
    Value key, value;
    for (uint32_t cursor = 0; weak_table_next(table, &cursor, &key, &value);) {
        CHECK_OR(NULL, array_push(cx, keys, key));
        CHECK_OR(NULL, context_poll(cx));
    }
    return keys;
}

static void table_trace(Marker *marker, const WeakTable *table) {
    Value key, value;
    for (uint32_t cursor = 0; weak_table_next(table, &cursor, &key, &value);) {
        if (table->is_rehashing) gc_mark_word(marker, key.bits);
        gc_mark_ephemeron(marker, value_as_cell(key), value.bits);
    }
}

/* The chain keeps nothing alive. It need not, since only a major collection frees what one has found alive, and each
 * starts the chain afresh. */
static void table_list_as_sparse(Heap *heap, WeakTable *table) {
    Context *cx = heap_context(heap);
    uint32_t collection = (uint32_t)heap_usage(heap).major_collections + 1;
    if (!gc_is_marking(heap) || table->listed_after == collection) return;
    table->listed_after = collection;
    table->next_sparse = cx->sparse_tables;
    cx->sparse_tables = table;
}

static void table_clear(Heap *heap, WeakTable *table) {
    for (uint32_t i = 0; i < table_capacity(table); i++) {
        if (value_is_dead(heap, table->entries->items[i].key)) table_drop(table, &table->entries->items[i]);
    }
    if (table->count == 0) {
        table->entries = NULL;
        table->used = 0;
    } else if (table_is_sparse(table)) {
        table_list_as_sparse(heap, table);
    }
}

/* ---- WeakRef ---- */

WeakRef *weak_ref_new(Context *cx, Object *prototype, Value target) {
    WeakRef *ref = OBJECT_NEW(cx, WeakRef, KIND_WEAK_REF, prototype);
    ref->target = target;
    return FAILED(weak_ref_deref(cx, ref)) ? NULL : ref;
}

Value weak_ref_deref(Context *cx, WeakRef *ref) {
    Value target = ref->target;
    if (value_is_undefined(target)) return target;
    if (!cx->kept) cx->kept = array_new(cx, 4);
    if (value_is(object_peek_element(&cx->kept->object, ref->kept_index), target)) return target;
    ref->kept_index = cx->kept->length;
    CHECK(array_push(cx, cx->kept, target));
    return target;
}

/* ---- FinalizationRegistry. Records are numbered from 1, and 0 ends a chain. ---- */

typedef struct Record {
    Value target;                        /* undefined unless it is waiting for its target to die */
    Value held;                          /* a hole if it is free or has been unregistered */
    Value token;                         /* or undefined */
    uint32_t next;                       /* in the free chain, or the due one */
    uint32_t token_previous, token_next; /* among the records with the same token */
} Record;

typedef struct Records {
    Cell cell; /* KIND_BYTES; count is the capacity */
    Record items[];
} Records;

struct Registry {
    Object object;
    Object *callback;
    Tuple *flow; /* in which it was made, and calls back */
    Records *records;
    WeakTable *tokens;  /* from each token to its first record; NULL until there is one */
    Registry *next_due; /* in the chain from Context.due_registries */
    uint32_t used, free_count, first_free, first_due;
    bool is_listed;
};
CHECK_LAYOUT(Registry);

static Record *record_at(const Registry *registry, uint32_t number) { return &registry->records->items[number - 1]; }

Registry *registry_new(Context *cx, Object *prototype, Object *callback) {
    Registry *registry = OBJECT_NEW(cx, Registry, KIND_FINALIZATION_REGISTRY, prototype);
    registry->callback = callback;
    registry->flow = cx->flow;
    return registry;
}

static bool registry_make_room(Context *cx, Registry *registry) {
    if (registry->first_free || (registry->records && registry->used < registry->records->cell.count)) return true;
    if (registry->used >= MAX_ENTRIES)
        return FAIL(false, throw_range_error(cx, "FinalizationRegistry maximum size exceeded"));
    uint32_t capacity = MAX(registry->used * 2, 4);
    Records *fresh;
    TRY_OR(false, fresh, (Records *)cell_new(cx, KIND_BYTES, sizeof *fresh + capacity * sizeof(Record)));
    fresh->cell.count = capacity;
    if (registry->records) memcpy(fresh->items, registry->records->items, registry->used * sizeof(Record));
    STORE(cx, registry, records, fresh);
    return true;
}

static uint32_t registry_first_with_token(const Registry *registry, Value token) {
    Value first = registry->tokens ? weak_table_get(registry->tokens, token) : VALUE_HOLE;
    return value_is_hole(first) ? 0 : (uint32_t)value_as_int(first);
}

bool registry_register(Context *cx, Registry *registry, Value target, Value held, Value token) {
    CHECK_OR(false, registry_make_room(cx, registry));
    uint32_t number = registry->first_free ? registry->first_free : registry->used + 1, sibling = 0;
    if (!value_is_undefined(token)) {
        if (!registry->tokens) STORE(cx, registry, tokens, weak_table_new(cx, KIND_WEAK_MAP, NULL));
        sibling = registry_first_with_token(registry, token);
        CHECK_OR(false, weak_table_set(cx, registry->tokens, token, value_from_int((int32_t)number)));
        if (sibling) record_at(registry, sibling)->token_previous = number;
    }
    if (registry->first_free) {
        registry->first_free = record_at(registry, number)->next;
        registry->free_count--;
    } else {
        registry->used++;
    }
    *record_at(registry, number) = (Record){target, held, token, .token_next = sibling};
    barrier_for(cx, &registry->object.cell, registry->used, target);
    barrier_for(cx, &registry->object.cell, registry->used, held);
    barrier_for(cx, &registry->object.cell, registry->used, token);
    return true;
}

static void record_free(Registry *registry, uint32_t number) {
    *record_at(registry, number) = (Record){VALUE_UNDEFINED, VALUE_HOLE, VALUE_UNDEFINED, .next = registry->first_free};
    registry->first_free = number;
    registry->free_count++;
}

/* Gives the records that are in use a smaller home, and new numbers, if most are free. It waits until none is due. */
static bool registry_trim(Context *cx, Registry *registry) {
    uint32_t capacity = (registry->used - registry->free_count) * 2 + 4, count = 0;
    bool is_sparse = registry->used > SMALL_CAPACITY && capacity < registry->used / 4;
    if (!is_sparse || registry->first_due || !gc_has_room(&cx->heap, capacity * sizeof(Record))) return true;
    Records *fresh;
    TRY_OR(false, fresh, (Records *)cell_new(cx, KIND_BYTES, sizeof *fresh + capacity * sizeof(Record)));
    if (registry->first_due) return true; /* that allocation has collected */
    fresh->cell.count = capacity;
    for (uint32_t number = 1; number <= registry->used; number++) {
        Record *old = record_at(registry, number);
        if (value_is_undefined(old->target)) continue;
        fresh->items[count++] = *old;
        old->next = count; /* its new number, for the links below */
    }
    for (uint32_t i = 0; i < count; i++) {
        Record *record = &fresh->items[i];
        if (value_is_undefined(record->token)) continue;
        if (record->token_next) record->token_next = record_at(registry, record->token_next)->next;
        if (record->token_previous)
            record->token_previous = record_at(registry, record->token_previous)->next;
        else
            table_find(registry->tokens, record->token)->value = value_from_int((int32_t)i + 1);
    }
    registry->used = count;
    registry->first_free = registry->free_count = 0;
    STORE(cx, registry, records, fresh);
    return !registry->tokens || weak_table_trim(cx, registry->tokens);
}

/* Takes a record out of its token's chain. */
static void record_forget_token(Registry *registry, Record *record) {
    if (value_is_undefined(record->token)) return;
    if (record->token_next) record_at(registry, record->token_next)->token_previous = record->token_previous;
    if (record->token_previous)
        record_at(registry, record->token_previous)->token_next = record->token_next;
    else if (record->token_next)
        table_find(registry->tokens, record->token)->value = value_from_int((int32_t)record->token_next);
    else
        weak_table_remove(registry->tokens, record->token);
    record->token = VALUE_UNDEFINED;
}

Maybe registry_unregister(Context *cx, Registry *registry, Value token) {
    Maybe found = MAYBE_NO;
    for (uint32_t number; (number = registry_first_with_token(registry, token)) != 0; found = MAYBE_YES) {
        Record *record = record_at(registry, number);
        record_forget_token(registry, record);
        record->held = VALUE_HOLE;
        if (!value_is_undefined(record->target)) record_free(registry, number); /* a due one is freed in its turn */
        CHECK_OR(MAYBE_FAILED, context_poll(cx));
    }
    return registry_trim(cx, registry) ? found : MAYBE_FAILED;
}

static void registry_trace(Marker *marker, const Registry *registry) {
    for (uint32_t i = 0; i < registry->used; i++) gc_mark_word(marker, registry->records->items[i].held.bits);
}

static void registry_clear(Heap *heap, Registry *registry) {
    for (uint32_t number = registry->used; number > 0; number--) {
        Record *record = record_at(registry, number);
        if (value_is_dead(heap, record->token)) record->token = VALUE_UNDEFINED;
        if (!value_is_dead(heap, record->target)) continue;
        record->target = VALUE_UNDEFINED;
        record->next = registry->first_due;
        registry->first_due = number;
    }
    if (!registry->first_due || registry->is_listed) return;
    /* Every registry on the chain is marked, so linking needs no barrier. */
    Context *cx = heap_context(heap);
    registry->is_listed = true;
    registry->next_due = (Registry *)value_as_object(cx->due_registries.value);
    if (registry->next_due) root_remove(&cx->due_registries);
    root_add(cx, &cx->due_registries, value_from_object(&registry->object));
}

static Value run_cleanup(Context *cx, Job *job) {
    return call_function(cx, job->data[0], VALUE_UNDEFINED, ARGS(job->argument));
}

bool weak_take_cleanup(Context *cx, Job **out) {
    *out = NULL;
    while (cx->sparse_tables) {
        WeakTable *table = cx->sparse_tables;
        cx->sparse_tables = table->next_sparse;
        CHECK_OR(false, weak_table_trim(cx, table));
    }
    while (cx->due_registries.value.bits != 0) {
        Registry *registry = (Registry *)value_as_object(cx->due_registries.value);
        uint32_t number = registry->first_due;
        if (number == 0) {
            cx->due_registries.value = value_from_object((Object *)registry->next_due);
            if (!registry->next_due) root_remove(&cx->due_registries);
            registry->next_due = NULL;
            registry->is_listed = false;
            CHECK_OR(false, registry_trim(cx, registry));
            continue;
        }
        Record *record = record_at(registry, number);
        Value held = record->held;
        registry->first_due = record->next;
        record_forget_token(registry, record);
        record_free(registry, number);
        if (value_is_hole(held) || object_realm(&registry->object)->is_closed) {
            CHECK_OR(false, context_poll(cx));
            continue;
        }
        Job *job = *out = job_new(cx, run_cleanup);
        job->flow = registry->flow;
        job->data[0] = value_from_object(registry->callback);
        job->argument = held;
        break;
    }
    return true;
}

/* ---- For the collector ---- */

void weak_object_trace(Marker *marker, Object *o) {
    if (object_kind(o) == KIND_FINALIZATION_REGISTRY)
        registry_trace(marker, (Registry *)o);
    else if (object_kind(o) != KIND_WEAK_REF)
        table_trace(marker, (WeakTable *)o);
    gc_defer_weak(marker, &o->cell);
}

void weak_object_visit_fields(Object *o, FieldVisitor *visitor) {
    if (object_kind(o) == KIND_WEAK_REF) {
        fields_report(visitor, FIELD_WEAK, &((WeakRef *)o)->target, 1, 1);
    } else if (object_kind(o) == KIND_FINALIZATION_REGISTRY) {
        for (uint32_t number = 1; number <= ((Registry *)o)->used; number++) {
            Record *record = record_at((Registry *)o, number);
            fields_report(visitor, FIELD_WEAK, &record->target, 1, 1);
            fields_report(visitor, FIELD_STRONG, &record->held, 1, 1);
            fields_report(visitor, FIELD_WEAK, &record->token, 1, 1);
        }
    } else if (((WeakTable *)o)->entries) {
        WeakEntries *entries = ((WeakTable *)o)->entries;
        fields_report(visitor, FIELD_WEAK, entries->items, (size_t)entries->cell.count * 2, 1);
    }
}

void weak_object_clear(Heap *heap, Object *o) {
    if (object_kind(o) == KIND_FINALIZATION_REGISTRY)
        registry_clear(heap, (Registry *)o);
    else if (object_kind(o) != KIND_WEAK_REF)
        table_clear(heap, (WeakTable *)o);
    else if (value_is_dead(heap, ((WeakRef *)o)->target))
        ((WeakRef *)o)->target = VALUE_UNDEFINED;
}
