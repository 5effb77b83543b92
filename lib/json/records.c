#include "json/records.h"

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
	struct queue_job job;
	struct json_chunk chunk;
	void (*parse)(struct json_chunk *chunk);
	uint64_t offset; /* of the text */
	struct source *file; /* to read the text from; NULL if it lies in the window */
	struct buf bytes; /* as read from the file */
	const char *start; /* the guess */
};

static void
open_job(struct queue_job *opened)
{
	struct json_chunk_job *job = (struct json_chunk_job *)opened;
	const struct json_records *records = opened->owner;

	job->chunk = json_chunk_new(records->format, &opened->diag);
	job->chunk.options = records->options;
	job->parse = records->format->parse[vector_path(&opened->diag)];
	job->bytes = buf_new(&opened->diag);
}

static void
close_job(struct queue_job *closed)
{
	struct json_chunk_job *job = (struct json_chunk_job *)closed;

	json_chunk_free(&job->chunk);
	buf_free(&job->bytes);
}

void
json_records_free(struct json_records *records)
{
	queue_close(&records->queue);
	records->queue = (struct queue){0};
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

	size_t len = source_fill(job->file, text, JSON_CHUNK_SIZE + OVERLAP, job->offset, NULL);
	memset(text + len, 0, VECTOR_SLACK);
	return (struct str){text, len};
}

static void
parse_chunk(struct queue_job *started)
{
	struct json_chunk_job *job = (struct json_chunk_job *)started;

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
	struct json_chunk_job *job = queue_next(&records->queue);

	if (!job)
		return;
	job->offset = input_offset(walk->in);
	set_text(&job->chunk, input_window(walk->in));
	job->parse(&job->chunk);
	take(records, job, walk);
	walk->in->at = job->chunk.at;
}

/* False if the input has nothing at hand for it. */
static bool
start_job(struct queue *queue, struct input *in, uint64_t offset)
{
	bool is_file = input_can_read_at(in);
	struct json_chunk_job *job;

	if (offset >= (is_file ? input_size(in) : input_offset(in) + input_left(in)) ||
	    !(job = queue_next(queue)))
		return false;
	if (!is_file)
		set_text(
		    &job->chunk, str_after(input_window(in), (size_t)(offset - input_offset(in))));
	job->offset = offset;
	job->file = is_file ? in->source : NULL;
	queue_start(queue);
	return true;
}

/* Takes a job's results from the record at *offset on. False if it stopped short of its limit. */
static bool
finish_job(struct json_records *records, struct json_chunk_job *job, struct json_walk *walk,
    uint64_t *offset)
{
	struct json_chunk *chunk = &job->chunk;
	uint64_t start = *offset - job->offset;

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
	struct queue *queue = &records->queue;
	uint64_t offset = input_offset(in);
	uint64_t next = offset;

	for (bool goes_on = true; goes_on && !in->diag->stopped;) {
		while (queue_out(queue) < queue->depth && start_job(queue, in, next))
			next += JSON_CHUNK_SIZE;
		if (!queue_out(queue))
			break;
		goes_on = finish_job(records, queue_take(queue), walk, &offset);
		input_seek(in, offset);
	}
	if (queue_out(queue))
		records->parallel_from = offset + SERIAL_STRETCH;
	queue_drain(queue);
}

/* Whether there is enough at hand to share out. */
static bool
is_worth_jobs(struct json_records *records, struct input *in)
{
	if (records->queue.depth == 1 || input_offset(in) < records->parallel_from)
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
	static const struct queue_steps steps = {
	    sizeof(struct json_chunk_job), open_job, parse_chunk, NULL, close_job};
	struct input *in = walk->in;
	uint64_t start = input_offset(in);

	if (input_left(in) > LIMIT_RECORD)
		return false;
	if (!records->queue.depth) {
		unsigned threads = queue_threads(in->diag);

		records->parallel_from = start + SERIAL_STRETCH;
		queue_open(&records->queue, &steps, records,
		    threads > 1 ? MIN(JOBS_FOR_EACH_THREAD * threads, MOST_JOBS) : 1, in->diag);
	}
	if (is_worth_jobs(records, in))
		read_in_parallel(records, walk);
	else
		read_serially(records, walk);
	return input_offset(in) > start;
}
