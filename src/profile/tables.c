#include "profile/tables.h"

#include "vm/value/string.h"

#include <stdio.h>

enum { MAX_PART = 1024 };

/* ---- Words: open addressing, at most half full ---- */

static struct WordEntry *probe(const WordMap *map, uint64_t key) {
    uint64_t mixed = (key ^ key >> 32) * 0x9E3779B97F4A7C15u;
    for (size_t index = mixed >> 32;; index++) {
        struct WordEntry *entry = &map->entries[index & (map->capacity - 1)];
        if (entry->key == key || entry->key == 0) return entry;
    }
}

static bool grow(WordMap *map) {
    WordMap larger = {.count = map->count, .capacity = MAX(map->capacity * 2, 16)};
    larger.entries = mem_alloc_zeroed(larger.capacity * sizeof *larger.entries);
    if (!larger.entries) return false;
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->entries[i].key != 0) *probe(&larger, map->entries[i].key) = map->entries[i];
    }
    mem_free(map->entries);
    *map = larger;
    return true;
}

uint32_t word_map_get(const WordMap *map, uint64_t key) { return map->count == 0 ? 0 : probe(map, key)->number; }

uint32_t *word_map_place(WordMap *map, uint64_t key) {
    ASSERT(key != 0);
    if (map->count * 2 >= map->capacity && !grow(map)) return NULL;
    struct WordEntry *entry = probe(map, key);
    map->count += entry->key == 0;
    entry->key = key;
    return &entry->number;
}

void word_map_free(WordMap *map) {
    mem_free(map->entries);
    *map = (WordMap){0};
}

/* ---- Texts ---- */

static size_t text_start(const Texts *texts, size_t number) { return number == 0 ? 0 : texts->ends.items[number - 1]; }

static Chars text_between(const Texts *texts, size_t start, size_t end) {
    return start == end ? chars_from_ascii("")
                        : chars_latin1((const uint8_t *)texts->bytes.items + start, (uint32_t)(end - start));
}

Chars texts_get(const Texts *texts, uint32_t number) {
    return text_between(texts, text_start(texts, number), texts->ends.items[number]);
}

static bool make_room(Texts *texts, size_t size) {
    texts->has_failed |= !VEC_RESERVE(&texts->bytes, size);
    return !texts->has_failed;
}

void texts_append(Texts *texts, Chars part) {
    enum { ESCAPE_SIZE = 6 };
    uint32_t length = MIN(part.length, MAX_PART);
    if (!make_room(texts, (size_t)length * ESCAPE_SIZE + 1)) return;
    for (uint32_t i = 0; i < length; i++) {
        uint16_t unit = chars_at(part, i);
        if (unit >= ' ' && unit <= '~' && unit != '"' && unit != '\\')
            texts->bytes.items[texts->bytes.count++] = (char)unit;
        else
            texts->bytes.count += snprintf(texts->bytes.items + texts->bytes.count, ESCAPE_SIZE + 1, "\\u%04x", unit);
    }
}

void texts_append_number(Texts *texts, uint32_t number) {
    char digits[16];
    snprintf(digits, sizeof digits, "%u", number);
    texts_append_ascii(texts, digits);
}

void texts_append_url(Texts *texts, Chars name) {
    if (name.length == 0 || chars_at(name, 0) != '/') {
        texts_append(texts, name);
        return;
    }
    char path[4 * KIB], spelling[URL_BYTE_SIZE];
    size_t size = chars_to_utf8(name, path, sizeof path, NULL);
    texts_append_ascii(texts, "file://");
    for (size_t i = 0; i < size; i++) texts_append_ascii(texts, url_path_byte((uint8_t)path[i], spelling));
}

void texts_append_text(Texts *texts, uint32_t number) {
    if (texts->has_failed || !make_room(texts, texts_get(texts, number).length + 1)) return;
    Chars text = texts_get(texts, number);
    memcpy(texts->bytes.items + texts->bytes.count, text.latin1, text.length);
    texts->bytes.count += text.length;
}

uint32_t texts_finish(Texts *texts) {
    if (texts->has_failed) return 0;
    size_t start = text_start(texts, texts->ends.count);
    Chars text = text_between(texts, start, texts->bytes.count);
    uint32_t *place;
    for (uint64_t key = (uint64_t)chars_hash(text) << 32; (place = word_map_place(&texts->by_hash, key)) && *place;
         key++) {
        if (!chars_equal(texts_get(texts, *place - 1), text)) continue;
        texts->bytes.count = start;
        return *place - 1;
    }
    texts->has_failed = !place || !VEC_PUSH(&texts->ends, texts->bytes.count);
    return texts->has_failed ? 0 : (*place = (uint32_t)texts->ends.count) - 1;
}

void texts_free(Texts *texts) {
    VEC_FREE(&texts->bytes);
    VEC_FREE(&texts->ends);
    word_map_free(&texts->by_hash);
}
