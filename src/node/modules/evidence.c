/* evidence.c: looking at files for the loaders, noting what was seen, and looking again. */
#include "node/modules/evidence.h"

#include "node/modules/file_view.h"
#include "node/modules/file_watch.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef enum {
    FACT_NOTHING,   /* a probe found nothing */
    FACT_DIRECTORY, /* or a directory */
    FACT_FILE,      /* or a file, with this real path */
    FACT_CONTENTS,  /* a file was read, or found missing, with this stamp */
} FactKind;

typedef struct Fact {
    size_t size; /* with its text and padding */
    FactKind kind;
    FileStamp stamp;
    char text[]; /* the path, and then the real path or nothing, each ended by a NUL */
} Fact;

static const char *fact_real_path(const Fact *fact) { return fact->text + strlen(fact->text) + 1; }

static bool note(Context *cx, FactKind kind, FileStamp stamp, const char *path, const char *real_path) {
    Evidence *evidence = node_worker(cx)->evidence;
    size_t path_size = strlen(path) + 1, real_size = strlen(real_path) + 1;
    /* A path that is too long for the kernel can never name anything. */
    if (!evidence || path_size > PATH_MAX) return true;
    size_t size = align_up(sizeof(Fact) + path_size + real_size, _Alignof(Fact));
    if (!VEC_RESERVE(&evidence->bytes, size)) return FAIL(false, throw_out_of_memory(cx));
    Fact *fact = (Fact *)(evidence->bytes.items + evidence->bytes.count);
    *fact = (Fact){.size = size, .kind = kind, .stamp = stamp};
    memcpy(fact->text, path, path_size);
    memcpy(fact->text + path_size, real_path, real_size);
    evidence->bytes.count += size;
    return true;
}

bool evidence_append(Evidence *to, const Evidence *from) {
    if (from->bytes.count == 0) return true;
    if (!VEC_RESERVE(&to->bytes, from->bytes.count)) return false;
    memcpy(to->bytes.items + to->bytes.count, from->bytes.items, from->bytes.count);
    to->bytes.count += from->bytes.count;
    return true;
}

void evidence_free(Evidence *evidence) { VEC_FREE(&evidence->bytes); }

/* ---- Looking ---- */

/* `real_path` is empty unless it is a file. */
static FactKind probe(const char *path, char real_path[PATH_MAX]) {
    struct stat status;
    FactKind kind = FACT_NOTHING;
    if (stat(path, &status) == 0) kind = S_ISDIR(status.st_mode) ? FACT_DIRECTORY : FACT_FILE;
    if (kind == FACT_FILE && !realpath(path, real_path)) kind = FACT_NOTHING;
    if (kind != FACT_FILE) real_path[0] = '\0';
    return kind;
}

/* Only regular files are, since reading a pipe could hold a helper thread for ever. */
static bool is_in_view(const FileView *view, const char *path) {
    char real_path[PATH_MAX];
    struct stat status;
    if (!realpath(path, real_path) || stat(real_path, &status) != 0) return false;
    if (!S_ISDIR(status.st_mode)) return S_ISREG(status.st_mode) && file_view_has(view, real_path);
    return file_view_has(view, real_path) || file_view_has_shelf(view, real_path);
}

typedef struct ProbeJob {
    NodeJob job;
    FileView *view; /* retained, or NULL */
    FactKind found;
    bool is_hidden;
    char real_path[PATH_MAX];
    char path[];
} ProbeJob;

static void run_probe(NodeJob *base) {
    ProbeJob *job = (ProbeJob *)base;
    job->found = probe(job->path, job->real_path);
    job->is_hidden = job->view && job->found != FACT_NOTHING &&
                     !is_in_view(job->view, job->found == FACT_FILE ? job->real_path : job->path);
}

static void clean_probe(NodeJob *base) { file_view_release(((ProbeJob *)base)->view); }

