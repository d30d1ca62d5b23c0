/* buffer.c: collects code, lays it out and puts it in code memory.
 *
 * Every link starts at its shortest and only grows, so laying out comes to an end. Once `has_failed` is set nothing
 * more is recorded, and labels may be ASM_NO_LABEL. */
#include "machine/buffer.h"

#include <string.h>

#define MAX_CODE_SIZE (64 * MIB) /* an aarch64 jump reaches across it */
/* One jump that grows can make another grow, and so on. After this many rounds, all of them take their long forms. */
enum { MAX_LAYOUT_ROUNDS = 12 };

Assembler *asm_new(size_t size_limit) {
    Assembler *as = MEM_NEW(Assembler);
    if (!as) return NULL;
    as->size_limit = MIN(size_limit, MAX_CODE_SIZE);
    as->features = target_features();
    return as;
}

void asm_free(Assembler *as) {
    if (!as) return;
    for (int i = 0; i < SECTION_COUNT; i++) {
        VEC_FREE(&as->sections[i].bytes);
        VEC_FREE(&as->sections[i].links);
    }
    VEC_FREE(&as->labels);
    mem_free(as);
}

void asm_use_baseline(Assembler *as) { as->features = (CpuFeatures){0}; }
bool asm_has_failed(const Assembler *as) { return as->has_failed; }
size_t asm_size(const Assembler *as) { return as->size; }

AsmSection asm_switch_section(Assembler *as, AsmSection section) {
    AsmSection previous = as->current;
    as->current = section;
    return previous;
}

static bool grow(Assembler *as, size_t size) {
    if (size > as->size_limit - as->size) as->has_failed = true;
    if (!as->has_failed) as->size += size;
    return !as->has_failed;
}

void asm_emit(Assembler *as, const void *bytes, size_t size) {
    SectionBuffer *section = &as->sections[as->current];
    if (size == 0 || !grow(as, size)) return;
    if (!VEC_RESERVE(&section->bytes, size)) {
        as->has_failed = true;
        return;
    }
    memcpy(section->bytes.items + section->bytes.count, bytes, size);
    section->bytes.count += size;
}

void asm_emit_link(Assembler *as, Link link) {
    SectionBuffer *section = &as->sections[as->current];
    link.position = (uint32_t)section->bytes.count;
    link.size = link.kind == LINK_ALIGN ? 0 : link.kind == LINK_TABLE_ENTRY ? 4 : (uint8_t)target_link_size(&link, 0);
    if (grow(as, link.size) && !VEC_PUSH(&section->links, link)) as->has_failed = true;
}

bool asm_can_link_to(uintptr_t address) {
    return code_memory_is_available() && code_memory_is_near((const void *)address, target_link_reach);
}

void asm_data(Assembler *as, const void *bytes, size_t size) {
    ASSERT(size % 4 == 0);
    asm_emit(as, bytes, size);
}

void asm_align(Assembler *as, unsigned alignment) {
    ASSERT(is_power_of_two(alignment) && alignment <= CODE_ALIGNMENT);
    asm_emit_link(as, (Link){LINK_ALIGN, .detail = alignment});
}

void asm_jump(Assembler *as, AsmLabel target) { asm_emit_link(as, (Link){LINK_JUMP, .label = target}); }
void asm_call_label(Assembler *as, AsmLabel target) { asm_emit_link(as, (Link){LINK_CALL, .label = target}); }

void asm_label_address(Assembler *as, Gpr dest, AsmLabel label) {
    asm_emit_link(as, (Link){LINK_LABEL_ADDRESS, .detail = dest, .label = label});
}

void asm_emit_table(Assembler *as, AsmLabel table, const AsmLabel *targets, size_t count) {
    AsmSection section = asm_switch_section(as, SECTION_STUBS);
    asm_align(as, 4);
    asm_bind(as, table);
    for (size_t i = 0; i < count; i++) asm_emit_link(as, (Link){LINK_TABLE_ENTRY, .label = targets[i], .table = table});
    asm_switch_section(as, section);
}

/* ---- Labels ---- */

AsmLabel asm_new_label(Assembler *as) {
    if (!as->has_failed && !VEC_PUSH(&as->labels, (LabelPlace){0})) as->has_failed = true;
    return as->has_failed ? ASM_NO_LABEL : (AsmLabel)as->labels.count;
}

/* `label` is about to be bound. Drops a jump to it, and turns a branch to it around a jump into one opposite branch. */
static void simplify_last_jump(Assembler *as, SectionBuffer *section, AsmLabel label) {
    size_t count = section->links.count;
    if (count == 0) return;
    Link *jump = &section->links.items[count - 1];
    if (jump->kind != LINK_JUMP || jump->position != section->bytes.count || jump->label == ASM_NO_LABEL) return;
    if (jump->label != label) {
        bool may_be_jumped_to = section->links_before_last_label >= count - 1;
        if (may_be_jumped_to) return;
        Link *branch = jump - 1;
        if (branch->kind != LINK_BRANCH || branch->position != jump->position || branch->label != label) return;
        branch->detail = target_opposite_branch(branch->detail);
        branch->label = jump->label;
    }
    as->size -= jump->size;
    *jump = (Link){LINK_NOTHING, .position = jump->position};
}

