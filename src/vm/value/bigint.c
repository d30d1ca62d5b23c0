/* bigint.c: BigInt arithmetic. https://tc39.es/ecma262/#sec-ecmascript-language-types-bigint-type
 *
 * A result is allocated at the most it could need, and trimmed. Operands of one limb never reach GMP. */
#include "vm/value/bigint.h"

#include "vm/exec/error.h"
#include "vm/value/convert.h"
#include "vm/value/gmp_scratch.h"

#include <gmp.h>
#include <math.h>

_Static_assert(GMP_NUMB_BITS == 64, "a limb is a uint64_t");

enum { MAX_LIMBS = BIGINT_MAX_BITS / 64 };

static inline uint32_t limb_count(const BigInt *b) { return b->cell.count; }
static inline uint64_t low_limb(const BigInt *b) { return limb_count(b) ? b->limbs[0] : 0; }

static uint64_t bit_length(const BigInt *b) {
    uint32_t count = limb_count(b);
    return count ? (uint64_t)count * 64 - (uint64_t)__builtin_clzll(b->limbs[count - 1]) : 0;
}

static COLD BigInt *throw_too_big(Context *cx) {
    return FAIL(NULL, throw_range_error(cx, "Maximum BigInt size exceeded"));
}

/* Zeroed, and perhaps a little over the limit until it is trimmed. */
static BigInt *bigint_alloc(Context *cx, uint64_t count) {
    if (count > MAX_LIMBS + 2) return throw_too_big(cx);
    BigInt *b;
    TRY_OR(NULL, b, (BigInt *)cell_new(cx, KIND_BIGINT, sizeof(BigInt) + count * sizeof(uint64_t)));
    b->cell.count = (uint32_t)count;
    return b;
}

static BigInt *bigint_trim(Context *cx, BigInt *b, bool is_negative) {
    while (b->cell.count > 0 && b->limbs[b->cell.count - 1] == 0) b->cell.count--;
    b->cell.small = is_negative && !bigint_is_zero(b);
    return limb_count(b) <= MAX_LIMBS ? b : throw_too_big(cx);
}

/* A copy of the magnitude in `count` limbs, cut or padded. */
static BigInt *bigint_resized(Context *cx, const BigInt *b, uint64_t count) {
    BigInt *copy;
    TRY_OR(NULL, copy, bigint_alloc(cx, count));
    memcpy(copy->limbs, b->limbs, MIN(count, limb_count(b)) * sizeof(uint64_t));
    return copy;
}

static inline BigInt *bigint_from_wide(Context *cx, unsigned __int128 magnitude, bool is_negative) {
    uint64_t high = (uint64_t)(magnitude >> 64);
    BigInt *b = (BigInt *)gc_alloc(&cx->heap, KIND_BIGINT, sizeof(BigInt) + (high ? 2 : 1) * sizeof(uint64_t));
    b->cell.count = high ? 2 : magnitude != 0;
    b->cell.small = is_negative && magnitude != 0;
    b->limbs[0] = (uint64_t)magnitude;
    if (high) b->limbs[1] = high;
    return b;
}

static inline BigInt *bigint_from_int128(Context *cx, __int128 number) {
    return bigint_from_wide(cx, number < 0 ? -(unsigned __int128)number : (unsigned __int128)number, number < 0);
}

/* For at most one limb. */
static inline __int128 small_value(const BigInt *b) {
    return bigint_is_negative(b) ? -(__int128)low_limb(b) : low_limb(b);
}

BigInt *bigint_from_int64(Context *cx, int64_t number) { return bigint_from_int128(cx, number); }
BigInt *bigint_from_uint64(Context *cx, uint64_t number) { return bigint_from_wide(cx, number, false); }

enum { DOUBLE_LIMBS = 17 };

