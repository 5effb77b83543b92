/* A sample that has all that it needs of the system, and so can be spelled on any thread. */
#ifndef FORMAT_SPE_SPELLING_H
#define FORMAT_SPE_SPELLING_H

#include "ev/feed.h"
#include "format/spe/packet.h"

#define SPE_KEPT_SIZE (2 * (size_t)VECTOR_WIDTH)
#define SPE_USUAL_LINE 192

/* Fields that many samples share. SPE_KEPT_SIZE bytes may be read, however short they are. */
struct spe_kept {
	char *ptr;
	size_t len;
};

struct spe_description_key {
	uint64_t events, source;
	const struct text *source_names;
	uint32_t operation, present;
};

/* An operation, its events and its data source, in words. A program has few of these. */
struct spe_description {
	struct spe_description_key key; /* without names in an unused one */
	struct spe_kept fields; /* of the operation and the events */
	char source[VECTOR_WIDTH]; /* as a field */
	char name[8];
	uint8_t source_len, name_len;
};

/* What the samples of a thread on a CPU share. It is aligned as they are, to lie among them. */
struct spe_place {
	_Alignas(
	    uint64_t) char columns[2 * VECTOR_WIDTH]; /* the process and the track, in a line */
	char fields[VECTOR_WIDTH]; /* those that come first */
	uint8_t process_len, track_len, columns_len, fields_len;
};

#define SPE_HAS_PLACE (1U << SPE_PACKET_COUNT)

struct spe_sample {
	uint64_t time;
	uint64_t addresses[SPE_PREVIOUS_TARGET + 1]; /* as their packets have them */
	uint64_t offset; /* in the file */
	const struct spe_description *description;
	const char *file, *function; /* as fields */
	uint32_t file_len, function_len;
	uint16_t total, issue, translation;
	uint16_t present; /* a bit for each spe_packet, and SPE_HAS_PLACE */
};

static inline size_t
spe_shared_size(const struct spe_sample *sample)
{
	return sample->description->fields.len + sample->file_len + sample->function_len;
}

/* Its notes are samples. The first, and any other with SPE_HAS_PLACE, is followed by that. */
feed_speller *spe_speller(enum vector_path path);

/* Appends the fields that the record itself gives. */
void spe_add_record(struct buf *fields, const struct spe_sample *sample);

#endif
