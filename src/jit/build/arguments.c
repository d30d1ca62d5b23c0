/* arguments.c: `arguments` and rest parameters. An arguments object that is only measured, indexed and applied is never
 * made. Any other use of it is noticed by build_read(), and the graph is built again with a real one. */
#include "jit/build/builder.h"

bool build_arguments(Builder *b) {
    const Body *body = b->activation->body;
    if (OPERAND(b, 2) == ARGUMENTS_MAPPED || build_hint(b, b->activation->key, 0)->arguments_escape ||
        b->pass >= PASS_WITHOUT_GUESSES)
        return false;
    for (uint32_t i = 0; i < body->code->parameter_count; i++)
        if (set_has(body->assigned, REG_FIRST_PARAMETER + i)) return false;
    Node form = {.op = IR_ARGUMENTS, .rep = REP_TAGGED, .variant = (uint8_t)OPERAND(b, 2), .type = TYPE_OTHER_OBJECT};
    build_result(b, ir_new(b, &form, NULL, 0));
    return true;
}

Node **build_argument_list(Builder *b) {
    const Activation *activation = b->activation;
    const Code *code = activation->body->code;
    Node **list = GRAPH_ARRAY(b->graph, Node *, activation->argument_count);
    for (uint32_t i = 0; i < activation->argument_count; i++)
        list[i] = build_read(b, i < code->parameter_count ? REG_FIRST_PARAMETER + i
                                                          : code->register_count + i - code->parameter_count);
    return list;
}

bool build_rest(Builder *b) {
    const Activation *activation = b->activation;
    if (!activation->caller) return false;
    uint32_t skipped = MIN(activation->argument_count, activation->body->code->parameter_count);
    Node *rest = build_array(b, build_argument_list(b) + skipped, activation->argument_count - skipped);
    if (rest) build_result(b, rest);
    return rest != NULL;
}

Node *build_argument_count(Builder *b) {
    if (b->activation->caller) return ir_int(b, (int32_t)b->activation->argument_count);
    return build_load(b, FIELD(ir_pinned(b, PINNED_FRAME), Frame, argument_count, MEMORY_FIXED));
}

Node *build_argument_at(Builder *b, Node *index) {
    build_check(b, ask_integers(b, IF_BELOW, index, build_argument_count(b)), EXIT_CHECK);
    if (!b->block) return ir_value(b, VALUE_UNDEFINED);
    if (b->activation->caller) {
        Node **list = build_argument_list(b), *chosen = ir_value(b, VALUE_UNDEFINED);
        if (node_is_constant(index)) return list[node_int(index)];
        for (uint32_t i = 0; i < b->activation->argument_count; i++)
            chosen = ir_select(b, IF_EQUAL, index, ir_int(b, (int32_t)i), build_tagged(b, list[i]), chosen);
        return chosen;
    }
    const Code *code = b->activation->body->code;
    Node *parameters = ir_int(b, code->parameter_count);
    Node *as_parameter = ir_integer(b, IR_ADD, REP_INT32, index, ir_int(b, REG_FIRST_PARAMETER));
    Node *as_extra = ir_integer(b, IR_ADD, REP_INT32, index, ir_int(b, code->register_count - code->parameter_count));
    Place place = place_in_frame(b, offsetof(Frame, registers), W64);
    place.index =
        code->parameter_count == 0 ? as_extra : ir_select(b, IF_BELOW, index, parameters, as_parameter, as_extra);
    place.shift = 3;
    return build_load_value(b, place, TYPE_VALUE);
}
