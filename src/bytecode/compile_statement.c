/* compile_statement.c: statements. In a script or an eval, they also keep the completion value. */
#include "bytecode/compiler.h"

void compile_statements(Compiler *c, const Node *first) {
    for (const Node *node = first; node; node = node->next) compile_statement(c, node);
}

/* For a statement whose value is undefined unless its body has one. */
static void reset_completion(Compiler *c) {
    if (c->completion != NO_REG) EMIT(c, LOAD_UNDEFINED, c->completion);
}

static NOINLINE void compile_expression_statement(Compiler *c, const Node *expression) {
    if (expression->kind != NODE_STRING || c->completion != NO_REG) position_mark_expression(c, expression);
    if (c->completion != NO_REG)
        compile_into(c, expression, c->completion);
    else
        compile_effect(c, expression);
}

static NOINLINE void compile_block(Compiler *c, const Node *node) {
    OpenBlock open;
    block_enter(c, &open, node->scoped.block);
    compile_statements(c, node->scoped.body);
    block_leave(c, &open);
}

static void compile_test(Compiler *c, const Node *test, bool sense, Label target) {
    position_mark_expression(c, test);
    compile_branch(c, test, sense, target);
}

static NOINLINE void compile_if(Compiler *c, const Node *node) {
    Label done = label_new(c);
    reset_completion(c);
    for (; node && node->kind == NODE_IF; node = node->branch.otherwise) {
        Label otherwise = label_new(c);
        compile_test(c, node->branch.test, false, otherwise);
        compile_statement(c, node->branch.then);
        if (node->branch.otherwise) emit_jump(c, done);
        label_bind(c, otherwise);
    }
    if (node) compile_statement(c, node);
    label_bind(c, done);
}

/* In the arena, since statements nest as deeply as the machine stack lets them. */
static Control *target_open(Compiler *c, const Node *statement, bool is_continue) {
    Control *target = TREE_NEW(c->session, Control);
    control_push_target(c, target, statement, is_continue);
    return target;
}

/* Loops */

static void compile_loop_body(Compiler *c, const Node *loop) {
    Control *target = target_open(c, loop, true);
    compile_statement(c, loop->loop.body);
    control_pop_target(c, target);
}

static void compile_clause(Compiler *c, const Node *expression) {
    position_mark_expression(c, expression);
    compile_effect(c, expression);
}

static bool is_never_true(const Node *test) {
    return test->kind == NODE_FALSE || (test->kind == NODE_NUMBER && test->number == 0);
}

/* Also `while` and `do`. The test is at the bottom, so that each turn takes one jump. */
static NOINLINE void compile_loop(Compiler *c, const Node *node) {
    const Node *init = node->loop.init, *test = node->loop.test;
    OpenBlock *open = TREE_NEW(c->session, OpenBlock);
    block_enter(c, open, node->loop.block);
    bool is_declaration = init && init->kind == NODE_DECLARATION;
    if (is_declaration)
        compile_declaration(c, init);
    else if (init)
        compile_clause(c, init);
    bool copies_env = is_declaration && init->op == TOKEN_LET && block_has_env(node->loop.block);
    if (copies_env) EMIT_BARE(c, COPY_ENV);
    reset_completion(c);
    Control *target = target_open(c, node, false);
    Label first_test = label_new(c);
    if (test && node->kind == NODE_FOR) {
        if (!init) position_mark(c, test->start, MARK_NONE);
        emit_jump(c, first_test);
    } else if (node->kind == NODE_DO_WHILE && !is_never_true(test)) {
        position_mark(c, node->start, MARK_ENTRY); /* a place on its line that the later turns do not pass */
    }
    Label top = label_here(c);
    compile_loop_body(c, node);
    if (copies_env) EMIT_BARE(c, COPY_ENV);
    if (node->loop.update) compile_clause(c, node->loop.update);
    label_bind(c, first_test);
    if (test) {
        compile_test(c, test, true, top);
    } else {
        position_mark(c, node->start, MARK_ENTRY);
        emit_jump(c, top);
    }
    control_pop_target(c, target);
    block_leave(c, open);
}

