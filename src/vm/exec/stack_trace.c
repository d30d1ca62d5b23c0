/* stack_trace.c: an object's `stack` is an accessor over a hidden property. That holds a Tuple of the recorded frames
 * until the first read, and then a Tuple of the text and the top frame. */
#include "vm/exec/stack_trace.h"

#include "vm/exec/coroutine.h"
#include "vm/exec/error.h"
#include "vm/hooks/host.h"
#include "vm/object/array.h"
#include "vm/object/function.h"
#include "vm/object/proxy.h"
#include "vm/realm/realm.h"
#include "vm/value/convert.h"

enum { TRACE_TEXT, TRACE_HEADER_SIZE };
enum { SITE_CALLEE, SITE_RECEIVER, SITE_SCRIPT, SITE_PLACE, SITE_SIZE };
enum { PLACE_CONSTRUCT = 1, PLACE_ASYNC = 2, PLACE_PC_SHIFT = 2, MAX_SITES = 1000 };

static void store_site(Value *to, const CallSite *site) {
    to[SITE_CALLEE] = site->callee;
    to[SITE_RECEIVER] = value_is_hole(site->receiver) ? VALUE_UNDEFINED : site->receiver;
    to[SITE_SCRIPT] = (Value){(uintptr_t)site->script};
    to[SITE_PLACE] = value_from_int(
        (int32_t)(site->pc << PLACE_PC_SHIFT | site->is_construct * PLACE_CONSTRUCT | site->is_async * PLACE_ASYNC));
}

static CallSite load_site(const Value *from) {
    uint32_t place = (uint32_t)value_as_int(from[SITE_PLACE]);
    return (CallSite){from[SITE_CALLEE],       from[SITE_RECEIVER],     (Script *)value_as_object(from[SITE_SCRIPT]),
                      place >> PLACE_PC_SHIFT, place & PLACE_CONSTRUCT, place & PLACE_ASYNC};
}

static bool has_callee(const Frame *frame) {
    return frame->top != frame->registers && value_is_object(frame->registers[REG_CALLEE]);
}

static bool is_shown(const Frame *frame) {
    if (frame->script) return !frame->script->source->is_hidden;
    /* A native is shown only when a script that is shown has called it. */
    return has_callee(frame) && value_is_kind(frame->registers[REG_CALLEE], KIND_NATIVE_FUNCTION) && frame->caller &&
           frame->caller->script && !frame->caller->script->source->is_hidden;
}

/* The promise that a coroutine will settle next, or NULL. */
static const Promise *promise_of(const Coroutine *coroutine) {
    return coroutine->requests ? value_as_promise(coroutine->requests->data[0]) : coroutine->promise;
}

/* The one that the oldest frame's outcome will settle, or NULL. */
static const Promise *first_promise(const Context *cx, const Coroutine *oldest) {
    if (oldest && promise_awaiter(promise_of(oldest))) return promise_of(oldest);
    return cx->reaction && value_is_kind(cx->reaction->data[2], KIND_PROMISE) ? value_as_promise(cx->reaction->data[2])
                                                                              : NULL;
}

/* Counts up to `limit` sites, and stores them if `to` is not NULL. */
static uint32_t walk_stack(const Context *cx, const Frame *frame, uint32_t limit, Value *to) {
    uint32_t count = 0;
    const Coroutine *oldest = NULL;
    for (; frame && count < limit; frame = frame->caller) {
        if (frame->script) oldest = frame->flags & FRAME_COROUTINE ? frame_coroutine(frame) : NULL;
        if (!is_shown(frame)) continue;
        if (to)
            store_site(to + count * SITE_SIZE,
                       &(CallSite){frame->registers[REG_CALLEE], frame->registers[REG_THIS], frame->script,
                                   frame->script ? frame_pc(frame) : 0, frame->flags & FRAME_CONSTRUCT, false});
        count++;
    }
    const Promise *promise = first_promise(cx, oldest);
    for (uint32_t hop = 0;
         count < limit && hop < MAX_SITES && (oldest = promise_awaiter(promise)) && oldest->saved_count != 0; hop++) {
        promise = promise_of(oldest);
        if (oldest->script->source->is_hidden) continue;
        const Value *registers = oldest->registers->items;
        if (to)
            store_site(to + count * SITE_SIZE, &(CallSite){registers[REG_CALLEE], registers[REG_THIS], oldest->script,
                                                           oldest->pc, false, true});
        count++;
    }
    return count;
}

