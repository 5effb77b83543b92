/*
 * Percentiles in bounded memory. Values are counted by their first three digits, rounded, which is
 * within 0.5%. So a histogram has at most 900 cells for each power of ten that its values span.
 */
#ifndef REPORT_STAT_HISTOGRAM_H
#define REPORT_STAT_HISTOGRAM_H

#include "base/buf.h"

/* The zero value is empty. */
struct histogram {
	uint64_t *cells; /* a hash table; each is a count above a bucket's number, or 0 */
	uint32_t used, size;
};

void histogram_free(struct histogram *histogram);

/* The value's size must be below 10^30. */
uint16_t histogram_bucket(int128 value);

/* Fetches the memory that adding to a bucket will most likely need. It must not be empty. */
static inline void
histogram_expect(const struct histogram *histogram, uint16_t bucket)
{
	PREFETCH_TO_WRITE((uintptr_t)&histogram->cells[bucket & (histogram->size - 1)]);
}

void histogram_add(struct histogram *histogram, uint16_t bucket, uint64_t count, struct diag *diag);

/* Adds a thousand times each of some numbers. */
void histogram_add_thousands(
    struct histogram *histogram, const uint32_t *numbers, size_t count, struct diag *diag);

void histogram_merge(struct histogram *into, const struct histogram *from, struct diag *diag);

/* The rounded value at a rank, from 1 for the least up to the number of values. */
int128 histogram_at(const struct histogram *histogram, uint64_t rank);

/* How many of the rounded values are less than a limit of at most three digits. */
uint64_t histogram_count_below(const struct histogram *histogram, int128 limit);

/* The greatest number of three digits that does not exceed a value. */
int128 histogram_round_down(int128 value);

#endif