/* The subject of a for-in or for-of sees the loop's bindings uninitialised. */
static NOINLINE Reg compile_loop_subject(Compiler *c, const Node *node) {
    const Node *init = node->loop.init;
    if (init->kind == NODE_DECLARATION && init->op == TOKEN_VAR && init->list.first->right)
        compile_declaration(c, init);
    Reg subject = register_new(c);
    OpenBlock open;
    block_allocate(c, &open, node->is_used_in_head ? node->loop.block : NULL, NO_REG);
    position_mark_expression(c, node->loop.test);
    compile_into(c, node->loop.test, subject);
    block_release(c, &open);
    reset_completion(c);
    return subject;
}

static const Node *loop_target(const Node *node) {
    const Node *init = node->loop.init;
    return init->kind == NODE_DECLARATION ? init->list.first->left : init;
}

static bool loop_initializes(const Node *node) {
    return node->loop.init->kind == NODE_DECLARATION && node->loop.init->op != TOKEN_VAR;
}

/* Where a step puts its value: a variable's own register, if it is already there. */
static Reg loop_value_register(Compiler *c, const Node *node) {
    const Node *target = loop_target(node);
    if (target->kind == NODE_IDENTIFIER && !loop_initializes(node)) {
        Place place = place_of(c, target);
        if (place_is_plain_register(place) && place_is_writable(place)) return place.index;
    }
    return register_new(c);
}

static void compile_turn(Compiler *c, const Node *node, Reg value) {
    const Node *target = loop_target(node);
    bool initializes = loop_initializes(node);
    Reg mark = c->next_register;
    /* The block's one variable is allocated right over the value. */
    if (initializes && target->kind == NODE_IDENTIFIER && value + 1 == mark && !target->name.variable->is_captured &&
        !target->name.variable->is_used_early)
        c->next_register = value;
    OpenBlock open;
    block_enter(c, &open, node->loop.block);
    if (initializes) emit_add_disposable(c, node->loop.init, value);
    compile_binding(c, target, value, initializes, NULL);
    compile_loop_body(c, node);
    block_leave(c, &open);
    c->next_register = mark;
}

static NOINLINE void compile_for_in(Compiler *c, const Node *node) {
    Reg keys = compile_loop_subject(c, node), key = loop_value_register(c, node);
    EMIT(c, FOR_IN_OPEN, keys, keys);
    Control target;
    control_push_target(c, &target, node, false);
    Label top = label_here(c);
    position_mark(c, loop_target(node)->start, MARK_ENTRY);
    EMIT(c, FOR_IN_NEXT, key, keys, target.label);
    compile_turn(c, node, key);
    emit_jump(c, top);
    control_pop_target(c, &target);
}

static NOINLINE void compile_for_of(Compiler *c, const Node *node) {
    Reg subject = compile_loop_subject(c, node);
    Reg iterator = emit_iterator_open(c, subject, node->is_await ? ITERATE_ASYNC : ITERATE_OPAQUE, node->loop.test);
    Control target, cleanup;
    control_push_target(c, &target, node, false);
    cleanup_begin(c, &cleanup);
    Reg value = loop_value_register(c, node);
    Label top = label_here(c);
    position_mark(c, loop_target(node)->start, MARK_ENTRY);
    if (node->is_await)
        emit_async_iterator_step(c, value, iterator, target.label);
    else
        EMIT(c, ITER_STEP, value, iterator, target.label);
    cleanup.start_pc = current_pc(c);
    compile_turn(c, node, value);
    iterator_cleanup_end(c, &cleanup, iterator, node->is_await, top);
    control_pop_target(c, &target);
}

/* switch. The labels of its clauses are consecutive, from `first_label`. */

