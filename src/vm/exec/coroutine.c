/* coroutine.c: suspending and resuming frames; generators and async functions. */
#include "vm/exec/coroutine.h"

#include "vm/exec/call.h"
#include "vm/exec/error.h"
#include "vm/hooks/debug_hooks.h"
#include "vm/object/iterator.h"

Coroutine *coroutine_new(Context *cx, Frame *frame, CellKind kind) {
    Promise *promise = NULL;
    Shape *shape;
    if (kind == KIND_ASYNC_CALL) {
        promise = promise_new(cx, NULL);
        shape = promise->object.shape; /* any will do: no script sees it */
    } else {
        Object *prototype;
        TRY_OR(NULL, prototype,
               prototype_from_constructor(cx, frame->registers[REG_CALLEE],
                                          kind == KIND_GENERATOR ? INTRINSIC_GENERATOR_PROTOTYPE
                                                                 : INTRINSIC_ASYNC_GENERATOR_PROTOTYPE));
        shape = shape_for_prototype(cx, frame->realm, prototype, kind);
    }
    Coroutine *coroutine = (Coroutine *)object_alloc(cx, kind, shape, sizeof *coroutine, 1);
    coroutine->script = frame->script;
    coroutine->promise = promise;
    coroutine->argument_count = frame->argument_count;
    coroutine->state = COROUTINE_RUNNING;
    frame->registers[REG_NEW_TARGET] = value_from_object(&coroutine->object);
    frame->flags |= FRAME_COROUTINE;
    return coroutine;
}

bool coroutine_suspend(Context *cx, Frame *frame, CoroutineState state) {
    Coroutine *coroutine = frame_coroutine(frame);
    uint32_t count = (uint32_t)(frame->top - frame->registers);
    if (!coroutine->registers) TRY_OR(false, coroutine->registers, vector_new(cx, count));
    memcpy(coroutine->registers->items, frame->registers, count * sizeof(Value));
    coroutine->saved_count = count;
    coroutine->pc = frame_pc(frame);
    coroutine->state = state;
    STORE(cx, coroutine, env, frame->env);
    return true;
}

void coroutine_finish(Coroutine *coroutine) {
    coroutine->state = COROUTINE_DONE;
    coroutine->script = NULL;
    coroutine->env = NULL;
    coroutine->registers = NULL;
    coroutine->debug_frames = NULL;
    coroutine->saved_count = 0;
}

/* Completes the instruction at which the frame was suspended. */
static void deliver(Context *cx, Frame *frame, ResumeMode mode, Value value) {
    const uint16_t *pc = frame->script->code->bytecode + frame_pc(frame);
    if (*pc == OP_YIELD_DELEGATED) {
        frame->registers[pc[2]] = value_from_int(mode);
    } else if (mode == RESUME_THROW) {
        throw_value(cx, value);
        return;
    }
    if (*pc != OP_START_GENERATOR) frame->registers[pc[1]] = value;
    switch (*pc) {
    case OP_YIELD: frame->pc += mode == RESUME_RETURN ? (int32_t)operand_32(pc + 3) : LENGTH_YIELD; break;
    case OP_YIELD_DELEGATED: frame->pc += LENGTH_YIELD_DELEGATED; break;
    case OP_AWAIT: frame->pc += LENGTH_AWAIT; break;
    default: frame->pc += LENGTH_START_GENERATOR; break;
    }
}

/* Turns the newest frame, which is a staged call, into the coroutine's. Pops it on failure. */
static bool restore_frame(Context *cx, Frame *frame, Coroutine *coroutine, ResumeMode mode, Value value) {
    Value *top = frame->registers + coroutine->saved_count;
    if (!frame_fits(cx, top) && !frame_make_room(cx, top)) {
        cx->frame = frame->caller;
        return false;
    }
    memcpy(frame->registers, coroutine->registers->items, coroutine->saved_count * sizeof(Value));
    frame->top = top;
    frame->realm = coroutine->script->realm;
    frame->script = coroutine->script;
    frame->env = coroutine->env;
    frame->pc = coroutine->script->bytecode + coroutine->pc;
    frame->argument_count = coroutine->argument_count;
    frame->flags |= FRAME_COROUTINE | (coroutine->debug_frames ? FRAME_DEBUGGEE : 0);
    coroutine->state = COROUTINE_RUNNING;
    coroutine->saved_count = 0;
    coroutine->env = NULL;
    deliver(cx, frame, mode, value);
    return true;
}

Value coroutine_resume(Context *cx, Coroutine *coroutine, ResumeMode mode, Value value) {
    Frame *frame;
    CHECK(context_check_stack(cx));
    TRY(frame, frame_stage(cx, VALUE_UNDEFINED, VALUE_UNDEFINED, VALUE_UNDEFINED, 0));
    frame->flags = FRAME_ENTRY;
    CHECK(restore_frame(cx, frame, coroutine, mode, value));
    return interpret(cx);
}

