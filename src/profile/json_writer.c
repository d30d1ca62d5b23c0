#include "profile/json_writer.h"

bool json_finish(JsonWriter *writer) {
    writer->has_failed = writer->has_failed || !writer->sink->write(writer->sink, writer->buffer, writer->size);
    writer->size = 0;
    return !writer->has_failed;
}

static void put(JsonWriter *writer, Chars ascii) {
    for (uint32_t i = 0; i < ascii.length; i++) {
        if (writer->size == sizeof writer->buffer && !json_finish(writer)) return;
        writer->buffer[writer->size++] = (char)ascii.latin1[i];
    }
}

void json_raw(JsonWriter *writer, const char *text) { put(writer, chars_from_ascii(text)); }

void json_number(JsonWriter *writer, const char *before, int64_t number) {
    uint8_t text[24], *end = text + sizeof text, *start = end;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do {
        *--start = '0' + rest % 10;
    } while ((rest /= 10) != 0);
    if (number < 0) *--start = '-';
    json_raw(writer, before);
    put(writer, chars_latin1(start, (uint32_t)(end - start)));
}

void json_text(JsonWriter *writer, const char *before, const Texts *texts, uint32_t number) {
    json_raw(writer, before);
    json_raw(writer, "\"");
    put(writer, texts_get(texts, number));
    json_raw(writer, "\"");
}
