/* builder.h: turning bytecode and feedback into a graph, in one forward pass that optimises as it goes.
 *
 * The pass guesses what each loop leaves unchanged. Where a guess proves wrong it notes the truth in a hint and goes
 * on, and the graph is then built again. Rules for the code that builds an instruction:
 *  - It changes the registers only after its last check, since an exit goes back to its start.
 *  - What it adds may be moved out of a loop, as far as its inputs, the memory it reads and `floor` allow. Whatever
 *    relies on a check without taking its value must therefore come after the call that makes or finds that check.
 *  - It makes its checks on what is least likely to change in a loop first. */
#pragma once

#include "jit/build/body.h"
#include "vm/exec/error.h"
#include "vm/object/function.h"

enum { SLOT_CLASSES = 14, ENV_CLASSES = 10 };
/* Guesses get worse with each pass, so that there are few. */
enum { PASS_WITHOUT_TYPES = 3, PASS_WITHOUT_GUESSES = 6, MAX_PASSES = 9 };
enum { FULL_WEIGHT = 256 };

/* Stores to one class of memory leave what was loaded from the others good. */
typedef enum {
    MEMORY_LAYOUT,     /* all that a guard has found: only a call can change it */
    MEMORY_TRANSITION, /* which properties objects lack */
    MEMORY_SLOTS,      /* where an object's are, and how many there is room for */
    MEMORY_BOUNDS,     /* where its elements are, their count, and an array's length */
    MEMORY_ELEMENTS,
    MEMORY_COLLECTIONS,
    MEMORY_FIRST_SLOT,                                   /* a property's value, by its key */
    MEMORY_FIRST_ENV = MEMORY_FIRST_SLOT + SLOT_CLASSES, /* a variable's, by its slot */
    MEMORY_CLASS_COUNT = MEMORY_FIRST_ENV + ENV_CLASSES,
    MEMORY_FIXED,    /* never changes */
    MEMORY_VOLATILE, /* is read each time */
} MemoryClass;

#define VERSION_VOLATILE UINT32_MAX

typedef struct Memory {
    uint32_t versions[MEMORY_CLASS_COUNT];
} Memory;

/* What holds of a value in the blocks that one dominates. */
typedef struct Knowledge {
    struct Knowledge *older;
    Block *block;
    TypeSet type;
    bool is_flat;
    Node *as_int;
    struct Layout *layout;
} Knowledge;

typedef struct OwnKey {
    struct OwnKey *older;
    KeyName key;
    Node *private_name;
    uint16_t slot;
} OwnKey;

/* What is known of an object's shape. More facts may be added to its guard, at no cost in the code. */
typedef struct Layout {
    Node *guard;
    const Fact *base;
    uint32_t layout_version, transition_version;
    bool is_closed; /* it takes no more facts */
    uint8_t fingerprint_count;
    uint32_t fingerprints[MAX_SEEN];
    Node *reservation; /* an IR_ENSURE of room for slots, which may ask for more */
    /* For an object that the graph has made, and knows every key of */
    bool is_complete;
    uint16_t slot_count, capacity;
    OwnKey *keys;
} Layout;

/* A block that has been made but not entered, or has been left open. */
typedef struct Path {
    Block *block;
    Memory memory;
} Path;

typedef struct Edge {
    struct Edge *next;
    Path path;
    Node *values[];
} Edge;

/* Paths that are to meet, each with `width` values. */
typedef struct Join {
    Edge *first, *last;
    uint32_t width, count;
    bool is_cold;
} Join;

typedef struct RegisterHint {
    Rep rep;
    bool is_speculated; /* a tagged value is to be checked on the way in */
    bool needs_phi;
    TypeSet type;
} RegisterHint;

typedef struct Hint {
    struct Hint *next;
    uint32_t key, width;
    uint32_t changed_classes;
    bool arguments_escape;
    RegisterHint registers[];
} Hint;

typedef struct OpenLoop {
    Loop loop;
    const Activation *activation;
    uint32_t pc;
    Hint *hint;
    State *entry_state;
    uint32_t first_version;
    bool may_speculate;
    Memory memory;
    Node **values; /* at its head */
    Join back;
} OpenLoop;

/* What lasts from one building of the graph to the next. */
typedef struct Plan {
    Graph *graph; /* for its memory */
    Body *bodies;
    Hint *hints;
    uint32_t entry_pc;
    bool is_last_version; /* code that has never run is compiled too */
} Plan;

