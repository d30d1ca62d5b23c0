/* descriptors.c: a hash table with a record for each descriptor that is held by a call, or is part of an Opening. */
#include "node/descriptors.h"

#include "base/memory.h"
#include "base/thread.h"

#include <unistd.h>

enum { BUCKET_COUNT = 256, NO_OPENING = 0 };

typedef struct Record {
    struct Record *next;
    int fd;
    size_t holds;
    uint64_t serial;   /* of its Opening, or NO_OPENING */
    bool is_abandoned; /* the last release closes it */
} Record;

static struct {
    Mutex lock; /* guards all of it; never held across close(), which may block */
    Record *buckets[BUCKET_COUNT];
    uint64_t last_serial;
} table;

static Record **find_link(int fd) {
    Record **link = &table.buckets[(unsigned)fd % BUCKET_COUNT];
    while (*link && (*link)->fd != fd) link = &(*link)->next;
    return link;
}

static Record *find_or_add(int fd) {
    Record **link = find_link(fd);
    if (!*link && (*link = MEM_NEW(Record))) (*link)->fd = fd;
    return *link;
}

static void remove_if_unused(Record **link) {
    Record *record = *link;
    if (record->holds != 0 || record->serial != NO_OPENING) return;
    *link = record->next;
    mem_free(record);
}

bool descriptor_hold(int fd) {
    mutex_lock(&table.lock);
    Record *record = find_or_add(fd);
    if (record) record->holds++;
    mutex_unlock(&table.lock);
    return record != NULL;
}

void descriptor_release(int fd) {
    mutex_lock(&table.lock);
    Record **link = find_link(fd), *record = *link;
    ASSERT(record && record->holds > 0);
    bool closes = --record->holds == 0 && record->is_abandoned;
    if (closes) record->serial = NO_OPENING;
    remove_if_unused(link);
    mutex_unlock(&table.lock);
    if (closes) close(fd);
}

void descriptor_abandon(int fd) {
    mutex_lock(&table.lock);
    Record *record = *find_link(fd);
    bool is_held = record && record->holds != 0;
    if (is_held) record->is_abandoned = true;
    mutex_unlock(&table.lock);
    if (!is_held) close(fd);
}

bool opening_begin(int fd, Opening *out) {
    mutex_lock(&table.lock);
    Record *record = find_or_add(fd);
    if (record) {
        record->serial = ++table.last_serial;
        record->is_abandoned = false;
        *out = (Opening){fd, record->serial};
    }
    mutex_unlock(&table.lock);
    return record != NULL;
}

bool opening_end(Opening opening) {
    mutex_lock(&table.lock);
    Record **link = find_link(opening.fd);
    bool was_open = *link && (*link)->serial == opening.serial;
    if (was_open) {
        (*link)->serial = NO_OPENING;
        remove_if_unused(link);
    }
    mutex_unlock(&table.lock);
    return was_open;
}

void opening_end_by_number(int fd) {
    mutex_lock(&table.lock);
    Record **link = find_link(fd);
    if (*link) {
        (*link)->serial = NO_OPENING;
        (*link)->is_abandoned = false;
        remove_if_unused(link);
    }
    mutex_unlock(&table.lock);
}
