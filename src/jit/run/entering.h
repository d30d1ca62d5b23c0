/* entering.h: the calls that native code leaves to C. Each takes a frame that is staged as convention.h says. */
#pragma once

#include "vm/exec/frame.h"

/* These make the whole call, and pop the frame. The first is for anything but a constructor that still lacks `this`. */
Value native_call_elsewhere(Context *cx, Frame *staged);
Value native_dispatch(Context *cx, Frame *staged);
/* Its arguments are to be those of its caller's frame. */
Value native_apply_arguments(Context *cx, Frame *staged);
/* The callee's code cannot start: lays the frame out for the interpreter, which is left to run it. */
Value native_refuse_call(Context *cx, Frame *staged);