typedef struct Builder {
    Graph *graph;
    Plan *plan;
    unsigned pass;
    bool must_rebuild;

    Block *block; /* NULL where control cannot reach. What is built there is simply left out. */
    OpenLoop *loop;
    Memory memory;
    uint32_t version_count;
    uint32_t floor; /* the index of the block above which nothing of this instruction may be moved */
    Node **table;
    uint32_t table_mask;
    uint32_t last_trap; /* the serial of the newest node that may collect */
    uint32_t inlined_length;
    uint32_t weight; /* how often this activation runs for each run of the outermost, in 256ths */

    Activation *activation;
    Node **registers; /* as in a State; NULL for undefined */
    uint32_t pc, first_serial;
    const uint16_t *instruction;
    const Note *note;
    Blame blame;
    State *state; /* before this instruction, once it has been needed */
} Builder;

#define OPERAND(b, index) ((b)->instruction[index])

/* ---- build.c ---- */

/* Builds the whole graph. Returns false if that has to be done again. */
bool build_graph(Graph *graph, Plan *plan, Body *body, unsigned pass);
/* Builds the activation, whose registers are set, and leaves its returns in Activation.returns. */
void build_activation(Builder *b, uint32_t start_pc);
Hint *build_hint(Builder *b, uint32_t key, uint32_t width);
/* NULL if there is no such function now. */
Body *build_body_of(Builder *b, uint32_t profile_id);

Node *build_read(Builder *b, uint32_t reg);
/* The same, but an arguments object that was never made is given as it is, and must not be used as a value. */
Node *build_peek(Builder *b, uint32_t reg);
void build_escape_arguments(Builder *b);
static inline Node *build_operand(Builder *b, uint32_t index) { return build_read(b, OPERAND(b, index)); }
static inline void build_result(Builder *b, Node *value) {
    if (b->block) b->registers[OPERAND(b, 1)] = value;
}
static inline Node **build_env(Builder *b) { return &b->registers[b->activation->width - 1]; }

State *build_state_before(Builder *b);
/* For while the instruction's call is under way. */
State *build_state_during(Builder *b, Delivery delivery);
void build_exit(Builder *b, ExitReason reason);
/* Control goes on at `pc`, from a path or from the current block. */
void build_goto(Builder *b, Path path, uint32_t pc);
static inline bool build_is_cautious(const Builder *b, Caution caution) { return b->note->caution >= caution; }
static inline TypeSet build_seen(const Builder *b, uint32_t index) {
    return build_is_cautious(b, CAUTION_DYNAMIC) ? TYPE_NONE : b->note->types[index];
}
/* NULL if nothing was seen. */
const Record *build_record(const Builder *b, uint16_t index);

/* ---- nodes.c ---- */

#define INPUTS(...) (Node *const[]){__VA_ARGS__}, COUNT_OF(((Node *const[]){__VA_ARGS__}))

/* Adds a node like `form`, or finds one that is the same. */
Node *ir_add(Builder *b, const Node *form, Node *const *inputs, size_t count);
/* Makes later additions of `form` give `value`. */
void ir_remember(Builder *b, const Node *form, Node *const *inputs, size_t count, Node *value);
/* One that is in no block. */
Node *ir_new(Builder *b, const Node *form, Node *const *inputs, size_t count);
void ir_append(Block *block, Node *node);
void ir_escape(Node *value);
Exit *ir_exit(Builder *b, State *state, ExitReason reason);

Node *ir_bits(Builder *b, Rep rep, int64_t bits);
Node *ir_value(Builder *b, Value value);
Node *ir_double(Builder *b, double number);
static inline Node *ir_int(Builder *b, int32_t number) { return ir_bits(b, REP_INT32, (uint32_t)number); }
static inline Node *ir_address(Builder *b, const void *address) {
    return ir_bits(b, REP_WORD, (int64_t)(uintptr_t)address);
}
static inline int32_t node_int(const Node *node) { return (int32_t)node->constant; }
Node *ir_pinned(Builder *b, Gpr reg);
Node *ir_home(Builder *b, Gpr base, int32_t offset, TypeSet type);
/* Folds constants. */
Node *ir_integer(Builder *b, IrOp op, Rep rep, Node *left, Node *right);
Node *ir_unary(Builder *b, IrOp op, Rep rep, Node *input);
Node *ir_select(Builder *b, Condition condition, Node *left, Node *right, Node *if_true, Node *if_false);
Node *ir_call_leaf(Builder *b, AnyFunction *function, Rep rep, MemoryClass memory, Node *const *inputs, size_t count);

