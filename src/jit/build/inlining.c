/* inlining.c: which calls to build in line, and the activations that stand for them. An inlined frame has its place on
 * the VM stack, just where the interpreter would put it, but nothing is written there unless it calls out. */
#include "jit/build/builder.h"

#include "jit/settings.h"

enum {
    MAX_DEPTH = 7,
    MAX_OFFSET = 4096,
    /* In units of bytecode that has run */
    TINY_LENGTH = 48,
    SMALL_LENGTH = 160,
    MAX_LENGTH = 640,
    TOTAL_LENGTH = 2600,
    MAX_WHOLE_LENGTH = 3000,
};

static uint32_t weight_of_call(const Builder *b) {
    const Body *body = b->activation->body;
    return body ? b->weight * b->note->hits / MAX(body->most_hits, 1) : MIN(b->weight * 8, FULL_WEIGHT);
}

static uint32_t count_activations(const Activation *activation, const Body *body) {
    uint32_t count = 0;
    for (; activation; activation = activation->caller ? activation->caller->activation : NULL)
        count += activation->body == body;
    return count;
}

bool build_wants_to_inline(Builder *b, Body *body, const Call *call) {
    const FunctionCode *function = body->function;
    const Activation *activation = b->activation;
    bool needs_new = function->kind == FUNCTION_BASE_CONSTRUCTOR || function->kind == FUNCTION_DERIVED_CONSTRUCTOR;
    if (function->is_async || function->is_generator || function->kind >= FUNCTION_SCRIPT ||
        (needs_new && !call->new_target))
        return false;
    if (body->code->length > MAX_WHOLE_LENGTH || activation->depth >= MAX_DEPTH ||
        activation->offset + activation->size > MAX_OFFSET)
        return false;
    if (call->count > body->code->parameter_count + (uint32_t)MAX_NATIVE_EXTRAS) return false;
    if (!body->notes) body_freeze(b->plan->graph, body);
    uint32_t length = body->reached_length, weight = weight_of_call(b),
             recursions = count_activations(activation, body);
    if (!(body->notes[0].flags & NOTE_REACHED) || recursions > (length <= SMALL_LENGTH / 2)) return false;
    uint32_t limit = weight >= FULL_WEIGHT / 4 ? MAX_LENGTH : weight >= FULL_WEIGHT / 32 ? SMALL_LENGTH : TINY_LENGTH;
    uint32_t total = length <= TINY_LENGTH ? 2 * TOTAL_LENGTH : TOTAL_LENGTH;
    return length <= limit && b->inlined_length + length <= total && body_analyse(b->plan->graph, body);
}

Outer build_enter_activation(Builder *b, const Call *call, Body *body, uint32_t register_count) {
    Outer outer = {b->activation,  b->registers, b->pc,    b->first_serial, b->weight,
                   b->instruction, b->note,      b->blame, b->state};
    Activation *activation = GRAPH_NEW(b->graph, Activation);
    *activation = (Activation){
        .caller = build_state_during(b, call->delivery),
        .body = body,
        .offset = outer.activation->offset + outer.activation->size,
        .size = frame_size(register_count),
        .width = register_count + 1,
        .argument_count = call->count,
        .delivery = call->delivery,
        .key = (outer.activation->key * 31 + b->pc) * 0x9E3779B1u + (body ? body->profile->id : 0),
        .depth = outer.activation->depth + 1,
        .first_block = b->block->index,
        .floor = MAX(b->floor, outer.activation->floor),
        .callee = call->callee,
        .receiver = call->receiver,
    };
    b->graph->extent = MAX(b->graph->extent, activation->offset + activation->size);
    b->weight = weight_of_call(b);
    b->activation = activation;
    b->registers = GRAPH_ARRAY(b->graph, Node *, activation->width);
    b->registers[REG_CALLEE] = call->callee;
    b->registers[REG_NEW_TARGET] = call->new_target;
    b->registers[REG_THIS] = call->receiver;
    b->state = NULL;
    b->first_serial = b->graph->node_count + 1;
    return outer;
}

void build_leave_activation(Builder *b, const Outer *outer) {
    b->activation = outer->activation;
    b->registers = outer->registers;
    b->pc = outer->pc;
    b->first_serial = outer->first_serial;
    b->weight = outer->weight;
    b->instruction = outer->instruction;
    b->note = outer->note;
    b->blame = outer->blame;
    b->state = outer->state;
}

Node *build_inlined(Builder *b, Body *body, const Call *call) {
    if (!b->block) return ir_value(b, VALUE_UNDEFINED);
    const Code *code = body->code;
    uint32_t given = MIN(call->count, code->parameter_count), extras = call->count - given;
    Node *script = build_load(b, FIELD(call->callee, Function, script, MEMORY_FIXED));
    Node *env = build_load(b, FIELD(call->callee, Function, env, MEMORY_FIXED));
    b->inlined_length += body->reached_length;
    Outer outer = build_enter_activation(b, call, body, code->register_count + extras);
    Activation *activation = b->activation;
    Join returns = {.width = 1};
    activation->argument_count = given + extras;
    activation->script = script;
    activation->returns = &returns;
    *build_env(b) = activation->closure_env = env;
    for (uint32_t i = 0; i < given + extras; i++)
        b->registers[i < given ? REG_FIRST_PARAMETER + i : code->register_count + i - given] = call->arguments[i];
    build_activation(b, 0);
    Node *result = join_result(b, &returns);
    build_leave_activation(b, &outer);
    if (b->block) ir_rely_on(b, b->block);
    return result;
}
