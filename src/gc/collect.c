/* collect.c: runs collections, and decides when: the nursery's size, the pace of marking, external memory and the cap.
 *
 * Every decision depends on bytes and none on the clock, so a program collects at the same points on every run, unless
 * the background sweeper changes which holes it finds. */
#include "gc/collect.h"

#include "base/clock.h"
#include "gc/mark.h"
#include "gc/sweep.h"

#define FIRST_NURSERY (256 * KIB)
#define MIN_NURSERY (512 * KIB) /* half of a typical L2 cache */
#define MAX_NURSERY (4 * MIB)   /* bounds a minor pause when everything survives */
#define MIN_GROWTH MIB
#define DOUBLING_LIMIT (32 * MIB)       /* a heap may double between major collections up to this size */
#define INCREMENTAL_HEAP_SIZE (4 * MIB) /* a smaller heap is marked in one pause */
#define STEP_BYTES (64 * KIB)           /* allocated between two marking steps */
#define MAX_PAYMENT (4 * STEP_BYTES)    /* the most allocation that one marking step pays for */
#define SHARED_STEP (256 * KIB)         /* marked between two chances for other workers to run */
#define EXTERNAL_NURSERY (8 * MIB)
#define EXTERNAL_GROWTH (32 * MIB)
#define SHRINK_WORTHWHILE (16 * KIB)
enum {
    MARK_RATE = 10,  /* bytes marked for each byte allocated */
    MAX_RESCANS = 8, /* after so many, the last pause takes as long as it needs */
    SWEEP_STEP = 64, /* blocks swept in a step, when marking waits for that */
    SHARED_SWEEP_STEP = 16,
    SWEEP_PER_MINOR = 8 /* so that dead cells are found even if the allocator needs no more blocks */
};

void heap_init(Heap *heap, HeapPool *pool, const HeapClient *client, Safepoint *safepoint) {
    heap->pool = pool;
    heap->client = client;
    heap->safepoint = safepoint;
    heap->marker.heap = heap;
    heap->marker.colour = 1;
    heap->marker.live_mask = heap->marker.colour | GC_STATE_STATIC;
    heap->marker.first_traced_kind = client->first_traced_kind;
    Link *lists[] = {&heap->young, &heap->unswept, &heap->available, &heap->empty, &heap->full, &heap->huge};
    for (size_t i = 0; i < COUNT_OF(lists); i++) list_init(lists[i]);
    heap->nursery_bytes = heap->next_step = FIRST_NURSERY;
    heap->major_at = MIN_GROWTH;
    heap->cap = heap->cap_alarm = SIZE_MAX;
    heap->stress = pool->options.stress;
}

static size_t external_bytes(const Heap *heap) { return atomic_load_explicit(&heap->external, memory_order_relaxed); }
static size_t charged_bytes(const Heap *heap) { return heap->old_bytes + heap->young_bytes + external_bytes(heap); }

HeapUsage heap_usage(const Heap *heap) {
    return (HeapUsage){
        .used = heap->used,
        .external = heap->external,
        .held = heap->held,
        .minor_collections = heap->minor_count,
        .major_collections = heap->major_count,
        .longest_pause = heap->longest_pause,
        .last_failure = heap->failure,
    };
}

/* ---- Collections ---- */

static void pause_end(Heap *heap, uint64_t started) {
    uint64_t pause = clock_monotonic() - started;
    heap->total_pause += pause;
    if (pause > heap->longest_pause) heap->longest_pause = pause;
}

static void schedule_minor(Heap *heap) { heap->next_step = MIN(heap->nursery_bytes, MAX(heap->cap / 8, 16 * KIB)); }

static void collection_end(Heap *heap, GcKind kind) {
    heap->old_bytes += heap->marker.marked_bytes;
    heap->marker.marked_bytes = heap->marker.work = 0;
    heap->young_bytes = heap->external_young = 0;
    atomic_store_explicit(&heap->used, heap->old_bytes, memory_order_relaxed);
    schedule_minor(heap);
    sweep_begin(heap, kind);
}

/* A nursery that stays in the cache is fastest if little survives. Otherwise a larger one gives cells time to die. */
static void resize_nursery(Heap *heap) {
    size_t work = heap->marker.work, nursery = heap->nursery_bytes;
    if (work > heap->young_bytes / 16)
        nursery *= 2;
    else if (work < heap->young_bytes / 128)
        nursery -= nursery / 4;
    heap->nursery_bytes = MIN(MAX(nursery, MIN_NURSERY), MAX_NURSERY);
}

