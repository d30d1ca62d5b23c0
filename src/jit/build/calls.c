/* calls.c: calls and constructions: choosing among the callees that have been seen, and staging a frame. */
#include "jit/build/builder.h"

#include "jit/run/entering.h"
#include "vm/exec/call.h"
#include "vm/object/array.h"

enum { MAX_INLINED_TARGETS = 4 };

typedef struct Targets {
    Seen seen[MAX_SEEN];
    uint32_t count;
    uint32_t kinds;
} Targets;

static Targets targets_of(const Builder *b, const Call *call) {
    Targets targets = {0};
    const Record *record = build_record(b, b->note->targets);
    if (!record || build_is_cautious(b, CAUTION_DYNAMIC)) return targets;
    if (call->is_forwarded ? record->has_overflowed_forwarded : record->has_overflowed) return targets;
    for (const Seen *seen = record->seen; seen < record->seen + record->count; seen++) {
        if (seen->is_forwarded != call->is_forwarded) continue;
        targets.seen[targets.count++] = *seen;
        targets.kinds |= SEEN_BIT(seen->kind);
    }
    return targets;
}

Delivery build_delivery(const Builder *b, FrameFlag flags) {
    return (Delivery){OPERAND(b, 1), (uint16_t)flags, instruction_length(b->instruction)};
}

TypeSet call_expects(Builder *b, const Call *call, uint32_t index) {
    uint32_t seen = index + call->is_forwarded;
    Node *value = index == 0 ? call->receiver : call_argument(b, call, index - 1);
    return ir_expect(b, value, seen < COUNT_OF(b->note->types) ? build_seen(b, seen) : TYPE_NONE);
}

/* ---- Staging ---- */

static uint32_t staged_offset(const Builder *b) { return b->activation->offset + b->activation->size; }

#define STAGED(b, member) place_in_frame(b, staged_offset(b) + offsetof(Frame, member), WIDTH_OF(Frame, member))

static void stage_register(Builder *b, uint32_t index, Node *value) {
    value = value ? build_tagged(b, value) : ir_value(b, VALUE_UNDEFINED);
    build_store(b, place_in_frame(b, staged_offset(b) + (uint32_t)frame_register_offset(index), W64), value);
}

static void stage(Builder *b, const Call *call, FrameFlag flags) {
    _Static_assert(offsetof(Frame, flags) == offsetof(Frame, result_register) + 2, "they are stored together");
    build_publish(b);
    for (uint32_t i = 0; i < call->count; i++) stage_register(b, REG_FIRST_PARAMETER + i, call->arguments[i]);
    stage_register(b, REG_THIS, call->receiver);
    stage_register(b, REG_NEW_TARGET, call->new_target);
    stage_register(b, REG_CALLEE, call->callee);
    build_store(b, STAGED(b, caller), build_frame_address(b, b->activation->offset));
    build_store(b, STAGED(b, argument_count), ir_int(b, (int32_t)call->count));
    build_store(b, place_in_frame(b, staged_offset(b) + offsetof(Frame, result_register), W32),
                ir_int(b, (int32_t)flags << 16));
}

static Node *call_staged(Builder *b, const Call *call, Node form, Node *const *inputs, size_t count) {
    if (!b->block) return ir_value(b, VALUE_UNDEFINED);
    form.op = IR_CALL;
    form.rep = REP_TAGGED;
    form.constant = staged_offset(b);
    form.type = form.type != TYPE_NONE ? form.type : TYPE_VALUE;
    form.exit = ir_exit(b, build_state_during(b, call->delivery), EXIT_PLANNED);
    form.exit->delivery = call->delivery;
    return ir_add(b, &form, inputs, count);
}

static Node *call_anything(Builder *b, const Call *call) {
    Node *callee = build_tagged(b, call->callee);
    stage(b, call, FRAME_ENTRY | (call->delivery.flags & FRAME_CONSTRUCT));
    Node *result =
        call_staged(b, call, (Node){.variant = CALL_ANYTHING, .known = {ir_type(b, callee)}}, INPUTS(callee));
    memory_change_all(b);
    return result;
}

