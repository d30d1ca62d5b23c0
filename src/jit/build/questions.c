/* questions.c: conditions, and the four things that are done with one: making a boolean, checking, ensuring and
 * branching. One whose answer is known makes no code. */
#include "jit/build/builder.h"

#include "jit/operands.h"
#include "vm/value/convert.h"

static Question answered(bool answer) { return (Question){.answer = maybe_from_bool(answer)}; }

static bool condition_holds(Condition condition, int64_t left, int64_t right) {
    if (condition & 1) return !condition_holds(condition_opposite(condition), left, right);
    switch (condition) {
    case IF_EQUAL: return left == right;
    case IF_LESS: return left < right;
    case IF_GREATER: return left > right;
    case IF_BELOW: return (uint64_t)left < (uint64_t)right;
    case IF_ABOVE: return (uint64_t)left > (uint64_t)right;
    default: return (left & right) == 0;
    }
}

Question ask_integers(Builder *b, Condition condition, Node *left, Node *right) {
    bool is_narrow = left->rep == REP_INT32;
    if (node_is_constant(left) && node_is_constant(right))
        return answered(is_narrow ? condition_holds(condition, node_int(left), node_int(right))
                                  : condition_holds(condition, left->constant, right->constant));
    if (left == right && condition < IF_NONE_SET) return answered(condition_holds(condition, 0, 0));
    if (node_is_constant(left)) return ask_integers(b, condition_mirrored(condition), right, left);
    Node form = {.variant = ASK_INTEGERS, .condition = condition, .width = is_narrow ? W32 : W64};
    return (Question){form, left, right, MAYBE_FAILED};
}

Question ask_doubles(DoubleCondition condition, Node *left, Node *right) {
    return (Question){{.variant = ASK_DOUBLES, .condition = condition}, left, right, MAYBE_FAILED};
}

Question ask_type(Builder *b, Node *value, TypeSet types) {
    TypeSet known = ir_type(b, value);
    if (types_within(known, types) || !(known & types)) return answered(types_within(known, types));
    return (Question){{.variant = ASK_TYPE, .wanted = types, .known = {known}}, value, NULL, MAYBE_FAILED};
}

Question question_not(Question question) {
    if (!FAILED(question.answer)) return answered(!question.answer);
    if (question.form.variant == ASK_INTEGERS || question.form.variant == ASK_DOUBLES)
        question.form.condition ^= 1;
    else
        question.form.is_negated = !question.form.is_negated;
    return question;
}

static Question question_of(const Node *answer) {
    Node form = {.variant = answer->variant,
                 .condition = answer->condition,
                 .width = answer->width,
                 .is_negated = answer->is_negated,
                 .wanted = answer->wanted,
                 .known = {answer->known[0], answer->known[1]}};
    return (Question){form, answer->inputs[0], answer->input_count > 1 ? answer->inputs[1] : NULL, MAYBE_FAILED};
}

Question ask_truthy(Builder *b, Node *value, TypeSet seen) {
    value = node_without_box(value);
    if (value->op == IR_ANSWER && !value->is_in_memory) {
        ir_rely_on(b, value->block);
        return question_of(value);
    }
    if (value->rep == REP_DOUBLE) return ask_doubles(IF_DOUBLE_LESS_OR_GREATER, value, ir_double(b, 0));
    Node *number = build_known_int(b, value);
    if (number) return ask_integers(b, IF_NOT_EQUAL, number, ir_int(b, 0));
    if (node_is_constant(value) && types_within(value->type, TYPE_PRIMITIVE))
        return answered(value_is_truthy((Value){(uint64_t)value->constant}));
    TypeSet known = ir_type(b, value);
    if (types_within(known, TYPE_BOOLEAN | TYPE_NULLISH))
        return ask_integers(b, IF_EQUAL, value, ir_value(b, VALUE_TRUE));
    if (types_within(known, TYPE_OBJECT | TYPE_SYMBOL | TYPE_NULLISH))
        return question_not(ask_type(b, value, TYPE_NULLISH));
    Node form = {.variant = ASK_TRUTHY, .wanted = ir_expect(b, value, seen), .known = {known}};
    return (Question){form, value, NULL, MAYBE_FAILED};
}

Question ask_equal(Builder *b, Node *left, Node *right) {
    TypeSet a = ir_type(b, left), c = ir_type(b, right);
    if (a & TYPE_NUMBER) a |= TYPE_NUMBER;
    if (!(a & c)) return answered(false);
    left = build_tagged(b, left);
    right = build_tagged(b, right);
    if (!(a & c & (TYPE_NUMBER | TYPE_STRING | TYPE_BIGINT))) return ask_integers(b, IF_EQUAL, left, right);
    return (Question){{.variant = ASK_EQUAL, .known = {a, c}}, left, right, MAYBE_FAILED};
}

