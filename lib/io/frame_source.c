#include "io/frame_source.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/table.h"
#include "io/codec.h"
#include "io/frames.h"
#include "io/unpacked_source.h"
#include "run/queue.h"

#define READ_SIZE (64 * KIB)

/* Damage that lost no line was to the index alone. */
struct fault {
	uint64_t offset, lost_lines;
	bool exists;
};

struct frame_job {
	struct queue_job job;
	struct codec *codec;
	struct buf packed; /* empty if there is nothing to unpack */
	struct buf text;
	struct frame_span span;
	struct fault fault; /* in the frame, or just before it */
};

struct frame_source {
	struct source source;
	struct source *file;
	struct position *position;
	struct str unread; /* of the job that was taken last */
	struct fault untold; /* of the same */
	struct table faults; /* by offset */
	size_t faults_said;
	bool holds_faults, has_doubted_index;

	const struct frame_plan *plan;
	size_t spans_done;

	/* Without a plan. */
	struct buf window;
	size_t at; /* in the window */
	uint64_t read_offset; /* of the window's end */
	uint64_t lines; /* before `at`, since the start of the indexed file */
	struct fault fault; /* for the next job */
	bool has_ended, is_after_last;
	struct source *rest; /* for other compressed data that follows. It owns the file */

	struct queue queue;
	struct diag diag; /* the queue's, since a read may have none */
};

static void
open_job(struct queue_job *base)
{
	struct frame_job *job = (struct frame_job *)base;

	job->packed = job->text = buf_new(&base->diag);
	job->codec = unpacker_open(CODEC_ZSTD, &base->diag);
}

static void
unpack_frame(struct queue_job *base)
{
	struct frame_job *job = (struct frame_job *)base;

	if (!job->packed.len ||
	    zstd_unpack_frame(job->codec, buf_str(&job->packed), &job->text, LIMIT_FRAME))
		return;
	if (!job->fault.lost_lines)
		job->fault = (struct fault){job->span.offset, 0, true};
	job->fault.lost_lines += job->span.lines;
}

static void
close_job(struct queue_job *base)
{
	struct frame_job *job = (struct frame_job *)base;

	codec_close(job->codec);
	BUFS_FREE(&job->packed, &job->text);
}

static bool
fill_by_plan(struct frame_source *self, struct frame_job *job)
{
	struct frame_head head;

	if (self->spans_done == BUF_COUNT(&self->plan->spans, struct frame_span))
		return false;
	job->span = BUF_ITEMS(&self->plan->spans, struct frame_span)[self->spans_done++];
	if (!job->span.size) {
		buf_add(&job->text, buf_str(&self->plan->text));
		return true;
	}
	self->window.len = 0;
	if (!buf_room(&self->window, job->span.size))
		return false;

	struct str frame = {self->window.data,
	    source_fill(self->file, self->window.data, job->span.size, job->span.offset, NULL)};
	if (!frame_read_head(frame, &head))
		job->fault = (struct fault){job->span.offset, 0, true};
	if (frame.len > FRAME_HEAD_SIZE)
		buf_add(&job->packed, str_after(frame, FRAME_HEAD_SIZE));
	else
		job->fault = (struct fault){job->span.offset, job->span.lines, true};
	return true;
}

static struct str
bytes_left(const struct frame_source *self)
{
	return str_after(buf_str(&self->window), self->at);
}

static uint64_t
offset_of(const struct frame_source *self)
{
	return self->read_offset - bytes_left(self).len;
}

/* Whether `len` bytes are at hand. With no diag it takes only what needs no wait. */
static bool
gather(struct frame_source *self, size_t len, struct diag *diag)
{
	struct buf *window = &self->window;

	while (bytes_left(self).len < len && !self->has_ended) {
		if (self->at)
			memmove(window->data, bytes_left(self).ptr, bytes_left(self).len);
		window->len -= self->at;
		self->at = 0;

		char *to = buf_room(window, READ_SIZE);
		size_t got =
		    to ? self->file->read(self->file, to, READ_SIZE, self->read_offset, diag) : 0;
		if (!got && !diag)
			return false;
		self->has_ended = !got;
		self->read_offset += got;
		window->len += got;
	}
	return bytes_left(self).len >= len;
}

static void
note_fault(struct frame_source *self, uint64_t lost_lines)
{
	if (!self->fault.exists)
		self->fault = (struct fault){offset_of(self), 0, true};
	self->fault.lost_lines += lost_lines;
	self->lines += lost_lines;
}

static uint64_t
count_lines(struct str text)
{
	uint64_t count = 0;

	for (size_t i = 0; i < text.len; i++)
		count += text.ptr[i] == '\n';
	return count;
}