static Value finish_probe(Context *cx, NodeJob *base) {
    const ProbeJob *job = (ProbeJob *)base;
    CHECK(note(cx, job->found, (FileStamp){0}, job->path, job->real_path));
    if (job->is_hidden) return VALUE_FALSE;
    return job->found == FACT_FILE ? value_from_utf8(cx, job->real_path)
                                   : value_from_bool(job->found == FACT_DIRECTORY);
}

Value evidence_probe(Context *cx, String *path) {
    static const NodeJobType type = {.run = run_probe, .finish = finish_probe, .clean = clean_probe};
    const char *text;
    size_t size;
    ProbeJob *job;
    TRY(text, path_to_utf8(cx, path, &size));
    TRY(job, (ProbeJob *)node_job_new(cx, &type, sizeof *job + size + 1));
    job->view = file_view_retain(node_worker(cx)->files);
    memcpy(job->path, text, size);
    return node_job_wait(cx, &job->job);
}

Value throw_out_of_view(Context *cx, String *specifier) {
    return throw_coded_error(cx, "ERR_ACCESS_DENIED", "A sandboxed worker cannot load '%S'", specifier);
}

Value evidence_read(Context *cx, String *path, ReadMode mode) {
    FileStamp stamp;
    Value contents;
    const char *text;
    if (node_worker(cx)->files) {
        Value found;
        TRY(found, evidence_probe(cx, path));
        if (!value_is_string(found) && mode == READ_SOURCE_IF_THERE) return VALUE_UNDEFINED;
        if (!value_is_string(found)) return throw_out_of_view(cx, path);
        path = value_as_string(found);
    }
    TRY(contents, read_file(cx, path, -1, mode, &stamp));
    TRY(text, string_to_utf8(cx, path, NULL));
    return note(cx, FACT_CONTENTS, stamp, text, "") ? contents : VALUE_EXCEPTION;
}

/* ---- Looking again ---- */

typedef struct CheckJob {
    NodeJob job;
    bool should_watch;
    Verdict verdict, *out; /* the second is on the worker's stack */
    size_t size;
    _Alignas(Fact) char facts[];
} CheckJob;

static bool fact_still_holds(const Fact *fact) {
    if (fact->kind == FACT_CONTENTS) return file_stamp_still_holds(&fact->stamp, fact->text);
    char real_path[PATH_MAX];
    return probe(fact->text, real_path) == fact->kind && strcmp(real_path, fact_real_path(fact)) == 0;
}

/* Each path is watched before it is looked at, so any change shows in one or the other. */
static void run_check(NodeJob *base) {
    CheckJob *job = (CheckJob *)base;
    Verdict *verdict = &job->verdict;
    *verdict = (Verdict){.holds = true, .epoch = job->should_watch ? file_watch_begin() : NO_EPOCH};
    for (size_t offset = 0; offset < job->size && verdict->holds;) {
        const Fact *fact = (const Fact *)(job->facts + offset);
        if (verdict->epoch != NO_EPOCH && !file_watch_add(fact->text)) verdict->epoch = NO_EPOCH;
        verdict->holds = fact_still_holds(fact);
        offset += fact->size;
    }
}

static Value finish_check(UNUSED Context *cx, NodeJob *base) {
    const CheckJob *job = (CheckJob *)base;
    *job->out = job->verdict;
    return VALUE_UNDEFINED;
}

bool evidence_check(Context *cx, const Evidence *evidence, bool should_watch, Verdict *out) {
    static const NodeJobType type = {.run = run_check, .finish = finish_check};
    CheckJob *job;
    TRY_OR(false, job, (CheckJob *)node_job_new(cx, &type, sizeof *job + evidence->bytes.count));
    job->should_watch = should_watch;
    job->out = out;
    job->size = evidence->bytes.count;
    if (job->size != 0) memcpy(job->facts, evidence->bytes.items, job->size);
    return !FAILED(node_job_wait(cx, &job->job));
}
