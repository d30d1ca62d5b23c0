/* clock.c: time as scripts see it, in milliseconds since the host's origin. */
#include "base/clock.h"
#include "host/library.h"

Value clock_elapsed(Context *cx, UNUSED Args args) {
    return value_from_double((double)(clock_monotonic() - web_host(cx)->time_origin(cx)) / NS_PER_MS);
}

bool clock_to_deadline(Context *cx, Value time, uint64_t *deadline) {
    const double never = 1e12;
    double ms;
    CHECK_OR(false, value_to_number(cx, time, &ms));
    *deadline = ms >= 0 && ms < never ? web_host(cx)->time_origin(cx) + (uint64_t)(ms * NS_PER_MS) + 1 : 0;
    return true;
}

static const PropertySpec clock_natives[] = {METHOD("now", 0, clock_elapsed)};
const NodeBinding clock_binding = {PROPERTIES(clock_natives)};
