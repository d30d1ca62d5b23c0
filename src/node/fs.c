/* fs.c: binding('fs'): one system call at a time, on a helper thread. lib/internal/node/fs/ composes them.
 *
 * Reads and writes use the script's own buffer, on loan. So a call takes no memory in proportion to its size, and a
 * write is one system call, which keeps it in one piece when several append to a file. */
#include "features/streams/bytes.h"
#include "node/descriptors.h"
#include "node/file_call.h"
#include "node/read_file.h"
#include "vm/heap/wrapper.h"
#include "vm/object/buffer.h"
#include "vm/value/bigint.h"

#include <limits.h>
#include <math.h>

typedef enum { SUBJECT_PATH, SUBJECT_DESCRIPTOR } Subject;

#define CALL_SPEC(name, syscall, subject) {#name, #syscall, SUBJECT_##subject},
static const struct {
    const char *name, *syscall;
    Subject subject;
} call_specs[] = {FILE_CALLS(CALL_SPEC)};

/* What a job has to do about a descriptor when it is freed, which may be before it has run or been delivered. */
typedef enum {
    DUTY_NONE,
    DUTY_RELEASE,      /* it holds `call.fd` */
    DUTY_CLOSE,        /* it was to close `call.fd`, and has not run */
    DUTY_CLOSE_RESULT, /* it has opened `call.result`, and no script knows of that yet */
} Duty;

/* Its paths follow it. */
typedef struct FileJob {
    NodeJob job;
    FileCall call;
    Duty duty;
    ArrayBuffer *lender; /* of `call.data`, or NULL; only the worker touches it */
    BufferStore *store;  /* the lender's, which has to outlast the worker if the call does */
} FileJob;

/* ---- Owned files: objects with an `fd`, which is closed when they are collected or their worker ends ---- */

static void owned_file_destroy(void *data) {
    Opening *opening = data;
    if (opening_end(*opening)) descriptor_abandon(opening->fd);
    mem_free(opening);
}

static const WrapperClass owned_file_class = {.name = "OwnedFile", .destroy = owned_file_destroy};

static Value owned_file_new(Context *cx, FileJob *job) {
    int fd = (int)job->call.result;
    Opening *opening = MEM_NEW(Opening);
    if (!opening || !opening_begin(fd, opening)) {
        mem_free(opening);
        return throw_out_of_memory(cx);
    }
    job->duty = DUTY_NONE;
    Wrapper *file = wrapper_new(cx, &owned_file_class, NULL, opening);
    if (!file) return FAIL(VALUE_EXCEPTION, owned_file_destroy(opening));
    object_put_named(cx, &file->object, "fd", value_from_int(fd));
    return value_from_object(&file->object);
}

/* ---- Results ---- */

/* A BigInt if a number would lose some of it, as with the inode numbers of some file systems. */
static Value count_to_value(Context *cx, uint64_t count) {
    if (count <= (uint64_t)MAX_SAFE_INTEGER) return value_from_int64((int64_t)count);
    return value_from_bigint(bigint_from_uint64(cx, count));
}

static Value stat_to_list(Context *cx, const uv_stat_t *s) {
    const uint64_t counts[] = {s->st_dev,  s->st_mode,    s->st_nlink, s->st_uid,  s->st_gid,
                               s->st_rdev, s->st_blksize, s->st_ino,   s->st_size, s->st_blocks};
    const uv_timespec_t times[] = {s->st_atim, s->st_mtim, s->st_ctim, s->st_birthtim};
    Array *list = array_new(cx, COUNT_OF(counts) + 2 * COUNT_OF(times));
    for (size_t i = 0; i < COUNT_OF(counts); i++) CHECK(array_push(cx, list, count_to_value(cx, counts[i])));
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        CHECK(array_push(cx, list, value_from_int64(times[i].tv_sec)));
        CHECK(array_push(cx, list, value_from_int64(times[i].tv_nsec)));
    }
    return value_from_array(list);
}

