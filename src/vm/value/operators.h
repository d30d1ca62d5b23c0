/* operators.h: the operators, for operands of any type. The interpreter handles common cases itself. */
#pragma once

#include "vm/value/convert.h"

/* `op` is from OP_ADD to OP_SHR. */
Value operator_binary(Context *cx, Opcode op, Value a, Value b);
/* `op` is OP_NEGATE, OP_BIT_NOT, OP_INC or OP_DEC. */
Value operator_unary(Context *cx, Opcode op, Value a);
/* `op` is from OP_LT to OP_GE. */
Maybe operator_relational(Context *cx, Opcode op, Value a, Value b);
Maybe operator_in(Context *cx, Value key, Value target);
/* Joins the strings in the listed registers. */
Value operator_concat(Context *cx, const Value *registers, const uint16_t *list, uint32_t count);
