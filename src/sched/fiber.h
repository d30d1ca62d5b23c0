/* fiber.h: runs a function on a pool stack, from which it can return to its resumer and be resumed, on any thread. */
#pragma once

#include "sched/stack.h"

typedef struct Fiber {
    Stack *stack;
    void *stack_pointer;         /* the fiber's, while it is suspended */
    void *resumer_stack_pointer; /* while it runs */
    void (*entry)(struct Fiber *fiber);
#ifdef MAYFLY_ASAN
    const void *resumer_bottom;
    size_t resumer_size;
#endif
} Fiber;

/* The next fiber_resume() calls `entry` on `stack`. */
void fiber_prepare(Fiber *fiber, Stack *stack, void (*entry)(Fiber *fiber));
/* Returns when the fiber suspends itself or its entry returns. */
void fiber_resume(Fiber *fiber);
void fiber_suspend(Fiber *fiber);
/* Frees what a sanitizer keeps for a stack that is not in use. */
void fiber_forget_stack(Stack *stack);
