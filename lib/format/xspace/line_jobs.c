#include "format/xspace/line_jobs.h"

#include <stdlib.h>

#include "ev/feed.h"
#include "run/queue.h"
#include "store/spool.h"

#define SHORTEST_LINE (256 * KIB)

/* Pieces are sized to give blocks of about this size. A name may make an event of any size. */
#define USUAL_BLOCK (320 * KIB)
#define LARGEST_BLOCK (2 * MIB)
#define LARGEST_PIECE (512 * KIB)

struct xline_jobs {
	struct xline *line;
	struct source *source;
	struct feed *feed;
	struct queue queue;
	struct spool cuts; /* of uint64_t */
	uint64_t offered; /* the last of those */
	uint64_t cut; /* the last that was taken */

	/* The jobs write these. */
	uint64_t given; /* the offset up to which the sink has the events */
	_Atomic size_t piece_size;
	_Atomic bool is_stuck;
};

/* Reads one piece at a time. */
struct reader {
	struct queue_job job;
	uint64_t at, end;
	struct ev_sink sink;
	struct ev_block block;
	struct buf bytes;
	struct input in;
	struct xline line;
	struct xlines lines;
	struct xplane plane;
	struct diag diag; /* only shows that there is a fault, which the owner finds again */
};

static void
add_to_block(struct ev_sink *sink, const struct ev *ev)
{
	struct reader *reader = OWNER_OF(sink, struct reader, sink);

	if (reader->block.text.len + ev_text_size(ev) > LARGEST_BLOCK)
		reader->diag.stopped = true;
	else
		ev_block_add(&reader->block, ev, 'b', reader->in.position.at);
}

static void
open_reader(struct queue_job *job)
{
	struct reader *reader = (struct reader *)job;
	const struct xline_jobs *jobs = job->owner;

	diag_mute(&job->diag, &reader->diag);
	reader->sink.put = add_to_block;
	reader->block = ev_block_new(&reader->diag);
	reader->bytes = buf_new(&reader->diag);
	reader->lines = (struct xlines){&reader->plane, &reader->sink};
	xplane_borrow(&reader->plane, jobs->line->lines->plane, &reader->diag);
	reader->line = xline_new(&reader->lines, &reader->diag);
}

static void
close_reader(struct queue_job *job)
{
	struct reader *reader = (struct reader *)job;

	xline_free(&reader->line);
	xplane_free(&reader->plane);
	buf_free(&reader->bytes);
	ev_block_free(&reader->block);
}

static bool
is_clean(const struct reader *reader)
{
	return !reader->diag.stopped && !reader->diag.tally_count;
}

static void
decode_piece(struct queue_job *job)
{
	struct reader *reader = (struct reader *)job;
	struct xline_jobs *jobs = job->owner;
	const struct xline *line = jobs->line;
	size_t len = (size_t)(reader->end - reader->at);

	if (!is_clean(reader) || jobs->is_stuck)
		return;
	reader->bytes.len = 0;
	if (!buf_new_item(&reader->bytes, len) ||
	    source_fill(jobs->source, reader->bytes.data, len, reader->at, NULL) < len) {
		reader->diag.stopped = true;
		return;
	}
	reader->in = input_over(&reader->bytes, reader->at);
	reader->line.start = line->start;
	reader->line.process = line->process;
	reader->line.track = line->track;
	reader->line.is_bare = line->is_bare;
	reader->line.is_skimmed = line->is_skimmed;
	xline_emit_events(&reader->line, (struct walk){&reader->in, reader->at, reader->end});
	jobs->piece_size = (size_t)((uint64_t)len * USUAL_BLOCK /
	    (len + reader->block.events.len + reader->block.text.len));
	if (is_clean(reader))
		feed_prepare(jobs->feed, &reader->block);
}

