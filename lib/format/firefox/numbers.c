#include "format/firefox/numbers.h"

#include "base/decimal.h"

#define MOST_DIGITS 8 /* that one word holds */

/*
 * The commas of a block are found first. No number then waits for the end of the one before it, and
 * the processor works on several at once. Returns the length of those that it has read.
 */
ALWAYS_INLINE unsigned
read_block(enum vector_path path, const char *at, bool is_of_amounts, int64_t **cells)
{
	uint64_t commas = vector_find_wide(path, at, BYTES_AMONG(','));
	uint64_t points = is_of_amounts ? vector_find_wide(path, at, BYTES_AMONG('.')) : 0;
	uint64_t others =
	    vector_find_wide(path, at, BYTES_OUTSIDE('0', '9', 0)) & ~(commas | points);
	unsigned start = 0;

	commas &= (others & -others) - 1;
	for (; commas && !points; commas &= commas - 1) {
		unsigned end = (unsigned)__builtin_ctzll(commas);

		if (end - start - 1 >= MOST_DIGITS)
			return start;
		*(*cells)++ = (int64_t)value_of_digits(at + start, end - start) *
		    (is_of_amounts ? AMOUNT_ONE : 1);
		start = end + 1;
	}
	for (; commas; commas &= commas - 1) {
		unsigned end = (unsigned)__builtin_ctzll(commas);
		uint64_t own = points & ((commas & -commas) - 1);
		unsigned digits = (unsigned)__builtin_ctzll(own | commas) - start;

		if (digits - 1 >= MOST_DIGITS || own & (own - 1))
			return start;
		*(*cells)++ =
		    (int64_t)decimal_value(at + start, digits, end - start, AMOUNT_PLACES);
		points ^= own;
		start = end + 1;
	}
	return start;
}

ALWAYS_INLINE void
read_blocks(enum vector_path path, struct number_run *run)
{
	const char *at = run->at;
	int64_t *cells = run->cells;

	for (unsigned len = 1; len && run->cells_end - cells >= VECTOR_WIDTH; at += len)
		len = run->is_of_amounts ? read_block(path, at + 1, true, &cells)
					 : read_block(path, at + 1, false, &cells);
	run->at = at;
	run->cells = cells;
}

VECTOR_VERSIONS(versions, read_blocks, struct number_run *);

void
number_run_read(struct number_run *run, enum vector_path path)
{
	versions[path](run);
}