static NOINLINE bool emit_switch_table(Compiler *c, const Node *node, Reg value, Label first_label, Label otherwise) {
    enum { MIN_CASES = 3, MAX_GAPS_PER_CASE = 8 };
    int64_t low = INT32_MAX, high = INT32_MIN, count = 0;
    int32_t integer;
    for (const Node *clause = node->scoped.body; clause; clause = clause->next) {
        if (!clause->scoped.head) continue;
        if (!node_is_int32(clause->scoped.head, &integer)) return false;
        low = MIN(low, integer);
        high = MAX(high, integer);
        count++;
    }
    if (count < MIN_CASES || high - low >= MIN(count * MAX_GAPS_PER_CASE + 32, UINT16_MAX)) return false;
    uint32_t size = (uint32_t)(high - low + 1), pc = current_pc(c);
    Label *table = TREE_ARRAY(c->session, Label, size), label = first_label;
    for (uint32_t i = 0; i < size; i++) table[i] = NO_LABEL;
    for (const Node *clause = node->scoped.body; clause; clause = clause->next, label++)
        if (clause->scoped.head && node_is_int32(clause->scoped.head, &integer))
            table[integer - low] = MIN(table[integer - low], label);
    for (uint32_t i = 0; i < size; i++)
        if (table[i] == NO_LABEL) table[i] = otherwise;
    EMIT(c, SWITCH_INT, value, (uint32_t)low, size);
    emit_jump_table(c, pc, table, size);
    return true;
}

static NOINLINE void compile_switch(Compiler *c, const Node *node) {
    uint32_t limit = 0; /* the end of the last test that could assign to a variable */
    for (const Node *clause = node->scoped.body; clause; clause = clause->next) {
        const Node *test = clause->scoped.head;
        if (test && test->kind > NODE_IDENTIFIER && !(test->kind == NODE_MEMBER && test->left->kind == NODE_IDENTIFIER))
            limit = test->end;
        if (test && test->kind == NODE_TEMPLATE) limit = test->end;
    }
    position_mark_expression(c, node->scoped.head);
    Reg value = compile_operand(c, node->scoped.head, limit, NO_REG);
    reset_completion(c);
    OpenBlock open;
    block_enter(c, &open, node->scoped.block);
    Control target;
    control_push_target(c, &target, node, false);
    Label first_label = c->labels.count, otherwise = target.label, label;
    for (const Node *clause = node->scoped.body; clause; clause = clause->next) {
        label = label_new(c);
        if (!clause->scoped.head) otherwise = label;
    }
    if (!emit_switch_table(c, node, value, first_label, otherwise)) {
        label = first_label;
        for (const Node *clause = node->scoped.body; clause; clause = clause->next, label++)
            if (clause->scoped.head) compile_strict_equality_branch(c, value, clause->scoped.head, true, label);
    }
    emit_jump(c, otherwise);
    label = first_label;
    for (const Node *clause = node->scoped.body; clause; clause = clause->next) {
        label_bind(c, label++);
        compile_statements(c, clause->scoped.body);
    }
    control_pop_target(c, &target);
    block_leave(c, &open);
}

/* try */

static void compile_try_catch(Compiler *c, const Node *node) {
    const Node *handler = node->attempt.handler;
    uint32_t start_pc = current_pc(c);
    compile_block(c, node->attempt.body);
    if (!handler) return;
    Label done = label_new(c);
    emit_jump(c, done);
    Reg exception = register_new(c);
    handler_here(c, start_pc, current_pc(c), exception, HANDLER_CATCH);
    position_mark(c, handler->start, MARK_ENTRY);
    reset_completion(c);
    OpenBlock open;
    block_enter(c, &open, handler->scoped.block);
    if (handler->scoped.head) compile_binding(c, handler->scoped.head, exception, true, NULL);
    compile_block(c, handler->scoped.body);
    block_leave(c, &open);
    c->next_register = exception;
    label_bind(c, done);
}

static NOINLINE void compile_try(Compiler *c, const Node *node) {
    position_mark(c, node->start, MARK_ENTRY);
    reset_completion(c);
    if (!node->attempt.finalizer) {
        compile_try_catch(c, node);
        return;
    }
    Control cleanup;
    finally_begin(c, &cleanup);
    compile_try_catch(c, node);
    finally_enter(c, &cleanup, HANDLER_FINALLY);
    position_mark(c, node->offset, MARK_ENTRY);
    /* The block's own value counts only if it ends abruptly. */
    Reg kept = c->completion == NO_REG ? NO_REG : register_new(c);
    emit_move(c, kept, c->completion);
    reset_completion(c);
    compile_block(c, node->attempt.finalizer);
    emit_move(c, c->completion, kept);
    finally_end(c, &cleanup);
}

