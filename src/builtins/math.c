/* math.c: Math. https://tc39.es/ecma262/#sec-math-object */
#include "builtins/builtin.h"

#include <math.h>
#include <sys/random.h>

static double round_half_up(double x) {
    if (!(fabs(x) < 0x1p52)) return x;
    double below = floor(x);
    return copysign(x - below >= 0.5 ? below + 1 : below, x);
}

static double sign_of(double x) { return x > 0 ? 1 : x < 0 ? -1 : x; }
static double round_to_float32(double x) { return (float)x; }

static double round_to_float16(double x) {
    if (isnan(x) || x == 0) return x;
    if (fabs(x) >= 65520) return copysign(INFINITY, x);
    int last_place = MAX(ilogb(x), -14) - 10;
    return ldexp(nearbyint(ldexp(x, -last_place)), last_place);
}

/* The C library's cbrt() can miss an exact root by one place; the wider type makes up for that. */
static double cube_root(double x) { return (double)cbrtl(x); }

/* clang-format off */
/* name, C function, whether it leaves whole numbers as they are, Shortcut */
#define UNARY_FUNCTIONS(X)                                                                           \
    X(abs, fabs, false, MATH_ABS) X(acos, acos, false, QUIET_STATIC)                                 \
    X(acosh, acosh, false, QUIET_STATIC) X(asin, asin, false, QUIET_STATIC)                          \
    X(asinh, asinh, false, QUIET_STATIC) X(atan, atan, false, QUIET_STATIC)                          \
    X(atanh, atanh, false, QUIET_STATIC) X(cbrt, cube_root, false, QUIET_STATIC)                     \
    X(ceil, ceil, true, MATH_CEIL) X(cos, cos, false, MATH_COS)                                      \
    X(cosh, cosh, false, QUIET_STATIC) X(exp, exp, false, MATH_EXP)                                  \
    X(expm1, expm1, false, QUIET_STATIC) X(f16round, round_to_float16, false, QUIET_STATIC)          \
    X(floor, floor, true, MATH_FLOOR) X(fround, round_to_float32, false, MATH_FROUND)                \
    X(log, log, false, MATH_LOG) X(log10, log10, false, QUIET_STATIC)                                \
    X(log1p, log1p, false, QUIET_STATIC) X(log2, log2, false, QUIET_STATIC)                          \
    X(round, round_half_up, true, MATH_ROUND) X(sign, sign_of, false, QUIET_STATIC)                  \
    X(sin, sin, false, MATH_SIN) X(sinh, sinh, false, QUIET_STATIC)                                  \
    X(sqrt, sqrt, false, MATH_SQRT) X(tan, tan, false, QUIET_STATIC)                                 \
    X(tanh, tanh, false, QUIET_STATIC) X(trunc, trunc, true, MATH_TRUNC)
/* clang-format on */

#define DEFINE_UNARY(name, function, keeps_whole, way)                \
    static Value math_##name(Context *cx, Args args) {                \
        Value argument = args_get(args, 0);                           \
        if ((keeps_whole) && value_is_int(argument)) return argument; \
        double x;                                                     \
        CHECK(value_to_number(cx, argument, &x));                     \
        return value_from_number(function(x));                        \
    }
UNARY_FUNCTIONS(DEFINE_UNARY)

static Value math_atan2(Context *cx, Args args) {
    double y, x;
    CHECK(value_to_number(cx, args_get(args, 0), &y));
    CHECK(value_to_number(cx, args_get(args, 1), &x));
    return value_from_number(atan2(y, x));
}

static Value math_pow(Context *cx, Args args) {
    double base, exponent;
    CHECK(value_to_number(cx, args_get(args, 0), &base));
    CHECK(value_to_number(cx, args_get(args, 1), &exponent));
    return value_from_number(number_pow(base, exponent));
}

static Value math_clz32(Context *cx, Args args) {
    int32_t bits;
    CHECK(value_to_int32(cx, args_get(args, 0), &bits));
    return value_from_int(bits ? __builtin_clz((uint32_t)bits) : 32);
}

static Value math_imul(Context *cx, Args args) {
    int32_t a, b;
    CHECK(value_to_int32(cx, args_get(args, 0), &a));
    CHECK(value_to_int32(cx, args_get(args, 1), &b));
    return value_from_int((int32_t)((uint32_t)a * (uint32_t)b));
}

/* Math.hypot(...args): https://tc39.es/ecma262/#sec-math.hypot */
static Value math_hypot(Context *cx, Args args) {
    long double sum = 0; /* wide enough that no square overflows or vanishes */
    bool has_infinity = false;
    for (uint32_t i = 0; i < args.count; i++) {
        double x;
        CHECK(value_to_number(cx, args.values[i], &x));
        has_infinity |= isinf(x) != 0;
        sum += (long double)x * x;
    }
    return value_from_number(has_infinity ? INFINITY : (double)sqrtl(sum));
}

/* Math.max(...args) and Math.min(...args): https://tc39.es/ecma262/#sec-math.max */
static ALWAYS_INLINE Value extreme(Context *cx, Args args, bool is_max) {
    if (args.count == 2 && value_is_int(args.values[0]) && value_is_int(args.values[1]))
        return args.values[(value_as_int(args.values[0]) < value_as_int(args.values[1])) == is_max];
    double best = is_max ? -INFINITY : INFINITY;
    for (uint32_t i = 0; i < args.count; i++) {
        double x;
        CHECK(value_to_number(cx, args.values[i], &x));
        if ((is_max ? x > best : x < best) || isnan(x) || (x == best && !signbit(x) == is_max)) best = x;
    }
    return value_from_number(best);
}

