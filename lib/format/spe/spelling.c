#include "format/spe/spelling.h"

#include "base/vector_hex.h"
#include "ev/millisecond.h"
#include "ev/writer.h"

/* Room for all of a sample's line, but for the texts whose length is added. */
#define MOST_OWN_TEXT 1024

static inline uint64_t
exception_level(uint64_t payload)
{
	return bits(payload, 61, 62);
}

static inline uint64_t
data_address(uint64_t payload)
{
	return bits(payload, 0, 55) | (bits(payload, 52, 55) == 0xf) * SPE_KERNEL_TOP;
}

/* Copies one of the texts that have SPE_KEPT_SIZE of room. The usual one takes no loop. */
ALWAYS_INLINE char *
put_kept(enum vector_path path, char *to, const char *text, size_t len)
{
	if (len > SPE_KEPT_SIZE)
		return put_padded(to, text, len);
	vector_copy(path, to, text);
	vector_copy(path, to + VECTOR_WIDTH, text + VECTOR_WIDTH);
	return to + len;
}

ALWAYS_INLINE bool
has(const struct spe_sample *sample, enum spe_packet packet)
{
	return sample->present >> packet & 1;
}

/* A field that many samples lack is spelled for all, as a branch would be mispredicted. */
ALWAYS_INLINE char *
keep_if(const struct spe_sample *sample, enum spe_packet packet, char *start, const char *end)
{
	return start + ((size_t)(end - start) & (0 - (size_t)has(sample, packet)));
}

ALWAYS_INLINE char *
put_pc(enum vector_path path, char *to, uint64_t payload)
{
	to = vector_put_hex(path, PUT(to, "\tpc="), spe_code_address(payload));
	to = PUT(to, "\tel=");
	*to++ = (char)('0' + exception_level(payload));
	if (bits(payload, 60, 60))
		return payload >> 63 ? PUT(to, "\tstate=realm") : PUT(to, "\tstate=root");
	return payload >> 63 ? to : PUT(to, "\tstate=secure");
}

ALWAYS_INLINE char *
put_latencies(char *to, const struct spe_sample *sample)
{
	if (has(sample, SPE_TOTAL))
		to = put_uint(PUT(to, "\tlat="), sample->total);
	if (has(sample, SPE_ISSUE))
		to = put_uint(PUT(to, "\tissue="), sample->issue);
	return keep_if(
	    sample, SPE_TRANSLATION, to, put_uint(PUT(to, "\txlat="), sample->translation));
}

ALWAYS_INLINE char *
put_data_addresses(enum vector_path path, char *to, const struct spe_sample *sample)
{
	uint64_t virtual = sample->addresses[SPE_VIRTUAL],
		 physical = sample->addresses[SPE_PHYSICAL];
	uint8_t tag = (uint8_t)(virtual >> 56);

	to = keep_if(
	    sample, SPE_VIRTUAL, to, vector_put_hex(path, PUT(to, "\tva="), data_address(virtual)));
	if ((uint8_t)(tag + 1) > 1)
		to = put_hex_byte(PUT(to, "\ttag=0x"), (char)tag);
	to = keep_if(sample, SPE_PHYSICAL, to,
	    vector_put_hex(path, PUT(to, "\tpa="), bits(physical, 0, 55)));
	if (bits(physical, 62, 62))
		to = vector_put_hex(path, PUT(to, "\tchecked_tag="), bits(physical, 56, 59));
	return to;
}

ALWAYS_INLINE char *
put_targets(enum vector_path path, char *to, const struct spe_sample *sample)
{
	uint64_t target = sample->addresses[SPE_TARGET];
	bool is_elsewhere =
	    !has(sample, SPE_PC) || exception_level(target ^ sample->addresses[SPE_PC]);

	to = keep_if(sample, SPE_TARGET, to,
	    vector_put_hex(path, PUT(to, "\ttarget="), spe_code_address(target)));
	if (is_elsewhere & (sample->present >> SPE_TARGET))
		to = put_uint(PUT(to, "\ttarget_el="), exception_level(target));
	if (has(sample, SPE_PREVIOUS_TARGET))
		to = vector_put_hex(path, PUT(to, "\tprev="),
		    spe_code_address(sample->addresses[SPE_PREVIOUS_TARGET]));
	return to;
}

