/* code_memory.c: the region of executable memory, and which parts of it are taken.
 *
 * The region is divided into granules of CODE_ALIGNMENT bytes, with a bit for each, so freeing never allocates. A page
 * with no piece in it is given back to the system.
 *
 * A shared mapping stays shared across fork(), where one process could then replace code that the other runs:
 *  - If the fork leaves threads behind, the child may use nothing made before it (base/fork.h), and starts a new
 * region.
 *  - Otherwise the parent copies the file just before, and the child maps the copy in the same place.
 *  - If there is no room for that copy, neither process writes to the region again. */
#include "machine/code_memory.h"

#include "base/fault.h"
#include "base/fork.h"
#include "base/thread.h"
#include "base/vec.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/membarrier.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __x86_64__
#define REGION_SIZE (256 * MIB)
#define NEIGHBOURHOOD (1024 * MIB) /* how far from the binary the region may start, so that calls reach */
#else
#define REGION_SIZE (64 * MIB)
#define NEIGHBOURHOOD (96 * MIB)
#endif
enum { PLACES_TO_TRY = 8, WORD_BITS = 64 };

typedef enum { REGION_UNTRIED, REGION_OPEN, REGION_CLOSED /* takes no new code */ } RegionState;

/* A host may close every descriptor and get the same number for a file of its own, which we must not write to. */
typedef struct OwnFile {
    int fd;
    dev_t device;
    ino_t inode;
    size_t origin; /* where the region starts in it */
} OwnFile;

/* Under `lock`, but `start` and `size` may be read by whoever has seen `state` open. */
typedef struct Region {
    _Atomic RegionState state;
    uint8_t *start;
    size_t size;
    OwnFile file;
    VEC(uint64_t) taken; /* granules beyond it are free */
    size_t first_free;   /* no granule before it is free */
    size_t ever_used;    /* no granule from here on has held code */
    unsigned epoch;
} Region;

static Mutex lock;
static Region region;
static OwnFile copy_for_child; /* only during fork(), under `lock` */
static atomic_size_t bytes_in_use;
static atomic_bool has_perf_map;

/* ---- The file ---- */

static bool file_is_intact(const OwnFile *file) {
    struct stat status;
    return file->fd >= 0 && fstat(file->fd, &status) == 0 && status.st_dev == file->device &&
           status.st_ino == file->inode;
}

static void file_close(OwnFile *file) {
    if (file_is_intact(file)) close(file->fd);
    file->fd = -1;
}

/* To write beyond `ulimit -f` would raise SIGXFSZ. */
static size_t file_size_limit(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? (size_t)limit.rlim_cur : 0;
}

/* Its `fd` is -1 on failure. */
static OwnFile file_create(size_t size) {
    int fd = size <= file_size_limit() ? memfd_create("mayfly-code", MFD_CLOEXEC) : -1;
    if (fd >= 0 && fd <= STDERR_FILENO) { /* the host has closed a standard stream, and may yet print to it */
        int low = fd;
        fd = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(low);
    }
    struct stat status;
    if (fd >= 0 && ftruncate(fd, (off_t)size) == 0 && fstat(fd, &status) == 0)
        return (OwnFile){fd, status.st_dev, status.st_ino, 0};
    if (fd >= 0) close(fd);
    return (OwnFile){.fd = -1};
}

static bool file_write(const OwnFile *file, size_t offset, const uint8_t *bytes, size_t size) {
    if (offset + size > file_size_limit() || !file_is_intact(file)) return false;
    for (size_t done = 0; done < size;) {
        ssize_t written = pwrite(file->fd, bytes + done, size - done, (off_t)(file->origin + offset + done));
        if (written > 0) done += (size_t)written;
        if (written == 0 || (written < 0 && errno != EINTR)) return false;
    }
    return true;
}

static uint8_t *file_map(const OwnFile *file, uintptr_t address, size_t size, int flags) {
    void *start = mmap((void *)address, size, PROT_READ | PROT_EXEC, MAP_SHARED | flags, file->fd, 0);
    return start == MAP_FAILED ? NULL : start;
}