static Node *call_general(Builder *b, const Call *call, Value (*function)(Context *, Frame *)) {
    stage(b, call, FRAME_ENTRY | (call->delivery.flags & FRAME_CONSTRUCT));
    Node form = {.variant = CALL_GENERAL,
                 .function = (AnyFunction *)function,
                 .type = call->new_target ? TYPE_OBJECT : TYPE_VALUE};
    Node *result = call_staged(b, call, form, NULL, 0);
    memory_change_all(b);
    return result;
}

/* ---- Built-ins ---- */

static Node *spec_of(Builder *b, Node *callee) {
    return build_load(b, FIELD(callee, NativeFunction, spec, MEMORY_FIXED));
}

static Node *call_native(Builder *b, const Call *call, bool is_quiet) {
    Node *callee = build_tagged(b, call->callee);
    Node *function = build_load(b, FIELD(spec_of(b, callee), NativeSpec, call, MEMORY_FIXED));
    Node *realm = build_load(
        b, FIELD(build_load(b, FIELD(callee, Object, shape, MEMORY_TRANSITION)), Shape, realm, MEMORY_FIXED));
    stage(b, call, 0);
    build_store(b, STAGED(b, top),
                build_frame_address(b, staged_offset(b) + frame_size(REG_FIRST_PARAMETER + call->count)));
    build_store(b, STAGED(b, realm), realm);
    build_store(b, STAGED(b, script), ir_bits(b, REP_WORD, 0));
    build_store(b, STAGED(b, native), ir_int(b, 0));
    build_store(b, FIELD(ir_pinned(b, PINNED_CONTEXT), Context, frame, MEMORY_VOLATILE),
                build_frame_address(b, staged_offset(b)));
    Node *result =
        call_staged(b, call, (Node){.variant = CALL_NATIVE}, INPUTS(function, ir_int(b, (int32_t)call->count)));
    if (!is_quiet) memory_change_all(b);
    return result;
}

static Node *call_any_native(Builder *b, const Call *call) {
    Node *callee = build_tagged(b, call->callee);
    build_check_type(b, callee, TYPE_OBJECT);
    build_check(b, ask_memory(b, FIELD(callee, Cell, kind, MEMORY_FIXED), IF_EQUAL, ir_int(b, KIND_NATIVE_FUNCTION)),
                EXIT_CHECK);
    build_check(b,
                ask_memory(b, FIELD(spec_of(b, callee), NativeSpec, forwarding, MEMORY_FIXED), IF_EQUAL,
                           ir_int(b, FORWARD_NONE)),
                EXIT_CHECK);
    return call_native(b, call, false);
}

/* Checks that a built-in which is quiet for primitives is given only those, unless it has been seen not to be. */
static bool keep_quiet(Builder *b, Shortcut shortcut, const Call *call) {
    if (shortcut == SHORTCUT_QUIET || shortcut > SHORTCUT_QUIET_STATIC) return shortcut == SHORTCUT_QUIET;
    uint32_t first = shortcut == SHORTCUT_QUIET_STATIC;
    for (uint32_t i = first; i <= call->count; i++)
        if (call_expects(b, call, i) & TYPE_OBJECT) return false;
    for (uint32_t i = first; i <= call->count; i++)
        build_check(b, question_not(ask_type(b, i == 0 ? call->receiver : call->arguments[i - 1], TYPE_OBJECT)),
                    EXIT_CHECK);
    return true;
}

static Call forwarded(Builder *b, const Call *call) {
    build_check_type(b, call->receiver, TYPE_CALLABLE);
    return (Call){.callee = call->receiver,
                  .receiver = call_argument(b, call, 0),
                  .arguments = call->arguments + 1,
                  .count = call->count - (call->count != 0),
                  .delivery = call->delivery,
                  .is_forwarded = true};
}