static uint32_t trace_limit(Context *cx) {
    enum { DEFAULT_LIMIT = 10 };
    Object *error = current_realm(cx)->intrinsics[INTRINSIC_ERROR];
    if (!error) return DEFAULT_LIMIT;
    Value limit = object_peek_own(cx, error, KEY(stackTraceLimit));
    return value_is_number(limit) && value_as_number(limit) > 0 ? (uint32_t)MIN(value_as_number(limit), MAX_SITES) : 0;
}

static Tuple *record_trace(Context *cx, Object *o, const Object *skip_until) {
    const Frame *first = cx->frame;
    if (skip_until) {
        while (first && !(has_callee(first) && value_as_object(first->registers[REG_CALLEE]) == skip_until))
            first = first->caller;
        /* A new.target that is not on the stack, as with Reflect.construct, skips only the constructor. */
        first = first ? first->caller
                : value_is_kind(value_from_object(o), KIND_ERROR) && (cx->frame->flags & FRAME_CONSTRUCT)
                    ? cx->frame->caller
                    : NULL;
    }
    uint32_t count = walk_stack(cx, first, trace_limit(cx), NULL);
    Tuple *trace;
    TRY_OR(NULL, trace, tuple_new(cx, TRACE_HEADER_SIZE + count * SITE_SIZE));
    trace->items[TRACE_TEXT] = VALUE_HOLE;
    walk_stack(cx, first, count, trace->items + TRACE_HEADER_SIZE);
    return trace;
}

static uint32_t site_count(const Tuple *trace) { return (trace->cell.count - TRACE_HEADER_SIZE) / SITE_SIZE; }
static CallSite site_at(const Tuple *trace, uint32_t index) {
    return load_site(trace->items + TRACE_HEADER_SIZE + index * SITE_SIZE);
}

/* ---- Text ---- */

bool call_site_is_top_level(const CallSite *site) {
    return value_is_nullish(site->receiver) ||
           (value_is_object(site->receiver) &&
            value_as_object(site->receiver) == object_realm(value_as_object(site->receiver))->global);
}

String *call_site_function_name(Context *cx, const CallSite *site) {
    if (!value_is_object(site->callee))
        return site->script && site->script->kind == FUNCTION_EVAL ? string_from_ascii(cx, "eval") : ATOM(empty);
    String *name = function_debug_name(cx, value_as_object(site->callee));
    const Name *guess = site->script ? site->script->function->display_name : NULL;
    return name && string_length(name) == 0 && guess ? atom_from_name(cx, guess) : name;
}

String *call_site_type_name(Context *cx, const CallSite *site) {
    if (call_site_is_top_level(site)) return ATOM(empty);
    if (value_is_kind(site->receiver, KIND_FUNCTION) || value_is_kind(site->receiver, KIND_NATIVE_FUNCTION))
        return function_debug_name(cx, value_as_object(site->receiver));
    Value tag = value_is_object(site->receiver)
                    ? object_peek_own(cx, value_as_object(site->receiver), SYMBOL_KEY(toStringTag))
                    : VALUE_HOLE;
    return value_is_string(tag) ? string_flatten(cx, value_as_string(tag))
                                : object_constructor_name(cx, value_to_object(cx, site->receiver));
}

SourceLocation call_site_location(const CallSite *site) {
    return source_location(site->script->source, code_position_at(site->script->code, site->pc).offset);
}

/* What a source map says of a site. Each is a string, or undefined if it says nothing. */
typedef struct Mapped {
    Value place, name;
} Mapped;
#define NOT_MAPPED ((Mapped){VALUE_UNDEFINED, VALUE_UNDEFINED})

static bool is_word_unit(Chars text, uint32_t at) {
    uint16_t unit = at < text.length ? chars_at(text, at) : ' ';
    return digit_value(unit) < 36 || unit == '_' || unit == '$';
}

static bool has_word_at(Chars text, uint32_t at, Chars word) {
    return at + word.length <= text.length && chars_equal(chars_slice(text, at, at + word.length), word) &&
           !is_word_unit(text, at - 1) && !is_word_unit(text, at + word.length);
}

/* Where its name is written: near the start of its own text, or just before that, as in `f = () => {}`. If it is in
 * neither place, the start. */
