/* links.c: carries link tables into a template, so that a fork runs native code from its first call. As with caches,
 * their words are noted before the collection that flushes them, and put back if their cells have lived. */
#include "vm/template/internal.h"

static void note_word(Context *cx, LinkNotes *notes, const LinkTable *links, uint32_t index) {
    uint64_t word = links->words[index];
    notes->items[notes->count++] =
        (NotedWord){links, index, index < links->guard_count, gc_contains(&cx->heap, word), word};
}

void links_note(Context *cx, LinkNotes *notes) {
    notes->count = 0;
    for (const LinkTable *links = cx->active_links; links; links = links->next_active) {
        if (!VEC_RESERVE(notes, (size_t)links->cell.count + 1)) return;
        notes->items[notes->count++] = (NotedWord){.links = links, .index = UINT32_MAX};
        for (LinkWay way = {0}; way.word < links->guard_count; way.word++) {
            if (links->words[way.word] == 0) continue;
            cx->native->describe_way(links, &way);
            for (uint32_t i = 0; i < way.detail_count; i++) note_word(cx, notes, links, way.first_detail + i);
            note_word(cx, notes, links, way.word);
        }
    }
}

void capture_unlink(LinkTable *copy) {
    memset(copy->words, 0, copy->cell.count * sizeof *copy->words);
    copy->next_active = NULL;
}

/* A script that has a stand-in will be made again, at another address. */
static const Member *target_of(const Capture *capture, const NotedWord *note) {
    const Member *target = capture_find_kept(capture, (const void *)(uintptr_t)note->word);
    return target && target->cell->kind == KIND_SCRIPT && target->fate != FATE_COPIED ? NULL : target;
}

static void restore_way(const Capture *capture, const Member *table, const NotedWord *first, const NotedWord *guard) {
    for (const NotedWord *note = first; note <= guard; note++)
        if (note->is_in_heap && !target_of(capture, note)) return;
    for (const NotedWord *note = first; note <= guard; note++) {
        ImagePlace place = place_in(table, &note->links->words[note->index]);
        if (note->is_in_heap)
            capture_translate(capture, place, note->word, target_of(capture, note));
        else
            memcpy(image_at(&capture->template->image, place), &note->word, sizeof note->word);
    }
}

bool capture_restore_links(const Capture *capture, const LinkNotes *notes) {
    const Member *table = NULL;
    const NotedWord *first = notes->items;
    for (size_t i = 0; i < notes->count; i++) {
        const NotedWord *note = &notes->items[i];
        if (note->index == UINT32_MAX) {
            CHECK_OR(false, template_pause(capture->cx));
            table = capture_find_kept(capture, note->links);
            if (table && !VEC_PUSH(&capture->template->linked, table->place)) return false;
        } else if (!note->is_guard) {
            continue;
        } else if (table) {
            restore_way(capture, table, first, note);
        }
        first = note + 1;
    }
    return true;
}
