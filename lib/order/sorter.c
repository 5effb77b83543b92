#include "order/sorter.h"

#include <stdlib.h>

#include "order/batch.h"
#include "order/runs.h"

/* Below this for each run, a merge would spend its time in system calls. */
#define LEAST_READ (8 * KIB)

struct sorter {
	struct diag *diag;
	struct batch batch;
	struct runs runs;
	struct merge merge;
	size_t longest; /* record */
	bool reading;
};

struct sorter *
sorter_open(size_t budget, struct diag *diag)
{
	struct sorter *sorter = allocate(diag, sizeof *sorter);

	if (sorter)
		*sorter = (struct sorter){.diag = diag,
		    .batch = {.budget = budget, .records = buf_new(diag)},
		    .runs = runs_new(diag)};
	return sorter;
}

void
sorter_close(struct sorter *sorter)
{
	if (!sorter)
		return;
	buf_free(&sorter->batch.records);
	merge_free(&sorter->merge);
	runs_free(&sorter->runs);
	free(sorter);
}

static void
spill(struct sorter *sorter)
{
	batch_sort(&sorter->batch);
	for (struct str record; (record = batch_next(&sorter->batch)).len;)
		runs_add(&sorter->runs, record);
	batch_clear(&sorter->batch);
}

char *
sorter_add(struct sorter *sorter, struct sort_key key, size_t len)
{
	sorter->longest = MAX(sorter->longest, len);
	if (!batch_has_room(&sorter->batch, len))
		spill(sorter);
	return batch_add(&sorter->batch, key, len);
}

void
sorter_add_bytes(struct sorter *sorter, struct sort_key key, struct str record)
{
	char *to = sorter_add(sorter, key, record.len);

	if (to)
		put_bytes(to, record.ptr, record.len);
}

/* Merges each `fan_in` runs into one. */
static void
thin_out_runs(struct sorter *sorter, size_t fan_in)
{
	struct runs merged = runs_new(sorter->diag);
	size_t count = runs_count(&sorter->runs);

	for (size_t first = 0; first < count; first += fan_in) {
		merge_start(&sorter->merge, &sorter->runs, first, MIN(fan_in, count - first),
		    sorter->batch.budget);
		for (struct str record; (record = merge_next(&sorter->merge)).len;)
			runs_add(&merged, record);
		merge_free(&sorter->merge);
	}
	runs_free(&sorter->runs);
	sorter->runs = merged;
}

static void
start_reading(struct sorter *sorter)
{
	/* A merge holds a whole record of each run. */
	size_t for_each_run = MAX(sorter->longest + RECORD_HEAD_SIZE, LEAST_READ);
	size_t fan_in = MAX(sorter->batch.budget / for_each_run, (size_t)2);

	sorter->reading = true;
	if (!runs_count(&sorter->runs)) {
		batch_sort(&sorter->batch);
		return;
	}
	spill(sorter);
	buf_free(&sorter->batch.records);
	while (runs_count(&sorter->runs) > fan_in)
		thin_out_runs(sorter, fan_in);
	merge_start(
	    &sorter->merge, &sorter->runs, 0, runs_count(&sorter->runs), sorter->batch.budget);
}

bool
sorter_next(struct sorter *sorter, struct sort_key *key, struct str *record)
{
	if (!sorter->reading && !sorter->diag->stopped)
		start_reading(sorter);
	if (sorter->diag->stopped)
		return false;

	struct str next =
	    runs_count(&sorter->runs) ? merge_next(&sorter->merge) : batch_next(&sorter->batch);
	if (!next.len)
		return false;
	*key = record_key(next.ptr);
	*record = str_after(next, RECORD_HEAD_SIZE);
	return true;
}