static void
give_piece(struct queue_job *job)
{
	struct reader *reader = (struct reader *)job;
	struct xline_jobs *jobs = job->owner;
	struct xlines *lines = jobs->line->lines;

	if (jobs->is_stuck || !is_clean(reader) ||
	    (reader->lines.shown && !feed_give(jobs->feed, &reader->block))) {
		jobs->is_stuck = true;
		return;
	}
	jobs->given = reader->end;
	lines->shown += reader->lines.shown;
	lines->hidden += reader->lines.hidden;
	lines->plane->hidden_stats += reader->plane.hidden_stats;
	lines->plane->opaque_stats += reader->plane.opaque_stats;
	reader->lines.shown = reader->lines.hidden = 0;
	reader->plane.hidden_stats = reader->plane.opaque_stats = 0;
}

static void
open_queue(struct xline_jobs *jobs, struct diag *diag)
{
	static const struct queue_steps steps = {
	    sizeof(struct reader), open_reader, decode_piece, give_piece, close_reader};

	queue_open(&jobs->queue, &steps, jobs, queue_threads(diag) + 2, diag);
}

struct xline_jobs *
xline_jobs_open(struct xline *line, struct input *in)
{
	const struct xlines *lines = line->lines;
	struct feed *feed = feed_of(lines->sink);
	struct xline_jobs *jobs =
	    feed && lines->plane && !lines->flows ? allocate(in->diag, sizeof *jobs) : NULL;

	if (!jobs)
		return NULL;
	*jobs = (struct xline_jobs){line, in->source, feed, .cuts = spool_new(in->diag)};
	open_queue(jobs, in->diag);
	return jobs;
}

void
xline_jobs_close(struct xline_jobs *jobs)
{
	if (!jobs)
		return;
	queue_close(&jobs->queue);
	spool_free(&jobs->cuts);
	free(jobs);
}

bool
xline_jobs_start_line(struct xline_jobs *jobs, struct walk line)
{
	if (!jobs || line.end - line.at < SHORTEST_LINE)
		return false;
	spool_free(&jobs->cuts);
	jobs->offered = jobs->cut = line.at;
	jobs->piece_size = 0;
	return true;
}

void
xline_jobs_offer_cut(struct xline_jobs *jobs, uint64_t at)
{
	if (at - jobs->offered < XLINE_CUT_SPACING * 3 / 4)
		return;
	jobs->offered = at;
	SPOOL_ADD(&jobs->cuts, at);
}

/* Moves on by at least `len` bytes, or to the last cut. Returns how far. */
static uint64_t
move_on(struct xline_jobs *jobs, uint64_t len)
{
	uint64_t start = jobs->cut;
	const uint64_t *cut;

	while (jobs->cut - start <= len && jobs->cut < jobs->offered &&
	    (cut = SPOOL_TAKE(&jobs->cuts, uint64_t)))
		jobs->cut = *cut;
	return jobs->cut - start;
}

/* Goes on to the last cut, or until a piece is dropped. */
static void
run_jobs(struct xline_jobs *jobs)
{
	struct reader *reader;

	jobs->given = jobs->cut;
	jobs->is_stuck = false;
	feed_catch_up(jobs->feed);
	while ((reader = queue_next(&jobs->queue)) && !jobs->is_stuck) {
		uint64_t len = move_on(jobs, jobs->piece_size);

		if (!len || len > LARGEST_PIECE)
			break;
		reader->at = jobs->cut - len;
		reader->end = jobs->cut;
		queue_start(&jobs->queue);
	}
	queue_drain(&jobs->queue);
	if (jobs->is_stuck) {
		/* The readers still hold the pieces that were dropped. */
		queue_close(&jobs->queue);
		open_queue(jobs, jobs->queue.diag);
	}
	feed_catch_up(jobs->feed);
}

/* Where pieces are dropped again and again, the owner reads ever more before it tries again. */
void
xline_jobs_emit(struct xline_jobs *jobs, struct walk *walk)
{
	struct diag *diag = walk->in->diag;
	uint64_t pause = SHORTEST_LINE;

	while (jobs->cut < jobs->offered && !diag->stopped) {
		run_jobs(jobs);
		pause = jobs->given - walk->at > pause ? SHORTEST_LINE : 2 * pause;
		move_on(jobs, pause);
		xline_emit_events(jobs->line, (struct walk){walk->in, jobs->given, jobs->cut});
		walk->at = jobs->cut;
	}
}
