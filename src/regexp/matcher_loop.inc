/* matcher_loop.inc: scanning and the bytecode interpreter, for one subject width. matcher.c defines WIDE, Unit and
 * NAME around each inclusion.
 *
 * Under u or v a position never splits a surrogate pair, except between the two units of a literal. Helpers that
 * return a position return -1 for none, and for a failure, which they record in the Matcher. */

typedef Unit NAME(Lanes) __attribute__((vector_size(16)));
#define Lanes NAME(Lanes)
#define LANE_COUNT (16 >> WIDE)

/* All ones in each lane that holds one of `few`. In Latin-1 a wider unit is cut short, which only adds false hits. */
static ALWAYS_INLINE Lanes NAME(lanes_in)(const Unit *units, const FewUnits *few, bool is_one) {
    Lanes lanes;
    memcpy(&lanes, units, sizeof lanes);
    if (is_one) return (Lanes)(lanes == (Unit)few->units[0]);
    return (Lanes)((lanes == (Unit)few->units[0]) | (lanes == (Unit)few->units[1]) | (lanes == (Unit)few->units[2]) |
                   (lanes == (Unit)few->units[3]));
}

/* LANE_COUNT if no lane is set. */
static ALWAYS_INLINE int32_t NAME(first_lane)(Lanes hits) {
#ifdef __x86_64__
    uint32_t bits = (uint32_t)_mm_movemask_epi8((__m128i)hits);
    return LIKELY(bits == 0) ? LANE_COUNT : __builtin_ctz(bits) >> WIDE;
#else
    uint64_t halves[2];
    memcpy(halves, &hits, sizeof halves);
    if (LIKELY(!(halves[0] | halves[1]))) return LANE_COUNT;
    return (halves[0] ? __builtin_ctzll(halves[0]) : 64 + __builtin_ctzll(halves[1])) / (8 << WIDE);
#endif
}

static ALWAYS_INLINE bool NAME(splits_pair)(const Matcher *matcher, const Unit *text, int32_t position) {
    return WIDE && matcher->is_unicode && position > 0 && position < matcher->length &&
           is_trail_surrogate(text[position]) && is_lead_surrogate(text[position - 1]);
}

static ALWAYS_INLINE uint32_t NAME(peek_bit)(const Unit *text, int32_t position, int32_t length) {
    if (UNLIKELY(position >= length)) return PEEK_END;
    uint32_t unit = text[position];
    return MIN(unit, PEEK_WIDE);
}

/* Takes one character of `set`. */
static ALWAYS_INLINE int32_t NAME(step)(const Matcher *matcher, const Unit *text, const SetTable *set,
                                        int32_t position) {
    if (position >= matcher->length) return -1;
    uint32_t c = text[position++];
    if (c >= 0xD800 && NAME(splits_pair)(matcher, text, position)) c = surrogates_join(c, text[position++]);
    return set_has(matcher->program, set, c) ? position : -1;
}

static ALWAYS_INLINE int32_t NAME(step_back)(const Matcher *matcher, const Unit *text, const SetTable *set,
                                             int32_t position) {
    if (position-- == 0) return -1;
    position -= NAME(splits_pair)(matcher, text, position);
    return NAME(step)(matcher, text, set, position) < 0 ? -1 : position;
}

static NOINLINE int32_t NAME(skip_long_run)(Matcher *matcher, const Unit *text, const SetTable *set, int32_t position,
                                            int32_t limit) {
    const FewUnits stops = set->stops;
    while (position < limit) {
        int32_t end = MIN(limit, position + SCAN_CHUNK);
        while (stops.is_usable[WIDE] && position + LANE_COUNT <= end) {
            int32_t lane = NAME(first_lane)(NAME(lanes_in)(text + position, &stops, false));
            position += lane;
            if (lane == LANE_COUNT) continue;
            if (!set_has(matcher->program, set, text[position])) return position;
            position++;
        }
        for (; position < end; position++)
            if (!set_has(matcher->program, set, text[position])) return position;
        if (!matcher_poll(matcher)) return -1;
    }
    return position;
}

