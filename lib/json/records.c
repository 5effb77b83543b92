#include "json/records.h"

#include <stdlib.h>

#include "run/job.h"

/* Taking the results is the slower half, so more jobs than this would only wait. */
#define MOST_JOBS 12
#define JOBS_FOR_EACH_THREAD 3

/* A chunk's last record may end this far past its limit. */
#define OVERLAP (8 * KIB)

/*
 * At the start, and after jobs have met something that stops them, one thread reads this much.
 * So a small file needs no threads, and the work that damage wastes is in proportion.
 */
#define SERIAL_STRETCH (512 * KIB)

/* How much of a pipe or of unpacked input is shared out at once. */
#define GATHERED_SIZE (2 * MIB)

struct json_chunk_job {
	struct job job;
	struct json_chunk chunk;
	void (*parse)(struct json_chunk *chunk);
	uint64_t offset; /* of the text */
	const struct input *file; /* to read the text from; NULL if it lies in the window */
	struct buf bytes; /* as read from the file */
	const char *start; /* the guess */
	struct diag diag;
};

static bool
open_jobs(struct json_records *records, struct diag *diag)
{
	size_t threads = job_threads(diag);
	size_t count = threads > 1 ? MIN(JOBS_FOR_EACH_THREAD * threads, MOST_JOBS) : 1;

	if (!(records->jobs = allocate(diag, count * sizeof *records->jobs)))
		return false;
	records->job_count = count;
	for (struct json_chunk_job *job = records->jobs; job < records->jobs + count; job++) {
		diag_mute(diag, &job->diag);
		job->chunk = json_chunk_new(records->format, &job->diag);
		job->chunk.options = records->options;
		job->parse = records->format->parse[vector_path(diag)];
		job->bytes = buf_new(&job->diag);
	}
	return true;
}

void
json_records_free(struct json_records *records)
{
	for (size_t i = 0; i < records->job_count; i++) {
		json_chunk_free(&records->jobs[i].chunk);
		buf_free(&records->jobs[i].bytes);
	}
	free(records->jobs);
	records->jobs = NULL;
	records->job_count = 0;
}

static void
set_text(struct json_chunk *chunk, struct str text)
{
	chunk->text = text;
	chunk->at = text.ptr;
	chunk->limit = text.ptr + MIN(text.len, JSON_CHUNK_SIZE);
}

static struct str
read_text(struct json_chunk_job *job)
{
	static const char nothing[VECTOR_SLACK];
	char *text = buf_room(&job->bytes, JSON_CHUNK_SIZE + OVERLAP + VECTOR_SLACK);

	if (!text)
		return (struct str){nothing, 0};

	size_t len = input_read_at(job->file, job->offset, text, JSON_CHUNK_SIZE + OVERLAP);
	memset(text + len, 0, VECTOR_SLACK);
	return (struct str){text, len};
}

static void
run(struct job *started)
{
	struct json_chunk_job *job = OWNER_OF(started, struct json_chunk_job, job);

	if (job->file)
		set_text(&job->chunk, read_text(job));
	json_chunk_guess_start(&job->chunk);
	job->start = job->chunk.at;
	job->parse(&job->chunk);
}

/* Gives the owner all that a job has made, and returns the offset at which the job ended. */
static uint64_t
take(struct json_records *records, const struct json_chunk_job *job, struct json_walk *walk)
{
	const struct json_chunk *chunk = &job->chunk;
	const struct json_leftover *leftovers = BUF_ITEMS(&chunk->leftovers, struct json_leftover);
	struct str results = buf_str(&chunk->results);
	size_t taken = 0;

	for (size_t i = 0; i < BUF_COUNT(&chunk->leftovers, struct json_leftover); i++) {
		struct str before = {results.ptr, leftovers[i].results_before};

		records->take_results(records, str_after(before, taken), job->offset);
		taken = before.len;
		input_at_byte(walk->in, job->offset + leftovers[i].start);

		json_token *root =
		    json_scan_plain(&walk->json, str_after(chunk->text, leftovers[i].start));
		if (root)
			records->take_record(records, root);
	}
	records->take_results(records, str_after(results, taken), job->offset);
	return job->offset + (uint64_t)(chunk->at - chunk->text.ptr);
}

static void
read_serially(struct json_records *records, struct json_walk *walk)
{
	struct json_chunk_job *job = records->jobs;

	job->offset = input_offset(walk->in);
	set_text(&job->chunk, input_window(walk->in));
	job->parse(&job->chunk);
	take(records, job, walk);
	walk->in->at = job->chunk.at;
}

/* False if the input has nothing at hand for it. */
static bool
start_job(struct json_chunk_job *job, struct input *in, uint64_t offset)
{
	bool is_file = input_can_read_at(in);

	if (offset >= (is_file ? input_size(in) : input_offset(in) + input_left(in)))
		return false;
	if (!is_file)
		set_text(
		    &job->chunk, str_after(input_window(in), (size_t)(offset - input_offset(in))));
	job->job.run = run;
	job->offset = offset;
	job->file = is_file ? in : NULL;
	job_start(in->diag, &job->job);
	return true;
}

/* Takes a job's results from the record at *offset on. False if it stopped short of its limit. */
static bool
finish_job(struct json_records *records, struct json_chunk_job *job, struct json_walk *walk,
    uint64_t *offset)
{
	struct json_chunk *chunk = &job->chunk;
	uint64_t start = *offset - job->offset;

	job_wait(walk->in->diag, &job->job);
	if (start >= chunk->text.len)
		return false;
	if (job->start != chunk->text.ptr + start) {
		chunk->at = chunk->text.ptr + start;
		job->parse(chunk);
	}
	*offset = take(records, job, walk);
	return *offset >= job->offset + JSON_CHUNK_SIZE;
}

static void
read_in_parallel(struct json_records *records, struct json_walk *walk)
{
	struct input *in = walk->in;
	const size_t count = records->job_count;
	const uint64_t first = input_offset(in);
	uint64_t offset = first;
	uint64_t started = 0;
	uint64_t finished = 0;

	for (bool goes_on = true; goes_on && !in->diag->stopped; finished++) {
		while (started < finished + count &&
		    start_job(
			&records->jobs[started % count], in, first + started * JSON_CHUNK_SIZE))
			started++;
		if (started == finished)
			break;
		goes_on = finish_job(records, &records->jobs[finished % count], walk, &offset);
		input_seek(in, offset);
	}
	if (finished < started)
		records->parallel_from = offset + SERIAL_STRETCH;
	for (; finished < started; finished++)
		job_wait(in->diag, &records->jobs[finished % count].job);
}

/* Whether there is enough at hand to share out. */
static bool
is_worth_jobs(struct json_records *records, struct input *in)
{
	if (records->job_count == 1 || input_offset(in) < records->parallel_from)
		return false;
	if (input_can_read_at(in))
		return input_size(in) > input_offset(in) + JSON_CHUNK_SIZE;
	input_gather(in, GATHERED_SIZE);
	if (input_left(in) > JSON_CHUNK_SIZE)
		return true;
	records->parallel_from = input_offset(in) + input_left(in);
	return false;
}

bool
json_records_read(struct json_records *records, struct json_walk *walk)
{
	struct input *in = walk->in;
	uint64_t start = input_offset(in);

	if (input_left(in) > LIMIT_RECORD)
		return false;
	if (!records->jobs) {
		records->parallel_from = start + SERIAL_STRETCH;
		if (!open_jobs(records, in->diag))
			return false;
	}
	if (is_worth_jobs(records, in))
		read_in_parallel(records, walk);
	else
		read_serially(records, walk);
	return input_offset(in) > start;
}
