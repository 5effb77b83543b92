/* What the code asks of gcc and clang beyond C11. */
#ifndef BASE_COMPILER_H
#define BASE_COMPILER_H

#include <stddef.h>
#include <stdint.h>

#define MUST_USE __attribute__((warn_unused_result))
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define FLATTEN __attribute__((flatten)) /* inlines all that a function calls */
#define NOINLINE __attribute__((noinline))
#define COLD __attribute__((cold, noinline))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define OWNER_OF(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define CACHE_LINE 64
#define AHEAD 1024 /* bytes: a loop takes about as long over these as a line takes to come */

/* These take any address, as a number. For x86 the builtin asks only to share a line. */
#define PREFETCH(address) __builtin_prefetch((void *)(address)) /* NOLINT(*-int-to-ptr) */
#ifdef __x86_64__
#define PREFETCH_TO_WRITE(address) __asm__("prefetchw (%0)" : : "r"(address))
#else
#define PREFETCH_TO_WRITE(address) __builtin_prefetch((void *)(address), 1)
#endif

/* For each item in memory that another thread has filled. */
#define FETCH_AHEAD(item) \
	(PREFETCH((uintptr_t)(item) + AHEAD), PREFETCH((uintptr_t)(item) + AHEAD + CACHE_LINE))

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

#endif
