#include "format/ftrace/line_jobs.h"

#include "run/queue.h"

#define TEXT_SIZE (96 * KIB)

/* Short lines, which are no events, must not take much more memory than their text. */
#define MOST_LINES 2048

/* It ends after the last value that is set. */
struct job_line {
	struct str text;
	uint32_t size;
	bool is_parsed;
	struct ftrace_parsed parsed;
};

struct line_job {
	struct queue_job job;
	struct buf text, lines;
	struct str rest; /* of the text, past the lines */
	struct ftrace_events events;
};

static void
open_job(struct queue_job *base)
{
	struct line_job *job = (struct line_job *)base;

	job->text = job->lines = buf_new(&base->diag);
	job->events = ftrace_events_new(false, &base->diag);
	job->events.is_ahead = true;
}

static void
close_job(struct queue_job *base)
{
	struct line_job *job = (struct line_job *)base;

	BUFS_FREE(&job->text, &job->lines);
	ftrace_events_free(&job->events);
}

static inline struct str
take_line(struct str *rest)
{
	struct str line = str_between(rest->ptr, memchr(rest->ptr, '\n', rest->len));

	*rest = str_after(*rest, line.len + 1);
	return ftrace_trim_end(line);
}

static inline size_t
size_of(const struct job_line *line)
{
	const struct ftrace_value *end = line->parsed.event.values + FTRACE_MOST_VALUES;

	if (!line->is_parsed)
		return offsetof(struct job_line, parsed);
	while (end > line->parsed.event.values && !end[-1].text.ptr)
		end--;
	return (size_t)((const char *)end - (const char *)line);
}

static void
parse_lines(struct queue_job *base)
{
	struct line_job *job = (struct line_job *)base;
	struct job_line *line;

	for (size_t count = 0; count < MOST_LINES && job->rest.len &&
	     (line = (struct job_line *)(void *)buf_room(&job->lines, sizeof *line));
	     count++) {
		struct str text = line->text = take_line(&job->rest);

		buf_claim_ahead(&job->lines, sizeof *line);
		line->is_parsed = text.len && !is_one_of(text.ptr[text.len - 1], ">;\\") &&
		    ftrace_parse_event(text, &line->parsed.line) &&
		    ftrace_read_values(&job->events, &line->parsed);
		job->lines.len += line->size = (uint32_t)size_of(line);
	}
}

static void
play_lines(struct line_job *job, struct ftrace_reader *reader, struct input *in, uint64_t *count)
{
	struct ftrace_parsed parsed;

	for (size_t at = 0; at < job->lines.len && !in->diag->stopped;) {
		const struct job_line *line = (const void *)(job->lines.data + at);

		FETCH_AHEAD(line);
		FETCH_AHEAD((const char *)line + 2 * CACHE_LINE);
		FETCH_AHEAD(line->text.ptr);
		at += line->size;
		input_at_line(in, ++*count);
		if (!line->is_parsed || reader->section != SECTION_EVENTS) {
			ftrace_read_line(reader, line->text);
			continue;
		}
		ftrace_clear_values(&parsed.event);
		memcpy(&parsed, &line->parsed, line->size - offsetof(struct job_line, parsed));
		ftrace_take_parsed(reader, &parsed);
	}
	job->lines.len = 0;
	while (job->rest.len && !in->diag->stopped) {
		input_at_line(in, ++*count);
		ftrace_read_line(reader, take_line(&job->rest));
	}
}

/* The size of the whole lines that are at hand, or 0 if they are few. */
static size_t
gather_lines(struct input *in)
{
	input_gather(in, TEXT_SIZE);

	size_t len = MIN(input_left(in), TEXT_SIZE);
	while (len > TEXT_SIZE / 4 && in->at[len - 1] != '\n')
		len--;
	return len > TEXT_SIZE / 4 && !in->diag->stopped ? len : 0;
}

void
ftrace_read_in_jobs(struct ftrace_reader *reader, struct input *in, uint64_t *line_count)
{
	static const struct queue_steps steps = {
	    sizeof(struct line_job), open_job, parse_lines, .close = close_job};
	struct queue queue;
	struct line_job *job;

	queue_open(&queue, &steps, NULL, MIN(queue_threads(in->diag), 4) + 2, in->diag);
	for (size_t len; (len = gather_lines(in)) && (job = queue_next(&queue));) {
		play_lines(job, reader, in, line_count);

		size_t start = input_hand_over(in, len, &job->text);
		job->rest =
		    job->job.diag.stopped ? STR("") : (struct str){job->text.data + start, len};
		queue_start(&queue);
	}
	while ((job = queue_take(&queue)))
		play_lines(job, reader, in, line_count);
	queue_close(&queue);
}
