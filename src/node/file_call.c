/* file_call.c: making the system calls behind node:fs. */
#include "node/file_call.h"

#include <sys/stat.h>
#include <unistd.h>

/* libuv takes a time as a double and cuts it short, which turns .123 s into .122999 s. */
static int set_times(const FileCall *call, int fd) {
    const int64_t *n = call->numbers;
    const struct timespec times[] = {{.tv_sec = n[0], .tv_nsec = n[1]}, {.tv_sec = n[2], .tv_nsec = n[3]}};
    int result = call->id == CALL_futime
                     ? futimens(fd, times)
                     : utimensat(AT_FDCWD, call->paths[0], times, call->id == CALL_lutime ? AT_SYMLINK_NOFOLLOW : 0);
    return result == 0 ? 0 : uv_translate_sys_error(errno);
}

static int64_t plain_size(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
}

static int64_t read_all(int fd, uv_buf_t data) {
    for (size_t done = 0;;) {
        char beyond;
        bool is_full = done == data.len;
        ssize_t count = is_full ? read(fd, &beyond, 1) : read(fd, data.base + done, data.len - done);
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) return uv_translate_sys_error(errno);
        if (count == 0) return (int64_t)done;
        if (is_full) return UV_EFBIG;
        done += (size_t)count;
    }
}

static int64_t read_whole(FileCall *call) {
    int fd = uv_fs_open(NULL, &call->request, call->paths[0], O_RDONLY, 0, NULL);
    if (fd < 0) return fd;
    call->syscall = "read";
    int64_t result = read_all(fd, call->data);
    close(fd);
    return result;
}

static int64_t perform(FileCall *call) {
    uv_fs_t *r = &call->request;
    const char *path = call->paths[0], *other = call->paths[1];
    int fd = call->fd, first = (int)call->numbers[0], second = (int)call->numbers[1];
    int64_t position = call->numbers[0];
    switch (call->id) {
    case CALL_access: return uv_fs_access(NULL, r, path, first, NULL);
    case CALL_chmod: return uv_fs_chmod(NULL, r, path, first, NULL);
    case CALL_close: return uv_fs_close(NULL, r, fd, NULL);
    case CALL_copyfile: return uv_fs_copyfile(NULL, r, path, other, first, NULL);
    case CALL_fchmod: return uv_fs_fchmod(NULL, r, fd, first, NULL);
    case CALL_fdatasync: return uv_fs_fdatasync(NULL, r, fd, NULL);
    case CALL_fstat: return uv_fs_fstat(NULL, r, fd, NULL);
    case CALL_fsync: return uv_fs_fsync(NULL, r, fd, NULL);
    case CALL_ftruncate: return uv_fs_ftruncate(NULL, r, fd, position, NULL);
    case CALL_link: return uv_fs_link(NULL, r, path, other, NULL);
    case CALL_lstat: return uv_fs_lstat(NULL, r, path, NULL);
    case CALL_mkdir: return uv_fs_mkdir(NULL, r, path, first, NULL);
    case CALL_mkdtemp: return uv_fs_mkdtemp(NULL, r, path, NULL);
    case CALL_open:
    case CALL_openOwned: return uv_fs_open(NULL, r, path, first, second, NULL);
    case CALL_plainSize: return plain_size(path);
    case CALL_read: return uv_fs_read(NULL, r, fd, &call->data, 1, position, NULL);
    case CALL_readWhole: return read_whole(call);
    case CALL_readlink: return uv_fs_readlink(NULL, r, path, NULL);
    case CALL_realpath: return uv_fs_realpath(NULL, r, path, NULL);
    case CALL_rename: return uv_fs_rename(NULL, r, path, other, NULL);
    case CALL_rmdir: return uv_fs_rmdir(NULL, r, path, NULL);
    case CALL_scandir: return uv_fs_scandir(NULL, r, path, 0, NULL);
    case CALL_stat: return uv_fs_stat(NULL, r, path, NULL);
    case CALL_symlink: return uv_fs_symlink(NULL, r, path, other, 0, NULL);
    case CALL_unlink: return uv_fs_unlink(NULL, r, path, NULL);
    case CALL_futime:
    case CALL_lutime:
    case CALL_utime: return set_times(call, fd);
    case CALL_chown: return uv_fs_chown(NULL, r, path, (uv_uid_t)call->numbers[0], (uv_gid_t)call->numbers[1], NULL);
    case CALL_fchown: return uv_fs_fchown(NULL, r, fd, (uv_uid_t)call->numbers[0], (uv_gid_t)call->numbers[1], NULL);
    case CALL_lchown: return uv_fs_lchown(NULL, r, path, (uv_uid_t)call->numbers[0], (uv_gid_t)call->numbers[1], NULL);
    case CALL_write: return uv_fs_write(NULL, r, fd, &call->data, 1, position, NULL);
    case CALL_COUNT: break;
    }
    UNREACHABLE();
}

void file_call_perform(FileCall *call) { call->result = perform(call); }
