/* A record as a sample. It is inline, so that one loop parses a record and spells it. */
#ifndef FORMAT_SPE_SPELLING_H
#define FORMAT_SPE_SPELLING_H

#include "base/vector_hex.h"
#include "ev/block.h"
#include "format/spe/names.h"
#include "format/spe/samples.h"

/* Room for all of a sample's texts, but for those whose length is added. */
#define FIELDS_SIZE 1024

#define KEPT_SIZE (2 * (size_t)VECTOR_WIDTH)
#define USUAL_SAMPLE_SIZE 192

#define KERNEL_TOP 0xff00000000000000

/* A mapped file. It is looked for only once a sample falls in it. */
struct spe_file {
	struct buf field;
	struct symbol_file *symbols; /* or NULL */
};

/* Readies samples->next for an origin, but for its time. */
NOINLINE void spe_place_samples(struct spe_samples *samples, struct spe_origin origin);
NOINLINE void spe_describe(
    struct spe_description *description, const struct spe_description *key, struct diag *diag);
NOINLINE void spe_find_file(
    struct spe_samples *samples, const struct mapped_object *object, struct spe_file *file);

ALWAYS_INLINE const struct spe_description *
find_description(struct spe_samples *samples, struct spe_record record)
{
	uint64_t operation = spe_payload(record, SPE_OPERATION);
	uint64_t events = spe_payload(record, SPE_EVENTS);
	/* The top bit tells a used slot from an empty one. */
	uint32_t present =
	    (record.layout->present & (1U << SPE_OPERATION | 1U << SPE_EVENTS)) | 1U << 31;
	uint64_t hash = (events * 1031 + operation) * 0x9e3779b97f4a7c15;
	struct spe_description *description =
	    &samples->descriptions[hash >> (64 - SPE_DESCRIPTION_BITS)];

	if (description->operation != operation || description->events != events ||
	    description->present != present)
		spe_describe(description, &(struct spe_description){operation, events, present},
		    samples->diag);
	return description;
}

/* The object may be NULL. */
ALWAYS_INLINE const struct spe_file *
file_of(struct spe_samples *samples, const struct mapped_object *object)
{
	static const struct spe_file none;
	struct spe_file *file =
	    object ? BUF_SLOT(&samples->files, struct spe_file, object->number) : NULL;

	if (file && !file->field.diag)
		spe_find_file(samples, object, file);
	return file ? file : &none;
}

ALWAYS_INLINE struct text
function_of(struct spe_samples *samples, const struct spe_file *file, uint64_t offset)
{
	return file->symbols ? symbols_label(&samples->symbols, file->symbols, offset)
			     : (struct text){0};
}

/* The kernel's mappings belong to no process. */
static inline uint32_t
owner_of(uint32_t pid, uint64_t pc)
{
	return pid | (uint32_t)(0 - (pc >> 63));
}

/* Whether a later record may yet tell a sample's process or mapping. */
static inline bool
is_unplaced(uint32_t tid, uint32_t pid, uint64_t pc, const struct mapped_place *place)
{
	return tid != NO_ID && (pid == NO_ID || (owner_of(pid, pc) != NO_ID && !place->object));
}

static inline uint64_t
exception_level(uint64_t payload)
{
	return bits(payload, 61, 62);
}

/* A packet has no room for an address's top byte, which is all ones in the kernel. */
static inline uint64_t
code_address(uint64_t payload)
{
	/* By the top three bits: not secure, and at level 1 or 2. */
	static const uint64_t tops[8] = {[4 + 1] = KERNEL_TOP, [4 + 2] = KERNEL_TOP};

	return bits(payload, 0, 55) | tops[payload >> 61];
}

static inline uint64_t
data_address(uint64_t payload)
{
	return bits(payload, 0, 55) | (bits(payload, 52, 55) == 0xf) * KERNEL_TOP;
}

/* Copies a text that many samples share. If it has KEPT_SIZE of room, that takes no loop. */
ALWAYS_INLINE char *
put_kept(enum vector_path path, char *to, const struct buf *kept)
{
	struct str text = buf_str(kept);

	if (text.len > KEPT_SIZE || kept->capacity < KEPT_SIZE)
		return put_padded(to, text.ptr, text.len);
	vector_copy(path, to, text.ptr);
	vector_copy(path, to + VECTOR_WIDTH, text.ptr + VECTOR_WIDTH);
	return to + text.len;
}

ALWAYS_INLINE char *
put_pc(enum vector_path path, char *to, uint64_t payload)
{
	to = vector_put_hex(path, PUT(to, "\tpc="), code_address(payload));
	to = PUT(to, "\tel=");
	*to++ = (char)('0' + exception_level(payload));
	if (bits(payload, 60, 60))
		return payload >> 63 ? PUT(to, "\tstate=realm") : PUT(to, "\tstate=root");
	return payload >> 63 ? to : PUT(to, "\tstate=secure");
}

ALWAYS_INLINE char *
put_latencies(char *to, struct spe_record record)
{
	if (spe_has(record, SPE_TOTAL))
		to = put_uint(PUT(to, "\tlat="), spe_payload(record, SPE_TOTAL));
	if (spe_has(record, SPE_ISSUE))
		to = put_uint(PUT(to, "\tissue="), spe_payload(record, SPE_ISSUE));
	if (spe_has(record, SPE_TRANSLATION))
		to = put_uint(PUT(to, "\txlat="), spe_payload(record, SPE_TRANSLATION));
	return to;
}

