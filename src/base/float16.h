/* float16.h: IEEE 754 binary16, which not every supported compiler has as a type. */
#pragma once

#include "base/common.h"

#include <math.h>
#include <string.h>

static inline double float16_to_double(uint16_t half) {
    uint64_t exponent = (half >> 10) & 0x1F, fraction = half & 0x3FF;
    double magnitude = (double)fraction * 0x1p-24;
    if (exponent != 0) {
        uint64_t bits = (exponent == 0x1F ? 0x7FF : exponent - 15 + 1023) << 52 | fraction << 42;
        memcpy(&magnitude, &bits, sizeof bits);
    }
    return half & 0x8000 ? -magnitude : magnitude;
}

/* Rounds once, to nearest, with ties to even. */
static inline uint16_t float16_from_double(double number) {
    if (number != number) return 0x7E00;
    uint16_t sign = signbit(number) ? 0x8000 : 0;
    double magnitude = fabs(number);
    if (magnitude >= 65520) return sign | 0x7C00;
    if (magnitude < 0x1p-14) return sign | (uint16_t)nearbyint(magnitude * 0x1p24);
    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    bits += ((uint64_t)1 << 41) - 1 + ((bits >> 42) & 1);
    return sign | (uint16_t)((bits >> 42) - ((1023 - 15) << 10));
}
