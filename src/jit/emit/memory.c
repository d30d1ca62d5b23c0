/* memory.c: the code for loads and stores, the barrier, allocation and guards. */
#include "jit/emit/generator.h"

#include "jit/run/helpers.h"
#include "vm/hooks/native_hooks.h"
#include "vm/interp/cache.h"

static Address address_of(const Node *node, uint32_t index_input) {
    Gpr base = gen_input(node, 0);
    int32_t offset = (int32_t)node->constant;
    return node->input_count > index_input ? address_indexed(base, gen_input(node, index_input), node->shift, offset)
                                           : address_at(base, offset);
}

static void load(Generator *g, const Node *node) {
    Address address = address_of(node, 1);
    if (node->variant == ACCESS_FLOATING)
        (node->width == W64 ? asm_double_load : asm_float_load)(g->as, gen_fpr(node->reg), address);
    else if (node->variant == ACCESS_SIGNED)
        asm_load_signed(g->as, node->width, W32, (Gpr)node->reg, address);
    else
        asm_load(g->as, node->width, (Gpr)node->reg, address);
}

static void store(Generator *g, const Node *node) {
    if (node->variant == ACCESS_FLOATING)
        (node->width == W64 ? asm_double_store : asm_float_store)(g->as, address_of(node, 2), gen_float_input(node, 1));
    else
        asm_store(g->as, node->width, address_of(node, 2), gen_operand(node, 1));
}

static void write_wide_unit(Generator *g, const Stub *stub) {
    const Node *node = stub->node;
    asm_load(g->as, W16, (Gpr)node->reg, address_indexed(gen_input(node, 0), gen_input(node, 1), 1, 0));
    asm_jump(g->as, stub->back);
}

static void code_unit(Generator *g, const Node *node) {
    Stub *wide = gen_defer(g, node, write_wide_unit);
    asm_branch(g->as, W8, IF_ANY_SET, asm_at(gen_input(node, 2), (int32_t)offsetof(Cell, flags) - TAG_STRING),
               asm_imm(STRING_WIDE), wide->start);
    asm_load(g->as, W8, (Gpr)node->reg, address_indexed(gen_input(node, 0), gen_input(node, 1), 0, 0));
    wide->back = gen_label_here(g);
}

/* ---- The collector ---- */

/* A cell that has been marked needs no barrier. */
static void write_barrier(Generator *g, const Stub *stub) {
    Assembler *as = g->as;
    Gpr owner = gen_input(stub->node, 0), value = gen_input(stub->node, 1);
    if (!types_within(stub->node->known[1], TYPE_CELL)) {
        asm_branch(as, W64, IF_ANY_SET, asm_reg(value), INT_TAG, stub->back);
        asm_branch(as, W64, IF_BELOW_EQUAL, asm_reg(value), gen_value(VALUE_LAZY), stub->back);
    }
    Gpr cell = gen_temporary(stub->node, 0);
    asm_and(as, W64, cell, value, asm_imm(-CELL_ALIGNMENT));
    asm_load(as, W8, cell, address_at(cell, offsetof(Cell, gc_state)));
    asm_and(as, W32, cell, cell, gen_context_field(offsetof(Context, heap.marker.live_mask)));
    asm_branch(as, W32, IF_NOT_EQUAL, asm_reg(cell), asm_imm(0), stub->back);
    gen_quick_call(g, QUICK_BARRIER, owner, value);
    asm_jump(as, stub->back);
}

static void barrier_after_store(Generator *g, const Node *node) {
    Stub *armed = gen_defer(g, node, write_barrier);
    asm_branch(g->as, W8, IF_ANY_SET, asm_at(gen_input(node, 0), offsetof(Cell, gc_state)), asm_imm(GC_STATE_ARMED),
               armed->start);
    armed->back = gen_label_here(g);
}