static uint32_t name_offset(const FunctionCode *function) {
    enum { REACH = 32 }; /* past "static async *", with room to spare */
    Chars text = function->unit->source, name = function->name->chars;
    for (uint32_t at = function->start; at < MIN(function->parameters_start, function->start + REACH); at++) {
        if (has_word_at(text, at, name)) return at;
    }
    uint32_t end = function->start;
    while (end > 0 && function->start - end < REACH && !is_word_unit(text, end - 1)) end--;
    return end >= name.length && has_word_at(text, end - name.length, name) ? end - name.length : function->start;
}

static bool ask_source_map(Context *cx, const Source *source, SourceLocation location, Mapped *out) {
    cx->is_mapping_stack = true;
    Value answer = cx->host->map_place(cx, source, location.line, location.column);
    cx->is_mapping_stack = false;
    if (value_is_kind(answer, KIND_ARRAY))
        *out = (Mapped){array_at(value_as_array(answer), 0), array_at(value_as_array(answer), 1)};
    return !FAILED(answer);
}

static bool map_site(Context *cx, const CallSite *site, Mapped *out) {
    Mapped at_call = NOT_MAPPED, at_name = NOT_MAPPED;
    const Source *source = site->script ? site->script->source : NULL;
    if (source && source->unit->source_map_url && cx->host && cx->host->map_place && !cx->is_mapping_stack) {
        const FunctionCode *function = site->script->function;
        CHECK_OR(false, ask_source_map(cx, source, call_site_location(site), &at_call));
        if (function->name)
            CHECK_OR(false, ask_source_map(cx, source, source_location(site->script->source, name_offset(function)),
                                           &at_name));
    }
    *out = (Mapped){at_call.place, at_name.name};
    return true;
}

static bool append_place(StringBuilder *builder, const CallSite *site, Value mapped) {
    if (value_is_string(mapped)) return builder_append_string(builder, value_as_string(mapped));
    if (!site->script) return builder_append_ascii(builder, "<anonymous>");
    const Source *source = site->script->source;
    if (source->unit->source_url) {
        builder_append_chars(builder, source->unit->source_url->chars);
    } else if (string_length(source->name) != 0) {
        builder_append_string(builder, source->name);
    } else {
        if (source->introducer && !source->introducer->source->introducer) {
            const Name *caller = source->introducer->function->name;
            builder_append_ascii(builder, "eval at ");
            builder_append_chars(builder, caller ? caller->chars : chars_from_ascii("<anonymous>"));
            builder_append_ascii(builder, " (");
            append_place(builder, &(CallSite){.script = source->introducer, .pc = source->introducer_pc},
                         VALUE_UNDEFINED);
            builder_append_ascii(builder, "), ");
        }
        builder_append_ascii(builder, "<anonymous>");
    }
    SourceLocation location = call_site_location(site);
    return builder_format(builder, ":%d:%d", location.line, location.column);
}

static bool contains_dot(const String *s) {
    for (uint32_t i = 0; i < string_length(s); i++) {
        if (chars_at(string_chars(s), i) == '.' || chars_at(string_chars(s), i) == ' ') return true;
    }
    return false;
}

static bool append_site(StringBuilder *builder, const CallSite *site, Mapped mapped) {
    String *name, *type;
    TRY_OR(false, name,
           value_is_string(mapped.name) ? string_flatten(builder->cx, value_as_string(mapped.name))
                                        : call_site_function_name(builder->cx, site));
    TRY_OR(false, type,
           site->is_construct || contains_dot(name) ? ATOM(empty) : call_site_type_name(builder->cx, site));
    if (site->is_async) builder_append_ascii(builder, "async ");
    if (!site->is_construct && string_length(name) + string_length(type) == 0)
        return append_place(builder, site, mapped.place);
    if (site->is_construct) builder_append_ascii(builder, "new ");
    if (string_length(type) != 0) builder_format(builder, "%S.", type);
    builder_format(builder, string_length(name) != 0 ? "%S (" : "<anonymous> (", name);
    return append_place(builder, site, mapped.place) && builder_append_unit(builder, ')');
}

bool builder_append_call_site(StringBuilder *builder, const CallSite *site) {
    return append_site(builder, site, NOT_MAPPED);
}

static bool append_line(StringBuilder *text, const CallSite *site) {
    Mapped mapped;
    return map_site(text->cx, site, &mapped) && builder_append_ascii(text, "\n    at ") &&
           append_site(text, site, mapped);
}