static Node *call_shortcut(Builder *b, Shortcut shortcut, const Call *call) {
    bool calls_on = shortcut == SHORTCUT_FUNCTION_CALL || shortcut == SHORTCUT_FUNCTION_APPLY;
    if (shortcut == SHORTCUT_FUNCTION_APPLY || (calls_on && call->is_forwarded)) return call_anything(b, call);
    /* One of many that share a shortcut is not worth a guard that may keep failing. */
    if (shortcut <= SHORTCUT_QUIET_STATIC && build_is_cautious(b, CAUTION_ALONE)) return call_any_native(b, call);
    build_check_shortcut(b, call->callee, shortcut);
    if (calls_on) return build_call(b, forwarded(b, call));
    Node *result = shortcut < SHORTCUT_ARRAY_EVERY ? build_shortcut(b, shortcut, call)
                   : call->is_forwarded            ? NULL
                                                   : build_visit(b, shortcut, call);
    return result ? result : call_native(b, call, keep_quiet(b, shortcut, call));
}

static bool is_shortcut(const Seen *seen) {
    return seen->kind == SEEN_SHORTCUT && seen->id > SHORTCUT_NONE && seen->id < SHORTCUT_COUNT;
}

static bool are_plain_natives(const Targets *targets) {
    for (const Seen *seen = targets->seen; seen < targets->seen + targets->count; seen++) {
        bool calls_on = seen->id == SHORTCUT_FUNCTION_CALL || seen->id == SHORTCUT_FUNCTION_APPLY;
        if (seen->kind != SEEN_NATIVE && (seen->kind != SEEN_SHORTCUT || calls_on)) return false;
    }
    return targets->count != 0;
}

/* ---- Scripts ---- */

static Body *body_seen(Builder *b, const Seen *seen) {
    return seen->kind == SEEN_FUNCTION || seen->kind == SEEN_CLOSURES ? build_body_of(b, seen->id) : NULL;
}

static void check_callee(Builder *b, const Call *call, const Seen *seen, Body *body) {
    if (seen->kind == SEEN_FUNCTION && !build_is_cautious(b, CAUTION_ALONE) && !call->callee->fresh)
        build_check_function(b, call->callee, body);
    else
        build_check_scripts(b, call->callee, &body, 1);
}

static Node *call_one_of(Builder *b, const Call *call, const Targets *targets) {
    Body *bodies[MAX_INLINED_TARGETS];
    if (targets->count == 0 || targets->count > MAX_INLINED_TARGETS) return NULL;
    uint32_t before = b->inlined_length;
    bool is_wanted = true;
    for (uint32_t i = 0; is_wanted && i < targets->count; i++) {
        bodies[i] = body_seen(b, &targets->seen[i]);
        is_wanted = bodies[i] && build_wants_to_inline(b, bodies[i], call);
        for (uint32_t j = 0; j < i; j++) is_wanted &= bodies[j] != bodies[i];
        if (is_wanted) b->inlined_length += bodies[i]->reached_length * (targets->count > 1 ? 2 : 0);
    }
    b->inlined_length = before;
    if (!is_wanted) return NULL;
    if (targets->count == 1) {
        check_callee(b, call, &targets->seen[0], bodies[0]);
        return build_inlined(b, bodies[0], call);
    }
    Node *way = build_check_scripts(b, call->callee, bodies, targets->count);
    Join join = {.width = 1};
    for (uint32_t i = 0; i < targets->count; i++) {
        Path others = {0};
        if (i + 1 < targets->count) others = build_if(b, ask_integers(b, IF_EQUAL, way, ir_int(b, (int32_t)i)));
        join_value(b, &join, build_inlined(b, bodies[i], call));
        path_enter(b, others);
    }
    return join_result(b, &join);
}

