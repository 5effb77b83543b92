#include "io/frame_source.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/table.h"
#include "io/frames.h"
#include "io/unpacked_source.h"
#include "run/queue.h"

struct frame_job {
	struct queue_job job;
	struct frame frame;
};

struct frame_source {
	struct source source;
	struct position *position;
	struct str unread; /* of the job that was taken last */
	struct frame_fault untold; /* of the same */
	struct table faults; /* by offset */
	size_t faults_said;
	bool holds_faults, has_doubted_index;

	const struct frame_plan *plan;
	size_t spans_done;

	struct frame_walk walk; /* without a plan */
	struct source *rest; /* for other compressed data that follows. It owns the file */

	struct queue queue;
	struct diag diag; /* the queue's, since a read may have none */
};

static void
open_job(struct queue_job *job)
{
	((struct frame_job *)job)->frame = (struct frame){
	    unpacker_open(CODEC_ZSTD, &job->diag), buf_new(&job->diag), buf_new(&job->diag)};
}

static void
unpack_frame(struct queue_job *job)
{
	struct frame *frame = &((struct frame_job *)job)->frame;

	if (!frame->packed.len ||
	    zstd_unpack_frame(frame->codec, buf_str(&frame->packed), &frame->text, LIMIT_FRAME))
		return;
	if (!frame->fault.lost_lines)
		frame->fault = (struct frame_fault){frame->span.offset, 0, true};
	frame->fault.lost_lines += frame->span.lines;
}

static void
close_job(struct queue_job *job)
{
	struct frame *frame = &((struct frame_job *)job)->frame;

	codec_close(frame->codec);
	BUFS_FREE(&frame->packed, &frame->text);
}

static bool
fill_by_plan(struct frame_source *self, struct frame *frame)
{
	struct frame_head head;

	if (self->spans_done == BUF_COUNT(&self->plan->spans, struct frame_span))
		return false;

	struct frame_span span = frame->span =
	    BUF_ITEMS(&self->plan->spans, struct frame_span)[self->spans_done++];
	if (!span.size) {
		buf_add(&frame->text, buf_str(&self->plan->text));
		return true;
	}

	char *room = buf_room(&self->walk.window, span.size);
	struct str stored = {
	    room, room ? source_fill(self->walk.file, room, span.size, span.offset, NULL) : 0};
	if (stored.len > FRAME_HEAD_SIZE)
		buf_add(&frame->packed, str_after(stored, FRAME_HEAD_SIZE));
	if (!frame_read_head(stored, &head) || !frame->packed.len)
		frame->fault =
		    (struct frame_fault){span.offset, frame->packed.len ? 0 : span.lines, true};
	return room;
}

static bool
fill_job(struct frame_source *self, struct diag *diag)
{
	struct frame_job *job = queue_next(&self->queue);

	if (!job)
		return false;
	job->frame.packed.len = job->frame.text.len = 0;
	job->frame.fault = (struct frame_fault){0};
	return self->plan ? fill_by_plan(self, &job->frame)
			  : frame_walk_next(&self->walk, &job->frame, diag);
}

void
frame_source_doubt_index(struct frame_source *self, uint64_t offset, struct diag *diag)
{
	if (!self->has_doubted_index)
		diag_say(diag,
		    "%s%sthe index is damaged or cut at byte %" PRIu64
		    ", so the events are read without it",
		    self->position->name ? self->position->name : "",
		    self->position->name ? ": " : "", offset);
	self->has_doubted_index = true;
}

void
frame_source_report(struct frame_source *self, struct diag *diag)
{
	while (self->faults_said < table_count(&self->faults)) {
		const struct frame_fault *fault = table_at(&self->faults, self->faults_said++);

		self->position->unit = "byte";
		self->position->at = fault->offset;
		if (fault->lost_lines)
			diag_tally(diag, DIAG_DAMAGE, "input.lost_lines", fault->lost_lines,
			    "a compressed frame is damaged or cut; skipped its lines");
		else
			frame_source_doubt_index(self, fault->offset, diag);
		self->position->unit = NULL;
	}
}

