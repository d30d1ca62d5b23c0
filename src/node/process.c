/* process.c: the `process` object. What few scripts use is in lib/internal/node/process.js. */
#include "base/clock.h"
#include "node/environment.h"
#include "node/read_file.h"
#include "vm/exec/unit_cache.h"
#include "vm/value/bigint.h"

#include <errno.h>
#include <limits.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

/* The release of Node whose API this follows. */
#define NODE_VERSION "26.0.0"
#ifdef __aarch64__
#define ARCHITECTURE "arm64"
#else
#define ARCHITECTURE "x64"
#endif

static const ObjectSpec process_spec, process_prototype_spec;

bool process_emit(Context *cx, const char *event, Value argument) {
    if (!node_worker(cx)->has_process_listeners) return true;
    return !FAILED(call_method(cx, value_from_object(spec_object(cx, &process_spec)), key_from_ascii(cx, "emit"),
                               ARGS(value_from_ascii(cx, event), argument)));
}

bool process_warn(Context *cx, String *message, const char *type) {
    realm_enter(cx, worker_realm(context_worker(cx)));
    Value result = library_call(cx, "internal/node/process", "emitWarning",
                                ARGS(value_from_string(message), value_from_ascii(cx, type)));
    realm_leave(cx);
    return !FAILED(result);
}

/* ---- The working directory, which all workers share ---- */

static struct {
    Mutex lock;
    char path[PATH_MAX]; /* empty until it has been asked for */
} directory;

String *process_cwd(Context *cx) {
    if (host_worker(cx)->is_sandboxed) return string_from_ascii(cx, "/");
    char path[PATH_MAX];
    size_t size = sizeof path;
    mutex_lock(&directory.lock);
    int error = directory.path[0] ? 0 : uv_cwd(directory.path, &size);
    if (error) directory.path[0] = '\0';
    size = strlen(directory.path);
    memcpy(path, directory.path, size);
    mutex_unlock(&directory.lock);
    return error ? FAIL(NULL, throw_system_error(cx, error, "uv_cwd", NULL, NULL)) : string_from_utf8(cx, path, size);
}

static Value process_get_cwd(Context *cx, UNUSED Args args) { return result_from_string(process_cwd(cx)); }

static Value process_chdir(Context *cx, Args args) {
    if (!node_is_main(cx))
        return throw_coded_type_error(cx, "ERR_WORKER_UNSUPPORTED_OPERATION",
                                      "process.chdir() is not supported in workers");
    String *path;
    const char *text;
    size_t size;
    TRY(path, args_string(cx, args, 0, "directory"));
    TRY(text, path_to_utf8(cx, path, &size));
    int error = uv_chdir(text);
    mutex_lock(&directory.lock);
    directory.path[0] = '\0';
    mutex_unlock(&directory.lock);
    return error ? throw_system_error(cx, error, "chdir", text, NULL) : VALUE_UNDEFINED;
}

/* ---- Exiting ---- */

static Value process_get_exit_code(Context *cx, UNUSED Args args) {
    return node_worker(cx)->exit.has_code ? value_from_int(node_worker(cx)->exit.code) : VALUE_UNDEFINED;
}

static Value process_set_exit_code(Context *cx, Args args) {
    Value code = args_get(args, 0);
    if (!value_is_int(code) && !value_is_nullish(code))
        TRY(code, library_call(cx, "internal/node/process", "toExitCode", ARGS(code)));
    node_worker(cx)->exit.has_code = value_is_number(code);
    node_worker(cx)->exit.code = value_is_number(code) ? double_to_int32(value_as_number(code)) : 0;
    return VALUE_UNDEFINED;
}

static Value process_exit(Context *cx, Args args) {
    if (!value_is_undefined(args_get(args, 0))) CHECK(process_set_exit_code(cx, args));
    return exit_now(cx);
}

/* skipExitEvent(): returns whether 'exit' was still to be emitted. */
static Value process_skip_exit_event(Context *cx, UNUSED Args args) {
    bool was_exiting = node_worker(cx)->exit.is_under_way;
    node_worker(cx)->exit.is_under_way = true;
    return value_from_bool(!was_exiting);
}

