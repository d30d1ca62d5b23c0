/* ir.h: the compiler's graph: blocks of nodes in SSA form, close to the machine.
 *
 * Blocks are in one order, in which each follows its dominator and a loop's are together. A branch leads only to blocks
 * that have no other predecessor, so the moves of an edge always have a block to go in. */
#pragma once

#include "base/arena.h"
#include "jit/code.h"
#include "machine/assembler.h"

#include <setjmp.h>

typedef enum {
    IR_IS_PURE = 1 << 0,      /* equal ones are shared, and it may leave a loop in which its inputs do not change */
    IR_IS_NEEDED = 1 << 1,    /* though its value is not */
    IR_EXITS = 1 << 2,        /* it has an Exit */
    IR_IS_REMADE = 1 << 3,    /* it is in no block, and is loaded wherever it is wanted */
    IR_CLOBBERS = 1 << 4,     /* every register */
    IR_OVERWRITES = 1 << 5,   /* its result may take its first input's register, though it exits or has temporaries */
    IR_TAKES_OPERAND = 1 << 6 /* its second input may be a constant or in memory */
} IrFlag;

#define IR_CHECKS (IR_IS_PURE | IR_IS_NEEDED | IR_EXITS)
#define IR_BINARY (IR_IS_PURE | IR_TAKES_OPERAND)