/* The rest */

static NOINLINE void compile_with(Compiler *c, const Node *node) {
    position_mark_expression(c, node->scoped.head);
    Reg object = compile_value(c, node->scoped.head, NO_REG);
    OpenBlock open;
    block_allocate(c, &open, node->scoped.block, object);
    reset_completion(c);
    compile_statement(c, node->scoped.body);
    block_release(c, &open);
}

static NOINLINE void compile_labelled(Compiler *c, const Node *node) {
    Control *target = target_open(c, node, false);
    compile_statement(c, node->operand);
    control_pop_target(c, target);
}

static NOINLINE void compile_return(Compiler *c, const Node *node) {
    position_mark(c, node->start, MARK_STEP);
    Reg value = node->operand ? compile_value(c, node->operand, NO_REG) : NO_REG;
    if (node->operand && c->target->is_async && c->target->is_generator) {
        Reg awaited = register_scratch(c, value);
        EMIT(c, AWAIT, awaited, value);
        value = awaited;
    }
    emit_return(c, value);
}

static NOINLINE void compile_throw(Compiler *c, const Node *node) {
    position_mark(c, node->start, MARK_STEP);
    Reg value = compile_value(c, node->operand, NO_REG);
    position_set(c, node->start);
    c->position.step_offset = node->start;
    EMIT(c, THROW, value);
}

/* Annex B: reaching a function's declaration in a block copies it to the var of the same name. */
static NOINLINE void compile_function_declaration(Compiler *c, const Node *node) {
    const Variable *var = node->function.hoisted;
    if (!var) return;
    Place place = place_of_variable(c, node->function.variable);
    Reg value = place.where == PLACE_REGISTER ? place.index : register_new(c);
    place_load(c, place, NULL, value);
    if (var->is_external)
        EMIT(c, SET_HOISTED, constant_string(c, var->name), value);
    else
        place_write(c, place_of_variable(c, var), value);
}

static NOINLINE void compile_class_declaration(Compiler *c, const Node *node) {
    position_mark(c, node->start, node->right->class->heritage ? MARK_STEP : MARK_ENTRY);
    variable_initialize(c, node->left->name.variable, compile_to_new(c, node->right));
}

void compile_statement(Compiler *c, const Node *node) {
    session_check_stack(c->session);
    Reg mark = c->next_register;
    switch (node->kind) {
    case NODE_EMPTY: break;
    case NODE_EXPRESSION: compile_expression_statement(c, node->operand); break;
    case NODE_DECLARATION: compile_declaration(c, node); break;
    case NODE_FUNCTION_DECLARATION: compile_function_declaration(c, node); break;
    case NODE_CLASS_DECLARATION: compile_class_declaration(c, node); break;
    case NODE_BLOCK: compile_block(c, node); break;
    case NODE_IF: compile_if(c, node); break;
    case NODE_FOR:
    case NODE_DO_WHILE: compile_loop(c, node); break;
    case NODE_FOR_IN: compile_for_in(c, node); break;
    case NODE_FOR_OF: compile_for_of(c, node); break;
    case NODE_SWITCH: compile_switch(c, node); break;
    case NODE_WITH: compile_with(c, node); break;
    case NODE_LABELLED: compile_labelled(c, node); break;
    case NODE_RETURN: compile_return(c, node); break;
    case NODE_THROW: compile_throw(c, node); break;
    case NODE_TRY: compile_try(c, node); break;
    case NODE_BREAK:
    case NODE_CONTINUE:
        position_mark(c, node->start, MARK_STEP);
        emit_exit(c, (Destination){node->operand, node->kind == NODE_CONTINUE}, NO_REG);
        break;
    case NODE_DEBUGGER:
        position_mark(c, node->start, MARK_STEP);
        EMIT_BARE(c, DEBUGGER);
        break;
    case NODE_PROPERTY: /* a field, in an initializer */
        position_mark(c, node->start, MARK_STEP);
        compile_definition(c, node, REG_THIS);
        break;
    default: UNREACHABLE();
    }
    c->next_register = mark;
}
