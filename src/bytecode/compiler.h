/* compiler.h: the state and the helpers that the files of the bytecode compiler share.
 *
 * Registers are allocated as a stack, variables and temporaries alike, so one number says which are live. A register at
 * or above `variable_top` is scratch: an expression may build its result there in several steps. Any other destination
 * may be a variable that the expression reads or that a handler will, and only its last instruction may write it. */
#pragma once

#include "bytecode/format.h"
#include "syntax/ast.h"

typedef uint32_t Reg;
typedef uint32_t Label;
#define NO_REG UINT32_MAX
#define NO_LABEL UINT32_MAX

/* Where a name's value is. */
typedef struct Place {
    enum { PLACE_REGISTER, PLACE_ENV, PLACE_GLOBAL, PLACE_DYNAMIC } where;
    BindingKind kind;
    uint32_t index, depth;
    bool needs_check; /* it may be uninitialised */
} Place;

typedef struct SharedCache {
    struct SharedCache *next;
    const void *base; /* identifies the variable that it reaches through */
    uint32_t index;
    Opcode opcode;
} SharedCache;

/* What the compiler has worked out about a Word. Indices are stored plus one. */
typedef struct WordUse {
    uint32_t name, constant;
    SharedCache *caches;
    const Name *unit_name;
    Place outer_place; /* as a free name, with its depth from the function's closure */
    bool has_outer_place;
} WordUse;

typedef struct ConstantDraft {
    ConstantKind kind;
    uint32_t count;
    uint32_t first; /* an index into `names`, or into `parts` */
} ConstantDraft;

typedef struct LabelDraft {
    uint32_t pc;
    bool is_used;
} LabelDraft;

typedef struct Fixup {
    uint32_t operand_pc, instruction_pc;
    Label label;
} Fixup;

/* A break, a continue or a return. */
typedef struct Destination {
    const Node *statement; /* NULL for a return */
    bool is_continue;
} Destination;

typedef struct Exit {
    struct Exit *next;
    Destination destination;
    Label label;
} Exit;

/* Either a place that jumps go to, or code that must run when they pass. The exits through a cleanup go to stubs after
 * the range that it protects, so that no handler inside that range sees what the cleanup throws. */
typedef struct Control {
    struct Control *outer;
    uint32_t env_depth;
    bool is_cleanup;
    /* A target */
    Destination destination;
    Label label;
    /* A cleanup */
    Exit *exits;
    uint32_t start_pc;
    Reg value; /* what is being returned or thrown */
    Reg token; /* of a finally block: how it was entered */
} Control;

typedef struct Compiler {
    Session *session;
    const FunctionCode *target;
    Function *function;
    bool is_strict; /* here, which in a class may be more than the function is */

    STACK(uint16_t) bytecode;
    STACK(LabelDraft) labels;
    STACK(Fixup) fixups;
    bool is_reachable;
    bool has_closing_stop; /* some return has a breakpoint at the closing brace */
    uint32_t main_pc;

    Reg next_register, variable_top, register_count;
    STACK(uint32_t) live_pcs;
    STACK(uint16_t) live_counts;

    Position position, written_position; /* of the next instruction, and the last in the table */
    uint32_t position_count, last_breakpoint;
    STACK(uint8_t) positions;
    STACK(PositionCheckpoint) checkpoints;

    STACK(Word *) names;
    STACK(ConstantDraft) constants;
    STACK(uint32_t) parts;
    STACK(uint32_t) cache_keys;
    STACK(Scope) scopes;
    STACK(Binding) bindings;       /* those of each scope in turn */
    STACK(uint32_t) binding_names; /* for each, an index into `names` */
    STACK(Handler) handlers;
    STACK(Declaration) declarations;
    STACK(uint16_t) parameter_slots;
    ClosureSite *sites;

    uint32_t scope, env_depth;
    Control *control;
    Reg completion; /* of a script or an eval; otherwise NO_REG */
    Reg disposer;
    Label chain_exit;
    STACK(const Node *) spine; /* the operators of the left-leaning chains being compiled */
    /* NULL, or an operand that compile_links() has compiled ahead of the node that is about to ask for it */
    const Node *finished_link;
    Reg finished_register;
} Compiler;

