/* SPE's packets, and the records that they make up. */
#ifndef FORMAT_SPE_PACKET_H
#define FORMAT_SPE_PACKET_H

#include <stdint.h>

#include "base/str.h"

/* Twice the most that the architecture allows a core to write. */
#define SPE_RECORD_LIMIT 4096

/* Addresses, counters and contexts are in the order of their packets' indexes. */
enum spe_packet {
	SPE_PC,
	SPE_TARGET,
	SPE_VIRTUAL,
	SPE_PHYSICAL,
	SPE_PREVIOUS_TARGET,
	SPE_TOTAL,
	SPE_ISSUE,
	SPE_TRANSLATION,
	SPE_CONTEXT_EL1,
	SPE_CONTEXT_EL2,
	SPE_OPERATION, /* the class, above the 8 bits of the subclass */
	SPE_EVENTS,
	SPE_SOURCE,
	SPE_TIMESTAMP,
	SPE_PACKET_COUNT,
};

enum spe_class { SPE_OTHER, SPE_MEMORY, SPE_BRANCH };

struct spe_record {
	uint32_t present; /* a bit for each spe_packet */
	uint32_t unknown_packets;
	uint64_t payload[SPE_PACKET_COUNT]; /* not set unless present */
};

static inline bool
spe_has(const struct spe_record *record, enum spe_packet packet)
{
	return record->present >> packet & 1;
}

enum spe_parsed {
	SPE_WHOLE,
	SPE_UNFINISHED, /* the record has the packets that are whole */
	SPE_INVALID, /* a packet comes twice, or the record is past the limit */
};

/* Reads the record that starts `bytes`, which need slack. *len is set for a whole one. */
MUST_USE enum spe_parsed spe_parse(struct str bytes, struct spe_record *record, size_t *len);

/* Whether the bytes begin as records do on every known core: with a PC. */
bool spe_starts_with_pc(struct str bytes);

static inline struct str
spe_after_padding(struct str bytes)
{
	while (bytes.len && !*bytes.ptr)
		bytes = str_after(bytes, 1);
	return bytes;
}

#endif