/* clang-format off */
/* name, flags, meaning. Inputs are a, b, c and d; k is Node.constant. */
#define IR_OPS(X)                                                                                                      \
    X(CONSTANT,       IR_IS_PURE | IR_IS_REMADE, "the bits k")                                                         \
    X(HOME,           IR_IS_PURE | IR_IS_REMADE, "the pinned register `variant` + k, or the fixed word there")       \
    X(PINNED,         IR_IS_PURE | IR_IS_REMADE, "the register `variant`")                                             \
    X(ARGUMENTS,      IR_IS_REMADE, "an arguments object of the mode `variant` that only exits need")                  \
    X(PHI,            0, "one input for each predecessor")                                                             \
    /* Integers, of the width of their Rep */                                                                          \
    X(ADD, IR_BINARY, "") X(SUB, IR_BINARY, "") X(MUL, IR_BINARY, "") X(AND, IR_BINARY, "") X(OR, IR_BINARY, "")        \
    X(XOR, IR_BINARY, "") X(SHL, IR_BINARY, "") X(SAR, IR_BINARY, "") X(SHR, IR_BINARY, "")                            \
    X(REM,            IR_BINARY, "the remainder of a by a positive b")                                                 \
    X(CLZ,            IR_IS_PURE, "")                                                                                  \
    X(SELECT,         IR_BINARY, "c if the condition holds of a and b, else d")                                        \
    X(ADD_CHECKED,    IR_BINARY | IR_EXITS | IR_OVERWRITES, "")                                                        \
    X(SUB_CHECKED,    IR_BINARY | IR_EXITS | IR_OVERWRITES, "")                                                        \
    X(MUL_CHECKED,    IR_BINARY | IR_EXITS, "also exits for -0, if `variant`")                                         \
    /* Doubles */                                                                                                      \
    X(FADD, IR_IS_PURE, "") X(FSUB, IR_IS_PURE, "") X(FMUL, IR_IS_PURE, "") X(FDIV, IR_IS_PURE, "")                     \
    X(FNEG, IR_IS_PURE, "") X(FABS, IR_IS_PURE, "") X(FSQRT, IR_IS_PURE, "")                                           \
    X(FROUND,         IR_IS_PURE, "to a whole number, by the AsmRounding `variant`")                                   \
    X(FSINGLE,        IR_IS_PURE, "to float32 and back")                                                               \
    X(PURIFY,         IR_IS_PURE, "a, with any NaN made the usual one")                                                \
    /* Conversions */                                                                                                  \
    X(BOX_INT, IR_IS_PURE, "") X(BOX_DOUBLE, IR_IS_PURE, "")                                                           \
    X(INT_TO_DOUBLE, IR_IS_PURE, "") X(UINT_TO_DOUBLE, IR_IS_PURE, "")                                                 \
    X(TRUNCATE,       IR_IS_PURE, "ToInt32 of a double")                                                               \
    X(DOUBLE_TO_INT,  IR_IS_PURE | IR_EXITS, "exits unless it is an int32; -0 gives 0 unless `variant`")               \
    X(UNBOX_INT,      IR_CHECKS | IR_OVERWRITES, "exits unless it is a number that is an int32")                       \
    X(UNBOX_NUMBER,   IR_CHECKS, "")                                                                                   \
    X(UNBOX_TRUNCATED,IR_CHECKS | IR_OVERWRITES, "ToInt32 of a number")                                                \
    /* Questions */                                                                                                    \
    X(ANSWER,         IR_BINARY, "true or false")                                                                      \
    X(CHECK,          IR_CHECKS | IR_TAKES_OPERAND, "exits unless it holds")                                           \
    X(ENSURE,         IR_IS_NEEDED | IR_EXITS | IR_TAKES_OPERAND, "unless it holds, traps to `helper` with c and d")    \
    /* Memory */                                                                                                       \
    X(LOAD,           IR_IS_PURE, "from a + k, plus b << shift if there is a b")                                       \
    X(STORE,          IR_IS_NEEDED | IR_TAKES_OPERAND, "b at a + k, plus c << shift if there is a c")                  \
    X(CODE_UNIT,      IR_IS_PURE, "at the index b in the text a of the string c")                                      \
    X(INTERIOR,       IR_IS_PURE, "a + k")                                                                             \
    X(BARRIER,        IR_IS_NEEDED, "b has been stored in a")                                                          \
    X(ALLOCATE,       IR_IS_NEEDED | IR_EXITS, "a zeroed cell with the header k")                                      \
    X(GUARD,          IR_CHECKS, "gives its word, its way's details, or with GUARD_SCRIPT its way's number")           \
    X(DETAIL,         IR_IS_PURE, "the detail k of the guard a")                                                       \
    X(LOOK_UP,        IR_IS_NEEDED | IR_EXITS, "the data property b of a, by the worker's table")                      \
    X(INHERITS,       IR_IS_PURE | IR_EXITS, "whether the object b is among the prototypes of the value a")            \
    /* Calls */                                                                                                        \
    X(POLL,           IR_IS_NEEDED | IR_EXITS, "")                                                                     \
    X(CALL_LEAF,      IR_IS_PURE, "a C function that neither allocates nor fails")                                     \
    X(CALL_HELPER,    IR_IS_NEEDED | IR_EXITS, "`helper`")                                                             \
    X(CALL,           IR_IS_NEEDED | IR_EXITS | IR_CLOBBERS, "with the frame at k, as the CallKind `variant` says")    \
    /* The ends of blocks */                                                                                           \
    X(JUMP,           IR_IS_NEEDED, "")                                                                                \
    X(BRANCH,         IR_IS_NEEDED | IR_TAKES_OPERAND, "to the first successor if it holds")                           \
    X(SWITCH,         IR_IS_NEEDED, "to successor number a, which is in range")                                        \
    X(RETURN,         IR_IS_NEEDED, "")                                                                                \
    X(EXIT,           IR_IS_NEEDED | IR_EXITS, "")

#define IR_OP_ENUM(name, flags, meaning) IR_##name,
typedef enum __attribute__((packed)) { IR_OPS(IR_OP_ENUM) IR_OP_COUNT } IrOp;
/* clang-format on */

extern const uint8_t ir_op_flags[IR_OP_COUNT];

/* The `variant` of a question. */
typedef enum __attribute__((packed)) {
    ASK_INTEGERS, /* a Condition, of a or of the memory at a + k, and b */
    ASK_DOUBLES,
    ASK_TYPE,   /* whether a is of the types `wanted` */
    ASK_TRUTHY, /* it is likely to be of the types `wanted` */
    ASK_EQUAL,  /* a === b. It exits if that would take long. */
} AskKind;

/* The `variant` of IR_LOAD and IR_STORE. */
typedef enum { ACCESS_UNSIGNED, ACCESS_SIGNED, ACCESS_FLOATING } AccessKind;

typedef enum {
    CALL_ANYTHING, /* a is the callee */
    CALL_NATIVE,   /* a is a NativeCall, for the frame's b arguments */
    CALL_GENERAL,  /* `function` takes the context and the frame, and makes the whole call */
    CALL_STEP,     /* `function` takes the same, and does the frame's instruction */
} CallKind;

