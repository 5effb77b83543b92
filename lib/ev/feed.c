#include "ev/feed.h"

#include <stdlib.h>

#include "ev/writer.h"
#include "io/lines.h"
#include "run/queue.h"

/* With its events, a block of this size stays in the second-level cache. */
#define BLOCK_SIZE (128 * KIB)

/* Lines that come straight from notes are quick to make, and each block costs a wake-up. */
#define NOTED_LINES_SIZE (4 * BLOCK_SIZE)

/* Where lines are short, a block has less text, so as to hold about this many. */
#define BLOCK_LINES 1536
#define LEAST_TEXT (16 * KIB)

/* Blocks take fresh memory, so they are not used for a short stream, or for a thread's pause. */
#define BLOCKS_BEFORE_COPYING 4

struct block_job {
	struct queue_job job;
	struct ev_block block;
	struct feed_lines lines;
	struct feed_notes notes; /* of events after those of the block */
	feed_speller *spell;
	bool has_event; /* before the sink dropped any */
};

struct feed {
	/* The decoder's side. */
	struct ev_sink sink;
	struct input_listener listener;
	struct input *in;
	struct block_job *filling; /* NULL while events go straight to the sink */
	size_t size; /* of the events since the last block */
	size_t noted_size; /* at which a block of notes ends */
	unsigned spare_turns; /* blocks in a row that another thread could have taken */
	bool has_event, has_failed, is_refused;
	struct queue queue;
	struct diag diag;

	/* Both sides read these. */
	struct ev_sink *next;
	struct diag *run_diag;
	struct line_parser *parser;

	/* The sink's side. */
	char apart[CACHE_LINE]; /* so that the two sides write to different lines */
	struct position position;
	uint64_t lines_read;
	_Atomic size_t text_size; /* of the next block */
	bool has_parsed_event;
};

static void
open_block(struct queue_job *job)
{
	struct block_job *self = (struct block_job *)job;

	job->diag.holds_lines = true;
	self->block = ev_block_new(&job->diag);
	self->lines.scratch[0] = self->lines.scratch[1] = buf_new(&job->diag);
	self->notes = (struct feed_notes){buf_new(&job->diag), &self->block};
}

static void
close_block(struct queue_job *job)
{
	struct block_job *self = (struct block_job *)job;

	ev_block_free(&self->block);
	BUFS_FREE(&self->lines.scratch[0], &self->lines.scratch[1], &self->notes.bytes);
}

void
feed_prepare(const struct feed *feed, struct ev_block *block)
{
	block->result.len = 0;
	if (feed->next->prepare && ev_block_count(block))
		feed->next->prepare(feed->next, block);
}

static void
spell_notes(struct block_job *self, bool as_lines)
{
	if (!self->notes.bytes.len)
		return;
	self->notes.as_lines = as_lines;
	self->spell(&self->notes);
	self->notes.bytes.len = 0;
}

static void
prepare_block(struct queue_job *job)
{
	struct block_job *self = (struct block_job *)job;
	const struct feed *feed = job->owner;

	if (self->lines.at < self->lines.end)
		feed->parser->parse(feed->parser, &self->lines, &self->block);
	self->has_event = ev_block_count(&self->block) || self->notes.bytes.len;
	if (!ev_is_writer(feed->next))
		spell_notes(self, false);
	feed_prepare(feed, &self->block);
	spell_notes(self, true);
}

static void
give_prepared(struct feed *feed, struct ev_block *block, bool had_event)
{
	struct ev_sink *next = feed->next;
	struct diag *diag = feed->run_diag;

	diag->position = block->position = &feed->position;
	block->first_line = feed->lines_read + 1;
	if (next->take && had_event && !diag->stopped)
		next->take(next, block);
	for (size_t i = 0; !next->take && i < ev_block_count(block) && !diag->stopped; i++) {
		struct ev ev = ev_block_visit(block, i);

		ev_put(next, &ev);
	}
	feed->has_parsed_event |= had_event;
	block->events.len = 0;
}

static void
give_events(struct feed *feed, struct block_job *self)
{
	give_prepared(feed, &self->block, self->has_event);
	feed->lines_read += self->lines.count;
	self->lines.count = 0;
	diag_move(feed->run_diag, &self->job.diag);
}

static void
give_other_line(struct feed *feed, struct block_job *self)
{
	struct feed_lines *lines = &self->lines;
	struct str line = {self->block.text.data + lines->at, lines->end - lines->at};
	const char *newline = memchr(line.ptr, '\n', line.len);

	if (newline)
		line = str_between(line.ptr, newline);
	lines->at += line.len + (newline != NULL);
	feed->position.unit = "line";
	feed->position.at = ++feed->lines_read;
	feed->parser->take_other(feed->parser, line, newline != NULL);
}

