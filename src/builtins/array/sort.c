/* sort.c: a stable merge sort over the runs that the input already has, merged in the order of adaptive ShiversSort
 * (https://arxiv.org/abs/1809.08411). It stays in bounds whatever the comparator answers.
 *
 * Values are shuffled in untraced memory, so without barriers, while the untouched list keeps them all alive. */
#include "builtins/array/methods.h"

enum { SHORTEST_RUN = 24, PENDING_RUNS_MAX = 40 };

typedef struct Sorter {
    Context *cx;
    Value comparator;
    const Array *texts; /* without a comparator, the items are indices into these flat strings */
    Value *items, *spare;
} Sorter;

/* Whether `later` must go before `earlier`. */
static inline Maybe overtakes(const Sorter *sorter, Value later, Value earlier) {
    Context *cx = sorter->cx;
    if (sorter->texts) {
        CHECK_OR(MAYBE_FAILED, context_poll(cx));
        const String *a = value_as_string(array_at(sorter->texts, (uint32_t)value_as_int(later)));
        const String *b = value_as_string(array_at(sorter->texts, (uint32_t)value_as_int(earlier)));
        return maybe_from_bool(chars_compare(string_chars(a), string_chars(b)) < 0);
    }
    Value answer;
    double order;
    TRY_OR(MAYBE_FAILED, answer, call_function(cx, sorter->comparator, VALUE_UNDEFINED, ARGS(later, earlier)));
    CHECK_OR(MAYBE_FAILED, value_to_number(cx, answer, &order));
    return maybe_from_bool(order < 0);
}

/* Moves `*low` up to the first item before `high` that `later` overtakes. */
static bool find_place(const Sorter *sorter, Value later, uint32_t *low, uint32_t high) {
    while (*low < high) {
        uint32_t middle = *low + (high - *low) / 2;
        Maybe is_before;
        TRY_OR(false, is_before, overtakes(sorter, later, sorter->items[middle]));
        if (is_before)
            high = middle;
        else
            *low = middle + 1;
    }
    return true;
}

/* Sorts the run that begins at `start`, lengthened by insertion if it is short. */
static bool take_run(const Sorter *sorter, uint32_t start, uint32_t count, uint32_t *run_end) {
    Value *items = sorter->items;
    uint32_t end = start + 1;
    Maybe descends = MAYBE_NO, step;
    for (; end < count; end++) {
        TRY_OR(false, step, overtakes(sorter, items[end], items[end - 1]));
        if (end == start + 1) descends = step;
        if (step != descends) break;
    }
    for (uint32_t low = start, high = end - 1; descends && low < high; low++, high--) {
        Value swapped = items[low];
        items[low] = items[high];
        items[high] = swapped;
    }
    for (; end < MIN(count, start + SHORTEST_RUN); end++) {
        Value item = items[end];
        uint32_t place = start;
        CHECK_OR(false, find_place(sorter, item, &place, end));
        memmove(items + place + 1, items + place, (end - place) * sizeof item);
        items[place] = item;
    }
    *run_end = end;
    return true;
}

static bool merge_runs(const Sorter *sorter, uint32_t start, uint32_t middle, uint32_t end) {
    Value *items = sorter->items, *spare = sorter->spare;
    CHECK_OR(false, find_place(sorter, items[middle], &start, middle));
    uint32_t left = 0, left_count = middle - start, right = middle, out = start;
    memcpy(spare, items + start, left_count * sizeof *spare);
    while (left < left_count && right < end) {
        Maybe takes_right;
        TRY_OR(false, takes_right, overtakes(sorter, items[right], spare[left]));
        items[out++] = takes_right ? items[right++] : spare[left++];
    }
    memcpy(items + out, spare + left, (left_count - left) * sizeof *spare);
    return true;
}

