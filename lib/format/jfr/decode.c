/* For each chunk: its metadata, then all its constants, and then its events. */
#include <inttypes.h>
#include <stdlib.h>

#include "format/jfr/chunk.h"
#include "format/jfr/events.h"
#include "format/jfr/jfr.h"
#include "store/saved_input.h"

#define MOST_CONSTANTS (1024 * MIB) /* in one chunk */

struct decoder {
	struct input *in;
	struct diag *diag;
	struct jfr_chunk chunk;
	struct jfr_events events;
	bool has_begun;
	int64_t epoch_ns; /* of time 0 */
	int128 last_end_ns; /* of the latest chunk that was read */
};

enum evidence
jfr_probe(struct input *in)
{
	return probe_magic(in, JFR_MAGIC);
}

static void
report_loose_end(struct decoder *decoder, bool is_readable)
{
	const struct jfr_chunk *chunk = &decoder->chunk;
	const char *result = !is_readable ? "its events cannot be read, since it has no metadata"
	    : chunk->checkpoints.len	  ? "kept its events, though the last may lack names"
					  : "kept its events, but it has none of their names";

	input_at_byte(decoder->in, chunk->end);
	if (!chunk->is_finished)
		diag_damage(decoder->diag, "jfr.unfinished_chunks",
		    "a chunk was never finished, as when its JVM is killed or still runs; %s",
		    result);
	else
		diag_damage(decoder->diag, "jfr.cut_chunks",
		    "a chunk of %" PRIu64 " bytes is cut or damaged; %s", chunk->size, result);
}

/* A chunk that has lost its own can do with that of the chunk which it continues. */
static bool
read_metadata(struct decoder *decoder)
{
	const struct jfr_chunk *chunk = &decoder->chunk;
	struct jfr_metadata *metadata = &decoder->events.metadata;
	struct str body;

	if (!chunk->metadata.end)
		return decoder->last_end_ns == chunk->epoch_ns && table_count(&metadata->types);
	if (!jfr_record_body(decoder->in, &chunk->metadata, &body))
		return false;
	if (jfr_metadata_read(metadata, jfr_cursor_over(body)))
		return true;
	diag_damage(
	    decoder->diag, "jfr.bad_chunks", "a chunk's metadata is damaged; skipped the chunk");
	return false;
}

static void
read_constants(struct decoder *decoder)
{
	struct jfr_constants *constants = &decoder->events.constants;
	uint64_t size = 0;

	jfr_names_forget(&decoder->events.names);
	jfr_constants_free(constants);
	BUF_EACH (const struct jfr_record, record, &decoder->chunk.checkpoints)
		size += record->end - record->body;
	if (size > MOST_CONSTANTS)
		diag_fail_limit(decoder->diag, "the size of a chunk's constants", MOST_CONSTANTS);

	/* All the room is taken at once, so that the bytes never move. */
	if (decoder->diag->stopped || !buf_resize(&constants->bytes, (size_t)size + 1))
		return;
	BUF_EACH (const struct jfr_record, record, &decoder->chunk.checkpoints) {
		size_t start = constants->bytes.len;

		jfr_record_copy(decoder->in, record, &constants->bytes);
		input_at_byte(decoder->in, record->start);
		if (!jfr_constants_add(constants, &decoder->events.metadata,
			str_after(buf_str(&constants->bytes), start)))
			diag_damage(decoder->diag, "jfr.bad_checkpoints",
			    "a record of names and stacks is damaged; kept those before the "
			    "damage");
	}
}

/* The event that tells of the process can be anywhere. Without one, the last process goes on. */
static void
find_process(struct decoder *decoder)
{
	const struct jfr_type *wanted = decoder->events.metadata.process;
	struct jfr_record record = {.end = decoder->chunk.start + JFR_HEADER_SIZE};
	struct str body;

	while (wanted && jfr_record_at(decoder->in, record.end, decoder->chunk.end, &record)) {
		if (record.type == wanted->id && jfr_record_body(decoder->in, &record, &body)) {
			jfr_take_process(&decoder->events, wanted, body);
			return;
		}
	}
}

static void
put_record(struct decoder *decoder, const struct jfr_record *record)
{
	const struct jfr_type *type = jfr_type_of(&decoder->events.metadata, record->type);
	struct str body;

	if (!jfr_record_body(decoder->in, record, &body))
		return;
	if (type && type->is_event)
		jfr_put_event(&decoder->events, type, body);
	else
		diag_damage(decoder->diag, "jfr.unknown_events",
		    "the metadata has no event of type %" PRIu64 "; skipped it", record->type);
}

static void
put_events_between(struct decoder *decoder, uint64_t at, uint64_t end)
{
	for (struct jfr_record record; at < end && !decoder->diag->stopped; at = record.end) {
		if (!jfr_record_at(decoder->in, at, end, &record)) {
			input_at_byte(decoder->in, at);
			diag_damage(decoder->diag, "jfr.bad_records",
			    "a record has a false size; skipped %" PRIu64 " bytes", end - at);
			return;
		}
		if (record.type > JFR_CHECKPOINT)
			put_record(decoder, &record);
	}
}

/* The places of the checkpoints are known, so damage reaches no further than the next one. */
static void
put_events(struct decoder *decoder)
{
	uint64_t at = decoder->chunk.start + JFR_HEADER_SIZE;

	BUF_EACH (const struct jfr_record, checkpoint, &decoder->chunk.checkpoints) {
		put_events_between(decoder, at, checkpoint->start);
		at = checkpoint->end;
	}
	put_events_between(decoder, at, decoder->chunk.end);
}

static void
read_chunk(struct decoder *decoder)
{
	const struct jfr_chunk *chunk = &decoder->chunk;
	bool is_readable = read_metadata(decoder);

	if (!chunk->is_whole)
		report_loose_end(decoder, is_readable);
	if (!is_readable)
		return;
	if (!decoder->has_begun) {
		decoder->has_begun = true;
		decoder->epoch_ns = chunk->epoch_ns;
		jfr_put_facts(&decoder->events, chunk->epoch_ns);
	}
	decoder->last_end_ns = (int128)chunk->epoch_ns + chunk->duration_ns;
	decoder->events.clock =
	    (struct jfr_clock){((ev_time)chunk->epoch_ns - decoder->epoch_ns) * EV_NS,
		chunk->start_ticks, chunk->ticks_per_second};
	read_constants(decoder);
	find_process(decoder);
	put_events(decoder);
}

void
jfr_decode(struct input *in, const void *given, struct ev_sink *sink)
{
	const struct reader_options *options = EV_OPTIONS(struct reader_options, given);
	struct diag *diag = in->diag;
	struct decoder *decoder = input_make_seekable(in) ? allocate(diag, sizeof *decoder) : NULL;
	uint64_t at = 0;

	if (!decoder)
		return;
	*decoder = (struct decoder){in, diag, .chunk.checkpoints = buf_new(diag)};
	jfr_events_start(&decoder->events, sink, options->sources || sink->needs.libraries, diag);
	do {
		if (jfr_chunk_open(&decoder->chunk, in, at))
			read_chunk(decoder);
	} while (!diag->stopped && (at = jfr_chunk_next(&decoder->chunk, in)) < input_size(in));
	input_nowhere(in);
	jfr_events_finish(&decoder->events);
	buf_free(&decoder->chunk.checkpoints);
	free(decoder);
}