static inline void ir_rely_on(Builder *b, const Block *block) { b->floor = MAX(b->floor, block->index); }
/* For what reads the callee's script, environment or home, whose layout only the bytecode vouches for. */
static inline void ir_rely_on_callee(Builder *b) { b->floor = MAX(b->floor, b->activation->floor); }
Knowledge *ir_learn(Builder *b, Node *value, Block *block, TypeSet type);
/* The next of a value's that holds here, or NULL. Start with value->knowledge. */
Knowledge *ir_knowledge(const Builder *b, Knowledge *from);
TypeSet ir_type(Builder *b, Node *value);
static inline bool ir_is(Builder *b, Node *value, TypeSet types) { return types_within(ir_type(b, value), types); }
/* What it is likely to be, given what has been seen. */
TypeSet ir_expect(Builder *b, Node *value, TypeSet seen);

/* ---- blocks.c and loops.c ---- */

Block *block_new(Builder *b, Block *dominator);
void path_enter(Builder *b, Path path);
/* Leaves the current block open, for a join. */
Path path_leave(Builder *b);
/* Ends the current block with `end`, and gives a path to each successor. */
void block_end(Builder *b, Node *end, Path *successors, uint32_t count);

/* To add to the end of a path's block, which is placed if need be. */
void path_reopen(Builder *b, Path path);
void block_jump(Builder *b, Block *target);
Node *phi_new(Builder *b, Block *block, Rep rep, TypeSet type, uint32_t input_count);
/* The cheapest way to hold it here, and holding it so. */
Rep build_natural_rep(Builder *b, Node *value);
Node *build_as(Builder *b, Node *value, Rep rep);

void join_add(Builder *b, Join *join, Path path, Node *const *values);
static inline void join_value(Builder *b, Join *join, Node *value) {
    if (b->block) join_add(b, join, path_leave(b), &value);
}
/* Enters the block where the paths meet, if there are any. */
void join_finish(Builder *b, Join *join, Node **values);
static inline Node *join_result(Builder *b, Join *join) {
    Node *value = ir_value(b, VALUE_UNDEFINED);
    join_finish(b, join, &value);
    return value;
}

/* At the current instruction. `changing` is the live registers that it may assign. */
OpenLoop *build_loop_head(Builder *b, const uint64_t *changing, bool changes_env);
void build_loop_end(Builder *b, OpenLoop *loop);

/* ---- questions.c ---- */

typedef struct Question {
    Node form;
    Node *a, *b;
    Maybe answer; /* MAYBE_FAILED unless it is known */
} Question;

Question ask_integers(Builder *b, Condition condition, Node *left, Node *right);
Question ask_doubles(DoubleCondition condition, Node *left, Node *right);
Question ask_type(Builder *b, Node *value, TypeSet types);
Question ask_truthy(Builder *b, Node *value, TypeSet seen);
Question ask_equal(Builder *b, Node *left, Node *right);
Question question_not(Question question);

Node *build_answer(Builder *b, Question question);
void build_check(Builder *b, Question question, ExitReason reason);
static inline void build_check_type(Builder *b, Node *value, TypeSet types) {
    build_check(b, ask_type(b, value, types), EXIT_CHECK);
}
/* Goes on where it holds, and returns the other path. Either block may be NULL. */
Path build_if(Builder *b, Question question);
Node *build_ensure(Builder *b, Question question, Helper *helper, Node *first, Node *second);
/* For an instruction that jumps if it holds. */
void build_jump_if(Builder *b, Question question);

/* ---- memory.c ---- */

typedef struct Place {
    Node *base, *index;
    Node *owner; /* what keeps the memory, or what is in it, alive */
    int32_t offset;
    uint8_t shift;
    AsmWidth width;
    AccessKind kind;
    MemoryClass memory;
} Place;

#define WIDTH_OF(Struct, member) ((AsmWidth)__builtin_ctz(sizeof(__typeof__(((Struct *)0)->member))))
#define FIELD(node, Struct, member, memory_class) \
    ((Place){.base = (node),                      \
             .offset = offsetof(Struct, member),  \
             .width = WIDTH_OF(Struct, member),   \
             .memory = (memory_class)})

