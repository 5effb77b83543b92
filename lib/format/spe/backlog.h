/*
 * AUX buffers that wait to be decoded.
 *
 * perf drains its CPUs in rounds, so the names, maps and switches that a buffer needs can come as
 * late as the end of the round after its own. A file's buffers wait that long, where they lie. A
 * live stream's are copied aside, and go at the end of their own round unless something is missing.
 */
#ifndef FORMAT_SPE_BACKLOG_H
#define FORMAT_SPE_BACKLOG_H

#include "format/spe/stream.h"
#include "io/input.h"
#include "io/scratch.h"

struct spe_round {
	struct buf buffers;
	struct buf memory; /* the first of the copied bytes */
	struct scratch rest;
};

struct spe_backlog {
	struct input *in;
	bool is_live;
	struct spe_round rounds[2]; /* the previous, then the current */
};

/* Unless it is live, the input must be seekable. */
struct spe_backlog spe_backlog_new(struct input *in, bool is_live);
void spe_backlog_free(struct spe_backlog *backlog);

struct spe_buffer {
	struct spe_stream *stream;
	uint64_t offset, size; /* in the stream, perf's padding included */
	uint64_t arrival; /* the latest time so far */
};

/* Consumes a buffer's bytes, of which `available` at most are in the input. False if it is cut. */
MUST_USE bool spe_backlog_add(
    struct spe_backlog *backlog, struct spe_buffer buffer, uint64_t available);

void spe_backlog_end_round(struct spe_backlog *backlog);

/* Decodes all that waits. */
void spe_backlog_flush(struct spe_backlog *backlog);

/* Of the lists, in bytes. */
size_t spe_backlog_size(const struct spe_backlog *backlog);

#endif
