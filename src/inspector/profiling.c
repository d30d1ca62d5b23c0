/* profiling.c: binding('profiler'), behind the Profiler and HeapProfiler domains. What it makes belongs to wrappers of
 * the session's realm, and so ends with the session. */
#include "inspector/internal.h"

#include "debug/debug.h"
#include "profile/profile.h"

/* Passes each piece to a function. */
typedef struct CallbackSink {
    JsonSink sink;
    Context *cx;
    Value callback;
} CallbackSink;

static bool pass_piece(JsonSink *sink, const char *text, size_t size) {
    const CallbackSink *self = CONTAINER_OF(sink, CallbackSink, sink);
    String *piece;
    TRY_OR(false, piece, string_from_chars(self->cx, chars_latin1((const uint8_t *)text, (uint32_t)size)));
    return !FAILED(call_function(self->cx, self->callback, VALUE_UNDEFINED, ARGS(value_from_string(piece))));
}

static Value wrap(Context *cx, const WrapperClass *type, void *data) {
    CHECK(data);
    Wrapper *wrapper = wrapper_new(cx, type, NULL, data);
    return wrapper ? value_from_object(&wrapper->object) : FAIL(VALUE_EXCEPTION, type->destroy(data));
}

static Wrapper *args_wrapper(Context *cx, Args args, const WrapperClass *type) {
    Wrapper *wrapper = value_as_wrapper(args_get(args, 0), type);
    return wrapper && wrapper->node ? wrapper : FAIL(NULL, throw_invalid_this(cx, type->name));
}

/* sourceText(debuggerSource): the text to which the positions in profiles and scripts refer. */
static Value source_text(Context *cx, Args args) {
    const Source *source = debug_source_referent(args_get(args, 0));
    return source ? debug_source_whole_text(cx, source) : throw_invalid_this(cx, "Debugger.Source");
}

/* ---- CPU profiles ---- */

static void stop_profile(UNUSED RealmRecord *realm, void *profile) { cpu_profile_stop(profile); }
static void destroy_profile(void *profile) { cpu_profile_free(profile); }
static const WrapperClass profile_class = {.name = "CpuProfile", .clean = stop_profile, .destroy = destroy_profile};

/* startProfile(microseconds) */
static Value start_profile(Context *cx, Args args) {
    int32_t interval;
    CHECK(value_to_int32(cx, args_get(args, 0), &interval));
    return wrap(cx, &profile_class, cpu_profile_start(cx, (uint64_t)MAX(interval, 0) * 1000));
}

/* endProfile(profile, onPiece): without the second, throws it away. */
static Value end_profile(Context *cx, Args args) {
    Wrapper *wrapper;
    TRY(wrapper, args_wrapper(cx, args, &profile_class));
    cpu_profile_stop(wrapper->data);
    CallbackSink out = {{pass_piece}, cx, args_get(args, 1)};
    bool is_written = value_is_undefined(out.callback) || cpu_profile_write(wrapper->data, &out.sink);
    wrapper_release(cx, wrapper);
    return result_from_success(is_written);
}

/* ---- The heap ---- */

static void destroy_ids(void *ids) { heap_ids_free(ids); }
static const WrapperClass ids_class = {.name = "HeapIds", .destroy = destroy_ids};

static Value make_ids(Context *cx, UNUSED Args args) { return wrap(cx, &ids_class, heap_ids_new(cx)); }

/* dropIds(ids) */
static Value drop_ids(Context *cx, Args args) {
    Wrapper *ids;
    TRY(ids, args_wrapper(cx, args, &ids_class));
    wrapper_release(cx, ids);
    return VALUE_UNDEFINED;
}

/* takeSnapshot(ids, onPiece) */
static Value take_snapshot(Context *cx, Args args) {
    Wrapper *ids;
    HeapSnapshot *snapshot;
    TRY(ids, args_wrapper(cx, args, &ids_class));
    TRY(snapshot, heap_snapshot_take(cx, ids->data));
    bool is_written = heap_snapshot_write(snapshot, &(CallbackSink){{pass_piece}, cx, args_get(args, 1)}.sink);
    heap_snapshot_free(snapshot);
    return result_from_success(is_written);
}

/* idOf(ids, value): 0 if it has been in no snapshot. */
static Value id_of(Context *cx, Args args) {
    Wrapper *ids;
    TRY(ids, args_wrapper(cx, args, &ids_class));
    Value v = args_get(args, 1);
    return value_from_int64(value_is_cell(v) ? heap_ids_get(ids->data, value_as_cell(v)) : 0);
}

/* objectOf(ids, id): undefined unless it is still there, and is one that a script could hold. */
static Value object_of(Context *cx, Args args) {
    Wrapper *ids;
    int32_t id;
    TRY(ids, args_wrapper(cx, args, &ids_class));
    CHECK(value_to_int32(cx, args_get(args, 1), &id));
    const Cell *cell = heap_ids_find(ids->data, (uint32_t)id);
    return cell && debug_is_script_object(cell) && !object_realm((const Object *)cell)->is_invisible
               ? value_from_object((const Object *)cell)
               : VALUE_UNDEFINED;
}

static Value collect_garbage(Context *cx, UNUSED Args args) {
    collect_and_finalize(cx);
    return VALUE_UNDEFINED;
}

static const PropertySpec properties[] = {
    METHOD("sourceText", 1, source_text),
    METHOD("startProfile", 1, start_profile),
    METHOD("endProfile", 2, end_profile),
    METHOD("makeIds", 0, make_ids),
    METHOD("dropIds", 1, drop_ids),
    METHOD("takeSnapshot", 2, take_snapshot),
    METHOD("idOf", 2, id_of),
    METHOD("objectOf", 2, object_of),
    METHOD("collectGarbage", 0, collect_garbage),
};
DEFINE_BINDING(profiler, properties);