/* The whole part of a finite magnitude. Returns the number of limbs. */
static uint32_t limbs_from_double(uint64_t limbs[DOUBLE_LIMBS], double magnitude) {
    memset(limbs, 0, DOUBLE_LIMBS * sizeof *limbs);
    if (magnitude < 0x1p64) return (limbs[0] = (uint64_t)magnitude) != 0;
    int exponent;
    uint64_t significand = (uint64_t)ldexp(frexp(magnitude, &exponent), 64);
    unsigned shift = (unsigned)exponent - 64;
    unsigned __int128 placed = (unsigned __int128)significand << shift % 64;
    limbs[shift / 64] = (uint64_t)placed;
    limbs[shift / 64 + 1] = (uint64_t)(placed >> 64);
    return ((unsigned)exponent + 63) / 64;
}

BigInt *bigint_from_double(Context *cx, double number) {
    if (fabs(number) < 0x1p63) return bigint_from_int64(cx, (int64_t)number);
    uint64_t limbs[DOUBLE_LIMBS];
    uint32_t count = limbs_from_double(limbs, fabs(number));
    BigInt *b = bigint_alloc(cx, count);
    memcpy(b->limbs, limbs, count * sizeof *limbs);
    return bigint_trim(cx, b, number < 0);
}

/* ---- The calls into GMP that take working memory. Not inlined, since a GmpScratch is large. ---- */

static NOINLINE bool limbs_from_digits(Context *cx, BigInt *b, const uint8_t *digits, size_t count, unsigned radix) {
    GmpScratch scratch;
    CHECK_OR(false, gmp_scratch_begin(cx, &scratch, GMP_CHANGE_OF_RADIX, limb_count(b)));
    b->cell.count = (uint32_t)mpn_set_str(b->limbs, digits, count, (int)radix);
    gmp_scratch_end(cx, &scratch);
    return true;
}

/* Overwrites the first `count` limbs of `b`. Returns the end of the digits. */
static NOINLINE uint8_t *limbs_to_digits(Context *cx, uint8_t *digits, BigInt *b, uint32_t count, unsigned radix) {
    GmpScratch scratch;
    CHECK_OR(NULL, gmp_scratch_begin(cx, &scratch, GMP_CHANGE_OF_RADIX, count));
    uint8_t *end = digits + mpn_get_str(digits, (int)radix, b->limbs, count);
    gmp_scratch_end(cx, &scratch);
    return end;
}

static NOINLINE bool limbs_multiply(Context *cx, BigInt *product, const BigInt *longer, const BigInt *shorter) {
    GmpScratch scratch;
    CHECK_OR(false, gmp_scratch_begin(cx, &scratch, GMP_ARITHMETIC, limb_count(product)));
    if (longer == shorter)
        mpn_sqr(product->limbs, longer->limbs, limb_count(longer));
    else
        mpn_mul(product->limbs, longer->limbs, limb_count(longer), shorter->limbs, limb_count(shorter));
    gmp_scratch_end(cx, &scratch);
    return true;
}

static NOINLINE bool limbs_divide(Context *cx, BigInt *quotient, BigInt *remainder, const BigInt *a, const BigInt *b) {
    GmpScratch scratch;
    CHECK_OR(false, gmp_scratch_begin(cx, &scratch, GMP_ARITHMETIC, limb_count(a) + limb_count(b)));
    mpn_tdiv_qr(quotient->limbs, remainder->limbs, 0, a->limbs, limb_count(a), b->limbs, limb_count(b));
    gmp_scratch_end(cx, &scratch);
    return true;
}

/* ---- Text ---- */

static unsigned radix_of_prefix(Chars text) {
    if (text.length < 2 || chars_at(text, 0) != '0') return 10;
    unsigned letter = chars_at(text, 1) | 0x20;
    return letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
}