/* As gc_alloc() does. */
static void allocate(Generator *g, const Node *node) {
    Assembler *as = g->as;
    Gpr cell = (Gpr)node->reg, end = gen_temporary(node, 0), granule = gen_temporary(node, 1);
    int32_t size = node->fresh->size, granules = size >> GRANULE_SHIFT;
    AsmLabel placed = asm_new_label(as);
    uint32_t index;
    gen_site(g, node, SITE_ALLOCATE, &index)->size = (uint32_t)size << 8 | (uint8_t)node->constant;
    Address cursor = address_at(PINNED_CONTEXT, offsetof(Context, heap.small.cursor));
    asm_load(as, W64, cell, cursor);
    asm_add(as, W64, end, cell, asm_imm(size));
    asm_branch(as, W64, IF_ABOVE, asm_reg(end), gen_context_field(offsetof(Context, heap.small.limit)),
               gen_trap(g, index, placed));
    asm_store(as, W64, cursor, asm_reg(end));

    Gpr chunk = end;
    asm_and(as, W32, granule, cell, asm_imm(CHUNK_SIZE - 1));
    asm_and(as, W64, chunk, cell, asm_imm(-(int64_t)CHUNK_SIZE));
    asm_shift_right(as, W32, granule, granule, asm_imm(GRANULE_SHIFT));
    ASSERT(granules > 1);
    asm_store(as, W8, address_indexed(chunk, granule, 0, 0), asm_imm(META_START));
    asm_store(as, W8, address_indexed(chunk, granule, 0, granules - 1), asm_imm(META_END));
    asm_bind(as, placed);
    asm_store(as, W64, address_at(cell, 0), asm_imm(node->constant));
}

/* ---- Guards ---- */

static int32_t word_offset(uint32_t word) { return (int32_t)(offsetof(LinkTable, words) + word * sizeof(uint64_t)); }
static AsmOperand link_word(uint32_t word) { return asm_at(PINNED_LINKS, word_offset(word)); }

static AsmLabel relink(Generator *g, const Node *node, AsmLabel retry) {
    ValueId operands[2] = {0};
    for (uint32_t i = 0; i < node->input_count; i++) operands[i] = gen_value_id(g, node->inputs[i]);
    uint32_t index;
    Site *site = gen_site(g, node, SITE_GUARD, &index);
    site->guard = node->guard->record - 1;
    memcpy(site->operands, operands, sizeof operands);
    return gen_trap(g, index, retry);
}

static void guard(Generator *g, const Node *node) {
    Assembler *as = g->as;
    const LinkGuard *link = gen_link_guard(g, node->guard);
    AsmLabel miss = relink(g, node, gen_label_here(g));
    Gpr result = (Gpr)node->reg;
    if (!guard_has_subject(link->kind)) {
        asm_move(as, W64, result, link_word(link->word));
        asm_branch(as, W64, IF_EQUAL, asm_reg(result), asm_imm(0), miss);
        return;
    }
    Gpr subject = gen_input(node, 0);
    if (link->kind == GUARD_SHAPE) {
        asm_load(as, W64, gen_temporary(node, 0), address_at(subject, offsetof(Object, shape)));
        subject = gen_temporary(node, 0);
    }
    AsmLabel found = asm_new_label(as);
    for (uint32_t way = 0; way < link->ways; way++) {
        if (node->rep == REP_INT32)
            asm_move(as, W32, result, asm_imm(way));
        else if (node->rep == REP_WORD && link->detail_count != 0)
            asm_load_address(as, result, link_word(link->detail + way * link->detail_count).address);
        bool is_last = way + 1 == link->ways;
        asm_branch(as, W64, is_last ? IF_NOT_EQUAL : IF_EQUAL, asm_reg(subject), link_word(link->word + way),
                   is_last ? miss : found);
    }
    asm_bind(as, found);
    if (link->kind == GUARD_KEYED)
        asm_branch(as, W64, IF_NOT_EQUAL, asm_reg(gen_input(node, 1)),
                   link->ways > 1 ? asm_at(result, 0) : link_word(link->detail), miss);
}

static void detail(Generator *g, const Node *node) {
    const LinkGuard *link = gen_link_guard(g, node->inputs[0]->guard);
    uint32_t index = (uint32_t)node->constant;
    asm_move(g->as, W64, (Gpr)node->reg,
             link->ways > 1 ? asm_at(gen_input(node, 0), (int32_t)(index * sizeof(uint64_t)))
                            : link_word(link->detail + index));
}

/* ---- Lookups ---- */

static void write_inherited(Generator *g, const Stub *stub) {
    Assembler *as = g->as;
    Gpr kind = gen_temporary(stub->node, 0), entry = gen_temporary(stub->node, 1), holder = (Gpr)stub->node->reg;
    asm_branch(as, W64, IF_NOT_EQUAL, asm_reg(kind), asm_imm(CACHE_INHERITED), stub->other);
    asm_load(as, W32, kind, address_at(entry, offsetof(PropertyCache, epoch)));
    asm_branch(as, W32, IF_NOT_EQUAL, asm_reg(kind), gen_context_field(offsetof(Context, prototype_epoch)),
               stub->other);
    asm_load(as, W64, holder, address_at(entry, offsetof(PropertyCache, holder)));
    asm_load(as, W64, holder, address_at(holder, offsetof(Object, slots)));
    asm_jump(as, stub->back);
}

