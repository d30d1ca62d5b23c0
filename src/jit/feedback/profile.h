/* profile.h: what all workers have seen a function do, and the machine code that has been made for it.
 *
 * A profile holds no heap address, and is only ever a hint: any contents at all must lead to correct code. Everything
 * in it that changes is under its lock, which is never held across an allocation in a heap or a poll. */
#pragma once

#include "base/vec.h"
#include "bytecode/code.h"
#include "jit/types.h"
#include "machine/code_memory.h"

typedef enum {
    NOTE_REACHED = 1 << 0,
    NOTE_JUMPED = 1 << 1,
    NOTE_FELL = 1 << 2,       /* through to the next instruction, though it could have jumped */
    NOTE_OVERFLOWED = 1 << 3, /* int32 operands gave something else */
    NOTE_MISSED = 1 << 4,     /* there was no element at an index */
    NOTE_IRREGULAR = 1 << 5,  /* no fast path covers what happened */
    NOTE_SUSPECT = 1 << 6,    /* native code has left here, and nothing new has been seen since */
} NoteFlag;

/* How little to assume at an instruction. It goes up when an exit has no explanation in the feedback. */
typedef enum __attribute__((packed)) {
    CAUTION_NONE,
    CAUTION_ALONE,   /* its checks are neither moved nor shared, and allow for the less usual results */
    CAUTION_DYNAMIC, /* nothing is assumed about shapes or callees */
    CAUTION_GENERIC, /* nothing is assumed */
} Caution;

/* About one instruction. */
typedef struct Note {
    uint8_t flags; /* a set of NoteFlag */
    Caution caution;
    uint16_t revision;
    TypeSet types[3];         /* of the registers that it reads; for a call, of `this` and the first two arguments */
    uint16_t element_types;   /* a bit for each ElementType */
    uint16_t shapes, targets; /* 1 + an index into Profile.records, or 0 */
    uint16_t hits;
} Note;

/* The registers whose types an instruction's note has. */
typedef struct Reads {
    uint16_t count, registers[3];
} Reads;

typedef enum __attribute__((packed)) {
    /* A receiver, whose id is its fingerprint */
    SEEN_OWN,       /* for a store, a writable one */
    SEEN_INHERITED, /* or absent */
    SEEN_ADDED,
    SEEN_ACCESSOR,
    SEEN_OWN_ACCESSOR,
    SEEN_BRAND, /* for a private method */
    /* A callee */
    SEEN_FUNCTION, /* the id is its profile's, and the slot is how many its instances need */
    SEEN_CLOSURES, /* the same, but its script has had several closures */
    SEEN_SHORTCUT, /* the id is a Shortcut */
    SEEN_NATIVE,
    SEEN_OTHER,
} SeenKind;

typedef struct Seen {
    uint32_t id;
    uint16_t slot;
    SeenKind kind;
    bool is_forwarded; /* a callee that was reached through call() or apply() */
} Seen;

enum { MAX_SEEN = 6 };

typedef struct Record {
    Seen seen[MAX_SEEN];
    uint16_t kinds; /* a bit for each SeenKind, also of those that did not fit */
    uint8_t count;
    bool has_overflowed, has_overflowed_forwarded;
} Record;

#define SEEN_BIT(kind) (1u << (kind))

/* A fingerprint stands for a shape in any worker. It is a sum, with this term for each key. */
static inline uint32_t fingerprint_term(uint32_t slot, uint32_t text_hash) {
    enum { TOLD_APART = 32 };
    return slot < TOLD_APART ? (text_hash + 0x9E3779B9u) * (2 * slot + 1) : 1;
}

enum { MAX_VERSIONS = 12 };
#define ENTRY_AT_CALL UINT32_MAX

/* A way into a function: by a call, or with a frame that the interpreter has brought to `pc`. */
typedef struct Entry {
    struct Entry *next;
    uint32_t pc;
    uint8_t version_count;
    bool is_compiling, is_refused;
    /* After a try has failed for want of memory: what must be free for the next, under the worker's cap and in the
     * process's budget. Each failure doubles one of them, so there are few tries. */
    size_t room_wanted, budget_wanted;
    struct NativeCode *versions[MAX_VERSIONS];
} Entry;

typedef struct Profile {
    Attachment attachment;
    FunctionCode *function;
    const Code *code;
    uint64_t serial; /* no other profile in the process ever has it */
    uint32_t id;     /* for profile_find(); it is used again */
    uint32_t note_count;
    const uint16_t *note_index; /* by pc */
    const Reads *reads;         /* by instruction */
    bool is_variadic;           /* it reads arguments beyond its parameters */

    atomic_uint heat_at_news; /* FunctionCode.heat when something was last seen for the first time */
    atomic_uint table_size;   /* 1 + the link words of its newest code, if it has any */
    atomic_bool *is_declined; /* by instruction: too little follows it to be worth entering there */
    atomic_bool is_locked;
    size_t size;
    Note *notes;
    VEC(Record) records;
    Entry *entries;
} Profile;

static inline Profile *profile_of(const FunctionCode *function) {
    return (Profile *)atomic_load_explicit(&function->attachment, memory_order_acquire);
}
/* So that one tenant cannot fill the budget of all, a worker may add only as much to it as its own cap. */
static inline bool worker_may_add_code(const Context *cx) { return cx->native_kib < cx->heap.cap / KIB; }
static inline void worker_add_code(Context *cx, size_t size) {
    cx->native_kib = (uint32_t)MIN(cx->native_kib + size / KIB + 1, UINT32_MAX);
}

/* NULL if the function is too long to compile, or there is no room. Its code has been compiled. */
Profile *profile_ensure(Context *cx, FunctionCode *function);
/* The profile that now has this id, with a reference to its unit; or NULL. */
Profile *profile_find(uint32_t id);

static inline bool profile_try_lock(Profile *profile) {
    return !atomic_exchange_explicit(&profile->is_locked, true, memory_order_acquire);
}
void profile_lock(Profile *profile);
static inline void profile_unlock(Profile *profile) {
    atomic_store_explicit(&profile->is_locked, false, memory_order_release);
}

/* ---- Under the lock ---- */

static inline Note *profile_note(const Profile *profile, uint32_t pc) {
    return &profile->notes[profile->note_index[pc]];
}
/* Adds to the record that `*index` names. Returns whether it was news. */
bool profile_add_seen(Profile *profile, uint16_t *index, Seen seen);
Entry *profile_find_entry(const Profile *profile, uint32_t pc);
/* Finds it or adds it. NULL if it has too many, or there is no room. */
Entry *profile_entry(Profile *profile, uint32_t pc);
/* Counts memory that lasts as long as the profile. */
MUST_USE bool profile_charge(Profile *profile, size_t size);