Value bigint_parse(Context *cx, Chars text) {
    text = chars_trim(text);
    if (text.length == 0) return value_from_bigint(bigint_from_int64(cx, 0));
    unsigned radix = radix_of_prefix(text);
    bool is_negative = chars_at(text, 0) == '-';
    uint32_t start = radix != 10 ? 2 : is_negative || chars_at(text, 0) == '+';
    if (start == text.length) return VALUE_UNDEFINED;
    uint64_t low_bits = 0;
    for (uint32_t i = start; i < text.length; i++) {
        unsigned digit = digit_value(chars_at(text, i));
        if (digit >= radix) return VALUE_UNDEFINED;
        if (digit == 0 && i == start) start++;
        low_bits = low_bits * radix + digit;
        CHECK(context_poll(cx));
    }
    uint32_t count = text.length - start;
    if (count <= 16) return value_from_bigint(bigint_from_wide(cx, low_bits, is_negative));
    BigInt *b;
    uint8_t *digits;
    TRY(b, bigint_alloc(cx, (uint64_t)(count * log2(radix) / 64) + 2));
    TRY(digits, (uint8_t *)bytes_new(cx, count));
    for (uint32_t i = 0; i < count; i++) digits[i] = (uint8_t)digit_value(chars_at(text, start + i));
    CHECK(limbs_from_digits(cx, b, digits, count, radix));
    return result_from_bigint(bigint_trim(cx, b, is_negative));
}

String *bigint_to_string(Context *cx, const BigInt *b, unsigned radix) {
    if (bigint_is_zero(b)) return string_from_unit(cx, '0');
    if (radix == 10 && bit_length(b) <= 53) return string_from_int(cx, (int64_t)small_value(b));
    BigInt *scratch; /* GMP overwrites its input */
    uint8_t *text;
    TRY_OR(NULL, scratch, bigint_resized(cx, b, limb_count(b) + 1));
    TRY_OR(NULL, text, (uint8_t *)bytes_new(cx, (size_t)(limb_count(b) * 64.0 / log2(radix)) + 4));
    uint8_t *start = text + 1, *end;
    TRY_OR(NULL, end, limbs_to_digits(cx, start, scratch, limb_count(b), radix));
    while (*start == 0) start++;
    for (uint8_t *digit = start; digit < end; digit++) *digit += *digit < 10 ? '0' : 'a' - 10;
    if (bigint_is_negative(b)) *--start = '-';
    return string_from_chars(cx, chars_latin1(start, (uint32_t)(end - start)));
}

/* ---- Conversion and comparison ---- */

BigInt *value_to_bigint(Context *cx, Value v) {
    TRY_OR(NULL, v, value_to_primitive(cx, v, HINT_NUMBER));
    if (value_is_bigint(v)) return value_as_bigint(v);
    if (value_is_bool(v)) return bigint_from_int64(cx, value_as_bool(v));
    if (!value_is_string(v)) return FAIL(NULL, throw_type_error(cx, "Cannot convert %V to a BigInt", v));
    Value parsed;
    CHECK_OR(NULL, string_flatten(cx, value_as_string(v)));
    TRY_OR(NULL, parsed, bigint_parse(cx, string_chars(value_as_string(v))));
    if (value_is_undefined(parsed)) return FAIL(NULL, throw_syntax_error(cx, "Cannot convert %V to a BigInt", v));
    return value_as_bigint(parsed);
}

uint64_t bigint_to_uint64(const BigInt *b) { return bigint_is_negative(b) ? -low_limb(b) : low_limb(b); }

double bigint_to_double(const BigInt *b) {
    double magnitude = (double)low_limb(b);
    if (limb_count(b) > 1) {
        uint32_t low = limb_count(b) - 2;
        unsigned __int128 top = (unsigned __int128)b->limbs[low + 1] << 64 | b->limbs[low];
        top |= low > 0 && !mpn_zero_p(b->limbs, low); /* breaks a tie */
        magnitude = ldexp((double)top, (int)low * 64);
    }
    return bigint_is_negative(b) ? -magnitude : magnitude;
}

uint32_t bigint_hash(const BigInt *b) {
    uint64_t hash = bigint_is_negative(b);
    for (uint32_t i = 0; i < limb_count(b); i++) hash = (hash ^ hash >> 32 ^ b->limbs[i]) * 0x9E3779B97F4A7C15u;
    return (uint32_t)(hash >> 32);
}

static int compare_limbs(const BigInt *a, const uint64_t *limbs, uint32_t count) {
    if (limb_count(a) != count) return limb_count(a) < count ? -1 : 1;
    return mpn_cmp(a->limbs, limbs, count);
}

