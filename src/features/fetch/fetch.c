/* fetch.c: the `fetch` global, which is in lib/internal/web/fetch.js. A build without libcurl has no
 * binding('http_client'), and fetches only data: URLs and what a host answers. */
#include "features/fetch/policy.h"

static Value get_answerer(Context *cx, UNUSED Args args) { return network_answerer(cx); }

/* room(): how many bytes of one body are worth gathering: any more, and they could not be joined under the cap. */
static Value get_room(Context *cx, UNUSED Args args) {
    HeapUsage usage = heap_usage(&cx->heap);
    size_t free = cx->heap.cap - MIN(cx->heap.cap, usage.used + usage.external);
    return value_from_number((double)MIN(MAX(free / 5 * 2, cx->heap.cap / 8), (size_t)INT32_MAX));
}

static const PropertySpec natives[] = {METHOD("answerer", 0, get_answerer), METHOD("room", 0, get_room)};
static const PropertySpec globals[] = {LAZY_METHOD("fetch", 1, "internal/web/fetch")};

const Feature fetch_feature = {
    .name = "fetch",
    .is_safe = true,
    .grants = GRANT_WEB,
    GLOBALS(globals),
    MODULES(LIBRARY_MODULE("http"), LIBRARY_MODULE("https")),
    BINDINGS(BINDING("network", natives)),
};