ALWAYS_INLINE char *
put_data_addresses(enum vector_path path, char *to, struct spe_record record)
{
	if (spe_has(record, SPE_VIRTUAL)) {
		uint64_t payload = spe_payload(record, SPE_VIRTUAL);
		uint8_t tag = (uint8_t)(payload >> 56);

		to = vector_put_hex(path, PUT(to, "\tva="), data_address(payload));
		if ((uint8_t)(tag + 1) > 1)
			to = put_hex_byte(PUT(to, "\ttag=0x"), (char)tag);
	}
	if (spe_has(record, SPE_PHYSICAL)) {
		uint64_t payload = spe_payload(record, SPE_PHYSICAL);

		to = vector_put_hex(path, PUT(to, "\tpa="), bits(payload, 0, 55));
		if (bits(payload, 62, 62))
			to = vector_put_hex(path, PUT(to, "\tchecked_tag="), bits(payload, 56, 59));
	}
	return to;
}

ALWAYS_INLINE char *
put_targets(enum vector_path path, char *to, struct spe_record record)
{
	if (spe_has(record, SPE_TARGET)) {
		uint64_t payload = spe_payload(record, SPE_TARGET);

		to = vector_put_hex(path, PUT(to, "\ttarget="), code_address(payload));
		if (!spe_has(record, SPE_PC) ||
		    exception_level(payload) != exception_level(spe_payload(record, SPE_PC)))
			to = put_uint(PUT(to, "\ttarget_el="), exception_level(payload));
	}
	if (spe_has(record, SPE_PREVIOUS_TARGET))
		to = vector_put_hex(path, PUT(to, "\tprev="),
		    code_address(spe_payload(record, SPE_PREVIOUS_TARGET)));
	return to;
}

/* Only a load's source has a published meaning. */
ALWAYS_INLINE char *
put_source(char *to, uint64_t source, const struct text *names, bool is_load)
{
	to = PUT(to, "\tsource=");
	if (is_load && source < SPE_SOURCE_COUNT && names[source].len)
		return put_text(to, names[source]);
	return put_uint(to, source);
}

/* Needs FIELDS_SIZE of room, and that of the description. */
ALWAYS_INLINE char *
put_record(enum vector_path path, char *to, struct spe_record record,
    const struct spe_description *description, const struct text *source_names)
{
	if (spe_has(record, SPE_PC))
		to = put_pc(path, to, spe_payload(record, SPE_PC));
	to = put_latencies(put_kept(path, to, &description->fields), record);
	to = put_targets(path, put_data_addresses(path, to, record), record);
	if (spe_has(record, SPE_SOURCE))
		to = put_source(
		    to, spe_payload(record, SPE_SOURCE), source_names, description->is_load);
	return to;
}

ALWAYS_INLINE char *
put_code_place(enum vector_path path, char *to, const struct spe_file *file, uint64_t offset,
    struct text function)
{
	if (!file->field.len)
		return to;
	return put_text(
	    vector_put_hex(path, PUT(put_kept(path, to, &file->field), "\toffset="), offset),
	    function);
}

/* If `may_wait`, a record whose process or mapping is not known yet is refused. */
MUST_USE ALWAYS_INLINE bool
spe_put_sample(enum vector_path path, struct spe_samples *samples, struct spe_record record,
    const struct spe_origin *origin, bool may_wait)
{
	static const struct mapped_place nowhere;
	struct spe_next_sample *next = &samples->next;

	if (next->tid != origin->tid || !range_has(next->times, origin->time))
		spe_place_samples(samples, *origin);

	uint32_t pid = next->pid;
	uint64_t pc = code_address(spe_payload(record, SPE_PC));
	const struct mapped_place *place = spe_has(record, SPE_PC)
	    ? maps_find(samples->system.maps, owner_of(pid, pc), pc, origin->time)
	    : &nowhere;

	if (may_wait && is_unplaced(origin->tid, pid, pc, place))
		return false;

	const struct spe_description *description = find_description(samples, record);
	const struct spe_file *file = file_of(samples, place->object);
	struct text function = function_of(samples, file, pc - place->bias);
	size_t most = FIELDS_SIZE + description->fields.len + file->field.len + function.len;

	next->ev.time = origin->time * EV_NS;
	if (origin->time > INT64_MAX && !ev_check_time(&next->ev, samples->diag))
		return true;

	struct ev_block *block =
	    samples->feed && most < FEED_MOST_IN_PLACE ? feed_block(samples->feed) : NULL;
	char *start = buf_room(block ? &block->text : &next->fields, most);
	char *to = start;
	if (!start)
		return true;

	const char *fields = next->fields.data;
	if (block) {
		buf_claim_ahead(&block->text, USUAL_SAMPLE_SIZE);
		fields = to = put_text(put_kept(path, to, &next->place), description->name);
		to = put_kept(path, to, &next->fields);
	}
	to = put_record(path, to, record, description, origin->source_names);
	to = put_code_place(path, to, file, pc - place->bias, function);
	next->ev.name = description->name;
	next->ev.fields = text_trusted(str_between(fields, to));
	if (block) {
		ev_block_note(block, &next->ev, start, 0, 0);
		buf_commit(&block->text, to);
	} else {
		ev_put(samples->sink, &next->ev);
	}
	return true;
}

#endif