/* A string, or a Uint8Array if decoding may have lost some of the bytes. */
static Value name_to_value(Context *cx, const char *name) {
    enum { REPLACEMENT_CHARACTER = 0xFFFD };
    size_t size = strlen(name);
    String *text;
    TRY(text, string_from_utf8(cx, name, size));
    bool is_lossy = false;
    for (uint32_t i = 0; string_is_wide(text) && i < string_length(text); i++)
        is_lossy |= chars_at(string_chars(text), i) == REPLACEMENT_CHARACTER;
    return is_lossy ? bytes_from_memory(cx, (Bytes){(uint8_t *)name, size}) : value_from_string(text);
}

/* A name and a uv_dirent_type_t for each. */
static Value entries_to_list(Context *cx, uv_fs_t *request) {
    Array *list = array_new(cx, 0);
    for (uv_dirent_t entry; uv_fs_scandir_next(request, &entry) == 0;) {
        Value name;
        TRY(name, name_to_value(cx, entry.name));
        CHECK(array_push(cx, list, name));
        CHECK(array_push(cx, list, value_from_int((int32_t)entry.type)));
        CHECK(context_poll(cx));
    }
    return value_from_array(list);
}

/* ---- Jobs ---- */

static void file_job_run(NodeJob *base) {
    FileJob *job = (FileJob *)base;
    file_call_perform(&job->call);
    if (job->duty == DUTY_RELEASE) descriptor_release(job->call.fd);
    bool has_opened = (job->call.id == CALL_open || job->call.id == CALL_openOwned) && job->call.result >= 0;
    job->duty = has_opened ? DUTY_CLOSE_RESULT : DUTY_NONE;
}

static Value file_job_finish(Context *cx, NodeJob *base) {
    FileJob *job = (FileJob *)base;
    FileCall *call = &job->call;
    if (job->lender) array_buffer_end_loan(cx, job->lender);
    if (call->result < 0)
        return throw_system_error(cx, (int)call->result, call->syscall, call->paths[0], call->paths[1]);
    switch (call->id) {
    case CALL_fstat:
    case CALL_lstat:
    case CALL_stat: return stat_to_list(cx, &call->request.statbuf);
    case CALL_mkdtemp: return name_to_value(cx, call->request.path);
    case CALL_readlink:
    case CALL_realpath: return name_to_value(cx, call->request.ptr);
    case CALL_scandir: return entries_to_list(cx, &call->request);
    case CALL_open:
        CHECK(open_files_add(cx, (int)call->result));
        job->duty = DUTY_NONE;
        return value_from_int64(call->result);
    case CALL_openOwned: return owned_file_new(cx, job);
    case CALL_plainSize:
    case CALL_read:
    case CALL_readWhole:
    case CALL_write: return value_from_int64(call->result);
    default: return VALUE_UNDEFINED;
    }
}

static void file_job_clean(NodeJob *base) {
    FileJob *job = (FileJob *)base;
    switch (job->duty) {
    case DUTY_NONE: break;
    case DUTY_RELEASE: descriptor_release(job->call.fd); break;
    case DUTY_CLOSE: descriptor_abandon(job->call.fd); break;
    case DUTY_CLOSE_RESULT: descriptor_abandon((int)job->call.result); break;
    }
    if (job->store) buffer_store_release(job->store);
    uv_fs_req_cleanup(&job->call.request);
}

static const NodeJobType file_job_type = {.run = file_job_run, .finish = file_job_finish, .clean = file_job_clean};

/* ---- Arguments: the call; its descriptor or its paths; its numbers; and last, any bytes to read or write ---- */

