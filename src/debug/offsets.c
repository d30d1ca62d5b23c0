/* offsets.c: the methods of Debugger.Script that map between offsets and places in the source. Lines start at 1, and
 * columns at 0. */
#include "debug/internal.h"

#include "bytecode/format.h"
#include "vm/exec/call.h"

#include <math.h>

static bool starts_instruction(const Code *code, uint32_t pc) {
    uint32_t at = code_position_at(code, pc).pc;
    while (at < pc) at += instruction_length(code->bytecode + at);
    return at == pc;
}

static bool is_after_call(const Code *code, uint32_t offset) {
    return offset >= offset_after_call(0) && starts_instruction(code, offset - 2) &&
           opcode_is_call(code->bytecode[offset - 2]);
}

/* The position of the instruction that a nonzero offset is in, or else of one before it. */
static Position position_around(const Code *code, uint32_t offset) { return code_position_at(code, offset - 1); }

static bool is_second_stop(const Code *code, uint32_t offset) {
    if (offset == ENTRY_OFFSET) return false;
    Position position = position_around(code, offset);
    return position.has_second_stop && offset == offset_of_second_stop(code, position.pc);
}

/* As if it were an instruction of its own. */
static Position second_stop_position(const Code *code, const Position *first) {
    return (Position){.pc = offset_of_second_stop(code, first->pc) - 1,
                      .step_offset = first->second_offset,
                      .is_breakpoint = true,
                      .is_entry = true};
}

uint32_t breakpoint_offset_to_pc(const Code *code, uint32_t offset) {
    if (offset == ENTRY_OFFSET) return 0;
    return is_second_stop(code, offset) ? position_around(code, offset).pc : offset - 1;
}

uint32_t offset_for_breakpoint(const Code *code, uint32_t offset) {
    return is_after_call(code, offset) ? offset_from_pc(offset - 2 + instruction_length(code->bytecode + offset - 2))
                                       : offset;
}

bool offset_argument(Context *cx, Script *script, Value v, uint32_t *offset) {
    CHECK_OR(false, script_prepare(cx, script));
    double number = value_is_number(v) ? value_as_number(v) : -1;
    if (number >= 0 && number <= script->code->length) {
        *offset = (uint32_t)number;
        if (*offset == number && (*offset == ENTRY_OFFSET || starts_instruction(script->code, *offset - 1) ||
                                  is_after_call(script->code, *offset) || is_second_stop(script->code, *offset)))
            return true;
    }
    return FAIL(false, throw_type_error(cx, "%Q is not an offset in the script", v));
}

/* Its flags are about that very offset. */
static Position position_at_offset(const Script *script, uint32_t offset) {
    if (offset == ENTRY_OFFSET) return (Position){.step_offset = script->function->parameters_start};
    Position position = position_around(script->code, offset);
    if (is_second_stop(script->code, offset)) return second_stop_position(script->code, &position);
    return offset_from_pc(position.pc) == offset ? position : (Position){.step_offset = position.step_offset};
}

static SourceLocation locate(const Script *script, const Position *position) {
    SourceLocation location = source_location(script->source, position->step_offset);
    location.column--;
    return location;
}

enum { DESCRIBE_LOCATION, DESCRIBE_METADATA };

static Value describe_offset(Context *cx, Args args) {
    THIS(DebugScript, KIND_DEBUG_SCRIPT);
    uint32_t offset;
    CHECK(offset_argument(cx, self->script, args_get(args, 0), &offset));
    Position position = position_at_offset(self->script, offset);
    SourceLocation location = locate(self->script, &position);
    Value line = value_from_int(location.line), column = value_from_int(location.column);
    if (args_variant(args) == DESCRIBE_LOCATION)
        return OBJECT_OF(cx, {"lineNumber", line}, {"columnNumber", column},
                         {"isEntryPoint", value_from_bool(position.is_entry)});
    return OBJECT_OF(cx, {"lineNumber", line}, {"columnNumber", column},
                     {"isBreakpoint", value_from_bool(position.is_breakpoint)},
                     {"isStepStart", value_from_bool(position.is_step_start)},
                     {"isSecondStop", is_second_stop(self->script->code, offset) ? VALUE_TRUE : VALUE_HOLE});
}

static Value is_in_catch_scope(Context *cx, Args args) {
    THIS(DebugScript, KIND_DEBUG_SCRIPT);
    uint32_t offset;
    CHECK(offset_argument(cx, self->script, args_get(args, 0), &offset));
    const Code *code = self->script->code;
    for (uint32_t i = 0; i < code->handler_count; i++) {
        const Handler *handler = &code->handlers[i];
        if (handler->kind == HANDLER_CATCH && offset > handler->start_pc && offset <= handler->end_pc)
            return VALUE_TRUE;
    }
    return VALUE_FALSE;
}