static Value math_max(Context *cx, Args args) { return extreme(cx, args, true); }
static Value math_min(Context *cx, Args args) { return extreme(cx, args, false); }

/* Math.random(), by xorshift128+: https://arxiv.org/abs/1404.0390 */
static Value math_random(Context *cx, UNUSED Args args) {
    uint64_t *state = cx->random_state;
    if (UNLIKELY((state[0] | state[1]) == 0) && getrandom(state, sizeof cx->random_state, 0) != sizeof cx->random_state)
        return throw_error(cx, INTRINSIC_ERROR_PROTOTYPE, "Math.random() could not get a seed from the system");
    uint64_t older = state[0], newer = state[1];
    older ^= older << 23;
    state[0] = newer;
    state[1] = older ^ newer ^ (older >> 18) ^ (newer >> 5);
    return value_from_double((double)((state[1] + newer) >> 11) * 0x1p-53);
}

/* ---- Math.sumPrecise(items): https://tc39.es/ecma262/#sec-math.sumprecise ---- */

/* A two's complement count of 2^-1074, the least double: room for 2^53 of the greatest. */
enum { SUM_LIMBS = 34, LEAST_EXPONENT = -1074 };
typedef struct ExactSum {
    uint64_t limbs[SUM_LIMBS];
} ExactSum;

static void exact_sum_add(ExactSum *sum, double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    unsigned biased = bits >> 52 & 0x7FF, shift = biased ? biased - 1 : 0;
    uint64_t significand = (bits & (((uint64_t)1 << 52) - 1)) | (uint64_t)(biased != 0) << 52;
    __int128 carry = (__int128)significand << shift % 64;
    if (x < 0) carry = -carry;
    for (unsigned i = shift / 64; i < SUM_LIMBS && carry != 0; i++) {
        carry += sum->limbs[i];
        sum->limbs[i] = (uint64_t)carry;
        carry >>= 64;
    }
}

static double exact_sum_round(ExactSum *sum) {
    uint64_t *limbs = sum->limbs;
    bool is_negative = limbs[SUM_LIMBS - 1] >> 63, carries = true;
    for (unsigned i = 0; is_negative && i < SUM_LIMBS; i++) {
        limbs[i] = ~limbs[i] + carries;
        carries = carries && limbs[i] == 0;
    }
    int low = SUM_LIMBS - 2;
    while (low > 0 && limbs[low + 1] == 0) low--;
    unsigned __int128 top = (unsigned __int128)limbs[low + 1] << 64 | limbs[low];
    for (int i = 0; i < low; i++) top |= limbs[i] != 0; /* breaks a tie */
    double magnitude = ldexp((double)top, low * 64 + LEAST_EXPONENT);
    return is_negative ? -magnitude : magnitude;
}

static Value math_sum_precise(Context *cx, Args args) {
    Iterator iterator;
    CHECK(iterator_open(cx, args_get(args, 0), &iterator));
    ExactSum sum = {{0}};
    double non_finite = 0;
    bool is_minus_zero = true;
    for (;;) {
        Value item;
        TRY(item, iterator_step(cx, &iterator));
        if (value_is_hole(item)) break;
        if (!value_is_number(item)) {
            throw_type_error(cx, "Iterator value %V is not a number", item);
            return iterator_abort(cx, &iterator);
        }
        double x = value_as_number(item);
        is_minus_zero = is_minus_zero && x == 0 && signbit(x);
        if (isfinite(x))
            exact_sum_add(&sum, x);
        else
            non_finite += x;
    }
    return value_from_number(is_minus_zero ? -0.0 : non_finite != 0 ? non_finite : exact_sum_round(&sum));
}

#define UNARY_METHOD(name, function, keeps_whole, way) METHOD(#name, 1, math_##name, .shortcut = SHORTCUT_##way),

static const PropertySpec math_properties[] = {METHOD("atan2", 2, math_atan2, .shortcut = SHORTCUT_MATH_ATAN2),
                                               METHOD("clz32", 1, math_clz32, .shortcut = SHORTCUT_MATH_CLZ32),
                                               METHOD("hypot", 2, math_hypot, .shortcut = SHORTCUT_QUIET_STATIC),
                                               METHOD("imul", 2, math_imul, .shortcut = SHORTCUT_MATH_IMUL),
                                               METHOD("max", 2, math_max, .shortcut = SHORTCUT_MATH_MAX),
                                               METHOD("min", 2, math_min, .shortcut = SHORTCUT_MATH_MIN),
                                               METHOD("pow", 2, math_pow, .shortcut = SHORTCUT_MATH_POW),
                                               METHOD("random", 0, math_random, .shortcut = SHORTCUT_QUIET),
                                               METHOD("sumPrecise", 1, math_sum_precise),
                                               CONSTANT("E", M_E),
                                               CONSTANT("LN10", M_LN10),
                                               CONSTANT("LN2", M_LN2),
                                               CONSTANT("LOG10E", M_LOG10E),
                                               CONSTANT("LOG2E", M_LOG2E),
                                               CONSTANT("PI", M_PI),
                                               CONSTANT("SQRT1_2", M_SQRT1_2),
                                               CONSTANT("SQRT2", M_SQRT2),
                                               TO_STRING_TAG("Math"),
                                               UNARY_FUNCTIONS(UNARY_METHOD)};

const IntrinsicSpec math_spec = {PROPERTIES(math_properties)};
