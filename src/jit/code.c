#include "jit/code.h"

#define EACH_TABLE(X) X(guards) X(facts) X(text) X(sites) X(held) X(frames) X(ids) X(values) X(fields)

static void *trimmed(void *items, size_t size) {
    void *smaller = size != 0 ? mem_resize(items, size) : NULL;
    return smaller ? smaller : items;
}

size_t native_code_trim(NativeCode *code) {
    size_t size = sizeof *code;
#define TRIM(table)                                                                                \
    code->table.items = trimmed(code->table.items, code->table.count * sizeof *code->table.items); \
    code->table.capacity = code->table.count;                                                      \
    size += code->table.count * sizeof *code->table.items;
    EACH_TABLE(TRIM)
    return size;
}

void native_code_free(NativeCode *code) {
    if (!code) return;
    code_memory_free(&code->piece);
#define FREE(table) VEC_FREE(&code->table);
    EACH_TABLE(FREE)
    mem_free(code);
}
