/* code.h: a piece of machine code, and the tables that say what it assumes and how to leave it.
 *
 * It is shared by every worker, holds no address in any heap, and apart from its counters never changes. It keeps no
 * other unit alive, so it has its own copy of every name that it needs before the function with that name is found. */
#pragma once

#include "jit/convention.h"
#include "jit/feedback/profile.h"

/* How a value is held in a machine register. The upper half of an int32's is zero. */
typedef enum __attribute__((packed)) { REP_NONE, REP_TAGGED, REP_INT32, REP_DOUBLE, REP_WORD } Rep;

/* ---- Guards: what a word of a link table stands for ---- */

typedef enum __attribute__((packed)) {
    /* The word is compared with something about a subject. */
    GUARD_SHAPE,     /* its shape, of which the facts hold */
    GUARD_KEYED,     /* itself, a shape of which the facts hold. The first detail, a private name, is compared too. */
    GUARD_PROTOTYPE, /* itself. The first detail is the empty shape of its heirs, of which the facts hold. */
    GUARD_FUNCTION,  /* itself, a closure of the one FACT_CALLEE */
    GUARD_SCRIPT,    /* itself, a script. There is a way for each FACT_CALLEE. */
    GUARD_SHORTCUT,  /* itself, a built-in whose Shortcut is the argument */
    GUARD_CHILD,     /* itself, a script. The details are the script and the shape of that child's closures. */
    /* The word is a value, which is 0 until it is linked. */
    GUARD_LITERAL, /* the shape of an object with each FACT_LITERAL_KEY, of which the other facts hold */
    GUARD_ARRAY,   /* the shape of the realm's arrays */
    GUARD_GLOBAL,  /* the address of the global in the one fact, with the Attributes that are the argument */
    GUARD_HOLDER,  /* the object that holds that global */
    GUARD_BUILTIN, /* the address of the one fact's property of the IntrinsicId that is the argument */
    GUARD_ATOM,    /* the string in the one fact */
} GuardKind;

static inline bool guard_has_subject(GuardKind kind) { return kind < GUARD_LITERAL; }

/* The details that it has before those of its facts. Each is a cell. */
static inline uint32_t guard_own_detail_count(GuardKind kind) {
    return kind == GUARD_CHILD ? 2 : kind == GUARD_KEYED || kind == GUARD_PROTOTYPE;
}

/* About a shape and a key. "Data" is a property that is no accessor. */
typedef enum __attribute__((packed)) {
    FACT_OWN,          /* data, in this slot */
    FACT_WRITABLE,     /* and writable */
    FACT_OWN_ACCESSOR, /* in this slot */
    FACT_INSTANCE_OF,  /* `instanceof` only reads the `prototype` in this slot */
    FACT_PLAIN_ARRAY,  /* it inherits the key straight from the realm's Array.prototype */
    FACT_LITERAL_KEY,
    FACT_CALLEE,
    /* These have a detail. */
    FACT_OWN_ANYWHERE, /* data; its offset among the slots */
    FACT_WRITABLE_ANYWHERE,
    FACT_INHERITED,   /* data, or absent; the address of its value */
    FACT_FOUND,       /* either of those two */
    FACT_ACCESSOR,    /* inherited; its address */
    FACT_PRIVATE,     /* this slot has a private key; that key */
    FACT_ADD,         /* assigning adds it in this slot; the next shape */
    FACT_DEFINE,      /* so does defining it */
    FACT_ADD_PRIVATE, /* and so does defining the guard's private name */
    FACT_PUT,         /* assigning overwrites or adds it. Two details: the offset, and the shape afterwards. */
} FactKind;

static inline uint32_t fact_detail_count(FactKind kind) { return kind == FACT_PUT ? 2 : kind >= FACT_OWN_ANYWHERE; }

/* In a detail, an offset is less than this and an address is not. */
#define LEAST_ADDRESS ((int64_t)1 << 20)

typedef struct LinkFact {
    FactKind kind;
    bool is_wide;
    uint16_t slot, detail;
    uint16_t base; /* 0 for the guard's own shape, or 1 + the earlier fact that leads to the shape it is about */
    uint32_t text, length; /* of its key, in NativeCode.text */
    uint32_t hash;
    union {
        PropertyKey static_key; /* or KEY_NONE */
        uint64_t serial;        /* of a callee's profile */
    };
} LinkFact;

enum { MAX_FACTS = 96 };

typedef struct LinkGuard {
    GuardKind kind;
    uint8_t ways;          /* alternatives, each with a word and its own details */
    uint16_t word, detail; /* the first of each */
    uint16_t detail_count, fact_count;
    uint32_t first_fact;
    uint32_t argument;
} LinkGuard;

/* ---- Frames: how to make the interpreter's from native code's ---- */

