/* internal.h: what a template holds, and the stages of making one. */
#pragma once

#include "gc/image.h"
#include "vm/exec/error.h"
#include "vm/exec/script.h"
#include "vm/heap/wrapper.h"
#include "vm/hooks/native_hooks.h"
#include "vm/object/buffer.h"
#include "vm/template/template.h"

/* In Cell.flags of a shared string, symbol or BigInt. */
enum { CELL_IN_TEMPLATE = 1 << 7 };

/* The cells that Context and Worker keep. */
typedef enum { ROOT_REALM, ROOT_SYMBOL_REGISTRY, ROOT_DUE_REGISTRIES, ROOT_COUNT } TemplateRoot;
#define NO_PLACE UINT64_MAX

/* In the image, these three have nothing outside the heap, so their destructors are safe until they are fixed up. */
typedef struct SavedRealm {
    ImagePlace place;
    void *host; /* RealmRecord.host */
} SavedRealm;

typedef struct SavedBuffer {
    ImagePlace place;
    BufferStore *store; /* the template's own copy */
} SavedBuffer;

typedef struct SavedWrapper {
    ImagePlace place, realm;
    const WrapperClass *type;
    void *data; /* the template's own copy */
    size_t external_size;
} SavedWrapper;

struct Template {
    atomic_size_t references;
    Template *parent; /* if it was made of a fork, whose shared cells and borrowed resources it goes on using */

    char *shared;
    size_t shared_size; /* in whole pages */
    AtomTable atoms;    /* with its parent's */

    HeapImage image;
    ImagePlace roots[ROOT_COUNT];
    VEC(struct ResourceShare *) resources;
    VEC(SavedRealm) realms;
    VEC(SavedBuffer) buffers;
    VEC(SavedWrapper) wrappers;
    VEC(ImagePlace) linked; /* link tables that have words filled in */
    VEC(ImagePlace) hashed; /* tables that hash by address */
    size_t scratch_size;    /* for rehashing the largest of them */
    size_t resource_size;   /* what its Resources are charged */
    size_t external_size;   /* the same for its buffers and wrappers */

    /* As in Context. */
    uint32_t prototype_epoch, compartment_count, source_count;
    bool has_indexed_prototypes;
    uint64_t module_clock, slice_credit;
};

/* ---- Making one ---- */

typedef enum __attribute__((packed)) { FATE_LEFT_OUT, FATE_COPIED, FATE_SHARED } Fate;

/* A cell of the worker's heap. */
typedef struct Member {
    Cell *cell;
    union {
        ImagePlace place; /* if it is copied */
        Cell *shared;
    };
    Fate fate;
    /* Of a Script. */
    bool may_run, needs_identity; /* the second: something holds it that could not do with a stand-in */
    uint32_t child_index;
} Member;

typedef struct Capture {
    Context *cx;
    Template *template;
    CallIsHarmless *is_harmless;
    VEC(Member) members; /* every live cell, by address */
    Cell *roots[ROOT_COUNT];
} Capture;

/* Each stage returns false with an exception pending, or the worker ending. From the first to the last, nothing is
 * allocated in the heap or collected, unless one fails. */

/* census.c: lists the cells, finds those that a fork can reach, and refuses what it cannot have. */
MUST_USE bool capture_take_census(Capture *capture);
/* The member that has this address, which is in the heap. NULL if there is none. */
Member *capture_find(const Capture *capture, const void *address);
/* The same, but NULL too if it is left out. */
const Member *capture_find_kept(const Capture *capture, const void *address);
/* cell_visit_fields(), and what that leaves out because it points into plain data. */
void capture_visit_fields(Context *cx, Cell *cell, FieldVisitor *visitor);

/* scripts.c: finds which scripts may run, and which may be stood in for. */
MUST_USE bool capture_trim_scripts(Capture *capture);
/* How much of a cell has to be copied. */
size_t capture_used_size(const Cell *cell);
/* `copy` has the bytes of the member's script. */
void capture_make_stand_in(Script *copy, const Member *member);

/* caches.c */
enum { CACHE_WORDS = 3 }; /* its shape, its holder and its key */

typedef struct NotedCache {
    const PropertyCache *address;
    PropertyCache entry;
    const Cell *targets[CACHE_WORDS]; /* NULL for a word that refers to nothing in the heap */
} NotedCache;

typedef VEC(NotedCache) CacheNotes;

/* May set `*holder` to what keeps the shapes that caches and link tables name through a collection. It allocates, and
 * uses `notes`. */
MUST_USE bool caches_hold_shapes(Context *cx, CacheNotes *notes, Value *holder);
MUST_USE bool caches_note(Context *cx, CacheNotes *notes);
void capture_restore_cache(const Capture *capture, const NotedCache *note);

/* links.c */
typedef struct NotedWord {
    const LinkTable *links;
    uint32_t index;
    bool is_guard; /* its details come just before it */
    bool is_in_heap;
    uint64_t word;
} NotedWord;

typedef VEC(NotedWord) LinkNotes;

/* Without the memory for them all, forks will only be slower. */
void links_note(Context *cx, LinkNotes *notes);
/* `copy` has the bytes of a link table. */
void capture_unlink(LinkTable *copy);
MUST_USE bool capture_restore_links(const Capture *capture, const LinkNotes *notes);

/* template.c: sets the word at `field` to what `word`, which points into `target`, becomes. */
void capture_translate(const Capture *capture, ImagePlace field, uint64_t word, const Member *target);

static inline ImagePlace place_in(const Member *member, const void *address) {
    ASSERT(member->fate == FATE_COPIED);
    return member->place + ((uintptr_t)address - (uintptr_t)member->cell);
}

/* shared.c: moves what never changes to the shared part, and seals that. */
MUST_USE bool capture_share(Capture *capture);

/* fork.c: stands in for a poll, which might collect. Fails only if the worker is to end. */
MUST_USE bool template_pause(Context *cx);
MUST_USE bool template_pause_heap(Heap *heap);
/* A store with the same bytes, or NULL, as for a stage. */
BufferStore *template_copy_store(Context *cx, const BufferStore *store);

static inline bool cell_is_static(const Cell *cell) { return cell->gc_state & GC_STATE_STATIC; }
