/*
 * Searching 32 or 64 bytes at a time, with instructions that not every processor has.
 *
 * A hot loop is written once, as an ALWAYS_INLINE function whose first parameter is the path.
 * VECTOR_VERSIONS() compiles it, and all that it calls, for each path; vector_path() says which
 * version to run. All give the same results. Short searches elsewhere use base/scan.h.
 */
#ifndef BASE_VECTOR_H
#define BASE_VECTOR_H

#include <limits.h>

#include "base/diag.h"
#include "base/scan.h"

/* A machine has each path up to its best. The baseline is SSE2, NEON or WebAssembly's SIMD. */
enum vector_path { VECTOR_PORTABLE, VECTOR_BASELINE, VECTOR_AVX2, VECTOR_AVX512, VECTOR_PATHS };

/* A search may read this far past the byte that it finds. */
#define VECTOR_SLACK 64

enum vector_path vector_best_path(void);

/* The best path that the host allows. Ask once, and not for each event. */
enum vector_path vector_path(const struct diag *diag);

/* "portable", "baseline", "avx2" or "avx512". Any other name gives VECTOR_PATHS. */
enum vector_path vector_path_named(struct str name);

/* The bytes that are below `least` or above `most`, as signed, or are a mark. 0 is no mark. */
struct byte_set {
	signed char least, most;
	char marks[2];
};

#define BYTES_OUTSIDE(least, most, ...) ((struct byte_set){least, most, {__VA_ARGS__}})
#define BYTES_AMONG(...) BYTES_OUTSIDE(SCHAR_MIN, SCHAR_MAX, __VA_ARGS__)

ALWAYS_INLINE unsigned
vector_width(enum vector_path path)
{
	return path == VECTOR_AVX512 ? 64 : 32;
}

/* The same expression serves blocks of any width. Adding wraps the range to the lowest values. */
#define VECTOR_IN_SET(block, bytes, set) \
	(((__typeof__(block))((bytes)(block) + (unsigned char)(SCHAR_MIN - (set).least)) > \
	     (signed char)(SCHAR_MIN + (set).most - (set).least)) | \
	    (((block) == (signed char)(set).marks[0]) & (signed char)-!!(set).marks[0]) | \
	    (((block) == (signed char)(set).marks[1]) & (signed char)-!!(set).marks[1]))

ALWAYS_INLINE scan_block
narrow_find(const char *at, struct byte_set set)
{
	typedef unsigned char bytes __attribute__((vector_size(SCAN_WIDTH)));
	scan_block block = scan_load(at);

	return VECTOR_IN_SET(block, bytes, set);
}

ALWAYS_INLINE uint64_t
narrow_bits(enum vector_path path, scan_block low, scan_block high)
{
	return path == VECTOR_PORTABLE ? scan_bits_plain(low) | scan_bits_plain(high) << SCAN_WIDTH
				       : scan_bits_of_two(low, high);
}

#if defined(__x86_64__) && !defined(EVTOOLS_PORTABLE)
#include <immintrin.h>

#define VECTOR_HAS_AVX 1
#define FOR_AVX2 __attribute__((target("avx2,bmi,bmi2")))
#define FOR_AVX512 __attribute__((target("avx2,bmi,bmi2,avx512bw")))

FOR_AVX2 static inline uint64_t
avx2_find(const char *at, struct byte_set set)
{
	typedef unsigned char bytes __attribute__((vector_size(32)));
	signed char block __attribute__((vector_size(32)));

	memcpy(&block, at, sizeof block);
	return (uint32_t)_mm256_movemask_epi8((__m256i)VECTOR_IN_SET(block, bytes, set));
}

FOR_AVX2 static inline uint64_t
avx2_differ(const char *a, const char *b)
{
	return ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(
	    _mm256_loadu_si256((const void *)a), _mm256_loadu_si256((const void *)b)));
}

FOR_AVX2 static inline void
avx2_copy(char *to, const char *from)
{
	_mm256_storeu_si256((void *)to, _mm256_loadu_si256((const void *)from));
}

