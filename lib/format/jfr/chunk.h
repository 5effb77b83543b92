/*
 * The framing of a file. It is a series of chunks, each with a header and then records: events,
 * metadata, and checkpoints, which hold constants. All here needs an input that can seek.
 */
#ifndef FORMAT_JFR_CHUNK_H
#define FORMAT_JFR_CHUNK_H

#include "format/jfr/cursor.h"
#include "io/input.h"

#define JFR_MAGIC STR("FLR\0")
#define JFR_HEADER_SIZE 68

enum { JFR_METADATA, JFR_CHECKPOINT }; /* the types of records that are no events */

/* All places are offsets in the input. */
struct jfr_record {
	uint64_t start, body, end;
	uint64_t type;
};

struct jfr_chunk {
	uint64_t start, size; /* as its header says */
	uint64_t end; /* of the records that can be read */
	bool is_finished, is_whole;
	int64_t epoch_ns, duration_ns, ticks_per_second;
	uint64_t start_ticks;
	struct jfr_record metadata; /* its `end` is 0 if there is none */
	struct buf checkpoints; /* of struct jfr_record, in order, with their pools as the body */
	uint64_t linked_until; /* kept from chunk to chunk, so that no links are followed twice */
};

/* Reads the header at `start`, and finds the rest. False, with a message, if there is no header. */
MUST_USE bool jfr_chunk_open(struct jfr_chunk *chunk, struct input *in, uint64_t start);

/* Where the next chunk starts, or else the input's size. */
uint64_t jfr_chunk_next(const struct jfr_chunk *chunk, struct input *in);

/* False unless a record starts there, and ends by `limit`. */
MUST_USE bool jfr_record_at(
    struct input *in, uint64_t start, uint64_t limit, struct jfr_record *record);

/* It lasts until the input is next used. False, with a message, if it is too large to hold. */
MUST_USE bool jfr_record_body(struct input *in, const struct jfr_record *record, struct str *body);

/* Appends a body of any size. */
void jfr_record_copy(struct input *in, const struct jfr_record *record, struct buf *to);

#endif
