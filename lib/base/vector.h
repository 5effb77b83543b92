/*
 * Searching 32 bytes at a time, with instructions that not every processor has.
 *
 * A hot loop is written once, as an ALWAYS_INLINE function whose first parameter is the path.
 * VECTOR_VERSIONS() compiles it, and all that it calls, for each path; vector_path() says which
 * version to run. All give the same results. Short searches elsewhere use base/scan.h.
 *
 * AVX-512 was slower: most texts are short, and the processor lowers its clock for it.
 */
#ifndef BASE_VECTOR_H
#define BASE_VECTOR_H

#include <limits.h>

#include "base/diag.h"
#include "base/scan.h"

/* A machine has each path up to its best. The baseline is SSE2, NEON or WebAssembly's SIMD. */
enum vector_path { VECTOR_PORTABLE, VECTOR_BASELINE, VECTOR_AVX2, VECTOR_PATHS };

#define VECTOR_WIDTH 32

/* A search may read this far past the byte that it finds. */
#define VECTOR_SLACK 32

enum vector_path vector_best_path(void);

/* The best path that the host allows. Ask once, and not for each event. */
enum vector_path vector_path(const struct diag *diag);

/* The bytes that are below `least` or above `most`, as signed, or are a mark. 0 is no mark. */
struct byte_set {
	signed char least, most;
	char marks[2];
};

#define BYTES_OUTSIDE(least, most, ...) ((struct byte_set){least, most, {__VA_ARGS__}})
#define BYTES_AMONG(...) BYTES_OUTSIDE(SCHAR_MIN, SCHAR_MAX, __VA_ARGS__)

/*
 * For blocks of any width, where `repeat` makes a block of one byte. Adding moves the range to the
 * lowest values, so that one comparison tests both of its ends.
 */
#define VECTOR_IN_SET(block, bytes, repeat, set) \
	(((set).most - (set).least == UCHAR_MAX \
		 ? (__typeof__(block)){0} \
		 : (__typeof__(block))((bytes)(block) + (bytes)repeat(SCHAR_MIN - (set).least)) > \
		     repeat(SCHAR_MIN + (set).most - (set).least)) | \
	    ((set).marks[0] ? (block) == repeat((set).marks[0]) : (__typeof__(block)){0}) | \
	    ((set).marks[1] ? (block) == repeat((set).marks[1]) : (__typeof__(block)){0}))

ALWAYS_INLINE scan_block
narrow_repeat(int byte)
{
	return (scan_block){0} + (signed char)byte;
}

ALWAYS_INLINE scan_block
narrow_find(const char *at, struct byte_set set)
{
	typedef unsigned char bytes __attribute__((vector_size(SCAN_WIDTH)));
	scan_block block = scan_load(at);

	return (scan_block)VECTOR_IN_SET(block, bytes, narrow_repeat, set);
}

ALWAYS_INLINE uint32_t
narrow_bits(enum vector_path path, scan_block low, scan_block high)
{
	return path == VECTOR_PORTABLE ? scan_bits_plain(low) | scan_bits_plain(high) << SCAN_WIDTH
				       : scan_bits_of_two(low, high);
}

#if defined(__x86_64__) && !defined(EVTOOLS_PORTABLE)
#define VECTOR_HAS_AVX2 1
#define FOR_AVX2 __attribute__((target("avx2,bmi,bmi2")))

typedef char avx2_block __attribute__((vector_size(VECTOR_WIDTH), aligned(1), may_alias));

/* Each byte, repeated. Given a constant, gcc would build its block anew at each use. */
extern const uint64_t avx2_repeats[UCHAR_MAX + 1][VECTOR_WIDTH / sizeof(uint64_t)];

FOR_AVX2 static inline uint32_t
avx2_find(const char *at, struct byte_set set)
{
	typedef signed char block __attribute__((vector_size(VECTOR_WIDTH)));
	typedef unsigned char bytes __attribute__((vector_size(VECTOR_WIDTH)));
	block loaded = (block) * (const avx2_block *)at;

#define AVX2_REPEAT(byte) (block) * (const avx2_block *)avx2_repeats[(unsigned char)(byte)]
	return (uint32_t)__builtin_ia32_pmovmskb256(
	    (avx2_block)VECTOR_IN_SET(loaded, bytes, AVX2_REPEAT, set));
#undef AVX2_REPEAT
}