static void collect_minor(Heap *heap) {
    Marker *marker = &heap->marker;
    if (heap->pool->options.verify) verify_or_panic(heap, false);
    mark_roots(marker);
    mark_drain(marker, SIZE_MAX);
    mark_clear_weak(marker, GC_MINOR);
    if (heap->pool->options.verify) verify_or_panic(heap, true);
    if (heap->young_bytes >= heap->nursery_bytes / 2) resize_nursery(heap);
    heap->since_shrink += heap->young_bytes;
    heap->minor_count++;
    collection_end(heap, GC_MINOR);
}

static void major_begin(Heap *heap) {
    sweep_all(heap);
    if (heap->pool->options.verify) verify_or_panic(heap, false);
    mark_flip(&heap->marker);
    heap->marker.major = true;
    heap->rescans = 0;
    heap->last_step = heap->young_bytes;
    heap->next_step = heap->young_bytes + STEP_BYTES;
}

static void schedule_major(Heap *heap, size_t live) {
    size_t growth = MAX(MAX(live / 3, MIN(live, DOUBLING_LIMIT)), MIN_GROWTH);
    /* Near the cap, start early enough that an incremental collection usually ends before the alarm. */
    size_t headroom = heap->cap - MIN(heap->cap, live);
    heap->major_at = live + MIN(growth, MAX(headroom / 2, heap->cap / 32));
}

static void major_end(Heap *heap) {
    Marker *marker = &heap->marker;
    mark_clear_weak(marker, GC_MAJOR);
    if (heap->pool->options.verify) verify_or_panic(heap, true);
    marker->major = false;
    schedule_major(heap, marker->marked_bytes);
    heap->since_shrink += heap->young_bytes;
    heap->old_bytes = 0;
    heap->external_floor = external_bytes(heap);
    heap->major_count++;
    collection_end(heap, GC_MAJOR);
}

/* Marking is over when tracing from a fresh scan of the roots finishes within the same pause. */
static bool major_advance(Heap *heap, size_t budget) {
    Marker *marker = &heap->marker;
    if (!mark_drain(marker, budget)) return false;
    mark_roots(marker);
    if (!mark_drain(marker, ++heap->rescans > MAX_RESCANS ? SIZE_MAX : budget)) return false;
    major_end(heap);
    return true;
}

static void collect_major(Heap *heap) {
    /* A collection that is under way keeps whatever has died since it began. */
    if (gc_is_marking(heap)) major_advance(heap, SIZE_MAX);
    major_begin(heap);
    major_advance(heap, SIZE_MAX);
}

void gc_collect(Heap *heap, GcKind kind) {
    uint64_t started = clock_monotonic();
    if (kind == GC_MAJOR)
        collect_major(heap);
    else if (gc_is_marking(heap))
        major_advance(heap, SIZE_MAX);
    else
        collect_minor(heap);
    pause_end(heap, started);
}

void gc_start_marking(Heap *heap) {
    if (gc_is_marking(heap)) return;
    uint64_t started = clock_monotonic();
    major_begin(heap);
    mark_roots(&heap->marker);
    pause_end(heap, started);
}

bool gc_step_marking(Heap *heap, size_t bytes) {
    if (!gc_is_marking(heap)) return true;
    uint64_t started = clock_monotonic();
    bool done = major_advance(heap, bytes);
    pause_end(heap, started);
    return done;
}

void gc_finish_marking(Heap *heap) { gc_step_marking(heap, SIZE_MAX); }

void gc_set_automatic(Heap *heap, bool automatic) {
    heap->manual = !automatic;
    if (automatic && !gc_is_marking(heap)) schedule_minor(heap);
}

static void mark_sharing_time(Heap *heap) {
    while (!gc_step_marking(heap, SHARED_STEP)) heap->client->share_time(heap);
    while (!sweep_some(heap, SHARED_SWEEP_STEP)) heap->client->share_time(heap);
}

/* As a major collection, but the owner of a large heap need not keep its thread throughout. */
static void collect_sharing_time(Heap *heap) {
    if (!heap->client->share_time || heap->old_bytes < INCREMENTAL_HEAP_SIZE) {
        gc_collect(heap, GC_MAJOR);
        return;
    }
    mark_sharing_time(heap); /* one that is under way keeps whatever has died since it began */
    gc_start_marking(heap);
    mark_sharing_time(heap);
}

void collect_everything(Heap *heap, Sharing sharing) {
    if (sharing == SHARES_TIME)
        collect_sharing_time(heap);
    else
        gc_collect(heap, GC_MAJOR);
    sweep_all(heap);
    sweep_release_empty(heap, SIZE_MAX);
}