/* The cases of GeneratorResume and GeneratorResumeAbrupt in which the generator does not run. */
Value generator_method(Context *cx, Args args) {
    Coroutine *generator;
    TRY(generator, (Coroutine *)args_this_kind(cx, args, KIND_GENERATOR));
    if (generator->state == COROUTINE_RUNNING) return throw_type_error(cx, "Generator is already running");
    coroutine_finish(generator);
    if (args_variant(args) == RESUME_THROW) return throw_value(cx, args_get(args, 0));
    return iterator_result_new(cx, args_variant(args) == RESUME_RETURN ? args_get(args, 0) : VALUE_UNDEFINED, true);
}

/* throw() and return() close a generator that has not started without running it. A debugger still sees its frame
 * entered and left, at the RETURN that ends its code, where no handler applies. */
static COLD bool enter_only_to_close(Context *cx, Frame *frame, Coroutine *generator, ResumeMode mode, Value value) {
    CHECK_OR(false, restore_frame(cx, frame, generator, RESUME_NEXT, VALUE_UNDEFINED));
    const Code *code = frame->script->code;
    uint32_t pc = code->length - LENGTH_RETURN;
    ASSERT(code->bytecode[pc] == OP_RETURN);
    frame->pc = frame->script->bytecode + pc;
    frame->registers[code->bytecode[pc + 1]] = value;
    if (mode == RESUME_THROW) throw_value(cx, value);
    return true;
}

Value generator_begin_resume(Context *cx, Frame *staged) {
    Args args = {staged->registers + REG_FIRST_PARAMETER, staged->argument_count};
    Coroutine *generator = (Coroutine *)value_as_object(args_this(args));
    ResumeMode mode = (ResumeMode)args_variant(args);
    if (value_is_kind(args_this(args), KIND_GENERATOR) &&
        (generator->state == COROUTINE_YIELDED || (generator->state == COROUTINE_START && mode == RESUME_NEXT)))
        return restore_frame(cx, staged, generator, mode, args_get(args, 0)) ? VALUE_HOLE : VALUE_EXCEPTION;
    if (value_is_kind(args_this(args), KIND_GENERATOR) && generator->state == COROUTINE_START &&
        generator->script->realm->debuggers)
        return enter_only_to_close(cx, staged, generator, mode, args_get(args, 0)) ? VALUE_HOLE : VALUE_EXCEPTION;
    Value result = generator_method(cx, args);
    cx->frame = staged->caller;
    return result;
}

static Value resume_after_await(Context *cx, Job *job) {
    Coroutine *coroutine = (Coroutine *)value_as_object(job->data[0]);
    if (coroutine->state != COROUTINE_AWAITING) return VALUE_UNDEFINED; /* a debugger has ended it */
    Value result =
        coroutine_resume(cx, coroutine, reaction_is_rejection(job) ? RESUME_THROW : RESUME_NEXT, job->argument);
    return object_kind(&coroutine->object) == KIND_ASYNC_CALL
               ? result
               : result_from_success(async_generator_continue(cx, coroutine, result));
}

bool coroutine_await(Context *cx, Coroutine *coroutine, Value value) {
    Job *reaction = job_new(cx, resume_after_await);
    reaction->data[0] = value_from_object(&coroutine->object);
    return promise_await(cx, value, reaction);
}

Coroutine *reaction_awaiter(const Job *reaction) {
    return reaction->run == resume_after_await ? (Coroutine *)value_as_object(reaction->data[0]) : NULL;
}

Coroutine *promise_awaiter(const Promise *promise) {
    enum { MAX_HOPS = 64 };
    for (int hop = 0; hop < MAX_HOPS && promise && promise->reactions && !promise->reactions->next; hop++) {
        const Job *reaction = promise->reactions;
        if (reaction_awaiter(reaction)) return reaction_awaiter(reaction);
        if (reaction->run != promise_run_handler && !(reaction->cell.flags & REACTION_HAS_DEPENDENT)) break;
        promise = reaction->run == promise_run_handler ? promise_resolved_by(reaction->data[0]) : NULL;
        if (!promise && value_is_kind(reaction->data[2], KIND_PROMISE)) promise = value_as_promise(reaction->data[2]);
    }
    return NULL;
}

Value coroutine_complete_async(Context *cx, Coroutine *coroutine, Value result) {
    realm_enter(cx, object_realm(&coroutine->object));
    bool succeeded = FAILED(result) ? !FAILED(promise_reject_caught(cx, coroutine->promise))
                                    : promise_resolve(cx, coroutine->promise, result);
    realm_leave(cx);
    return succeeded ? value_from_promise(coroutine->promise) : VALUE_EXCEPTION;
}
