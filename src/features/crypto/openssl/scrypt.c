/* scrypt.c: the step of scrypt (RFC 7914) between its two uses of PBKDF2. OpenSSL's own takes any amount of time and
 * memory in one call; this one polls, and keeps its table in an ArrayBuffer, which is charged to the worker. */
#include "features/crypto/openssl/openssl.h"
#include "vm/object/buffer.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "scrypt's words are little-endian");

typedef struct Block {
    uint32_t words[16];
} Block;

static inline uint32_t rotate(uint32_t word, unsigned bits) { return word << bits | word >> (32 - bits); }

static ALWAYS_INLINE void quarter_round(uint32_t *x, unsigned a, unsigned b, unsigned c, unsigned d) {
    x[b] ^= rotate(x[a] + x[d], 7);
    x[c] ^= rotate(x[b] + x[a], 9);
    x[d] ^= rotate(x[c] + x[b], 13);
    x[a] ^= rotate(x[d] + x[c], 18);
}

static void salsa20_8(Block *block) {
    Block x = *block;
    for (unsigned round = 0; round < 8; round += 2) {
        quarter_round(x.words, 0, 4, 8, 12);
        quarter_round(x.words, 5, 9, 13, 1);
        quarter_round(x.words, 10, 14, 2, 6);
        quarter_round(x.words, 15, 3, 7, 11);
        quarter_round(x.words, 0, 1, 2, 3);
        quarter_round(x.words, 5, 6, 7, 4);
        quarter_round(x.words, 10, 11, 8, 9);
        quarter_round(x.words, 15, 12, 13, 14);
    }
    for (unsigned i = 0; i < COUNT_OF(x.words); i++) block->words[i] += x.words[i];
}

static void block_xor(Block *to, const Block *from) {
    for (unsigned i = 0; i < COUNT_OF(to->words); i++) to->words[i] ^= from->words[i];
}

/* scryptBlockMix of a row of `width` blocks, which is first xored with `mask` unless that is NULL. */
static bool mix_row(Context *cx, Block *to, const Block *from, const Block *mask, size_t width) {
    Block x = from[width - 1];
    if (mask) block_xor(&x, &mask[width - 1]);
    for (size_t i = 0; i < width; i++) {
        block_xor(&x, &from[i]);
        if (mask) block_xor(&x, &mask[i]);
        salsa20_8(&x);
        to[i / 2 + (i % 2) * (width / 2)] = x;
        CHECK_OR(false, context_poll(cx));
    }
    return true;
}

/* scryptROMix. `table` has room for `cost` rows and two more. */
static bool mix_through_table(Context *cx, uint8_t *row, Block *table, size_t cost, size_t width) {
    CHECK_OR(false, bytes_move(cx, (uint8_t *)table, row, width * sizeof(Block)));
    for (size_t i = 0; i < cost; i++)
        CHECK_OR(false, mix_row(cx, table + (i + 1) * width, table + i * width, NULL, width));
    Block *current = table + cost * width, *next = current + width;
    for (size_t i = 0; i < cost; i++) {
        size_t chosen = current[width - 1].words[0] & (cost - 1);
        CHECK_OR(false, mix_row(cx, next, current, table + chosen * width, width));
        Block *spare = current;
        current = next;
        next = spare;
    }
    return bytes_move(cx, row, (const uint8_t *)current, width * sizeof(Block));
}

/* scryptMix(rows, N, r): mixes each row of 128 * r bytes in place. */
Value scrypt_mix(Context *cx, Args args) {
    size_t cost, half_width, table_size;
    Octets rows;
    CHECK(octets_of(cx, args_get(args, 0), &rows));
    CHECK(size_of(cx, args_get(args, 1), &cost));
    CHECK(size_of(cx, args_get(args, 2), &half_width));
    size_t width = 2 * half_width, row_size = width * sizeof(Block);
    if (!value_is_view(args.values[0]) || cost == 0 || width == 0 ||
        __builtin_mul_overflow(cost + 2, row_size, &table_size))
        return throw_range_error(cx, "Invalid scrypt params");
    ArrayBuffer *table;
    TRY(table, array_buffer_new(cx, table_size));
    bool is_done = true;
    for (size_t at = 0; is_done && at + row_size <= rows.size; at += row_size)
        is_done =
            mix_through_table(cx, view_data(value_as_view(args.values[0])) + at, (Block *)table->data, cost, width);
    array_buffer_detach(cx, table);
    return result_from_success(is_done);
}
