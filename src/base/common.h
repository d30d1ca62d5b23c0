/* common.h: the standard types, compiler hints and assertions that every file uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define COLD __attribute__((cold, noinline))
#define MUST_USE __attribute__((warn_unused_result))
#define UNUSED __attribute__((unused))
#define FALLTHROUGH __attribute__((fallthrough))
#define PRINTF_LIKE(format_index, first_argument) __attribute__((format(printf, format_index, first_argument)))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, Type, member) ((Type *)((char *)(pointer)-offsetof(Type, member)))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

#ifdef __has_feature
#define HAS_FEATURE(name) __has_feature(name)
#else
#define HAS_FEATURE(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || HAS_FEATURE(address_sanitizer)
#define MAYFLY_ASAN 1
#endif
#if defined(__SANITIZE_THREAD__) || HAS_FEATURE(thread_sanitizer)
#define MAYFLY_TSAN 1
#endif

/* Reports a broken invariant and aborts. Nothing that a script does may reach it. */
__attribute__((noreturn)) void panic_at(const char *file, int line, const char *message);
#define PANIC(message) panic_at(__FILE__, __LINE__, message)

#ifdef MAYFLY_ASSERTS
#define ASSERT(condition) (LIKELY(condition) ? (void)0 : PANIC("assertion failed: " #condition))
#define UNREACHABLE() PANIC("unreachable")
#else
#define ASSERT(condition) ((void)sizeof(!(condition)))
#define UNREACHABLE() __builtin_unreachable()
#endif

/* `alignment` is a power of two. */
static inline size_t align_up(size_t size, size_t alignment) { return (size + alignment - 1) & ~(alignment - 1); }