static bool sort_items(const Sorter *sorter, uint32_t count) {
    uint32_t bounds[PENDING_RUNS_MAX] = {0}, runs = 0; /* run i is from bounds[i] to bounds[i + 1] */
    while (bounds[runs] < count) {
        CHECK_OR(false, take_run(sorter, bounds[runs], count, &bounds[runs + 1]));
        for (runs++; runs >= 3; runs--) {
            uint32_t *top = &bounds[runs - 3];
            if (__builtin_clz(top[1] - top[0]) < __builtin_clz(MAX(top[2] - top[1], top[3] - top[2]))) break;
            CHECK_OR(false, merge_runs(sorter, top[0], top[1], top[2]));
            top[1] = top[2];
            top[2] = top[3];
        }
    }
    for (; runs >= 2; runs--) CHECK_OR(false, merge_runs(sorter, bounds[runs - 2], bounds[runs - 1], count));
    return true;
}

bool list_sort(Context *cx, Array *list, Value comparator) {
    uint32_t length = list->length, count = 0;
    if (length < 2) return true;
    Sorter sorter = {.cx = cx, .comparator = comparator};
    TRY_OR(false, sorter.items, (Value *)bytes_new(cx, 2 * sizeof(Value) * length));
    sorter.spare = sorter.items + length;
    for (uint32_t i = 0; i < length; i++) { /* undefined goes last, and is never compared */
        if (!value_is_undefined(array_at(list, i))) sorter.items[count++] = array_at(list, i);
        CHECK_OR(false, context_poll(cx));
    }
    if (value_is_undefined(comparator) && count > 1) {
        Array *texts; /* each is followed by its value */
        TRY_OR(false, texts, array_new(cx, MIN(count * 2, ELEMENTS_MAX)));
        for (uint32_t i = 0; i < count; i++) {
            String *text;
            TRY_OR(false, text, value_to_string(cx, sorter.items[i]));
            CHECK_OR(false, array_push(cx, texts, value_from_string(text)));
            CHECK_OR(false, array_push(cx, texts, sorter.items[i]));
            CHECK_OR(false, context_poll(cx));
            sorter.items[i] = value_from_int((int32_t)i * 2);
        }
        sorter.texts = texts;
    }
    CHECK_OR(false, sort_items(&sorter, count));
    /* No poll: a collection here could miss a value that has left its old place and not reached its new one. */
    for (uint32_t i = 0; i < length; i++) {
        Value item = i < count ? sorter.items[i] : VALUE_UNDEFINED;
        list->object.elements[i] =
            i < count && sorter.texts ? array_at(sorter.texts, (uint32_t)value_as_int(item) + 1) : item;
    }
    barrier(cx, &list->object.cell);
    return true;
}

static bool begin_sort(Context *cx, Args args, ArrayLike *items) {
    Value comparator = args_get(args, 0);
    if (!value_is_undefined(comparator) && !value_is_callable(comparator))
        return FAIL(false, throw_type_error(cx, "The comparison function must be either a function or undefined: %V",
                                            comparator));
    return this_array_like(cx, args, items);
}

/* SortIndexedProperties: https://tc39.es/ecma262/#sec-sortindexedproperties */
static Array *sorted_elements(Context *cx, ArrayLike items, Value comparator, bool skips_holes) {
    Array *list;
    TRY_OR(NULL, list, array_new(cx, object_element_count(items.object)));
    for (uint64_t i = 0; i < items.length; i++) {
        Value element;
        TRY_OR(NULL, element, skips_holes ? element_find(cx, items.object, i) : element_get(cx, items.object, i));
        if (!value_is_hole(element)) CHECK_OR(NULL, array_push(cx, list, element));
    }
    return list_sort(cx, list, comparator) ? list : NULL;
}

Value array_sort(Context *cx, Args args) {
    ArrayLike items;
    Array *sorted;
    CHECK(begin_sort(cx, args, &items));
    TRY(sorted, sorted_elements(cx, items, args_get(args, 0), true));
    for (uint64_t i = 0; i < items.length; i++)
        CHECK(element_put(cx, items.object, i, object_peek_element(&sorted->object, i)));
    return value_from_object(items.object);
}

Value array_to_sorted(Context *cx, Args args) {
    ArrayLike items;
    CHECK(begin_sort(cx, args, &items));
    if (items.length > ELEMENTS_MAX) return throw_range_error(cx, "Invalid array length");
    return result_from_array(sorted_elements(cx, items, args_get(args, 0), false));
}
