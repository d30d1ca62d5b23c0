/* date.h: Date objects. */
#pragma once

#include "vm/object/object.h"

typedef struct DateObject {
    Object object;
    double time; /* a time value, or NaN */
} DateObject;

/* Clips `time`. Does not fail. */
Object *date_new(Context *cx, double time);
