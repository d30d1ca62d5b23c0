/* file_cache.c: a hash table of immutable, reference-counted answers. Its lock is never held across an allocation in a
 * heap or a poll. */
#include "node/modules/file_cache.h"

#include "base/clock.h"
#include "node/modules/evidence.h"
#include "node/modules/file_view.h"
#include "node/modules/file_watch.h"
#include "vm/worker/interrupt.h"

enum { BUCKET_COUNT = 2048, MIN_SWEEP_COUNT = 4096, MIN_SWEEP_SIZE = 8 << 20 };
/* An answer is watched once it has been checked this often. Watching adds some milliseconds to the exit of the process,
 * which a short run would not earn back. */
enum { CHECKS_BEFORE_WATCHING = 64 };
/* After this an answer is worked out again in any case. Writing through a shared mapping need not move a file's times,
 * and is reported to no watcher. */
#define LIFETIME (500 * NS_PER_MS)

typedef struct Answer {
    atomic_uint references;
    ModuleFormat format;
    Unit *unit;
    Evidence evidence;
    Chars text; /* follows it; NULL if there is none */
} Answer;

typedef struct Entry {
    struct Entry *next;
    CacheFill *fill;
    uint32_t variant, hash;
    uint64_t view;       /* FileView.id of those who are given the answer, or 0 */
    Chars first, second; /* follow it */
    Answer *answer;      /* NULL only while it is first being filled */
    uint64_t expiry;
    uint64_t right_at; /* on `cache.clock`: the answer was right at some moment after this */
    uint64_t epoch;    /* the answer is right for as long as this is the watcher's; or NO_EPOCH */
    uint32_t check_count;
    bool is_filling; /* one worker is checking or filling it, and the entry stays until it has done */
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
    size_t added_size, size_after_sweep; /* of answers. A few large ones, as of old deploys, must not pile up either. */
    uint64_t clock; /* ticks at each question, and when a worker begins to check or fill an entry */
} cache;

static void answer_release(Answer *answer) {
    if (!answer || atomic_fetch_sub(&answer->references, 1) != 1) return;
    if (answer->unit) unit_release(answer->unit);
    evidence_free(&answer->evidence);
    mem_free(answer);
}

static size_t answer_size(const Answer *answer) {
    return !answer ? 0 : chars_byte_size(answer->text) + (answer->unit ? atomic_load(&answer->unit->size) : 0);
}

static Chars copy_chars(void *to, Chars chars) {
    chars.latin1 = memcpy(to, chars.latin1, chars_byte_size(chars));
    return chars;
}

/* Takes over the evidence, unless it fails. */
static Answer *answer_new(const CacheAnswer *from, Evidence *evidence) {
    Answer *answer = mem_alloc(sizeof *answer + (from->text ? chars_byte_size(string_chars(from->text)) : 0));
    if (!answer) return NULL;
    *answer = (Answer){.references = 1, .format = from->format, .unit = from->unit ? unit_retain(from->unit) : NULL};
    answer->evidence = *evidence;
    *evidence = (Evidence){0};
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
    cache.added_size = cache.size_after_sweep = 0;
    for (size_t i = 0; i < BUCKET_COUNT; i++) {
        for (Entry **link = &cache.buckets[i]; *link;) {
            if (!(*link)->is_filling && (*link)->expiry <= now) {
                remove_entry(link);
                continue;
            }
            cache.size_after_sweep += answer_size((*link)->answer);
            link = &(*link)->next;
        }
    }
    cache.count_after_sweep = cache.count;
}

static Entry **find_entry(const CacheQuestion *question, uint32_t hash, uint64_t view) {
    Entry **link = &cache.buckets[hash % BUCKET_COUNT];
    for (const Entry *entry; (entry = *link); link = &(*link)->next) {
        if (entry->hash == hash && entry->view == view && entry->fill == question->fill &&
            entry->variant == question->variant && chars_equal(entry->first, string_chars(question->first)) &&
            chars_equal(entry->second, string_chars(question->second)))
            break;
    }
    return link;
}

static Entry *find_or_add_entry(const CacheQuestion *question, uint32_t hash, uint64_t view, uint64_t now) {
    if (cache.count >= MAX(MIN_SWEEP_COUNT, 2 * cache.count_after_sweep) ||
        cache.added_size >= MAX(MIN_SWEEP_SIZE, cache.size_after_sweep))
        remove_expired(now);
    Entry **link = find_entry(question, hash, view);
    if (*link) return *link;
    Chars first = string_chars(question->first), second = string_chars(question->second);
    size_t first_size = align_up(chars_byte_size(first), sizeof(uint16_t));
    Entry *entry = mem_alloc(sizeof *entry + first_size + chars_byte_size(second));
    if (!entry) return NULL;
    *entry = (Entry){.fill = question->fill, .variant = question->variant, .hash = hash, .view = view};
    entry->first = copy_chars(entry + 1, first);
    entry->second = copy_chars((char *)(entry + 1) + first_size, second);
    list_init(&entry->waiters);
    cache.count++;
    return *link = entry;
}

/* An answer that helps to work out another passes its evidence on to that. */
static bool pass_evidence_on(Context *cx, const Evidence *evidence) {
    Evidence *outer = node_worker(cx)->evidence;
    return !outer || evidence_append(outer, evidence) || FAIL(false, throw_out_of_memory(cx));
}

