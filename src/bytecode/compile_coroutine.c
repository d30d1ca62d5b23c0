/* compile_coroutine.c: yield, yield*, and the async iteration protocol, which is spelled out because it suspends. */
#include "bytecode/compiler.h"

Reg emit_iterator_open(Compiler *c, Reg iterable, IterateMode mode, const Node *subject) {
    Reg iterator = register_new(c);
    register_new(c);
    register_new(c);
    if (subject) position_set_subject(c, subject->start, subject);
    EMIT(c, ITER_OPEN, iterator, iterable, mode);
    return iterator;
}

static void emit_get(Compiler *c, Reg dst, Reg object, const char *key) {
    EMIT(c, GET_NAMED, dst, object, cache_named(c, key));
}

/* Calls one of an iterator's methods for a result object. `argument` may be NO_REG. */
static void emit_iterator_call(Compiler *c, Reg result, Reg method, Reg iterator, Reg argument, bool is_async) {
    uint32_t count = argument != NO_REG;
    EMIT(c, CALL_METHOD, result, method, iterator, count);
    emit_registers(c, &argument, count);
    if (is_async) EMIT(c, AWAIT, result, result);
    EMIT(c, CHECK_ITER_RESULT, result);
}

static void emit_jump_on_done(Compiler *c, Reg result, bool sense, Label target) {
    Reg done = register_new(c);
    emit_get(c, done, result, "done");
    EMIT_OP(c, sense ? OP_JUMP_TRUE : OP_JUMP_FALSE, done, target);
    c->next_register = done;
}

void emit_async_iterator_step(Compiler *c, Reg dst, Reg iterator, Label done) {
    Reg result = register_new(c);
    emit_iterator_call(c, result, iterator + 1, iterator, NO_REG, true);
    emit_jump_on_done(c, result, true, done);
    emit_get(c, dst, result, "value");
    c->next_register = result;
}

void emit_async_iterator_close(Compiler *c, Reg iterator) {
    Reg method = register_new(c);
    Label done = label_new(c);
    emit_get(c, method, iterator, "return");
    EMIT(c, JUMP_NULLISH, method, done);
    emit_iterator_call(c, method, method, iterator, NO_REG, true);
    label_bind(c, done);
    c->next_register = method;
}

void compile_yield(Compiler *c, const Node *node, Reg dst) {
    Reg sent = register_scratch(c, dst), value = sent;
    if (node->operand)
        value = compile_value(c, node->operand, sent);
    else
        EMIT(c, LOAD_UNDEFINED, sent);
    position_set(c, node->start);
    if (c->target->is_async) {
        EMIT(c, AWAIT, sent, value);
        value = sent;
    }
    Label returning = label_new(c), resumed = label_new(c);
    EMIT(c, YIELD, sent, value, returning);
    emit_jump(c, resumed);
    label_bind(c, returning);
    if (c->target->is_async) EMIT(c, AWAIT, sent, sent);
    emit_return(c, sent);
    label_bind(c, resumed);
    emit_move(c, dst, sent);
}

typedef struct Delegation {
    Reg iterator, sent, mode, result;
    Label hand_out, check_done, throwing;
    bool is_async;
} Delegation;

static void emit_delegated_return(Compiler *c, const Delegation *d) {
    if (d->is_async) {
        /* A rejection of the returned value goes to the delegate as if it had been thrown in. */
        Label fulfilled = label_new(c);
        uint32_t start_pc = current_pc(c);
        EMIT(c, AWAIT, d->sent, d->sent);
        uint32_t end_pc = current_pc(c);
        emit_jump(c, fulfilled);
        handler_here(c, start_pc, end_pc, d->sent, HANDLER_CLEANUP);
        emit_jump(c, d->throwing);
        label_bind(c, fulfilled);
    }
    Label has_method = label_new(c), finish = label_new(c);
    emit_get(c, d->result, d->iterator, "return");
    EMIT(c, JUMP_NOT_NULLISH, d->result, has_method);
    if (d->is_async) EMIT(c, AWAIT, d->sent, d->sent);
    emit_jump(c, finish);
    label_bind(c, has_method);
    emit_iterator_call(c, d->result, d->result, d->iterator, d->sent, d->is_async);
    emit_jump_on_done(c, d->result, false, d->hand_out);
    emit_get(c, d->sent, d->result, "value");
    label_bind(c, finish);
    emit_return(c, d->sent);
}

static void emit_delegated_throw(Compiler *c, const Delegation *d) {
    Label has_method = label_new(c);
    label_bind(c, d->throwing);
    emit_get(c, d->result, d->iterator, "throw");
    EMIT(c, JUMP_NOT_NULLISH, d->result, has_method);
    if (d->is_async)
        emit_async_iterator_close(c, d->iterator);
    else
        EMIT(c, ITER_CLOSE, d->iterator);
    EMIT(c, THROW_ERROR, THROWN_NO_THROW_METHOD);
    label_bind(c, has_method);
    emit_iterator_call(c, d->result, d->result, d->iterator, d->sent, d->is_async);
    emit_jump(c, d->check_done);
}

/* https://tc39.es/ecma262/#sec-generator-function-definitions-runtime-semantics-evaluation */
void compile_yield_star(Compiler *c, const Node *node, Reg dst) {
    Delegation d = {.is_async = c->target->is_async};
    d.sent = register_scratch(c, dst);
    d.iterator = emit_iterator_open(c, compile_value(c, node->operand, d.sent),
                                    d.is_async ? ITERATE_ASYNC : ITERATE_SYNC, node->operand);
    d.mode = register_new(c);
    d.result = register_new(c);
    d.throwing = label_new(c);
    Label done = label_new(c);
    position_set(c, node->start);
    EMIT(c, LOAD_UNDEFINED, d.sent);
    Label next = label_here(c);
    emit_iterator_call(c, d.result, d.iterator + 1, d.iterator, d.sent, d.is_async);
    d.check_done = label_here(c);
    emit_jump_on_done(c, d.result, true, done);
    d.hand_out = label_here(c);
    if (d.is_async) emit_get(c, d.result, d.result, "value");
    EMIT(c, YIELD_DELEGATED, d.sent, d.mode, d.result);
    EMIT(c, JUMP_STRICT_EQ_INT, d.mode, RESUME_NEXT, next);
    EMIT(c, JUMP_STRICT_EQ_INT, d.mode, RESUME_THROW, d.throwing);
    emit_delegated_return(c, &d);
    emit_delegated_throw(c, &d);
    label_bind(c, done);
    emit_get(c, dst, d.result, "value");
}
