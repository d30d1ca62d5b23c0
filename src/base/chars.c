#include "base/chars.h"

#include <string.h>

bool is_white_space(uint32_t c) {
    if (c < 0x80) return c == ' ' || (c >= '\t' && c <= '\r');
    return c == 0xA0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200A) || c == 0x2028 || c == 0x2029 || c == 0x202F ||
           c == 0x205F || c == 0x3000 || c == 0xFEFF;
}

static inline uint64_t hash_mix(uint64_t hash, uint64_t four_units) {
    hash = (hash ^ four_units) * 0x9E3779B97F4A7C15u;
    return hash ^ (hash >> 29);
}

/* Hashing cannot poll, so a long text is sampled. */
static NOINLINE uint32_t hash_samples(Chars chars) {
    enum { SAMPLE = 1 << 12 };
    uint32_t sampled = chars.length;
    for (uint64_t i = 0; i < 16; i++) {
        uint32_t start = (uint32_t)((chars.length - SAMPLE) * i / 15);
        sampled = sampled * 31 + chars_hash(chars_slice(chars, start, start + SAMPLE));
    }
    return sampled | 1;
}

static ALWAYS_INLINE uint32_t hash_whole(Chars chars) {
    uint64_t hash = chars.length, group;
    uint32_t i = 0;
    for (; i + 4 <= chars.length; i += 4) {
        if (chars.is_wide) {
            memcpy(&group, chars.utf16 + i, sizeof group);
        } else {
            uint32_t bytes;
            memcpy(&bytes, chars.latin1 + i, sizeof bytes);
            group = (bytes | (uint64_t)bytes << 16) & 0x0000FFFF0000FFFFu;
            group = (group | group << 8) & 0x00FF00FF00FF00FFu;
        }
        hash = hash_mix(hash, group);
    }
    for (group = 1; i < chars.length; i++) group = group << 16 | chars_at(chars, i);
    uint32_t folded = (uint32_t)(hash_mix(hash, group) * 0x9E3779B97F4A7C15u >> 32);
    return folded ? folded : 1;
}

uint32_t chars_hash(Chars chars) {
    enum { LONGEST = 1 << 16 };
    if (UNLIKELY(chars.length > LONGEST)) return hash_samples(chars);
    /* One copy for each width, so that neither tests it in a loop. */
    return chars.is_wide ? hash_whole(chars_utf16(chars.utf16, chars.length))
                         : hash_whole(chars_latin1(chars.latin1, chars.length));
}

bool chars_equal(Chars a, Chars b) {
    if (a.length != b.length) return false;
    if (a.is_wide != b.is_wide) return chars_compare(a, b) == 0;
    return a.length == 0 || memcmp(a.latin1, b.latin1, chars_byte_size(a)) == 0;
}

int chars_compare(Chars a, Chars b) {
    uint32_t common = MIN(a.length, b.length);
    if (!a.is_wide && !b.is_wide) {
        int order = common ? memcmp(a.latin1, b.latin1, common) : 0;
        if (order != 0) return order;
    } else {
        for (uint32_t i = 0; i < common; i++) {
            int order = chars_at(a, i) - chars_at(b, i);
            if (order != 0) return order;
        }
    }
    return (a.length > b.length) - (a.length < b.length);
}

bool chars_fit_latin1(Chars chars) {
    if (!chars.is_wide) return true;
    enum { BLOCK = 64 }; /* with no exit inside, so that it is vectorised */
    for (uint32_t start = 0; start < chars.length; start += BLOCK) {
        uint16_t seen = 0;
        for (size_t i = start, end = MIN(chars.length, start + BLOCK); i < end; i++) seen |= chars.utf16[i];
        if (seen > 0xFF) return false;
    }
    return true;
}

void chars_copy_to_utf16(uint16_t *to, Chars chars) {
    if (!chars.is_wide) {
        for (uint32_t i = 0; i < chars.length; i++) to[i] = chars.latin1[i];
    } else if (chars.length != 0) {
        memcpy(to, chars.utf16, chars_byte_size(chars));
    }
}

void chars_copy_to_latin1(uint8_t *to, Chars chars) {
    if (chars.is_wide) {
        for (uint32_t i = 0; i < chars.length; i++) to[i] = (uint8_t)chars.utf16[i];
    } else if (chars.length != 0) {
        memcpy(to, chars.latin1, chars.length);
    }
}

const char *url_path_byte(uint8_t byte, char spelling[URL_BYTE_SIZE]) {
    static const char digits[] = "0123456789ABCDEF";
    if (byte > ' ' && byte < 0x7F && !strchr("\"#%<>?[\\]^`{|}~", byte))
        return memcpy(spelling, (char[]){(char)byte, '\0'}, 2);
    return memcpy(spelling, (char[]){'%', digits[byte >> 4], digits[byte & 0xF], '\0'}, URL_BYTE_SIZE);
}
