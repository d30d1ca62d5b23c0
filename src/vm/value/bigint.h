/* bigint.h: BigInt values, as a sign and a magnitude in GMP's limbs. They stop at BIGINT_MAX_BITS, with a RangeError,
 * because a call into GMP cannot be interrupted. */
#pragma once

#include "bytecode/opcodes.h"
#include "vm/value/string.h"

enum { BIGINT_MAX_BITS = 1 << 20 };

struct BigInt {
    Cell cell; /* count is the number of limbs, the last of which is not 0; small is 1 if it is negative */
    uint64_t limbs[];
};

static inline bool bigint_is_zero(const BigInt *b) { return b->cell.count == 0; }
static inline bool bigint_is_negative(const BigInt *b) { return b->cell.small; }

/* None of these three fails. `number` is whole. */
BigInt *bigint_from_int64(Context *cx, int64_t number);
BigInt *bigint_from_uint64(Context *cx, uint64_t number);
BigInt *bigint_from_double(Context *cx, double number);
/* StringToBigInt: undefined if the text spells none. */
Value bigint_parse(Context *cx, Chars text);
BigInt *value_to_bigint(Context *cx, Value v); /* ToBigInt */

uint64_t bigint_to_uint64(const BigInt *b); /* modulo 2^64 */
double bigint_to_double(const BigInt *b);
String *bigint_to_string(Context *cx, const BigInt *b, unsigned radix);
uint32_t bigint_hash(const BigInt *b);

/* Negative, 0 or positive. `number` is not NaN. */
int bigint_compare(const BigInt *a, const BigInt *b);
int bigint_compare_double(const BigInt *a, double number);
/* `op` is from OP_ADD to OP_SHR. */
BigInt *bigint_binary(Context *cx, Opcode op, BigInt *a, BigInt *b);
/* `op` is OP_NEGATE, OP_BIT_NOT, OP_INC or OP_DEC. */
BigInt *bigint_unary(Context *cx, Opcode op, BigInt *a);
/* `b` modulo 2^bits, read as two's complement if `is_signed`. */
BigInt *bigint_wrap(Context *cx, BigInt *b, uint64_t bits, bool is_signed);
