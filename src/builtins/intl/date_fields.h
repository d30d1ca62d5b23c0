/* date_fields.h: writes one local time by a formatter's pattern. */
#pragma once

#include "builtins/intl/date_pattern.h"

enum { DATE_TEXT_SIZE = 512, DATE_MAX_FIELDS = 24 };

typedef struct DateText {
    UChar units[DATE_TEXT_SIZE];
    int32_t length, field_count;
    struct {
        UDateFormatField field;
        int32_t start, end;
    } fields[DATE_MAX_FIELDS];
} DateText;

/* `zone_name` is what stands for the zone, if the pattern has it. */
void date_fields_write(const DateFormatter *formatter, int64_t local_time, Chars zone_name, DateText *out,
                       UErrorCode *error);
/* For DateFormatter.is_simple. */
bool date_fields_are_simple(const DateFormatter *formatter);
