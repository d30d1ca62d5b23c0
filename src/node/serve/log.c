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
    LONGEST_ENTRY = 256 << 10,
    LONGEST_FORMATTED = 40 << 10, /* of log_format() */
    WRITE_SIZE = 16 << 10,        /* a larger write would hide a slow reader's progress */
    MOST_LINES = 200,             /* in one entry; further line breaks are escaped */
    LONGEST_PREFIX = 192,
    LONGEST_ESCAPE = sizeof "\\u0000",
    /* Behind a slow reader, tenants' own words are dropped first. */
    BACKLOG_FOR_TENANTS = 4 << 20,
    BACKLOG = 8 << 20,
    BURST_SECONDS = 16,
};
/* How long the writer waits for more, so that a flood takes few system calls. */
#define GATHERING_TIME (2 * NS_PER_MS)

static const char CUT[] = " [cut short]";

typedef VEC(char) Text;

static struct {
    bool is_json; /* constant */
    Thread writer;
    Mutex lock; /* guards the rest, and every Allowance; none is taken under it */
    Cond changed;
    Text backlog;
    bool is_writing;
    Allowance of_server;     /* only its `untold` is used */
    _Atomic(uint64_t) taken; /* bytes, by the reader; needs no lock */
} logs;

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

/* ---- The writer ---- */

/* Returns how much has been written before an error, which is then in errno. */
static size_t write_out(const Text *text) {
    size_t done = 0;
    while (done < text->count) {
        ssize_t count = write(STDOUT_FILENO, text->items + done, MIN(text->count - done, (size_t)WRITE_SIZE));
        if (count < 0 && errno != EAGAIN && errno != EINTR) break;
        if (count < 0) poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        if (count > 0) done += (size_t)count;
        if (count > 0) logs.taken += (size_t)count;
    }
    return done;
}

/* What could not be written, as when the disk was full. The writer's alone. */
typedef struct Loss {
    uint64_t lines;
    int error;
    bool is_within_line;
} Loss;

static void tell_of_loss(Loss *loss) {
    if (loss->is_within_line && write_out(&(Text){.items = "\n", .count = 1}) == 0) return;
    loss->is_within_line = false;
    char text[128];
    Text entry = {0};
    snprintf(text, sizeof text, "%" PRIu64 " lines of the log could not be written: %s", loss->lines,
             strerrordesc_np(loss->error));
    format_entry(&entry, NULL, LOG_ERROR, text, strlen(text));
    size_t done = write_out(&entry);
    loss->is_within_line = done != 0 && done != entry.count;
    if (done != 0 && done == entry.count) loss->lines = 0;
    VEC_FREE(&entry);
}

static void write_batch(const Text *text, Loss *loss) {
    if (loss->lines != 0) tell_of_loss(loss);
    size_t done = write_out(text);
    if (done == text->count) return;
    loss->error = errno;
    if (done != 0) loss->is_within_line = text->items[done - 1] != '\n';
    for (; done < text->count; done++) loss->lines += text->items[done] == '\n';
}

static void writer_main(UNUSED Thread *thread) {
    Loss loss = {0};
    mutex_lock(&logs.lock);
    for (;;) {
        while (logs.backlog.count == 0) cond_wait(&logs.changed, &logs.lock);
        Text text = logs.backlog;
        logs.backlog = (Text){0};
        logs.is_writing = true;
        mutex_unlock(&logs.lock);
        write_batch(&text, &loss);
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

Flush log_flush(uint64_t deadline) {
    uint64_t taken = logs.taken;
    mutex_lock(&logs.lock);
    while ((logs.backlog.count != 0 || logs.is_writing) && cond_wait_until(&logs.changed, &logs.lock, deadline)) {
    }
    bool is_done = logs.backlog.count == 0 && !logs.is_writing;
    mutex_unlock(&logs.lock);
    return is_done ? FLUSH_DONE : logs.taken != taken ? FLUSH_UNDER_WAY : FLUSH_STUCK;
}

void log_give_up(void) {
    struct pollfd errors = {.fd = STDERR_FILENO, .events = POLLOUT};
    if (poll(&errors, 1, 0) == 1)
        dprintf(STDERR_FILENO, "mayfly serve: the end of the log is lost, as it was not being read\n");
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

static void tell_of_drops(const LogSource *source, Allowance *allowance, size_t backlog_limit) {
    if (allowance->untold == 0 || logs.backlog.count > backlog_limit) return;
    char text[128];
    Text entry = {0};
    snprintf(text, sizeof text, "%" PRIu64 " log entries were dropped: they came too fast for the limit or the reader",
             allowance->untold);
    format_entry(&entry, source, LOG_ERROR, text, strlen(text));
    if (append(&entry, backlog_limit)) allowance->untold = 0;
    VEC_FREE(&entry);
}

static void count_drop(LogSource *source, Allowance *allowance) {
    allowance->untold++;
    if (source) source->dropped++;
}

/* ---- Writing ---- */

void log_write(LogSource *source, LogKind kind, const char *text, size_t size) {
    bool is_own = kind == LOG_STDOUT || kind == LOG_STDERR, is_rationed = source && kind != LOG_REQUEST;
    Allowance *allowance = !source ? &logs.of_server : is_own ? &source->own : &source->about;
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
        tell_of_drops(source, allowance, BACKLOG_FOR_TENANTS);
        allowance->paid_until =
            MAX(allowance->paid_until, now) + entry.count * NS_PER_SECOND / source->bytes_per_second;
    }
    bool is_expendable = is_own || kind == LOG_REQUEST;
    if (!append(&entry, is_expendable ? BACKLOG_FOR_TENANTS : BACKLOG)) count_drop(source, allowance);
    mutex_unlock(&logs.lock);
    VEC_FREE(&entry);
}

void log_format(LogSource *source, LogKind kind, const char *format, ...) {
    char text[LONGEST_FORMATTED + sizeof CUT];
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(text, LONGEST_FORMATTED + 1, format, arguments) > LONGEST_FORMATTED)
        memcpy(text + LONGEST_FORMATTED, CUT, sizeof CUT);
    va_end(arguments);
    log_write(source, kind, text, strlen(text));
}

void log_catch_up(LogSource *source) {
    uint64_t now = clock_monotonic();
    mutex_lock(&logs.lock);
    if (!source) tell_of_drops(NULL, &logs.of_server, BACKLOG_FOR_TENANTS);
    if (source && has_room(&source->own, now)) tell_of_drops(source, &source->own, BACKLOG_FOR_TENANTS);
    if (source && has_room(&source->about, now)) tell_of_drops(source, &source->about, BACKLOG_FOR_TENANTS);
    mutex_unlock(&logs.lock);
}

void log_conclude(LogSource *source) {
    mutex_lock(&logs.lock);
    tell_of_drops(source, source ? &source->own : &logs.of_server, SIZE_MAX);
    if (source) tell_of_drops(source, &source->about, SIZE_MAX);
    mutex_unlock(&logs.lock);
}
