/* instructions_values.inc: part of interpret(): loads, operators, conditional jumps and variables. */

CASE(NOP) NEXT(NOP);

CASE(MOVE) {
    R(1) = R(2);
    NEXT(MOVE);
}

LOAD(LOAD_UNDEFINED, VALUE_UNDEFINED)
LOAD(LOAD_NULL, VALUE_NULL)
LOAD(LOAD_TRUE, VALUE_TRUE)
LOAD(LOAD_FALSE, VALUE_FALSE)
LOAD(LOAD_HOLE, VALUE_HOLE)
LOAD(LOAD_NAN, VALUE_NAN)
LOAD(LOAD_INT, value_from_int(I32(2)))
LOAD(NOT, value_from_bool(!value_is_truthy(R(2))))
LOAD(TYPEOF, value_from_string(typeof_name(value_typeof(R(2)))))

CASE(LOAD_DOUBLE) {
    double number;
    memcpy(&number, pc + 2, sizeof number);
    R(1) = value_from_double(number);
    NEXT(LOAD_DOUBLE);
}

CASE(LOAD_CONST) {
    Value constant = *constant_place(caches, operand_32(pc + 2));
    if (UNLIKELY(!constant.bits)) SLOW_RESULT(LOAD_CONST, script_constant(cx, frame->script, operand_32(pc + 2)));
    R(1) = constant;
    NEXT(LOAD_CONST);
}

/* ---- Arithmetic. `overflows` sets n, or is true if the result is no int32. ---- */

#define ARITHMETIC(name, op, right, overflows, operator)                                                      \
    CASE(name) {                                                                                              \
        Value a = R(2), b = (right);                                                                          \
        int32_t n;                                                                                            \
        if (both_int(a, b) && LIKELY(!(overflows)))                                                           \
            R(1) = value_from_int(n);                                                                         \
        else if (LIKELY(value_is_number(a) && value_is_number(b)))                                            \
            R(1) = value_from_double(value_as_number(a) operator value_as_number(b));                         \
        else if (op == OP_ADD && value_is_string(a) && value_is_string(b))                                    \
            SLOW_RESULT(name, result_from_string(string_concat(cx, value_as_string(a), value_as_string(b)))); \
        else                                                                                                  \
            SLOW_RESULT(name, operator_binary(cx, op, a, b));                                                 \
        NEXT(name);                                                                                           \
    }
#define SUM_OVERFLOWS __builtin_add_overflow(value_as_int(a), value_as_int(b), &n)
#define DIFFERENCE_OVERFLOWS __builtin_sub_overflow(value_as_int(a), value_as_int(b), &n)
#define PRODUCT_OVERFLOWS                                            \
    (__builtin_mul_overflow(value_as_int(a), value_as_int(b), &n) || \
     (n == 0 && (value_as_int(a) | value_as_int(b)) < 0))
ARITHMETIC(ADD, OP_ADD, R(3), SUM_OVERFLOWS, +)
ARITHMETIC(SUB, OP_SUB, R(3), DIFFERENCE_OVERFLOWS, -)
ARITHMETIC(MUL, OP_MUL, R(3), PRODUCT_OVERFLOWS, *)
ARITHMETIC(ADD_INT, OP_ADD, value_from_int(I32(3)), SUM_OVERFLOWS, +)
ARITHMETIC(SUB_INT, OP_SUB, value_from_int(I32(3)), DIFFERENCE_OVERFLOWS, -)
ARITHMETIC(MUL_INT, OP_MUL, value_from_int(I32(3)), PRODUCT_OVERFLOWS, *)

CASE(DIV) {
    Value a = R(2), b = R(3);
    if (both_int(a, b))
        R(1) = value_from_number((double)value_as_int(a) / value_as_int(b));
    else if (LIKELY(value_is_number(a) && value_is_number(b)))
        R(1) = value_from_double(value_as_number(a) / value_as_number(b));
    else
        SLOW_RESULT(DIV, operator_binary(cx, OP_DIV, a, b));
    NEXT(DIV);
}

