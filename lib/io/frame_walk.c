#include "io/frame_walk.h"

#include "io/frames.h"

#define READ_SIZE (64 * KIB)

struct str
frame_walk_rest(const struct frame_walk *walk)
{
	return str_after(buf_str(&walk->window), walk->at);
}

static uint64_t
offset_of(const struct frame_walk *walk)
{
	return walk->read_offset - frame_walk_rest(walk).len;
}

/* Whether `len` bytes are at hand. With no diag it takes only what needs no wait. */
static bool
gather(struct frame_walk *walk, size_t len, struct diag *diag)
{
	struct buf *window = &walk->window;

	while (frame_walk_rest(walk).len < len && !walk->has_ended) {
		if (walk->at)
			memmove(window->data, frame_walk_rest(walk).ptr, frame_walk_rest(walk).len);
		window->len -= walk->at;
		walk->at = 0;

		char *to = buf_room(window, READ_SIZE);
		size_t got =
		    to ? walk->file->read(walk->file, to, READ_SIZE, walk->read_offset, diag) : 0;
		if (!got && !diag)
			return false;
		walk->has_ended = !got;
		walk->read_offset += got;
		window->len += got;
	}
	return frame_walk_rest(walk).len >= len;
}

static void
note_fault(struct frame_walk *walk, uint64_t lost_lines)
{
	if (!walk->fault.exists)
		walk->fault = (struct frame_fault){offset_of(walk), 0, true};
	walk->fault.lost_lines += lost_lines;
	walk->lines += lost_lines;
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
find_head(struct frame_walk *walk, struct diag *diag)
{
	struct frame_head head;

	for (size_t distance = 1; distance < LIMIT_FRAME; distance++) {
		if (!gather(walk, distance + FRAME_HEAD_SIZE, diag))
			return frame_walk_rest(walk).len;
		if (frame_read_head(str_after(frame_walk_rest(walk), distance), &head))
			return distance;
	}
	return LIMIT_FRAME;
}

/* If only its head is damaged, zstd's own checksum still vouches for a frame. */
static void
pass_damage(struct frame_walk *walk, struct frame *frame, struct diag *diag)
{
	size_t distance = find_head(walk, diag);
	struct str damaged = {frame_walk_rest(walk).ptr, distance};
	struct frame_head head;
	size_t size = frame_may_be_text(damaged)
	    ? zstd_unpack_frame(
		  frame->codec, str_after(damaged, FRAME_HEAD_SIZE), &frame->text, LIMIT_FRAME)
	    : 0;

	note_fault(walk, !size && frame_read_head(damaged, &head) ? head.lines : 0);
	walk->lines += count_lines(buf_str(&frame->text));
	walk->at += size ? FRAME_HEAD_SIZE + size : distance;
}

static void
pass_frame(struct frame_walk *walk, struct frame *frame, const struct frame_head *head)
{
	if (head->kind == FRAME_TEXT || head->kind == FRAME_LAST) {
		if (head->lines_before > walk->lines)
			note_fault(walk, head->lines_before - walk->lines);
		walk->lines = head->kind == FRAME_TEXT ? head->lines_before + head->lines : 0;
	}
	if (head->kind == FRAME_TEXT) {
		frame->span = (struct frame_span){offset_of(walk), head->size, head->lines};
		buf_add(&frame->packed,
		    (struct str){frame_walk_rest(walk).ptr + FRAME_HEAD_SIZE, head->size});
	}
	walk->is_after_last = head->kind == FRAME_LAST;
	walk->at += FRAME_HEAD_SIZE + head->size;
}

/* Passes one frame, or some damage. False at the end of such frames, and in place of a wait. */
static bool
step(struct frame_walk *walk, struct frame *frame, struct diag *diag)
{
	struct frame_head head = {0};

	if (gather(walk, FRAME_HEAD_SIZE, diag) && frame_read_head(frame_walk_rest(walk), &head))
		gather(walk, FRAME_HEAD_SIZE + head.size, diag);
	if (frame_read(frame_walk_rest(walk), &head)) {
		pass_frame(walk, frame, &head);
		return true;
	}
	if (!diag ||
	    (walk->is_after_last && !frame_may_be_text(frame_walk_rest(walk)) &&
		!frame_has_magic(frame_walk_rest(walk))))
		return false;
	walk->is_after_last = !frame_walk_rest(walk).len;
	pass_damage(walk, frame, diag);
	return true;
}

/* A fault goes with the next sound frame, whose head tells how much was lost. */
bool
frame_walk_next(struct frame_walk *walk, struct frame *frame, struct diag *diag)
{
	while (!frame->packed.len && !frame->text.len && !walk->window.diag->stopped) {
		if (!step(walk, frame, diag) && (!diag || !walk->fault.exists))
			return false;
		if (walk->is_after_last && walk->fault.exists)
			break;
	}
	frame->fault = walk->fault;
	walk->fault = (struct frame_fault){0};
	return true;
}