void asm_bind(Assembler *as, AsmLabel label) {
    if (as->has_failed) return;
    ASSERT(label != ASM_NO_LABEL && !as->labels.items[label - 1].is_bound);
    SectionBuffer *section = &as->sections[as->current];
    simplify_last_jump(as, section, label);
    section->links_before_last_label = section->links.count;
    as->labels.items[label - 1] =
        (LabelPlace){true, (uint8_t)as->current, (uint32_t)section->bytes.count, (uint32_t)section->links.count};
}

uint32_t asm_label_offset(const Assembler *as, AsmLabel label) {
    ASSERT(label != ASM_NO_LABEL && label <= as->labels.count);
    const LabelPlace *place = &as->labels.items[label - 1];
    if (!place->is_bound) PANIC("a label was never bound");
    const SectionBuffer *section = &as->sections[place->section];
    if (place->links_before == 0) return section->offset + place->position;
    const Link *link = &section->links.items[place->links_before - 1];
    return link->offset + link->size + (place->position - link->position);
}

/* ---- Layout ---- */

/* Gives every section and link its offset, for the sizes that the links have now. Returns the size of the code. */
static size_t assign_offsets(Assembler *as) {
    size_t end = 0;
    for (SectionBuffer *section = as->sections; section < as->sections + SECTION_COUNT; section++) {
        section->offset = (uint32_t)end;
        for (size_t i = 0; i < section->links.count; i++) {
            Link *link = &section->links.items[i];
            size_t offset = end + link->position;
            if (link->kind == LINK_ALIGN) link->size = (uint8_t)(align_up(offset, link->detail) - offset);
            link->offset = (uint32_t)offset;
            end += link->size;
        }
        end += section->bytes.count;
    }
    return end;
}

static int64_t distance_to_label(const Assembler *as, const Link *link) {
    return (int64_t)asm_label_offset(as, link->label) - link->offset;
}

/* Returns whether any link grew. */
static bool grow_links(Assembler *as, bool to_longest) {
    bool has_grown = false;
    for (SectionBuffer *section = as->sections; section < as->sections + SECTION_COUNT; section++) {
        for (size_t i = 0; i < section->links.count; i++) {
            Link *link = &section->links.items[i];
            if (link->label == ASM_NO_LABEL || link->kind == LINK_TABLE_ENTRY) continue;
            unsigned size = target_link_size(link, to_longest ? (int64_t)MAX_CODE_SIZE : distance_to_label(as, link));
            if (size <= link->size) continue;
            link->size = (uint8_t)size;
            has_grown = true;
        }
    }
    return has_grown;
}

static void write_link(const Assembler *as, const Link *link, uint8_t *code, const uint8_t *final_start) {
    uint8_t *out = code + link->offset;
    if (link->kind == LINK_NOTHING) return;
    if (link->kind == LINK_ALIGN) {
        target_write_padding(out, link->size);
    } else if (link->kind == LINK_TABLE_ENTRY) {
        uint32_t distance = asm_label_offset(as, link->label) - asm_label_offset(as, link->table);
        memcpy(out, &distance, sizeof distance);
    } else if (link->address != 0) {
        target_write_link(out, link, (int64_t)(link->address - (uintptr_t)(final_start + link->offset)));
    } else {
        target_write_link(out, link, distance_to_label(as, link));
    }
}

static void write_section(const Assembler *as, const SectionBuffer *section, uint8_t *code,
                          const uint8_t *final_start) {
    size_t position = 0, offset = section->offset;
    for (size_t i = 0; i <= section->links.count; i++) {
        const Link *link = i < section->links.count ? &section->links.items[i] : NULL;
        size_t end = link ? link->position : section->bytes.count;
        if (end > position) memcpy(code + offset, section->bytes.items + position, end - position);
        if (!link) break;
        write_link(as, link, code, final_start);
        position = end;
        offset = link->offset + link->size;
    }
}

bool asm_finish(Assembler *as, CodeBudget *budget, const char *name, CodePiece *piece) {
    *piece = (CodePiece){0};
    if (as->has_failed) return false;
    size_t size = assign_offsets(as);
    for (unsigned round = 1; grow_links(as, round >= MAX_LAYOUT_ROUNDS); round++) size = assign_offsets(as);

    uint8_t *code = size > 0 && size <= as->size_limit ? mem_alloc(size) : NULL;
    bool is_installed = code && code_memory_allocate(piece, size, budget);
    if (is_installed) {
        for (int i = 0; i < SECTION_COUNT; i++) write_section(as, &as->sections[i], code, piece->start);
        is_installed = code_memory_write(piece, code, name);
    }
    mem_free(code);
    as->has_failed = !is_installed;
    return is_installed;
}