CASE(MOD) {
    Value a = R(2), b = R(3);
    if (!both_int(a, b) || value_as_int(a) < 0 || value_as_int(b) <= 0)
        SLOW_RESULT(MOD, operator_binary(cx, OP_MOD, a, b));
    R(1) = value_from_int(value_as_int(a) % value_as_int(b));
    NEXT(MOD);
}

#define BITWISE(name, op, right, expression)                               \
    CASE(name) {                                                           \
        Value a = R(2), b = (right);                                       \
        int32_t x = value_as_int(a), y = value_as_int(b);                  \
        if (!both_int(a, b)) {                                             \
            if (UNLIKELY(!value_is_number(a) || !value_is_number(b)))      \
                SLOW_RESULT(name, operator_binary(cx, op, a, b));          \
            if (!value_is_int(a)) x = double_to_int32(value_as_double(a)); \
            if (!value_is_int(b)) y = double_to_int32(value_as_double(b)); \
        }                                                                  \
        R(1) = (expression);                                               \
        NEXT(name);                                                        \
    }
#define BITWISE_PAIR(name, expression) \
    BITWISE(name, OP_##name, R(3), expression) BITWISE(name##_INT, OP_##name, value_from_int(I32(3)), expression)
BITWISE_PAIR(AND, value_from_int(x &y))
BITWISE_PAIR(OR, value_from_int(x | y))
BITWISE_PAIR(XOR, value_from_int(x ^ y))
BITWISE_PAIR(SHL, value_from_int((int32_t)((uint32_t)x << (y & 31))))
BITWISE_PAIR(SAR, value_from_int(x >> (y & 31)))
BITWISE_PAIR(SHR, value_from_int64((uint32_t)x >> (y & 31)))

#define STEP(name, delta)                                                                               \
    CASE(name) {                                                                                        \
        Value a = R(2);                                                                                 \
        int32_t n;                                                                                      \
        if (UNLIKELY(!value_is_int(a) || __builtin_add_overflow(value_as_int(a), delta, &n)))           \
            SLOW_RESULT(name, operator_unary(cx, OP_##name, a));                                        \
        R(1) = value_from_int(n);                                                                       \
        NEXT(name);                                                                                     \
    }                                                                                                   \
    CASE(POST_##name) {                                                                                 \
        Value before = R(2), after;                                                                     \
        int32_t n;                                                                                      \
        if (LIKELY(value_is_int(before) && !__builtin_add_overflow(value_as_int(before), delta, &n))) { \
            after = value_from_int(n);                                                                  \
        } else {                                                                                        \
            SLOW(before, value_to_numeric(cx, before));                                                 \
            SLOW(after, operator_unary(cx, OP_##name, before));                                         \
        }                                                                                               \
        R(1) = before;                                                                                  \
        R(2) = after;                                                                                   \
        NEXT(POST_##name);                                                                              \
    }
STEP(INC, 1)
STEP(DEC, -1)

CASE(NEGATE) {
    Value a = R(2);
    if (UNLIKELY(!value_is_number(a))) SLOW_RESULT(NEGATE, operator_unary(cx, OP_NEGATE, a));
    bool stays_int = value_is_int(a) && (value_as_int(a) & INT32_MAX) != 0;
    R(1) = stays_int ? value_from_int(-value_as_int(a)) : value_from_double(-value_as_number(a));
    NEXT(NEGATE);
}

CASE(BIT_NOT) {
    if (UNLIKELY(!value_is_number(R(2)))) SLOW_RESULT(BIT_NOT, operator_unary(cx, OP_BIT_NOT, R(2)));
    R(1) = value_from_int(~(value_is_int(R(2)) ? value_as_int(R(2)) : double_to_int32(value_as_double(R(2)))));
    NEXT(BIT_NOT);
}

/* ---- Conversions ---- */

CASE(TO_NUMBER) {
    Value a = R(2);
    if (UNLIKELY(!value_is_number(a))) {
        double number;
        SLOW_CHECK(value_to_number_slow(cx, a, &number));
        a = value_from_number(number);
    }
    R(1) = a;
    NEXT(TO_NUMBER);
}

CASE(TO_STRING) {
    if (!value_is_string(R(2))) SLOW_RESULT(TO_STRING, result_from_string(value_to_string_slow(cx, R(2))));
    R(1) = R(2);
    NEXT(TO_STRING);
}

CASE(TO_KEY) {
    if (UNLIKELY(value_is_object(R(2)))) SLOW_RESULT(TO_KEY, value_to_primitive(cx, R(2), HINT_STRING));
    R(1) = R(2);
    NEXT(TO_KEY);
}

CASE(TO_KEY_OF) {
    if (UNLIKELY(value_is_nullish(R(2)))) THROW(keyed_get(cx, R(2), R(3)));
    if (UNLIKELY(value_is_object(R(3)))) SLOW_RESULT(TO_KEY_OF, value_to_primitive(cx, R(3), HINT_STRING));
    R(1) = R(3);
    NEXT(TO_KEY_OF);
}

CASE(CONCAT) {
    SLOW(result, operator_concat(cx, frame->registers, pc + LENGTH_CONCAT, pc[2]));
    R(1) = result;
    pc += LENGTH_CONCAT + pc[2];
    DISPATCH();
}

/* ---- Comparisons. Each test runs `then` with `holds` set, and each of its paths has its own copy of that. ---- */

#define WITH(condition, then)           \
    {                                   \
        const bool holds = (condition); \
        then;                           \
    }
#define WITH_SLOW(call, then)           \
    {                                   \
        Maybe answer;                   \
        SLOW(answer, call);             \
        WITH(answer == MAYBE_YES, then) \
    }

#define RELATIONAL(op, operator, left, right, then)                                                                  \
    Value a = (left), b = (right);                                                                                   \
    if (both_int(a, b)) WITH(value_as_int(a) operator value_as_int(b), then)                                         \
    if (LIKELY(value_is_number(a) && value_is_number(b))) WITH(value_as_number(a) operator value_as_number(b), then) \
    WITH_SLOW(operator_relational(cx, op, a, b), then)

#define STRICTLY_EQUAL(left, right, then)                                                              \
    Value a = (left), b = (right);                                                                     \
    if (both_int(a, b)) WITH(value_is(a, b), then)                                                     \
    if (value_is_number(a)) WITH(value_is_number(b) && value_as_number(a) == value_as_number(b), then) \
    if (LIKELY(value_is(a, b) || !(a.bits & 1) || !value_is_cell((Value){a.bits | b.bits})))           \
        WITH(value_is(a, b), then)                                                                     \
    WITH_SLOW(value_strict_equal(cx, a, b), then)

#define LOOSELY_EQUAL(left, right, then)                                                                          \
    Value a = (left), b = (right);                                                                                \
    if (both_int(a, b) || value_is_object((Value){a.bits | b.bits})) WITH(value_is(a, b), then)                   \
    if (value_is_number(a) && value_is_number(b)) WITH(value_as_number(a) == value_as_number(b), then)            \
    WITH_SLOW(value_is_string(a) && value_is_string(b) ? string_equal(cx, value_as_string(a), value_as_string(b)) \
                                                       : value_loose_equal(cx, a, b),                             \
              then)

#define SET_RESULT(name, truth)    \
    R(1) = value_from_bool(truth); \
    NEXT(name)

#define RELATIONAL_FAMILY(name, operator)                                                                     \
    CASE(name){RELATIONAL(OP_##name, operator, R(2), R(3), SET_RESULT(name, holds))} CASE(JUMP_##name){       \
        RELATIONAL(OP_##name, operator, R(1), R(2), BRANCH(JUMP_##name, 3, holds))} CASE(JUMP_NOT_##name){    \
        RELATIONAL(OP_##name, operator, R(1), R(2), BRANCH(JUMP_##name, 3, !holds))} CASE(JUMP_##name##_INT){ \
        RELATIONAL(OP_##name, operator, R(1), value_from_int(I32(2)),                                         \
                   BRANCH(JUMP_##name##_INT, 4, holds))} CASE(JUMP_NOT_##name##_INT) {                        \
        RELATIONAL(OP_##name, operator, R(1), value_from_int(I32(2)), BRANCH(JUMP_##name##_INT, 4, !holds))   \
    }
RELATIONAL_FAMILY(LT, <)
RELATIONAL_FAMILY(LE, <=)
RELATIONAL_FAMILY(GT, >)
RELATIONAL_FAMILY(GE, >=)

#define EQUALITY_FAMILY(name, TEST, truth)                                         \
    CASE(name){TEST(R(2), R(3), SET_RESULT(name, truth))} CASE(JUMP_##name){       \
        TEST(R(1), R(2), BRANCH(JUMP_##name, 3, truth))} CASE(JUMP_##name##_INT) { \
        TEST(R(1), value_from_int(I32(2)), BRANCH(JUMP_##name##_INT, 4, truth))    \
    }
EQUALITY_FAMILY(EQ, LOOSELY_EQUAL, holds)
EQUALITY_FAMILY(NE, LOOSELY_EQUAL, !holds)
EQUALITY_FAMILY(STRICT_EQ, STRICTLY_EQUAL, holds)
EQUALITY_FAMILY(STRICT_NE, STRICTLY_EQUAL, !holds)

#define STRING_BRANCH(name, truth)                                                                  \
    CASE(name) {                                                                                    \
        Value a = R(1), b = *constant_place(caches, operand_32(pc + 2));                            \
        if (UNLIKELY(!b.bits)) SLOW(b, script_constant(cx, frame->script, operand_32(pc + 2)));     \
        if (LIKELY(!value_is_string(a) || string_is_atom(value_as_string(a)) ||                     \
                   string_length(value_as_string(a)) != string_length(value_as_string(b))))         \
            WITH(value_is(a, b), BRANCH(name, 4, truth))                                            \
        WITH_SLOW(string_equal(cx, value_as_string(a), value_as_string(b)), BRANCH(name, 4, truth)) \
    }
STRING_BRANCH(JUMP_EQ_STRING, holds)
STRING_BRANCH(JUMP_NE_STRING, !holds)

CASE(JUMP) JUMP(1);
CASE(JUMP_NULLISH) BRANCH(JUMP_NULLISH, 2, value_is_nullish(R(1)));
CASE(JUMP_NOT_NULLISH) BRANCH(JUMP_NOT_NULLISH, 2, !value_is_nullish(R(1)));
CASE(JUMP_UNDEFINED) BRANCH(JUMP_UNDEFINED, 2, value_is_undefined(R(1)));
CASE(JUMP_NOT_UNDEFINED) BRANCH(JUMP_NOT_UNDEFINED, 2, !value_is_undefined(R(1)));
CASE(JUMP_NULL) BRANCH(JUMP_NULL, 2, value_is_null(R(1)));
CASE(JUMP_NOT_NULL) BRANCH(JUMP_NOT_NULL, 2, !value_is_null(R(1)));
CASE(JUMP_TYPEOF) BRANCH(JUMP_TYPEOF, 3, value_typeof(R(1)) == pc[2]);
CASE(JUMP_NOT_TYPEOF) BRANCH(JUMP_NOT_TYPEOF, 3, value_typeof(R(1)) != pc[2]);

#define TRUTH_BRANCH(name, truth)                                                   \
    CASE(name) {                                                                    \
        Value a = R(1);                                                             \
        if (a.bits - VALUE_NULL.bits <= VALUE_TRUE.bits - VALUE_NULL.bits)          \
            WITH(value_is(a, VALUE_TRUE), BRANCH(name, 2, truth))                   \
        if (value_is_int(a)) WITH(value_as_int(a) != 0, BRANCH(name, 2, truth))     \
        WITH(value_is_object(a) || value_is_truthy_slow(a), BRANCH(name, 2, truth)) \
    }
TRUTH_BRANCH(JUMP_TRUE, holds)
TRUTH_BRANCH(JUMP_FALSE, !holds)

CASE(SWITCH_INT) {
    Value a = R(1);
    if (UNLIKELY(!value_is_int(a)) && value_is_number(a))
        a = value_from_number(value_as_double(a) + 0.0); /* -0 matches 0 */
    uint64_t index = (uint64_t)((int64_t)value_as_int(a) - I32(2));
    if (value_is_int(a) && index < pc[4]) JUMP(LENGTH_SWITCH_INT + index * UNITS_J);
    pc += LENGTH_SWITCH_INT + pc[4] * UNITS_J;
    DISPATCH();
}

/* ---- Variables ---- */

#define ENV_AT(operand)    \
    Env *env = frame->env; \
    for (uint32_t depth = pc[operand]; depth > 0; depth--) env = env->parent

CASE(PUSH_ENV) {
    Env *env;
    SLOW(env, env_new(cx, frame->script, pc[1], frame->env));
    frame->env = env;
    NEXT(PUSH_ENV);
}

CASE(POP_ENV) {
    frame->env = frame->env->parent;
    NEXT(POP_ENV);
}

CASE(COPY_ENV) {
    Env *env;
    SLOW(env, env_copy(cx, frame->env));
    frame->env = env;
    NEXT(COPY_ENV);
}

LOAD(GET_ENV_0, frame->env->slots[pc[2]])
LOAD(GET_ENV_1, frame->env->parent->slots[pc[2]])

CASE(GET_ENV) {
    ENV_AT(2);
    R(1) = env->slots[pc[3]];
    NEXT(GET_ENV);
}

#define CHECKED_LOAD(name, expression)                                                  \
    CASE(name) {                                                                        \
        ENV_AT(2);                                                                      \
        Value value = (expression);                                                     \
        if (UNLIKELY(value_is_hole(value)))                                             \
            THROW(throw_uninitialized_constant(cx, frame->script, operand_32(pc + 4))); \
        R(1) = value;                                                                   \
        NEXT(name);                                                                     \
    }
CHECKED_LOAD(GET_ENV_CHECKED, env->slots[pc[3]])
CHECKED_LOAD(GET_IMPORT, import_binding_value(env->slots[pc[3]]))

CASE(SET_ENV) {
    ENV_AT(1);
    env_set(cx, env, pc[2], R(3));
    NEXT(SET_ENV);
}

CASE(CHECK_INITIALIZED) {
    if (UNLIKELY(value_is_hole(R(1)))) THROW(throw_uninitialized_constant(cx, frame->script, operand_32(pc + 2)));
    NEXT(CHECK_INITIALIZED);
}

#define GLOBAL_LOAD(name, may_be_absent)                                                            \
    CASE(name) {                                                                                    \
        const PropertyCache *cache = CACHE(2);                                                      \
        if (UNLIKELY(!cache->holder || cache_match(cache, cache->holder->shape) != CACHE_OWN))      \
            SLOW_RESULT(name, cache_miss_get_global(cx, frame, operand_32(pc + 2), may_be_absent)); \
        R(1) = cache->holder->slots[cache->slot];                                                   \
        NEXT(name);                                                                                 \
    }
GLOBAL_LOAD(GET_GLOBAL, false)
GLOBAL_LOAD(GET_GLOBAL_OR_UNDEFINED, true)

CASE(SET_GLOBAL) {
    const PropertyCache *cache = CACHE(1);
    if (LIKELY(cache->holder && cache_match(cache, cache->holder->shape) == CACHE_OWN))
        object_set_slot(cx, cache->holder, cache->slot, R(3));
    else
        SLOW_CHECK(cache_miss_set_global(cx, frame, operand_32(pc + 1), R(3)));
    NEXT(SET_GLOBAL);
}