/* ---- Pacing ---- */

static bool external_wants_major(Heap *heap) {
    size_t external = external_bytes(heap);
    heap->external_floor = MIN(heap->external_floor, external);
    return external - heap->external_floor > MAX(EXTERNAL_GROWTH, (heap->external_floor + heap->old_bytes) / 2);
}

static size_t marking_debt(const Heap *heap) { return heap->young_bytes - heap->last_step + heap->external_young / 4; }

static bool marking_is_behind(const Heap *heap) {
    return gc_is_marking(heap) && !heap->manual && marking_debt(heap) > MAX(heap->old_bytes / 2, MAX_PAYMENT);
}

/* One large allocation is paid for over several steps. If that leaves marking half the heap behind, the next poll
 * takes as many steps as are needed, because only a poll can yield or stop between them. */
static void marking_step(Heap *heap) {
    size_t debt = marking_debt(heap), paid = MIN(debt, MAX_PAYMENT);
    heap->last_step = heap->young_bytes - MIN(debt - paid, heap->young_bytes);
    heap->external_young = 0;
    heap->next_step = heap->young_bytes + STEP_BYTES / (paid < debt ? 4 : 1);
    gc_step_marking(heap, MAX(paid, STEP_BYTES) * MARK_RATE);
    if (marking_is_behind(heap)) safepoint_raise(heap->safepoint, INTERRUPT_COLLECTOR);
}

bool gc_catch_up(Heap *heap) {
    if (marking_is_behind(heap)) marking_step(heap);
    return !marking_is_behind(heap);
}

void collect_step(Heap *heap) {
    if (heap->manual) {
        heap->next_step = SIZE_MAX;
    } else if (gc_is_marking(heap)) {
        marking_step(heap);
    } else if (heap->old_bytes < heap->major_at && !external_wants_major(heap)) {
        sweep_some(heap, SWEEP_PER_MINOR);
        gc_collect(heap, GC_MINOR);
    } else if (heap->old_bytes < INCREMENTAL_HEAP_SIZE) {
        gc_collect(heap, GC_MAJOR);
    } else if (sweep_some(heap, SWEEP_STEP + heap->young_bytes / STEP_BYTES)) {
        gc_start_marking(heap);
    } else {
        heap->next_step = heap->young_bytes + STEP_BYTES;
    }
}

void collect_stress(Heap *heap) {
    uint64_t dice = (heap->stress_clock * 0x9E3779B97F4A7C15u) >> 32;
    if (gc_is_marking(heap))
        gc_step_marking(heap, heap->old_bytes / 8 + 256);
    else if (dice % 16 == 0)
        gc_collect(heap, GC_MAJOR);
    else if (dice % 16 == 1)
        gc_start_marking(heap);
    else
        gc_collect(heap, GC_MINOR);
    sweep_local(heap); /* poisons the dead at once */
}

/* Tracing the whole heap must be paid for by what has been allocated since a shrink last did so. */
bool gc_shrink_would_collect(const Heap *heap) {
    size_t allocated = heap->since_shrink + heap->young_bytes + heap->external_young;
    return gc_is_marking(heap) || allocated >= MAX(SHRINK_WORTHWHILE, heap->old_bytes / 4);
}

bool gc_shrink_step(Heap *heap) {
    enum { STEP = 1 << 20 };
    if (!gc_shrink_would_collect(heap)) return true;
    /* A collection that was under way may keep what has died since, so one more follows it. */
    heap->is_shrinking |= !gc_is_marking(heap);
    gc_start_marking(heap);
    if (!gc_step_marking(heap, STEP) || !heap->is_shrinking) return false;
    heap->is_shrinking = false;
    heap->since_shrink = 0;
    heap->nursery_bytes = FIRST_NURSERY;
    schedule_minor(heap);
    return true;
}

void gc_shrink(Heap *heap) {
    while (!gc_shrink_step(heap)) continue;
    sweep_all(heap);
    sweep_trim_blocks(heap);
    sweep_release_empty(heap, SIZE_MAX);
    if (heap->marker.stack.count == 0 && heap->marker.dirty.count == 0) marker_free_tables(&heap->marker);
}

/* ---- The cap and external memory ---- */