/* What follows a line that stopped the parser is done here, by the same steps. */
static void
give_block(struct queue_job *job)
{
	struct block_job *self = (struct block_job *)job;
	struct feed *feed = job->owner;

	if (self->lines.count)
		feed->text_size = (size_t)MAX(
		    MIN(self->lines.at / self->lines.count, BLOCK_SIZE / BLOCK_LINES) * BLOCK_LINES,
		    LEAST_TEXT);
	give_events(feed, self);
	while (self->lines.at < self->lines.end && !feed->run_diag->stopped) {
		give_other_line(feed, self);
		prepare_block(job);
		give_events(feed, self);
	}
	self->block.text.len = 0;
}

/* Gives the sink all that the decoder has made and said. The run's diag is then the caller's. */
static void
catch_up(struct input_listener *listener)
{
	struct feed *feed = OWNER_OF(listener, struct feed, listener);

	if (feed->filling)
		queue_run(&feed->queue);
	queue_drain(&feed->queue);
	feed->filling = NULL;
	feed->run_diag->position = feed->diag.position;
	if (feed->parser)
		input_at_line(feed->in, feed->lines_read + (input_left(feed->in) > 0));

	/* A decoder that has failed may still give what it holds, unless the sink failed first. */
	feed->is_refused |= feed->run_diag->stopped && !feed->has_failed;
	feed->has_failed = feed->diag.stopped;
	diag_move(feed->run_diag, &feed->diag);
	if (feed->is_refused)
		feed->diag.stopped = feed->diag.has_news = true;
}

/* Blocks end at the same events whoever takes them, since the counts are passed on there. */
static void
end_block(struct feed *feed)
{
	feed->size = 0;
	feed->spare_turns = queue_is_worth_it(&feed->queue) ? feed->spare_turns + 1 : 0;
	if (feed->diag.stopped || feed->run_diag->stopped ||
	    feed->spare_turns < BLOCKS_BEFORE_COPYING) {
		catch_up(&feed->listener);
		return;
	}
	if (feed->filling) {
		diag_move(&feed->filling->job.diag, &feed->diag);
		queue_start(&feed->queue);
	} else {
		catch_up(&feed->listener);
	}
	if (!(feed->filling = queue_next(&feed->queue)))
		catch_up(&feed->listener);
}

static NOINLINE void
add_to_block(struct feed *feed, const struct ev *ev)
{
	const struct position *position = &feed->in->position;

	spell_notes(feed->filling, false);
	ev_block_add(
	    &feed->filling->block, ev, *(position->unit ? position->unit : ""), position->at);
}

ALWAYS_INLINE void
pass_on(struct feed *feed, const struct ev *ev, size_t size)
{
	feed->size += size + sizeof(struct block_event);
	if (feed->filling)
		add_to_block(feed, ev);
	else
		ev_put(feed->next, ev);
}

/* An event that is larger than a block is not copied. */
static NOINLINE void
put_with_care(struct feed *feed, const struct ev *ev, size_t size)
{
	bool is_sound = size <= LIMIT_LINE && ev_check_time(ev, &feed->diag);

	feed->has_event = true;
	if (size > LIMIT_LINE)
		diag_fail_limit(&feed->diag, "an event's line", LIMIT_LINE);
	if (feed->diag.has_news || feed->size + size > BLOCK_SIZE || feed->run_diag->stopped)
		end_block(feed);
	if (size > BLOCK_SIZE)
		catch_up(&feed->listener);
	if (is_sound && !feed->is_refused)
		pass_on(feed, ev, size);
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct feed *feed = (struct feed *)sink;
	size_t size = ev_text_size(ev);

	if (feed->diag.has_news || feed->size + size > BLOCK_SIZE || !ev_is_in_range(ev) ||
	    (!feed->filling && feed->run_diag->stopped))
		put_with_care(feed, ev, size);
	else
		pass_on(feed, ev, size);
}

static void
put_bulk(struct ev_sink *sink, const struct ev_bulk *bulk)
{
	struct feed *feed = (struct feed *)sink;

	catch_up(&feed->listener);
	if (!feed->run_diag->stopped)
		feed->next->put_bulk(feed->next, bulk);
}

struct ev_sink *
feed_sink(struct feed *feed)
{
	return &feed->sink;
}

struct feed *
feed_of(struct ev_sink *sink)
{
	struct feed *feed = (struct feed *)sink;

	return sink->put == put && queue_threads(&feed->diag) > 1 ? feed : NULL;
}