/* ---- Where control enters a line ---- */

/* For one instruction. Lines are counted from 1 within the unit here. */
typedef struct Flow {
    uint32_t line;      /* its own, if it begins something at which a debugger can be said to be; otherwise 0 */
    uint32_t from_line; /* that of what runs before it: 0 if nothing does, or SEVERAL_LINES */
} Flow;
#define SEVERAL_LINES UINT32_MAX

static void add_edge(Flow *to, uint32_t line) {
    to->from_line = to->from_line == 0 || to->from_line == line ? line : SEVERAL_LINES;
}

static void add_edges(Flow *flow, const uint16_t *pc, uint32_t line) {
    const OpcodeFormat *format = &opcode_formats[*pc];
    /* A jump is an instruction's last operand. */
    for (unsigned i = 0; i < MAX_OPERANDS; i++) {
        uint32_t count = format->operands[i] == OPERAND_T ? pc[format->length - 1] : 0;
        if (format->operands[i] == OPERAND_J) add_edge(flow + (int32_t)operand_32(pc + format->length - UNITS_J), line);
        for (uint32_t k = 0; k < count; k++)
            add_edge(flow + (int32_t)operand_32(pc + format->length + k * UNITS_J), line);
    }
    switch (*pc) {
    case OP_JUMP:
    case OP_THROW:
    case OP_RETHROW:
    case OP_RETURN:
    case OP_RETURN_UNDEFINED:
    case OP_RETURN_DERIVED: break;
    default: add_edge(flow + instruction_length(pc), line);
    }
}

static bool enters_line(const Flow *flow) {
    return flow->line != 0 && flow->from_line != 0 && flow->from_line != flow->line;
}

/* By pc. */
static Flow *trace_flow(Context *cx, Script *script) {
    CHECK_OR(NULL, script_prepare(cx, script));
    const Code *code = script->code;
    Flow *flow;
    TRY_OR(NULL, flow, (Flow *)bytes_new(cx, (code->length + 1) * sizeof *flow));
    uint32_t previous = UINT32_MAX;
    for (PositionIterator at = code_positions(code); position_iterator_next(&at); previous = at.position.step_offset) {
        /* A loop whose test is at the bottom starts with a jump that is on the test's line. */
        bool starts_loop = code->bytecode[at.position.pc] == OP_JUMP && at.position.step_offset != previous;
        if (at.position.is_entry || starts_loop)
            flow[at.position.pc].line = unit_locate(script->source->unit, at.position.step_offset).line + 1;
        CHECK_OR(NULL, context_poll(cx));
    }
    flow[0].from_line = SEVERAL_LINES;
    for (uint32_t i = 0; i < code->handler_count; i++) flow[code->handlers[i].target_pc].from_line = SEVERAL_LINES;
    for (uint32_t pc = 0; pc < code->length; pc += instruction_length(code->bytecode + pc))
        add_edges(flow + pc, code->bytecode + pc,
                  flow[pc].line        ? flow[pc].line
                  : flow[pc].from_line ? flow[pc].from_line
                                       : SEVERAL_LINES);
    /* If the body leads to the test from another line, the test alone stands for the line. */
    for (uint32_t pc = 0; pc < code->length; pc += instruction_length(code->bytecode + pc)) {
        const Flow *target =
            code->bytecode[pc] == OP_JUMP ? flow + pc + (int32_t)operand_32(code->bytecode + pc + 1) : NULL;
        if (target && target > flow + pc && target->line == flow[pc].line && enters_line(target) &&
            !code_position_at(code, pc).is_entry)
            flow[pc].line = 0;
    }
    for (PositionIterator at = code_positions(code); position_iterator_next(&at);) {
        if (!at.position.has_second_stop || flow[at.position.pc].from_line == 0) continue;
        flow[second_stop_position(code, &at.position).pc] =
            (Flow){.line = unit_locate(script->source->unit, at.position.second_offset).line + 1,
                   .from_line = flow[at.position.pc].line};
        CHECK_OR(NULL, context_poll(cx));
    }
    return flow;
}

