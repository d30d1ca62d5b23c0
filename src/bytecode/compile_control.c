/* compile_control.c: jumps out of statements, and the cleanups that they and exceptions run on the way. */
#include "bytecode/compiler.h"

/* How a finally block was entered. Each exit through it has a number after these. */
enum { ENTERED_NORMALLY, ENTERED_BY_EXCEPTION, ENTERED_BY_FIRST_EXIT };

void control_push_target(Compiler *c, Control *control, const Node *statement, bool is_continue) {
    *control = (Control){
        .outer = c->control, .env_depth = c->env_depth, .destination = {statement, is_continue}, .label = label_new(c)};
    c->control = control;
}

void control_pop_target(Compiler *c, Control *control) {
    c->control = control->outer;
    label_bind(c, control->label);
}

static bool same_destination(Destination a, Destination b) {
    return a.statement == b.statement && a.is_continue == b.is_continue;
}

static Label exit_label(Compiler *c, Control *cleanup, Destination destination) {
    Exit **link = &cleanup->exits;
    while (*link && !same_destination((*link)->destination, destination)) link = &(*link)->next;
    if (!*link) {
        *link = TREE_NEW(c->session, Exit);
        **link = (Exit){.destination = destination, .label = label_new(c)};
    }
    return (*link)->label;
}

static bool has_closing_brace(const Compiler *c) {
    return c->target->kind < FUNCTION_INITIALIZER && !c->function->has_expression_body &&
           !c->target->traits.is_default_constructor;
}

static uint32_t closing_brace(const Compiler *c) { return MAX(c->target->traits.body_end, 1) - 1; }

static void emit_function_return(Compiler *c, Reg value) {
    const Function *function = c->function;
    bool is_derived = c->target->kind == FUNCTION_DERIVED_CONSTRUCTOR;
    Reg mark = c->next_register, this = REG_THIS;
    uint32_t step_offset = c->position.step_offset;
    if (is_derived && function->this && function->this->is_captured)
        place_load(c, place_of_variable(c, function->this), NULL, this = register_new(c));
    if (is_derived && value == NO_REG) EMIT(c, LOAD_UNDEFINED, value = register_new(c));
    if (has_closing_brace(c) && (value != NO_REG || !(c->target->is_async || c->target->is_generator))) {
        c->has_closing_stop = true;
        if (value != NO_REG && c->position.is_entry)
            position_mark_if_free(c, closing_brace(c));
        else
            position_mark(c, closing_brace(c), MARK_BREAKPOINT);
    }
    if (is_derived)
        EMIT(c, RETURN_DERIVED, value, this);
    else if (value == NO_REG)
        EMIT_BARE(c, RETURN_UNDEFINED);
    else
        EMIT(c, RETURN, value);
    c->position.step_offset = step_offset; /* what follows is not at the closing brace */
    c->next_register = mark;
}

void emit_epilogue(Compiler *c) {
    ASSERT(!c->is_reachable);
    /* A debugger may set a breakpoint on any function's closing brace, though the function only throws. */
    bool needs_stop = has_closing_brace(c) && !c->has_closing_stop;
    bool is_sync_generator = c->target->is_generator && !c->target->is_async;
    if (!needs_stop && !is_sync_generator) return;
    position_mark(c, closing_brace(c), needs_stop ? MARK_BREAKPOINT : MARK_NONE);
    if (is_sync_generator)
        EMIT(c, RETURN, register_new(c)); /* see START_GENERATOR */
    else
        EMIT_BARE(c, RETURN_UNDEFINED);
}

void emit_exit(Compiler *c, Destination destination, Reg value) {
    Control *control = c->control;
    while (control && !control->is_cleanup && !same_destination(control->destination, destination))
        control = control->outer;
    if (!control) {
        emit_function_return(c, value);
        return;
    }
    if (!destination.statement && value == NO_REG)
        EMIT(c, LOAD_UNDEFINED, control->value);
    else if (!destination.statement)
        emit_move(c, control->value, value);
    for (uint32_t depth = c->env_depth; depth > control->env_depth; depth--) EMIT_BARE(c, POP_ENV);
    emit_jump(c, control->is_cleanup ? exit_label(c, control, destination) : control->label);
}

void handler_here(Compiler *c, uint32_t start_pc, uint32_t end_pc, Reg reg, HandlerKind kind) {
    label_here(c);
    STACK_PUSH(c->session, &c->handlers,
               (Handler){start_pc, end_pc, current_pc(c), (uint16_t)reg, (uint16_t)c->env_depth, kind});
}