typedef enum __attribute__((packed)) {
    PLACE_REGISTER, /* Site.first_held says which */
    PLACE_SLOT,
    PLACE_HOME, /* at this offset in the outermost frame */
    PLACE_SCRIPT,
    PLACE_CONSTANT,
    /* These were never made. */
    PLACE_CELL,
    PLACE_INTERIOR, /* `offset` bytes into the cell that is the value `owner` */
    PLACE_ARGUMENTS,
} ValuePlace;

enum { MAX_UNMADE_CELLS = 128 };

/* An index into NativeCode.values. 0 is undefined, or for an environment, the callee's own. */
typedef uint16_t ValueId;

typedef struct ValueRecord {
    ValuePlace place;
    Rep rep;
    union {
        ValueId owner;
        uint16_t number; /* of a cell, among those that were never made */
    };
    int32_t offset; /* also a cell's size, and the ArgumentsMode */
    uint64_t bits;  /* a constant, or a cell's header */
    uint32_t first_field, field_count;
} ValueRecord;

/* A store into a cell that was never made. It counts for the sites whose `serial` is greater. */
typedef struct FieldRecord {
    uint16_t offset;
    ValueId value;
    uint32_t serial : 31;
    uint32_t is_narrow : 1; /* 32 bits, which are not a Value */
} FieldRecord;

/* What becomes of a call's result. */
typedef struct Delivery {
    uint16_t result_register;
    uint16_t flags; /* FRAME_CONSTRUCT, FRAME_DISCARD or FRAME_ENTRY */
    uint32_t length;
} Delivery;

#define NO_FRAME UINT32_MAX

typedef struct FrameRecord {
    uint32_t caller; /* or NO_FRAME */
    uint32_t offset; /* from the outermost frame */
    uint32_t size;
    uint32_t pc;
    Delivery delivery;
    uint16_t argument_count;
    bool is_visit;
    ValueId env;
    uint16_t register_count; /* how many are listed, with the extra arguments; the rest are undefined */
    uint32_t first_register; /* in NativeCode.ids */
} FrameRecord;

/* ---- Sites: the places where native code calls out ---- */

typedef enum __attribute__((packed)) {
    SITE_EXIT,
    /* A trap, which resumes if it can. */
    SITE_GUARD,
    SITE_POLL,
    SITE_ALLOCATE,
    SITE_HELP,
    /* After a call that has thrown, or during which the frames were rebuilt. */
    SITE_CALL,
    SITE_NATIVE_CALL,
    SITE_STEP,
} SiteKind;

typedef enum __attribute__((packed)) {
    EXIT_PLANNED, /* the interpreter does this instruction better, and no one is to blame */
    EXIT_UNREACHED,
    EXIT_CHECK,
    EXIT_OVERFLOW,
    EXIT_LINK,
    EXIT_DECLINED,
} ExitReason;

/* The instruction whose feedback led to an assumption. */
typedef struct Blame {
    uint32_t profile_id;
    uint16_t note, revision;
} Blame;

/* A function that native code calls with its frames published. It runs no script. A hole means that it has changed
 * nothing, and that the interpreter is to do the instruction. */
typedef Value Helper(Context *cx, Value a, Value b, Value c);

typedef struct Held {
    ValueId value;
    MachineRegister reg;
} Held;

typedef struct Site {
    SiteKind kind;
    ExitReason reason;
    MachineRegister result; /* or NO_REGISTER */
    uint8_t held_count;
    ValueId operands[2];
    uint32_t first_held;
    uint32_t frame; /* the newest */
    uint32_t serial;
    Blame blame;
    union {
        uint32_t guard;
        uint32_t size; /* to allocate, above the CellKind's 8 bits */
        Helper *helper;
        Delivery delivery;
    };
} Site;

typedef struct NativeCode {
    CodePiece piece;
    Profile *profile;
    Entry *entry;
    uint8_t version;
    uint16_t guard_words, word_count;
    uint32_t extent;     /* how much of the VM stack it may write, from its frame */
    uint32_t exit_limit; /* for one worker */
    /* Link tables that were made for it, those that have left it at least once, and their exits. */
    atomic_uint adopters, leavers, exits;

    VEC(LinkGuard) guards;
    VEC(LinkFact) facts;
    VEC(uint8_t) text;
    VEC(Site) sites;
    VEC(Held) held;
    VEC(FrameRecord) frames;
    VEC(ValueId) ids;
    VEC(ValueRecord) values;
    VEC(FieldRecord) fields;
} NativeCode;

/* A native frame has room for this many arguments beyond its parameters. A call with more is interpreted. */
static inline uint32_t native_extra_room(const Profile *profile) {
    return profile->is_variadic ? MAX_NATIVE_EXTRAS : UNREAD_NATIVE_EXTRAS;
}

/* Gives back the tables' spare room, and returns what they then take. */
size_t native_code_trim(NativeCode *code);
void native_code_free(NativeCode *code);
