/* source.c: Debugger.Source. */
#include "debug/internal.h"

/* Source.debug: what a host or a Debugger has said about it. */
typedef struct SourceNotes {
    Cell cell;
    String *display_url, *source_map_url;
    bool is_script_element;
    bool map_url_is_set; /* by a Debugger, which overrides a comment */
} SourceNotes;

static SourceNotes *notes_of(Context *cx, Source *source) {
    if (!source->debug) STORE(cx, source, debug, (Cell *)RECORD_NEW(cx, SourceNotes, is_script_element));
    return (SourceNotes *)source->debug;
}

void debug_describe_source(Context *cx, Source *source, String *display_url, String *source_map_url) {
    SourceNotes *notes = notes_of(cx, source);
    notes->display_url = display_url;
    STORE(cx, notes, source_map_url, source_map_url);
}

static bool is_named_by_introducer(const Source *source) {
    return source->introducer &&
           (source->introduction == INTRODUCED_BY_EVAL || source->introduction == INTRODUCED_BY_FUNCTION);
}

String *debug_source_file(const Source *source) {
    while (is_named_by_introducer(source) && !source->introducer->source->is_hidden)
        source = source->introducer->source;
    return source->name;
}

Source *debug_source_referent(Value mirror) {
    return value_is_kind(mirror, KIND_DEBUG_SOURCE) ? ((DebugSource *)value_as_object(mirror))->source : NULL;
}

Value source_mirror(Context *cx, Debugger *debugger, Source *source, Realm *realm) {
    DebugSource *mirror;
    TRY(mirror, (DebugSource *)mirror_of(cx, debugger, &source->cell, KIND_DEBUG_SOURCE, CLASS_SOURCE, sizeof *mirror));
    STORE(cx, mirror, realm, realm);
    return value_from_object(&mirror->mirror.object);
}

Value debug_source_whole_text(Context *cx, const Source *source) {
    return result_from_string(string_from_chars(cx, source->unit->source));
}

static Value get_text(Context *cx, Args args) {
    THIS(DebugSource, KIND_DEBUG_SOURCE);
    const Unit *unit = self->source->unit;
    if (unit->parameters_end == 0) return debug_source_whole_text(cx, self->source);
    /* The body, as it was passed to the Function constructor. */
    uint32_t start = unit->parameters_end + strlen(") {\n"), end = unit->source.length - strlen("\n}");
    return result_from_string(string_from_chars(cx, chars_slice(unit->source, start, end)));
}

static Value get_id(Context *cx, Args args) {
    THIS(DebugSource, KIND_DEBUG_SOURCE);
    return value_from_int64(self->source->id);
}

static Value get_binary(Context *cx, Args args) {
    THIS(DebugSource, KIND_DEBUG_SOURCE);
    return throw_type_error(cx, "The source is not WebAssembly");
}

static const char *introduction_name(const Source *source) {
    const FunctionCode *root = source->unit->root;
    switch (source->introduction) {
    case INTRODUCED_BY_EVAL: return "eval";
    case INTRODUCED_BY_DEBUGGER: return "debugger eval";
    case INTRODUCED_BY_FUNCTION:
        if (root->is_async) return root->is_generator ? "AsyncGenerator" : "AsyncFunction";
        return root->is_generator ? "GeneratorFunction" : "Function";
    case INTRODUCED_BY_HOST: break;
    }
    return NULL;
}

static bool append_url(StringBuilder *url, const Source *source) {
    if (!is_named_by_introducer(source) || source->introducer->source->is_hidden)
        return builder_append_string(url, source->name);
    const Script *introducer = source->introducer;
    int32_t line =
        source_location(introducer->source, code_position_at(introducer->code, source->introducer_pc).offset).line;
    return context_check_stack(url->cx) && append_url(url, introducer->source) &&
           builder_format(url, " line %d > %s", line, introduction_name(source));
}

static Value get_url(Context *cx, Args args) {
    THIS(DebugSource, KIND_DEBUG_SOURCE);
    StringBuilder url = {.cx = cx};
    CHECK(append_url(&url, self->source));
    return url.length == 0 ? VALUE_NULL : result_from_string(builder_finish(&url));
}

static Value get_start_line(Context *cx, Args args) {
    THIS(DebugSource, KIND_DEBUG_SOURCE);
    return value_from_int(source_location(self->source, 0).line);
}

static Value url_value(Context *cx, const Name *comment, const String *noted) {
    return comment ? result_from_string(atom_from_name(cx, comment)) : noted ? value_from_string(noted) : VALUE_NULL;
}

Value source_display_url(Context *cx, const Source *source) {
    return url_value(cx, source->unit->debugger_url,
                     source->debug ? ((SourceNotes *)source->debug)->display_url : NULL);
}

static Value get_display_url(Context *cx, Args args) {
    THIS(DebugSource, KIND_DEBUG_SOURCE);
    return source_display_url(cx, self->source);
}