/* ---- Time and memory ---- */

static Value process_hrtime(Context *cx, Args args) {
    double seconds = 0, nanoseconds = 0;
    Value earlier = args_get(args, 0), part;
    if (!value_is_undefined(earlier)) {
        if (!value_is_kind(earlier, KIND_ARRAY)) return throw_invalid_type(cx, "time", "Array", earlier);
        TRY(part, object_get_index(cx, value_as_object(earlier), 0));
        CHECK(value_to_number(cx, part, &seconds));
        TRY(part, object_get_index(cx, value_as_object(earlier), 1));
        CHECK(value_to_number(cx, part, &nanoseconds));
    }
    uint64_t now = clock_monotonic(), whole_seconds = now / NS_PER_SECOND;
    seconds = (double)whole_seconds - seconds;
    nanoseconds = (double)(now % NS_PER_SECOND) - nanoseconds;
    bool borrows = nanoseconds < 0;
    const Value parts[] = {value_from_number(seconds - borrows),
                           value_from_number(nanoseconds + (double)(borrows * NS_PER_SECOND))};
    return value_from_array(array_from_values(cx, parts, COUNT_OF(parts)));
}

static Value process_hrtime_bigint(Context *cx, UNUSED Args args) {
    return value_from_bigint(bigint_from_uint64(cx, clock_monotonic()));
}

static Value process_uptime(UNUSED Context *cx, UNUSED Args args) {
    return value_from_double((double)(clock_monotonic() - node_process.start_time) / NS_PER_SECOND);
}

static void put_count(Context *cx, Object *o, const char *name, uint64_t count) {
    object_put_named(cx, o, name, value_from_number((double)count));
}

static Value process_rss(Context *cx, UNUSED Args args) {
    size_t size;
    /* The process is not a tenant's to know about, and may have no /proc. */
    if (node_worker(cx)->files) return value_from_number((double)heap_usage(&cx->heap).held);
    int error = uv_resident_set_memory(&size);
    return error ? throw_system_error(cx, error, "uv_resident_set_memory", NULL, NULL)
                 : value_from_number((double)size);
}

static Value process_memory_usage(Context *cx, Args args) {
    Value rss;
    TRY(rss, process_rss(cx, args));
    HeapUsage heap = heap_usage(&cx->heap);
    Object *usage = object_new(cx);
    object_put_named(cx, usage, "rss", rss);
    put_count(cx, usage, "heapTotal", MAX(heap.held, heap.used));
    put_count(cx, usage, "heapUsed", heap.used);
    put_count(cx, usage, "external", heap.external);
    put_count(cx, usage, "arrayBuffers", cx->buffer_bytes);
    return value_from_object(usage);
}

static Value process_cpu_times(Context *cx, UNUSED Args args) {
    const uint64_t microseconds_per_second = 1000000;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    Object *times = object_new(cx);
    put_count(cx, times, "user", usage.ru_utime.tv_sec * microseconds_per_second + usage.ru_utime.tv_usec);
    put_count(cx, times, "system", usage.ru_stime.tv_sec * microseconds_per_second + usage.ru_stime.tv_usec);
    return value_from_object(times);
}

static Object *put_group(Context *cx, Object *o, const char *name) {
    Object *group = object_new(cx);
    object_put_named(cx, o, name, value_from_object(group));
    return group;
}

