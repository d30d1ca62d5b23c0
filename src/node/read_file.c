/* read_file.c: reading a module's text in one job. It reads no more than the worker's cap could hold. */
#include "node/read_file.h"

#include "vm/object/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <uv.h>

typedef struct ReadJob {
    NodeJob job;
    ReadMode mode;
    int fd, error;
    const char *syscall;
    size_t limit;
    FileStamp stamp, *stamp_out; /* the second is on the worker's stack, or NULL */
    VEC(char) bytes;
    bool has_path, is_confined;
    char path[];
} ReadJob;

static int read_to_end(ReadJob *read, int fd) {
    enum { STEP = 64 * 1024 };
    uv_fs_t request;
    read->stamp = file_stamp_of_descriptor(fd);
    size_t expected = read->stamp.size;
    if (expected > read->limit) return UV_EFBIG;
    for (size_t room = expected ? expected + 1 : STEP;; room = read->bytes.count == read->bytes.capacity ? STEP : 1) {
        if (!VEC_RESERVE(&read->bytes, room)) return UV_ENOMEM;
        uv_buf_t buffer = {.base = read->bytes.items + read->bytes.count,
                           .len = MIN(read->bytes.capacity - read->bytes.count, 1024 * MIB)};
        int count = uv_fs_read(NULL, &request, fd, &buffer, 1, -1, NULL);
        if (count <= 0) return count;
        read->bytes.count += count;
        if (read->bytes.count > read->limit) return UV_EFBIG;
    }
}

/* The path was real, and in the tenant's view, a moment ago. Whoever writes to its folder may have put a link or a pipe
 * there since. */
static int open_without_links(const char *path) {
    struct open_how how = {.flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK, .resolve = RESOLVE_NO_SYMLINKS};
    int fd = (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
    bool is_unsupported = fd < 0 && (errno == ENOSYS || errno == EPERM);
    if (is_unsupported) fd = open(path, (int)how.flags | O_NOFOLLOW);
    return fd < 0 ? -errno : fd;
}

static void run_read(NodeJob *job) {
    ReadJob *read = (ReadJob *)job;
    uv_fs_t request;
    int fd = !read->has_path     ? read->fd
             : read->is_confined ? open_without_links(read->path)
                                 : uv_fs_open(NULL, &request, read->path, UV_FS_O_RDONLY, 0, NULL);
    bool is_open = !read->has_path || fd >= 0;
    read->syscall = is_open ? "read" : "open";
    if (!is_open && (fd == UV_ENOENT || fd == UV_ENOTDIR)) read->stamp.state = STAMP_MISSING;
    read->error = is_open ? read_to_end(read, fd) : fd;
    /* libuv's is a raw system call, so TSan would take the number's next owner for a race. */
    if (read->has_path && is_open) close(fd);
}

Value bytes_to_array_buffer(Context *cx, const void *bytes, size_t size) {
    ArrayBuffer *buffer;
    TRY(buffer, array_buffer_new(cx, size));
    if (size != 0) CHECK(bytes_move(cx, buffer->data, bytes, size));
    return value_from_object(&buffer->object);
}

/* With a byte-order mark, or else starting with a character of ASCII, as all source text and JSON do. */
static bool is_utf16(const char *bytes, size_t size) {
    if (size < 2) return false;
    return memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0 ||
           (size >= 4 && ((!bytes[0] && !bytes[2]) || (!bytes[1] && !bytes[3])));
}

static Value refuse_utf16(Context *cx, const ReadJob *read) {
    Value name;
    TRY(name, value_from_utf8(cx, read->has_path ? read->path : "The input"));
    return throw_coded(cx, INTRINSIC_SYNTAX_ERROR_PROTOTYPE, "ERR_ENCODING_INVALID_ENCODED_DATA",
                       "%S is in UTF-16. Save it as UTF-8.", value_as_string(name));
}

static Value finish_read(Context *cx, NodeJob *job) {
    static const char BYTE_ORDER_MARK[3] = {'\xEF', '\xBB', '\xBF'};
    ReadJob *read = (ReadJob *)job;
    if (read->stamp_out) *read->stamp_out = read->stamp;
    if (read->mode == READ_SOURCE_IF_THERE &&
        (read->error == UV_ENOENT || read->error == UV_ENOTDIR || read->error == UV_EISDIR || read->error == UV_EACCES))
        return VALUE_UNDEFINED;
    if (read->error == UV_EFBIG && read->limit == cx->heap.cap) return throw_out_of_memory(cx);
    if (read->error)
        return throw_system_error(cx, read->error, read->syscall, read->has_path ? read->path : NULL, NULL);
    const char *bytes = read->bytes.items;
    size_t size = read->bytes.count;
    if (is_utf16(bytes, size)) return refuse_utf16(cx, read);
    size_t skipped = size >= sizeof BYTE_ORDER_MARK && memcmp(bytes, BYTE_ORDER_MARK, sizeof BYTE_ORDER_MARK) == 0
                         ? sizeof BYTE_ORDER_MARK
                         : 0;
    return result_from_string(string_from_utf8(cx, bytes + skipped, size - skipped));
}

static void clean_read(NodeJob *job) { VEC_FREE(&((ReadJob *)job)->bytes); }

char *path_to_utf8(Context *cx, String *path, size_t *size) {
    char *text;
    TRY_OR(NULL, text, string_to_utf8(cx, path, size));
    return strlen(text) == *size
               ? text
               : FAIL(NULL,
                      throw_coded_type_error(
                          cx, "ERR_INVALID_ARG_VALUE",
                          "The argument 'path' must be a string, Uint8Array, or URL without null bytes. Received %Q",
                          value_from_string(path)));
}

Value read_file(Context *cx, String *path, int fd, ReadMode mode, FileStamp *stamp) {
    static const NodeJobType type = {.run = run_read, .finish = finish_read, .clean = clean_read};
    const char *text = "";
    size_t size = 0, cap = cx->heap.cap;
    ReadJob *read;
    if (path) TRY(text, path_to_utf8(cx, path, &size));
    TRY(read, (ReadJob *)node_job_new(cx, &type, sizeof *read + size + 1));
    read->mode = mode;
    read->fd = fd;
    read->stamp_out = stamp;
    read->limit = cap && cap < INT32_MAX ? cap : INT32_MAX;
    read->has_path = path != NULL;
    read->is_confined = node_worker(cx)->files != NULL;
    memcpy(read->path, text, size);
    return node_job_wait(cx, &read->job);
}
