/* program.c: the lifetime of programs, and the cache that shares them.
 *
 * The cache is split by hash into shards, so carriers seldom meet on a lock. A shard's lock covers its entries, each
 * of which owns a reference. Compiling happens outside it: two threads may both compile a pattern, and one copy wins.
 */
#include "regexp/program.h"

#include "base/memory.h"
#include "base/thread.h"
#include "regexp/native/tier.h"

void regexp_program_retain(RegExpProgram *program) {
    atomic_fetch_add_explicit(&program->references, 1, memory_order_relaxed);
}

void regexp_program_release(RegExpProgram *program) {
    if (atomic_fetch_sub_explicit(&program->references, 1, memory_order_acq_rel) != 1) return;
    tier_free_code(program);
    mem_free(program);
}

size_t regexp_program_size(const RegExpProgram *program) { return program->size; }
bool regexp_has_named_groups(const RegExpProgram *program) { return program->names; }

Chars regexp_group_name(const RegExpProgram *program, uint32_t group) {
    return program->names ? program->names[group] : (Chars){0};
}

enum { SHARD_COUNT = 32, SHARD_ENTRIES = 32, SHARD_BYTES = 1 << 20 };

typedef struct CacheEntry {
    uint32_t hash;
    RegExpProgram *program;
} CacheEntry;

typedef struct CacheShard {
    Mutex lock;
    size_t count, bytes;
    CacheEntry entries[SHARD_ENTRIES]; /* most recently used first */
} CacheShard;

struct RegExpCache {
    CacheShard shards[SHARD_COUNT];
};

RegExpCache *regexp_cache_new(void) { return MEM_NEW(RegExpCache); }

static void shard_evict(CacheShard *shard) {
    RegExpProgram *oldest = shard->entries[--shard->count].program;
    shard->bytes -= oldest->size;
    regexp_program_release(oldest);
}

void regexp_cache_free(RegExpCache *cache) {
    if (!cache) return;
    for (size_t i = 0; i < SHARD_COUNT; i++)
        while (cache->shards[i].count) shard_evict(&cache->shards[i]);
    mem_free(cache);
}

/* Puts `entry` first, overwriting the one at `index`, and takes a new reference to its program. */
static void shard_promote(CacheShard *shard, size_t index, CacheEntry entry) {
    memmove(shard->entries + 1, shard->entries, index * sizeof entry);
    shard->entries[0] = entry;
    regexp_program_retain(entry.program);
}

static RegExpProgram *shard_find(CacheShard *shard, uint32_t hash, Chars pattern, RegExpFlags flags) {
    for (size_t i = 0; i < shard->count; i++) {
        CacheEntry entry = shard->entries[i];
        if (entry.hash != hash || entry.program->flags != flags || !chars_equal(entry.program->pattern, pattern))
            continue;
        shard_promote(shard, i, entry);
        return entry.program;
    }
    return NULL;
}

RegExpStatus regexp_cache_compile(RegExpCache *cache, Chars pattern, RegExpFlags flags, Safepoint *sp,
                                  RegExpProgram **program, const char **message) {
    if (chars_byte_size(pattern) > SHARD_BYTES) return regexp_compile(pattern, flags, sp, program, message);
    flags &= PROGRAM_FLAGS;
    uint32_t hash = chars_hash(pattern);
    CacheShard *shard = &cache->shards[(hash ^ hash >> 16) % SHARD_COUNT];
    mutex_lock(&shard->lock);
    *program = shard_find(shard, hash, pattern, flags);
    mutex_unlock(&shard->lock);
    if (*program) return REGEXP_OK;

    RegExpStatus status = regexp_compile(pattern, flags, sp, program, message);
    if (status != REGEXP_OK || (*program)->size > SHARD_BYTES) return status;
    mutex_lock(&shard->lock);
    RegExpProgram *rival = shard_find(shard, hash, pattern, flags);
    if (rival) {
        regexp_program_release(*program);
        *program = rival;
    } else {
        shard->bytes += (*program)->size;
        while (shard->count == SHARD_ENTRIES || shard->bytes > SHARD_BYTES) shard_evict(shard);
        shard_promote(shard, shard->count++, (CacheEntry){hash, *program});
    }
    mutex_unlock(&shard->lock);
    return REGEXP_OK;
}