static void check_cap(Heap *heap) {
    if (!heap->is_large && UNLIKELY(charged_bytes(heap) >= HEAP_LARGE_SIZE)) {
        heap->is_large = true;
        if (heap->client->grew_large) heap->client->grew_large(heap);
    }
    if (UNLIKELY(charged_bytes(heap) > heap->cap_alarm)) safepoint_raise(heap->safepoint, INTERRUPT_MEMORY);
}

void heap_charge(Heap *heap, size_t size) {
    heap->young_bytes += size;
    atomic_store_explicit(&heap->used, heap->old_bytes + heap->young_bytes, memory_order_relaxed);
    check_cap(heap);
}

void heap_charge_as_old(Heap *heap, size_t size) {
    heap->old_bytes = size;
    schedule_major(heap, size);
    heap_charge(heap, 0);
}

bool heap_fits_cap(const Heap *heap, size_t more) {
    return more <= heap->cap && charged_bytes(heap) <= heap->cap - more;
}

bool gc_has_room(const Heap *heap, size_t size) { return heap_fits_cap(heap, size + HEAP_PAGE); }

void heap_refuse(Heap *heap, HeapFailure failure) {
    heap->refused = true;
    heap->failure = failure;
    safepoint_raise(heap->safepoint, INTERRUPT_MEMORY);
}

void gc_set_cap(Heap *heap, size_t cap) {
    heap->cap = heap->cap_alarm = cap ? cap : SIZE_MAX;
    if (!gc_is_marking(heap)) schedule_minor(heap);
    check_cap(heap);
}

static bool external_wants_step(Heap *heap) {
    if (heap->manual) return false;
    if (gc_is_marking(heap)) return heap->external_young >= 4 * STEP_BYTES;
    return heap->external_young >= EXTERNAL_NURSERY;
}

void gc_add_external(Heap *heap, size_t size) {
    atomic_fetch_add_explicit(&heap->external, size, memory_order_relaxed);
    heap->external_young += size;
    check_cap(heap);
    if (!external_wants_step(heap)) return;
    heap->next_step = 0;
    heap->small.limit = heap->small.cursor; /* sends the next allocation down the slow path */
}

static bool make_room(Heap *heap, size_t size) {
    if (heap_fits_cap(heap, size)) return true;
    gc_collect(heap, GC_MAJOR);
    gc_finish_sweeping(heap);
    if (heap_fits_cap(heap, size)) return true;
    heap_refuse(heap, HEAP_FAILURE_CAP);
    return false;
}

bool gc_try_add_external(Heap *heap, size_t size) {
    if (external_wants_step(heap)) {
        collect_step(heap);
        if (heap->young_bytes == 0 && (heap->sweep_job || heap->old_bytes < INCREMENTAL_HEAP_SIZE))
            sweep_local(heap);
        else
            sweep_some(heap, SWEEP_STEP);
        gc_run_finalizers(heap);
    }
    if (!make_room(heap, size)) return false;
    gc_add_external(heap, size);
    return true;
}

bool gc_try_add_scratch(Heap *heap, size_t size) {
    if (!make_room(heap, size)) return false;
    atomic_fetch_add_explicit(&heap->external, size, memory_order_relaxed);
    return true;
}

void gc_remove_external(Heap *heap, size_t size) {
    UNUSED size_t before = atomic_fetch_sub_explicit(&heap->external, size, memory_order_relaxed);
    ASSERT(before >= size);
}

bool heap_await_memory(Heap *heap, size_t size) {
    return heap->client->await_memory && heap->client->await_memory(heap, size);
}

bool gc_recover_from_refusal(Heap *heap, size_t size, bool *has_collected) {
    if (*has_collected) return heap_await_memory(heap, size);
    gc_collect(heap, GC_MAJOR);
    gc_finish_sweeping(heap);
    return *has_collected = true;
}

bool gc_relieve_pressure(Heap *heap) {
    bool refused = heap->refused, on_reserve = heap->on_reserve;
    heap->refused = heap->on_reserve = false;
    if (refused) return false;
    collect_sharing_time(heap);
    gc_finish_sweeping(heap);
    if (on_reserve) {
        sweep_release_empty(heap, SIZE_MAX);
        while (!pool_restore_reserve(heap->pool)) {
            if (heap_await_memory(heap, 0)) continue;
            heap->failure = HEAP_FAILURE_OS;
            return false;
        }
    }
    if (!heap_fits_cap(heap, 0)) {
        heap->failure = HEAP_FAILURE_CAP;
        return false;
    }
    /* Some slack, or a worker just under its cap would do nothing but collect. */
    heap->cap_alarm = MAX(heap->cap, charged_bytes(heap) + heap->cap / 32);
    return true;
}
