/* profile.c: making and freeing profiles, and finding one by the id that another's feedback holds.
 *
 * Feedback keeps no unit alive, or a library would keep every tenant that it has called back. */
#include "jit/feedback/profile.h"

#include "base/thread.h"
#include "jit/code.h"
#include "jit/operands.h"
#include "jit/settings.h"

#include <sched.h>

enum { MAX_CODE_LENGTH = 60000, MAX_ENTRIES = 48 };

static struct {
    Mutex lock;
    VEC(Profile *) by_id;
    VEC(uint32_t) free_ids; /* has room for all */
    uint64_t serial;
} registry;

/* Gives it an id and attaches it, unless another thread has attached one first. */
static bool enrol(Profile *profile) {
    mutex_lock(&registry.lock);
    bool is_enrolled = !profile_of(profile->function);
    if (is_enrolled && registry.free_ids.count != 0) {
        profile->id = registry.free_ids.items[--registry.free_ids.count];
        registry.by_id.items[profile->id] = profile;
    } else if (is_enrolled) {
        profile->id = (uint32_t)registry.by_id.count;
        is_enrolled = VEC_RESERVE(&registry.free_ids, registry.by_id.count + 1) && VEC_PUSH(&registry.by_id, profile);
    }
    if (is_enrolled) {
        profile->serial = ++registry.serial;
        atomic_store(&profile->function->attachment, &profile->attachment);
    }
    mutex_unlock(&registry.lock);
    return is_enrolled;
}

static void strike_off(const Profile *profile) {
    mutex_lock(&registry.lock);
    registry.by_id.items[profile->id] = NULL;
    registry.free_ids.items[registry.free_ids.count++] = profile->id;
    if (registry.free_ids.count == registry.by_id.count) {
        VEC_FREE(&registry.by_id);
        VEC_FREE(&registry.free_ids);
    }
    mutex_unlock(&registry.lock);
}

Profile *profile_find(uint32_t id) {
    mutex_lock(&registry.lock);
    Profile *profile = id < registry.by_id.count ? registry.by_id.items[id] : NULL;
    if (profile && !unit_try_retain(profile->function->unit)) profile = NULL;
    mutex_unlock(&registry.lock);
    return profile;
}

static bool take_from_budget(size_t size) {
    CodeBudget *budget = jit_budget();
    if (atomic_fetch_add(&budget->used, size) + size <= budget->limit) return true;
    atomic_fetch_sub(&budget->used, size);
    return false;
}

bool profile_charge(Profile *profile, size_t size) {
    if (!take_from_budget(size)) return false;
    profile->size += size;
    return true;
}

static void profile_free(Profile *profile) {
    for (Entry *entry = profile->entries, *next; entry; entry = next) {
        next = entry->next;
        for (unsigned i = 0; i < entry->version_count; i++) native_code_free(entry->versions[i]);
        mem_free(entry);
    }
    atomic_fetch_sub(&jit_budget()->used, profile->size);
    VEC_FREE(&profile->records);
    mem_free(profile);
}

static void release(Attachment *attachment) {
    strike_off((Profile *)attachment);
    profile_free((Profile *)attachment);
}

