/* At every rank a histogram gives what sorting gives, rounded to three digits. */
#include "report/stat/histogram.h"
#include "support/check.h"

#define ROUNDS 60
#define MOST_VALUES 400

static int
ascending(const void *a, const void *b)
{
	return (*(const int128 *)a > *(const int128 *)b) -
	    (*(const int128 *)a < *(const int128 *)b);
}

static int128
rounded(int128 value)
{
	int128 step = 1;

	if (value < 0)
		return -rounded(-value);
	while (value / step >= 1000)
		step *= 10;
	return (value + step / 2) / step * step;
}

/* Of any size below 10^30, and often next to where rounding carries. */
static int128
random_value(uint64_t *seed)
{
	int128 value = random_magnitude(seed);

	if (random_below(seed, 3) == 0)
		value = 9990 + random_below(seed, 20);
	for (uint64_t tens = random_below(seed, 11); tens > 0; tens--)
		value *= 10;
	value -= random_below(seed, 2);
	return random_below(seed, 4) ? value : -value;
}

int
main(void)
{
	static struct diag diag = {.program = "percentiles", .host = &process_host};
	uint64_t seed = 1;
	int128 values[MOST_VALUES];

	for (int round = 0; round < ROUNDS; round++) {
		struct histogram halves[2] = {0};
		size_t count = 1 + random_below(&seed, MOST_VALUES);

		for (size_t i = 0; i < count; i++) {
			values[i] = random_value(&seed);
			histogram_add(&halves[i % 2], histogram_bucket(values[i]), 1, &diag);
		}
		histogram_merge(&halves[0], &halves[1], &diag);
		qsort(values, count, sizeof *values, ascending);
		for (size_t i = 0; i < count; i++)
			CHECK(histogram_at(&halves[0], i + 1) == rounded(values[i]));
		histogram_free(&halves[0]);
		histogram_free(&halves[1]);
	}
	return 0;
}