/* emit.c */

NORETURN void compiler_fail_too_large(Compiler *c, const char *message);

/* An operand is a label for a J, and a count for an L or a T, whose items the caller adds next. */
#define EMIT(c, name, ...) emit(c, OP_##name, (const uint32_t[MAX_OPERANDS]){__VA_ARGS__})
#define EMIT_BARE(c, name) EMIT(c, name, 0)
#define EMIT_OP(c, opcode, ...) emit(c, opcode, (const uint32_t[MAX_OPERANDS]){__VA_ARGS__})
void emit(Compiler *c, Opcode opcode, const uint32_t *operands);
void emit_registers(Compiler *c, const Reg *registers, uint32_t count);
void emit_jump_table(Compiler *c, uint32_t instruction_pc, const Label *labels, uint32_t count);
void emit_move(Compiler *c, Reg to, Reg from);
void emit_number(Compiler *c, Reg dst, double number);
void emit_string(Compiler *c, Reg dst, Word *word);
/* Nothing, if nothing can reach it. */
void emit_jump(Compiler *c, Label label);
/* Before an instruction that acts differently in strict code. */
void emit_strictness(Compiler *c);
static inline uint32_t current_pc(const Compiler *c) { return c->bytecode.count; }

Label label_new(Compiler *c);
void label_bind(Compiler *c, Label label);
/* Binds a label that later code, or a handler, goes back to. */
Label label_here(Compiler *c);

Reg register_new(Compiler *c);
static inline Reg scratch_hint(const Compiler *c, Reg dst) { return dst >= c->variable_top ? dst : NO_REG; }
/* `dst` if it is scratch, and otherwise a new register. */
static inline Reg register_scratch(Compiler *c, Reg dst) {
    return scratch_hint(c, dst) != NO_REG ? dst : register_new(c);
}

/* Where errors from the next instructions are reported, and what text they name. */
void position_set(Compiler *c, uint32_t offset);
void position_set_subject(Compiler *c, uint32_t offset, const Node *subject);

typedef enum { MARK_NONE, MARK_ENTRY, MARK_BREAKPOINT, MARK_STEP } Mark;
/* Tells the debugger about the next instruction, which is a NOP if another mark or a label comes first. */
void position_mark(Compiler *c, uint32_t offset, Mark mark);
/* A step at the part of the expression that is evaluated first. */
void position_mark_expression(Compiler *c, const Node *node);
/* A breakpoint on the call or return that is emitted next. If that has a mark, this is its second stop, and no NOP.
 * There is none at the place of the last breakpoint. */
void position_mark_if_free(Compiler *c, uint32_t offset);

WordUse *word_use(Session *session, Word *word);
uint32_t name_index(Compiler *c, Word *word);
uint32_t constant_string(Compiler *c, Word *word);
uint32_t constant_bigint(Compiler *c, Word *digits);
/* `words` may hold NULLs. */
uint32_t constant_compound(Compiler *c, ConstantKind kind, Word *const *words, uint32_t count);
uint32_t cache_new(Compiler *c, uint32_t key);
uint32_t cache_named(Compiler *c, const char *key);
/* `object` is what the instruction reads from, or NULL for a global. */
uint32_t cache_shared(Compiler *c, Opcode opcode, Word *key, const Node *object);
bool word_is_array_index(const Word *word);
bool node_is_int32(const Node *node, int32_t *value);

/* pack.c */

/* One block from mem_alloc(). */
Code *compiler_pack(Compiler *c, size_t *size);
/* The bytes that name_store() needs after the Name itself. */
size_t name_storage_size(const Unit *unit, Chars text);
void name_store(Name *name, const Unit *unit, Chars text, void *storage);

/* compile_scope.c */

