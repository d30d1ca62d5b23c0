/* unit_cache.c: a hash table of units with least-recently-used eviction. Eviction only drops the cache's reference. */
#include "vm/exec/unit_cache.h"

#include "base/memory.h"
#include "base/thread.h"
#include "vm/worker/interrupt.h"
#include "vm/worker/runtime.h"

enum { BUCKET_COUNT = 512, MAX_ENTRIES = 4096, RETRY_NS = 200 * 1000 };
#define MAX_BYTES (64 * MIB)

typedef struct Entry {
    struct Entry *next;
    Link recency;
    Unit *unit; /* NULL while it is being compiled */
    size_t size;
    uint64_t hash;
    CompileOptions options; /* with `names` pointing into this block */
} Entry;

struct UnitCache {
    Mutex lock; /* guards all of it; never held across a poll */
    Entry *buckets[BUCKET_COUNT];
    Link recency; /* of finished entries, newest first */
    size_t count, bytes;
    size_t handed_out; /* about the bytes of the units that have been asked for since they were last all weighed */
    size_t evicted;    /* bytes, since malloc was last asked to give its free pages back */
    uint64_t compile_count;
};

UnitCache *unit_cache_new(void) {
    UnitCache *cache = MEM_NEW(UnitCache);
    if (cache) list_init(&cache->recency);
    return cache;
}

static void remove_entry(UnitCache *cache, Entry *entry) {
    Entry **link = &cache->buckets[entry->hash % BUCKET_COUNT];
    while (*link != entry) link = &(*link)->next;
    *link = entry->next;
    if (entry->unit) {
        list_remove(&entry->recency);
        cache->count--;
        cache->bytes -= entry->size;
        unit_release(entry->unit);
    }
    mem_free(entry);
}

void unit_cache_free(UnitCache *cache) {
    if (!cache) return;
    while (cache->count != 0) remove_entry(cache, CONTAINER_OF(cache->recency.next, Entry, recency));
    mem_free(cache);
}

uint64_t unit_cache_compile_count(UnitCache *cache) {
    mutex_lock(&cache->lock);
    uint64_t count = cache->compile_count;
    mutex_unlock(&cache->lock);
    return count;
}

static bool options_equal(const CompileOptions *a, const CompileOptions *b) {
    if (a->kind != b->kind || a->eval_context != b->eval_context || a->name_count != b->name_count ||
        a->parameters_end != b->parameters_end || a->has_dynamic_scope != b->has_dynamic_scope ||
        a->allows_await != b->allows_await || a->is_snippet != b->is_snippet)
        return false;
    for (uint32_t i = 0; i < a->name_count; i++) {
        if (!chars_equal(a->names[i], b->names[i])) return false;
    }
    return true;
}

static Entry *add_entry(UnitCache *cache, uint64_t hash, const CompileOptions *options) {
    size_t size = sizeof(Entry) + options->name_count * sizeof(Chars);
    for (uint32_t i = 0; i < options->name_count; i++) size += options->names[i].length * sizeof(uint16_t);
    Entry *entry = mem_alloc(size);
    if (!entry) return NULL;
    Chars *names = (Chars *)(entry + 1);
    uint16_t *units = (uint16_t *)(names + options->name_count);
    for (uint32_t i = 0; i < options->name_count; units += names[i++].length) {
        chars_copy_to_utf16(units, options->names[i]);
        names[i] = chars_utf16(units, options->names[i].length);
    }
    *entry = (Entry){.next = cache->buckets[hash % BUCKET_COUNT], .hash = hash, .options = *options};
    entry->options.names = names;
    return cache->buckets[hash % BUCKET_COUNT] = entry;
}

static Entry *find_entry(UnitCache *cache, uint64_t hash, const CompileOptions *options) {
    Entry *entry = cache->buckets[hash % BUCKET_COUNT];
    while (entry && (entry->hash != hash || !options_equal(&entry->options, options))) entry = entry->next;
    return entry;
}

/* A unit grows as its functions are compiled, to many times its first size. So now and then all are weighed again. */
static void note_use(UnitCache *cache, const Entry *used) {
    cache->handed_out += MAX(used->size, MAX_BYTES / MAX_ENTRIES);
    if (cache->handed_out > MAX_BYTES / 32) {
        cache->handed_out = cache->bytes = 0;
        LIST_FOR_EACH (link, &cache->recency) {
            Entry *entry = CONTAINER_OF(link, Entry, recency);
            entry->size = atomic_load_explicit(&entry->unit->size, memory_order_relaxed);
            cache->bytes += entry->size;
        }
    }
    while (cache->count > MAX_ENTRIES || (cache->count > 1 && cache->bytes > MAX_BYTES)) {
        Entry *oldest = CONTAINER_OF(cache->recency.prev, Entry, recency);
        cache->evicted += oldest->size;
        remove_entry(cache, oldest);
    }
}

/* Evicted units leave holes in malloc's arenas. Those stay resident, and add up as new versions of scripts arrive. */
static bool take_need_to_trim(UnitCache *cache) {
    bool is_due = cache->evicted > MAX_BYTES / 8;
    if (is_due) cache->evicted = 0;
    return is_due;
}

static void finish_entry(Runtime *runtime, Entry *entry, Unit *unit) {
    UnitCache *cache = runtime->unit_cache;
    mutex_lock(&cache->lock);
    cache->compile_count++;
    if (entry && !unit) {
        remove_entry(cache, entry);
    } else if (entry) {
        entry->unit = unit_retain(unit);
        entry->size = atomic_load(&unit->size);
        list_push_front(&cache->recency, &entry->recency);
        cache->count++;
        cache->bytes += entry->size;
        note_use(cache, entry);
    }
    bool needs_trim = take_need_to_trim(cache);
    mutex_unlock(&cache->lock);
    if (needs_trim) runtime_trim_soon(runtime);
}

Unit *unit_cache_compile(Context *cx, Chars text, const CompileOptions *options, CompileError *error) {
    UnitCache *cache = cx->runtime->unit_cache;
    uint64_t hash = (uint64_t)text.length << 32 | chars_hash(text);
    for (;;) {
        mutex_lock(&cache->lock);
        Entry *entry = find_entry(cache, hash, options);
        Entry *claimed = entry ? NULL : add_entry(cache, hash, options);
        Unit *unit = entry && entry->unit ? unit_retain(entry->unit) : NULL;
        if (unit) {
            list_remove(&entry->recency);
            list_push_front(&cache->recency, &entry->recency);
            note_use(cache, entry);
        }
        mutex_unlock(&cache->lock);

        if (!entry) {
            unit = unit_compile(text, options, &cx->safepoint, error);
            finish_entry(cx->runtime, claimed, unit);
            return unit;
        }
        if (unit) {
            if (chars_equal(unit->source, text)) return unit;
            unit_release(unit);
            hash++; /* a different text with the same hash */
        } else if (!context_sleep(cx, RETRY_NS)) {
            error->failure = COMPILE_STOPPED;
            return NULL;
        }
    }
}
