#include "base/vec.h"

bool vec_grow(void **items, size_t *capacity, size_t needed, size_t item_size) {
    size_t count = MAX(needed, MAX(*capacity * 2, 4)), bytes;
    if (__builtin_mul_overflow(count, item_size, &bytes)) return false;
    void *grown = mem_resize(*items, bytes);
    if (!grown) return false;
    *items = grown;
    *capacity = count;
    return true;
}
