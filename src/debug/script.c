/* script.c: Debugger.Script: what it is, its children and its breakpoints. offsets.c has its positions. */
#include "debug/internal.h"

Value script_mirror(Context *cx, Debugger *debugger, Script *script) {
    return result_from_object(
        (Object *)mirror_of(cx, debugger, &script->cell, KIND_DEBUG_SCRIPT, CLASS_SCRIPT, sizeof(DebugScript)));
}

Value script_display_name(Context *cx, const Script *script) {
    const Name *name = script->function->name ? script->function->name : script->function->display_name;
    return name ? result_from_string(atom_from_name(cx, name)) : VALUE_UNDEFINED;
}

Value script_parameter_names(Context *cx, Script *script) {
    if (!script_is_function(script)) return VALUE_UNDEFINED;
    CHECK(script_prepare(cx, script));
    const Code *code = script->code;
    Array *names = array_new(cx, 0);
    for (uint32_t i = 0; i < code->parameter_count; i++) {
        uint32_t binding = code->parameter_bindings[i];
        CHECK(list_append(cx, names,
                          binding == NO_BINDING
                              ? VALUE_UNDEFINED
                              : result_from_string(atom_from_name(cx, code->scopes[0].bindings[binding].name))));
    }
    return value_from_array(names);
}

/* A function's text runs from its parameters to the end of its body. */
static uint32_t text_start(const FunctionCode *function) {
    bool is_whole = !function->parent || function->kind == FUNCTION_ARROW || function->traits.is_default_constructor;
    return is_whole ? function->start : function->parameters_start;
}

static uint32_t text_end(const FunctionCode *function) {
    bool is_constructor = function->kind == FUNCTION_BASE_CONSTRUCTOR || function->kind == FUNCTION_DERIVED_CONSTRUCTOR;
    return is_constructor && !function->traits.is_default_constructor ? function->traits.body_end : function->end;
}

int32_t function_start_line(const Source *source, const FunctionCode *function) {
    return source_location(source, text_start(function)).line;
}
bool function_covers(const Source *source, const FunctionCode *function, SourceLocation place) {
    SourceLocation start = source_location(source, text_start(function)),
                   end = source_location(source, text_end(function));
    return (place.line > start.line || (place.line == start.line && place.column >= start.column)) &&
           (place.line < end.line || (place.line == end.line && place.column < end.column));
}
int32_t function_end_line(const Source *source, const FunctionCode *function) {
    return source_location(source, text_end(function)).line;
}

typedef enum {
    FACT_IS_FUNCTION,
    FACT_IS_MODULE,
    FACT_IS_GENERATOR,
    FACT_IS_ASYNC,
    FACT_DISPLAY_NAME,
    FACT_PARAMETER_NAMES,
    FACT_URL,
    FACT_START_LINE,
    FACT_START_COLUMN,
    FACT_LINE_COUNT,
    FACT_SOURCE,
    FACT_SOURCE_START,
    FACT_SOURCE_LENGTH,
    FACT_MAIN_OFFSET,
    FACT_GLOBAL,
    FACT_FORMAT,
} Fact;

static Value get_fact(Context *cx, Args args) {
    THIS(DebugScript, KIND_DEBUG_SCRIPT);
    Script *script = self->script;
    Source *source = script->source;
    const FunctionCode *function = script->function;
    switch ((Fact)args_variant(args)) {
    case FACT_IS_FUNCTION: return value_from_bool(script_is_function(script));
    case FACT_IS_MODULE: return value_from_bool(script->kind == FUNCTION_MODULE);
    case FACT_IS_GENERATOR: return value_from_bool(function->is_generator);
    case FACT_IS_ASYNC: return value_from_bool(function->is_async);
    case FACT_DISPLAY_NAME: return script_display_name(cx, script);
    case FACT_PARAMETER_NAMES: return script_parameter_names(cx, script);
    case FACT_URL:
        return string_length(debug_source_file(source)) == 0 ? VALUE_NULL
                                                             : value_from_string(debug_source_file(source));
    case FACT_START_LINE: return value_from_int(function_start_line(source, function));
    case FACT_START_COLUMN: return value_from_int(source_location(source, text_start(function)).column - 1);
    case FACT_LINE_COUNT:
        return value_from_int(function_end_line(source, function) - function_start_line(source, function) + 1);
    case FACT_SOURCE: return source_mirror(cx, self->mirror.debugger, source, script->realm);
    case FACT_SOURCE_START: return value_from_int64(text_start(function));
    case FACT_SOURCE_LENGTH: return value_from_int64(text_end(function) - text_start(function));
    case FACT_MAIN_OFFSET:
        return script_prepare(cx, script) ? value_from_int64(offset_from_pc(script->code->main_pc)) : VALUE_EXCEPTION;
    case FACT_GLOBAL: return global_mirror(cx, self->mirror.debugger, script->realm);
    case FACT_FORMAT: break;
    }
    return text_value(cx, "js");
}