static Value process_statistics(Context *cx, UNUSED Args args) {
    CHECK(host_check_access(cx, "the runtime's statistics"));
    Object *all = object_new(cx);
    struct stat threads; /* a folder has a link from each folder in it, and two more */
    if (stat("/proc/self/task", &threads) != 0) return throw_system_error(cx, -errno, "stat", "/proc/self/task", NULL);
    put_count(cx, all, "threads", threads.st_nlink - 2);
    put_count(cx, all, "workers", atomic_load(&node_process.live_workers) - 1);
    put_count(cx, all, "carriers", sched_carrier_count(cx->runtime->sched));
    put_count(cx, all, "compilations", unit_cache_compile_count(cx->runtime->unit_cache));

    StackUsage stacks = sched_stack_usage(cx->runtime->sched);
    Object *group = put_group(cx, all, "stacks");
    put_count(cx, group, "reserved", stacks.reserved);
    put_count(cx, group, "committed", stacks.committed);
    put_count(cx, group, "inUse", stacks.in_use);
    put_count(cx, group, "slotsInUse", stacks.slots_in_use);
    put_count(cx, group, "warmSlots", stacks.warm_slots);
    object_put_named(cx, group, "guardMarkers", value_from_bool(stacks.guard_markers));

    HeapPoolUsage pool = heap_pool_usage(cx->runtime->heap_pool);
    group = put_group(cx, all, "heaps");
    put_count(cx, group, "reserved", pool.reserved);
    put_count(cx, group, "committed", pool.committed);
    put_count(cx, group, "inUse", pool.in_use);
    put_count(cx, group, "cached", pool.cached);
    put_count(cx, group, "sweptConcurrently", pool.swept_concurrently);
    put_count(cx, group, "sweptLazily", pool.swept_lazily);

    HeapUsage heap = heap_usage(&cx->heap);
    group = put_group(cx, all, "self");
    put_count(cx, group, "used", heap.used);
    put_count(cx, group, "external", heap.external);
    put_count(cx, group, "held", heap.held);
    put_count(cx, group, "minorCollections", heap.minor_collections);
    put_count(cx, group, "majorCollections", heap.major_collections);
    object_put_named(cx, group, "longestPauseMs", value_from_number((double)heap.longest_pause / NS_PER_MS));
    object_put_named(cx, group, "cpuMs", value_from_number((double)task_cpu_time(cx->task) / NS_PER_MS));
    return value_from_object(all);
}

/* ---- The command line ---- */

static Value list_strings(Context *cx, char **texts, int count) {
    Array *list = array_new(cx, 0);
    for (int i = 0; i < count && !host_worker(cx)->is_sandboxed; i++) {
        Value text;
        TRY(text, value_from_utf8(cx, texts[i]));
        CHECK(array_push(cx, list, text));
    }
    return value_from_array(list);
}

static Value process_flags(Context *cx, UNUSED Args args) {
    return list_strings(cx, node_process.options.flags, node_process.options.flag_count);
}

static Value process_arguments(Context *cx, UNUSED Args args) {
    return list_strings(cx, node_process.options.arguments, node_process.options.argument_count);
}

/* entry(): this worker's file, as it was given; undefined if it evaluates text. */
static Value process_entry(Context *cx, UNUSED Args args) {
    const NodeWorker *node = node_worker(cx);
    if (node->is_main)
        return node_process.options.file ? value_from_utf8(cx, node_process.options.file) : VALUE_UNDEFINED;
    return node->birth.entry_kind == ENTRY_SOURCE ? VALUE_UNDEFINED
                                                  : result_from_string(string_from_chars(cx, node->birth.entry));
}

static Value process_executable(Context *cx, UNUSED Args args) {
    char path[PATH_MAX];
    size_t size = sizeof path;
    return value_from_utf8(cx, !host_worker(cx)->is_sandboxed && uv_exepath(path, &size) == 0 ? path : "mayfly");
}

static Value process_get_builtin_module(Context *cx, Args args) {
    String *id;
    TRY(id, args_string(cx, args, 0, "id"));
    return library_has_module(cx, string_chars(id)) ? library_require_public(cx, id) : VALUE_UNDEFINED;
}

/* ---- The tables ---- */

static Value process_construct(UNUSED Context *cx, Args args) { return args_this(args); }

/* lib/events.js calls this as it loads: only from then on can `process` have listeners. */
static Value process_become_emitter(Context *cx, Args args) {
    if (current_realm(cx) == worker_realm(context_worker(cx))) node_worker(cx)->has_process_listeners = true;
    CHECK(ordinary_set_prototype(cx, spec_object(cx, &process_prototype_spec), value_as_object(args_get(args, 0))));
    return VALUE_UNDEFINED;
}

static Value native_with_method(Context *cx, const NativeSpec *spec, const NativeSpec *method) {
    Object *function = native_new(cx, spec);
    function_reify(cx, function);
    object_put_named(cx, function, method->name, value_from_object(native_new(cx, method)));
    return value_from_object(function);
}