static inline Place place_of_value(Node *base, int32_t offset, MemoryClass memory) {
    return (Place){.base = base, .offset = offset, .width = W64, .memory = memory};
}

void memory_change(Builder *b, MemoryClass memory);
void memory_change_all(Builder *b);
/* A load of less than 64 bits gives an int32. */
Node *build_load(Builder *b, Place place);
Node *build_load_value(Builder *b, Place place, TypeSet type);
/* Takes no barrier. */
void build_store(Builder *b, Place place, Node *value);
void build_store_value(Builder *b, Place place, Node *cell, Node *value);
/* Says that a load would give `value`. */
void build_assume(Builder *b, Place place, Node *value);
Question ask_memory(Builder *b, Place place, Condition condition, Node *value);

/* Nothing that can trap may come between this and the stores that make the cell sound. */
Node *build_allocate(Builder *b, Cell header, size_t size, TypeSet type);
Node *build_interior(Builder *b, Node *cell, int32_t offset);

/* ---- guards.c ---- */

Guard *guard_new(Builder *b, GuardKind kind, uint32_t ways, uint32_t argument);
/* Adds it, or finds it. */
const Fact *guard_add_fact(Builder *b, Guard *guard, Fact fact);
Node *build_guard(Builder *b, Guard *guard, Node *subject, Node *second);
/* The word of a guard without a subject. */
Node *build_linked(Builder *b, GuardKind kind, uint32_t argument, KeyName key);
Node *build_detail(Builder *b, Node *guard, uint32_t index, Rep rep);
void build_check_shortcut(Builder *b, Node *callee, Shortcut shortcut);
void build_check_function(Builder *b, Node *callee, const Body *body);
/* Gives the number of the body that it is a closure of. */
Node *build_check_scripts(Builder *b, Node *callee, Body *const *bodies, uint32_t count);

bool key_name_is(KeyName a, KeyName b);
uint32_t key_name_hash(KeyName key);
static inline MemoryClass memory_of_key(KeyName key) { return MEMORY_FIRST_SLOT + key_name_hash(key) % SLOT_CLASSES; }
static inline KeyName key_name_fixed(PropertyKey key) { return (KeyName){.fixed = key}; }
/* The key of the instruction's cache. */
KeyName build_key(const Builder *b, uint32_t operand);
Node *build_string_constant(Builder *b, const Name *name);

/* ---- numbers.c ---- */

Node *build_tagged(Builder *b, Node *value);
/* The same number as an int32, if that takes no check here; otherwise NULL. */
Node *build_known_int(Builder *b, Node *value);
/* These exit unless it is a number, or an oddball that `seen` includes. */
Node *build_int(Builder *b, Node *value);
Node *build_index(Builder *b, Node *value); /* as build_int(), but -0 gives 0 */
Node *build_double(Builder *b, Node *value, TypeSet seen);
Node *build_truncated(Builder *b, Node *value, TypeSet seen);
/* Whether to treat it as an int32. */
bool build_expects_int(Builder *b, Node *value, TypeSet seen);

/* ---- frames.c ---- */

/* Writes the headers of the frames, and the pc. The caller sets Context.frame, unless it is calling a script. */
void build_publish(Builder *b);
Node *build_frame_address(Builder *b, uint32_t offset);
Place place_in_frame(Builder *b, uint32_t offset, AsmWidth width);
/* `c` and `b` may be NULL. */
Node *build_help(Builder *b, Helper *helper, TypeSet type, Node *first, Node *second, Node *third);
Node *build_realm(Builder *b);
/* Has the instruction done in C, on its frame. */
void build_step(Builder *b);
void build_suspend(Builder *b);

/* ---- The instructions. Each returns false, perhaps after some checks, to have build_step() do it. ---- */

bool build_operator(Builder *b);
bool build_comparison(Builder *b);
bool build_variable(Builder *b);
bool build_property(Builder *b);
bool build_element(Builder *b);
bool build_creation(Builder *b);
bool build_invocation(Builder *b);
bool build_iteration(Builder *b);

/* ---- layouts.c ---- */

/* What all the shapes that may be here were seen to do. */
typedef struct Access {
    Layout *layout;
    uint16_t kinds; /* a bit for each SeenKind */
    bool has_one_slot;
    uint16_t slot;
} Access;