/* ---- Granules ---- */

static size_t granules_for(size_t size) { return align_up(size, CODE_ALIGNMENT) / CODE_ALIGNMENT; }

/* The first granule in [from, end) that is taken, or that is free; or else `end`. */
static size_t find_granule(size_t from, size_t end, bool is_taken) {
    for (size_t at = from; at < end; at = (at / WORD_BITS + 1) * WORD_BITS) {
        if (at / WORD_BITS >= region.taken.count) return is_taken ? end : at;
        uint64_t word = region.taken.items[at / WORD_BITS];
        uint64_t matches = (is_taken ? word : ~word) >> (at % WORD_BITS);
        if (matches != 0) return MIN(end, at + (size_t)__builtin_ctzll(matches));
    }
    return end;
}

static void flip_granules(size_t first, size_t count) {
    for (size_t at = first; at < first + count; at++)
        region.taken.items[at / WORD_BITS] ^= (uint64_t)1 << (at % WORD_BITS);
}

/* The first fit, or NULL. */
static const uint8_t *take_granules(size_t count) {
    size_t total = region.size / CODE_ALIGNMENT;
    size_t first = region.first_free = find_granule(region.first_free, total, false);
    for (;;) {
        if (count > total - first) return NULL;
        size_t obstacle = find_granule(first, first + count, true);
        if (obstacle == first + count) break;
        first = find_granule(obstacle, total, false);
    }
    while (region.taken.count * WORD_BITS < first + count)
        if (!VEC_PUSH(&region.taken, 0)) return NULL;
    flip_granules(first, count);
    return region.start + first * CODE_ALIGNMENT;
}

static void release_granules(size_t first, size_t count) {
    flip_granules(first, count);
    region.first_free = MIN(region.first_free, first);

    size_t per_page = vmem_page_size() / CODE_ALIGNMENT;
    size_t from = first / per_page * per_page, to = align_up(first + count, per_page);
    if (find_granule(from, first, true) < first) from += per_page;
    if (find_granule(first + count, to, true) < to) to -= per_page;
    if (from < to && file_is_intact(&region.file)) /* if it fails, the pages only stay */
        (void)!fallocate(region.file.fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)(from * CODE_ALIGNMENT),
                         (off_t)((to - from) * CODE_ALIGNMENT));
}

/* ---- fork() ---- */

/* Pieces only: to read a hole through the mapping would fill it. */
static bool copy_pieces(const OwnFile *copy) {
    size_t end = region.ever_used;
    for (size_t from = find_granule(0, end, true); from < end;) {
        size_t to = find_granule(from, end, false), offset = from * CODE_ALIGNMENT;
        if (!file_write(copy, offset, region.start + offset, (to - from) * CODE_ALIGNMENT)) return false;
        from = find_granule(to, end, true);
    }
    return true;
}

static void before_fork(void) {
    mutex_lock(&lock);
    copy_for_child.fd = -1;
    if (region.state != REGION_OPEN || fork_would_begin_epoch()) return;
    copy_for_child = file_create(region.size);
    if (copy_for_child.fd >= 0 && copy_pieces(&copy_for_child)) return;
    file_close(&copy_for_child);
    region.state = REGION_CLOSED;
}

static void after_fork_in_parent(void) {
    file_close(&copy_for_child);
    mutex_unlock(&lock);
}

/* This runs after base/fork.c's handler, which was registered first. */
static void after_fork_in_child(void) {
    if (region.start) file_close(&region.file);
    if (region.epoch != fork_epoch()) {
        file_close(&copy_for_child);
        VEC_FREE(&region.taken);
        region = (Region){0}; /* the old mapping stays, as this thread may have been called from it */
        bytes_in_use = 0;
    } else if (copy_for_child.fd >= 0) {
        region.file = copy_for_child;
        if (!file_map(&region.file, (uintptr_t)region.start, region.size, MAP_FIXED))
            PANIC("could not map code again after fork()");
    } else if (region.state == REGION_OPEN) {
        region.state = REGION_CLOSED;
    }
    mutex_unlock(&lock);
}