/* Such a decoder is quick, so its blocks are larger: each costs a wake-up. */
struct ev_block *
feed_block(struct feed *feed)
{
	if (!feed->filling)
		return NULL;
	feed->size = feed->filling->block.events.len + feed->filling->block.text.len;
	feed->has_event = true;
	if (feed->diag.has_news || feed->size > 2 * BLOCK_SIZE)
		end_block(feed);
	return feed->filling ? &feed->filling->block : NULL;
}

/* Notes go in a block even if this thread will spell them. False once either side has failed. */
static NOINLINE bool
start_noting(struct feed *feed)
{
	feed->has_event = true;
	end_block(feed);
	if (!feed->filling && !feed->diag.stopped && !feed->run_diag->stopped)
		feed->filling = queue_next(&feed->queue);
	return feed->filling;
}

struct buf *
feed_note(struct ev_sink *sink, feed_speller *spell, size_t line_size)
{
	struct feed *feed = (struct feed *)sink;

	if (sink->put != put ||
	    ((!feed->filling || feed->diag.has_news || feed->size > feed->noted_size) &&
		!start_noting(feed)))
		return NULL;
	feed->size += line_size;
	feed->filling->spell = spell;
	return &feed->filling->notes.bytes;
}

void
feed_await_notes(struct ev_sink *sink)
{
	if (sink->put == put)
		feed_catch_up((struct feed *)sink);
}

void
feed_catch_up(struct feed *feed)
{
	catch_up(&feed->listener);
}

bool
feed_give(struct feed *feed, struct ev_block *block)
{
	give_prepared(feed, block, true);
	block->text.len = 0;
	return !feed->run_diag->stopped;
}

void
feed_read_lines(struct feed *feed, struct line_parser *parser)
{
	struct block_job *job;

	feed->parser = parser;
	feed->text_size = LEAST_TEXT;
	feed->lines_read = input_lines_read(feed->in);
	while (!feed->run_diag->stopped) {
		size_t len = input_await_lines(feed->in, feed->text_size);

		if (!len || !(job = queue_next(&feed->queue)))
			break;
		job->lines.at = input_hand_over(feed->in, len, &job->block.text);
		job->lines.end = job->job.diag.stopped ? 0 : job->lines.at + len;
		if (input_offset(feed->in) > BLOCK_SIZE && len <= 2 * BLOCK_SIZE) {
			queue_start(&feed->queue);
			continue;
		}

		/* A small input needs no thread, and only one long line is held at a time. */
		queue_run(&feed->queue);
		if (len > 2 * BLOCK_SIZE)
			close_block(&job->job);
	}
}

struct feed *
feed_open(struct input *in, struct ev_sink *sink)
{
	static const struct queue_steps steps = {
	    sizeof(struct block_job), open_block, prepare_block, give_block, close_block};
	struct feed *feed = malloc(sizeof *feed);
	unsigned threads = queue_threads(in->diag);

	if (!feed) {
		diag_fail_memory(in->diag);
		return NULL;
	}
	memset(feed, 0, offsetof(struct feed, diag));
	memset(&feed->next, 0, sizeof *feed - offsetof(struct feed, next));
	feed->sink = (struct ev_sink){put, NULL, sink->needs};
	feed->sink.put_bulk = sink->put_bulk ? put_bulk : NULL;
	feed->listener.before_wait = catch_up;
	feed->in = in;
	feed->noted_size = ev_is_writer(sink) ? NOTED_LINES_SIZE : 2 * BLOCK_SIZE;
	feed->next = sink;
	feed->run_diag = in->diag;
	feed->position.name = in->diag->position ? in->diag->position->name : NULL;
	diag_defer(in->diag, &feed->diag);
	queue_open(&feed->queue, &steps, feed, threads > 1 ? threads + 2 : 1, &feed->diag);
	in->diag = in->window.diag = &feed->diag;
	in->listener = &feed->listener;
	return feed;
}

bool
feed_close(struct feed *feed)
{
	struct input *in = feed->in;

	catch_up(&feed->listener);
	queue_close(&feed->queue);
	in->diag = in->window.diag = feed->run_diag;
	in->listener = NULL;

	bool has_event = feed->has_event || feed->size || feed->has_parsed_event;
	free(feed);
	return has_event;
}

void
feed_fail_for_no_event(struct input *in)
{
	struct diag *diag = in->diag;
	const char *fault = NULL;

	for (struct tally *tally = diag->tallies; tally < diag->tallies + diag->tally_count;
	     tally++) {
		if (!fault && tally_is_unsaid(tally) && !tally->is_note)
			fault = tally->message;
		diag_forget(diag, tally->name);
	}
	input_nowhere(in);
	if (!fault) {
		diag_fail(diag, "no event could be read");
		return;
	}

	/* That message starts with the input's name already. */
	const char *name = in->position.name;
	in->position.name = NULL;
	diag_fail(diag, "%s; no event could be read", fault);
	in->position.name = name;
}