static void
tell_fault(struct frame_source *self, struct diag *diag)
{
	struct frame_fault *fault = table_add(&self->faults, STR_OF(self->untold.offset), NULL);

	if (fault)
		*fault = self->untold;
	if (!self->holds_faults)
		frame_source_report(self, diag);
	self->untold.exists = false;
}

static bool
take_job(struct frame_source *self, bool works_ahead, struct diag *diag)
{
	struct queue *queue = &self->queue;

	while (works_ahead && queue_out(queue) < queue->depth && fill_job(self, NULL))
		queue_start(queue);

	struct frame_job *job = queue_take(queue);
	if (!job && fill_job(self, diag)) {
		job = queue_next(queue);
		queue_run(queue);
	}
	if (!job)
		return false;
	self->unread = buf_str(&job->frame.text);
	self->untold = job->frame.fault;
	return true;
}

static size_t
read_rest(struct frame_source *self, char *to, size_t room, uint64_t offset, struct diag *diag)
{
	if (diag)
		diag_take_failure(diag, &self->diag);
	if (!self->rest && diag && !diag->stopped && !self->plan &&
	    frame_walk_rest(&self->walk).len)
		self->rest = unpacked_source_open(self->walk.file, frame_walk_rest(&self->walk),
		    self->walk.read_offset, self->position, diag);
	return self->rest ? self->rest->read(self->rest, to, room, offset, diag) : 0;
}

static size_t
read_frames(struct source *source, char *to, size_t room, uint64_t offset, struct diag *diag)
{
	struct frame_source *self = (struct frame_source *)source;

	while (!self->unread.len || self->untold.exists) {
		if (self->untold.exists && !diag)
			return 0;
		if (self->untold.exists)
			tell_fault(self, diag);
		/* The first frame may be all that is wanted. */
		else if (self->rest || !take_job(self, offset && self->queue.depth > 1, diag))
			return read_rest(self, to, room, offset, diag);
	}

	size_t len = MIN(room, self->unread.len);
	memcpy(to, self->unread.ptr, len);
	self->unread = str_after(self->unread, len);
	return len;
}

static void
close_frames(struct source *source)
{
	struct frame_source *self = (struct frame_source *)source;
	struct source *owned = self->rest ? self->rest : self->walk.file;

	queue_close(&self->queue);
	owned->close(owned);
	table_free(&self->faults);
	buf_free(&self->walk.window);
	free(self);
}

struct source *
frame_source_open(
    struct source *packed, struct str start, struct position *position, struct diag *diag)
{
	static const struct queue_steps steps = {
	    sizeof(struct frame_job), open_job, unpack_frame, .close = close_job};
	struct frame_source *self = malloc(sizeof *self);
	unsigned threads = queue_threads(diag);

	if (!self) {
		diag_fail_memory(diag);
		return NULL;
	}
	memset(self, 0, offsetof(struct frame_source, diag));
	diag_mute(diag, &self->diag);
	self->source = (struct source){read_frames, close_frames};
	self->walk.file = packed;
	self->position = position;
	self->faults = table_new(sizeof(struct frame_fault), &self->diag);
	self->walk.window = buf_new(&self->diag);
	self->walk.read_offset = start.len;
	buf_add(&self->walk.window, start);
	queue_open(&self->queue, &steps, self, threads > 1 ? threads + 1 : 1, &self->diag);
	return &self->source;
}

struct frame_source *
frame_source_of(struct source *source)
{
	return source && source->read == read_frames ? (struct frame_source *)source : NULL;
}

struct source *
frame_source_file(const struct frame_source *self)
{
	return self->walk.file;
}

void
frame_source_restart(struct frame_source *self, const struct frame_plan *plan)
{
	queue_drain(&self->queue);
	self->holds_faults = true;
	self->plan = plan;
	self->unread.len = self->spans_done = self->walk.window.len = 0;
	self->untold.exists = false;
	self->walk = (struct frame_walk){self->walk.file, self->walk.window};
}
