/* file_cache.c: a hash table of immutable, reference-counted answers. Its lock is never held across an allocation in a
 * heap or a poll. */
#include "node/modules/file_cache.h"

#include "base/clock.h"
#include "vm/interrupt.h"

enum { BUCKET_COUNT = 2048, MIN_SWEEP_COUNT = 4096 };
#define LIFETIME (500 * NS_PER_MS)

typedef struct Answer {
    atomic_uint references;
    ModuleFormat format;
    Unit *unit;
    Chars text; /* follows it; NULL if there is none */
} Answer;

typedef struct Entry {
    struct Entry *next;
    CacheFill *fill;
    uint32_t variant, hash;
    Chars first, second; /* follow it */
    Answer *answer;      /* NULL only while it is first being filled */
    uint64_t expiry, generation;
    bool is_filling; /* one worker is at it, and the entry stays until it has done */
    Link waiters;
} Entry;

typedef struct Waiter {
    Link link;
    Task *task;
} Waiter;

static struct {
    Mutex lock;
    Entry *buckets[BUCKET_COUNT];
    size_t count, count_after_sweep;
    _Atomic(uint64_t) generation;
} cache;

void file_cache_invalidate(void) { atomic_fetch_add(&cache.generation, 1); }

static void answer_release(Answer *answer) {
    if (!answer || atomic_fetch_sub(&answer->references, 1) != 1) return;
    if (answer->unit) unit_release(answer->unit);
    mem_free(answer);
}

static Chars copy_chars(void *to, Chars chars) {
    chars.latin1 = memcpy(to, chars.latin1, chars_byte_size(chars));
    return chars;
}

static Answer *answer_new(const CacheAnswer *from) {
    Answer *answer = mem_alloc(sizeof *answer + (from->text ? chars_byte_size(string_chars(from->text)) : 0));
    if (!answer) return NULL;
    *answer = (Answer){.references = 1, .format = from->format, .unit = from->unit ? unit_retain(from->unit) : NULL};
    if (from->text) answer->text = copy_chars(answer + 1, string_chars(from->text));
    return answer;
}

static void remove_entry(Entry **link) {
    Entry *entry = *link;
    *link = entry->next;
    cache.count--;
    answer_release(entry->answer);
    mem_free(entry);
}

static void remove_expired(uint64_t now) {
    for (size_t i = 0; i < BUCKET_COUNT; i++) {
        for (Entry **link = &cache.buckets[i]; *link;) {
            if (!(*link)->is_filling && (*link)->expiry <= now)
                remove_entry(link);
            else
                link = &(*link)->next;
        }
    }
    cache.count_after_sweep = cache.count;
}

static Entry **find_entry(const CacheQuestion *question, uint32_t hash) {
    Entry **link = &cache.buckets[hash % BUCKET_COUNT];
    for (const Entry *entry; (entry = *link); link = &(*link)->next) {
        if (entry->hash == hash && entry->fill == question->fill && entry->variant == question->variant &&
            chars_equal(entry->first, string_chars(question->first)) &&
            chars_equal(entry->second, string_chars(question->second)))
            break;
    }
    return link;
}

static Entry *find_or_add_entry(const CacheQuestion *question, uint32_t hash, uint64_t now) {
    if (cache.count >= MAX(MIN_SWEEP_COUNT, 2 * cache.count_after_sweep)) remove_expired(now);
    Entry **link = find_entry(question, hash);
    if (*link) return *link;
    Chars first = string_chars(question->first), second = string_chars(question->second);
    size_t first_size = align_up(chars_byte_size(first), sizeof(uint16_t));
    Entry *entry = mem_alloc(sizeof *entry + first_size + chars_byte_size(second));
    if (!entry) return NULL;
    *entry = (Entry){.fill = question->fill, .variant = question->variant, .hash = hash};
    entry->first = copy_chars(entry + 1, first);
    entry->second = copy_chars((char *)(entry + 1) + first_size, second);
    list_init(&entry->waiters);
    cache.count++;
    return *link = entry;
}

static bool fill_entry(Context *cx, const CacheQuestion *question, Entry *entry, CacheAnswer *out) {
    uint64_t generation = atomic_load(&cache.generation);
    Answer *old = entry->answer;
    bool is_filled = question->fill(cx, question, old ? old->unit : NULL, out);
    Answer *answer = is_filled ? answer_new(out) : NULL;
    uint64_t expiry = clock_monotonic() + LIFETIME;
    mutex_lock(&cache.lock);
    for (Link *link; (link = list_pop_front(&entry->waiters));) task_wake(CONTAINER_OF(link, Waiter, link)->task);
    entry->answer = answer;
    entry->expiry = expiry;
    entry->generation = generation;
    entry->is_filling = false;
    if (!answer) remove_entry(find_entry(question, entry->hash));
    mutex_unlock(&cache.lock);
    answer_release(old);
    return is_filled;
}

static bool take_answer(Context *cx, Answer *answer, CacheAnswer *out) {
    bool is_copied = !answer->text.latin1 || (out->text = string_from_chars(cx, answer->text));
    if (is_copied && answer->unit) out->unit = unit_retain(answer->unit);
    out->format = answer->format;
    answer_release(answer);
    return is_copied;
}

bool file_cache_ask(Context *cx, const CacheQuestion *question, CacheAnswer *out) {
    uint32_t hash = string_hash(question->first) * 31 + string_hash(question->second);
    *out = (CacheAnswer){0};
    for (;;) {
        uint64_t now = clock_monotonic();
        mutex_lock(&cache.lock);
        Entry *entry = find_or_add_entry(question, hash, now);
        Answer *answer =
            entry && entry->generation == atomic_load(&cache.generation) && (entry->is_filling || now < entry->expiry)
                ? entry->answer
                : NULL;
        bool fills = entry && !answer && !entry->is_filling;
        Waiter waiter = {.task = cx->task};
        if (answer)
            atomic_fetch_add(&answer->references, 1);
        else if (fills)
            entry->is_filling = true;
        else if (entry)
            list_push_back(&entry->waiters, &waiter.link);
        mutex_unlock(&cache.lock);

        if (!entry) return FAIL(false, throw_out_of_memory(cx));
        if (answer) return take_answer(cx, answer, out);
        if (fills) return fill_entry(cx, question, entry, out);
        bool goes_on = context_park(cx, NO_DEADLINE);
        mutex_lock(&cache.lock);
        list_remove(&waiter.link);
        mutex_unlock(&cache.lock);
        if (!goes_on) return false;
    }
}
