/* sort.c: a heapsort, which needs no memory, has no bad inputs, and can stop between any two steps. */
#include "base/sort.h"

#include <stdlib.h>

enum { SHORT_ARRAY = 4096 }; /* qsort() is quicker, and soon over */

static void swap_items(char *a, char *b, size_t size) {
    for (size_t i = 0; i < size; i++) {
        char byte = a[i];
        a[i] = b[i];
        b[i] = byte;
    }
}

static void sift_down(char *items, size_t parent, size_t count, size_t size, SortOrder *order) {
    for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
        if (child + 1 < count && order(items + child * size, items + (child + 1) * size) < 0) child++;
        if (order(items + parent * size, items + child * size) >= 0) return;
        swap_items(items + parent * size, items + child * size, size);
    }
}

bool sort_polling(void *items, size_t count, size_t item_size, SortOrder *order, Safepoint *sp) {
    if (count <= SHORT_ARRAY) {
        if (count > 1) qsort(items, count, item_size, order);
        return true;
    }
    for (size_t parent = count / 2; parent-- > 0;) {
        sift_down(items, parent, count, item_size, order);
        if (!safepoint_poll(sp)) return false;
    }
    while (--count > 0) {
        swap_items(items, (char *)items + count * item_size, item_size);
        sift_down(items, 0, count, item_size, order);
        if (!safepoint_poll(sp)) return false;
    }
    return true;
}
