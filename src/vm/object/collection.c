/* collection.c: entries in the order of insertion, chained from buckets.
 *
 * Removing an entry leaves a hole until the table is rebuilt. Every entry has a serial number, in increasing order, by
 * which a cursor finds its place after a rebuild; only entries that have moved need theirs stored. Having an old table
 * point to its successor would do too, but then one forgotten iterator keeps every later table alive. */
#include "vm/object/collection.h"

#include "vm/exec/error.h"
#include "vm/realm/realm.h"
#include "vm/value/bigint.h"
#include "vm/worker/interrupt.h"

enum { MIN_CAPACITY = 4, SHRINK_FLOOR = 32, MAX_CAPACITY = 1 << 27, POLL_INTERVAL = 4096 };

/* Lies over the items of a Tuple. */
typedef struct Entry {
    Value key;             /* a hole once it is removed */
    uint32_t not_cell : 4; /* NOT_CELL, so that the collector passes over this word */
    uint32_t next : 28;    /* 1 + the next entry in its bucket, or 0 */
    uint32_t hash;
    Value value[]; /* one, in a Map */
} Entry;

enum { NOT_CELL = WORD_NOT_CELL_MASK & 0xF };

typedef struct Buckets {
    Cell cell;        /* KIND_BYTES; count is a power of two, and also the capacity of the entries */
    uint32_t heads[]; /* 1 + an entry, or 0 */
} Buckets;

typedef struct Serials {
    Cell cell; /* KIND_BYTES, with the count */
    uint64_t numbers[];
} Serials;

static inline bool has_values(const Collection *c) { return object_kind(&c->object) == KIND_MAP; }
static inline uint32_t entry_words(const Collection *c) { return has_values(c) ? 3 : 2; }
static inline uint32_t capacity_of(const Collection *c) { return c->buckets ? c->buckets->cell.count : 0; }
static inline Entry *entry_at(const Collection *c, uint32_t index) {
    return (Entry *)&c->entries->items[(size_t)index * entry_words(c)];
}
static inline Value entry_value(const Collection *c, const Entry *entry) {
    return has_values(c) ? entry->value[0] : entry->key;
}
static inline uint32_t *bucket_for(Buckets *buckets, uint32_t hash) {
    return &buckets->heads[hash & (buckets->cell.count - 1)];
}
static inline uint32_t moved_count(const Collection *c) { return c->serials ? c->serials->cell.count : 0; }
static inline uint64_t serial_at(const Collection *c, uint32_t index) {
    return index < moved_count(c) ? c->serials->numbers[index] : c->serial_base + index;
}

/* ---- Keys ---- */

/* Equal keys have equal bits, unless they are strings, which are flat, or BigInts. */
typedef struct Key {
    Value value;
    uint32_t hash;
} Key;

static inline uint32_t hash_of_bits(Value v) { return key_hash((PropertyKey){v.bits ^ v.bits >> 32}); }

static ALWAYS_INLINE bool key_prepare(Context *cx, Value v, Key *out) {
    if (value_is_string(v)) {
        CHECK_OR(false, string_flatten(cx, value_as_string(v)));
        *out = (Key){v, string_hash(value_as_string(v))};
    } else if (UNLIKELY(value_is_bigint(v))) {
        *out = (Key){v, bigint_hash(value_as_bigint(v))};
    } else {
        if (!value_is_int(v) && value_is_number(v)) v = value_from_number(value_as_double(v) + 0.0); /* -0 becomes 0 */
        *out = (Key){v, hash_of_bits(v)};
    }
    return true;
}

static bool contents_equal(Value a, Value b) {
    if (value_is_string(a) && value_is_string(b))
        return chars_equal(string_chars(value_as_string(a)), string_chars(value_as_string(b)));
    return value_is_bigint(a) && value_is_bigint(b) && bigint_compare(value_as_bigint(a), value_as_bigint(b)) == 0;
}

/* Sets `*before` to the entry ahead of it in its bucket, if there is one. */
static ALWAYS_INLINE Entry *find(const Collection *c, Key key, Entry **before) {
    if (!c->buckets) return NULL;
    for (uint32_t link = *bucket_for(c->buckets, key.hash); link != 0;) {
        Entry *entry = entry_at(c, link - 1);
        if (value_is(entry->key, key.value) || (entry->hash == key.hash && contents_equal(entry->key, key.value)))
            return entry;
        if (before) *before = entry;
        link = entry->next;
    }
    return NULL;
}

/* ---- Rebuilding ---- */

static inline void entry_link(Entry *entry, uint32_t index, Buckets *buckets, Key key) {
    uint32_t *head = bucket_for(buckets, key.hash);
    *entry = (Entry){key.value, NOT_CELL, *head, key.hash};
    *head = index + 1;
}

static bool is_hashed_by_address(Value key) {
    return value_is_cell(key) && !value_is_string(key) && !value_is_bigint(key);
}

bool collection_hashes_addresses(const Collection *c) {
    for (uint32_t i = c->first; i < c->used; i++) {
        if (is_hashed_by_address(entry_at(c, i)->key)) return true;
    }
    return false;
}

bool collection_rehash_moved(Context *cx, Collection *c) {
    memset(c->buckets->heads, 0, capacity_of(c) * sizeof *c->buckets->heads);
    for (uint32_t i = c->first; i < c->used; i++) {
        Entry *entry = entry_at(c, i);
        if (value_is_hole(entry->key)) continue;
        CHECK_OR(false, context_share_carrier(cx));
        uint32_t hash = is_hashed_by_address(entry->key) ? hash_of_bits(entry->key) : entry->hash;
        entry_link(entry, i, c->buckets, (Key){entry->key, hash});
    }
    return true;
}