typedef struct OpenBlock {
    const Block *block;
    uint32_t outer_scope;
    Reg outer_next_register, outer_variable_top, outer_disposer;
    Control disposal;
} OpenBlock;

/* Gives the variables their places. `object` is that of a `with`, or NO_REG. */
void block_allocate(Compiler *c, OpenBlock *open, Block *block, Reg object);
/* Creates the block's functions and, if it has `using`, starts its disposer. */
void block_instantiate(Compiler *c, OpenBlock *open);
/* Both of the above. `block` may be NULL. */
void block_enter(Compiler *c, OpenBlock *open, Block *block);
void block_leave(Compiler *c, OpenBlock *open);
/* Leaves a block that was only allocated. */
void block_release(Compiler *c, OpenBlock *open);
/* Fills the slots of the current scope, which is that of `block`, if it `keeps_registers`. */
void block_keep_registers(Compiler *c, const Block *block);
bool block_has_env(const Block *block);
void closure_note_site(Compiler *c, const Outline *outline, uint32_t offset);
void emit_closure(Compiler *c, Reg dst, const Outline *outline);

Place place_of(Compiler *c, const Node *identifier);
Place place_of_variable(const Compiler *c, const Variable *variable);
static inline bool place_is_plain_register(Place place) { return place.where == PLACE_REGISTER && !place.needs_check; }
static inline bool place_is_writable(Place place) {
    return place.kind != BINDING_CONST && place.kind != BINDING_IMPORT && place.kind != BINDING_CALLEE;
}
/* `name` is not needed for a register or a slot that takes no check. */
void place_load(Compiler *c, Place place, Word *name, Reg dst);
/* To a register or a slot, with no check of any kind. */
void place_write(Compiler *c, Place place, Reg value);
/* The variable's own register if its initial value can be built there, and otherwise a new one. */
Reg variable_initial_register(Compiler *c, const Variable *variable);
void variable_initialize(Compiler *c, const Variable *variable, Reg value);

/* compile_expression.c */

void compile_into(Compiler *c, const Node *node, Reg dst);
void compile_effect(Compiler *c, const Node *node);
/* A register that keeps the value while the source up to `limit` runs: a variable's, or else `hint` or a new one. */
Reg compile_operand(Compiler *c, const Node *node, uint32_t limit, Reg hint);
/* For a value that is used at once. */
static inline Reg compile_value(Compiler *c, const Node *node, Reg hint) { return compile_operand(c, node, 0, hint); }
Reg compile_to_new(Compiler *c, const Node *node);
/* dst = left op right, for the operator `op` at `offset`. */
void compile_operation(Compiler *c, TokenKind op, uint32_t offset, Reg dst, Reg left, const Node *right);
Reg compile_typeof_operand(Compiler *c, const Node *node, Reg hint);
bool node_is_undefined(Compiler *c, const Node *node);
/* Pushes the chain of operators like `node` down its left side on `spine`, and returns the operand at the bottom. */
const Node *spine_push(Compiler *c, const Node *node);
/* The jump that skips the right side of a logical operator. */
Opcode short_circuit_jump(TokenKind op);

/* compile_branch.c */

/* Jumps if the node's truthiness is `sense`. */
void compile_branch(Compiler *c, const Node *node, bool sense, Label target);
/* Jumps if `left === right` is `sense`. */
void compile_strict_equality_branch(Compiler *c, Reg left, const Node *right, bool sense, Label target);
bool node_is_typeof_test(const Node *node);

/* compile_access.c */

/* What an assignment has evaluated before its value. */
typedef struct Target {
    const Node *node;
    Place place;
    Reg object, key, receiver;
    bool initializes;
} Target;

Target target_prepare(Compiler *c, const Node *node, uint32_t limit, bool initializes);
/* The register to compute the value in before target_store(), which then may have nothing to do. */
Reg target_value_register(Compiler *c, const Target *target, Reg hint);
void target_store(Compiler *c, const Target *target, Reg value, uint32_t offset);
/* Returns the register of the object, which lasts up to `limit`. `dst` is NO_REG for a new one, returned in `*value`.
 */
