/* cpu_prof.c: --cpu-prof, which profiles every worker from its start, and writes a file as each ends.
 *
 * A signal that would kill the process ends the main worker first, and so all the others, and is then raised again. */
#include "node/worker.h"
#include "profile/profile.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <semaphore.h>
#include <signal.h>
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

/* ---- Signals. A script's listener for one takes this handler's place, for as long as it listens. ---- */

static struct {
    atomic_int number; /* 0 until one comes */
    sem_t has_come;
    Thread thread;
    Worker *main; /* retained for good */
} fatal;

static void note_signal(int number) {
    int saved = errno;
    fatal.number = number;
    sem_post(&fatal.has_come);
    errno = saved;
}

void cpu_prof_raise_signal(void) {
    if (fatal.number == 0) return;
    signal(fatal.number, SIG_DFL);
    kill(getpid(), fatal.number);
    for (;;) pause();
}

static void await_signal(UNUSED Thread *self) {
    enum { PATIENCE_IN_SECONDS = 10 }; /* a worker may be stuck in a system call */
    while (sem_wait(&fatal.has_come) != 0) continue;
    worker_terminate(fatal.main);
    sleep(PATIENCE_IN_SECONDS);
    cpu_prof_raise_signal();
}

/* The handler resets itself, so a second signal kills at once. One that is being ignored, as under nohup, stays so. */
static bool catch_signals(Context *cx) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGTERM};
    fatal.main = worker_retain(context_worker(cx));
    sem_init(&fatal.has_come, 0, 0);
    if (!thread_start(&fatal.thread, "mayfly-signals", THREAD_INTERNAL, await_signal))
        return FAIL(false, throw_out_of_memory(cx));
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction usual;
        if (sigaction(numbers[i], NULL, &usual) == 0 && usual.sa_handler == SIG_DFL)
            sigaction(numbers[i], &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART | SA_RESETHAND},
                      NULL);
    }
    return true;
}

/* ---- Each worker ---- */

bool cpu_prof_begin(Context *cx) {
    const CpuProfileOptions *options = &node_process.options.cpu_profile;
    if (!options->is_on) return true;
    TRY_OR(false, node_worker(cx)->cpu_profile, cpu_profile_start(cx, options->interval));
    return !node_is_main(cx) || catch_signals(cx);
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