int bigint_compare(const BigInt *a, const BigInt *b) {
    int sign = bigint_is_negative(a) ? -1 : 1;
    return bigint_is_negative(a) != bigint_is_negative(b) ? sign : sign * compare_limbs(a, b->limbs, limb_count(b));
}

int bigint_compare_double(const BigInt *a, double number) {
    int sign = bigint_is_negative(a) ? -1 : 1;
    if (bigint_is_negative(a) != (number < 0)) return sign;
    if (isinf(number)) return -sign;
    uint64_t limbs[DOUBLE_LIMBS];
    uint32_t count = limbs_from_double(limbs, fabs(number));
    int order = compare_limbs(a, limbs, count);
    return sign * (order != 0 ? order : trunc(number) != number ? -1 : 0);
}

/* ---- Arithmetic ---- */

static BigInt *with_sign(Context *cx, BigInt *b, bool is_negative) {
    if (bigint_is_negative(b) == is_negative) return b;
    TRY_OR(NULL, b, bigint_resized(cx, b, limb_count(b)));
    return bigint_trim(cx, b, is_negative);
}

/* a + b, where b counts as having the given sign. */
static BigInt *add_signed(Context *cx, BigInt *a, BigInt *b, bool b_is_negative) {
    if (bigint_is_zero(b)) return a;
    if (bigint_is_zero(a)) return with_sign(cx, b, b_is_negative);
    bool a_is_larger = compare_limbs(a, b->limbs, limb_count(b)) >= 0;
    const BigInt *larger = a_is_larger ? a : b, *smaller = a_is_larger ? b : a;
    uint32_t count = limb_count(larger);
    BigInt *sum;
    TRY_OR(NULL, sum, bigint_alloc(cx, count + 1));
    if (bigint_is_negative(a) == b_is_negative)
        sum->limbs[count] = mpn_add(sum->limbs, larger->limbs, count, smaller->limbs, limb_count(smaller));
    else
        mpn_sub(sum->limbs, larger->limbs, count, smaller->limbs, limb_count(smaller));
    return bigint_trim(cx, sum, a_is_larger ? bigint_is_negative(a) : b_is_negative);
}

static BigInt *multiply(Context *cx, BigInt *a, BigInt *b) {
    BigInt *longer = limb_count(a) >= limb_count(b) ? a : b, *shorter = longer == a ? b : a, *product;
    if (bigint_is_zero(shorter)) return shorter;
    TRY_OR(NULL, product, bigint_alloc(cx, limb_count(a) + limb_count(b)));
    if (limb_count(shorter) == 1)
        product->limbs[limb_count(longer)] =
            mpn_mul_1(product->limbs, longer->limbs, limb_count(longer), shorter->limbs[0]);
    else
        CHECK_OR(NULL, limbs_multiply(cx, product, longer, shorter));
    return bigint_trim(cx, product, bigint_is_negative(a) != bigint_is_negative(b));
}

/* `op` is OP_DIV or OP_MOD. */
static BigInt *divide(Context *cx, Opcode op, BigInt *a, BigInt *b) {
    if (bigint_is_zero(b)) return FAIL(NULL, throw_range_error(cx, "Division by zero"));
    if (limb_count(a) < limb_count(b)) return op == OP_MOD ? a : bigint_from_int64(cx, 0);
    if (op == OP_MOD && limb_count(b) == 1)
        return bigint_from_wide(cx, mpn_mod_1(a->limbs, limb_count(a), b->limbs[0]), bigint_is_negative(a));
    BigInt *quotient, *remainder;
    TRY_OR(NULL, quotient, bigint_alloc(cx, limb_count(a) - limb_count(b) + 1));
    TRY_OR(NULL, remainder, bigint_alloc(cx, limb_count(b)));
    if (limb_count(b) == 1)
        mpn_divrem_1(quotient->limbs, 0, a->limbs, limb_count(a), b->limbs[0]);
    else
        CHECK_OR(NULL, limbs_divide(cx, quotient, remainder, a, b));
    return op == OP_MOD ? bigint_trim(cx, remainder, bigint_is_negative(a))
                        : bigint_trim(cx, quotient, bigint_is_negative(a) != bigint_is_negative(b));
}

