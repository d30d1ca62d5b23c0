/* fs.c: binding('fs'): one system call at a time, on a helper thread. lib/internal/fs/ composes them. */
#include "node/modules/file_cache.h"
#include "node/read_file.h"
#include "vm/buffer.h"

#include <unistd.h>
#include <uv.h>

/* clang-format off */
/* Each is named as errors name it. */
#define FILE_CALLS(X)                                                                                    \
    X(access) X(chmod) X(close) X(copyfile) X(fchmod) X(fdatasync) X(fstat) X(fsync) X(ftruncate) X(link) \
    X(lstat) X(mkdir) X(mkdtemp) X(open) X(read) X(readlink) X(realpath) X(rename) X(rmdir) X(scandir)    \
    X(stat) X(symlink) X(unlink) X(utime) X(write)
#define CALL_ID(name) CALL_##name,
#define CALL_NAME(name) #name,
typedef enum { FILE_CALLS(CALL_ID) CALL_COUNT } FileCall;
static const char *const call_names[] = {FILE_CALLS(CALL_NAME)};
/* clang-format on */

/* What one read or write moves at most, since the job's copy counts towards no worker's cap. */
#define TRANSFER_LIMIT (1024 * KIB)

typedef struct FileJob {
    NodeJob job;
    FileCall call;
    char *paths[2];
    double numbers[3];
    uv_buf_t data;
    uv_fs_t request;
    int result;
    bool owns_descriptor; /* `result` has been opened, and no script knows of it yet */
} FileJob;

static int perform(FileJob *job) {
    uv_fs_t *r = &job->request;
    const char *path = job->paths[0], *other = job->paths[1];
    int first = double_to_int32(job->numbers[0]), second = double_to_int32(job->numbers[1]);
    int64_t position = job->numbers[1] >= 0 && job->numbers[1] <= MAX_SAFE_INTEGER ? (int64_t)job->numbers[1] : -1;
    switch (job->call) {
    case CALL_access: return uv_fs_access(NULL, r, path, first, NULL);
    case CALL_chmod: return uv_fs_chmod(NULL, r, path, first, NULL);
    case CALL_close: return uv_fs_close(NULL, r, first, NULL);
    case CALL_copyfile: return uv_fs_copyfile(NULL, r, path, other, first, NULL);
    case CALL_fchmod: return uv_fs_fchmod(NULL, r, first, second, NULL);
    case CALL_fdatasync: return uv_fs_fdatasync(NULL, r, first, NULL);
    case CALL_fstat: return uv_fs_fstat(NULL, r, first, NULL);
    case CALL_fsync: return uv_fs_fsync(NULL, r, first, NULL);
    case CALL_ftruncate: return uv_fs_ftruncate(NULL, r, first, position, NULL);
    case CALL_link: return uv_fs_link(NULL, r, path, other, NULL);
    case CALL_lstat: return uv_fs_lstat(NULL, r, path, NULL);
    case CALL_mkdir: return uv_fs_mkdir(NULL, r, path, first, NULL);
    case CALL_mkdtemp: return uv_fs_mkdtemp(NULL, r, path, NULL);
    case CALL_open: return uv_fs_open(NULL, r, path, first, second, NULL);
    case CALL_read: return uv_fs_read(NULL, r, first, &job->data, 1, position, NULL);
    case CALL_readlink: return uv_fs_readlink(NULL, r, path, NULL);
    case CALL_realpath: return uv_fs_realpath(NULL, r, path, NULL);
    case CALL_rename: return uv_fs_rename(NULL, r, path, other, NULL);
    case CALL_rmdir: return uv_fs_rmdir(NULL, r, path, NULL);
    case CALL_scandir: return uv_fs_scandir(NULL, r, path, 0, NULL);
    case CALL_stat: return uv_fs_stat(NULL, r, path, NULL);
    case CALL_symlink: return uv_fs_symlink(NULL, r, path, other, 0, NULL);
    case CALL_unlink: return uv_fs_unlink(NULL, r, path, NULL);
    case CALL_utime: return uv_fs_utime(NULL, r, path, job->numbers[0], job->numbers[1], NULL);
    case CALL_write: return uv_fs_write(NULL, r, first, &job->data, 1, position, NULL);
    case CALL_COUNT: break;
    }
    UNREACHABLE();
}

/* Writing counts once the file is closed, and appending, as to a log, not at all. */
static bool may_change_a_module(const FileJob *job) {
    switch (job->call) {
    case CALL_close: {
        int flags = fcntl(double_to_int32(job->numbers[0]), F_GETFL);
        return flags != -1 && (flags & O_ACCMODE) != O_RDONLY && !(flags & O_APPEND);
    }
    case CALL_copyfile:
    case CALL_link:
    case CALL_rename:
    case CALL_symlink:
    case CALL_unlink: return true;
    default: return false;
    }
}

static void file_job_run(NodeJob *base) {
    FileJob *job = (FileJob *)base;
    bool invalidates = may_change_a_module(job);
    job->result = perform(job);
    if (invalidates) file_cache_invalidate();
    job->owns_descriptor = job->call == CALL_open && job->result >= 0;
}