/* The end of the run of units in `set`, at most `limit`. */
static ALWAYS_INLINE int32_t NAME(skip_run)(Matcher *matcher, const Unit *text, const SetTable *set, int32_t position,
                                            int32_t limit) {
    for (int32_t end = MIN(limit, position + SHORT_RUN); position < end; position++)
        if (!set_has(matcher->program, set, text[position])) return position;
    return position == limit ? position : NAME(skip_long_run)(matcher, text, set, position, limit);
}

static NOINLINE int32_t NAME(run_by_points)(Matcher *matcher, const Unit *text, const SetTable *set, int32_t position,
                                            uint32_t min, uint32_t max, int32_t *floor) {
    for (uint32_t count = 0;; count++) {
        if (count == min) {
            *floor = position;
            if (max == UNBOUNDED && set->has_all_pairs)
                return NAME(skip_run)(matcher, text, set, position, matcher->length);
        }
        int32_t next = count < max ? NAME(step)(matcher, text, set, position) : -1;
        if (next < 0) return count >= min ? position : -1;
        if (!matcher_poll(matcher)) return -1;
        position = next;
    }
}

/* Takes from `min` to `max` characters of `set`. `*floor` is the position after the first `min`. */
static ALWAYS_INLINE int32_t NAME(run)(Matcher *matcher, const Unit *text, const SetTable *set, int32_t position,
                                       uint32_t min, uint32_t max, int32_t *floor) {
    if (WIDE && set->is_by_point) {
        int32_t point_floor = 0, end = NAME(run_by_points)(matcher, text, set, position, min, max, &point_floor);
        *floor = point_floor;
        return end;
    }
    uint32_t left = matcher->length - position;
    if (left < min) return -1;
    *floor = position + min;
    int32_t end = NAME(skip_run)(matcher, text, set, position, position + MIN(left, max));
    return end >= *floor ? end : -1;
}

static NOINLINE int32_t NAME(match_reference)(Matcher *matcher, const Unit *text, const int32_t *span, CaseMode mode,
                                              bool is_backward, int32_t position) {
    if (span[0] < 0 || span[1] < 0) return position;
    int32_t count = span[1] - span[0], start = is_backward ? position - count : position;
    if (start < 0 || count > matcher->length - start) return -1;
    if (NAME(splits_pair)(matcher, text, start) || NAME(splits_pair)(matcher, text, start + count)) return -1;
    for (int32_t i = 0; i < count; i++) {
        if (!matcher_poll(matcher)) return -1;
        uint32_t a = text[span[0] + i], b = text[start + i];
        if (NAME(splits_pair)(matcher, text, span[0] + i + 1) && NAME(splits_pair)(matcher, text, start + i + 1)) {
            i++;
            a = surrogates_join(a, text[span[0] + i]);
            b = surrogates_join(b, text[start + i]);
        }
        if (a != b && (mode == CASE_EXACT || unicode_canonicalize(a, mode) != unicode_canonicalize(b, mode))) return -1;
    }
    return is_backward ? start : start + count;
}

/* Follows the subject down the trie. Every node on the way is a key that the subject has here. */
static NOINLINE Pick NAME(pick)(Matcher *matcher, const Unit *text, const PickTable *table, int32_t position,
                                uint32_t tried) {
    Pick pick = {NO_PICK, false};
    int32_t end = table->is_backward ? 0 : matcher->length;
    uint32_t node = 0;
    do {
        if (!matcher_poll(matcher)) return (Pick){NO_PICK, false};
        pick_among(&pick, table, &table->nodes[node], tried);
        if (position == end) break;
        uint32_t c = table->is_backward ? text[--position] : text[position++];
        if (c >= 0xD800 && NAME(splits_pair)(matcher, text, position))
            c = table->is_backward ? surrogates_join(text[--position], c) : surrogates_join(c, text[position++]);
        if (table->case_mode != CASE_EXACT) c = unicode_canonicalize(c, (CaseMode)table->case_mode);
        node = *trie_link(table->nodes, node, c);
    } while (node);
    return pick;
}

