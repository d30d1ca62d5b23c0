/* gmp_scratch.h: the working memory of one call into GMP, which can neither fail nor be told how much stack there is.
 * So both are secured first, and the memory is charged to the worker. */
#pragma once

#include "vm/worker/context.h"

typedef struct GmpScratch {
    char *start, *top, *end;
    _Alignas(16) char own[8 * KIB];
} GmpScratch;

typedef enum { GMP_ARITHMETIC, GMP_CHANGE_OF_RADIX } GmpWork;

/* For work whose operands have `limbs` limbs in all. A RangeError if the
 * stack is too nearly full. Nothing may poll until gmp_scratch_end(). */
MUST_USE bool gmp_scratch_begin(Context *cx, GmpScratch *scratch, GmpWork work, size_t limbs);
void gmp_scratch_end(Context *cx, GmpScratch *scratch);
