/* log.c: entries are formatted into one buffer, which a thread of its own writes out. */
#include "node/serve/log.h"

#include "base/clock.h"
#include "base/thread.h"
#include "base/vec.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unicode/utf8.h>
#include <unistd.h>

enum {
    LONGEST_ENTRY = 16 << 10,
    MOST_LINES = 200, /* in one entry; further line breaks are escaped */
    LONGEST_PREFIX = 192,
    LONGEST_ESCAPE = sizeof "\\u0000",
    /* Behind a slow reader, tenants' own words are dropped first. */
    BACKLOG_FOR_TENANTS = 4 << 20,
    BACKLOG = 8 << 20,
    BURST_SECONDS = 16,
};
/* How long the writer waits for more, so that a flood takes few system calls. */
#define GATHERING_TIME (2 * NS_PER_MS)

typedef VEC(char) Text;

static struct {
    bool is_json; /* constant */
    Thread writer;
    Mutex lock; /* guards the rest, and every Allowance; none is taken under it */
    Cond changed;
    Text backlog;
    bool is_writing;
} logs;

/* ---- The writer ---- */

/* An error loses the text: there is nowhere to report it. */
static void write_out(const Text *text) {
    for (size_t done = 0; done < text->count;) {
        ssize_t count = write(STDOUT_FILENO, text->items + done, text->count - done);
        if (count < 0 && errno != EAGAIN && errno != EINTR) return;
        if (count < 0) poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        if (count > 0) done += (size_t)count;
    }
}

static void writer_main(UNUSED Thread *thread) {
    mutex_lock(&logs.lock);
    for (;;) {
        while (logs.backlog.count == 0) cond_wait(&logs.changed, &logs.lock);
        Text text = logs.backlog;
        logs.backlog = (Text){0};
        logs.is_writing = true;
        mutex_unlock(&logs.lock);
        write_out(&text);
        VEC_FREE(&text);
        nanosleep(&(struct timespec){.tv_nsec = GATHERING_TIME}, NULL);
        mutex_lock(&logs.lock);
        logs.is_writing = false;
        cond_broadcast(&logs.changed);
    }
}

bool log_open(bool as_json) {
    logs.is_json = as_json;
    return thread_start(&logs.writer, "mayfly-log", THREAD_INTERNAL, writer_main);
}

void log_flush(uint64_t deadline) {
    mutex_lock(&logs.lock);
    while ((logs.backlog.count != 0 || logs.is_writing) && cond_wait_until(&logs.changed, &logs.lock, deadline)) {
    }
    mutex_unlock(&logs.lock);
}

/* ---- Formatting ---- */

static void format_prefix(char prefix[LONGEST_PREFIX], const LogSource *source, LogKind kind) {
    static const char *const kinds[] = {"stdout", "stderr", "info", "error", "request"};
    uint64_t now = clock_wall();
    struct tm parts = {0};
    char time[32];
    gmtime_r(&(time_t){(time_t)(now / NS_PER_SECOND)}, &parts);
    size_t size = strftime(time, sizeof time, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(time + size, sizeof time - size, ".%03uZ", (unsigned)(now / NS_PER_MS % 1000));
    if (logs.is_json && source)
        snprintf(prefix, LONGEST_PREFIX, "{\"time\":\"%s\",\"tenant\":\"%s\",\"kind\":\"%s\",\"text\":\"", time,
                 source->name, kinds[kind]);
    else if (logs.is_json)
        snprintf(prefix, LONGEST_PREFIX, "{\"time\":\"%s\",\"tenant\":null,\"kind\":\"%s\",\"text\":\"", time,
                 kinds[kind]);
    else if (source)
        snprintf(prefix, LONGEST_PREFIX, "%s [%s] %s", time, source->name, kinds[kind]);
    else
        snprintf(prefix, LONGEST_PREFIX, "%s server %s", time, kinds[kind]);
}

/* Controls, and whatever else could end a line or reorder it on a screen. */
static bool needs_escape(UChar32 c) {
    return (c < ' ' && (c != '\t' || logs.is_json)) || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) ||
           (c >= 0x2066 && c <= 0x2069);
}

static char *put_character(char *out, UChar32 c) {
    if (c == '\n') return stpcpy(out, "\\n");
    if (needs_escape(c)) return out + snprintf(out, LONGEST_ESCAPE, "\\u%04x", (unsigned)c & 0xFFFF);
    if (logs.is_json && (c == '"' || c == '\\')) *out++ = '\\';
    size_t size = 0;
    U8_APPEND_UNSAFE((uint8_t *)out, size, c);
    return out + size;
}