static ALWAYS_INLINE bool NAME(prefix_fits)(const SearchPlan *plan, const Unit *units) {
    for (uint32_t i = 0; i < plan->prefix_length; i++)
        if (plan->excluded[prefix_slot(units[i])] >> i & 1) return false;
    return true;
}

/* There must be a whole vector of positions. */
static ALWAYS_INLINE int32_t NAME(probe)(const SearchPlan *plan, const Unit *text, int32_t start, int32_t last,
                                         bool are_single) {
    const FewUnits first = plan->probes[0].allowed, second = plan->probes[1].allowed;
    const Unit *at_first = text + plan->probes[0].offset, *at_second = text + plan->probes[1].offset;
    for (int32_t last_vector = last - LANE_COUNT + 1; start <= last;) {
        int32_t at = MIN(start, last_vector); /* the last vector overlaps the one before */
        int32_t lane = NAME(first_lane)(NAME(lanes_in)(at_first + at, &first, are_single) &
                                        NAME(lanes_in)(at_second + at, &second, are_single));
        if (lane == LANE_COUNT) {
            start += LANE_COUNT;
            continue;
        }
        start = MAX(start, at + lane);
        if (NAME(prefix_fits)(plan, text + start)) return start;
        start++;
    }
    return -1;
}

/* The first position from `start` to `last` where the plan's prefix fits: by vectors if it has probes, and by the
 * shift-or algorithm otherwise. */
static ALWAYS_INLINE int32_t NAME(find_prefix)(const SearchPlan *plan, const Unit *text, int32_t start, int32_t last) {
    if (plan->probes[0].allowed.is_usable[WIDE] && start + LANE_COUNT - 1 <= last) {
        bool are_single = plan->probes[0].allowed.is_one && plan->probes[1].allowed.is_one;
        return are_single ? NAME(probe)(plan, text, start, last, true) : NAME(probe)(plan, text, start, last, false);
    }
    int32_t reach = plan->prefix_length - 1;
    uint32_t misses = ~0u, whole = 1u << reach;
    for (int32_t i = start; i <= last + reach; i++) {
        misses = misses << 1 | plan->excluded[prefix_slot(text[i])];
        if (!(misses & whole)) return i - reach;
    }
    return -1;
}

static NOINLINE int32_t NAME(find_start)(Matcher *matcher, const Unit *text, int32_t start, int32_t last) {
    for (; start <= last && matcher_poll(matcher); start += SCAN_CHUNK) {
        int32_t found = NAME(find_prefix)(&matcher->program->plan, text, start, MIN(last, start + SCAN_CHUNK - 1));
        if (found >= 0) return found;
    }
    return -1;
}

#define DISPATCH() goto *handlers[*pc]
#define NEXT(words)    \
    do {               \
        pc += (words); \
        DISPATCH();    \
    } while (0)
#define GO_TO(target)         \
    do {                      \
        pc = code + (target); \
        DISPATCH();           \
    } while (0)
#define POLL()                                          \
    do {                                                \
        matcher->steps++;                               \
        if (!safepoint_poll(sp)) return REGEXP_STOPPED; \
    } while (0)
#define PEEK_PASSES(words) peek_has(words, NAME(peek_bit)(text, position, length))
#define PUSH(target, value, more)                  \
    do {                                           \
        if (UNLIKELY(top == matcher->stack_end)) { \
            top = matcher_grow(matcher);           \
            if (!top) return matcher->failure;     \
        }                                          \
        *top++ = (Backtrack){target, value, more}; \
    } while (0)
#define WRITE_REGISTER(index, value)                \
    do {                                            \
        PUSH(TARGET_UNDO, registers[index], index); \
        registers[index] = (value);                 \
    } while (0)
