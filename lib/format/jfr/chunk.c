#include "format/jfr/chunk.h"

#include "base/limits.h"

/* The JDK puts copies of the header inside checkpoints, as a pool of one array of 68 bytes. */
#define BEFORE_COPY STR("\x01\x01\x44")

/* The next `len` bytes at an offset, or all that remain. */
static struct str
bytes_at(struct input *in, uint64_t offset, size_t len)
{
	input_seek(in, offset);
	if (!input_need(in, len))
		len = input_left(in);
	return (struct str){in->at, len};
}

/* With the major version, 1 or 2. */
static bool
starts_header(struct str bytes)
{
	return str_starts(bytes, STR("FLR\0\0\2")) || str_starts(bytes, STR("FLR\0\0\1"));
}

bool
jfr_record_at(struct input *in, uint64_t start, uint64_t limit, struct jfr_record *record)
{
	if (start >= limit)
		return false;

	struct str head = bytes_at(in, start, (size_t)2 * JFR_LONGEST_NUMBER);
	struct jfr_cursor cursor = jfr_cursor_over(head);
	uint64_t size = jfr_number(&cursor);
	uint64_t type = jfr_number(&cursor);
	*record = (struct jfr_record){
	    start, start + (uint64_t)(cursor.at - head.ptr), start + size, type};
	return !cursor.is_bad && size <= limit - start && record->body < record->end;
}

bool
jfr_record_body(struct input *in, const struct jfr_record *record, struct str *body)
{
	uint64_t len = record->end - record->body;

	input_at_byte(in, record->start);
	if (len > LIMIT_RECORD) {
		diag_damage(in->diag, "jfr.bad_records",
		    "a record is over the limit of 64 MiB; skipped it");
		return false;
	}
	*body = bytes_at(in, record->body, (size_t)len);
	return true;
}

void
jfr_record_copy(struct input *in, const struct jfr_record *record, struct buf *to)
{
	struct str part;

	for (uint64_t at = record->body;
	     (part = bytes_at(in, at, (size_t)MIN(record->end - at, 64 * KIB))).len; at += part.len)
		buf_add(to, part);
}

/* Returns how far back the checkpoint before it is, or 0. */
static uint64_t
add_checkpoint(struct jfr_chunk *chunk, struct input *in, struct jfr_record record)
{
	struct str head = bytes_at(
	    in, record.body, (size_t)MIN(record.end - record.body, 3 * JFR_LONGEST_NUMBER + 1));
	struct jfr_cursor cursor = jfr_cursor_over(head);

	(void)jfr_number(&cursor); /* its time */
	(void)jfr_number(&cursor); /* its duration */

	uint64_t delta = jfr_number(&cursor);
	(void)jfr_byte(&cursor); /* its flags */
	record.body += (uint64_t)(cursor.at - head.ptr);
	BUF_PUSH(&chunk->checkpoints, record);
	return 0 - delta;
}

static int
compare_starts(const void *a, const void *b)
{
	const struct jfr_record *first = a, *second = b;

	return (first->start > second->start) - (first->start < second->start);
}

/* The header leads to the metadata and the last checkpoint, and that to the one before it. */
static bool
follow_links(struct jfr_chunk *chunk, struct input *in, uint64_t checkpoint, uint64_t metadata)
{
	struct jfr_record record;

	if (metadata >= chunk->size ||
	    !jfr_record_at(in, chunk->start + metadata, chunk->end, &record) ||
	    record.type != JFR_METADATA)
		return false;
	chunk->metadata = record;
	for (uint64_t limit = chunk->end, back = 1; back; checkpoint -= back) {
		if (checkpoint >= chunk->size ||
		    !jfr_record_at(in, chunk->start + checkpoint, limit, &record) ||
		    record.type != JFR_CHECKPOINT)
			return false;
		back = add_checkpoint(chunk, in, record);
		limit = record.start;
	}
	BUF_SORT(&chunk->checkpoints, struct jfr_record, compare_starts);
	return true;
}

