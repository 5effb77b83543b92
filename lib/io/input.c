#include "io/input.h"

#include "base/limits.h"
#include "io/frame_source.h"
#include "io/frames.h"
#include "io/unpacked_source.h"

/* Small enough to stay in the second-level cache, beside the output. */
#define WINDOW_SIZE (128 * KIB)

/* A seek is often for a few bytes, and followed by another. */
#define READ_AFTER_SEEK (4 * KIB)

/* Shows the window's contents from index `at`. */
static void
expose(struct input *in, size_t at)
{
	in->at = in->window.data + at;
	in->end = in->window.data + in->window.len;
	memset(in->window.data + in->window.len, 0, INPUT_SLACK);
}

bool
input_open(struct input *in, struct source *source, const char *name, struct diag *diag)
{
	*in = (struct input){.diag = diag,
	    .position.name = name,
	    .source = source,
	    .window = buf_new(diag),
	    .read_limit = SIZE_MAX};
	diag->position = &in->position;
	if (!source || !buf_resize(&in->window, WINDOW_SIZE + INPUT_SLACK))
		return false;
	expose(in, 0);
	return true;
}

struct input
input_over(struct buf *bytes, uint64_t offset)
{
	static const char nothing[INPUT_SLACK];
	struct input in = {.at = nothing, .end = nothing, .diag = bytes->diag, .ended = true};

	if (buf_room(bytes, INPUT_SLACK)) {
		in.window = *bytes;
		in.window_offset = offset;
		expose(&in, 0);
	}
	return in;
}

struct input
input_beside(const struct input *in)
{
	struct input other = {
	    .diag = in->diag, .source = in->source, .window = buf_new(in->diag), .started = true};

	if (buf_resize(&other.window, WINDOW_SIZE / 2 + INPUT_SLACK))
		expose(&other, 0);
	return other;
}

void
input_close(struct input *in)
{
	if (in->source)
		in->source->close(in->source);
	buf_free(&in->window);
	if (in->diag->position == &in->position)
		in->diag->position = NULL;
}

static bool
read_more(struct input *in, size_t most, struct diag *diag)
{
	struct buf *to = &in->window;
	size_t room = MIN(to->capacity - to->len - INPUT_SLACK, most);
	size_t got =
	    in->source->read(in->source, to->data + to->len, room, in->source_offset, diag);

	if (in->read_limit <= SIZE_MAX / 4)
		in->read_limit *= 4;
	in->source_offset += got;
	to->len += got;
	return got > 0;
}

static bool
read_start(struct input *in)
{
	bool more = true;

	in->started = true;
	while (more && in->window.len < 4)
		more = read_more(in, SIZE_MAX, in->diag);
	if (codec_of_start(buf_str(&in->window)) == CODEC_NONE)
		return more;

	struct str start = buf_str(&in->window);
	struct source *unpacked = frame_has_magic(start)
	    ? frame_source_open(in->source, start, &in->position, in->diag)
	    : unpacked_source_open(in->source, start, start.len, &in->position, in->diag);
	if (unpacked)
		in->source = unpacked;
	in->source_offset = in->window.len = 0;
	in->is_packed = true;
	return unpacked != NULL;
}

/* Drops what is consumed, and leaves room for a read worth making. */
static bool
make_room(struct input *in, size_t room)
{
	size_t left = input_left(in);

	if (in->at > in->window.data) {
		in->window_offset = input_offset(in);
		memmove(in->window.data, in->at, left);
		in->window.len = left;
	}
	return buf_room(&in->window, room + INPUT_SLACK) != NULL;
}

static bool
read_or_wait(struct input *in)
{
	if (in->listener && read_more(in, in->read_limit, NULL))
		return true;
	if (in->listener) {
		expose(in, 0);
		in->listener->before_wait(in->listener);
	}
	return !in->diag->stopped && read_more(in, in->read_limit, in->diag);
}

bool
input_fill(struct input *in, size_t len)
{
	while (input_left(in) < len) {
		if (in->ended || in->diag->stopped)
			return false;
		if (!make_room(in, WINDOW_SIZE / 4))
			in->ended = true;
		else if (!in->started)
			in->ended = !read_start(in);
		else
			in->ended = !read_or_wait(in);
		expose(in, 0);
	}
	return true;
}

void
input_gather(struct input *in, size_t len)
{
	if (input_left(in) >= len || !in->started || in->ended || in->diag->stopped)
		return;
	in->ended = !make_room(in, len - input_left(in));
	while (!in->ended && in->window.len < len && read_more(in, len - in->window.len, NULL))
		continue;
	expose(in, 0);
}

size_t
input_hand_over(struct input *in, size_t len, struct buf *to)
{
	struct str rest = str_after(input_window(in), len);
	size_t start = in->source ? (size_t)(in->at - in->window.data) : 0;

	/* The window of input_over() is only borrowed. */
	to->len = 0;
	if (!buf_room(to, (in->source ? MAX(rest.len, WINDOW_SIZE) : len) + INPUT_SLACK))
		return 0;
	buf_add(to, in->source ? rest : (struct str){in->at, len});
	in->at += len;
	if (in->source) {
		in->window_offset = input_offset(in);
		buf_swap(to, &in->window);
		expose(in, 0);
	}
	memset(to->data + start + len, 0, INPUT_SLACK);
	to->len = start + len + INPUT_SLACK;
	return start;
}

bool
input_accept(struct input *in, struct str prefix)
{
	for (size_t i = 0; i < prefix.len; i++) {
		if (!input_need(in, i + 1) || in->at[i] != prefix.ptr[i])
			return false;
	}
	in->at += prefix.len;
	return true;
}

bool
input_skip(struct input *in, uint64_t len)
{
	while (len > input_left(in)) {
		len -= input_left(in);
		in->at = in->end;
		if (!input_more(in))
			return false;
	}
	in->at += len;
	return true;
}

void
input_seek(struct input *in, uint64_t offset)
{
	if (offset >= in->window_offset && offset - in->window_offset <= in->window.len) {
		in->at = in->window.data + (offset - in->window_offset);
		return;
	}
	in->window_offset = offset;
	in->source_offset = offset;
	in->window.len = 0;
	in->read_limit = READ_AFTER_SEEK;
	in->ended = offset > input_size(in);
	expose(in, 0);
}

void
input_restart(struct input *in)
{
	in->window_offset = in->source_offset = in->window.len = 0;
	in->ended = false;
	expose(in, 0);
}