/* The `this` of a base constructor. */
static Node *new_instance(Builder *b, Node *new_target, uint32_t capacity) {
    enum { USUAL_SLOT = 2, WAYS_FOR_SUBCLASSES = 4 }; /* after length and name */
    bool is_cautious = build_is_cautious(b, CAUTION_ALONE);
    uint32_t ways = is_cautious ? MAX_SEEN : ir_is(b, new_target, TYPE_FUNCTION) ? 1 : WAYS_FOR_SUBCLASSES;
    build_check_type(b, new_target, TYPE_OBJECT);
    KeyName key = key_name_fixed(KEY(prototype));
    Guard *guard = guard_new(b, GUARD_SHAPE, ways, 0);
    guard_add_fact(b, guard, (Fact){.kind = FACT_OWN, .slot = USUAL_SLOT, .key = key});
    build_guard(b, guard, new_target, NULL);
    Node *prototype = build_load_value(b, place_of_slot(b, new_target, USUAL_SLOT, memory_of_key(key)), TYPE_VALUE);
    capacity = MIN((MAX(capacity, 2) + 1) & ~1u, MAX_INSTANCE_SLOTS);
    Layout layout = {.guard = build_guard(b, guard_new(b, GUARD_PROTOTYPE, ways, 0), prototype, NULL),
                     .is_closed = is_cautious,
                     .is_complete = true,
                     .capacity = (uint16_t)capacity};
    Node *instance = build_object(b, build_detail(b, layout.guard, 0, REP_TAGGED), capacity);
    layout_attach(b, instance, layout);
    return instance;
}

static Node *construct(Builder *b, Call call, const Targets *targets) {
    const Seen *seen = &targets->seen[0];
    if (targets->count == 1 && is_shortcut(seen) && seen->id == SHORTCUT_ARRAY_CONSTRUCTOR &&
        call.new_target == call.callee) {
        build_check_shortcut(b, call.callee, SHORTCUT_ARRAY_CONSTRUCTOR);
        Node *array = build_shortcut(b, SHORTCUT_ARRAY_CONSTRUCTOR, &call);
        if (array) return array;
    }
    Body *body = targets->count == 1 ? body_seen(b, seen) : NULL;
    if (!body || !function_code_constructs(body->function)) return call_general(b, &call, native_dispatch);
    check_callee(b, &call, seen, body);
    bool is_derived = body->function->kind == FUNCTION_DERIVED_CONSTRUCTOR;
    call.receiver = is_derived ? ir_value(b, VALUE_HOLE) : new_instance(b, call.new_target, seen->slot);
    Node *result = build_wants_to_inline(b, body, &call) ? build_inlined(b, body, &call) : call_anything(b, &call);
    if (is_derived) {
        ir_learn(b, result, b->block, TYPE_OBJECT);
        return result;
    }
    Join join = {.width = 1};
    Path primitive = build_if(b, ask_type(b, result, TYPE_OBJECT));
    join_value(b, &join, result);
    path_enter(b, primitive);
    join_value(b, &join, call.receiver);
    return join_result(b, &join);
}

Node *build_call(Builder *b, Call call) {
    if (!b->block) return ir_value(b, VALUE_UNDEFINED);
    call.callee = build_tagged(b, call.callee);
    Targets targets = targets_of(b, &call);
    const FunctionCode *made = call.callee->fresh ? call.callee->fresh->function : NULL;
    if (made && profile_of(made) && !build_is_cautious(b, CAUTION_DYNAMIC))
        targets = (Targets){.seen = {{.id = profile_of(made)->id, .kind = SEEN_CLOSURES}}, .count = 1};
    if (call.new_target) return construct(b, call, &targets);
    if (targets.count == 1 && is_shortcut(&targets.seen[0])) return call_shortcut(b, targets.seen[0].id, &call);
    if (are_plain_natives(&targets)) return call_any_native(b, &call);
    Node *result = call_one_of(b, &call, &targets);
    return result ? result : call_anything(b, &call);
}