static Value get_line_offsets(Context *cx, Args args) {
    THIS(DebugScript, KIND_DEBUG_SCRIPT);
    Value line = args_get(args, 0);
    if (!value_is_number(line) || value_as_number(line) < 0 || value_as_number(line) != trunc(value_as_number(line)))
        return throw_type_error(cx, "%Q is not a line number", line);
    const Flow *flow;
    TRY(flow, trace_flow(cx, self->script));
    Array *offsets = array_new(cx, 0);
    for (uint32_t pc = 0; pc < self->script->code->length; pc++)
        if (enters_line(&flow[pc]) &&
            (double)flow[pc].line + self->script->source->line_offset == value_as_number(line))
            CHECK(list_append(cx, offsets, value_from_int64(offset_from_pc(pc))));
    return value_from_array(offsets);
}

static Value get_all_offsets(Context *cx, Args args) {
    THIS(DebugScript, KIND_DEBUG_SCRIPT);
    const Flow *flow;
    TRY(flow, trace_flow(cx, self->script));
    Object *lines = &array_new(cx, 0)->object;
    for (uint32_t pc = 0; pc < self->script->code->length; pc++) {
        if (!enters_line(&flow[pc])) continue;
        PropertyKey line;
        TRY(line, value_to_key(cx, value_from_int64((int64_t)flow[pc].line + self->script->source->line_offset)));
        Value offsets = object_peek_own(cx, lines, line);
        if (value_is_hole(offsets))
            CHECK(object_create_data(cx, lines, line, offsets = value_from_array(array_new(cx, 0))));
        CHECK(list_append(cx, value_as_array(offsets), value_from_int64(offset_from_pc(pc))));
    }
    return value_from_object(lines);
}

/* ---- Lists of positions ---- */

/* Each minimum is included, and each maximum is not. */
typedef struct Bounds {
    double min_offset, max_offset, min_line, min_column, max_line, max_column;
} Bounds;

/* Leaves `*out` as it is if the option is undefined. */
static bool bound_option(Context *cx, Value query, const char *name, double *out) {
    Value v;
    TRY_OR(false, v, option_get(cx, query, name));
    if (value_is_undefined(v)) return true;
    *out = value_is_number(v) ? value_as_number(v) : -1;
    return (*out >= 0 && *out == trunc(*out)) ||
           FAIL(false, throw_type_error(cx, "The query's '%s' must be a whole number", name));
}

static bool read_bounds(Context *cx, Value query, Bounds *bounds) {
    if (!value_is_undefined(query) && !value_is_object(query))
        return FAIL(false, throw_type_error(cx, "The query must be an object"));
    *bounds = (Bounds){0, INFINITY, -INFINITY, -INFINITY, INFINITY, -INFINITY};
    double line = -1;
    CHECK_OR(false, bound_option(cx, query, "minOffset", &bounds->min_offset));
    CHECK_OR(false, bound_option(cx, query, "maxOffset", &bounds->max_offset));
    CHECK_OR(false, bound_option(cx, query, "line", &line));
    CHECK_OR(false, bound_option(cx, query, "minLine", &bounds->min_line));
    CHECK_OR(false, bound_option(cx, query, "minColumn", &bounds->min_column));
    CHECK_OR(false, bound_option(cx, query, "maxLine", &bounds->max_line));
    CHECK_OR(false, bound_option(cx, query, "maxColumn", &bounds->max_column));
    if (line >= 0) {
        if (isfinite(bounds->min_line) || isfinite(bounds->max_line))
            return FAIL(false, throw_type_error(cx, "The query's 'line' excludes 'minLine' and 'maxLine'"));
        bounds->min_line = line;
        bounds->max_line = isfinite(bounds->max_column) ? line : line + 1;
    }
    if ((isfinite(bounds->min_column) && !isfinite(bounds->min_line)) ||
        (isfinite(bounds->max_column) && !isfinite(bounds->max_line)))
        return FAIL(false, throw_type_error(cx, "A column in the query needs a line"));
    return true;
}

static bool is_within(const Bounds *bounds, uint32_t offset, SourceLocation at) {
    return offset >= bounds->min_offset && offset < bounds->max_offset &&
           (at.line > bounds->min_line || (at.line == bounds->min_line && at.column >= bounds->min_column)) &&
           (at.line < bounds->max_line || (at.line == bounds->max_line && at.column < bounds->max_column));
}

typedef enum { LIST_BREAKPOINTS, LIST_BREAKPOINT_OFFSETS, LIST_COLUMNS } Listing;