/* As shared_cache_entry() does. */
static void look_up(Generator *g, const Node *node) {
    _Static_assert(sizeof(PropertyCache) == 32, "an entry is found by a shift");
    Assembler *as = g->as;
    Gpr object = gen_input(node, 0), key = gen_input(node, 1), result = (Gpr)node->reg;
    Gpr shape = gen_temporary(node, 0), entry = gen_temporary(node, 1);
    ValueId operands[] = {gen_value_id(g, node->inputs[0]), gen_value_id(g, node->inputs[1])};
    uint32_t index;
    Site *site = gen_site(g, node, SITE_HELP, &index);
    site->helper = help_look_up;
    memcpy(site->operands, operands, sizeof operands);
    AsmLabel done = asm_new_label(as);
    Stub *inherited = gen_defer(g, node, write_inherited);
    inherited->other = gen_trap(g, index, done);

    asm_load(as, W64, shape, address_at(object, offsetof(Object, shape)));
    asm_shift_left(as, W64, entry, key, asm_imm(SHARED_CACHE_KEY_SHIFT));
    asm_add(as, W64, entry, entry, asm_reg(shape));
    asm_mul(as, W64, entry, entry, asm_imm((int64_t)SHARED_CACHE_MULTIPLIER));
    asm_shift_right(as, W64, entry, entry, asm_imm(SHARED_CACHE_HASH_SHIFT));
    asm_and(as, W32, entry, entry, gen_context_field(offsetof(Context, shared_cache_mask)));
    asm_shift_left(as, W64, entry, entry, asm_imm(5));
    asm_add(as, W64, entry, entry, gen_context_field(offsetof(Context, shared_cache)));
    asm_branch(as, W64, IF_NOT_EQUAL, asm_reg(key), asm_at(entry, offsetof(PropertyCache, key)), inherited->other);
    asm_xor(as, W64, shape, shape, asm_at(entry, offsetof(PropertyCache, shape)));
    asm_branch(as, W64, IF_NOT_EQUAL, asm_reg(shape), asm_imm(CACHE_OWN), inherited->start);
    asm_load(as, W64, result, address_at(object, offsetof(Object, slots)));
    inherited->back = gen_label_here(g);
    asm_load(as, W32, entry, address_at(entry, offsetof(PropertyCache, slot)));
    asm_load(as, W64, result, address_indexed(result, entry, 3, 0));
    asm_bind(as, done);
}

static void inherits(Generator *g, const Node *node) {
    Assembler *as = g->as;
    Gpr object = (Gpr)node->reg;
    AsmLabel no = asm_new_label(as), done = asm_new_label(as);
    if (!types_within(node->known[0], TYPE_OBJECT))
        asm_branch(as, W64, IF_ANY_SET, asm_reg(gen_input(node, 0)), TAG_MASK, no);
    asm_move(as, W64, object, asm_reg(gen_input(node, 0)));
    AsmLabel again = gen_label_here(g);
    asm_branch(as, W8, IF_EQUAL, asm_at(object, offsetof(Cell, kind)), asm_imm(KIND_PROXY), gen_exit(g, node));
    asm_load(as, W64, object, address_at(object, offsetof(Object, shape)));
    asm_load(as, W64, object, address_at(object, offsetof(Shape, prototype)));
    asm_branch(as, W64, IF_EQUAL, asm_reg(object), asm_imm(0), no);
    asm_branch(as, W64, IF_NOT_EQUAL, asm_reg(object), asm_reg(gen_input(node, 1)), again);
    asm_move(as, W32, object, gen_value(VALUE_TRUE));
    asm_jump(as, done);
    asm_bind(as, no);
    asm_move(as, W32, object, gen_value(VALUE_FALSE));
    asm_bind(as, done);
}

bool gen_memory(Generator *g, const Node *node) {
    switch (node->op) {
    case IR_LOAD: load(g, node); break;
    case IR_STORE: store(g, node); break;
    case IR_CODE_UNIT: code_unit(g, node); break;
    case IR_INTERIOR: asm_load_address(g->as, (Gpr)node->reg, address_of(node, 1)); break;
    case IR_BARRIER: barrier_after_store(g, node); break;
    case IR_ALLOCATE: allocate(g, node); break;
    case IR_GUARD: guard(g, node); break;
    case IR_DETAIL: detail(g, node); break;
    case IR_LOOK_UP: look_up(g, node); break;
    case IR_INHERITS: inherits(g, node); break;
    default: return false;
    }
    return true;
}