/* ---- The instructions ---- */

static void take_listed(Builder *b, Call *call, uint32_t list) {
    call->count = OPERAND(b, list);
    call->arguments = GRAPH_ARRAY(b->graph, Node *, call->count + 1);
    for (uint32_t i = 0; i < call->count; i++) call->arguments[i] = build_operand(b, list + 1 + i);
}

/* The arguments of a spread call are known if its array has only just been made. */
static bool take_spread(Builder *b, Call *call) {
    Node *array = build_operand(b, 4);
    int32_t length = build_known_length(b, array);
    if (length < 0 || build_is_cautious(b, CAUTION_DYNAMIC)) return false;
    call->count = (uint32_t)length;
    call->arguments = GRAPH_ARRAY(b->graph, Node *, call->count + 1);
    for (uint32_t i = 0; i < call->count; i++) call->arguments[i] = build_element_load(b, array, ir_int(b, (int32_t)i));
    return true;
}

/* f.apply(x, arguments) */
static Node *apply_arguments(Builder *b, Call call) {
    Targets targets = targets_of(b, &call);
    bool is_apply =
        targets.count == 1 && is_shortcut(&targets.seen[0]) && targets.seen[0].id == SHORTCUT_FUNCTION_APPLY;
    if (!is_apply || OPERAND(b, 4) != 2 || build_peek(b, OPERAND(b, 6))->op != IR_ARGUMENTS) return NULL;
    build_check_shortcut(b, call.callee, SHORTCUT_FUNCTION_APPLY);
    Node *receiver = build_operand(b, 5);
    call.arguments = &receiver;
    call.count = 1;
    call = forwarded(b, &call);
    if (!b->activation->caller) return call_general(b, &call, native_apply_arguments);
    call.arguments = build_argument_list(b);
    call.count = b->activation->argument_count;
    return build_call(b, call);
}

static bool initialize_fields(Builder *b) {
    if (!(b->note->flags & NOTE_REACHED) || build_is_cautious(b, CAUTION_ALONE)) return false;
    ir_rely_on_callee(b);
    Node *initializer =
        build_load_value(b, FIELD(build_operand(b, 2), Function, initializer, MEMORY_LAYOUT), TYPE_FUNCTION);
    bool has_one = b->note->targets != 0;
    build_check(b, ask_integers(b, has_one ? IF_NOT_EQUAL : IF_EQUAL, initializer, ir_bits(b, REP_WORD, 0)),
                EXIT_CHECK);
    if (has_one)
        build_call(b, (Call){.callee = initializer,
                             .receiver = build_operand(b, 1),
                             .delivery = build_delivery(b, FRAME_DISCARD)});
    return true;
}

bool build_invocation(Builder *b) {
    Opcode op = *b->instruction;
    if (op == OP_INIT_FIELDS) return initialize_fields(b);
    bool constructs = op == OP_CONSTRUCT || op == OP_CONSTRUCT_SPREAD;
    if (!constructs && op != OP_CALL && op != OP_CALL_METHOD && op != OP_CALL_SPREAD) return false;
    Call call = {.callee = build_operand(b, 2),
                 .receiver = ir_value(b, VALUE_UNDEFINED),
                 .delivery = build_delivery(b, constructs ? FRAME_CONSTRUCT : 0)};
    if (op != OP_CALL) *(constructs ? &call.new_target : &call.receiver) = build_operand(b, 3);
    Node *result = op == OP_CALL_METHOD ? apply_arguments(b, call) : NULL;
    if (!result) {
        if (op != OP_CALL_SPREAD && op != OP_CONSTRUCT_SPREAD)
            take_listed(b, &call, op == OP_CALL ? 3 : 4);
        else if (!take_spread(b, &call))
            return false;
        result = build_call(b, call);
    }
    build_result(b, result);
    return true;
}