static BigInt *power(Context *cx, BigInt *base, const BigInt *exponent) {
    if (bigint_is_negative(exponent)) return FAIL(NULL, throw_range_error(cx, "Exponent must be positive"));
    if (bigint_is_zero(exponent)) return bigint_from_int64(cx, 1);
    uint64_t times = exponent->limbs[0];
    if (bit_length(base) <= 1) return times % 2 ? base : with_sign(cx, base, false);
    if (bit_length(exponent) > 32 || (bit_length(base) - 1) * times >= BIGINT_MAX_BITS) return throw_too_big(cx);
    BigInt *result = base;
    for (int bit = 62 - __builtin_clzll(times); bit >= 0; bit--) {
        TRY_OR(NULL, result, multiply(cx, result, result));
        if (times >> bit & 1) TRY_OR(NULL, result, multiply(cx, result, base));
        CHECK_OR(NULL, context_poll(cx));
    }
    return result;
}

static BigInt *shift_left(Context *cx, const BigInt *a, uint64_t distance) {
    uint64_t skipped = distance / 64;
    BigInt *result;
    TRY_OR(NULL, result, bigint_alloc(cx, limb_count(a) + skipped + 1));
    uint64_t *to = result->limbs + skipped;
    if (distance % 64)
        to[limb_count(a)] = mpn_lshift(to, a->limbs, limb_count(a), distance % 64);
    else
        memcpy(to, a->limbs, limb_count(a) * sizeof *to);
    return bigint_trim(cx, result, bigint_is_negative(a));
}

/* Rounds towards minus infinity. */
static BigInt *shift_right(Context *cx, const BigInt *a, uint64_t distance) {
    if (distance >= bit_length(a)) return bigint_from_int64(cx, bigint_is_negative(a) ? -1 : 0);
    uint32_t skipped = (uint32_t)(distance / 64), count = limb_count(a) - skipped;
    BigInt *result;
    TRY_OR(NULL, result, bigint_alloc(cx, count + 1));
    if (distance % 64)
        mpn_rshift(result->limbs, a->limbs + skipped, count, distance % 64);
    else
        memcpy(result->limbs, a->limbs + skipped, count * sizeof(uint64_t));
    if (bigint_is_negative(a) && mpn_scan1(a->limbs, 0) < distance)
        mpn_add_1(result->limbs, result->limbs, count + 1, 1);
    return bigint_trim(cx, result, bigint_is_negative(a));
}

static BigInt *shift(Context *cx, bool is_left, BigInt *a, const BigInt *b) {
    if (bigint_is_zero(a)) return a;
    uint64_t distance = limb_count(b) > 1 ? UINT64_MAX : low_limb(b);
    return is_left != bigint_is_negative(b) ? shift_left(cx, a, distance) : shift_right(cx, a, distance);
}

/* Limb `index` in two's complement. Limbs are read in order; `carries` starts as true. */
static inline uint64_t complement_limb(const BigInt *b, uint32_t index, bool *carries) {
    uint64_t limb = index < limb_count(b) ? b->limbs[index] : 0;
    if (!bigint_is_negative(b)) return limb;
    limb = ~limb + *carries;
    *carries = *carries && limb == 0;
    return limb;
}

static BigInt *bitwise(Context *cx, Opcode op, const BigInt *a, const BigInt *b) {
    uint32_t count = MAX(limb_count(a), limb_count(b));
    if (op == OP_AND && !bigint_is_negative(a)) count = MIN(count, limb_count(a));
    if (op == OP_AND && !bigint_is_negative(b)) count = MIN(count, limb_count(b));
    BigInt *result;
    TRY_OR(NULL, result, bigint_alloc(cx, count + 1));
    bool a_carries = true, b_carries = true;
    for (uint32_t i = 0; i <= count; i++) {
        uint64_t left = complement_limb(a, i, &a_carries), right = complement_limb(b, i, &b_carries);
        result->limbs[i] = op == OP_AND ? left & right : op == OP_OR ? left | right : left ^ right;
    }
    bool is_negative = result->limbs[count] >> 63;
    if (is_negative) mpn_neg(result->limbs, result->limbs, count + 1);
    return bigint_trim(cx, result, is_negative);
}