static bool list_position(Context *cx, Array *list, Listing listing, const Bounds *bounds, const Script *script,
                          const Position *position) {
    if (!(listing == LIST_COLUMNS ? position->is_entry : position->is_breakpoint)) return context_poll(cx);
    SourceLocation location = locate(script, position);
    if (!is_within(bounds, offset_from_pc(position->pc), location)) return context_poll(cx);
    Value item = value_from_int64(offset_from_pc(position->pc));
    if (listing != LIST_BREAKPOINT_OFFSETS)
        item =
            OBJECT_OF(cx, {"offset", item}, {"lineNumber", value_from_int(location.line)},
                      {"columnNumber", value_from_int(location.column)},
                      {"isStepStart", listing == LIST_COLUMNS ? VALUE_HOLE : value_from_bool(position->is_step_start)});
    return list_append(cx, list, item);
}

static Value list_positions(Context *cx, Args args) {
    THIS(DebugScript, KIND_DEBUG_SCRIPT);
    Listing listing = (Listing)args_variant(args);
    Bounds bounds;
    CHECK(read_bounds(cx, listing == LIST_COLUMNS ? VALUE_UNDEFINED : args_get(args, 0), &bounds));
    CHECK(script_prepare(cx, self->script));
    const Code *code = self->script->code;
    Array *list = array_new(cx, 0);
    for (PositionIterator at = code_positions(code); position_iterator_next(&at);) {
        CHECK(list_position(cx, list, listing, &bounds, self->script, &at.position));
        if (!at.position.has_second_stop) continue;
        Position second = second_stop_position(code, &at.position);
        CHECK(list_position(cx, list, listing, &bounds, self->script, &second));
    }
    return value_from_array(list);
}

/* ---- Effects ---- */

/* How many environments the frame has made for itself, at `pc`. */
static uint32_t own_env_depth(const Code *code, uint32_t pc) {
    uint32_t depth = 0;
    for (const Scope *scope = code->scopes; scope < code->scopes + code->scope_count; scope++)
        if (pc >= scope->start_pc && pc < scope->end_pc) depth = MAX(depth, scope->env_depth);
    return depth;
}

/* Whether the instruction can itself change what is seen outside its frame. What it may call does not count. */
static bool is_effectful(const Code *code, uint32_t pc) {
    switch ((Opcode)code->bytecode[pc]) {
    case OP_SET_ENV: return code->bytecode[pc + 1] >= own_env_depth(code, pc);
    case OP_SET_GLOBAL:
    case OP_INIT_GLOBAL:
    case OP_DECLARE: /* which stands for the INIT_DECLAREDs that always follow it */
    case OP_SET_HOISTED:
    case OP_SET_FOUND:
    case OP_BIND_FOUND_THIS:
    case OP_DELETE_NAME:
    case OP_SET_NAMED:
    case OP_SET_KEYED:
    case OP_SET_SUPER:
    case OP_SET_PRIVATE:
    case OP_DEFINE_PRIVATE:
    case OP_DELETE:
    case OP_IMPORT:
    case OP_YIELD:
    case OP_YIELD_DELEGATED:
    case OP_AWAIT: return true;
    default: return false;
    }
}

static Value get_effectful_offsets(Context *cx, Args args) {
    THIS(DebugScript, KIND_DEBUG_SCRIPT);
    CHECK(script_prepare(cx, self->script));
    const Code *code = self->script->code;
    Array *offsets = array_new(cx, 0);
    for (uint32_t pc = 0; pc < code->length; pc += instruction_length(code->bytecode + pc)) {
        if (is_effectful(code, pc)) CHECK(list_append(cx, offsets, value_from_int64(offset_from_pc(pc))));
        CHECK(context_poll(cx));
    }
    return value_from_array(offsets);
}

static const PropertySpec properties[] = {
    METHOD("getOffsetLocation", 0, describe_offset, .variant = DESCRIBE_LOCATION),
    METHOD("getOffsetMetadata", 1, describe_offset, .variant = DESCRIBE_METADATA),
    METHOD("getEffectfulOffsets", 1, get_effectful_offsets),
    METHOD("isInCatchScope", 1, is_in_catch_scope),
    METHOD("getLineOffsets", 1, get_line_offsets),
    METHOD("getAllOffsets", 0, get_all_offsets),
    METHOD("getAllColumnOffsets", 0, list_positions, .variant = LIST_COLUMNS),
    METHOD("getPossibleBreakpoints", 0, list_positions, .variant = LIST_BREAKPOINTS),
    METHOD("getPossibleBreakpointOffsets", 0, list_positions, .variant = LIST_BREAKPOINT_OFFSETS),
};
const ClassSpec script_offsets_class = {PROPERTIES(properties)};
