/* runtime.c: runtimes, and code that is compiled once for all their workers. */
#include "api/api.h"

#include "base/fork.h"
#include "base/memory.h"
#include "vm/exec/unit_cache.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

const char *mf_version(void) { return MAYFLY_VERSION; }

bool sized_read(void *to, size_t to_size, const void *from) {
    if (!from) return true;
    size_t size = *(const size_t *)from;
    bool is_understood = size >= sizeof size;
    for (size_t i = to_size; is_understood && i < size; i++) is_understood = ((const char *)from)[i] == 0;
    if (!is_understood) return FAIL(false, errno = EINVAL);
    memcpy(to, from, MIN(to_size, size));
    return true;
}

bool runtime_is_inherited(const mf_runtime *runtime) { return runtime->epoch != fork_epoch(); }

void sized_write(void *to, const void *from, size_t from_size) {
    size_t size = MIN(from_size, *(const size_t *)to);
    if (size > sizeof size) memcpy((char *)to + sizeof size, (const char *)from + sizeof size, size - sizeof size);
}

mf_runtime *mf_runtime_new(const mf_runtime_options *given) {
    mf_runtime_options options = {0};
    if (!sized_read(&options, sizeof options, given)) return NULL;
    api_host_init();
    mf_runtime *runtime = MEM_NEW(mf_runtime);
    if (!runtime) return NULL;
    list_init(&runtime->workers);
    list_init(&runtime->results);
    runtime->fd = -1;
    runtime->epoch = fork_epoch();
    runtime->runtime =
        runtime_new(&(RuntimeOptions){.sched = {.carriers = options.carriers, .max_helpers = options.helpers}});
    if (runtime->runtime) return runtime;
    mem_free(runtime);
    return NULL;
}

void mf_runtime_free(mf_runtime *runtime) {
    if (!runtime || runtime_is_inherited(runtime)) return;
    mutex_lock(&runtime->lock);
    LIST_FOR_EACH (link, &runtime->workers) mf_worker_terminate(CONTAINER_OF(link, mf_worker, link));
    while (!list_is_empty(&runtime->workers)) {
        mf_worker *worker = CONTAINER_OF(runtime->workers.next, mf_worker, link);
        worker_retain(&worker->worker);
        mutex_unlock(&runtime->lock);
        mf_worker_terminate(worker); /* a callback may have made it just now */
        mf_worker_wait(worker);
        worker_release(&worker->worker);
        mutex_lock(&runtime->lock);
    }
    mutex_unlock(&runtime->lock);
    runtime_free(runtime->runtime);
    for (mf_result *result; (result = mf_runtime_next_result(runtime));) mf_result_free(result);
    if (runtime->fd >= 0) {
        close(runtime->fd);
        fork_note_uninheritable(-1);
    }
    mem_free(runtime);
}

void mf_runtime_get_usage(mf_runtime *runtime, mf_runtime_usage *usage) {
    if (!runtime || runtime_is_inherited(runtime)) return;
    HeapPoolUsage heaps = heap_pool_usage(runtime->runtime->heap_pool);
    StackUsage stacks = sched_stack_usage(runtime->runtime->sched);
    mf_runtime_usage all = {.heap_reserved = heaps.reserved,
                            .heap_committed = heaps.committed,
                            .heap_in_use = heaps.in_use,
                            .stack_reserved = stacks.reserved,
                            .stack_committed = stacks.committed,
                            .stack_in_use = stacks.in_use,
                            .compilations = unit_cache_compile_count(runtime->runtime->unit_cache)};
    mutex_lock(&runtime->lock);
    all.workers = runtime->worker_count;
    mutex_unlock(&runtime->lock);
    sized_write(usage, &all, sizeof all);
}

int mf_runtime_fd(mf_runtime *runtime) {
    if (!runtime || runtime_is_inherited(runtime)) {
        errno = runtime ? EINVAL : ENOMEM;
        return -1;
    }
    mutex_lock(&runtime->lock);
    if (runtime->fd < 0) {
        runtime->fd = eventfd(!list_is_empty(&runtime->results), EFD_CLOEXEC | EFD_NONBLOCK);
        if (runtime->fd >= 0) fork_note_uninheritable(1);
    }
    int fd = runtime->fd;
    mutex_unlock(&runtime->lock);
    return fd;
}

mf_result *mf_runtime_next_result(mf_runtime *runtime) {
    if (!runtime || runtime_is_inherited(runtime)) return NULL;
    mutex_lock(&runtime->lock);
    Link *link = list_pop_front(&runtime->results);
    eventfd_t ignored;
    if (link && runtime->fd >= 0 && list_is_empty(&runtime->results)) eventfd_read(runtime->fd, &ignored);
    mutex_unlock(&runtime->lock);
    return link ? CONTAINER_OF(link, mf_result, link) : NULL;
}

mf_group *mf_group_new(mf_runtime *runtime) {
    return runtime && !runtime_is_inherited(runtime) ? (mf_group *)task_group_new(runtime->runtime->sched) : NULL;
}

void mf_group_free(mf_group *group) { task_group_release((TaskGroup *)group); }

typedef struct Compilation {
    const char *text;
    size_t size;
    mf_code *code;
} Compilation;

static mf_value compile_task(mf_context *context, void *data) {
    Context *cx = context_of(context);
    Compilation *job = data;
    String *text, *name;
    TRY_OR(mf_failure(), text, string_from_utf8(cx, job->text, job->size));
    TRY_OR(mf_failure(), name, string_from_utf8(cx, job->code->name, strlen(job->code->name)));
    job->code->unit = unit_from_text(cx, source_without_mark(text), &(CompileOptions){.kind = UNIT_SCRIPT},
                                     &(SourceOrigin){.name = name});
    return job->code->unit ? mf_undefined() : mf_failure();
}

mf_code *mf_compile(mf_runtime *runtime, const char *text, size_t size, const char *name, mf_result **error) {
    name = name ? name : "";
    mf_code *code = mem_alloc_zeroed(sizeof *code + strlen(name) + 1);
    mf_result *result = NULL;
    if (code) {
        atomic_init(&code->references, 1);
        memcpy(code->name, name, strlen(name) + 1);
        mf_worker *scratch = mf_worker_new(runtime, NULL);
        result = mf_worker_run(scratch, compile_task, &(Compilation){text, size, code});
        mf_worker_free(scratch);
    }
    bool has_failed = mf_result_status(result) != MF_OK;
    if (error) *error = has_failed ? result : NULL;
    if (!error || !has_failed) mf_result_free(result);
    if (has_failed) mf_code_free(code);
    return has_failed ? NULL : code;
}

void mf_code_free(mf_code *code) {
    if (!code || atomic_fetch_sub(&code->references, 1) != 1) return;
    if (code->unit) unit_release(code->unit);
    mem_free(code);
}
