/* cpu_prof.c: --cpu-prof, which profiles every worker from its start, and writes a file as each ends. */
#include "node/worker.h"
#include "profile/profile.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static int folder; /* opened at the start, since a script may change the current one */
static struct tm start_time;

static bool complain(const char *what, const char *name) {
    fprintf(stderr, "mayfly: cannot %s %s: %s\n", what, name, strerror(errno));
    return false;
}

bool cpu_prof_init(void) {
    const CpuProfileOptions *options = &node_process.options.cpu_profile;
    if (!options->is_on) return true;
    localtime_r(&(time_t){time(NULL)}, &start_time);
    const char *name = options->folder ? options->folder : ".";
    for (size_t end = 1; end <= strlen(name) && end < PATH_MAX; end++) {
        if (name[end] != '/' && name[end] != '\0') continue;
        char parent[PATH_MAX];
        snprintf(parent, sizeof parent, "%.*s", (int)end, name);
        if (mkdir(parent, ACCESSPERMS) != 0 && errno != EEXIST) return complain("make the folder", parent);
    }
    folder = open(name, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return folder >= 0 || complain("open the folder", name);
}

bool cpu_prof_begin(Context *cx) {
    const CpuProfileOptions *options = &node_process.options.cpu_profile;
    return !options->is_on || (node_worker(cx)->cpu_profile = cpu_profile_start(cx, options->interval)) != NULL;
}

typedef struct FileSink {
    JsonSink sink;
    FILE *file;
} FileSink;

static bool write_piece(JsonSink *sink, const char *text, size_t size) {
    return fwrite(text, 1, size, CONTAINER_OF(sink, FileSink, sink)->file) == size;
}

static bool write_file(const CpuProfile *profile, const char *name) {
    int fd = openat(folder, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE);
    if (fd < 0) return false;
    FileSink out = {{write_piece}, fdopen(fd, "w")};
    if (!out.file) return FAIL(false, close(fd));
    bool is_written = cpu_profile_write(profile, &out.sink);
    return fclose(out.file) == 0 && is_written;
}

/* Only the main worker takes the name that was asked for, in which ${pid} stands for the process's id. */
static void choose_name(const NodeWorker *node, char name[PATH_MAX]) {
    static const char placeholder[] = "${pid}";
    const char *wanted = node->parent ? NULL : node_process.options.cpu_profile.name;
    const char *place = wanted ? strstr(wanted, placeholder) : NULL;
    char stamp[32];
    strftime(stamp, sizeof stamp, "%Y%m%d.%H%M%S", &start_time);
    if (place)
        snprintf(name, PATH_MAX, "%.*s%d%s", (int)(place - wanted), wanted, getpid(), place + strlen(placeholder));
    else if (wanted)
        snprintf(name, PATH_MAX, "%s", wanted);
    else
        snprintf(name, PATH_MAX, "CPU.%s.%d.%u.%03u.cpuprofile", stamp, getpid(), node->thread_id, node->thread_id + 1);
}

/* A worker that is ending cannot park, so it writes on its carrier. */
void cpu_prof_end(NodeWorker *node) {
    if (!node->cpu_profile) return;
    cpu_profile_stop(node->cpu_profile);
    char name[PATH_MAX];
    choose_name(node, name);
    if (!write_file(node->cpu_profile, name)) complain("write the CPU profile", name);
    cpu_profile_free(node->cpu_profile);
}