static Value get_map_url(Context *cx, Args args) {
    THIS(DebugSource, KIND_DEBUG_SOURCE);
    const SourceNotes *notes = notes_of(cx, self->source);
    return url_value(cx, notes->map_url_is_set ? NULL : self->source->unit->debugger_map_url, notes->source_map_url);
}

static Value set_map_url(Context *cx, Args args) {
    THIS(DebugSource, KIND_DEBUG_SOURCE);
    String *url;
    CHECK(require_argument(cx, args));
    TRY(url, value_to_string(cx, args_get(args, 0)));
    if (string_length(url) == 0) return VALUE_UNDEFINED;
    SourceNotes *notes = notes_of(cx, self->source);
    notes->map_url_is_set = true;
    STORE(cx, notes, source_map_url, url);
    return VALUE_UNDEFINED;
}

static Value get_introduction_type(Context *cx, Args args) {
    THIS(DebugSource, KIND_DEBUG_SOURCE);
    const char *name = notes_of(cx, self->source)->is_script_element ? "inlineScript" : introduction_name(self->source);
    return name ? text_value(cx, name) : VALUE_UNDEFINED;
}

enum { INTRODUCER_SCRIPT, INTRODUCER_OFFSET };

static Value get_introducer(Context *cx, Args args) {
    THIS(DebugSource, KIND_DEBUG_SOURCE);
    Script *script = self->source->introducer;
    if (!script || script->source->is_hidden || script->realm->compartment != self->realm->compartment)
        return VALUE_UNDEFINED;
    return args_variant(args) == INTRODUCER_SCRIPT ? script_mirror(cx, self->mirror.debugger, script)
                                                   : value_from_int64(offset_from_pc(self->source->introducer_pc));
}

/* No source comes from a document. */
static Value get_element_fact(Context *cx, Args args) {
    THIS(DebugSource, KIND_DEBUG_SOURCE);
    return VALUE_UNDEFINED;
}

static Value reparse(Context *cx, Args args) {
    THIS(DebugSource, KIND_DEBUG_SOURCE);
    const Source *source = self->source;
    realm_enter(cx, self->realm);
    Script *script = script_from_unit(cx, unit_retain(source->unit),
                                      &(SourceOrigin){.name = debug_source_file(source),
                                                      .line_offset = source->line_offset,
                                                      .column_offset = source->column_offset,
                                                      .is_unannounced = true});
    realm_leave(cx);
    return script ? script_mirror(cx, self->mirror.debugger, script) : VALUE_EXCEPTION;
}

/* NULL, without failing, if it is undefined. */
static bool string_option(Context *cx, Value options, const char *name, String **out) {
    Value v;
    TRY_OR(false, v, option_get(cx, options, name));
    *out = NULL;
    return value_is_undefined(v) || (*out = value_to_string(cx, v));
}

Value object_create_source(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    Value options = args_get(args, 0), start_line, is_element;
    Realm *realm;
    String *text, *url, *map_url;
    int32_t line;
    TRY(realm, object_mirror_realm(cx, self));
    if (!debugger_observes(self->mirror.debugger, realm)) return throw_plain_error(cx, "The global is not a debuggee");
    if (!value_is_object(options)) return throw_type_error(cx, "createSource needs an object of options");
    CHECK(string_option(cx, options, "text", &text));
    if (!text) return throw_type_error(cx, "createSource needs a text");
    CHECK(string_option(cx, options, "url", &url));
    CHECK(string_option(cx, options, "sourceMapURL", &map_url));
    TRY(start_line, option_get(cx, options, "startLine"));
    CHECK(value_to_int32(cx, start_line, &line));
    TRY(is_element, option_get(cx, options, "isScriptElement"));
    realm_enter(cx, realm);
    Script *script = script_compile(cx, text, &(CompileOptions){.kind = UNIT_SCRIPT},
                                    &(SourceOrigin){.name = url ? url : ATOM(empty), .line_offset = MAX(line, 1) - 1});
    realm_leave(cx);
    if (!script) return throw_copy(cx);
    debug_describe_source(cx, script->source, NULL, map_url);
    notes_of(cx, script->source)->is_script_element = value_is_truthy(is_element);
    return source_mirror(cx, self->mirror.debugger, script->source, realm);
}

static const PropertySpec properties[] = {
    GETTER("text", get_text),
    GETTER("binary", get_binary),
    GETTER("id", get_id),
    GETTER("url", get_url),
    GETTER("startLine", get_start_line),
    GETTER("displayURL", get_display_url),
    ACCESSOR("sourceMapURL", get_map_url, set_map_url),
    GETTER("introductionType", get_introduction_type),
    GETTER("introductionScript", get_introducer, .variant = INTRODUCER_SCRIPT),
    GETTER("introductionOffset", get_introducer, .variant = INTRODUCER_OFFSET),
    GETTER("element", get_element_fact),
    GETTER("elementAttributeName", get_element_fact),
    METHOD("reparse", 0, reparse),
};
const ClassSpec source_class = {PROPERTIES(properties)};