static Value get_child_scripts(Context *cx, Args args) {
    THIS(DebugScript, KIND_DEBUG_SCRIPT);
    CHECK(script_prepare(cx, self->script));
    Array *children = array_new(cx, 0);
    for (uint32_t i = 0; i < self->script->function->child_count; i++)
        CHECK(list_append(cx, children, script_mirror(cx, self->mirror.debugger, script_child(cx, self->script, i))));
    return value_from_array(children);
}

static Value set_breakpoint(Context *cx, Args args) {
    THIS(DebugScript, KIND_DEBUG_SCRIPT);
    if (!debugger_sees(self->mirror.debugger, self->script))
        return throw_plain_error(cx, "The script is not a debuggee's");
    uint32_t offset;
    Object *handler;
    CHECK(offset_argument(cx, self->script, args_get(args, 0), &offset));
    TRY(handler, breakpoint_handler_argument(cx, args_get(args, 1)));
    return result_from_success(breakpoint_add(cx, self->mirror.debugger, self->script,
                                              offset_for_breakpoint(self->script->code, offset), handler));
}

static Value get_breakpoints(Context *cx, Args args) {
    THIS(DebugScript, KIND_DEBUG_SCRIPT);
    uint32_t offset = 0;
    if (args.count != 0) CHECK(offset_argument(cx, self->script, args.values[0], &offset));
    Array *handlers = array_new(cx, 0);
    for (const Breakpoint *breakpoint = self->script->debug ? script_traps(self->script)->first : NULL; breakpoint;
         breakpoint = breakpoint->next)
        if (breakpoint->debugger == self->mirror.debugger &&
            (args.count == 0 || breakpoint->offset == offset_for_breakpoint(self->script->code, offset)))
            CHECK(list_append(cx, handlers, value_from_object(breakpoint->handler)));
    return value_from_array(handlers);
}

enum { CLEAR_ONE, CLEAR_ALL };

static Value clear_breakpoints(Context *cx, Args args) {
    THIS(DebugScript, KIND_DEBUG_SCRIPT);
    Object *handler = NULL;
    if (args_variant(args) == CLEAR_ONE) TRY(handler, breakpoint_handler_argument(cx, args_get(args, 0)));
    Value place = args_get(args, handler ? 1 : 0);
    uint32_t offset = ANY_OFFSET;
    if (!value_is_undefined(place)) {
        CHECK(offset_argument(cx, self->script, place, &offset));
        offset = offset_for_breakpoint(self->script->code, offset);
    }
    breakpoints_clear(cx, self->mirror.debugger, self->script, handler, offset);
    return VALUE_UNDEFINED;
}

#define FACT(name, fact) GETTER(name, get_fact, .variant = (fact))
static const PropertySpec properties[] = {
    FACT("isFunction", FACT_IS_FUNCTION),
    FACT("isModule", FACT_IS_MODULE),
    FACT("isGeneratorFunction", FACT_IS_GENERATOR),
    FACT("isAsyncFunction", FACT_IS_ASYNC),
    FACT("displayName", FACT_DISPLAY_NAME),
    FACT("parameterNames", FACT_PARAMETER_NAMES),
    FACT("url", FACT_URL),
    FACT("startLine", FACT_START_LINE),
    FACT("startColumn", FACT_START_COLUMN),
    FACT("lineCount", FACT_LINE_COUNT),
    FACT("source", FACT_SOURCE),
    FACT("sourceStart", FACT_SOURCE_START),
    FACT("sourceLength", FACT_SOURCE_LENGTH),
    FACT("mainOffset", FACT_MAIN_OFFSET),
    FACT("global", FACT_GLOBAL),
    FACT("format", FACT_FORMAT),
    METHOD("getChildScripts", 0, get_child_scripts),
    METHOD("getOffsetsCoverage", 0, script_get_coverage),
    METHOD("setBreakpoint", 2, set_breakpoint),
    METHOD("getBreakpoints", 1, get_breakpoints),
    METHOD("clearBreakpoint", 1, clear_breakpoints, .variant = CLEAR_ONE),
    METHOD("clearAllBreakpoints", 0, clear_breakpoints, .variant = CLEAR_ALL),
};
const ClassSpec script_class = {PROPERTIES(properties)};
