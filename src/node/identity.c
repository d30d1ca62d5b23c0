/* identity.c: who the process is, and what it has used. A sandboxed worker is told that it is `nobody`. */
#include "base/machine.h"
#include "node/worker.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOBODY = 65534, USUAL_MASK = 022 };

Value identity_get(Context *cx, Args args) {
    const unsigned ids[] = {
        [ID_USER] = getuid(), [ID_EFFECTIVE_USER] = geteuid(), [ID_GROUP] = getgid(), [ID_EFFECTIVE_GROUP] = getegid()};
    return value_from_int64(host_worker(cx)->is_sandboxed ? NOBODY : ids[args_variant(args)]);
}

Value identity_groups(Context *cx, UNUSED Args args) {
    int count = host_worker(cx)->is_sandboxed ? 0 : MAX(getgroups(0, NULL), 0);
    gid_t *groups, own = host_worker(cx)->is_sandboxed ? NOBODY : getegid();
    TRY(groups, (gid_t *)bytes_new(cx, ((size_t)count + 1) * sizeof *groups));
    if (count != 0) count = getgroups(count, groups);
    Array *list = array_new(cx, 1);
    for (int i = 0; i < count; i++) {
        if (groups[i] != own) CHECK(array_push(cx, list, value_from_int64(groups[i])));
    }
    return array_push(cx, list, value_from_int64(own)) ? value_from_array(list) : VALUE_EXCEPTION;
}

/* umask() could read it only by changing it, while other workers make files. */
static mode_t read_mask(void) {
    char text[256] = "";
    FILE *status = fopen("/proc/self/status", "re");
    if (!status) return USUAL_MASK;
    text[fread(text, 1, sizeof text - 1, status)] = '\0';
    fclose(status);
    const char *line = strstr(text, "\nUmask:");
    return line ? (mode_t)strtoul(line + strlen("\nUmask:"), NULL, 8) : USUAL_MASK;
}

Value identity_umask(Context *cx, Args args) {
    if (!value_is_int(args_get(args, 0)))
        return value_from_int(host_worker(cx)->is_sandboxed ? USUAL_MASK : (int32_t)read_mask());
    if (node_is_main(cx)) return value_from_int((int32_t)umask((mode_t)value_as_int(args.values[0])));
    return throw_coded_type_error(cx, "ERR_WORKER_UNSUPPORTED_OPERATION",
                                  "Setting process.umask() is not supported in workers");
}

Value identity_usage(Context *cx, UNUSED Args args) {
    const double microseconds = 1e6;
    struct rusage used;
    CHECK(host_check_access(cx, "the process's usage"));
    getrusage(RUSAGE_SELF, &used);
    const struct {
        const char *name;
        long value;
    } counts[] = {{"maxRSS", used.ru_maxrss},
                  {"sharedMemorySize", used.ru_ixrss},
                  {"unsharedDataSize", used.ru_idrss},
                  {"unsharedStackSize", used.ru_isrss},
                  {"minorPageFault", used.ru_minflt},
                  {"majorPageFault", used.ru_majflt},
                  {"swappedOut", used.ru_nswap},
                  {"fsRead", used.ru_inblock},
                  {"fsWrite", used.ru_oublock},
                  {"ipcSent", used.ru_msgsnd},
                  {"ipcReceived", used.ru_msgrcv},
                  {"signalsCount", used.ru_nsignals},
                  {"voluntaryContextSwitches", used.ru_nvcsw},
                  {"involuntaryContextSwitches", used.ru_nivcsw}};
    Object *usage = object_new(cx);
    object_put_named(cx, usage, "userCPUTime",
                     value_from_number((double)used.ru_utime.tv_sec * microseconds + (double)used.ru_utime.tv_usec));
    object_put_named(cx, usage, "systemCPUTime",
                     value_from_number((double)used.ru_stime.tv_sec * microseconds + (double)used.ru_stime.tv_usec));
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        object_put_named(cx, usage, counts[i].name, value_from_int64(counts[i].value));
    return value_from_object(usage);
}

Value identity_memory(Context *cx, Args args) {
    HeapUsage heap = heap_usage(&cx->heap);
    size_t limit = MIN(cx->heap.cap, machine_memory());
    return value_from_number((double)(args_variant(args) ? limit - MIN(limit, heap.used + heap.external) : limit));
}
