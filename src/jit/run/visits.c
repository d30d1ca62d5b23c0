#include "jit/run/visits.h"

#include "jit/convention.h"
#include "vm/object/array.h"
#include "vm/object/function.h"
#include "vm/value/convert.h"

/* Leaves the answer a hole if there is no element to call it for. */
static bool call_back(Context *cx, Shortcut method, Value *registers, PropertyKey key) {
    Object *array = value_as_object(registers[REG_THIS]);
    if (method != SHORTCUT_ARRAY_FIND && method != SHORTCUT_ARRAY_FIND_INDEX) {
        Maybe is_there;
        TRY_OR(false, is_there, object_has(cx, array, key));
        if (!is_there) return true;
    }
    Value element, answer;
    TRY_OR(false, element, object_get(cx, array, key));
    registers[VISIT_ELEMENT] = element;
    const Value arguments[] = {registers[VISIT_TOTAL], element, registers[VISIT_INDEX], registers[REG_THIS]};
    uint32_t skipped = method != SHORTCUT_ARRAY_REDUCE;
    TRY_OR(false, answer,
           call_function(cx, registers[VISIT_CALLBACK], registers[VISIT_RECEIVER], COUNT_OF(arguments) - skipped,
                         arguments + skipped));
    registers[VISIT_ANSWER] = answer;
    return true;
}

/* The method's result, or a hole to go on. */
static Value take_answer(Context *cx, Shortcut method, Value *registers, PropertyKey key) {
    Value answer = registers[VISIT_ANSWER], total = registers[VISIT_TOTAL];
    bool is_truthy = value_is_truthy(answer);
    switch (method) {
    case SHORTCUT_ARRAY_EVERY: return is_truthy ? VALUE_HOLE : VALUE_FALSE;
    case SHORTCUT_ARRAY_SOME: return is_truthy ? VALUE_TRUE : VALUE_HOLE;
    case SHORTCUT_ARRAY_FIND: return is_truthy ? registers[VISIT_ELEMENT] : VALUE_HOLE;
    case SHORTCUT_ARRAY_FIND_INDEX: return is_truthy ? registers[VISIT_INDEX] : VALUE_HOLE;
    case SHORTCUT_ARRAY_REDUCE: registers[VISIT_TOTAL] = answer; break;
    case SHORTCUT_ARRAY_MAP: CHECK(object_create_data(cx, value_as_object(total), key, answer)); break;
    case SHORTCUT_ARRAY_FILTER:
        if (is_truthy) CHECK(array_push(cx, value_as_array(total), registers[VISIT_ELEMENT]));
        break;
    default: break;
    }
    return VALUE_HOLE;
}

Value visit_finish(Context *cx, Frame *frame) {
    Value *registers = frame->registers;
    Shortcut method = ((NativeFunction *)value_as_object(registers[REG_CALLEE]))->spec->shortcut;
    for (int32_t index = value_as_int(registers[VISIT_INDEX]); index < value_as_int(registers[VISIT_LENGTH]); index++) {
        PropertyKey key = key_from_index((uint32_t)index);
        registers[VISIT_INDEX] = value_from_int(index);
        if (value_is_hole(registers[VISIT_ANSWER])) CHECK(call_back(cx, method, registers, key));
        Value result = value_is_hole(registers[VISIT_ANSWER]) ? VALUE_HOLE : take_answer(cx, method, registers, key);
        if (!value_is_hole(result)) return result;
        registers[VISIT_ANSWER] = VALUE_HOLE;
        CHECK(context_poll(cx));
    }
    if (method == SHORTCUT_ARRAY_EVERY || method == SHORTCUT_ARRAY_SOME)
        return value_from_bool(method == SHORTCUT_ARRAY_EVERY);
    return method == SHORTCUT_ARRAY_FIND_INDEX ? value_from_int(-1) : registers[VISIT_TOTAL];
}
