#include "report/stat/histogram.h"

#include <stdlib.h>

#define BUCKET_BITS 16
#define ZERO_BUCKET (1 << (BUCKET_BITS - 1))
#define PER_DECADE 900

/* Multiplying by this and dropping 64 bits divides exactly, for the sizes here. */
#define INVERSE(divisor) (UINT64_MAX / (divisor) + 1)

/* Sizes below 1000 are their own number, and each further power of ten has the next 900. */
static unsigned
number_of(uint128 size)
{
	static const uint64_t powers[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000};
	static const uint64_t inverses[] = {0, INVERSE(10), INVERSE(100), INVERSE(1000),
	    INVERSE(10000), INVERSE(100000), INVERSE(1000000), INVERSE(10000000)};
	unsigned decades = 0;

	if (size < 1000)
		return (unsigned)size;
	for (; size > UINT64_MAX; decades += 12)
		size /= 1000000000000;

	uint64_t digits = (uint64_t)size;
	for (; digits >= 10000000000; decades += 4)
		digits /= 10000;

	/* Down to three digits, with no division and no branch that could be mispredicted. */
	unsigned spare = (unsigned)(64 - __builtin_clzll(digits | 1)) * 1233 / 4096 - 3;
	spare += digits >= 1000 * powers[spare];

	uint64_t three = (uint64_t)((uint128)(digits + powers[spare] / 2) * inverses[spare] >> 64);
	return (decades + spare) * PER_DECADE + (unsigned)three;
}

uint16_t
histogram_bucket(int128 value)
{
	unsigned number = number_of((uint128)(value < 0 ? -value : value));

	return (uint16_t)(value < 0 ? ZERO_BUCKET - number : ZERO_BUCKET + number);
}

static int128
value_of(int bucket)
{
	int number = abs(bucket - ZERO_BUCKET);
	int128 scale = bucket < ZERO_BUCKET ? -1 : 1;

	for (; number >= 1000; number -= PER_DECADE)
		scale *= 10;
	return number * scale;
}

void
histogram_free(struct histogram *histogram)
{
	free(histogram->cells);
	*histogram = (struct histogram){0};
}

/* The bucket's cell, or the free one where it would go. Near values share the cache's lines. */
static uint64_t *
probe(const struct histogram *histogram, uint16_t bucket)
{
	for (uint32_t i = bucket;; i += bucket * 0x9e3779b1U >> 16 | 1) {
		uint64_t *cell = &histogram->cells[i & (histogram->size - 1)];

		if ((uint16_t)*cell == bucket || !*cell)
			return cell;
	}
}

static bool
grow(struct histogram *histogram, struct diag *diag)
{
	struct histogram larger = {.used = histogram->used, .size = MAX(2 * histogram->size, 4U)};

	larger.cells = allocate(diag, larger.size * sizeof *larger.cells);
	if (!larger.cells)
		return false;
	for (uint32_t i = 0; i < histogram->size; i++) {
		if (histogram->cells[i])
			*probe(&larger, (uint16_t)histogram->cells[i]) = histogram->cells[i];
	}
	free(histogram->cells);
	*histogram = larger;
	return true;
}

NOINLINE static void
add_cell(struct histogram *histogram, uint16_t bucket, uint64_t count, struct diag *diag)
{
	if (2 * histogram->used >= histogram->size && !grow(histogram, diag))
		return;
	histogram->used++;
	*probe(histogram, bucket) = count << BUCKET_BITS | bucket;
}

void
histogram_add(struct histogram *histogram, uint16_t bucket, uint64_t count, struct diag *diag)
{
	uint64_t *cell = histogram->size ? probe(histogram, bucket) : NULL;

	if (cell && *cell)
		*cell += count << BUCKET_BITS;
	else
		add_cell(histogram, bucket, count, diag);
}

/* Small numbers need no loop, and each power of ten moves a bucket by as much. */
FLATTEN void
histogram_add_thousands(
    struct histogram *histogram, const uint32_t *numbers, size_t count, struct diag *diag)
{
	uint16_t buckets[64]; /* found first, so that the processor works on many at once */

	for (size_t some; (some = MIN(count, COUNT_OF(buckets))); numbers += some, count -= some) {
		for (size_t i = 0; i < some; i++)
			buckets[i] = (uint16_t)(ZERO_BUCKET +
			    (numbers[i] < 100 ? number_of(numbers[i] * 1000U)
					      : number_of(numbers[i]) + 3 * PER_DECADE));
		for (size_t i = 0; i < some; i++)
			histogram_add(histogram, buckets[i], 1, diag);
	}
}

void
histogram_merge(struct histogram *into, const struct histogram *from, struct diag *diag)
{
	for (uint32_t i = 0; i < from->size; i++) {
		if (from->cells[i])
			histogram_add(
			    into, (uint16_t)from->cells[i], from->cells[i] >> BUCKET_BITS, diag);
	}
}

/* The cells are in no order, so the bucket is found some bits at a time, from the top. */
int128
histogram_at(const struct histogram *histogram, uint64_t rank)
{
	const int width = histogram->size > UINT8_MAX ? 8 : 4;
	const unsigned mask = (1U << width) - 1;
	uint64_t counts[UINT8_MAX + 1];
	unsigned found = 0;

	for (int shift = BUCKET_BITS - width; shift >= 0; shift -= width) {
		unsigned digit = 0;

		memset(counts, 0, (mask + 1) * sizeof *counts);
		for (uint32_t i = 0; i < histogram->size; i++) {
			unsigned top = (unsigned)(uint16_t)histogram->cells[i] >> shift;

			/* A branch here would often be mispredicted. */
			counts[top & mask] +=
			    histogram->cells[i] >> BUCKET_BITS & -(uint64_t)(top >> width == found);
		}
		while (digit < mask && rank > counts[digit])
			rank -= counts[digit++];
		found = found << width | digit;
	}
	return value_of((int)found);
}

uint64_t
histogram_count_below(const struct histogram *histogram, int128 limit)
{
	uint16_t bucket = histogram_bucket(limit);
	uint64_t count = 0;

	for (uint32_t i = 0; i < histogram->size; i++) {
		if ((uint16_t)histogram->cells[i] < bucket)
			count += histogram->cells[i] >> BUCKET_BITS;
	}
	return count;
}

int128
histogram_round_down(int128 value)
{
	int bucket = histogram_bucket(value);
	int128 nearest = value_of(bucket);

	return nearest <= value ? nearest : value_of(bucket - 1);
}