/* Guards the object's shape, or finds that done. `record` has not overflowed, unless the layout is complete. */
Access build_access(Builder *b, Node *object, const Record *record);
/* One of whose keys all are known, and that is still good; or NULL. */
Layout *build_complete_layout(Builder *b, Node *object);
/* The slot of an own property of an object that the graph has made, or SLOT_NOT_FOUND. */
int32_t build_known_slot(Builder *b, Node *object, KeyName key);
const Fact *layout_add_fact(Builder *b, const Layout *layout, FactKind kind, KeyName key, uint32_t slot);
Layout *layout_attach(Builder *b, Node *object, Layout layout);
Place place_of_slot(Builder *b, Node *object, uint32_t slot, MemoryClass memory);
/* Adds the property that `fact` is about. */
void build_transition(Builder *b, Node *object, const Layout *layout, const Fact *fact, Node *private_name,
                      Node *value);
MemoryClass memory_of_private(uint32_t slot);

/* ---- creation.c ---- */

enum { MAX_OWN_ELEMENTS = 15 };

/* An ordinary object with room for `capacity` slots, of which the caller fills those that the shape has. */
Node *build_object(Builder *b, Node *shape, uint32_t capacity);
/* NULL if there are too many. */
Node *build_array(Builder *b, Node *const *values, uint32_t count);

/* ---- elements.c ---- */

Node *build_array_length(Builder *b, Node *array);
/* Of an array that the graph has made and that nothing else has seen; otherwise -1. */
int32_t build_known_length(Builder *b, Node *array);
/* Checks that it is an object, and loads what does not depend on an index while that can still leave a loop. */
void build_prepare_elements(Builder *b, Node *object);
Place place_of_element(Builder *b, Node *object, Node *index);
Node *build_capacity(Builder *b, Node *array);
/* Exits unless there is one. */
Node *build_element_load(Builder *b, Node *object, Node *index);
void build_check_growable(Builder *b, Node *array);
void build_append(Builder *b, Node *array, Node *value);
Node *build_view_length(Builder *b, Node *view);
Node *build_string_length(Builder *b, Node *string);
/* Flattens it, and loads what does not depend on an index. */
void build_prepare_text(Builder *b, Node *string);
/* The string is flat, and the index is in bounds. */
Node *build_code_unit(Builder *b, Node *string, Node *index);
Node *build_unit_string(Builder *b, Node *unit);

/* ---- arguments.c ---- */

bool build_arguments(Builder *b);
bool build_rest(Builder *b);
/* For an arguments object that was never made. */
Node *build_argument_count(Builder *b);
Node *build_argument_at(Builder *b, Node *index);
/* Of an inlined activation. */
Node **build_argument_list(Builder *b);

/* ---- calls.c, inlining.c, shortcuts.c, math.c and visits.c ---- */

typedef struct Call {
    Node *callee, *receiver;
    Node *new_target; /* NULL unless it constructs */
    Node **arguments;
    uint32_t count;
    Delivery delivery;
    bool is_forwarded; /* by call(), apply() or an array method */
} Call;

/* Gives the result, unless control does not come back. */
Node *build_call(Builder *b, Call call);
/* For the result of the instruction, in its first operand. */
Delivery build_delivery(const Builder *b, FrameFlag flags);
/* Each returns NULL, having changed nothing, to have the built-in called. The callee has been checked. */
Node *build_shortcut(Builder *b, Shortcut shortcut, const Call *call);
Node *build_visit(Builder *b, Shortcut shortcut, const Call *call);
Node *build_math(Builder *b, Shortcut shortcut, const Call *call);
/* What `this`, or at 1 and up an argument, is likely to be. */
TypeSet call_expects(Builder *b, const Call *call, uint32_t index);
static inline Node *call_argument(Builder *b, const Call *call, uint32_t index) {
    return index < call->count ? call->arguments[index] : ir_value(b, VALUE_UNDEFINED);
}

bool build_wants_to_inline(Builder *b, Body *body, const Call *call);
/* The callee has been checked. */
Node *build_inlined(Builder *b, Body *body, const Call *call);
/* Makes an inlined activation current, and returns what to give to build_leave_activation(). */
typedef struct Outer {
    Activation *activation;
    Node **registers;
    uint32_t pc, first_serial, weight;
    const uint16_t *instruction;
    const Note *note;
    Blame blame;
    State *state;
} Outer;
Outer build_enter_activation(Builder *b, const Call *call, Body *body, uint32_t register_count);
void build_leave_activation(Builder *b, const Outer *outer);