Reg compile_member(Compiler *c, const Node *node, Reg *value, uint32_t limit, Reg hint, bool is_callee);
void emit_get_named(Compiler *c, Reg dst, Reg object, Word *key, const Node *object_node, bool is_callee);
/* `dst` may be NO_REG. */
void compile_assignment(Compiler *c, const Node *node, Reg dst);
void compile_update(Compiler *c, const Node *node, Reg dst);
void compile_delete(Compiler *c, const Node *operand, Reg dst);

/* compile_pattern.c */

/* Assigns to a target, a pattern, or either with a default. The last may change `value`. `subject` may be NULL. */
void compile_binding(Compiler *c, const Node *element, Reg value, bool initializes, const Node *subject);
void compile_declaration(Compiler *c, const Node *node);
void emit_add_disposable(Compiler *c, const Node *declaration, Reg value);

/* compile_call.c */

void compile_call(Compiler *c, const Node *node, Reg dst);
void compile_new(Compiler *c, const Node *node, Reg dst);
void compile_super_call(Compiler *c, const Node *node, Reg dst);
void compile_chain(Compiler *c, const Node *node, Reg dst);

/* compile_literal.c */

/* A new array of a list of elements, which is said to be allocated at `offset`. */
void compile_elements(Compiler *c, const Node *first, Reg dst, uint32_t offset);
void compile_object(Compiler *c, const Node *node, Reg dst);
void compile_template(Compiler *c, const Node *node, Reg dst);
void compile_template_object(Compiler *c, const Node *node, Reg dst);
/* `name` is NO_REG, or a computed key for an anonymous class. */
void compile_class(Compiler *c, const Node *node, Reg dst, Reg name);
/* Defines an object literal's property, or a field, on `object`. */
void compile_definition(Compiler *c, const Node *property, Reg object);

/* compile_control.c */

void control_push_target(Compiler *c, Control *control, const Node *statement, bool is_continue);
/* Binds its label. */
void control_pop_target(Compiler *c, Control *control);
void emit_exit(Compiler *c, Destination destination, Reg value);
/* `value` may be NO_REG, for undefined. */
static inline void emit_return(Compiler *c, Reg value) { emit_exit(c, (Destination){0}, value); }
/* After the last code that a function reaches by itself. */
void emit_epilogue(Compiler *c);
/* An exception since `start_pc`, up to `end_pc`, comes here. */
void handler_here(Compiler *c, uint32_t start_pc, uint32_t end_pc, Reg reg, HandlerKind kind);
void cleanup_begin(Compiler *c, Control *cleanup);
/* Ends a cleanup that closes an iterator however else it is left. Code that reaches here goes to `next`. */
void iterator_cleanup_end(Compiler *c, Control *cleanup, Reg iterator, bool is_async, Label next);
void finally_begin(Compiler *c, Control *cleanup);
/* Between the protected code and the block. */
void finally_enter(Compiler *c, Control *cleanup, HandlerKind kind);
void finally_end(Compiler *c, Control *cleanup);
void disposal_end(Compiler *c, Control *cleanup, bool awaits);

/* compile_coroutine.c */

void compile_yield(Compiler *c, const Node *node, Reg dst);
void compile_yield_star(Compiler *c, const Node *node, Reg dst);
/* Three registers. `subject` may be NULL. */
Reg emit_iterator_open(Compiler *c, Reg iterable, IterateMode mode, const Node *subject);
void emit_async_iterator_step(Compiler *c, Reg dst, Reg iterator, Label done);
void emit_async_iterator_close(Compiler *c, Reg iterator);

/* compile_statement.c */

void compile_statements(Compiler *c, const Node *first);
void compile_statement(Compiler *c, const Node *node);

/* compile_function.c */

/* Fills `c` with the code of `function`, the tree of `target`. */
void compile_function(Compiler *c, Session *session, const FunctionCode *target, Function *function);