/* Leaves `entry` empty if memory runs out. */
static void format_entry(Text *entry, const LogSource *source, LogKind kind, const char *text, size_t full_size) {
    static const char CUT[] = " [cut short]";
    if (full_size != 0 && text[full_size - 1] == '\n') full_size--;
    int32_t size = (int32_t)MIN(full_size, (size_t)LONGEST_ENTRY);
    size_t most_lines = MIN((size_t)size + 1, (size_t)MOST_LINES), lines = 1;
    if (!VEC_RESERVE(entry, (size_t)size * LONGEST_ESCAPE + most_lines * (LONGEST_PREFIX + 3) + sizeof CUT + 3)) return;
    char prefix[LONGEST_PREFIX];
    format_prefix(prefix, source, kind);
    char *out = stpcpy(stpcpy(entry->items, prefix), logs.is_json ? "" : ": ");
    for (int32_t i = 0; i < size;) {
        UChar32 c;
        U8_NEXT_OR_FFFD((const uint8_t *)text, i, size, c);
        if (c == '\n' && !logs.is_json && lines++ < most_lines)
            out = stpcpy(stpcpy(stpcpy(out, "\n"), prefix), "| ");
        else
            out = put_character(out, c);
    }
    out = stpcpy(stpcpy(out, full_size > LONGEST_ENTRY ? CUT : ""), logs.is_json ? "\"}\n" : "\n");
    entry->count = (size_t)(out - entry->items);
}

/* ---- Allowances. The lock is held. ---- */

static bool append(const Text *entry, size_t backlog_limit) {
    Text *backlog = &logs.backlog;
    if (entry->count == 0 || backlog->count > backlog_limit || !VEC_RESERVE(backlog, entry->count)) return false;
    memcpy(backlog->items + backlog->count, entry->items, entry->count);
    if (backlog->count == 0 && !logs.is_writing) cond_broadcast(&logs.changed);
    backlog->count += entry->count;
    return true;
}

/* Once it has run out it must recover for a second, so that a flood is not all notes of what was dropped. */
static bool has_room(const Allowance *allowance, uint64_t now) {
    return allowance->paid_until <= now + (BURST_SECONDS - (allowance->untold != 0)) * NS_PER_SECOND;
}

static void tell_of_drops(const LogSource *source, Allowance *allowance) {
    if (allowance->untold == 0 || logs.backlog.count > BACKLOG_FOR_TENANTS) return;
    char text[128];
    Text entry = {0};
    snprintf(text, sizeof text, "%" PRIu64 " log entries were dropped: they came too fast for the limit or the reader",
             allowance->untold);
    format_entry(&entry, source, LOG_ERROR, text, strlen(text));
    if (append(&entry, BACKLOG)) allowance->untold = 0;
    VEC_FREE(&entry);
}

static void count_drop(LogSource *source, Allowance *allowance) {
    allowance->untold++;
    source->dropped++;
}

/* ---- Writing ---- */

void log_write(LogSource *source, LogKind kind, const char *text, size_t size) {
    bool is_own = kind == LOG_STDOUT || kind == LOG_STDERR, is_rationed = source && kind != LOG_REQUEST;
    Allowance *allowance = !source ? NULL : is_own ? &source->own : &source->about;
    uint64_t now = clock_monotonic();
    mutex_lock(&logs.lock);
    bool is_allowed = !is_rationed || has_room(allowance, now);
    if (!is_allowed) count_drop(source, allowance);
    mutex_unlock(&logs.lock);
    if (!is_allowed) return;

    Text entry = {0};
    format_entry(&entry, source, kind, text, size);
    mutex_lock(&logs.lock);
    if (is_rationed) {
        tell_of_drops(source, allowance);
        allowance->paid_until =
            MAX(allowance->paid_until, now) + entry.count * NS_PER_SECOND / source->bytes_per_second;
    }
    bool is_expendable = is_own || kind == LOG_REQUEST;
    if (!append(&entry, is_expendable ? BACKLOG_FOR_TENANTS : BACKLOG) && source) count_drop(source, allowance);
    mutex_unlock(&logs.lock);
    VEC_FREE(&entry);
}

void log_format(LogSource *source, LogKind kind, const char *format, ...) {
    char text[LONGEST_ENTRY + 2]; /* with room to show that it was longer */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    log_write(source, kind, text, strlen(text));
}

void log_catch_up(LogSource *source) {
    uint64_t now = clock_monotonic();
    mutex_lock(&logs.lock);
    if (has_room(&source->own, now)) tell_of_drops(source, &source->own);
    if (has_room(&source->about, now)) tell_of_drops(source, &source->about);
    mutex_unlock(&logs.lock);
}
