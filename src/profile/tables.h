/* tables.h: the hash tables in which profiles number things. A zeroed one is empty. Private to this folder. */
#pragma once

#include "base/chars.h"
#include "base/vec.h"

/* From words other than 0 to numbers. Nothing is removed: a number of 0 means that the key is absent. */
typedef struct WordMap {
    struct WordEntry {
        uint64_t key;
        uint32_t number;
    } * entries;
    size_t count, capacity;
} WordMap;

uint32_t word_map_get(const WordMap *map, uint64_t key);
/* Where the key's number is, until the next call. NULL if memory runs out. */
uint32_t *word_map_place(WordMap *map, uint64_t key);
void word_map_free(WordMap *map);

/* Distinct texts, numbered from 0. Each is kept in ASCII, as it would stand between the quotes of a JSON string. A text
 * is made by appending its parts, and then calling texts_finish(). */
typedef struct Texts {
    VEC(char) bytes;
    VEC(size_t) ends;
    WordMap by_hash; /* to 1 + a text's number; texts with equal hashes take the keys that follow */
    bool has_failed; /* memory has run out, and numbers have meant nothing since */
} Texts;

/* Only its first 1,024 units. */
void texts_append(Texts *texts, Chars part);
static inline void texts_append_ascii(Texts *texts, const char *part) { texts_append(texts, chars_from_ascii(part)); }
void texts_append_number(Texts *texts, uint32_t number);
/* A script's name as a URL: an absolute path becomes a file: one. */
void texts_append_url(Texts *texts, Chars name);
/* An earlier text. */
void texts_append_text(Texts *texts, uint32_t number);
uint32_t texts_finish(Texts *texts);

static inline uint32_t texts_add(Texts *texts, Chars text) {
    texts_append(texts, text);
    return texts_finish(texts);
}
static inline uint32_t texts_add_ascii(Texts *texts, const char *text) {
    return texts_add(texts, chars_from_ascii(text));
}
Chars texts_get(const Texts *texts, uint32_t number);
void texts_free(Texts *texts);