/* How far ahead the next sound head is, or the end. It looks no further than any frame reaches. */
static size_t
find_head(struct frame_source *self, struct diag *diag)
{
	struct frame_head head;

	for (size_t distance = 1; distance < LIMIT_FRAME; distance++) {
		if (!gather(self, distance + FRAME_HEAD_SIZE, diag))
			return bytes_left(self).len;
		if (frame_read_head(str_after(bytes_left(self), distance), &head))
			return distance;
	}
	return LIMIT_FRAME;
}

/* If only its head is damaged, zstd's own checksum still vouches for a frame. */
static void
pass_damage(struct frame_source *self, struct frame_job *job, struct diag *diag)
{
	size_t distance = find_head(self, diag);
	struct str damaged = {bytes_left(self).ptr, distance};
	struct frame_head head;
	size_t size = frame_may_be_text(damaged)
	    ? zstd_unpack_frame(
		  job->codec, str_after(damaged, FRAME_HEAD_SIZE), &job->text, LIMIT_FRAME)
	    : 0;

	note_fault(self, !size && frame_read_head(damaged, &head) ? head.lines : 0);
	self->lines += count_lines(buf_str(&job->text));
	self->at += size ? FRAME_HEAD_SIZE + size : distance;
}

static void
pass_frame(struct frame_source *self, struct frame_job *job, const struct frame_head *head)
{
	if (head->kind == FRAME_TEXT || head->kind == FRAME_LAST) {
		if (head->lines_before > self->lines)
			note_fault(self, head->lines_before - self->lines);
		self->lines = head->kind == FRAME_TEXT ? head->lines_before + head->lines : 0;
	}
	if (head->kind == FRAME_TEXT) {
		job->span = (struct frame_span){offset_of(self), head->size, head->lines};
		buf_add(
		    &job->packed, (struct str){bytes_left(self).ptr + FRAME_HEAD_SIZE, head->size});
	}
	self->is_after_last = head->kind == FRAME_LAST;
	self->at += FRAME_HEAD_SIZE + head->size;
}

/* Passes one frame, or some damage. False at the end of such frames, and in place of a wait. */
static bool
step(struct frame_source *self, struct frame_job *job, struct diag *diag)
{
	struct frame_head head = {0};

	if (gather(self, FRAME_HEAD_SIZE, diag) && frame_read_head(bytes_left(self), &head))
		gather(self, FRAME_HEAD_SIZE + head.size, diag);
	if (frame_read(bytes_left(self), &head)) {
		pass_frame(self, job, &head);
		return true;
	}
	if (!diag ||
	    (self->is_after_last && !frame_may_be_text(bytes_left(self)) &&
		!frame_has_magic(bytes_left(self))))
		return false;
	self->is_after_last = !bytes_left(self).len;
	pass_damage(self, job, diag);
	return true;
}

/* A fault goes with the next sound frame, whose head tells how much was lost. */
static bool
fill_in_order(struct frame_source *self, struct frame_job *job, struct diag *diag)
{
	while (!job->packed.len && !job->text.len && !self->diag.stopped) {
		if (!step(self, job, diag) && (!diag || !self->fault.exists))
			return false;
		if (self->is_after_last && self->fault.exists)
			break;
	}
	job->fault = self->fault;
	self->fault = (struct fault){0};
	return true;
}

static bool
fill_job(struct frame_source *self, struct diag *diag)
{
	struct frame_job *job = queue_next(&self->queue);

	if (!job)
		return false;
	job->packed.len = job->text.len = 0;
	job->fault = (struct fault){0};
	return self->plan ? fill_by_plan(self, job) : fill_in_order(self, job, diag);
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
		const struct fault *fault = table_at(&self->faults, self->faults_said++);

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
	struct fault *fault = table_add(&self->faults, STR_OF(self->untold.offset), NULL);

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
	self->unread = buf_str(&job->text);
	self->untold = job->fault;
	return true;
}

static size_t
read_rest(struct frame_source *self, char *to, size_t room, uint64_t offset, struct diag *diag)
{
	if (diag)
		diag_take_failure(diag, &self->diag);
	if (!self->rest && diag && !diag->stopped && !self->plan && bytes_left(self).len)
		self->rest = unpacked_source_open(
		    self->file, bytes_left(self), self->read_offset, self->position, diag);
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
	struct source *owned = self->rest ? self->rest : self->file;

	queue_close(&self->queue);
	owned->close(owned);
	table_free(&self->faults);
	buf_free(&self->window);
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
	self->file = packed;
	self->position = position;
	self->faults = table_new(sizeof(struct fault), &self->diag);
	self->window = buf_new(&self->diag);
	self->read_offset = start.len;
	buf_add(&self->window, start);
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
	return self->file;
}

void
frame_source_restart(struct frame_source *self, const struct frame_plan *plan)
{
	queue_drain(&self->queue);
	self->holds_faults = true;
	self->plan = plan;
	self->unread.len = self->spans_done = self->window.len = self->at = 0;
	self->read_offset = self->lines = 0;
	self->untold = self->fault = (struct fault){0};
	self->has_ended = self->is_after_last = false;
}
