/* thread_ids.c: the workers that have not ended, by threadId. Ids are consecutive, so they spread evenly. */
#include "node/threads/threads.h"

enum { BUCKET_COUNT = 32768 };

static Mutex lock;
static NodeWorker *buckets[BUCKET_COUNT];

static NodeWorker **find_link(uint32_t id) {
    NodeWorker **link = &buckets[id % BUCKET_COUNT];
    while (*link && (*link)->thread_id != id) link = &(*link)->next_by_id;
    return link;
}

void thread_ids_add(NodeWorker *node) {
    mutex_lock(&lock);
    node->next_by_id = buckets[node->thread_id % BUCKET_COUNT];
    buckets[node->thread_id % BUCKET_COUNT] = node;
    mutex_unlock(&lock);
}

void thread_ids_remove(NodeWorker *node) {
    mutex_lock(&lock);
    NodeWorker **link = &buckets[node->thread_id % BUCKET_COUNT];
    while (*link != node) link = &(*link)->next_by_id;
    *link = node->next_by_id;
    mutex_unlock(&lock);
}

NodeWorker *thread_ids_find(uint32_t id) {
    mutex_lock(&lock);
    NodeWorker *node = *find_link(id);
    if (node) worker_retain(&node->worker);
    mutex_unlock(&lock);
    return node;
}