/* Gives `c` new tables that hold the live entries of `source`, which may be `c`. On failure it is unchanged. */
static NOINLINE bool rebuild(Context *cx, Collection *c, const Collection *source, uint32_t capacity) {
    if (capacity > MAX_CAPACITY)
        return FAIL(false, throw_range_error(cx, "%s maximum size exceeded", has_values(c) ? "Map" : "Set"));
    Buckets *buckets;
    Serials *serials = NULL;
    Tuple *entries;
    TRY_OR(false, buckets, (Buckets *)cell_new(cx, KIND_BYTES, sizeof *buckets + capacity * sizeof(uint32_t)));
    buckets->cell.count = capacity;
    if (c->count < c->used) {
        TRY_OR(false, serials, (Serials *)cell_new(cx, KIND_BYTES, sizeof *serials + c->count * sizeof(uint64_t)));
        serials->cell.count = c->count;
    }
    TRY_OR(false, entries, tuple_new(cx, capacity * entry_words(c)));
    uint32_t count = 0;
    for (uint32_t i = source->first; i < source->used; i++) {
        if (i % POLL_INTERVAL == POLL_INTERVAL - 1) {
            barrier(cx, &entries->cell);
            CHECK_OR(false, context_poll(cx));
        }
        const Entry *old = entry_at(source, i);
        if (value_is_hole(old->key)) continue;
        Entry *entry = (Entry *)&entries->items[(size_t)count * entry_words(c)];
        entry_link(entry, count, buckets, (Key){old->key, old->hash});
        if (has_values(c)) entry->value[0] = old->value[0];
        if (serials) serials->numbers[count] = serial_at(c, i);
        count++;
    }
    barrier(cx, &entries->cell);
    if (serials) {
        c->serials = serials;
        c->serial_base += c->used - count;
    }
    c->buckets = buckets;
    c->count = c->used = count;
    c->first = 0;
    STORE(cx, c, entries, entries);
    return true;
}

/* ---- Operations ---- */

Collection *collection_new(Context *cx, CellKind kind, Object *prototype) {
    if (!prototype) prototype = intrinsic(cx, kind == KIND_MAP ? INTRINSIC_MAP_PROTOTYPE : INTRINSIC_SET_PROTOTYPE);
    return OBJECT_NEW(cx, Collection, kind, prototype);
}

Collection *collection_copy(Context *cx, const Collection *source) {
    Collection *c = collection_new(cx, object_kind(&source->object), NULL);
    return source->count == 0 || rebuild(cx, c, source, capacity_of(source)) ? c : NULL;
}

Value collection_get(Context *cx, const Collection *c, Value key) {
    Key prepared;
    CHECK(key_prepare(cx, key, &prepared));
    const Entry *entry = find(c, prepared, NULL);
    return entry ? entry_value(c, entry) : VALUE_HOLE;
}

bool collection_put(Context *cx, Collection *c, Value key, Value value) {
    Key prepared;
    CHECK_OR(false, key_prepare(cx, key, &prepared));
    Entry *entry = find(c, prepared, NULL);
    if (!entry) {
        uint32_t capacity = capacity_of(c);
        if (UNLIKELY(c->used == capacity))
            CHECK_OR(false, rebuild(cx, c, c, MAX(c->count > capacity / 2 ? capacity * 2 : capacity, MIN_CAPACITY)));
        entry = entry_at(c, c->used);
        entry_link(entry, c->used++, c->buckets, prepared);
        c->count++;
        barrier_for(cx, &c->entries->cell, c->entries->cell.count, prepared.value);
    }
    if (has_values(c)) {
        entry->value[0] = value;
        barrier_for(cx, &c->entries->cell, c->entries->cell.count, value);
    }
    return true;
}

Maybe collection_remove(Context *cx, Collection *c, Value key) {
    Key prepared;
    CHECK_OR(MAYBE_FAILED, key_prepare(cx, key, &prepared));
    Entry *before = NULL, *entry = find(c, prepared, &before);
    if (!entry) return MAYBE_NO;
    if (before)
        before->next = entry->next;
    else
        *bucket_for(c->buckets, prepared.hash) = entry->next;
    entry->key = VALUE_HOLE;
    if (has_values(c)) entry->value[0] = VALUE_UNDEFINED;
    c->count--;
    while (c->first < c->used && value_is_hole(entry_at(c, c->first)->key)) c->first++;
    uint32_t capacity = capacity_of(c);
    if (capacity > SHRINK_FLOOR && c->count < capacity / 8) CHECK_OR(MAYBE_FAILED, rebuild(cx, c, c, capacity / 4));
    return MAYBE_YES;
}

void collection_clear(Collection *c) {
    c->serial_base += c->used;
    c->entries = NULL;
    c->buckets = NULL;
    c->serials = NULL;
    c->count = c->used = c->first = 0;
}

/* The first entry whose serial number is at least `serial`. */
static uint32_t index_of_serial(const Collection *c, uint64_t serial) {
    uint32_t low = 0, high = serial == 0 ? 0 : c->used;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (serial_at(c, middle) < serial)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool collection_next(const Collection *c, CollectionCursor *cursor, Value *key, Value *value) {
    uint32_t index = LIKELY(cursor->serial_base == c->serial_base) ? cursor->index : index_of_serial(c, cursor->serial);
    for (index = MAX(index, c->first); index < c->used; index++) {
        const Entry *entry = entry_at(c, index);
        if (value_is_hole(entry->key)) continue;
        *cursor = (CollectionCursor){serial_at(c, index) + 1, c->serial_base, index + 1};
        *key = entry->key;
        *value = entry_value(c, entry);
        return true;
    }
    return false;
}
