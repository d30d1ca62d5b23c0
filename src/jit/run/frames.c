#include "jit/run/frames.h"

#include "jit/operands.h"
#include "vm/exec/call.h"

enum { MAX_FRAMES = 16 };

Stop stop_of_frame(Context *cx, Frame *frame) {
    uintptr_t nearby = cx->native_stack_limit;
    char *machine = (char *)nearby + (int32_t)((frame->native & ~(uint32_t)0xF) - (uint32_t)nearby);
    LinkTable *links = *(LinkTable **)(machine + MACHINE_LINKS);
    return (Stop){cx, frame, links, NULL, machine, NULL};
}

static const FrameRecord *record_at(const Stop *stop, uint32_t index) {
    return &stop->links->code->frames.items[index];
}
static Frame *frame_of(const Stop *stop, const FrameRecord *record) {
    return (Frame *)((char *)stop->frame + record->offset);
}
Frame *stop_newest_frame(const Stop *stop) { return frame_of(stop, record_at(stop, stop->site->frame)); }

static ValueId register_id(const Stop *stop, const FrameRecord *record, uint32_t index) {
    return index < record->register_count ? stop->links->code->ids.items[record->first_register + index] : 0;
}

/* ---- Values ---- */

static const ValueRecord *value_record(const Stop *stop, ValueId id) { return &stop->links->code->values.items[id]; }

static uint64_t bits_of(const Stop *stop, ValueId id) {
    const ValueRecord *record = value_record(stop, id);
    switch (record->place) {
    case PLACE_SLOT: return *(const uint64_t *)(stop->machine + record->offset);
    case PLACE_HOME: return *(const uint64_t *)((char *)stop->frame + record->offset);
    case PLACE_SCRIPT: return (uintptr_t)stop->links->script;
    case PLACE_CONSTANT: return record->bits;
    case PLACE_REGISTER:
        for (uint32_t i = 0; i < stop->site->held_count; i++) {
            const Held *held = &stop->links->code->held.items[stop->site->first_held + i];
            if (held->value == id) return *saved_register(stop->saved, held->reg);
        }
        PANIC("native code has lost a value");
    default: return VALUE_UNDEFINED.bits;
    }
}

Value stop_value(const Stop *stop, ValueId id) {
    uint64_t bits = bits_of(stop, id);
    Rep rep = value_record(stop, id)->rep;
    if (rep != REP_DOUBLE) return rep == REP_INT32 ? value_from_int((int32_t)bits) : (Value){bits};
    double number;
    memcpy(&number, &bits, sizeof number);
    return value_from_number(number);
}

/* The fields are newest first. */
static bool is_visible(const Stop *stop, const FieldRecord *first, const FieldRecord *field) {
    for (const FieldRecord *newer = first; newer < field; newer++)
        if (newer->offset == field->offset && newer->serial < stop->site->serial) return false;
    return field->serial < stop->site->serial;
}

static Script *script_of_callee(const Stop *stop, ValueId callee) {
    const ValueRecord *record = value_record(stop, callee);
    if (record->place != PLACE_CELL) return ((Function *)value_as_object(stop_value(stop, callee)))->script;
    const FieldRecord *field = stop->links->code->fields.items + record->first_field;
    while (field->offset != offsetof(Function, script)) field++;
    return (Script *)bits_of(stop, field->value);
}

/* ---- Publishing ---- */

static Frame *publish(const Stop *stop, const FrameRecord *record) {
    Frame *frame = frame_of(stop, record);
    Script *script = stop->links->script;
    if (record->caller == NO_FRAME) {
        if (stop->links->code->entry->pc == ENTRY_AT_CALL) frame->top = (Value *)((char *)frame + record->size);
        frame->native = (uint32_t)(uintptr_t)stop->machine + NATIVE_OUTERMOST;
        *(LinkTable **)(stop->machine + MACHINE_LINKS) = stop->links;
    } else {
        ValueId callee = register_id(stop, record, REG_CALLEE);
        frame->caller = publish(stop, record_at(stop, record->caller));
        frame->top = (Value *)((char *)frame + record->size);
        frame->flags = record->delivery.flags;
        frame->native = NATIVE_INLINED;
        frame->registers[REG_CALLEE] = stop_value(stop, callee);
        frame->registers[REG_THIS] = stop_value(stop, register_id(stop, record, REG_THIS));
        script = record->is_visit ? NULL : script_of_callee(stop, callee);
    }
    frame->realm = stop->links->script->realm;
    frame->script = script;
    frame->pc = script ? script->bytecode + record->pc : NULL;
    return frame;
}

void stop_publish(const Stop *stop) { stop->cx->frame = publish(stop, record_at(stop, stop->site->frame)); }

/* ---- Rebuilding ---- */

