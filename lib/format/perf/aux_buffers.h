/*
 * AUX buffers that wait to be decoded.
 *
 * perf drains its CPUs in rounds, so the names, maps and switches that a buffer needs can come as
 * late as the end of the round after its own. A file's buffers wait that long, where they lie. A
 * live stream's are copied aside, and go at the end of their own round unless something is missing.
 */
#ifndef FORMAT_PERF_AUX_BUFFERS_H
#define FORMAT_PERF_AUX_BUFFERS_H

#include "format/spe/stream.h"
#include "io/input.h"
#include "store/spool.h"

struct aux_round {
	struct buf buffers;
	struct spool copied;
};

struct aux_buffers {
	struct input *in;
	bool is_live;
	struct aux_round rounds[2]; /* the previous, then the current */
	struct buf piece;
};

/* Unless it is live, the input must be seekable. */
struct aux_buffers aux_buffers_new(struct input *in, bool is_live);
void aux_buffers_free(struct aux_buffers *waiting);

struct aux_buffer {
	struct spe_stream *stream;
	uint64_t offset, size; /* in the stream, perf's padding included */
	uint64_t arrival; /* the latest time so far */
};

/* Consumes a buffer's bytes, of which `available` at most are in the input. False if it is cut. */
MUST_USE bool aux_buffers_add(
    struct aux_buffers *waiting, struct aux_buffer buffer, uint64_t available);

void aux_buffers_end_round(struct aux_buffers *waiting);

/* Decodes all that waits. */
void aux_buffers_flush(struct aux_buffers *waiting);

/* Of the lists, in bytes. */
size_t aux_buffers_size(const struct aux_buffers *waiting);

#endif
