/*
 * Buffered output. Writers append to `buf`, and call output_tick() after each whole record.
 * A write error fails the run, and what follows is discarded.
 */
#ifndef IO_OUTPUT_H
#define IO_OUTPUT_H

#include "base/buf.h"
#include "base/limits.h"
#include "io/codec.h"

#define OUTPUT_CHUNK (256 * KIB)

/* Where the bytes go, as a member of its owner's struct. `write` is false with the diag failed. */
struct destination {
	bool (*write)(struct destination *to, struct str bytes, struct diag *diag);
	bool takes_any_thread; /* which a compressed output needs */
};

struct output {
	struct buf buf;
	struct diag *diag;
	uint64_t flushed; /* bytes, before compression */

	struct destination *to; /* NULL once writing has failed */
	enum codec_kind packing;
	struct output_queue *queue; /* NULL until it is of use */
};

/* With no destination it only counts the bytes. Call output_close() whatever comes of it. */
struct output output_new(struct destination *to, enum codec_kind packing, struct diag *diag);

/* Hands on the whole chunks that are buffered, which another thread may then write. */
void output_pass(struct output *out);

/*
 * Appends whole records that any thread may have made. As the other threads have such work too,
 * this one writes each chunk that it fills, while that is in its cache.
 */
void output_add(struct output *out, struct str bytes);

/* Writes all that is buffered. A compressed output keeps it for its next chunk. */
void output_flush(struct output *out);

static inline void
output_tick(struct output *out)
{
	if (out->buf.len >= OUTPUT_CHUNK)
		output_pass(out);
}

static inline uint64_t
output_size(const struct output *out)
{
	return out->flushed + out->buf.len;
}

/* Writes what is left. The destination stays its owner's. */
void output_close(struct output *out);

#endif