ALWAYS_INLINE char *
put_record(enum vector_path path, char *to, const struct spe_sample *sample)
{
	const struct spe_description *description = sample->description;

	if (has(sample, SPE_PC))
		to = put_pc(path, to, sample->addresses[SPE_PC]);
	to = put_latencies(
	    put_kept(path, to, description->fields.ptr, description->fields.len), sample);
	to = put_targets(path, put_data_addresses(path, to, sample), sample);
	vector_copy(path, to, description->source);
	return to + description->source_len;
}

void
spe_add_record(struct buf *fields, const struct spe_sample *sample)
{
	char *to = buf_room(fields, MOST_OWN_TEXT + sample->description->fields.len);

	if (to)
		buf_commit(fields, put_record(VECTOR_BASELINE, to, sample));
}

ALWAYS_INLINE char *
put_code_place(enum vector_path path, char *to, const struct spe_sample *sample)
{
	if (!sample->file_len)
		return to;
	to = put_kept(path, to, sample->file, sample->file_len);
	to = vector_put_hex(path, PUT(to, "\toffset="), sample->offset);

	/* What follows a label may be written meanwhile. */
	return put_bytes(to, sample->function, sample->function_len);
}

/* The columns from the process on. */
ALWAYS_INLINE char *
put_texts(
    enum vector_path path, char *to, const struct spe_sample *sample, const struct spe_place *place)
{
	const struct spe_description *description = sample->description;

	vector_copy(path, to, place->columns);
	vector_copy(path, to + VECTOR_WIDTH, place->columns + VECTOR_WIDTH);
	to += place->columns_len;
	memcpy(to, description->name, sizeof description->name);
	to += description->name_len;
	vector_copy(path, to, place->fields);
	to = put_record(path, to + place->fields_len, sample);
	return put_code_place(path, to, sample);
}

ALWAYS_INLINE void
end_event(struct ev_block *block, const struct spe_sample *sample, const struct spe_place *place,
    const char *end)
{
	const char *start = block->text.data + block->text.len;
	size_t name_len = sample->description->name_len;
	size_t fields_len = (size_t)(end - start) - place->columns_len - name_len;
	struct ev ev = {sample->time * EV_NS, 0, {NULL, place->process_len},
	    {NULL, place->track_len}, {NULL, name_len}, {NULL, fields_len}, EV_INSTANT};

	if (ev_text_size(&ev) > LIMIT_LINE) {
		diag_fail_limit(block->diag, "an event's line", LIMIT_LINE);
		return;
	}
	ev_block_note(block, &ev, start, 0, 0);
	buf_commit(&block->text, end);
}

ALWAYS_INLINE void
spell_samples(enum vector_path path, const struct feed_notes *notes, bool as_lines)
{
	struct buf *text = as_lines ? &notes->block->result : &notes->block->text;
	const char *at = notes->bytes.data, *end = at + notes->bytes.len;
	const struct spe_place *place = (const void *)(at + sizeof(struct spe_sample));
	struct millisecond latest = {0};

	while (at < end) {
		const struct spe_sample *sample = (const void *)at;

		FETCH_AHEAD(at);
		at += sizeof *sample;
		if (sample->present & SPE_HAS_PLACE) {
			place = (const void *)at;
			at += sizeof *place;
		}

		char *to = buf_room(text, MOST_OWN_TEXT + spe_shared_size(sample));
		if (!to)
			return;
		buf_claim_ahead(text, SPE_USUAL_LINE);
		if (as_lines) {
			to = PUT(
			    put_whole_nanoseconds(&latest, PUT(to, "I\t"), sample->time), "\t-\t");
			ev_end_line(text, put_texts(path, to, sample, place));
		} else {
			end_event(notes->block, sample, place, put_texts(path, to, sample, place));
		}
	}
}

ALWAYS_INLINE void
spell_on_path(enum vector_path path, const struct feed_notes *notes)
{
	if (notes->as_lines)
		spell_samples(path, notes, true);
	else
		spell_samples(path, notes, false);
}

VECTOR_VERSIONS(versions, spell_on_path, const struct feed_notes *);

feed_speller *
spe_speller(enum vector_path path)
{
	return versions[path];
}