static Value stat_to_list(Context *cx, const uv_stat_t *s) {
    const uint64_t counts[] = {s->st_dev,  s->st_mode,    s->st_nlink, s->st_uid,  s->st_gid,
                               s->st_rdev, s->st_blksize, s->st_ino,   s->st_size, s->st_blocks};
    const uv_timespec_t times[] = {s->st_atim, s->st_mtim, s->st_ctim, s->st_birthtim};
    Array *list = array_new(cx, COUNT_OF(counts) + 2 * COUNT_OF(times));
    for (size_t i = 0; i < COUNT_OF(counts); i++) CHECK(array_push(cx, list, value_from_number((double)counts[i])));
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        CHECK(array_push(cx, list, value_from_int64(times[i].tv_sec)));
        CHECK(array_push(cx, list, value_from_int64(times[i].tv_nsec)));
    }
    return value_from_array(list);
}

/* A name and a uv_dirent_type_t for each. */
static Value entries_to_list(Context *cx, uv_fs_t *request) {
    Array *list = array_new(cx, 0);
    for (uv_dirent_t entry; uv_fs_scandir_next(request, &entry) == 0;) {
        Value name;
        TRY(name, value_from_utf8(cx, entry.name));
        CHECK(array_push(cx, list, name));
        CHECK(array_push(cx, list, value_from_int((int32_t)entry.type)));
        CHECK(context_poll(cx));
    }
    return value_from_array(list);
}

static Value file_job_finish(Context *cx, NodeJob *base) {
    FileJob *job = (FileJob *)base;
    if (job->result < 0)
        return throw_system_error(cx, job->result, call_names[job->call], job->paths[0], job->paths[1]);
    switch (job->call) {
    case CALL_fstat:
    case CALL_lstat:
    case CALL_stat: return stat_to_list(cx, &job->request.statbuf);
    case CALL_mkdtemp: return value_from_utf8(cx, job->request.path);
    case CALL_readlink:
    case CALL_realpath: return value_from_utf8(cx, job->request.ptr);
    case CALL_scandir: return entries_to_list(cx, &job->request);
    case CALL_open:
        CHECK(open_files_add(cx, job->result));
        job->owns_descriptor = false;
        return value_from_int(job->result);
    case CALL_read: {
        BufferView *bytes;
        TRY(bytes, typed_array_new(cx, ELEMENT_UINT8, NULL, (uint64_t)job->result));
        if (job->result > 0) memcpy(view_data(bytes), job->data.base, (size_t)job->result);
        return value_from_object(&bytes->object);
    }
    case CALL_write: return value_from_int(job->result);
    default: return VALUE_UNDEFINED;
    }
}

static void file_job_clean(NodeJob *base) {
    FileJob *job = (FileJob *)base;
    if (job->owns_descriptor) close(job->result);
    uv_fs_req_cleanup(&job->request);
}

static const NodeJobType file_job_type = {file_job_run, file_job_finish, file_job_clean};

/* The arguments are the call, and then in any order its paths, its numbers, and for a write its bytes. A read's third
 * number is its size. */
static NodeJob *file_job_new(Context *cx, Args args) {
    FileJob plan = {.call = (FileCall)value_as_int(args_get(args, 0))};
    const BufferView *source = NULL;
    size_t path_sizes[2] = {0}, path_count = 0, number_count = 0;
    ASSERT(plan.call < CALL_COUNT);
    for (uint32_t i = 1; i < args.count; i++) {
        Value v = args.values[i];
        if (value_is_view(v)) {
            source = value_as_view(v);
        } else if (value_is_number(v) && number_count < COUNT_OF(plan.numbers)) {
            plan.numbers[number_count++] = value_as_number(v);
        } else if (path_count < COUNT_OF(plan.paths)) {
            String *path;
            TRY_OR(NULL, path, args_string(cx, args, i, "path"));
            TRY_OR(NULL, plan.paths[path_count], path_to_utf8(cx, path, &path_sizes[path_count]));
            path_sizes[path_count++]++;
        }
    }
    if (plan.call == CALL_close) CHECK_OR(NULL, open_files_remove(cx, double_to_int32(plan.numbers[0])));
    double wanted = source ? (double)view_byte_length(source) : plan.numbers[2];
    plan.data.len = wanted > 0 ? (size_t)MIN(wanted, (double)TRANSFER_LIMIT) : 0;

    FileJob *job;
    TRY_OR(NULL, job,
           (FileJob *)node_job_new(cx, &file_job_type, sizeof *job + path_sizes[0] + path_sizes[1] + plan.data.len));
    plan.job = job->job;
    *job = plan;
    char *place = (char *)(job + 1);
    for (size_t i = 0; i < path_count; place += path_sizes[i++])
        job->paths[i] = memcpy(place, plan.paths[i], path_sizes[i]);
    job->data.base = place;
    if (source && plan.data.len > 0) memcpy(place, view_data(source), plan.data.len);
    return &job->job;
}