static Profile *profile_new(FunctionCode *function, const Code *code) {
    uint32_t count = 0;
    for (uint32_t pc = 0; pc < code->length; pc += instruction_length(code->bytecode + pc)) count++;
    size_t size = sizeof(Profile) + count * (sizeof(Note) + sizeof(Reads) + sizeof(atomic_bool)) +
                  code->length * sizeof(uint16_t);
    if (!take_from_budget(size)) return NULL;
    Profile *profile = mem_alloc_zeroed(size);
    if (!profile) {
        atomic_fetch_sub(&jit_budget()->used, size);
        return NULL;
    }
    Note *notes = (Note *)(profile + 1);
    Reads *reads = (Reads *)(notes + count);
    uint16_t *note_index = (uint16_t *)(reads + count);
    *profile = (Profile){.attachment = {release},
                         .function = function,
                         .code = code,
                         .note_count = count,
                         .note_index = note_index,
                         .reads = reads,
                         .size = size,
                         .notes = notes,
                         .is_declined = (atomic_bool *)(note_index + code->length),
                         .heat_at_news = atomic_load_explicit(&function->heat, memory_order_relaxed)};
    for (uint32_t pc = 0, index = 0; pc < code->length; pc += instruction_length(code->bytecode + pc)) {
        Operands operands = instruction_operands(code->bytecode + pc);
        reads[index].count = MIN(operands.read_count, COUNT_OF(reads->registers));
        memcpy(reads[index].registers, operands.reads, sizeof reads->registers);
        note_index[pc] = (uint16_t)index++;
        profile->is_variadic |= code->bytecode[pc] == OP_CREATE_ARGUMENTS || code->bytecode[pc] == OP_CREATE_REST;
    }
    return profile;
}

Profile *profile_ensure(Context *cx, FunctionCode *function) {
    Profile *profile = profile_of(function);
    if (profile || !worker_may_add_code(cx)) return profile;
    const Code *code = atomic_load_explicit(&function->code, memory_order_acquire);
    if (code->length > MAX_CODE_LENGTH || !(profile = profile_new(function, code))) return NULL;
    worker_add_code(cx, profile->size);
    if (!enrol(profile)) profile_free(profile);
    return profile_of(function);
}

void profile_lock(Profile *profile) {
    while (!profile_try_lock(profile)) sched_yield();
}

static Record *record_at(Profile *profile, uint16_t *index) {
    if (*index != 0) return &profile->records.items[*index - 1];
    if (profile->records.count == UINT16_MAX || !profile_charge(profile, sizeof(Record)) ||
        !VEC_PUSH(&profile->records, (Record){0}))
        return NULL;
    *index = (uint16_t)profile->records.count;
    return &profile->records.items[*index - 1];
}

static bool is_script_callee(Seen seen) { return seen.kind == SEEN_FUNCTION || seen.kind == SEEN_CLOSURES; }

bool profile_add_seen(Profile *profile, uint16_t *index, Seen seen) {
    Record *record = record_at(profile, index);
    if (!record) return false;
    bool is_new_kind = !(record->kinds & SEEN_BIT(seen.kind));
    record->kinds |= SEEN_BIT(seen.kind);
    for (Seen *known = record->seen; known < record->seen + record->count; known++) {
        if (known->id != seen.id || known->is_forwarded != seen.is_forwarded) continue;
        if (is_script_callee(*known) && is_script_callee(seen)) {
            bool is_news = seen.kind > known->kind || seen.slot > known->slot;
            known->kind = MAX(known->kind, seen.kind);
            known->slot = MAX(known->slot, seen.slot);
            return is_news;
        }
        if (known->kind == seen.kind && known->slot == seen.slot) return false;
    }
    bool *has_overflowed = seen.is_forwarded ? &record->has_overflowed_forwarded : &record->has_overflowed;
    if (*has_overflowed) return is_new_kind;
    if (record->count == MAX_SEEN)
        *has_overflowed = true;
    else
        record->seen[record->count++] = seen;
    return true;
}

Entry *profile_find_entry(const Profile *profile, uint32_t pc) {
    Entry *entry = profile->entries;
    while (entry && entry->pc != pc) entry = entry->next;
    return entry;
}

Entry *profile_entry(Profile *profile, uint32_t pc) {
    Entry *entry = profile_find_entry(profile, pc);
    if (entry) return entry;
    unsigned count = 0;
    for (entry = profile->entries; entry; entry = entry->next) count++;
    entry = count < MAX_ENTRIES && profile_charge(profile, sizeof *entry) ? MEM_NEW(Entry) : NULL;
    if (!entry) return NULL;
    entry->pc = pc;
    entry->next = profile->entries;
    return profile->entries = entry;
}
