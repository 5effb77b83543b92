#include "store/sorter.h"

#include <stdlib.h>

#include "store/run_merge.h"
#include "store/spiller.h"

/* Below this for each run, a merge would spend its time in system calls. */
#define LEAST_READ (8 * KIB)

struct sorter {
	struct diag *diag;
	size_t budget;
	struct batch batch;
	struct spiller *spiller; /* from the first spill until reading starts */
	struct runs runs;
	struct merge merge;
	size_t longest; /* record */
	bool reading;
	const struct batch_entry *entries; /* if they are read, and not the merge */
	size_t taken;
};

struct sorter *
sorter_open(size_t budget, struct diag *diag)
{
	struct sorter *sorter = allocate(diag, sizeof *sorter);

	if (sorter)
		*sorter =
		    (struct sorter){diag, budget, batch_new(budget, diag), .runs = runs_new(diag)};
	return sorter;
}

void
sorter_close(struct sorter *sorter)
{
	if (!sorter)
		return;
	if (sorter->spiller)
		sorter->runs = spiller_finish(sorter->spiller);
	buf_free(&sorter->batch.records);
	merge_free(&sorter->merge);
	runs_free(&sorter->runs);
	free(sorter);
}

static NOINLINE bool
make_room(struct sorter *sorter, size_t len)
{
	if (!batch_may_grow(&sorter->batch, len)) {
		if (!sorter->spiller && !(sorter->spiller = spiller_open(sorter->diag)))
			return false;
		spiller_take(sorter->spiller, &sorter->batch);
	}
	return batch_grow(&sorter->batch, len);
}

char *
sorter_add_words(struct sorter *sorter, int64_t major, uint64_t minor, uint64_t least, size_t len)
{
	sorter->longest = MAX(sorter->longest, len);
	if (batch_cost(len) > sorter->batch.room && !make_room(sorter, len))
		return NULL;
	return batch_add(&sorter->batch, (struct sort_key){major, {minor, least}}, len);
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
		    sorter->budget);
		for (struct str record; (record = merge_next(&sorter->merge)).len;)
			runs_add_record(&merged, record);
		merge_free(&sorter->merge);
	}
	runs_free(&sorter->runs);
	sorter->runs = merged;
}

static NOINLINE void
start_reading(struct sorter *sorter)
{
	/* A merge holds a whole record of each run. */
	size_t for_each_run = MAX(sorter->longest + RECORD_HEAD_SIZE, LEAST_READ);
	size_t fan_in = MAX(sorter->budget / for_each_run, (size_t)2);

	sorter->reading = true;
	if (!sorter->spiller) {
		if (batch_needs_sort(&sorter->batch))
			sorter->entries = batch_sort(&sorter->batch);
		else
			merge_start_batch(&sorter->merge, &sorter->batch);
		return;
	}
	spiller_take(sorter->spiller, &sorter->batch);
	sorter->runs = spiller_finish(sorter->spiller);
	sorter->spiller = NULL;
	buf_free(&sorter->batch.records);
	while (runs_count(&sorter->runs) > fan_in)
		thin_out_runs(sorter, fan_in);
	merge_start(&sorter->merge, &sorter->runs, 0, runs_count(&sorter->runs), sorter->budget);
}

bool
sorter_is_in_memory(const struct sorter *sorter)
{
	return !runs_count(&sorter->runs);
}

struct str
sorter_next_with_head(struct sorter *sorter)
{
	if (!sorter->reading && !sorter->diag->stopped)
		start_reading(sorter);
	if (sorter->diag->stopped)
		return (struct str){0};
	if (!sorter->entries)
		return merge_next(&sorter->merge);
	return sorter->taken < sorter->batch.count
	    ? batch_record(&sorter->batch, sorter->entries, sorter->taken++)
	    : (struct str){0};
}
