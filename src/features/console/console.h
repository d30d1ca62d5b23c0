/* console.h: the global console, which prints through Host.print. */
#pragma once

#include "host/host.h"

extern const ObjectSpec console_spec;
extern const Feature console_feature;

/* As a console prints. Errors of the output are overlooked. */
MUST_USE bool console_write(Context *cx, OutputStream stream, String *text);
