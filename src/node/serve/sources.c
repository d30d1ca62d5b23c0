/* sources.c: see sources.h. */
#include "node/serve/sources.h"

#include "base/chars.h"
#include "base/clock.h"
#include "base/memory.h"

#include <string.h>
#include <sys/stat.h>

#define SETTLING_TIME (100 * NS_PER_MS)

typedef struct SourceFile {
    struct SourceFile *older;
    uint64_t version;
    uint32_t path_hash;
    char path[];
} SourceFile;

Sources *sources_new(void) { return sources_retain(MEM_NEW(Sources)); }

Sources *sources_retain(Sources *sources) {
    if (sources) sources->references++;
    return sources;
}

void sources_release(Sources *sources) {
    if (!sources || --sources->references != 0) return;
    for (SourceFile *file = sources->newest, *older; file; file = older) {
        older = file->older;
        mem_free(file);
    }
    mem_free(sources);
}

typedef struct Sighting {
    uint64_t version; /* a hash; 0 if there is no such file */
    uint64_t age;     /* of its last change; a time in the future counts as long ago */
} Sighting;

static uint64_t to_nanoseconds(struct timespec time) {
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15u;
    return hash ^ hash >> 32;
}

static Sighting look_at(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) return (Sighting){.age = UINT64_MAX};
    uint64_t identity = mix(mix(1, status.st_dev), status.st_ino);
    if (S_ISDIR(status.st_mode)) return (Sighting){.version = identity, .age = UINT64_MAX};
    /* No program can set a change time back. But a new link moves it, and tenants may share files through links. */
    uint64_t changed_at = to_nanoseconds(status.st_nlink > 1 ? status.st_mtim : status.st_ctim);
    return (Sighting){.version = mix(mix(identity, (uint64_t)status.st_size), changed_at),
                      .age = clock_wall() - changed_at};
}

SourceNote sources_add(Sources *sources, const char *path, bool insists) {
    uint32_t path_hash = chars_hash(chars_from_ascii(path));
    for (const SourceFile *file = sources->newest; file; file = file->older) {
        if (file->path_hash == path_hash && strcmp(file->path, path) == 0) return SOURCE_NOTED;
    }
    Sighting sighting = look_at(path);
    if (sighting.age < SOURCE_TICK_MS * NS_PER_MS && !insists) return SOURCE_TOO_FRESH;
    size_t size = strlen(path) + 1;
    SourceFile *file = mem_alloc(sizeof *file + size);
    if (!file) return SOURCE_NO_MEMORY;
    *file = (SourceFile){.older = sources->newest, .version = sighting.version, .path_hash = path_hash};
    memcpy(file->path, path, size);
    while (!atomic_compare_exchange_weak(&sources->newest, &file->older, file)) {
    }
    return SOURCE_NOTED;
}

bool sources_have_changed(const Sources *sources, size_t *cost) {
    bool has_changed = false;
    for (const SourceFile *file = sources->newest; file; file = file->older) {
        Sighting sighting = look_at(file->path);
        ++*cost;
        if (sighting.version == file->version) continue;
        if (sighting.age < SETTLING_TIME) return false;
        has_changed = true;
    }
    return has_changed;
}

uint64_t time_since_change(const char *path) {
    struct stat status;
    uint64_t now = clock_wall();
    return stat(path, &status) == 0 ? now - MIN(to_nanoseconds(status.st_ctim), now) : 0;
}
