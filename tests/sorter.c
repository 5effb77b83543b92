/* The sorter gives back every record unchanged, in order, and ties in the order that they came. */
#include "store/sorter.h"

#include "support/check.h"

#define MOST_RECORDS 3000

enum shape { SCATTERED, TIED, RISING, FALLING, SAWTOOTH, FINE_SAWTOOTH, FINER_SAWTOOTH, SHAPES };

struct sample {
	struct sort_key key;
	size_t len;
	uint64_t seed; /* of its bytes */
	size_t position;
};

static struct sort_key
make_key(enum shape shape, int64_t position, uint64_t *seed)
{
	if (shape == SCATTERED)
		return (struct sort_key){
		    (int64_t)random_word(seed), {random_word(seed), random_word(seed)}};
	if (shape == TIED)
		return (struct sort_key){(int64_t)random_below(seed, 3) - 1,
		    {0 - random_below(seed, 2), 0 - random_below(seed, 2)}};
	/* Of MOST_RECORDS these make 31, 64 and 66 runs. Up to 64 are merged as they lie. */
	if (shape >= SAWTOOTH)
		return (struct sort_key){position % (int[]){97, 47, 46}[shape - SAWTOOTH]};
	return (struct sort_key){(shape == RISING ? position : -position) / 3};
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int
by_key_then_position(const void *left, const void *right)
{
	const struct sample *a = left;
	const struct sample *b = right;

	return 8 * COMPARE(a->key.major, b->key.major) +
	    4 * COMPARE(a->key.minor[0], b->key.minor[0]) +
	    2 * COMPARE(a->key.minor[1], b->key.minor[1]) + COMPARE(a->position, b->position);
}

static void
add(struct sorter *sorter, struct sample sample)
{
	char *to = sorter_add(sorter, sample.key, sample.len);

	CHECK(to != NULL);
	for (size_t i = 0; i < sample.len; i++)
		to[i] = (char)random_word(&sample.seed);
}

static void
expect(struct sorter *sorter, struct sample sample)
{
	struct sort_key key;
	struct str record;

	CHECK(sorter_next(sorter, &key, &record));
	CHECK(memcmp(&key, &sample.key, sizeof key) == 0 && record.len == sample.len);
	for (size_t i = 0; i < sample.len; i++)
		CHECK(record.ptr[i] == (char)random_word(&sample.seed));
}

static void
check_sort(enum shape shape, size_t count, size_t budget, uint64_t *seed)
{
	static struct sample samples[MOST_RECORDS];
	static struct diag diag = {.program = "sorter", .host = &process_host};

	process_host.budget->size = 2 * budget;

	struct sorter *sorter = sorter_open(SHARE_MOST, &diag);
	CHECK(sorter != NULL);
	for (size_t i = 0; i < count; i++) {
		/* A few are larger than the small budgets. */
		size_t len = random_below(seed, random_below(seed, 1000) ? 40 : 20000);
		struct sort_key key = make_key(shape, (int64_t)i, seed);

		samples[i] = (struct sample){key, len, random_word(seed), i};
		add(sorter, samples[i]);
	}
	qsort(samples, count, sizeof *samples, by_key_then_position);
	for (size_t i = 0; i < count; i++)
		expect(sorter, samples[i]);
	for (int again = 0; again < 2; again++)
		CHECK(!sorter_next(sorter, &(struct sort_key){0}, &(struct str){0}));
	CHECK(diag.status == STATUS_OK);
	sorter_close(sorter);
	CHECK(!process_host.budget->claimed);
}

/* Together they would take several times the budget, if each had its whole share. */
static void
check_sharing(void)
{
	static struct diag diag = {.program = "sorter", .host = &process_host};
	struct budget *budget = process_host.budget;
	struct sorter *sorters[8];
	size_t most_claimed = 0;

	budget->size = 2 * MIB;
	for (size_t i = 0; i < COUNT_OF(sorters); i++) {
		CHECK((sorters[i] = sorter_open(SHARE_MOST, &diag)) != NULL);
		for (int64_t time = 0; time < 2000; time++) {
			add(sorters[i], (struct sample){{time}, 500});
			most_claimed = MAX(most_claimed, budget->claimed);
		}
	}
	CHECK(most_claimed > budget->size / 4 && most_claimed <= budget->size);
	for (size_t i = 0; i < COUNT_OF(sorters); i++) {
		for (int64_t time = 0; time < 2000; time++)
			expect(sorters[i], (struct sample){{time}, 500});
		sorter_close(sorters[i]);
	}
	CHECK(diag.status == STATUS_OK && !budget->claimed);
}

int
main(void)
{
	/* From a run for each record, merged two at a time in a dozen passes, to no spill. */
	static const size_t budgets[] = {
	    0, 300, 4 * KIB, 24 * KIB, 64 * KIB, 100 * KIB, BUDGET_DEFAULT};
	static const size_t counts[] = {0, 1, 2, 13, 200, MOST_RECORDS};
	uint64_t seed = 1;

	thread_pool_setup();
	check_sharing();
	for (int shape = 0; shape < SHAPES; shape++) {
		for (size_t budget = 0; budget < COUNT_OF(budgets); budget++) {
			for (size_t count = 0; count < COUNT_OF(counts); count++)
				check_sort(
				    (enum shape)shape, counts[count], budgets[budget], &seed);
		}
	}
	return 0;
}