void cleanup_begin(Compiler *c, Control *cleanup) {
    *cleanup = (Control){.outer = c->control, .env_depth = c->env_depth, .is_cleanup = true, .start_pc = current_pc(c)};
    cleanup->value = register_new(c);
    c->control = cleanup;
}

/* Iterators */

static void emit_async_iterator_abort(Compiler *c, Reg iterator, Reg exception) {
    uint32_t start_pc = current_pc(c);
    emit_async_iterator_close(c, iterator);
    handler_here(c, start_pc, current_pc(c), register_new(c), HANDLER_CLEANUP);
    EMIT(c, RETHROW, exception);
}

void iterator_cleanup_end(Compiler *c, Control *cleanup, Reg iterator, bool is_async, Label next) {
    uint32_t end_pc = current_pc(c);
    c->control = cleanup->outer;
    emit_jump(c, next);
    for (const Exit *exit = cleanup->exits; exit; exit = exit->next) {
        label_bind(c, exit->label);
        if (is_async)
            emit_async_iterator_close(c, iterator);
        else
            EMIT(c, ITER_CLOSE, iterator);
        emit_exit(c, exit->destination, cleanup->value);
    }
    handler_here(c, cleanup->start_pc, end_pc, cleanup->value, HANDLER_CLEANUP);
    if (is_async) {
        emit_async_iterator_abort(c, iterator, cleanup->value);
    } else {
        EMIT(c, ITER_ABORT, iterator);
        EMIT(c, RETHROW, cleanup->value);
    }
}

/* Finally blocks */

void finally_begin(Compiler *c, Control *cleanup) {
    cleanup_begin(c, cleanup);
    cleanup->token = register_new(c);
}

void finally_enter(Compiler *c, Control *cleanup, HandlerKind kind) {
    uint32_t end_pc = current_pc(c), token = ENTERED_BY_FIRST_EXIT;
    Label block = label_new(c);
    c->control = cleanup->outer;
    if (c->is_reachable) EMIT(c, LOAD_INT, cleanup->token, ENTERED_NORMALLY);
    emit_jump(c, block);
    for (const Exit *exit = cleanup->exits; exit; exit = exit->next) {
        label_bind(c, exit->label);
        EMIT(c, LOAD_INT, cleanup->token, token++);
        emit_jump(c, block);
    }
    handler_here(c, cleanup->start_pc, end_pc, cleanup->value, kind);
    EMIT(c, LOAD_INT, cleanup->token, ENTERED_BY_EXCEPTION);
    label_bind(c, block);
}

void finally_end(Compiler *c, Control *cleanup) {
    uint32_t token = ENTERED_BY_FIRST_EXIT;
    Label done = label_new(c);
    EMIT(c, JUMP_STRICT_EQ_INT, cleanup->token, ENTERED_NORMALLY, done);
    for (const Exit *exit = cleanup->exits; exit; exit = exit->next) {
        Label other = label_new(c);
        EMIT(c, JUMP_STRICT_NE_INT, cleanup->token, token++, other);
        emit_exit(c, exit->destination, cleanup->value);
        label_bind(c, other);
    }
    EMIT(c, RETHROW, cleanup->value);
    label_bind(c, done);
}

void disposal_end(Compiler *c, Control *cleanup, bool awaits) {
    finally_enter(c, cleanup, HANDLER_CLEANUP);
    Reg pending = register_new(c);
    Label no_error = label_new(c), done = label_new(c);
    EMIT(c, JUMP_STRICT_NE_INT, cleanup->token, ENTERED_BY_EXCEPTION, no_error);
    EMIT(c, DISPOSE_ERROR, c->disposer, cleanup->value);
    label_bind(c, no_error);
    Label step = label_here(c);
    EMIT(c, DISPOSE_STEP, pending, c->disposer, done);
    if (awaits) {
        uint32_t start_pc = current_pc(c);
        EMIT(c, AWAIT, pending, pending);
        uint32_t end_pc = current_pc(c);
        emit_jump(c, step);
        handler_here(c, start_pc, end_pc, pending, HANDLER_CLEANUP);
        EMIT(c, DISPOSE_ERROR, c->disposer, pending);
        emit_jump(c, step);
    }
    label_bind(c, done);
    EMIT(c, DISPOSE_END, c->disposer);
    finally_end(c, cleanup);
}