/* From a string or a Uint8Array, in memory from bytes_new(). */
static const char *args_path(Context *cx, Args args, uint32_t index) {
    size_t size;
    if (!value_is_view(args.values[index])) {
        String *path;
        TRY_OR(NULL, path, args_string(cx, args, index, "path"));
        return path_to_utf8(cx, path, &size);
    }
    const BufferView *view = value_as_view(args.values[index]);
    uint8_t *path;
    size = view_byte_length(view);
    TRY_OR(NULL, path, bytes_new(cx, size + 1));
    return bytes_move(cx, path, view_data(view), size) ? (const char *)path : NULL;
}

static bool moves_data(FileCallId id) { return id == CALL_read || id == CALL_readWhole || id == CALL_write; }

/* `count` leaves out the bytes. The paths are still on the heap. */
static bool read_arguments(Context *cx, Args args, uint32_t count, FileCall *call) {
    size_t path_count = 0, number_count = 0;
    for (uint32_t i = call_specs[call->id].subject == SUBJECT_DESCRIPTOR ? 2 : 1; i < count; i++) {
        Value v = args.values[i];
        if (!value_is_number(v) && !value_is_bigint(v)) {
            if (path_count < COUNT_OF(call->paths)) TRY_OR(false, call->paths[path_count++], args_path(cx, args, i));
        } else if (number_count < COUNT_OF(call->numbers)) {
            bool is_safe = value_is_number(v) && fabs(value_as_number(v)) <= MAX_SAFE_INTEGER;
            call->numbers[number_count++] = value_is_bigint(v) ? (int64_t)bigint_to_uint64(value_as_bigint(v))
                                            : is_safe          ? (int64_t)value_as_number(v)
                                                               : -1;
        }
    }
    /* The kernel would say the same. Saying it here keeps a job small. */
    for (size_t i = 0; i < path_count; i++) {
        if (strlen(call->paths[i]) >= PATH_MAX)
            return FAIL(false, throw_system_error(cx, UV_ENAMETOOLONG, call->syscall, call->paths[0], call->paths[1]));
    }
    return true;
}

static FileJob *file_job_new(Context *cx, const FileCall *call) {
    size_t sizes[COUNT_OF(call->paths)];
    for (size_t i = 0; i < COUNT_OF(sizes); i++) sizes[i] = call->paths[i] ? strlen(call->paths[i]) + 1 : 0;
    FileJob *job;
    TRY_OR(NULL, job, (FileJob *)node_job_new(cx, &file_job_type, sizeof *job + sizes[0] + sizes[1]));
    job->call = *call;
    char *place = (char *)(job + 1);
    for (size_t i = 0; i < COUNT_OF(sizes) && call->paths[i]; place += sizes[i++])
        job->call.paths[i] = memcpy(place, call->paths[i], sizes[i]);
    return job;
}

/* Takes a descriptor, or an owned file, away from the script. */
static FileJob *close_job_new(Context *cx, FileCall *call, Value file) {
    const Wrapper *owned = value_as_wrapper(file, &owned_file_class);
    if (owned) {
        const Opening *opening = owned->data;
        /* If it was closed by its number, that may be another file's by now. */
        if (!opening_end(*opening)) return FAIL(NULL, throw_system_error(cx, UV_EBADF, call->syscall, NULL, NULL));
        call->fd = opening->fd;
    } else {
        CHECK_OR(NULL, open_files_remove(cx, call->fd));
        opening_end_by_number(call->fd);
    }
    FileJob *job = file_job_new(cx, call);
    if (!job) return FAIL(NULL, descriptor_abandon(call->fd));
    job->duty = DUTY_CLOSE;
    return job;
}

static FileJob *descriptor_job_new(Context *cx, FileCall *call, Value file) {
    call->fd = value_is_number(file) ? double_to_int32(value_as_number(file)) : -1;
    if (call->id == CALL_close) return close_job_new(cx, call, file);
    if (!descriptor_hold(call->fd)) return FAIL(NULL, throw_out_of_memory(cx));
    FileJob *job = file_job_new(cx, call);
    if (!job) return FAIL(NULL, descriptor_release(call->fd));
    job->duty = DUTY_RELEASE;
    return job;
}

