/* json_writer.h: a buffer in front of a JsonSink. Private to this folder. */
#pragma once

#include "profile/profile.h"
#include "profile/tables.h"

/* A local. Start with {.sink = sink}. Once the sink has failed, writing does nothing. */
typedef struct JsonWriter {
    JsonSink *sink;
    size_t size;
    bool has_failed;
    char buffer[32 * KIB];
} JsonWriter;

/* Text that is JSON already. */
void json_raw(JsonWriter *writer, const char *text);
/* Each writes `before`, which is JSON already, and then a value. */
void json_number(JsonWriter *writer, const char *before, int64_t number);
void json_text(JsonWriter *writer, const char *before, const Texts *texts, uint32_t number);
MUST_USE bool json_finish(JsonWriter *writer);