typedef struct Node Node;
typedef struct Block Block;
typedef struct Activation Activation;
typedef void AnyFunction(void);

/* The interpreter's frame, at one instruction. */
typedef struct State {
    Activation *activation;
    uint32_t pc;
    uint32_t serial; /* the nodes before this one have run */
    uint32_t record; /* 1 + its FrameRecord, once it has one */
    uint32_t count;
    Node *values[]; /* its registers, and then its environment. NULL where it is not needed. */
} State;

/* A function as it runs in the graph: the outermost, or one that is inlined. */
struct Activation {
    State *caller;
    struct Body *body; /* NULL for an array method */
    uint32_t offset, size;
    uint32_t width; /* of its states */
    uint32_t argument_count;
    Delivery delivery;

    /* For the builder */
    uint32_t key, depth, first_block;
    uint32_t floor; /* the block from which the callee is known to be this function */
    Node *callee, *receiver, *script, *closure_env;
    struct Publication *publications;
    struct Join **joins; /* by instruction */
    struct Join *returns;
};

typedef struct Exit {
    State *state;
    Blame blame;
    ExitReason reason;
    Delivery delivery; /* of a call */
} Exit;

/* A key: one or the other. */
typedef struct KeyName {
    const Name *name;
    PropertyKey fixed;
} KeyName;

typedef struct Fact {
    struct Fact *next;
    FactKind kind;
    uint16_t slot, detail, number;
    const struct Fact *base;
    KeyName key;
    uint64_t serial;
} Fact;

typedef struct Guard {
    struct Guard *next;
    GuardKind kind;
    uint8_t ways;
    uint16_t detail_count, fact_count;
    uint32_t argument;
    Fact *first, *last;
    uint32_t record; /* 1 + its LinkGuard, once it has one */
} Guard;

typedef struct Field {
    struct Field *older;
    Node *value;
    uint32_t serial;
    uint16_t offset;
    AsmWidth width;
} Field;

/* What is known of a cell that the graph allocates. If it never escapes it is never made, unless by an exit. */
typedef struct Fresh {
    Node *node;
    Field *fields;
    const FunctionCode *function; /* if it is a closure */
    uint16_t size;
    bool has_escaped;
    uint32_t visited;
} Fresh;

typedef struct Placement {
    Node *value;
    MachineRegister reg;
} Placement;

typedef struct Use {
    struct Use *next;
    uint32_t position;
} Use;

enum { MAX_TEMPORARIES = 2 };

struct Node {
    /* Two pure nodes are the same if these and their inputs are. */
    IrOp op;
    Rep rep;
    uint8_t variant, condition, width, shift;
    bool is_in_memory, is_negated;
    TypeSet wanted;
    uint32_t memory; /* the version of what it reads, or 0 if that never changes */
    int64_t constant;
    union {
        Guard *guard;
        Helper *helper;
        AnyFunction *function;
    };

    TypeSet type;     /* of its value, if that is tagged */
    TypeSet known[2]; /* of its first two inputs, where it stands */
    uint16_t input_count;
    bool is_unboxed; /* it is used as a number */
    bool is_live;
    uint32_t serial;
    Node **inputs;
    Node *owner; /* is kept alive until here */
    Exit *exit;
    Block *block;
    Node *next;
    Fresh *fresh;      /* of an IR_ALLOCATE */
    Fresh *belongs_to; /* it goes if that cell is never made */

    /* For the builder */
    Node *same_bucket, *replacement;
    struct Knowledge *knowledge;

    /* From the register allocator */
    uint32_t position, last_use, slot;
    Use *uses, *newest_use; /* that want a register */
    Node *feeds;            /* a phi */
    struct Loop *noted_by;
    bool needs_slot, has_preference;
    MachineRegister reg, current, preferred, temporaries[MAX_TEMPORARIES], float_temporary;
    MachineRegister *locations; /* of the inputs; NO_REGISTER for one that is read from where it lies */
    uint8_t reload_count, held_count;
    Placement *reloads; /* before it */
    Placement *held;    /* all that is in registers, if it exits or calls */
    ValueId id;
};