FOR_AVX512 static inline uint64_t
avx512_find(const char *at, struct byte_set set)
{
	__m512i block = _mm512_loadu_si512(at);
	uint64_t found = 0;

	if (set.least > SCHAR_MIN || set.most < SCHAR_MAX)
		found = _mm512_cmpgt_epu8_mask(_mm512_sub_epi8(block, _mm512_set1_epi8(set.least)),
		    _mm512_set1_epi8((char)(set.most - set.least)));
	if (set.marks[0])
		found |= _mm512_cmpeq_epi8_mask(block, _mm512_set1_epi8(set.marks[0]));
	if (set.marks[1])
		found |= _mm512_cmpeq_epi8_mask(block, _mm512_set1_epi8(set.marks[1]));
	return found;
}

FOR_AVX512 static inline uint64_t
avx512_differ(const char *a, const char *b)
{
	return _mm512_cmpneq_epi8_mask(_mm512_loadu_si512(a), _mm512_loadu_si512(b));
}

FOR_AVX512 static inline void
avx512_copy(char *to, const char *from)
{
	_mm512_storeu_si512(to, _mm512_loadu_si512(from));
}

#define VECTOR_TRY_AVX(path, action, function, ...) \
	if ((path) == VECTOR_AVX512) \
		action avx512_##function(__VA_ARGS__); \
	else if ((path) == VECTOR_AVX2) \
		action avx2_##function(__VA_ARGS__); \
	else
#else
#define VECTOR_HAS_AVX 0
#define VECTOR_TRY_AVX(path, ...) (void)(path);
#endif

/* Sets bit i if at[i] is in the set, for each i below vector_width(). */
ALWAYS_INLINE uint64_t
vector_find(enum vector_path path, const char *at, struct byte_set set)
{
	VECTOR_TRY_AVX(path, return, find, at, set)
	return narrow_bits(path, narrow_find(at, set), narrow_find(at + SCAN_WIDTH, set));
}

/* The same, where a[i] is not b[i]. */
ALWAYS_INLINE uint64_t
vector_differ(enum vector_path path, const char *a, const char *b)
{
	VECTOR_TRY_AVX(path, return, differ, a, b)
	return narrow_bits(path, scan_load(a) != scan_load(b),
	    scan_load(a + SCAN_WIDTH) != scan_load(b + SCAN_WIDTH));
}

/* The first byte that is in the set. One must come. */
ALWAYS_INLINE const char *
vector_next(enum vector_path path, const char *at, struct byte_set set)
{
	uint64_t found;

	while (!(found = vector_find(path, at, set)))
		at += vector_width(path);
	return at + __builtin_ctzll(found);
}

/* As put_padded(), but both sides need VECTOR_SLACK, even for no bytes. */
ALWAYS_INLINE char *
vector_put(enum vector_path path, char *to, const char *from, size_t len)
{
	size_t at = 0;

	do {
		VECTOR_TRY_AVX(path, (void), copy, to + at, from + at)
		memcpy(to + at, from + at, 2 * SCAN_WIDTH);
	} while ((at += vector_width(path)) < len);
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
#if VECTOR_HAS_AVX
#define VECTOR_VERSIONS(versions, function, type) \
	VECTOR_VERSION(, VECTOR_PORTABLE, function, type) \
	VECTOR_VERSION(, VECTOR_BASELINE, function, type) \
	VECTOR_VERSION(FOR_AVX2, VECTOR_AVX2, function, type) \
	VECTOR_VERSION(FOR_AVX512, VECTOR_AVX512, function, type) \
	static void (*const versions[])(type) = {function##_VECTOR_PORTABLE, \
	    function##_VECTOR_BASELINE, function##_VECTOR_AVX2, function##_VECTOR_AVX512}
#else
#define VECTOR_VERSIONS(versions, function, type) \
	VECTOR_VERSION(, VECTOR_PORTABLE, function, type) \
	VECTOR_VERSION(, VECTOR_BASELINE, function, type) \
	static void (*const versions[])(type) = { \
	    function##_VECTOR_PORTABLE, function##_VECTOR_BASELINE}
#endif

#endif
