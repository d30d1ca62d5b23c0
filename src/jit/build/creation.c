/* creation.c: making objects, arrays and closures in line. */
#include "jit/build/builder.h"

#include "vm/exec/call.h"
#include "vm/object/array.h"

enum { MAX_LITERAL_KEYS = 64 };

Node *build_object(Builder *b, Node *shape, uint32_t capacity) {
    Cell header = {.kind = KIND_OBJECT, .small = (uint8_t)capacity};
    Node *object = build_allocate(b, header, sizeof(Object) + capacity * sizeof(Value), TYPE_OTHER_OBJECT);
    build_store(b, FIELD(object, Object, shape, MEMORY_TRANSITION), shape);
    build_store(b, FIELD(object, Object, slots, MEMORY_SLOTS), build_interior(b, object, sizeof(Object)));
    return object;
}

/* `keys` is NULL for an empty one. */
static void object_literal(Builder *b, const Constant *keys, uint32_t capacity) {
    const Code *code = b->activation->body->code;
    uint32_t count = keys ? keys->count : 0;
    ASSERT(count <= MAX_LITERAL_KEYS);
    Guard *guard = guard_new(b, GUARD_LITERAL, 1, 0);
    Layout layout = {.is_closed = build_is_cautious(b, CAUTION_ALONE),
                     .is_complete = true,
                     .slot_count = (uint16_t)count,
                     .capacity = (uint16_t)capacity};
    Node *values[MAX_LITERAL_KEYS];
    for (uint32_t i = 0; i < count; i++) {
        OwnKey *own = GRAPH_NEW(b->graph, OwnKey);
        *own = (OwnKey){layout.keys, {.name = code->constants[keys->parts[i]].name}, NULL, (uint16_t)i};
        layout.keys = own;
        guard_add_fact(b, guard, (Fact){.kind = FACT_LITERAL_KEY, .key = own->key});
        values[i] = build_tagged(b, build_operand(b, LENGTH_OBJECT_LITERAL + i));
    }
    layout.guard = build_guard(b, guard, NULL, NULL);
    Node *object = build_object(b, layout.guard, capacity);
    for (const OwnKey *own = layout.keys; own; own = own->older)
        build_store(b, place_of_slot(b, object, own->slot, memory_of_key(own->key)), values[own->slot]);
    layout_attach(b, object, layout);
    build_result(b, object);
}

Node *build_array(Builder *b, Node *const *values, uint32_t count) {
    if (count > MAX_OWN_ELEMENTS) return NULL;
    Node *tagged[MAX_OWN_ELEMENTS];
    for (uint32_t i = 0; i < count; i++) tagged[i] = build_tagged(b, values[i]);
    Node *shape = build_linked(b, GUARD_ARRAY, 0, (KeyName){0});
    uint32_t capacity = (count != 0 ? count : 3) | 1;
    Node *array = build_allocate(b, (Cell){.kind = KIND_ARRAY, .count = count},
                                 sizeof(Array) + capacity * sizeof(Value), TYPE_ARRAY);
    Node *elements = build_interior(b, array, offsetof(Array, own_elements));
    build_store(b, FIELD(array, Object, shape, MEMORY_TRANSITION), shape);
    build_store(b, FIELD(array, Object, slots, MEMORY_SLOTS), elements);
    build_store(b, FIELD(array, Object, elements, MEMORY_BOUNDS), elements);
    build_store(b, FIELD(array, Array, length, MEMORY_BOUNDS), ir_int(b, (int32_t)count));
    build_store(b, FIELD(array, Array, own_capacity, MEMORY_BOUNDS), ir_int(b, (int32_t)capacity));
    for (uint32_t i = 0; i < count; i++) build_store(b, place_of_element(b, array, ir_int(b, (int32_t)i)), tagged[i]);
    return array;
}

static bool array_literal(Builder *b) {
    uint32_t count = OPERAND(b, 2);
    if (count > MAX_OWN_ELEMENTS) return false;
    Node *values[MAX_OWN_ELEMENTS];
    for (uint32_t i = 0; i < count; i++) values[i] = build_operand(b, LENGTH_NEW_ARRAY + i);
    build_result(b, build_array(b, values, count));
    return true;
}

static void closure(Builder *b) {
    uint32_t index = operand_32(b->instruction + 2);
    const FunctionCode *function = b->activation->body->function->children[index];
    ir_rely_on_callee(b);
    Node *guard = build_guard(b, guard_new(b, GUARD_CHILD, 1, index), b->activation->script, NULL);
    Node *script = build_detail(b, guard, 0, REP_TAGGED), *shape = build_detail(b, guard, 1, REP_TAGGED);
    Cell header = {.kind = KIND_FUNCTION,
                   .flags = OBJECT_CALLABLE | (function_code_constructs(function) ? OBJECT_CONSTRUCTOR : 0)};
    Node *made = build_allocate(b, header, sizeof(Function), TYPE_FUNCTION);
    made->fresh->function = function;
    build_store(b, FIELD(made, Object, shape, MEMORY_TRANSITION), shape);
    /* It gets other slots when a guard or a helper first looks for one of its own properties. */
    build_store(b, FIELD(made, Object, slots, MEMORY_VOLATILE), build_interior(b, made, sizeof(Function)));
    build_store(b, FIELD(made, Function, script, MEMORY_FIXED), script);
    build_store(b, FIELD(made, Function, env, MEMORY_FIXED), *build_env(b));
    build_result(b, made);
}

bool build_creation(Builder *b) {
    if (build_is_cautious(b, CAUTION_DYNAMIC)) return false;
    const Code *code = b->activation->body->code;
    switch (*b->instruction) {
    case OP_NEW_OBJECT:
        object_literal(b, NULL, MIN(MAX((OPERAND(b, 2) + 1u) & ~1u, 4), MAX_INSTANCE_SLOTS));
        return true;
    case OP_OBJECT_LITERAL:
        object_literal(b, &code->constants[code->cache_keys[operand_32(b->instruction + 2)]],
                       (OPERAND(b, 4) + 1u) & ~1u);
        return true;
    case OP_NEW_ARRAY: return array_literal(b);
    case OP_ARRAY_APPEND: build_append(b, build_operand(b, 1), build_operand(b, 2)); return true;
    case OP_CLOSURE: closure(b); return true;
    case OP_CREATE_ARGUMENTS: return build_arguments(b);
    case OP_CREATE_REST: return build_rest(b);
    default: return false;
    }
}