typedef struct Loop {
    struct Loop *outer;
    Block *preheader, *header, *last;

    /* For the register allocator */
    uint32_t start, end;
    bool has_calls;
    struct NodeList *used; /* values from outside that it wants in registers */
} Loop;

typedef struct NodeList {
    struct NodeList *next;
    Node *node;
} NodeList;

/* What each register holds. */
typedef struct Holdings {
    Node *values[MACHINE_REGISTER_COUNT];
} Holdings;

struct Block {
    Block *next;
    uint32_t index; /* in the order, from 1; 0 until it is placed */
    uint32_t depth; /* in the tree of dominators */
    Block *dominator, *far_dominator;
    Loop *loop;
    bool is_cold;
    Node *phis, *first, *last, *end;
    uint32_t predecessor_count, successor_count;
    Block **predecessors, **successors;

    /* From the register allocator */
    uint32_t start;
    Holdings *at_start, *at_end; /* the first only if it has several predecessors */
    struct Move *moves;          /* to make before its jump, all at once */
    uint32_t move_count;

    /* For the generator */
    AsmLabel label;
    bool is_skipped; /* it only jumps */
};

/* A register, a slot, or for a source also a node that is remade. */
typedef struct Location {
    MachineRegister reg;
    Node *node; /* if there is no register */
} Location;

typedef struct Move {
    Location to, from;
} Move;

typedef enum {
    OBSTACLE_FUNCTION, /* it will never be compiled */
    OBSTACLE_CAP,      /* the compiler's memory does not fit under this worker's cap */
    OBSTACLE_SHORTAGE, /* the process lacks memory, or room in its budget */
    OBSTACLE_TURN,     /* the worker is to end, or too many others are compiling */
} Obstacle;

/* Why there is no code. */
typedef struct CompilerRefusal {
    Obstacle obstacle;
    const char *why;
    size_t memory; /* for OBSTACLE_CAP: how much the compiler had come to need */
} CompilerRefusal;

/* One run of the compiler. When anything fails, it jumps to `escape`. */
typedef struct Graph {
    Arena arena;
    const Arena *other_arena; /* of the same run */
    jmp_buf escape;
    CompilerRefusal refusal;
    Context *cx; /* only to read its cap, and give other workers their turns */
    Block *first_block, *last_block;
    Guard *guards;
    uint32_t node_count, slot_count;
    uint32_t extent; /* how much of the VM stack it may write, from its frame */
    uint32_t visit_clock;
    bool can_round;
} Graph;

/* For a function that cannot be compiled. */
_Noreturn void graph_give_up(Graph *graph, const char *why);
/* For one that may be, once the process has more to spare. */
_Noreturn void graph_run_short(Graph *graph, const char *why);
/* Zeroed. */
void *graph_alloc(Graph *graph, size_t size);
#define GRAPH_NEW(graph, Type) ((Type *)graph_alloc(graph, sizeof(Type)))
#define GRAPH_ARRAY(graph, Type, count) ((Type *)graph_alloc(graph, sizeof(Type) * (size_t)(count)))
/* For each step of every pass. */
void graph_poll(Graph *graph);

static inline bool node_has(const Node *node, IrFlag flags) { return ir_op_flags[node->op] & flags; }
static inline bool node_is_constant(const Node *node) { return node->op == IR_CONSTANT; }
/* Whether it is a cell that is never made, or is part of making one. */
static inline bool node_is_unmade(const Node *node) { return node->belongs_to && !node->belongs_to->has_escaped; }
static inline bool block_is_loop_header(const Block *block) { return block->loop && block->loop->header == block; }
bool block_dominates(const Block *a, const Block *b);
/* A boxed number is left to the exit to box. */
static inline Node *node_without_box(Node *node) {
    return node->op == IR_BOX_INT || node->op == IR_BOX_DOUBLE ? node->inputs[0] : node;
}

typedef struct NodeVisitor {
    void (*visit)(struct NodeVisitor *self, Node *value);
} NodeVisitor;

/* Reports each value that the exit reads from a register or a slot, some more than once. */
void exit_visit_values(Graph *graph, const Exit *exit, NodeVisitor *visitor);
/* Whether a later store that an exit at `serial` also sees has overwritten the field. */
bool field_is_hidden(const Fresh *fresh, const Field *field, uint32_t serial);
