/* fiber.h: runs a function on a pool stack, from which it can return to its resumer and be resumed, on any thread. */
#pragma once

#include "sched/stack.h"

/* What the Itanium C++ ABI keeps for each thread: the exceptions that are being handled, and those in flight. */
typedef struct CxxExceptions {
    void *caught;
    unsigned uncaught_count;
} CxxExceptions;

typedef struct Fiber {
    Stack *stack;
    void *stack_pointer;         /* the fiber's, while it is suspended */
    void *resumer_stack_pointer; /* while it runs */
    void (*entry)(struct Fiber *fiber);
    CxxExceptions exceptions; /* the fiber's while it is suspended, and its resumer's while it runs */
#ifdef MAYFLY_ASAN
    const void *resumer_bottom;
    size_t resumer_size;
#endif
} Fiber;

/* The next fiber_resume() calls `entry` on `stack`. */
void fiber_prepare(Fiber *fiber, Stack *stack, void (*entry)(Fiber *fiber));
/* Returns when the fiber suspends itself or its entry returns. The fiber has the default floating-point mode and C++
 * exceptions of its own, and the resumer gets its own back. */
void fiber_resume(Fiber *fiber);
void fiber_suspend(Fiber *fiber);
/* Frees what a sanitizer keeps for a stack that is not in use. */
void fiber_forget_stack(Stack *stack);
