#include "report/stat/histogram.h"

#include <stdlib.h>

#define BUCKET_BITS 16
#define ZERO_BUCKET (1 << (BUCKET_BITS - 1))
#define PER_DECADE 900

/* Sizes below 1000 are their own number, and each further power of ten has the next 900. */
static unsigned
number_of(uint128 size)
{
	unsigned decades = 0;

	if (size < 1000)
		return (unsigned)size;
	for (; size > UINT64_MAX; decades += 12)
		size /= 1000000000000;

	uint64_t digits = (uint64_t)size;
	for (; digits >= 10000000; decades += 4)
		digits /= 10000;

	/* Down to four digits, without a branch that could not be predicted. */
	unsigned more = (unsigned)((digits >= 10000) + (digits >= 100000) + (digits >= 1000000));
	uint32_t four = (uint32_t)digits / (uint32_t[]){1, 10, 100, 1000}[more];
	return (decades + more + 1) * PER_DECADE + (four + 5) / 10;
}

static uint16_t
bucket_of(int128 value)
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

/* The bucket's cell, or the free one where it would go. */
static uint64_t *
probe(const struct histogram *histogram, uint16_t bucket)
{
	for (size_t i = (uint64_t)(bucket * 0x9e3779b1U) * histogram->size >> 32;; i++) {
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

static void
add_count(struct histogram *histogram, uint16_t bucket, uint64_t count, struct diag *diag)
{
	uint64_t *cell = histogram->size ? probe(histogram, bucket) : NULL;

	if (cell && *cell)
		*cell += count << BUCKET_BITS;
	else
		add_cell(histogram, bucket, count, diag);
}

FLATTEN void
histogram_add(struct histogram *histogram, int128 value, uint64_t count, struct diag *diag)
{
	add_count(histogram, bucket_of(value), count, diag);
}

void
histogram_merge(struct histogram *into, const struct histogram *from, struct diag *diag)
{
	for (uint32_t i = 0; i < from->size; i++) {
		if (from->cells[i])
			add_count(
			    into, (uint16_t)from->cells[i], from->cells[i] >> BUCKET_BITS, diag);
	}
}

/* The cells are in no order, so the bucket is found four bits at a time, from the top. */
int128
histogram_at(const struct histogram *histogram, uint64_t rank)
{
	unsigned found = 0;

	for (int shift = BUCKET_BITS - 4; shift >= 0; shift -= 4) {
		uint64_t counts[16] = {0};
		unsigned digit = 0;

		for (uint32_t i = 0; i < histogram->size; i++) {
			unsigned top = (unsigned)(uint16_t)histogram->cells[i] >> shift;

			if (top >> 4 == found)
				counts[top & 15] += histogram->cells[i] >> BUCKET_BITS;
		}
		while (digit < 15 && rank > counts[digit])
			rank -= counts[digit++];
		found = found << 4 | digit;
	}
	return value_of((int)found);
}

uint64_t
histogram_count_below(const struct histogram *histogram, int128 limit)
{
	uint16_t bucket = bucket_of(limit);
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
	int bucket = bucket_of(value);
	int128 nearest = value_of(bucket);

	return nearest <= value ? nearest : value_of(bucket - 1);
}
