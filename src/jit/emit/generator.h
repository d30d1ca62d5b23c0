/* generator.h: turning a graph whose values have places into machine code and its tables. */
#pragma once

#include "jit/ir.h"
#include "jit/run/thunks.h"

typedef struct Generator Generator;
typedef struct Stub Stub;

/* Code for the less usual case, which is written after everything else. */
struct Stub {
    Stub *next;
    void (*write)(Generator *g, const Stub *stub);
    const Node *node;
    AsmLabel start;
    AsmLabel back, other; /* where it may go on */
    uint32_t site;
};

struct Generator {
    Graph *graph;
    Assembler *as;
    const Thunks *thunks;
    NativeCode *code;
    Stub *stubs, *last_stub;
    const Node *exiting; /* the node that `exit_label` is for */
    AsmLabel exit_label;
    uint16_t unmade_count;
};

/* ---- generate.c ---- */

/* Fills all of `code` that does not say whose it is. */
void generate_code(Graph *graph, Assembler *as, NativeCode *code, const Thunks *thunks);
Stub *gen_defer(Generator *g, const Node *node, void (*write)(Generator *g, const Stub *stub));
/* Where to jump to take the node's exit. */
AsmLabel gen_exit(Generator *g, const Node *node);
/* Where to jump to trap at `site` and go on at `back`. */
AsmLabel gen_trap(Generator *g, uint32_t site, AsmLabel back);
void gen_trap_here(Generator *g, uint32_t site);
/* Leaves its result at MACHINE_OPERAND_A. `second` may be GPR_NONE. */
void gen_quick_call(Generator *g, QuickCall call, Gpr first, Gpr second);
AsmLabel gen_label_here(Generator *g);

static inline Gpr gen_input(const Node *node, uint32_t index) { return (Gpr)node->locations[index]; }
static inline Fpr gen_fpr(MachineRegister reg) { return (Fpr)(reg - FIRST_FPR); }
static inline Fpr gen_float_input(const Node *node, uint32_t index) { return gen_fpr(node->locations[index]); }
static inline Gpr gen_temporary(const Node *node, uint32_t index) { return (Gpr)node->temporaries[index]; }
static inline AsmOperand gen_context_field(size_t offset) { return asm_at(PINNED_CONTEXT, (int32_t)offset); }
#define INT_TAG gen_context_field(offsetof(Context, int_tag))
#define TAG_MASK gen_context_field(offsetof(Context, tag_mask))
static inline AsmOperand gen_value(Value value) { return asm_imm((int64_t)value.bits); }
static inline Address gen_machine(int32_t offset) { return address_at(GPR_FRAME, offset); }

/* ---- moves.c ---- */

AsmOperand gen_operand(const Node *node, uint32_t index);
void gen_move(Generator *g, Location to, Location from);
void gen_moves(Generator *g, const Move *moves, uint32_t count);
bool move_is_needed(Move move);

/* ---- tables.c ---- */

/* Numbers the words of the link table. */
void gen_lay_out_links(Generator *g);
const LinkGuard *gen_link_guard(const Generator *g, const Guard *guard);
/* The caller fills in the rest through the pointer, which is good until the next one is made. */
Site *gen_site(Generator *g, const Node *node, SiteKind kind, uint32_t *index);
ValueId gen_value_id(Generator *g, Node *value);

/* ---- Each kind of node ---- */

/* Jumps to one label or the other, or falls through if that is `next`. */
void gen_question(Generator *g, const Node *node, AsmLabel yes, AsmLabel no, AsmLabel next);
void gen_answer(Generator *g, const Node *node);
/* Each returns false if the node is not one of its own. */
bool gen_arithmetic(Generator *g, const Node *node);
bool gen_memory(Generator *g, const Node *node);
bool gen_call(Generator *g, const Node *node);
void gen_prologue(Generator *g);