/* As on Node, the name and the message are those of the moment at which `stack` is first read. */
static String *header_part(Context *cx, Object *o, PropertyKey key, const char *fallback) {
    Value part;
    TRY_OR(NULL, part, object_get(cx, o, key));
    return value_is_undefined(part) ? string_from_ascii(cx, fallback) : value_to_string(cx, part);
}

static bool append_header(StringBuilder *text, Object *o) {
    String *name, *message, *header;
    TRY_OR(false, name, header_part(text->cx, o, KEY(name), "Error"));
    TRY_OR(false, message, header_part(text->cx, o, KEY(message), ""));
    TRY_OR(false, header, error_join(text->cx, name, message));
    return builder_append_string(text, header);
}

static Value format_trace(Context *cx, Object *o, const Tuple *trace) {
    StringBuilder text = {.cx = cx};
    CHECK(append_header(&text, o));
    for (uint32_t i = 0; i < site_count(trace); i++) {
        CallSite site = site_at(trace, i);
        CHECK(append_line(&text, &site));
    }
    return result_from_string(builder_finish(&text));
}

Value stack_trace_prepare(Context *cx, Args args) {
    StringBuilder text = {.cx = cx};
    Object *error;
    Array *sites;
    TRY(error, value_to_object(cx, args_get(args, 0)));
    TRY(sites, list_from_array_like(cx, args_get(args, 1)));
    CHECK(append_header(&text, error));
    for (uint32_t i = 0; i < sites->length; i++) {
        Value given = array_at(sites, i);
        CallSite site;
        String *line;
        CHECK(context_poll(cx));
        if (value_is_object(given) &&
            !value_is_hole(object_peek_own(cx, value_as_object(given), SYMBOL_KEY(call_site)))) {
            CHECK(call_site_from_value(cx, given, &site));
            CHECK(append_line(&text, &site));
        } else {
            TRY(line, value_to_string(cx, given));
            builder_format(&text, "\n    at %S", line);
        }
    }
    return result_from_string(builder_finish(&text));
}

static Value call_prepare_hook(Context *cx, Value hook, Value receiver, Object *o, const Tuple *trace) {
    Array *sites = array_new(cx, 0);
    for (uint32_t i = 0; i < site_count(trace); i++) {
        Tuple *record = tuple_new(cx, SITE_SIZE);
        memcpy(record->items, trace->items + TRACE_HEADER_SIZE + i * SITE_SIZE, SITE_SIZE * sizeof(Value));
        Object *site = object_new_with_prototype(cx, intrinsic(cx, INTRINSIC_CALL_SITE_PROTOTYPE));
        object_add(cx, site, SYMBOL_KEY(call_site), value_from_internal(&record->cell), ATTR_NONE);
        CHECK(array_push(cx, sites, value_from_object(site)));
    }
    cx->is_preparing_stack = true;
    Value text = call_function(cx, hook, receiver, ARGS(value_from_object(o), value_from_array(sites)));
    cx->is_preparing_stack = false;
    return text;
}

bool call_site_from_value(Context *cx, Value v, CallSite *out) {
    Value record = value_is_object(v) ? object_peek_own(cx, value_as_object(v), SYMBOL_KEY(call_site)) : VALUE_HOLE;
    if (value_is_hole(record)) return FAIL(false, throw_type_error(cx, "CallSite method expects CallSite as receiver"));
    *out = load_site(((Tuple *)value_as_cell(record))->items);
    return true;
}

/* ---- The property ---- */

static Tuple *own_trace(Context *cx, Object *o) {
    Value trace = object_peek_own(cx, o, SYMBOL_KEY(stack_trace));
    return value_is_hole(trace) ? NULL : (Tuple *)value_as_cell(trace);
}

bool stack_trace_top(Context *cx, Object *error, CallSite *out) {
    const Tuple *trace = own_trace(cx, error);
    for (uint32_t i = 0; trace && i < site_count(trace); i++) {
        *out = site_at(trace, i);
        if (out->script) return true;
    }
    return false;
}

/* Lets go of all the frames but the top one's place. */
static bool set_text(Context *cx, Object *o, Value text) {
    CallSite top;
    bool has_top = stack_trace_top(cx, o, &top);
    Tuple *trace = tuple_new(cx, TRACE_HEADER_SIZE + (has_top ? SITE_SIZE : 0));
    trace->items[TRACE_TEXT] = text;
    if (has_top)
        store_site(trace->items + TRACE_HEADER_SIZE,
                   &(CallSite){VALUE_UNDEFINED, VALUE_UNDEFINED, top.script, top.pc, false, false});
    return object_put(cx, o, SYMBOL_KEY(stack_trace), value_from_internal(&trace->cell), ATTR_WRITABLE);
}