FOR_AVX2 static inline uint32_t
avx2_differ(const char *a, const char *b)
{
	return ~(uint32_t)__builtin_ia32_pmovmskb256(
	    (avx2_block)(*(const avx2_block *)a == *(const avx2_block *)b));
}

FOR_AVX2 static inline void
avx2_copy(char *to, const char *from)
{
	*(avx2_block *)to = *(const avx2_block *)from;
}

#define IF_AVX2(path, statement) \
	if ((path) == VECTOR_AVX2) { \
		statement; \
	}
#else
#define VECTOR_HAS_AVX2 0
#define IF_AVX2(path, statement) (void)(path);
#endif

/* Sets bit i if at[i] is in the set. */
ALWAYS_INLINE uint32_t
vector_find(enum vector_path path, const char *at, struct byte_set set)
{
	IF_AVX2(path, return avx2_find(at, set))
	return narrow_bits(path, narrow_find(at, set), narrow_find(at + SCAN_WIDTH, set));
}

/* The same for twice as many bytes. */
ALWAYS_INLINE uint64_t
vector_find_wide(enum vector_path path, const char *at, struct byte_set set)
{
	return vector_find(path, at, set) |
	    (uint64_t)vector_find(path, at + VECTOR_WIDTH, set) << VECTOR_WIDTH;
}

/* As vector_find(), where a[i] is not b[i]. */
ALWAYS_INLINE uint32_t
vector_differ(enum vector_path path, const char *a, const char *b)
{
	IF_AVX2(path, return avx2_differ(a, b))
	return ~narrow_bits(path, scan_load(a) == scan_load(b),
	    scan_load(a + SCAN_WIDTH) == scan_load(b + SCAN_WIDTH));
}

/* The first byte that is in the set. One must come. */
ALWAYS_INLINE const char *
vector_next(enum vector_path path, const char *at, struct byte_set set)
{
	uint32_t found;

	while (!(found = vector_find(path, at, set)))
		at += VECTOR_WIDTH;
	return at + (unsigned)__builtin_ctz(found);
}

ALWAYS_INLINE void
vector_copy(enum vector_path path, char *to, const char *from)
{
	IF_AVX2(path, avx2_copy(to, from); return )
	memcpy(to, from, VECTOR_WIDTH);
}

/* As put_padded(), but both sides need VECTOR_SLACK, even for no bytes. */
ALWAYS_INLINE char *
vector_put(enum vector_path path, char *to, const char *from, size_t len)
{
	vector_copy(path, to, from);
	for (size_t at = VECTOR_WIDTH; at < len; at += VECTOR_WIDTH)
		vector_copy(path, to + at, from + at);
	return to + len;
}

#define VECTOR_VERSION(target, path, function, type) \
	target FLATTEN static void function##_##path(type argument) \
	{ \
		function(path, argument); \
	}

/*
 * For `void function(enum vector_path, type)`, defines the array `versions`, which holds a
 * `void (type)` for each path of the machine. What the function seldom calls should be NOINLINE.
 */
#if VECTOR_HAS_AVX2
#define VECTOR_VERSIONS(versions, function, type) \
	VECTOR_VERSION(, VECTOR_PORTABLE, function, type) \
	VECTOR_VERSION(, VECTOR_BASELINE, function, type) \
	VECTOR_VERSION(FOR_AVX2, VECTOR_AVX2, function, type) \
	static void (*const versions[])(type) = { \
	    function##_VECTOR_PORTABLE, function##_VECTOR_BASELINE, function##_VECTOR_AVX2}
#else
#define VECTOR_VERSIONS(versions, function, type) \
	VECTOR_VERSION(, VECTOR_PORTABLE, function, type) \
	VECTOR_VERSION(, VECTOR_BASELINE, function, type) \
	static void (*const versions[])(type) = { \
	    function##_VECTOR_PORTABLE, function##_VECTOR_BASELINE}
#endif

#endif
