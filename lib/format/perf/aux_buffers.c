#include "format/perf/aux_buffers.h"

#include "base/limits.h"

/* Each live stream may hold a piece while it waits. */
#define PIECE_SIZE (256 * KIB)
#define LIVE_PIECE_SIZE (64 * KIB)

struct held {
	struct aux_buffer buffer;
	uint64_t position; /* in the input, or among the round's copied bytes */
	uint64_t len, done; /* of the bytes that came */
	bool is_begun, is_finished;
};

struct aux_buffers
aux_buffers_new(struct input *in, bool is_live)
{
	struct aux_round empty = {buf_new(in->diag), spool_new(in->diag)};

	return (struct aux_buffers){in, is_live, {empty, empty}, buf_new(in->diag)};
}

void
aux_buffers_free(struct aux_buffers *waiting)
{
	buf_free(&waiting->piece);
	for (size_t i = 0; i < COUNT_OF(waiting->rounds); i++) {
		spool_free(&waiting->rounds[i].copied);
		buf_free(&waiting->rounds[i].buffers);
	}
}

static uint64_t
copy_aside(struct input *in, struct aux_round *round, uint64_t size)
{
	uint64_t copied = 0;

	while (copied < size && input_need(in, 1)) {
		size_t len = (size_t)MIN(input_left(in), size - copied);

		spool_add(&round->copied, (struct str){in->at, len});
		in->at += len;
		copied += len;
	}
	return copied;
}

bool
aux_buffers_add(struct aux_buffers *waiting, struct aux_buffer buffer, uint64_t available)
{
	struct aux_round *round = &waiting->rounds[1];
	struct held held = {buffer, input_offset(waiting->in), MIN(buffer.size, available)};

	if (waiting->is_live) {
		held.position = spool_size(&round->copied);
		held.len = copy_aside(waiting->in, round, held.len);
	} else {
		input_seek(waiting->in, held.position + held.len);
	}
	if (held.len)
		BUF_PUSH(&round->buffers, held);
	return held.len == buffer.size;
}

/* As many of `len` bytes as it could read. They last until the next call. */
static struct str
fetch(struct aux_buffers *waiting, struct aux_round *round, uint64_t position, size_t len)
{
	struct input *in = waiting->in;
	char *to = buf_room(&waiting->piece, len);

	if (!to || !len)
		return (struct str){to, 0};
	return (struct str){to,
	    waiting->is_live ? spool_read_at(&round->copied, position, to, len, in->diag)
			     : in->source->read(in->source, to, len, position, in->diag)};
}

/* The last piece has all of the bytes that may be padding. */
static bool
decode_piece(struct aux_buffers *waiting, struct aux_round *round, struct held *held, bool may_wait)
{
	struct spe_stream *stream = held->buffer.stream;
	uint64_t left = held->len - held->done;
	size_t most = waiting->is_live ? LIVE_PIECE_SIZE : PIECE_SIZE;
	size_t len = left > most + SPE_MOST_PADDING ? most : (size_t)left;
	struct str got = fetch(waiting, round, held->position + held->done, len);

	if (len && !got.len)
		return false;
	held->done += got.len;

	uint64_t after = held->buffer.size - held->done;
	bool may_be_padded = held->done == held->len && held->buffer.size % 8 == 0;
	spe_stream_decode(stream, got,
	    may_be_padded && after < SPE_MOST_PADDING ? SPE_MOST_PADDING - (size_t)after : 0,
	    may_wait);
	return held->done < held->len && !stream->is_waiting;
}

static void
decode_buffer(
    struct aux_buffers *waiting, struct aux_round *round, struct held *held, bool may_wait)
{
	struct spe_stream *stream = held->buffer.stream;

	if (!held->is_begun) {
		stream->arrival = held->buffer.arrival;
		spe_stream_seek(stream, held->buffer.offset);
		held->is_begun = true;
	}
	while (!waiting->in->diag->stopped && decode_piece(waiting, round, held, may_wait))
		continue;
	held->is_finished = !stream->is_waiting;
}

/* A CPU's own records come in order, so once a buffer's AUX is here, so are its switches. */
static bool
is_announced(const struct held *held)
{
	uint64_t announced = held->buffer.stream->timeline.announced;
	uint64_t end = held->buffer.offset + held->buffer.size;

	return announced >= end || end - announced <= SPE_MOST_PADDING;
}

static void
decode_round(struct aux_buffers *waiting, struct aux_round *round, bool may_wait)
{
	BUF_EACH (struct held, held, &round->buffers) {
		struct spe_stream *stream = held->buffer.stream;

		if (may_wait && !is_announced(held))
			stream->is_waiting = true;
		if (!held->is_finished && !(may_wait && stream->is_waiting))
			decode_buffer(waiting, round, held, may_wait);
	}
}

static void
start_next_round(struct aux_buffers *waiting, bool decodes_early)
{
	struct aux_round previous = waiting->rounds[0];

	/* The input has moved on, so its position would mislead. */
	input_nowhere(waiting->in);
	decode_round(waiting, &previous, false);
	spool_free(&previous.copied);
	previous.buffers.len = 0;
	waiting->rounds[0] = waiting->rounds[1];
	waiting->rounds[1] = previous;
	if (decodes_early)
		decode_round(waiting, &waiting->rounds[0], true);
}

void
aux_buffers_end_round(struct aux_buffers *waiting)
{
	start_next_round(waiting, waiting->is_live);
}

void
aux_buffers_flush(struct aux_buffers *waiting)
{
	start_next_round(waiting, false);
	start_next_round(waiting, false);
}

size_t
aux_buffers_size(const struct aux_buffers *waiting)
{
	return waiting->rounds[0].buffers.len + waiting->rounds[1].buffers.len;
}