static Value stack_get(Context *cx, Args args) {
    Object *o = value_is_object(args_this(args)) ? value_as_object(args_this(args)) : NULL;
    while (o && !own_trace(cx, o)) o = object_kind(o) == KIND_PROXY ? ((Proxy *)o)->target : o->shape->prototype;
    if (!o) return VALUE_UNDEFINED;
    const Tuple *trace = own_trace(cx, o);
    if (!value_is_hole(trace->items[TRACE_TEXT])) return trace->items[TRACE_TEXT];
    Object *error = current_realm(cx)->intrinsics[INTRINSIC_ERROR];
    Value hook = VALUE_UNDEFINED, text;
    if (error && !cx->is_preparing_stack) TRY(hook, object_get(cx, error, KEY(prepareStackTrace)));
    TRY(text, value_is_callable(hook) && !value_is_native(hook, stack_trace_prepare)
                  ? call_prepare_hook(cx, hook, value_from_object(error), o, trace)
                  : format_trace(cx, o, trace));
    CHECK(set_text(cx, o, text));
    return text;
}

static Value stack_set(Context *cx, Args args) {
    return result_from_success(!value_is_object(args_this(args)) ||
                               set_text(cx, value_as_object(args_this(args)), args_get(args, 0)));
}

static Accessor *stack_accessor(Context *cx) {
    static const NativeSpec getter = {.call = stack_get, .name = ""},
                            setter = {.call = stack_set, .name = "", .length = 1};
    Realm *realm = current_realm(cx);
    if (!realm->memos[MEMO_STACK_ACCESSOR]) {
        Object *get = native_new(cx, &getter);
        STORE(cx, realm, memos[MEMO_STACK_ACCESSOR], &accessor_new(cx, get, native_new(cx, &setter))->cell);
    }
    return (Accessor *)realm->memos[MEMO_STACK_ACCESSOR];
}

bool stack_trace_capture_new(Context *cx, Object *error, Object *skip_until) {
    Tuple *trace;
    TRY_OR(false, trace, record_trace(cx, error, skip_until));
    return object_add(cx, error, SYMBOL_KEY(stack_trace), value_from_internal(&trace->cell), ATTR_WRITABLE) &&
           object_add(cx, error, KEY(stack), value_from_internal(&stack_accessor(cx)->cell),
                      ATTR_ACCESSOR | ATTR_CONFIGURABLE);
}

bool stack_trace_capture(Context *cx, Object *o, Object *skip_until) {
    const Accessor *accessor = stack_accessor(cx);
    Descriptor descriptor = descriptor_for_accessor(accessor->getter, accessor->setter, ATTR_CONFIGURABLE);
    CHECK_OR(false, object_define_or_throw(cx, o, KEY(stack), &descriptor));
    Tuple *trace;
    TRY_OR(false, trace, record_trace(cx, o, skip_until));
    return object_put(cx, o, SYMBOL_KEY(stack_trace), value_from_internal(&trace->cell), ATTR_WRITABLE);
}

bool stack_trace_prepend(Context *cx, Object *o, String *excerpt) {
    Value old;
    TRY_OR(false, old, object_get(cx, o, KEY(stack)));
    if (!value_is_string(old)) return true;
    StringBuilder text = {.cx = cx};
    builder_format(&text, "%S\n%S", excerpt, value_as_string(old));
    TRY_OR(false, old, result_from_string(builder_finish(&text)));
    return !FAILED(object_set_with(cx, o, KEY(stack), old, value_from_object(o)));
}

String *script_excerpt(Context *cx, const Script *script, uint32_t pc) {
    const Source *source = script->source;
    uint32_t offset = code_position_at(script->code, pc).offset;
    SourceOrigin origin = {.name =
                               string_length(source->name) != 0 ? source->name : string_from_ascii(cx, "<anonymous>"),
                           .line_offset = source->line_offset};
    return source_excerpt(cx, source->unit->source, &origin, offset, offset);
}

String *throw_site_excerpt(Context *cx) {
    return cx->throw_script ? script_excerpt(cx, cx->throw_script, cx->throw_pc) : ATOM(empty);
}
