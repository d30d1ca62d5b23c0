/* compile_call.c: calls, `new`, super() and optional chains. */
#include "bytecode/compiler.h"

/* More arguments than this go through an array, to keep frames small. */
enum { MAX_LISTED_ARGUMENTS = 255 };

typedef struct Callee {
    Reg function;
    Reg receiver; /* NO_REG for undefined */
} Callee;

typedef struct Arguments {
    Reg array; /* NO_REG if they are listed */
    Reg *registers;
    uint32_t count;
} Arguments;

static bool is_member(const Node *node) { return node->kind >= NODE_MEMBER && node->kind <= NODE_SUPER_MEMBER; }

static Callee compile_callee(Compiler *c, const Node *node, uint32_t limit, Reg hint);

/* `(a?.b)()` keeps its receiver. */
static Callee compile_chain_callee(Compiler *c, const Node *chain, uint32_t limit) {
    Callee callee = {.function = register_new(c)};
    callee.receiver = register_new(c);
    Label outer = c->chain_exit, nullish = c->chain_exit = label_new(c), done = label_new(c);
    Callee inner = compile_callee(c, chain->operand, limit, NO_REG);
    c->chain_exit = outer;
    emit_move(c, callee.function, inner.function);
    emit_move(c, callee.receiver, inner.receiver);
    c->next_register = callee.receiver + 1;
    emit_jump(c, done);
    label_bind(c, nullish);
    EMIT(c, LOAD_UNDEFINED, callee.function);
    EMIT(c, LOAD_UNDEFINED, callee.receiver);
    label_bind(c, done);
    return callee;
}

static Callee compile_callee(Compiler *c, const Node *node, uint32_t limit, Reg hint) {
    Callee callee = {NO_REG, NO_REG};
    if (is_member(node)) {
        callee.receiver = compile_member(c, node, &callee.function, limit, hint, true);
    } else if (node->kind == NODE_CHAIN && is_member(node->operand)) {
        callee = compile_chain_callee(c, node, limit);
    } else if (node->kind == NODE_IDENTIFIER && !word_is_pseudo(node->name.word) &&
               place_of(c, node).where == PLACE_DYNAMIC) {
        uint32_t name = constant_string(c, node->name.word);
        callee.function = register_scratch(c, hint);
        callee.receiver = register_new(c);
        position_set(c, node->start);
        EMIT(c, FIND_NAME, callee.receiver, name);
        emit_strictness(c);
        EMIT(c, GET_FOUND, callee.function, callee.receiver, name);
        EMIT(c, FOUND_RECEIVER, callee.receiver, callee.receiver);
    } else {
        callee.function = compile_operand(c, node, limit, hint);
    }
    return callee;
}

static Arguments compile_arguments(Compiler *c, const Node *call, const Node *first) {
    Arguments arguments = {.array = NO_REG};
    for (const Node *node = first; node; node = node->next) arguments.count++;
    if (call->has_spread || call->is_eval || arguments.count > MAX_LISTED_ARGUMENTS) {
        arguments.array = register_new(c);
        compile_elements(c, first, arguments.array, call->offset);
        c->next_register = arguments.array + 1;
        return arguments;
    }
    Reg *next = arguments.registers = TREE_ARRAY(c->session, Reg, arguments.count);
    for (const Node *node = first; node; node = node->next) *next++ = compile_operand(c, node, call->end, NO_REG);
    return arguments;
}

static void position_call(Compiler *c, const Node *node) {
    const Node *callee = node->call.callee;
    bool has_name =
        callee->kind == NODE_MEMBER || callee->kind == NODE_PRIVATE_MEMBER || callee->kind == NODE_SUPER_MEMBER;
    bool is_identifier = callee->kind == NODE_IDENTIFIER;
    position_mark_if_free(c, has_name || (is_identifier && !node->call.arguments) ? callee->offset : node->offset);
    position_set_subject(c, has_name || is_identifier ? callee->offset : node->offset, callee);
}

void compile_call(Compiler *c, const Node *node, Reg dst) {
    Callee callee = compile_callee(c, node->call.callee, node->end, scratch_hint(c, dst));
    if (node->is_optional) EMIT(c, JUMP_NULLISH, callee.function, c->chain_exit);
    Arguments arguments = compile_arguments(c, node, node->call.arguments);
    if (arguments.array != NO_REG && callee.receiver == NO_REG) {
        callee.receiver = register_new(c);
        EMIT(c, LOAD_UNDEFINED, callee.receiver);
    }
    position_call(c, node);
    if (arguments.array != NO_REG) {
        EMIT_OP(c, node->is_eval ? OP_CALL_EVAL : OP_CALL_SPREAD, dst, callee.function, callee.receiver,
                arguments.array, node->call.context);
        return;
    }
    if (callee.receiver == NO_REG)
        EMIT(c, CALL, dst, callee.function, arguments.count);
    else
        EMIT(c, CALL_METHOD, dst, callee.function, callee.receiver, arguments.count);
    emit_registers(c, arguments.registers, arguments.count);
}

static void emit_construct(Compiler *c, Reg dst, Reg constructor, Reg new_target, Arguments arguments) {
    if (arguments.array != NO_REG) {
        EMIT(c, CONSTRUCT_SPREAD, dst, constructor, new_target, arguments.array);
    } else {
        EMIT(c, CONSTRUCT, dst, constructor, new_target, arguments.count);
        emit_registers(c, arguments.registers, arguments.count);
    }
}

void compile_new(Compiler *c, const Node *node, Reg dst) {
    Reg constructor = compile_operand(c, node->call.callee, node->end, scratch_hint(c, dst));
    Arguments arguments = compile_arguments(c, node, node->call.arguments);
    position_mark_if_free(c, node->start);
    position_set_subject(c, node->start, node->call.callee);
    emit_construct(c, dst, constructor, constructor, arguments);
}

static void bind_this(Compiler *c, const Node *this, Reg value) {
    Place place = place_of(c, this);
    Reg old = place.where == PLACE_REGISTER ? place.index : register_new(c);
    if (place.where == PLACE_DYNAMIC) {
        EMIT(c, FIND_NAME, old, constant_string(c, this->name.word));
        EMIT(c, BIND_FOUND_THIS, old, value);
        return;
    }
    place.needs_check = false;
    place_load(c, place, NULL, old);
    EMIT(c, CHECK_THIS_UNBOUND, old);
    place_write(c, place, value);
}

void compile_super_call(Compiler *c, const Node *node, Reg dst) {
    Reg result = register_scratch(c, dst), new_target = compile_value(c, node->super.new_target, NO_REG);
    Reg class = compile_value(c, node->super.callee, NO_REG);
    EMIT(c, SUPER_CONSTRUCTOR, result, class);
    Arguments arguments = compile_arguments(c, node, node->super.operand);
    position_mark_if_free(c, node->start);
    position_set_subject(c, node->start, node->super.this);
    emit_construct(c, result, result, new_target, arguments);
    bind_this(c, node->super.this, result);
    if (c->target->kind != FUNCTION_DERIVED_CONSTRUCTOR || c->target->traits.has_fields)
        EMIT(c, INIT_FIELDS, result, class);
    emit_move(c, dst, result);
}

void compile_chain(Compiler *c, const Node *node, Reg dst) {
    Label outer = c->chain_exit, nullish = c->chain_exit = label_new(c), done = label_new(c);
    compile_into(c, node->operand, dst);
    c->chain_exit = outer;
    emit_jump(c, done);
    label_bind(c, nullish);
    EMIT(c, LOAD_UNDEFINED, dst);
    label_bind(c, done);
}