/* A native's variant says whether it waits, or returns a promise. */
typedef enum { WAITS, PROMISES } Timing;

static Value run_job(Context *cx, Args args, NodeJob *job) {
    CHECK(job);
    return args_variant(args) == WAITS ? node_job_wait(cx, job) : node_job_start(cx, job);
}

static Value fs_call(Context *cx, Args args) { return run_job(cx, args, file_job_new(cx, args)); }

/* (pathOrFd, asText): a string or an ArrayBuffer. */
static Value fs_read_file(Context *cx, Args args) {
    ReadMode mode = value_is_truthy(args_get(args, 1)) ? READ_TEXT : READ_BYTES;
    if (value_is_number(args_get(args, 0)))
        return run_job(cx, args, read_file_job_new(cx, NULL, double_to_int32(value_as_number(args.values[0])), mode));
    String *path;
    TRY(path, args_string(cx, args, 0, "path"));
    return run_job(cx, args, read_file_job_new(cx, path, -1, mode));
}

static Value call_table(Context *cx, UNUSED const PropertySpec *spec) {
    Object *table = object_new(cx);
    for (int i = 0; i < CALL_COUNT; i++) object_put_named(cx, table, call_names[i], value_from_int(i));
    return value_from_object(table);
}

#define SYSTEM_CONSTANT(name)                                     \
    {                                                             \
#name, SPEC_NUMBER, ATTR_ENUMERABLE, { .number = (name) } \
    }
#define COPY_CONSTANT(name)                                             \
    {                                                                   \
#name, SPEC_NUMBER, ATTR_ENUMERABLE, { .number = UV_FS_##name } \
    }
static const PropertySpec constants[] = {
    SYSTEM_CONSTANT(F_OK),        SYSTEM_CONSTANT(R_OK),           SYSTEM_CONSTANT(W_OK),
    SYSTEM_CONSTANT(X_OK),        SYSTEM_CONSTANT(O_RDONLY),       SYSTEM_CONSTANT(O_WRONLY),
    SYSTEM_CONSTANT(O_RDWR),      SYSTEM_CONSTANT(O_CREAT),        SYSTEM_CONSTANT(O_EXCL),
    SYSTEM_CONSTANT(O_NOCTTY),    SYSTEM_CONSTANT(O_TRUNC),        SYSTEM_CONSTANT(O_APPEND),
    SYSTEM_CONSTANT(O_DIRECTORY), SYSTEM_CONSTANT(O_NOATIME),      SYSTEM_CONSTANT(O_NOFOLLOW),
    SYSTEM_CONSTANT(O_SYNC),      SYSTEM_CONSTANT(O_DSYNC),        SYSTEM_CONSTANT(O_DIRECT),
    SYSTEM_CONSTANT(O_NONBLOCK),  SYSTEM_CONSTANT(S_IFMT),         SYSTEM_CONSTANT(S_IFREG),
    SYSTEM_CONSTANT(S_IFDIR),     SYSTEM_CONSTANT(S_IFCHR),        SYSTEM_CONSTANT(S_IFBLK),
    SYSTEM_CONSTANT(S_IFIFO),     SYSTEM_CONSTANT(S_IFLNK),        SYSTEM_CONSTANT(S_IFSOCK),
    SYSTEM_CONSTANT(S_IRWXU),     SYSTEM_CONSTANT(S_IRUSR),        SYSTEM_CONSTANT(S_IWUSR),
    SYSTEM_CONSTANT(S_IXUSR),     SYSTEM_CONSTANT(S_IRWXG),        SYSTEM_CONSTANT(S_IRGRP),
    SYSTEM_CONSTANT(S_IWGRP),     SYSTEM_CONSTANT(S_IXGRP),        SYSTEM_CONSTANT(S_IRWXO),
    SYSTEM_CONSTANT(S_IROTH),     SYSTEM_CONSTANT(S_IWOTH),        SYSTEM_CONSTANT(S_IXOTH),
    COPY_CONSTANT(COPYFILE_EXCL), COPY_CONSTANT(COPYFILE_FICLONE), COPY_CONSTANT(COPYFILE_FICLONE_FORCE),
};

static Value make_constants(Context *cx, UNUSED Args args) {
    Object *table = object_new_with_prototype(cx, NULL);
    CHECK(object_put_specs(cx, table, constants, COUNT_OF(constants)));
    return value_from_object(table);
}

static const PropertySpec fs_natives[] = {
    COMPUTED_PROPERTY("Call", call_table, ATTR_ALL),
    CONSTANT("TRANSFER_LIMIT", TRANSFER_LIMIT),
    METHOD("makeConstants", 0, make_constants),
    METHOD("call", 1, fs_call, .variant = WAITS),
    METHOD("startCall", 1, fs_call, .variant = PROMISES),
    METHOD("readFile", 2, fs_read_file, .variant = WAITS),
    METHOD("startReadFile", 2, fs_read_file, .variant = PROMISES),
};
const NodeBinding fs_binding = {PROPERTIES(fs_natives), .reaches_system = true};
