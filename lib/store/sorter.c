#include "store/sorter.h"

#include <stdlib.h>

#include "run/queue.h"
#include "store/run_merge.h"

/* Below this for each run, a merge would spend its time in system calls. */
#define LEAST_READ (8 * KIB)

/* Half of a smaller batch is not worth waking a thread for. */
#define LEAST_HALVED (64 * KIB)

struct sorter {
	struct diag *diag;
	struct claim claim;
	struct batch batch;
	size_t longest; /* record */
	struct queue spills;
	bool has_spilled;
	bool is_halved; /* so that one batch fills while the job writes another */

	bool reading;
	struct runs runs;
	struct merge merge;
	const struct batch_entry *entries; /* if they are read, and not the merge */
	size_t taken;
};

/* Sorts a batch and adds it to the runs, which are the job's until reading starts. */
struct spill_job {
	struct queue_job job;
	struct batch batch;
	struct runs runs;
};

static void
open_job(struct queue_job *base)
{
	struct spill_job *job = (struct spill_job *)base;

	job->batch.records = buf_new(&base->diag);
	job->runs = runs_new(&base->diag);
}

static void
write_batch(struct queue_job *base)
{
	struct spill_job *job = (struct spill_job *)base;
	struct batch *batch = &job->batch;
	const struct batch_entry *entries = batch_needs_sort(batch) ? batch_sort(batch) : NULL;

	for (size_t i = 0; entries && i < batch->count; i++)
		runs_add_record(&job->runs, batch_record(batch, entries, i));
	for (size_t i = 0; !entries && i < batch->run_count; i++)
		runs_add(
		    &job->runs, batch_run(batch, i), batch->records.data + batch->runs[i].last);
	batch_clear(batch);
}

static void
close_job(struct queue_job *base)
{
	struct spill_job *job = (struct spill_job *)base;

	buf_free(&job->batch.records);
	runs_free(&job->runs);
}

static const struct queue_steps steps = {
    sizeof(struct spill_job), open_job, write_batch, .close = close_job};

struct sorter *
sorter_open(enum budget_share share, struct diag *diag)
{
	struct sorter *sorter = allocate(diag, sizeof *sorter);

	if (!sorter)
		return NULL;
	*sorter =
	    (struct sorter){diag, claim_new(share, diag), {buf_new(diag)}, .runs = runs_new(diag)};
	queue_open(&sorter->spills, &steps, NULL, 1, diag);
	return sorter;
}

void
sorter_close(struct sorter *sorter)
{
	if (!sorter)
		return;
	queue_close(&sorter->spills);
	buf_free(&sorter->batch.records);
	merge_free(&sorter->merge);
	runs_free(&sorter->runs);
	claim_free(&sorter->claim);
	free(sorter);
}

struct sorter *
sorter_reuse(struct sorter *sorter)
{
	if (!sorter || sorter->has_spilled) {
		sorter_close(sorter);
		return NULL;
	}
	batch_clear(&sorter->batch);
	merge_free(&sorter->merge);
	sorter->reading = false;
	sorter->entries = NULL;
	sorter->taken = 0;
	return sorter;
}

/* Leaves the batch empty. False with the run failed. */
static bool
spill(struct sorter *sorter)
{
	struct spill_job *job = queue_next(&sorter->spills);

	if (!job)
		return false;
	sorter->has_spilled = true;
	batch_swap(&sorter->batch, &job->batch);
	queue_start(&sorter->spills);
	if (!sorter->is_halved && queue_take(&sorter->spills))
		batch_swap(&sorter->batch, &job->batch);
	return true;
}

/* A batch keeps its size when the claim grows a little, since growing holds its records twice. */
static size_t
size_to_spill_at(const struct sorter *sorter)
{
	size_t size = sorter->claim.size >> sorter->is_halved;
	size_t capacity = sorter->batch.records.capacity;

	return sorter->has_spilled && capacity > size / 2 ? MIN(size, capacity) : size;
}

/* The claim grows in steps, and at each spill follows what the other claims leave. */
static NOINLINE bool
make_room(struct sorter *sorter, size_t len)
{
	struct batch *batch = &sorter->batch;
	struct claim *claim = &sorter->claim;
	size_t needed = batch_size(batch) + batch_cost(len);

	if (!sorter->has_spilled)
		claim_resize(claim, claim->size, needed + needed / 8 + LEAST_READ);
	if (batch->count && needed > size_to_spill_at(sorter)) {
		if (!spill(sorter))
			return false;
		claim_resize(claim, 0, SIZE_MAX);
		sorter->is_halved |= queue_threads(sorter->diag) > 1 && claim->size >= LEAST_HALVED;
	}

	size_t limit = claim->size >> sorter->is_halved;
	size_t most = sorter->has_spilled ? limit : claim_most(claim);
	if (!batch->count && batch->records.capacity > most && !buf_resize(&batch->records, most))
		return false;
	return batch_grow(batch, len, limit, most);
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

void
sorter_move_to(struct sorter *sorter, struct diag *diag)
{
	sorter->diag = sorter->batch.records.diag = sorter->spills.diag = diag;
}

/* Merges each `fan_in` runs into one. */
static void
thin_out_runs(struct sorter *sorter, size_t fan_in)
{
	struct runs merged = runs_new(sorter->diag);
	size_t count = runs_count(&sorter->runs);

	for (size_t first = 0; first < count; first += fan_in) {
		merge_start(&sorter->merge, &sorter->runs, first, MIN(fan_in, count - first),
		    sorter->claim.size);
		for (struct str record; (record = merge_next(&sorter->merge)).len;)
			runs_add_record(&merged, record);
		merge_free(&sorter->merge);
	}
	runs_free(&sorter->runs);
	sorter->runs = merged;
}

static void
merge_runs(struct sorter *sorter)
{
	struct spill_job *job = spill(sorter) ? queue_next(&sorter->spills) : NULL;

	if (!job)
		return;
	sorter->runs = job->runs;
	sorter->runs.starts.diag = sorter->runs.unwritten.diag = sorter->diag;
	job->runs = runs_new(&job->job.diag);
	queue_close(&sorter->spills);
	buf_free(&sorter->batch.records);

	/* A merge holds a whole record of each run. */
	size_t for_each_run = MAX(sorter->longest + RECORD_HEAD_SIZE, LEAST_READ);
	size_t size = claim_resize(
	    &sorter->claim, 0, runs_count(&sorter->runs) * MAX(for_each_run, RUNS_CHUNK));
	size_t fan_in = MAX(size / for_each_run, (size_t)2);

	while (runs_count(&sorter->runs) > fan_in)
		thin_out_runs(sorter, fan_in);
	merge_start(&sorter->merge, &sorter->runs, 0, runs_count(&sorter->runs), size);
}

static NOINLINE void
start_reading(struct sorter *sorter)
{
	sorter->reading = true;
	if (sorter->has_spilled)
		merge_runs(sorter);
	else if (batch_needs_sort(&sorter->batch))
		sorter->entries = batch_sort(&sorter->batch);
	else
		merge_start_batch(&sorter->merge, &sorter->batch);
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