/* For operands of at most one limb. NULL if the general code is needed. */
static BigInt *binary_small(Context *cx, Opcode op, const BigInt *a, const BigInt *b) {
    __int128 left = small_value(a), right = small_value(b);
    bool signs_differ = bigint_is_negative(a) != bigint_is_negative(b);
    switch (op) {
    case OP_ADD: return bigint_from_int128(cx, left + right);
    case OP_SUB: return bigint_from_int128(cx, left - right);
    case OP_MUL: return bigint_from_wide(cx, (unsigned __int128)low_limb(a) * low_limb(b), signs_differ);
    case OP_DIV: return right ? bigint_from_wide(cx, low_limb(a) / low_limb(b), signs_differ) : NULL;
    case OP_MOD: return right ? bigint_from_wide(cx, low_limb(a) % low_limb(b), bigint_is_negative(a)) : NULL;
    case OP_AND: return bigint_from_int128(cx, left & right);
    case OP_OR: return bigint_from_int128(cx, left | right);
    case OP_XOR: return bigint_from_int128(cx, left ^ right);
    case OP_SHL:
        return right >= 0 && right <= 64
                   ? bigint_from_wide(cx, (unsigned __int128)low_limb(a) << right, bigint_is_negative(a))
                   : NULL;
    case OP_SAR: return right >= 0 && right <= 64 ? bigint_from_int128(cx, left >> right) : NULL;
    default: return NULL;
    }
}

BigInt *bigint_binary(Context *cx, Opcode op, BigInt *a, BigInt *b) {
    if (limb_count(a) <= 1 && limb_count(b) <= 1) {
        BigInt *result = binary_small(cx, op, a, b);
        if (LIKELY(result)) return result;
    }
    CHECK_OR(NULL, context_poll(cx));
    switch (op) {
    case OP_ADD: return add_signed(cx, a, b, bigint_is_negative(b));
    case OP_SUB: return add_signed(cx, a, b, !bigint_is_negative(b));
    case OP_MUL: return multiply(cx, a, b);
    case OP_DIV:
    case OP_MOD: return divide(cx, op, a, b);
    case OP_POW: return power(cx, a, b);
    case OP_SHL:
    case OP_SAR: return shift(cx, op == OP_SHL, a, b);
    case OP_SHR: return FAIL(NULL, throw_type_error(cx, "BigInts have no unsigned right shift, use >> instead"));
    default: return bitwise(cx, op, a, b);
    }
}

BigInt *bigint_unary(Context *cx, Opcode op, BigInt *a) {
    switch (op) {
    case OP_NEGATE: return with_sign(cx, a, !bigint_is_negative(a));
    case OP_BIT_NOT: return bigint_binary(cx, OP_SUB, bigint_from_int64(cx, -1), a);
    default: return bigint_binary(cx, op == OP_INC ? OP_ADD : OP_SUB, a, bigint_from_int64(cx, 1));
    }
}

BigInt *bigint_wrap(Context *cx, BigInt *b, uint64_t bits, bool is_signed) {
    if (bits == 0) return bigint_from_int64(cx, 0);
    if (bit_length(b) < bits && (is_signed || !bigint_is_negative(b))) return b;
    if (bits <= 64) {
        uint64_t raised = bigint_to_uint64(b) << (64 - bits);
        return is_signed ? bigint_from_int64(cx, (int64_t)raised >> (64 - bits))
                         : bigint_from_uint64(cx, raised >> (64 - bits));
    }
    BigInt *result;
    TRY_OR(NULL, result, bigint_resized(cx, b, (bits + 63) / 64));
    uint32_t count = limb_count(result);
    uint64_t *top = &result->limbs[count - 1], mask = UINT64_MAX >> (-bits % 64);
    if (bigint_is_negative(b)) mpn_neg(result->limbs, result->limbs, count);
    bool is_negative = is_signed && (*top >> (bits - 1) % 64 & 1);
    if (is_negative) mpn_neg(result->limbs, result->limbs, count);
    *top &= mask;
    return bigint_trim(cx, result, is_negative);
}
