#include "io/input.h"

#include <inttypes.h>

#include "base/limits.h"
#include "base/scan.h"
#include "io/codec.h"
#include "io/scratch.h"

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
	memset(in->window.data + in->window.len, 0, SCAN_SLACK);
}

bool
input_open(struct input *in, struct source *source, const char *name, struct diag *diag)
{
	*in = (struct input){.diag = diag,
	    .position.name = name,
	    .source = source,
	    .window = buf_new(diag),
	    .read_limit = SIZE_MAX,
	    .packed = buf_new(diag)};
	diag->position = &in->position;
	if (!source || !buf_resize(&in->window, WINDOW_SIZE))
		return false;
	expose(in, 0);
	return true;
}

struct input
input_over(struct buf *bytes, uint64_t offset)
{
	static const char nothing[SCAN_SLACK];
	struct input in = {.at = nothing, .end = nothing, .diag = bytes->diag, .ended = true};

	if (buf_room(bytes, 0)) {
		in.window = *bytes;
		in.window_offset = offset;
		expose(&in, 0);
	}
	return in;
}

void
input_close(struct input *in)
{
	if (in->source)
		in->source->close(in->source);
	codec_close(in->unpacker);
	buf_free(&in->window);
	buf_free(&in->packed);
	if (in->diag->position == &in->position)
		in->diag->position = NULL;
}

static bool
read_into(struct input *in, struct buf *to)
{
	size_t room = MIN(to->capacity - to->len, in->read_limit);
	size_t got =
	    in->source->read(in->source, to->data + to->len, room, in->source_offset, in->diag);

	if (in->read_limit <= SIZE_MAX / 4)
		in->read_limit *= 4;
	in->source_offset += got;
	to->len += got;
	return got > 0;
}

static void
report_bad_packing(struct input *in, const char *problem)
{
	input_at_byte(in, in->window_offset + in->window.len);
	diag_damage(in->diag, "input.bad_compression",
	    "%s, at byte %" PRIu64 " of the compressed data", problem,
	    in->source_offset - in->packed_left.len);
}

/* Returns false when nothing more will come. */
static bool
unpack_into_window(struct input *in)
{
	size_t before = in->window.len;

	for (;;) {
		const char *error = codec_unpack(in->unpacker, &in->packed_left, &in->window);

		if (error) {
			report_bad_packing(in, error);
			return false;
		}
		if (in->window.len > before)
			return true;
		in->packed.len = 0;
		if (!read_into(in, &in->packed))
			break;
		in->packed_left = buf_str(&in->packed);
	}
	if (!unpacker_at_boundary(in->unpacker))
		report_bad_packing(in, "the input is cut");
	return false;
}

static enum codec_kind
codec_of(struct str start)
{
	if (str_starts(start, STR("\x1f\x8b")))
		return CODEC_GZIP;

	uint32_t magic = start.len >= 4 ? load_u32(start.ptr) : 0;
	bool skippable_frame = (magic & ~15U) == 0x184d2a50;
	return magic == 0xfd2fb528 || skippable_frame ? CODEC_ZSTD : CODEC_NONE;
}

static bool
read_start(struct input *in)
{
	bool more = true;

	in->started = true;
	while (more && in->window.len < 4)
		more = read_into(in, &in->window);

	enum codec_kind kind = codec_of(buf_str(&in->window));
	if (kind == CODEC_NONE)
		return more;
	if (!buf_resize(&in->packed, WINDOW_SIZE))
		return false;
	buf_add(&in->packed, buf_str(&in->window));
	in->packed_left = buf_str(&in->packed);
	in->window.len = 0;
	in->unpacker = unpacker_open(kind, in->diag);
	return in->unpacker != NULL;
}

/* Drops what is consumed, and leaves room for a read worth making. */
static bool
make_room(struct input *in)
{
	size_t left = input_left(in);

	if (in->at > in->window.data) {
		in->window_offset = input_offset(in);
		memmove(in->window.data, in->at, left);
		in->window.len = left;
	}
	return buf_room(&in->window, WINDOW_SIZE / 4) != NULL;
}

bool
input_fill(struct input *in, size_t len)
{
	while (input_left(in) < len) {
		if (in->ended || in->diag->stopped)
			return false;
		if (!make_room(in))
			in->ended = true;
		else if (!in->started)
			in->ended = !read_start(in);
		else if (in->unpacker)
			in->ended = !unpack_into_window(in);
		else
			in->ended = !read_into(in, &in->window);
		expose(in, 0);
	}
	return true;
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

bool
input_make_seekable(struct input *in)
{
	struct scratch copy = {0};

	if (!input_need(in, 1) || (in->source->seekable && !in->unpacker))
		return !in->diag->stopped;
	while (input_need(in, 1) && scratch_append(&copy, input_window(in), in->diag))
		in->at = in->end;
	if (in->diag->stopped) {
		scratch_free(&copy);
		return false;
	}
	in->source->close(in->source);
	in->source = &copy.file->source;
	in->source_offset = input_offset(in);
	codec_close(in->unpacker);
	in->unpacker = NULL;
	input_seek(in, 0);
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