/* The first from an offset on, or else the input's size. */
static uint64_t
find_header(struct input *in, uint64_t from)
{
	const size_t around = BEFORE_COPY.len + JFR_MAGIC.len + 2;

	for (struct str part; (part = bytes_at(in, from - BEFORE_COPY.len, 4 * KIB)).len >= around;
	     from += part.len - around + 1) {
		for (struct str rest = str_after(part, BEFORE_COPY.len);
		     (rest = str_find(rest, JFR_MAGIC)).len; rest = str_after(rest, 1)) {
			struct str before = str_between(part.ptr, rest.ptr);

			if (starts_header(rest) && !str_ends(before, BEFORE_COPY))
				return from + before.len - BEFORE_COPY.len;
		}
	}
	return input_size(in);
}

/* For a chunk that is cut, damaged or still being written: goes from each record to the next. */
static void
walk_records(struct jfr_chunk *chunk, struct input *in)
{
	uint64_t at = chunk->start + JFR_HEADER_SIZE;

	chunk->checkpoints.len = 0;
	chunk->end = find_header(in, at);
	for (struct jfr_record record; jfr_record_at(in, at, chunk->end, &record);
	     at = record.end) {
		if (record.type == JFR_METADATA)
			chunk->metadata = record;
		if (record.type == JFR_CHECKPOINT)
			(void)add_checkpoint(chunk, in, record);
	}
	chunk->end = at;
	chunk->is_whole =
	    chunk->is_finished && at - chunk->start == chunk->size && chunk->metadata.end;
}

static bool
check_header(struct input *in, struct str header)
{
	if (header.len < JFR_HEADER_SIZE)
		diag_damage(in->diag, "jfr.cut_chunks", "the input ends inside a chunk's header");
	else if (!str_starts(header, JFR_MAGIC))
		diag_damage(in->diag, "jfr.bad_chunks", "no chunk starts here");
	else if (!starts_header(header))
		diag_damage(in->diag, "jfr.bad_chunks",
		    "this is version %d.%d of the format; only 1 and 2 are read, as OpenJDK writes "
		    "them",
		    (uint8_t)header.ptr[5], (uint8_t)header.ptr[7]);
	return header.len == JFR_HEADER_SIZE && starts_header(header);
}

bool
jfr_chunk_open(struct jfr_chunk *chunk, struct input *in, uint64_t start)
{
	struct str header = bytes_at(in, start, JFR_HEADER_SIZE);
	struct jfr_cursor cursor = jfr_cursor_over(header);

	*chunk = (struct jfr_chunk){start, .end = start + 1, .checkpoints = chunk->checkpoints,
	    .linked_until = chunk->linked_until};
	chunk->checkpoints.len = 0;
	input_at_byte(in, start);
	if (!check_header(in, header))
		return false;
	(void)jfr_fixed(&cursor, 8); /* the magic and the version */
	chunk->size = jfr_fixed(&cursor, 8);

	uint64_t checkpoint = jfr_fixed(&cursor, 8);
	uint64_t metadata = jfr_fixed(&cursor, 8);
	chunk->epoch_ns = (int64_t)jfr_fixed(&cursor, 8);
	chunk->duration_ns = (int64_t)jfr_fixed(&cursor, 8);
	chunk->start_ticks = jfr_fixed(&cursor, 8);
	chunk->ticks_per_second = (int64_t)jfr_fixed(&cursor, 8);
	chunk->is_finished = !jfr_byte(&cursor) && metadata;
	if (chunk->ticks_per_second <= 0) {
		diag_damage(
		    in->diag, "jfr.bad_chunks", "a chunk's clock has no rate; skipped the chunk");
		return false;
	}
	if (chunk->is_finished && start >= chunk->linked_until && chunk->size >= JFR_HEADER_SIZE &&
	    chunk->size <= input_size(in) - start) {
		chunk->linked_until = chunk->end = start + chunk->size;
		chunk->is_whole = follow_links(chunk, in, checkpoint, metadata);
	}
	if (!chunk->is_whole)
		walk_records(chunk, in);
	return true;
}

uint64_t
jfr_chunk_next(const struct jfr_chunk *chunk, struct input *in)
{
	return chunk->is_whole ? chunk->end : find_header(in, MAX(chunk->end, BEFORE_COPY.len));
}
