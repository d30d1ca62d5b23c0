/* assists.inc: the Assists that read the subject, for one width. matcher.c includes it after matcher_loop.inc. */

static int32_t NAME(assist_find_start)(Matcher *matcher, UNUSED uint32_t operand, int32_t position,
                                       UNUSED int32_t extra) {
    return NAME(find_start)(matcher, matcher->text, position, matcher->last_start);
}

static int32_t NAME(assist_step)(Matcher *matcher, uint32_t set, int32_t position, UNUSED int32_t extra) {
    return NAME(step)(matcher, matcher->text, &matcher->program->sets[set], position);
}

static int32_t NAME(assist_step_back)(Matcher *matcher, uint32_t set, int32_t position, UNUSED int32_t extra) {
    return NAME(step_back)(matcher, matcher->text, &matcher->program->sets[set], position);
}

/* For a set with all the pairs, the position may be in the middle of one. */
static int32_t NAME(assist_finish_run)(Matcher *matcher, uint32_t index, int32_t position, UNUSED int32_t extra) {
    const SetTable *set = &matcher->program->sets[index];
    if (WIDE && set->is_by_point && !set->has_all_pairs)
        return NAME(run_by_points)(matcher, matcher->text, set, position, 0, UNBOUNDED, &matcher->second_result);
    return NAME(skip_long_run)(matcher, matcher->text, set, position, matcher->length);
}

static int32_t NAME(assist_run)(Matcher *matcher, uint32_t at, int32_t position, UNUSED int32_t extra) {
    const uint32_t *pc = matcher->program->code + at;
    return NAME(run)(matcher, matcher->text, &matcher->program->sets[pc[1]], position, pc[2], pc[3],
                     &matcher->second_result);
}

static int32_t NAME(assist_reference)(Matcher *matcher, uint32_t at, int32_t position, UNUSED int32_t extra) {
    const uint32_t *pc = matcher->program->code + at;
    return NAME(match_reference)(matcher, matcher->text, matcher->registers + 2 * pc[1], (CaseMode)pc[2], pc[3],
                                 position);
}

static int32_t NAME(assist_pick)(Matcher *matcher, uint32_t at, int32_t position, int32_t tried) {
    const PickTable *table = (const PickTable *)(matcher->program->code + at + 1);
    Pick pick = NAME(pick)(matcher, matcher->text, table, position, (uint32_t)tried);
    matcher->second_result = pick.has_more;
    return pick.target == NO_PICK ? -1 : (int32_t)pick.target;
}

static Assist *const NAME(assists)[ASSIST_COUNT] = {
    [ASSIST_POLL] = assist_poll,
    [ASSIST_GROW] = assist_grow,
    [ASSIST_FIND_START] = NAME(assist_find_start),
    [ASSIST_SET_HAS] = assist_set_has,
    [ASSIST_STEP] = NAME(assist_step),
    [ASSIST_STEP_BACK] = NAME(assist_step_back),
    [ASSIST_FINISH_RUN] = NAME(assist_finish_run),
    [ASSIST_RUN] = NAME(assist_run),
    [ASSIST_REFERENCE] = NAME(assist_reference),
    [ASSIST_PICK] = NAME(assist_pick),
    [ASSIST_LOOK_ACCEPT] = assist_look_accept,
    [ASSIST_LOOK_REJECT] = assist_look_reject,
};