/* Takes over a reference to `answer`. */
static bool take_answer(Context *cx, Answer *answer, CacheAnswer *out) {
    bool is_copied = pass_evidence_on(cx, &answer->evidence) &&
                     (!answer->text.latin1 || (out->text = string_from_chars(cx, answer->text)));
    if (is_copied && answer->unit) out->unit = unit_retain(answer->unit);
    out->format = answer->format;
    answer_release(answer);
    return is_copied;
}

/* ---- Checking and filling ---- */

/* What one worker has undertaken to do for an entry. */
typedef struct Renewal {
    Entry *entry;
    uint64_t began_at; /* on `cache.clock` */
    bool may_check, should_watch;
} Renewal;

/* Called with the lock held. */
static Renewal begin_renewal(Context *cx, Entry *entry, uint64_t now) {
    bool may_check = entry->answer && now < entry->expiry;
    /* One package.json is consulted for each file in its package, even in a short run. */
    bool is_asked_directly = !node_worker(cx)->evidence;
    if (may_check && is_asked_directly && entry->check_count < CHECKS_BEFORE_WATCHING) entry->check_count++;
    entry->is_filling = true;
    return (Renewal){entry, ++cache.clock, may_check, entry->check_count == CHECKS_BEFORE_WATCHING};
}

/* The entry takes over `answer`, or with NULL is removed. */
static void end_renewal(const CacheQuestion *question, const Renewal *renewal, Answer *answer, uint64_t epoch) {
    Entry *entry = renewal->entry;
    Answer *old = entry->answer;
    uint64_t expiry = answer == old ? entry->expiry : clock_monotonic() + LIFETIME;
    mutex_lock(&cache.lock);
    for (Link *link; (link = list_pop_front(&entry->waiters));) task_wake(CONTAINER_OF(link, Waiter, link)->task);
    /* The same code under another key takes no more room, but counting it costs only an earlier sweep. */
    if (answer != old) cache.added_size += answer_size(answer);
    entry->answer = answer;
    entry->expiry = expiry;
    entry->right_at = renewal->began_at;
    entry->epoch = epoch;
    entry->is_filling = false;
    if (!answer) remove_entry(find_entry(question, entry->hash, entry->view));
    mutex_unlock(&cache.lock);
    answer_release(old);
}

static bool fill_entry(Context *cx, const CacheQuestion *question, const Renewal *renewal, CacheAnswer *out) {
    NodeWorker *node = node_worker(cx);
    const Answer *old = renewal->entry->answer;
    Evidence evidence = {0}, *outer = node->evidence;
    node->evidence = &evidence;
    bool is_filled = question->fill(cx, question, old ? old->unit : NULL, out);
    node->evidence = outer;
    if (is_filled && !pass_evidence_on(cx, &evidence)) {
        ASSERT(!out->unit); /* code is never part of another answer */
        is_filled = false;
    }
    end_renewal(question, renewal, is_filled ? answer_new(out, &evidence) : NULL, NO_EPOCH);
    evidence_free(&evidence);
    return is_filled;
}

static bool renew_entry(Context *cx, const CacheQuestion *question, const Renewal *renewal, CacheAnswer *out) {
    Answer *answer = renewal->entry->answer;
    Verdict verdict = {.holds = false};
    if (renewal->may_check && !evidence_check(cx, &answer->evidence, renewal->should_watch, &verdict))
        return FAIL(false, end_renewal(question, renewal, NULL, NO_EPOCH));
    if (!verdict.holds) return fill_entry(cx, question, renewal, out);
    atomic_fetch_add(&answer->references, 2); /* one for each of these calls */
    end_renewal(question, renewal, answer, verdict.epoch);
    return take_answer(cx, answer, out);
}

/* ---- Asking ---- */

static bool can_serve(const Entry *entry, uint64_t asked_at, uint64_t epoch, uint64_t now) {
    if (!entry->answer) return false;
    if (entry->right_at > asked_at) return true;
    bool is_watched = entry->epoch != NO_EPOCH && entry->epoch == epoch;
    return is_watched && (now < entry->expiry || entry->is_filling);
}

bool file_cache_ask(Context *cx, const CacheQuestion *question, Freshness freshness, CacheAnswer *out) {
    uint64_t view = node_worker(cx)->files ? node_worker(cx)->files->id : 0;
    uint32_t hash = string_hash(question->first) * 31 + string_hash(question->second) + (uint32_t)view;
    *out = (CacheAnswer){0};
    if (freshness == AS_OF_NOW) file_watch_catch_up();
    for (uint64_t asked_at = 0;;) {
        uint64_t now = clock_monotonic();
        Answer *answer = NULL;
        Renewal renewal = {0};
        Waiter waiter = {.task = cx->task};
        mutex_lock(&cache.lock);
        if (asked_at == 0) asked_at = ++cache.clock;
        Entry *entry = find_or_add_entry(question, hash, view, now);
        if (entry && can_serve(entry, asked_at, file_watch_epoch(), now)) {
            answer = entry->answer;
            atomic_fetch_add(&answer->references, 1);
        } else if (entry && !entry->is_filling) {
            renewal = begin_renewal(cx, entry, now);
        } else if (entry) {
            list_push_back(&entry->waiters, &waiter.link);
        }
        mutex_unlock(&cache.lock);

        if (!entry) return FAIL(false, throw_out_of_memory(cx));
        if (answer) return take_answer(cx, answer, out);
        if (renewal.entry) return renew_entry(cx, question, &renewal, out);
        bool goes_on = context_park(cx, NO_DEADLINE);
        mutex_lock(&cache.lock);
        list_remove(&waiter.link);
        mutex_unlock(&cache.lock);
        if (!goes_on) return false;
    }
}
