#include "store/spiller.h"

#include <stdlib.h>

#include "run/job.h"

/* Half of a smaller batch is not worth waking a thread for. */
#define LEAST_HALVED (64 * KIB)

struct spiller {
	struct job job;
	struct diag *run_diag;
	bool has_half;

	/* The job's while it is pending. */
	struct batch half;
	struct runs runs;
	struct diag diag;
};

static void
spill(struct batch *batch, struct runs *runs)
{
	const struct batch_entry *entries = batch_needs_sort(batch) ? batch_sort(batch) : NULL;

	for (size_t i = 0; entries && i < batch->count; i++)
		runs_add_record(runs, batch_record(batch, entries, i));
	for (size_t i = 0; !entries && i < batch->run_count; i++) {
		struct sort_key last;
		struct str run = batch_run(batch, i, &last);

		runs_add(runs, run, last);
	}
	batch_clear(batch);
}

static void
spill_half(struct job *job)
{
	struct spiller *spiller = OWNER_OF(job, struct spiller, job);

	spill(&spiller->half, &spiller->runs);
}

struct spiller *
spiller_open(struct diag *diag)
{
	struct spiller *spiller = allocate(diag, sizeof *spiller);

	if (!spiller)
		return NULL;
	spiller->job.run = spill_half;
	spiller->run_diag = diag;
	diag_mute(diag, &spiller->diag);
	spiller->runs = runs_new(&spiller->diag);
	return spiller;
}

static void
await(struct spiller *spiller)
{
	job_wait(spiller->run_diag, &spiller->job);
	diag_take_failure(spiller->run_diag, &spiller->diag);
}

static void
halve(struct spiller *spiller, struct batch *batch)
{
	batch->budget /= 2;
	spiller->half = batch_new(batch->budget, spiller->run_diag);
	spiller->has_half = buf_resize(&batch->records, batch->budget);
}

void
spiller_take(struct spiller *spiller, struct batch *batch)
{
	if (spiller->has_half) {
		await(spiller);

		struct batch emptied = spiller->half;
		spiller->half = *batch;
		*batch = emptied;
		job_start(spiller->run_diag, &spiller->job);
		return;
	}
	spill(batch, &spiller->runs);
	diag_take_failure(spiller->run_diag, &spiller->diag);
	if (job_threads(spiller->run_diag) > 1 && batch->budget >= LEAST_HALVED)
		halve(spiller, batch);
}

struct runs
spiller_finish(struct spiller *spiller)
{
	await(spiller);

	struct runs runs = spiller->runs;
	runs.starts.diag = runs.unwritten.diag = spiller->run_diag;
	buf_free(&spiller->half.records);
	free(spiller);
	return runs;
}
