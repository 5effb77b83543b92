/* A record as a sample. It is inline, so that one loop parses a record and looks up its code. */
#ifndef FORMAT_SPE_NOTING_H
#define FORMAT_SPE_NOTING_H

#include "format/spe/samples.h"

/* Readies samples->next for an origin, but for its time. */
NOINLINE void spe_place_samples(struct spe_samples *samples, struct spe_origin origin);

/* Finds or adds the description. NULL without memory. */
NOINLINE const struct spe_description *spe_describe(
    struct spe_samples *samples, struct spe_record record, const struct text *source_names);

/* Fills `code` for the thread of samples->next. False if the record has to wait. */
NOINLINE bool spe_find_code(struct spe_samples *samples, bool has_pc, uint64_t pc, uint64_t time,
    bool may_wait, struct spe_code *code);

/* Spells the one sample in samples->notes, for a sink that takes no notes. */
NOINLINE void spe_put_noted(struct spe_samples *samples);

static inline bool
spe_describes(const struct spe_description *description, struct spe_description_key key)
{
	const struct spe_description_key *own = &description->key;

	return own->events == key.events && own->source == key.source &&
	    own->source_names == key.source_names && own->operation == key.operation &&
	    own->present == key.present;
}

ALWAYS_INLINE struct spe_description_key
key_of(struct spe_record record, const struct text *source_names)
{
	return (struct spe_description_key){spe_payload(record, SPE_EVENTS),
	    spe_payload(record, SPE_SOURCE), source_names,
	    (uint32_t)spe_payload(record, SPE_OPERATION),
	    record.layout->present & (1U << SPE_OPERATION | 1U << SPE_EVENTS | 1U << SPE_SOURCE)};
}

static inline size_t
slot_of(struct spe_description_key key)
{
	uint64_t hash =
	    (key.events * 1031 + key.operation + (key.source << 40)) * 0x9e3779b97f4a7c15;

	return (size_t)(hash >> (64 - SPE_DESCRIPTION_BITS));
}

ALWAYS_INLINE const struct spe_description *
find_description(
    struct spe_samples *samples, struct spe_record record, const struct text *source_names)
{
	struct spe_description_key key = key_of(record, source_names);
	const struct spe_description *first = &samples->descriptions[slot_of(key)];

	return __builtin_expect(spe_describes(first, key), 1)
	    ? first
	    : spe_describe(samples, record, source_names);
}

ALWAYS_INLINE void
note_payloads(struct spe_sample *sample, struct spe_record record)
{
#pragma GCC unroll 8
	for (enum spe_packet packet = SPE_PC; packet <= SPE_PREVIOUS_TARGET; packet++)
		sample->addresses[packet] = spe_payload(record, packet);
	sample->total = (uint16_t)spe_payload(record, SPE_TOTAL);
	sample->issue = (uint16_t)spe_payload(record, SPE_ISSUE);
	sample->translation = (uint16_t)spe_payload(record, SPE_TRANSLATION);
	sample->present = (uint16_t)record.layout->present;
}

/* If `may_wait`, a record whose process or mapping is not known yet is refused. */
MUST_USE ALWAYS_INLINE bool
spe_put_sample(struct spe_samples *samples, struct spe_record record,
    const struct spe_origin *origin, bool may_wait)
{
	struct spe_next_sample *next = &samples->next;

	if (next->tid != origin->tid || !range_has(next->times, origin->time))
		spe_place_samples(samples, *origin);

	uint64_t pc = spe_code_address(spe_payload(record, SPE_PC));
	struct spe_code *code =
	    &samples->codes[(pc >> MAPS_PAGE_BITS) * 0x9e3779b97f4a7c15 >> (64 - SPE_CODE_BITS)];

	if (__builtin_expect(code->version != next->version || !range_has(code->addresses, pc) ||
		    !spe_has(record, SPE_PC),
		0) &&
	    !spe_find_code(samples, spe_has(record, SPE_PC), pc, origin->time, may_wait, code))
		return false;

	const struct spe_description *description =
	    find_description(samples, record, origin->source_names);
	const struct spe_file *file = &code->file;
	struct text function = file->symbols
	    ? symbols_label(&samples->symbols, file->symbols, pc - code->bias)
	    : (struct text){0};

	if (!description ||
	    (origin->time > INT64_MAX &&
		!ev_check_time(&(struct ev){origin->time * EV_NS}, samples->diag)))
		return true;

	struct buf *shared = feed_note(
	    samples->sink, samples->spell, SPE_USUAL_LINE + file->field.len + function.len);
	struct buf *notes = shared ? shared : &samples->notes;
	struct spe_sample *sample = (void *)buf_room(notes, sizeof *sample + sizeof next->place);

	if (!sample)
		return true;
	buf_claim_ahead(notes, sizeof *sample);
	note_payloads(sample, record);
	sample->time = origin->time;
	sample->offset = pc - code->bias;
	sample->description = description;
	sample->file = file->field.ptr;
	sample->file_len = (uint32_t)file->field.len;
	sample->function = function.ptr;
	sample->function_len = (uint32_t)function.len;
	if (next->is_new || !notes->len) {
		sample->present |= SPE_HAS_PLACE;
		memcpy(sample + 1, &next->place, sizeof next->place);
		notes->len += sizeof next->place;
		next->is_new = false;
	}
	notes->len += sizeof *sample;
	if (!shared)
		spe_put_noted(samples);
	return true;
}

#endif