/* ---- Uses ---- */

static size_t question_inputs(const Question *question, Node **inputs) {
    inputs[0] = question->a;
    inputs[1] = question->b;
    return question->b ? 2 : 1;
}

static Node *add_question(Builder *b, IrOp op, Question question) {
    Node *inputs[2];
    question.form.op = op;
    return ir_add(b, &question.form, inputs, question_inputs(&question, inputs));
}

Node *build_answer(Builder *b, Question question) {
    if (!FAILED(question.answer)) return ir_value(b, value_from_bool(question.answer));
    question.form.rep = REP_TAGGED;
    question.form.type = TYPE_BOOLEAN;
    return add_question(b, IR_ANSWER, question);
}

static void learn_from(Builder *b, const Question *question, Block *block, bool holds) {
    const Node *form = &question->form;
    if (holds == form->is_negated) {
        if (form->variant == ASK_TYPE) ir_learn(b, question->a, block, TYPE_ANY & ~form->wanted);
        if (form->variant == ASK_TRUTHY) ir_learn(b, question->a, block, TYPE_ANY & ~(TYPE_OBJECT | TYPE_SYMBOL));
    } else {
        if (form->variant == ASK_TYPE) ir_learn(b, question->a, block, form->wanted);
        if (form->variant == ASK_TRUTHY) ir_learn(b, question->a, block, TYPE_ANY & ~TYPE_NULLISH);
    }
}

void build_check(Builder *b, Question question, ExitReason reason) {
    if (question.answer == MAYBE_YES || !b->block) return;
    if (question.answer == MAYBE_NO) {
        build_exit(b, reason);
        return;
    }
    question.form.exit = ir_exit(b, NULL, reason);
    learn_from(b, &question, add_question(b, IR_CHECK, question)->block, true);
}

Node *build_ensure(Builder *b, Question question, Helper *helper, Node *first, Node *second) {
    if (question.answer == MAYBE_YES) return NULL;
    if (question.answer == MAYBE_NO) question = ask_integers(b, IF_EQUAL, first, ir_bits(b, REP_WORD, 0));
    ASSERT(question.form.variant == ASK_INTEGERS && question.b);
    question.form.op = IR_ENSURE;
    question.form.helper = helper;
    return ir_add(b, &question.form, INPUTS(question.a, question.b, first, second));
}

/* The paths where it holds, and where it does not. */
static void split(Builder *b, const Question *question, Path paths[2]) {
    if (!FAILED(question->answer) || !b->block) {
        paths[0] = paths[1] = (Path){0};
        paths[question->answer == MAYBE_NO] = path_leave(b);
        return;
    }
    Node form = question->form, *inputs[2];
    form.op = IR_BRANCH;
    if (form.variant == ASK_EQUAL) form.exit = ir_exit(b, build_state_before(b), EXIT_DECLINED);
    Node *branch = ir_new(b, &form, inputs, question_inputs(question, inputs));
    Block *block = b->block;
    block_end(b, branch, paths, 2);
    b->block = block;
    learn_from(b, question, paths[0].block, true);
    learn_from(b, question, paths[1].block, false);
    b->block = NULL;
}

Path build_if(Builder *b, Question question) {
    Path paths[2];
    split(b, &question, paths);
    path_enter(b, paths[0]);
    return paths[1];
}

void build_jump_if(Builder *b, Question question) {
    uint32_t target = b->pc + (uint32_t)instruction_jump(b->instruction, 0);
    uint32_t ways = b->note->flags & (NOTE_JUMPED | NOTE_FELL);
    bool goes_one_way = ways == NOTE_JUMPED || ways == NOTE_FELL;
    /* Sooner or later a loop ends, and its end is not worth an exit if what follows has run. */
    uint32_t other = ways == NOTE_FELL ? target : b->pc + instruction_length(b->instruction);
    const Body *body = b->activation->body;
    bool leaves_loop = (target <= b->pc) && (body->notes[body_index(body, other)].flags & NOTE_REACHED);
    if (FAILED(question.answer) && goes_one_way && !leaves_loop && !build_is_cautious(b, CAUTION_ALONE) &&
        !b->plan->is_last_version) {
        build_check(b, ways == NOTE_JUMPED ? question : question_not(question), EXIT_UNREACHED);
        if (ways == NOTE_JUMPED) build_goto(b, path_leave(b), target);
        return;
    }
    Path paths[2];
    split(b, &question, paths);
    build_goto(b, paths[0], target);
    path_enter(b, paths[1]);
}
