/*
 * Searching 16 bytes at a time: SSE2, NEON, WebAssembly's SIMD or plain C.
 *
 * A search may read, and ignore, up to SCAN_SLACK bytes past its end. The memory of every buf,
 * table key and input window has that slack.
 */
#ifndef BASE_SCAN_H
#define BASE_SCAN_H

#include <stddef.h>
#include <string.h>

#include "base/compiler.h"

#define SCAN_WIDTH 16
#define SCAN_SLACK 16

/* Signed, so that `block < ' '` finds control bytes and non-ASCII bytes at once. */
typedef signed char scan_block __attribute__((vector_size(SCAN_WIDTH)));

/* Gives -1 for each byte that is sought, and 0 for the others. */
typedef scan_block scan_test(scan_block block);

static inline scan_block
scan_load(const char *from)
{
	scan_block block;

	memcpy(&block, from, sizeof block);
	return block;
}

/* Gives -1 for the first `count` bytes, which is at most SCAN_WIDTH, and 0 for the others. */
static inline scan_block
scan_first(size_t count)
{
	static const signed char ones[2 * SCAN_WIDTH] = {
	    -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};

	return scan_load((const char *)ones + SCAN_WIDTH - count);
}

static inline unsigned
scan_bits_plain(scan_block found)
{
	unsigned mask = 0;

	for (int i = 0; i < SCAN_WIDTH; i++)
		mask |= (unsigned)(found[i] & 1) << i;
	return mask;
}

/* scan_bits() sets bit i if byte i was found. */
#if defined(__SSE2__) && !defined(EVTOOLS_PORTABLE)
#include <emmintrin.h>

static inline unsigned
scan_bits(scan_block found)
{
	return (unsigned)_mm_movemask_epi8((__m128i)found);
}
#elif defined(__aarch64__) && !defined(EVTOOLS_PORTABLE)
#include <arm_neon.h>

static inline unsigned
scan_bits(scan_block found)
{
	const uint8x16_t weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
	uint8x16_t weighted = vandq_u8((uint8x16_t)found, weights);

	return vaddv_u8(vget_low_u8(weighted)) | (unsigned)vaddv_u8(vget_high_u8(weighted)) << 8;
}
#elif defined(__wasm_simd128__) && !defined(EVTOOLS_PORTABLE)
#include <wasm_simd128.h>

static inline unsigned
scan_bits(scan_block found)
{
	return (unsigned)wasm_i8x16_bitmask((v128_t)found);
}
#else
#define scan_bits scan_bits_plain
#endif

/* The same for 32 bytes. NEON gathers their bits together at little more than the cost of 16. */
static inline unsigned
scan_bits_of_two(scan_block low, scan_block high)
{
#if defined(__aarch64__) && !defined(EVTOOLS_PORTABLE)
	const uint8x16_t weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
	uint8x16_t sums =
	    vpaddq_u8(vandq_u8((uint8x16_t)low, weights), vandq_u8((uint8x16_t)high, weights));

	sums = vpaddq_u8(sums, sums);
	return vgetq_lane_u32(vreinterpretq_u32_u8(vpaddq_u8(sums, sums)), 0);
#else
	return scan_bits(low) | scan_bits(high) << SCAN_WIDTH;
#endif
}

/* The index of the first byte that passes the test, or len. */
ALWAYS_INLINE size_t
scan(const char *bytes, size_t len, scan_test *test)
{
	for (size_t at = 0; at < len; at += SCAN_WIDTH) {
		unsigned found = scan_bits(test(scan_load(bytes + at)));

		if (found)
			return MIN(at + (size_t)__builtin_ctz(found), len);
	}
	return len;
}

/* The same, where such a byte is known to come. */
ALWAYS_INLINE size_t
scan_onward(const char *bytes, scan_test *test)
{
	unsigned found;
	size_t at = 0;

	while (!(found = scan_bits(test(scan_load(bytes + at)))))
		at += SCAN_WIDTH;
	return at + (unsigned)__builtin_ctz(found);
}

/* Faster than memcpy on short runs. Both sides need the slack, and must not overlap. */
static inline char *
put_padded(char *to, const char *from, size_t len)
{
	for (size_t at = 0; at < len; at += SCAN_WIDTH)
		memcpy(to + at, from + at, SCAN_WIDTH);
	return to + len;
}

/* Copies as put_padded() does, unless a byte passes the test: then it returns NULL. */
ALWAYS_INLINE char *
put_unless(char *to, const char *from, size_t len, scan_test *test)
{
	for (size_t at = 0; at < len; at += SCAN_WIDTH) {
		scan_block block = scan_load(from + at);
		unsigned found = scan_bits(test(block));

		memcpy(to + at, &block, sizeof block);
		if (found && at + (unsigned)__builtin_ctz(found) < len)
			return NULL;
	}
	return to + len;
}

static inline scan_block
find_non_digit(scan_block block)
{
	return (block < '0') | (block > '9');
}

static inline scan_block
find_backslash(scan_block block)
{
	return block == '\\';
}

static inline scan_block
find_quote_or_backslash(scan_block block)
{
	return (block == '"') | (block == '\\');
}

#endif
