#include "base/fork.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { MAX_TABLES = 16 };

static atomic_int uninheritable_count;
/* These change only while the process has one thread. */
static unsigned epoch, table_count;
static struct {
    void *start;
    size_t size;
} tables[MAX_TABLES];

static void begin_epoch(void) {
    if (uninheritable_count == 0) return;
    uninheritable_count = 0;
    epoch++;
    for (unsigned i = 0; i < table_count; i++) memset(tables[i].start, 0, tables[i].size);
}

__attribute__((constructor)) static void watch_for_fork(void) {
    if (pthread_atfork(NULL, NULL, begin_epoch) != 0) PANIC("no memory while the program is loading");
}

void fork_note_uninheritable(int change) { uninheritable_count += change; }
unsigned fork_epoch(void) { return epoch; }
bool fork_would_begin_epoch(void) { return uninheritable_count != 0; }

void fork_zero_in_child(void *table, size_t size) {
    if (table_count == MAX_TABLES) PANIC("too many process-wide tables");
    tables[table_count].start = table;
    tables[table_count++].size = size;
}
