#include "jit/run/links.h"

#include "jit/run/thunks.h"
#include "jit/settings.h"

LinkTable *links_find(const Script *script, uint32_t entry_pc) {
    LinkTable *links = script->links;
    while (links && links->code->entry->pc != entry_pc) links = links->sibling;
    return links;
}

LinkTable *links_new(Context *cx, Script *script, NativeCode *code) {
    size_t size = sizeof(LinkTable) + code->word_count * sizeof(uint64_t);
    /* Going faster is no reason to reach a cap. */
    LinkTable *links = gc_has_room(&cx->heap, 4 * size) ? (LinkTable *)cell_new(cx, KIND_LINK_TABLE, size) : NULL;
    if (!links) return NULL;
    links->cell.count = code->word_count;
    links->script = script;
    links->entry = native_thunks.idle;
    links->code = code;
    links->guard_count = code->guard_words;
    links->fuse = jit_settings()->exit_period;
    atomic_fetch_add_explicit(&code->adopters, 1, memory_order_relaxed);

    Cell *owner = &script->cell;
    LinkTable **place = &script->links;
    bool goes_first = code->entry->pc == ENTRY_AT_CALL;
    for (; *place && (*place)->code->entry != code->entry && !goes_first; place = &(*place)->sibling)
        owner = &(*place)->cell;
    links->sibling = *place && (*place)->code->entry == code->entry ? (*place)->sibling : *place;
    *place = links;
    barrier(cx, owner);
    return links;
}

void links_activate(Context *cx, LinkTable *links) {
    if (links->is_active) return;
    gc_shade(&cx->heap, &links->cell);
    links->is_active = true;
    links->next_active = cx->active_links;
    cx->active_links = links;
    if (links->code->entry->pc == ENTRY_AT_CALL && !links->is_retired) links->entry = links->code->piece.start;
}

void links_flush(Context *cx) {
    for (LinkTable *links = cx->active_links; links; links = links->next_active) {
        memset(links->words, 0, links->guard_count * sizeof *links->words);
        links->is_active = false;
        links->replacements = 0;
        links->entry = native_thunks.idle;
    }
    cx->active_links = NULL;
}

void links_describe_way(const LinkTable *links, LinkWay *way) {
    const LinkGuard *guard = &links->code->guards.items[way->guard];
    for (; way->word >= guard->word + guard->ways; guard++) way->guard++;
    way->detail_count = guard->detail_count;
    way->first_detail = guard->detail + (way->word - guard->word) * guard->detail_count;
}