static void borrow_data(FileJob *job, const BufferView *view) {
    size_t size = view_byte_length(view);
    if (size == 0) return;
    job->lender = view->buffer;
    job->store = array_buffer_lend(view->buffer);
    job->call.data = (uv_buf_t){.base = (char *)view_data(view), .len = MIN(size, TRANSFER_LIMIT)};
}

/* A native's variant says whether it waits, or returns a promise. */
typedef enum { WAITS, PROMISES } Timing;

static Value fs_call(Context *cx, Args args) {
    FileCall call = {.id = (FileCallId)value_as_int(args_get(args, 0))};
    ASSERT(call.id < CALL_COUNT && args.count >= 2);
    call.syscall = call_specs[call.id].syscall;
    bool has_data = moves_data(call.id);
    Value data = args.values[args.count - 1], promise;
    if (has_data && !value_is_view(data)) return throw_invalid_type(cx, "buffer", "Uint8Array", data);
    CHECK(read_arguments(cx, args, args.count - has_data, &call));
    bool has_path = call_specs[call.id].subject == SUBJECT_PATH;
    if (has_path && !call.paths[0]) return throw_invalid_type(cx, "path", "string", args.values[1]);

    FileJob *job;
    TRY(job, has_path ? file_job_new(cx, &call) : descriptor_job_new(cx, &call, args.values[1]));
    if (has_data) borrow_data(job, value_as_view(data));
    if (args_variant(args) == WAITS) return node_job_wait(cx, &job->job);
    TRY(promise, node_job_start(cx, &job->job));
    /* The promise lives until the job is delivered, and so must the lender. */
    if (has_data) object_put_named(cx, value_as_object(promise), "data", data);
    return promise;
}

/* textOf(bytes): decodes UTF-8, for a worker that has no other need of node:buffer. */
static Value fs_text_of(Context *cx, Args args) {
    if (!value_is_view(args_get(args, 0))) return throw_invalid_type(cx, "bytes", "Uint8Array", args_get(args, 0));
    const BufferView *bytes = value_as_view(args.values[0]);
    size_t size = view_byte_length(bytes);
    return result_from_string(string_from_utf8(cx, size == 0 ? "" : (const char *)view_data(bytes), size));
}

static Value call_table(Context *cx, UNUSED const PropertySpec *spec) {
    Object *table = object_new(cx);
    for (int i = 0; i < CALL_COUNT; i++) object_put_named(cx, table, call_specs[i].name, value_from_int(i));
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
    METHOD("makeConstants", 0, make_constants),
    METHOD("call", 1, fs_call, .variant = WAITS),
    METHOD("startCall", 1, fs_call, .variant = PROMISES),
    METHOD("textOf", 1, fs_text_of),
};

const Feature fs_feature = {
    .name = "fs",
    MODULES(LIBRARY_MODULE("fs"), LIBRARY_MODULE("fs/promises")),
    .state_size = sizeof(OpenFiles),
    .close = open_files_close,
    BINDINGS(BINDING("fs", fs_natives)),
};

static Value refuse_call(Context *cx, UNUSED Args args) {
    return throw_coded_error(cx, "ERR_ACCESS_DENIED", "A sandboxed worker cannot use fs");
}

static const PropertySpec confined_natives[] = {
    COMPUTED_PROPERTY("Call", call_table, ATTR_ALL),
    METHOD("makeConstants", 0, make_constants),
    METHOD("call", 1, refuse_call),
    METHOD("startCall", 1, refuse_call),
    METHOD("textOf", 1, refuse_call),
};

const Feature confined_fs_feature = {
    .name = "fs",
    .is_safe = true,
    MODULES(LIBRARY_MODULE("fs"), LIBRARY_MODULE("fs/promises")),
    BINDINGS(BINDING("fs", confined_natives)),
};