static const NativeSpec hrtime_spec = {.call = process_hrtime, .name = "hrtime", .length = 1},
                        hrtime_bigint_spec = {.call = process_hrtime_bigint, .name = "bigint"};
static const NativeSpec memory_usage_spec = {.call = process_memory_usage, .name = "memoryUsage"},
                        rss_spec = {.call = process_rss, .name = "rss"};

static Value make_versions(Context *cx, UNUSED const PropertySpec *spec) {
    Object *versions = object_new(cx);
    object_put_named(cx, versions, "node", value_from_ascii(cx, NODE_VERSION));
    object_put_named(cx, versions, "mayfly", value_from_ascii(cx, MAYFLY_VERSION));
    object_put_named(cx, versions, "uv", value_from_ascii(cx, uv_version_string()));
    return value_from_object(versions);
}

COMPUTE(make_hrtime, native_with_method(cx, &hrtime_spec, &hrtime_bigint_spec))
COMPUTE(make_memory_usage, native_with_method(cx, &memory_usage_spec, &rss_spec))
COMPUTE(make_env, value_from_object(environment_object_new(cx)))
COMPUTE(make_pid, value_from_int(getpid()))
COMPUTE(make_ppid, value_from_int(getppid()))
COMPUTE(make_constructor, value_from_object(spec_constructor(cx, &process_prototype_spec)))

#define EMITTER_METHOD(name, length)                                                             \
    {                                                                                            \
        name, SPEC_METHOD, ATTR_HIDDEN, {                                                        \
            .method = LAZY_NATIVE(name, length, lazy_call, "internal/node/process_events", name) \
        }                                                                                        \
    }
static const PropertySpec prototype_properties[] = {
    COMPUTED_PROPERTY("constructor", make_constructor, ATTR_HIDDEN),
    EMITTER_METHOD("on", 2),
    EMITTER_METHOD("once", 2),
    EMITTER_METHOD("off", 2),
    EMITTER_METHOD("emit", 1),
    EMITTER_METHOD("addListener", 2),
    EMITTER_METHOD("prependListener", 2),
    EMITTER_METHOD("prependOnceListener", 2),
    EMITTER_METHOD("removeListener", 2),
    EMITTER_METHOD("removeAllListeners", 1),
    EMITTER_METHOD("listeners", 1),
    EMITTER_METHOD("rawListeners", 1),
    EMITTER_METHOD("listenerCount", 1),
    EMITTER_METHOD("eventNames", 0),
    EMITTER_METHOD("setMaxListeners", 1),
    EMITTER_METHOD("getMaxListeners", 0),
};

