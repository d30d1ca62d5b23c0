/* fiber.c: the C side of the context switch, which keeps the thread's other state apart and tells the sanitizers. */
#include "sched/fiber.h"

#include "base/float_mode.h"

#ifdef MAYFLY_ASAN
#include <sanitizer/common_interface_defs.h>
#endif
#ifdef MAYFLY_TSAN
#include <sanitizer/tsan_interface.h>
#endif

/* In switch.S. Saves the callee-saved registers on this stack and its pointer in `*from`, and returns on stack `to`. */
void context_switch(void **from, void *to);
/* Where a new context begins. Calls a function of one argument, and then returns on the stack that it gives. */
void context_begin(void);

/* What context_switch() pops. The three fields that a new context needs have the same names on each architecture. */
typedef struct SavedContext {
#if defined(__x86_64__)
    uint64_t r15, r14;
    void *(*function)(Fiber *fiber); /* r13 */
    Fiber *argument;                 /* r12 */
    uint64_t rbx, rbp;
    void (*return_address)(void);
#elif defined(__aarch64__)
    void *(*function)(Fiber *fiber); /* x19 */
    Fiber *argument;                 /* x20 */
    uint64_t x21_to_x29[9];
    void (*return_address)(void); /* x30 */
    uint64_t d8_to_d15[8];
#else
#error "Mayfly runs on x86-64 and aarch64"
#endif
} SavedContext;

/* Its frame must be a real one, since ASan frees the fiber's fake frames before it returns. */
static __attribute__((no_sanitize("address"))) void *fiber_main(Fiber *fiber) {
#ifdef MAYFLY_ASAN
    __sanitizer_finish_switch_fiber(NULL, &fiber->resumer_bottom, &fiber->resumer_size);
#endif
    fiber->entry(fiber);
#ifdef MAYFLY_ASAN
    __sanitizer_start_switch_fiber(NULL, fiber->resumer_bottom, fiber->resumer_size);
#endif
    return fiber->resumer_stack_pointer;
}

void fiber_prepare(Fiber *fiber, Stack *stack, void (*entry)(Fiber *fiber)) {
    SavedContext *context = (SavedContext *)stack->origin - 1;
    *context = (SavedContext){.function = fiber_main, .argument = fiber, .return_address = context_begin};
    fiber->stack = stack;
    fiber->stack_pointer = context;
    fiber->entry = entry;
}

static void switch_to(Fiber *fiber) {
#ifdef MAYFLY_ASAN
    void *fake_stack;
    __sanitizer_start_switch_fiber(&fake_stack, fiber->stack->low, (size_t)(fiber->stack->origin - fiber->stack->low));
#endif
#ifdef MAYFLY_TSAN
    /* Both switches are announced from here, so that every call on the fiber is matched by a return on it. */
    void *resumer = __tsan_get_current_fiber();
    if (!fiber->stack->sanitizer_fiber) fiber->stack->sanitizer_fiber = __tsan_create_fiber(0);
    __tsan_switch_to_fiber(fiber->stack->sanitizer_fiber, 0);
#endif
    context_switch(&fiber->resumer_stack_pointer, fiber->stack_pointer);
#ifdef MAYFLY_TSAN
    __tsan_switch_to_fiber(resumer, 0);
#endif
#ifdef MAYFLY_ASAN
    __sanitizer_finish_switch_fiber(fake_stack, NULL, NULL);
#endif
}

/* NULL in a program without a C++ runtime. NOLINTNEXTLINE(bugprone-reserved-identifier) */
__attribute__((weak)) CxxExceptions *__cxa_get_globals(void);

/* A host function may wait inside a `catch` block, while another fiber enters one on the same thread. */
static void swap_exceptions(Fiber *fiber, CxxExceptions *threads) {
    if (!threads) return;
    CxxExceptions held = fiber->exceptions;
    fiber->exceptions = *threads;
    *threads = held;
}

static COLD void switch_from_other_float_mode(Fiber *fiber) {
    fenv_t resumers;
    fegetenv(&resumers);
    float_mode_reset();
    switch_to(fiber);
    fesetenv(&resumers);
}

void fiber_resume(Fiber *fiber) {
    CxxExceptions *exceptions = __cxa_get_globals ? __cxa_get_globals() : NULL;
    swap_exceptions(fiber, exceptions);
    if (LIKELY(float_mode_is_default()))
        switch_to(fiber);
    else
        switch_from_other_float_mode(fiber);
    swap_exceptions(fiber, exceptions);
}

void fiber_suspend(Fiber *fiber) {
#ifdef MAYFLY_ASAN
    void *fake_stack;
    __sanitizer_start_switch_fiber(&fake_stack, fiber->resumer_bottom, fiber->resumer_size);
#endif
    context_switch(&fiber->stack_pointer, fiber->resumer_stack_pointer);
#ifdef MAYFLY_ASAN
    __sanitizer_finish_switch_fiber(fake_stack, &fiber->resumer_bottom, &fiber->resumer_size);
#endif
}

void fiber_forget_stack(Stack *stack) {
#ifdef MAYFLY_TSAN
    if (stack->sanitizer_fiber) __tsan_destroy_fiber(stack->sanitizer_fiber);
#endif
    stack->sanitizer_fiber = NULL;
}