static void watch_for_fork(void) {
    if (pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) != 0) region.state = REGION_CLOSED;
}

/* ---- The region ---- */

/* At a random place below the binary, since its heap grows above it. */
static uint8_t *map_near_binary(void) {
    uintptr_t binary = (uintptr_t)map_near_binary & ~(uintptr_t)(vmem_page_size() - 1);
    uint32_t random[PLACES_TO_TRY];
    if (binary <= NEIGHBOURHOOD || getrandom(random, sizeof random, GRND_NONBLOCK) != sizeof random) return NULL;
    size_t places = (NEIGHBOURHOOD - region.size) / vmem_page_size();
    for (int i = 0; i < PLACES_TO_TRY; i++) {
        uintptr_t address = binary - NEIGHBOURHOOD + random[i] % places * vmem_page_size();
        uint8_t *start = file_map(&region.file, address, region.size, MAP_FIXED_NOREPLACE);
        if (start || errno != EEXIST) return start;
    }
    return NULL;
}

/* `perf` reads its map only for anonymous memory. That is never writable either, but is filled through /proc. */
static void make_anonymous(void) {
    int fd = open("/proc/self/mem", O_RDWR | O_CLOEXEC);
    if (fd < 0) return;
    struct stat status;
    OwnFile memory = {fd, 0, 0, (uintptr_t)region.start};
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
    bool is_mapped =
        fstat(fd, &status) == 0 && mmap(region.start, region.size, PROT_READ | PROT_EXEC, flags, -1, 0) != MAP_FAILED;
    if (is_mapped && pwrite(fd, "", 1, (off_t)memory.origin) == 1) {
        memory.device = status.st_dev;
        memory.inode = status.st_ino;
        file_close(&region.file);
        region.file = memory;
        return;
    }
    close(fd);
    region.start = file_map(&region.file, (uintptr_t)region.start, region.size, MAP_FIXED);
}

static RegionState open_region(void) {
    if (fault_strikes(FAULT_MMAP)) return REGION_UNTRIED;
    region.epoch = fork_epoch();
    region.size = MIN(REGION_SIZE, file_size_limit() & ~(vmem_page_size() - 1));
    region.file = file_create(region.size);
    if (region.file.fd >= 0) region.start = map_near_binary();
    if (region.file.fd >= 0 && !region.start) region.start = file_map(&region.file, 0, region.size, 0);
    if (region.start && has_perf_map) make_anonymous();
    if (region.start) return REGION_OPEN;
    bool may_pass = errno == EMFILE || errno == ENFILE || errno == ENOMEM;
    file_close(&region.file);
    return may_pass ? REGION_UNTRIED : REGION_CLOSED;
}

bool code_memory_is_available(void) {
    if (region.state != REGION_UNTRIED) return region.state == REGION_OPEN;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_fork); /* not under `lock`, which fork() takes inside the C library's own */
    mutex_lock(&lock);
    if (region.state == REGION_UNTRIED) region.state = open_region();
    mutex_unlock(&lock);
    return region.state == REGION_OPEN;
}

bool code_memory_is_near(const void *target, size_t reach) {
    uintptr_t start = (uintptr_t)region.start, address = (uintptr_t)target;
    return MAX(address, start + region.size) - MIN(address, start) < reach;
}

/* ---- Pieces ---- */

static bool budget_take(CodeBudget *budget, size_t size) {
    if (!budget) return true;
    size_t used = budget->used;
    do {
        if (used + size > budget->limit) return false;
    } while (!atomic_compare_exchange_weak(&budget->used, &used, used + size));
    return true;
}

