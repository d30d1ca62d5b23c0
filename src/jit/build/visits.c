/* visits.c: forEach(), map() and their kin, as loops in which the callback can be inlined.
 *
 * The method keeps a frame of its own, as a built-in has, so that stacks look the same. After an exit, what is left of
 * its work is done from the registers of that frame, by run/visits.c. */
#include "jit/build/builder.h"

#include "jit/run/helpers.h"

static Node *result_at_end(Builder *b, Shortcut method) {
    switch (method) {
    case SHORTCUT_ARRAY_EVERY: return ir_value(b, VALUE_TRUE);
    case SHORTCUT_ARRAY_SOME: return ir_value(b, VALUE_FALSE);
    case SHORTCUT_ARRAY_FIND_INDEX: return ir_int(b, -1);
    default: return build_read(b, VISIT_TOTAL);
    }
}

static void next_state(Builder *b) {
    b->state = NULL;
    b->floor = 0;
    b->first_serial = b->graph->node_count + 1;
}

static Node *call_back(Builder *b, Shortcut method, Node *element) {
    Node *arguments[] = {build_read(b, VISIT_TOTAL), element, build_read(b, VISIT_INDEX), build_read(b, REG_THIS)};
    uint32_t skipped = method != SHORTCUT_ARRAY_REDUCE;
    return build_call(b, (Call){.callee = build_read(b, VISIT_CALLBACK),
                                .receiver = build_read(b, VISIT_RECEIVER),
                                .arguments = arguments + skipped,
                                .count = COUNT_OF(arguments) - skipped,
                                .delivery = {VISIT_ANSWER, FRAME_ENTRY, 0},
                                .is_forwarded = true});
}

static void take_answer(Builder *b, Shortcut method, Node *element, Node *answer, Join *done) {
    Node *total = build_read(b, VISIT_TOTAL), *index = build_read(b, VISIT_INDEX);
    if (method == SHORTCUT_ARRAY_REDUCE) b->registers[VISIT_TOTAL] = answer;
    if (method == SHORTCUT_ARRAY_MAP) build_store_value(b, place_of_element(b, total, index), total, answer);
    if (method == SHORTCUT_ARRAY_REDUCE || method == SHORTCUT_ARRAY_MAP || method == SHORTCUT_ARRAY_FOR_EACH) return;
    Question is_truthy = ask_truthy(b, answer, TYPE_BOOLEAN);
    Path other = build_if(b, method == SHORTCUT_ARRAY_EVERY ? question_not(is_truthy) : is_truthy);
    Join next = {0};
    join_add(b, &next, other, NULL);
    if (method == SHORTCUT_ARRAY_FILTER) {
        build_append(b, total, element);
        join_add(b, &next, path_leave(b), NULL);
    } else {
        join_value(b, done,
                   method == SHORTCUT_ARRAY_FIND         ? element
                   : method == SHORTCUT_ARRAY_FIND_INDEX ? index
                                                         : ir_value(b, value_from_bool(method == SHORTCUT_ARRAY_SOME)));
    }
    join_finish(b, &next, NULL);
}

/* Enters the path where the index is inside the length, and sends the other to the end. */
static void test_index(Builder *b, Shortcut method, Join *done) {
    Path ended = build_if(b, ask_integers(b, IF_LESS, build_read(b, VISIT_INDEX), build_read(b, VISIT_LENGTH)));
    join_add(b, done, ended, (Node *[]){result_at_end(b, method)});
}

static void build_turns(Builder *b, Shortcut method, Join *done) {
    uint64_t changing = 1u << VISIT_INDEX | (method == SHORTCUT_ARRAY_REDUCE ? 1u << VISIT_TOTAL : 0);
    OpenLoop *loop = build_loop_head(b, &changing, false);
    b->floor = 0;
    Node *index = build_int(b, build_read(b, VISIT_INDEX));
    Node *element = b->registers[VISIT_ELEMENT] = build_element_load(b, build_read(b, REG_THIS), index);
    next_state(b);
    Node *answer = b->registers[VISIT_ANSWER] = call_back(b, method, element);
    next_state(b);
    if (b->block) ir_rely_on(b, b->block);
    take_answer(b, method, element, answer, done);
    b->registers[VISIT_ELEMENT] = NULL;
    b->registers[VISIT_ANSWER] = loop->values[VISIT_ANSWER];
    b->registers[VISIT_INDEX] = ir_integer(b, IR_ADD, REP_INT32, index, ir_int(b, 1));
    test_index(b, method, done);
    join_add(b, &loop->back, path_leave(b), b->registers);
    build_loop_end(b, loop);
}

Node *build_visit(Builder *b, Shortcut method, const Call *call) {
    bool reduces = method == SHORTCUT_ARRAY_REDUCE;
    if (call_expects(b, call, 0) != TYPE_ARRAY || !types_within(call_expects(b, call, 1), TYPE_CALLABLE) ||
        call->count < 1u + reduces || build_is_cautious(b, CAUTION_ALONE) || b->pass >= PASS_WITHOUT_GUESSES)
        return NULL;
    build_check_type(b, call->receiver, TYPE_ARRAY);
    build_check_type(b, call->arguments[0], TYPE_CALLABLE);
    Node *length = build_array_length(b, call->receiver), *total = reduces ? call->arguments[1] : NULL;
    if (method == SHORTCUT_ARRAY_MAP || method == SHORTCUT_ARRAY_FILTER)
        total = build_help(b, help_array_like, TYPE_ARRAY, call->receiver,
                           method == SHORTCUT_ARRAY_MAP ? length : ir_int(b, 0), NULL);
    if (!b->block) return ir_value(b, VALUE_UNDEFINED);

    Outer outer = build_enter_activation(b, call, NULL, VISIT_REGISTER_COUNT);
    b->activation->script = ir_bits(b, REP_WORD, 0);
    b->registers[VISIT_CALLBACK] = call->arguments[0];
    b->registers[VISIT_RECEIVER] = reduces ? NULL : call_argument(b, call, 1);
    b->registers[VISIT_LENGTH] = length;
    b->registers[VISIT_INDEX] = ir_int(b, 0);
    b->registers[VISIT_TOTAL] = total;
    b->registers[VISIT_ANSWER] = ir_value(b, VALUE_HOLE);
    Join done = {.width = 1};
    test_index(b, method, &done);
    if (b->block) build_turns(b, method, &done);
    Node *result = join_result(b, &done);
    build_leave_activation(b, &outer);
    return result;
}