typedef struct Rebuilding {
    const Stop *stop;
    uint32_t count;
    ValueId made[MAX_UNMADE_CELLS];
    Cell *cells[MAX_UNMADE_CELLS]; /* by ValueRecord.number */
} Rebuilding;

/* A cell that is all zeros is sound, so all are allocated before any is filled. */
static void make_cell(Rebuilding *r, ValueId id) {
    const ValueRecord *record = value_record(r->stop, id);
    if (record->place == PLACE_INTERIOR) make_cell(r, record->owner);
    if (record->place != PLACE_CELL || r->cells[record->number]) return;
    r->cells[record->number] = gc_alloc(&r->stop->cx->heap, (uint8_t)record->bits, (size_t)record->offset);
    r->made[r->count++] = id;
    const FieldRecord *first = r->stop->links->code->fields.items + record->first_field;
    for (const FieldRecord *field = first; field < first + record->field_count; field++)
        if (is_visible(r->stop, first, field)) make_cell(r, field->value);
}

static Value made_value(const Rebuilding *r, ValueId id) {
    const ValueRecord *record = value_record(r->stop, id);
    if (record->place == PLACE_CELL) return (Value){(uintptr_t)r->cells[record->number]};
    if (record->place == PLACE_INTERIOR) return (Value){made_value(r, record->owner).bits + (uint64_t)record->offset};
    return stop_value(r->stop, id);
}

static void fill_cell(const Rebuilding *r, ValueId id) {
    const ValueRecord *record = value_record(r->stop, id);
    Cell *cell = r->cells[record->number], header;
    memcpy(&header, &record->bits, sizeof header);
    header.gc_state = cell->gc_state;
    *cell = header;
    const FieldRecord *first = r->stop->links->code->fields.items + record->first_field;
    for (const FieldRecord *field = first; field < first + record->field_count; field++) {
        if (!is_visible(r->stop, first, field)) continue;
        Value value = made_value(r, field->value);
        memcpy((char *)cell + field->offset, &value, field->is_narrow ? sizeof(uint32_t) : sizeof value);
    }
    barrier(r->stop->cx, cell);
}

static void rebuild_frame(const Rebuilding *r, const FrameRecord *record) {
    const Stop *stop = r->stop;
    Frame *frame = frame_of(stop, record);
    Script *script = frame->script;
    uint32_t count = (uint32_t)((record->size - sizeof(Frame)) / sizeof(Value));
    if (record->caller == NO_FRAME) {
        count = script->register_count;
        frame->top = frame->registers + count + frame_extra_count(frame);
    } else {
        frame->argument_count = record->argument_count;
        frame->result_register = record->delivery.result_register;
        frame->caller_length = record->delivery.length;
    }
    /* A step works on the registers that it reads, in place. */
    bool is_stepping = stop->site->kind == SITE_STEP && record == record_at(stop, stop->site->frame);
    Operands operands = is_stepping ? instruction_operands(script->code->bytecode + record->pc) : (Operands){0};
    for (uint32_t i = 0; i < count; i++) {
        if (is_stepping && operands_read(&operands, i)) continue;
        frame->registers[i] = made_value(r, register_id(stop, record, i));
    }
    if (script)
        frame->env = record->env != 0 ? (Env *)made_value(r, record->env).bits
                                      : ((Function *)value_as_object(frame->registers[REG_CALLEE]))->env;
    frame->native = 0;
}

static void make_arguments(const Stop *stop, const FrameRecord *record) {
    Frame *frame = frame_of(stop, record);
    Value arguments = VALUE_HOLE;
    for (uint32_t i = 0; i < record->register_count; i++) {
        const ValueRecord *value = value_record(stop, register_id(stop, record, i));
        if (value->place != PLACE_ARGUMENTS) continue;
        if (value_is_hole(arguments)) {
            realm_enter(stop->cx, frame->realm);
            arguments = arguments_new(stop->cx, frame, (ArgumentsMode)value->offset);
            realm_leave(stop->cx);
        }
        if (!FAILED(arguments)) frame->registers[i] = arguments; /* or else the worker is ending */
    }
}

void stop_rebuild(const Stop *stop) {
    Rebuilding r = {.stop = stop};
    const FrameRecord *records[MAX_FRAMES];
    uint32_t count = 0;
    for (uint32_t index = stop->site->frame; index != NO_FRAME; index = record_at(stop, index)->caller) {
        const FrameRecord *record = records[count++] = record_at(stop, index);
        for (uint32_t i = 0; i < record->register_count; i++) make_cell(&r, register_id(stop, record, i));
        make_cell(&r, record->env);
    }
    for (uint32_t i = 0; i < r.count; i++) fill_cell(&r, r.made[i]);
    for (uint32_t i = 0; i < count; i++) rebuild_frame(&r, records[i]);
    for (uint32_t i = 0; i < count; i++) make_arguments(stop, records[i]);
}
