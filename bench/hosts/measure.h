/* measure.h: clocks and memory readings for the C hosts. Each host prints one "name value" line per figure. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static inline double read_clock(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static inline double seconds(void) { return read_clock(CLOCK_MONOTONIC); }

/* Resident memory and page tables. */
static inline double memory_kib(void) {
    FILE *status = fopen("/proc/self/status", "r");
    double total = 0;
    for (char line[256]; fgets(line, sizeof line, status);) {
        if (strncmp(line, "VmRSS:", 6) == 0 || strncmp(line, "VmPTE:", 6) == 0) total += strtod(line + 6, NULL);
    }
    fclose(status);
    return total;
}

/* The library at `path`, followed by one request to it. */
static inline char *read_job(const char *path) {
    static char text[1 << 17];
    FILE *file = fopen(path, "r");
    if (!file) abort();
    size_t size = fread(text, 1, sizeof text / 2, file);
    fclose(file);
    snprintf(
        text + size, sizeof text - size, "%s",
        ";Mustache.render('<h1>{{title}}</h1>{{#items}}<li>{{.}}</li>{{/items}}', { title: 'a & b', items: [1, 2] })");
    return text;
}

#define JOB_ANSWER "<h1>a &amp; b</h1><li>1</li><li>2</li>"