bool code_memory_allocate(CodePiece *piece, size_t size, CodeBudget *budget) {
    ASSERT(size > 0);
    *piece = (CodePiece){0};
    size_t rounded = align_up(size, CODE_ALIGNMENT);
    if (size > REGION_SIZE || !code_memory_is_available() || !budget_take(budget, rounded)) return false;
    mutex_lock(&lock);
    const uint8_t *start = take_granules(granules_for(size));
    mutex_unlock(&lock);
    if (!start) {
        if (budget) budget->used -= rounded;
        return false;
    }
    bytes_in_use += rounded;
    *piece = (CodePiece){start, (uint32_t)size, fork_epoch(), budget};
    return true;
}

/* Has every running thread of the process drop the instructions that it has fetched. */
static bool synchronise_cores(void) {
    if (syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0) == 0) return true;
    return syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0) == 0 &&
           syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0) == 0;
}

#ifdef __aarch64__
/* qemu-user 7 ignores cache maintenance, and goes on running its old translation until the pages are mapped anew. It
 * gives itself away by accepting advice that does not exist. */
static bool refresh_emulator(const CodePiece *piece) {
    size_t offset = (size_t)(piece->start - region.start) & ~(vmem_page_size() - 1);
    uint8_t *page = region.start + offset;
    size_t size = (size_t)(piece->start - page) + piece->size;
    if (madvise(page, size, -1) != 0) return true;
    return mmap(page, size, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_FIXED, region.file.fd, (off_t)offset) == page;
}
#endif

static bool make_visible(const CodePiece *piece, bool replaces_code) {
#ifdef __x86_64__
    /* Instruction fetch is coherent with stores here, so this is a precaution, and only where code has run before.
     * Registering for it takes milliseconds, which a short program is thus spared. */
    (void)piece;
    if (replaces_code) synchronise_cores();
    return true;
#else
    if (replaces_code && !refresh_emulator(piece)) return false;
    __builtin___clear_cache((char *)piece->start, (char *)piece->start + piece->size);
    return synchronise_cores();
#endif
}

static void add_to_perf_map(const CodePiece *piece, const char *name) {
    char path[40], line[256];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
    if (fd < 0) return;
    int length = snprintf(line, sizeof line, "%lx %x %.200s", (unsigned long)piece->start, piece->size, name);
    for (int i = 0; i < length; i++)
        if ((unsigned char)line[i] < ' ') line[i] = ' '; /* a script may have chosen the name */
    line[length++] = '\n';
    struct stat status;
    bool is_ours = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid();
    if (is_ours) (void)!write(fd, line, (size_t)length);
    close(fd);
}

bool code_memory_write(CodePiece *piece, const void *bytes, const char *name) {
    mutex_lock(&lock);
    bool is_open = region.state == REGION_OPEN && piece->epoch == region.epoch;
    size_t offset = is_open ? (size_t)(piece->start - region.start) : 0;
    bool replaces_code = offset < region.ever_used * CODE_ALIGNMENT;
    bool is_written = is_open && file_write(&region.file, offset, bytes, piece->size);
    if (is_written) region.ever_used = MAX(region.ever_used, granules_for(offset + piece->size));
    mutex_unlock(&lock);
    if (!is_written || !make_visible(piece, replaces_code)) {
        code_memory_free(piece);
        return false;
    }
    if (name && has_perf_map) add_to_perf_map(piece, name);
    return true;
}

void code_memory_free(CodePiece *piece) {
    if (!piece->start) return;
    size_t rounded = align_up(piece->size, CODE_ALIGNMENT);
    if (piece->budget) piece->budget->used -= rounded;
    if (piece->epoch == fork_epoch()) {
        bytes_in_use -= rounded;
        mutex_lock(&lock);
        if (region.state == REGION_OPEN)
            release_granules((size_t)(piece->start - region.start) / CODE_ALIGNMENT, granules_for(rounded));
        mutex_unlock(&lock);
    }
    *piece = (CodePiece){0};
}

size_t code_memory_bytes_in_use(void) { return bytes_in_use; }
void code_memory_enable_perf_map(void) { has_perf_map = true; }
bool code_memory_has_perf_map(void) { return has_perf_map; }
