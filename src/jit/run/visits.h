/* visits.h: finishing an array method that native code had begun as a loop. */
#pragma once

#include "vm/exec/frame.h"

/* The frame is the newest, and has the VisitRegisters. */
Value visit_finish(Context *cx, Frame *frame);