#define HANDLER_ADDRESS(name) &&do_##name,

static RegExpStatus NAME(search)(Matcher *matcher, int32_t start) {
    static const void *const handlers[] = {REGEXP_OPCODES(HANDLER_ADDRESS)};
    const RegExpProgram *program = matcher->program;
    const SearchPlan *plan = &program->plan;
    const uint32_t *const code = program->code, *pc;
    const SetTable *const sets = program->sets;
    Safepoint *const sp = matcher->sp;
    const Unit *const text = matcher->text;
    int32_t *const registers = matcher->registers;
    const int32_t length = matcher->length, last_start = matcher->last_start;
    Backtrack *top;
    int32_t position, extra = 0;

    /* A failed attempt undoes its writes, so once is enough. */
    for (uint32_t i = 2; i < program->counts.registers; i++) registers[i] = -1;

attempt:
    if (start > last_start) return REGEXP_NO_MATCH;
    if (start < last_start && plan->prefix_length) {
        start = NAME(find_start)(matcher, text, start, last_start);
        if (start < 0) return matcher->failure;
    }
    if (NAME(splits_pair)(matcher, text, start)) {
        start++;
        goto attempt;
    }
    top = matcher->stack;
    *top++ = (Backtrack){.target = TARGET_EXHAUSTED};
    position = start;
    GO_TO(TARGET_ENTRY);

helper_failed:
    if (UNLIKELY(matcher->failure != REGEXP_NO_MATCH)) return matcher->failure;
fail:
    POLL();
    top--;
    position = top->position;
    extra = top->extra;
    GO_TO(top->target);

do_UNDO:
    registers[extra] = position;
    goto fail;
do_EXHAUSTED:
    position = start;
    if (plan->opening_set && start < last_start) {
        position = NAME(run)(matcher, text, &sets[plan->opening_set - 1], start, 0, UNBOUNDED, &extra);
        if (position < 0) return matcher->failure;
    }
    start = position + 1;
    goto attempt;
do_MATCH:
    registers[0] = start;
    registers[1] = position;
    return REGEXP_OK;

do_CHAR:
    if (position >= length || text[position++] != pc[1]) goto fail;
    NEXT(2);
do_EITHER:
    if (position >= length || (text[position] != pc[1] && text[position] != pc[2])) goto fail;
    position++;
    NEXT(3);
do_TEXT:
    if ((uint32_t)(length - position) < pc[1]) goto fail;
    for (uint32_t i = 0; i < pc[1]; i++)
        if (text[position++] != pc[2 + i]) goto fail;
    NEXT(2 + pc[1]);
do_SET:
    position = NAME(step)(matcher, text, &sets[pc[1]], position);
    if (position < 0) goto fail;
    NEXT(2);
do_BACK_CHAR:
    if (position == 0 || text[--position] != pc[1]) goto fail;
    NEXT(2);
do_BACK_SET:
    position = NAME(step_back)(matcher, text, &sets[pc[1]], position);
    if (position < 0) goto fail;
    NEXT(2);

do_RUN:
    position = NAME(run)(matcher, text, &sets[pc[1]], position, pc[2], pc[3], &extra);
    if (position < 0) goto helper_failed;
    matcher->steps += (uint32_t)(position - extra) / UNITS_PER_STEP;
    NEXT(4);
do_GREEDY:
    position = NAME(run)(matcher, text, &sets[pc[1]], position, pc[2], pc[3], &extra);
    if (position < 0) goto helper_failed;
    pc += 4;
    position++;
do_RETREAT:
    while (position--, !PEEK_PASSES(pc + 1) || NAME(splits_pair)(matcher, text, position)) {
        if (position == extra) goto fail;
        POLL();
    }
    if (position > extra) PUSH(pc - code, position, extra);
    NEXT(1 + PEEK_WORDS);
do_LAZY:
    extra = pc[1];
    pc += 2;
    if (PEEK_PASSES(pc + 2)) goto advanced;
do_ADVANCE:
    do {
        POLL();
        position = extra-- ? NAME(step)(matcher, text, &sets[pc[1]], position) : -1;
        if (position < 0) goto fail;
    } while (!PEEK_PASSES(pc + 2));
advanced:
    PUSH(pc - code, position, extra);
    NEXT(2 + PEEK_WORDS);

do_LOOP:
    POLL();
    GO_TO(pc[1]);
do_JUMP:
    GO_TO(pc[1]);
do_FORK:
    PUSH(pc[1], position, 0);
    NEXT(2);
do_GUARD:
    if (!PEEK_PASSES(pc + 2)) GO_TO(pc[1]);
    NEXT(2 + PEEK_WORDS);
do_GUARDED_FORK:
    if (!PEEK_PASSES(pc + 3)) GO_TO(pc[1]);
    PUSH(pc[2], position, 0);
    NEXT(3 + PEEK_WORDS);
do_SWITCH:
    GO_TO(pc[1 + SWITCH_WORDS + ((const uint8_t *)(pc + 1))[NAME(peek_bit)(text, position, length)]]);
do_PICK:
    extra = 0;
    pc++;
do_PICK_NEXT : {
    Pick pick = NAME(pick)(matcher, text, (const PickTable *)(pc + 1), position, extra);
    if (pick.target == NO_PICK) goto helper_failed;
    if (pick.has_more) PUSH(pc - code, position, pick.target);
    GO_TO(pick.target);
}

do_SAVE:
    WRITE_REGISTER(pc[1], position);
    NEXT(2);
do_SAVE_FINAL:
    registers[pc[1]] = position;
    NEXT(2);
do_CLEAR:
    for (uint32_t i = pc[1]; i < pc[2]; i++)
        if (registers[i] >= 0) WRITE_REGISTER(i, -1);
    NEXT(3);
do_PROGRESS:
    if (registers[pc[1]] == position) goto fail;
    NEXT(2);
do_COUNT_RESET:
    WRITE_REGISTER(pc[1], 0);
    NEXT(2);
do_COUNT_TEST:
    if ((uint32_t)registers[pc[1]] < pc[2]) GO_TO(pc[4]);
    if ((uint32_t)registers[pc[1]] >= pc[3]) GO_TO(pc[5]);
    NEXT(6);
do_COUNT_ROUND:
    if ((uint32_t)registers[pc[1]] >= pc[2] && pc[3] && registers[pc[3]] == position) goto fail;
    WRITE_REGISTER(pc[1], registers[pc[1]] + 1);
    NEXT(4);

do_LOOK: /* needs no undo: nothing can backtrack into a lookaround that has ended */
    registers[pc[1]] = top - matcher->stack;
    registers[pc[1] + 1] = position;
    NEXT(2);
do_LOOK_ACCEPT:
    top = drop_choices(matcher->stack + registers[pc[1]], top);
    position = registers[pc[1] + 1];
    NEXT(2);
do_LOOK_REJECT:
    top = unwind(matcher->stack + registers[pc[1]], top, registers);
    goto fail;
do_REFERENCE:
    position = NAME(match_reference)(matcher, text, registers + 2 * pc[1], (CaseMode)pc[2], pc[3], position);
    if (position < 0) goto helper_failed;
    NEXT(4);

do_START:
    if (position != 0) goto fail;
    NEXT(1);
do_END:
    if (position != length) goto fail;
    NEXT(1);
do_LINE_START:
    if (position != 0 && !is_line_terminator(text[position - 1])) goto fail;
    NEXT(1);
do_LINE_END:
    if (position != length && !is_line_terminator(text[position])) goto fail;
    NEXT(1);
do_BOUNDARY : {
    bool before = position > 0 && is_word_unit(text[position - 1], pc[2]);
    bool after = position < length && is_word_unit(text[position], pc[2]);
    if ((before != after) == pc[1]) goto fail;
    NEXT(3);
}
}

#undef Lanes
#undef LANE_COUNT