static const PropertySpec process_properties[] = {
    STRING_PROPERTY("title", "mayfly", ATTR_ALL),
    STRING_PROPERTY("version", "v" NODE_VERSION, ATTR_ALL),
    COMPUTED_PROPERTY("versions", make_versions, ATTR_ALL),
    STRING_PROPERTY("arch", ARCHITECTURE, ATTR_ALL),
    STRING_PROPERTY("platform", "linux", ATTR_ALL),
    COMPUTED_PROPERTY("env", make_env, ATTR_ALL),
    COMPUTED_PROPERTY("pid", make_pid, ATTR_ALL),
    COMPUTED_PROPERTY("ppid", make_ppid, ATTR_ALL),
    COMPUTED_PROPERTY("hrtime", make_hrtime, ATTR_ALL),
    COMPUTED_PROPERTY("memoryUsage", make_memory_usage, ATTR_ALL),
    ENUMERABLE_METHOD("nextTick", 1, loop_next_tick),
    ENUMERABLE_METHOD("cwd", 0, process_get_cwd),
    ENUMERABLE_METHOD("chdir", 1, process_chdir),
    ENUMERABLE_METHOD("exit", 1, process_exit),
    ENUMERABLE_METHOD("uptime", 0, process_uptime),
    ENUMERABLE_METHOD("getBuiltinModule", 1, process_get_builtin_module),
    ACCESSOR("exitCode", process_get_exit_code, process_set_exit_code),
    ENUMERABLE_METHOD("getuid", 0, identity_get, .variant = ID_USER),
    ENUMERABLE_METHOD("geteuid", 0, identity_get, .variant = ID_EFFECTIVE_USER),
    ENUMERABLE_METHOD("getgid", 0, identity_get, .variant = ID_GROUP),
    ENUMERABLE_METHOD("getegid", 0, identity_get, .variant = ID_EFFECTIVE_GROUP),
    ENUMERABLE_METHOD("getgroups", 0, identity_groups),
    ENUMERABLE_METHOD("resourceUsage", 0, identity_usage),
    ENUMERABLE_METHOD("constrainedMemory", 0, identity_memory),
    ENUMERABLE_METHOD("availableMemory", 0, identity_memory, .variant = true),
    LAZY_METHOD("abort", 0, "internal/node/process_control"),
    LAZY_METHOD("kill", 2, "internal/node/process_control"),
    LAZY_METHOD("loadEnvFile", 0, "internal/node/process_control"),
    LAZY_METHOD("umask", 1, "internal/node/process_control"),
    LAZY_METHOD("setSourceMapsEnabled", 1, "internal/node/source_maps"),
    LAZY_ACCESSOR("sourceMapsEnabled", "internal/node/source_maps", "isEnabled", "isEnabled"),
    LAZY_VALUE("config", "internal/node/process", ATTR_ENUMERABLE),
    LAZY_VALUE("mainModule", "internal/node/process", ATTR_ENUMERABLE),
    LAZY_METHOD("emitWarning", 1, "internal/node/process"),
    LAZY_METHOD("cpuUsage", 1, "internal/node/process"),
    LAZY_VALUE("argv", "internal/node/process", ATTR_ENUMERABLE),
    LAZY_VALUE("argv0", "internal/node/process", ATTR_ENUMERABLE),
    LAZY_VALUE("execArgv", "internal/node/process", ATTR_ENUMERABLE),
    LAZY_VALUE("execPath", "internal/node/process", ATTR_ENUMERABLE),
    LAZY_VALUE("release", "internal/node/process", ATTR_ENUMERABLE),
    LAZY_VALUE("features", "internal/node/process", ATTR_ENUMERABLE),
    LAZY_VALUE("stdin", "internal/node/stdio", ATTR_ENUMERABLE),
    LAZY_VALUE("stdout", "internal/node/stdio", ATTR_ENUMERABLE),
    LAZY_VALUE("stderr", "internal/node/stdio", ATTR_ENUMERABLE),
    TO_STRING_TAG("process"),
};

static const ObjectSpec process_prototype_spec = {OBJECT_SPEC(prototype_properties),
                                                  .constructor = CONSTRUCTOR("process", 0, process_construct)};
static const ObjectSpec process_spec = {OBJECT_SPEC(process_properties), .parent = &process_prototype_spec};

static const PropertySpec process_natives[] = {
    METHOD("flags", 0, process_flags),
    METHOD("watchSignal", 2, signals_watch),
    METHOD("kill", 2, signals_send),
    METHOD("umask", 1, identity_umask),
    METHOD("arguments", 0, process_arguments),
    METHOD("entry", 0, process_entry),
    METHOD("executable", 0, process_executable),
    METHOD("cpuTimes", 0, process_cpu_times),
    METHOD("statistics", 0, process_statistics),
    METHOD("exit", 1, process_exit),
    METHOD("skipExitEvent", 0, process_skip_exit_event),
    METHOD("becomeEmitter", 1, process_become_emitter),
};

COMPUTE(make_global, value_from_object(current_realm(cx)->global))
COMPUTE(make_process, value_from_object(spec_object(cx, &process_spec)))

static const PropertySpec globals[] = {
    COMPUTED_PROPERTY("global", make_global, ATTR_ALL),
    COMPUTED_PROPERTY("process", make_process, ATTR_HIDDEN),
    TO_STRING_TAG("global"),
};

const Feature process_feature = {
    .name = "the process",
    .is_safe = true,
    GLOBALS(globals),
    MODULES({"process", &process_spec}, LIBRARY_MODULE("mayfly/runtime")),
    BINDINGS(BINDING("process", process_natives)),
    SHARED_OBJECTS(&process_spec, &process_prototype_spec),
};
