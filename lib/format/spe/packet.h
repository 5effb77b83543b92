/* SPE's packets, and the records that they make up. */
#ifndef FORMAT_SPE_PACKET_H
#define FORMAT_SPE_PACKET_H

#include "base/bytes.h"
#include "base/str.h"
#include "base/vector.h"

/* Twice the most that the architecture allows a core to write. */
#define SPE_RECORD_LIMIT 4096

/* The most that known cores write. */
#define SPE_USUAL_SIZE 64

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
	SPE_OPERATION,
	SPE_EVENTS,
	SPE_SOURCE,
	SPE_TIMESTAMP,
	SPE_PACKET_COUNT,
};

enum spe_class { SPE_OTHER, SPE_MEMORY, SPE_BRANCH };

/* Where the packets of a record are. */
struct spe_layout {
	uint64_t headers; /* a bit for each of the first bytes that is no payload */
	size_t len;
	uint32_t present; /* a bit for each spe_packet */
	uint32_t unknown_packets, operation_class;
	uint16_t offsets[SPE_PACKET_COUNT];
	uint64_t masks[SPE_PACKET_COUNT];
};

struct spe_record {
	const char *bytes;
	const struct spe_layout *layout;
};

static inline bool
spe_has(struct spe_record record, enum spe_packet packet)
{
	return record.layout->present >> packet & 1;
}

/* 0 if the packet is absent. An operation has its class above the 8 bits of its subclass. */
static inline uint64_t
spe_payload(struct spe_record record, enum spe_packet packet)
{
	uint64_t payload =
	    load_u64(record.bytes + record.layout->offsets[packet]) & record.layout->masks[packet];

	return packet == SPE_OPERATION ? payload | record.layout->operation_class << 8 : payload;
}

#define SPE_KERNEL_TOP 0xff00000000000000

/* A packet has no room for an address's top byte, which is all ones in the kernel. */
static inline uint64_t
spe_code_address(uint64_t payload)
{
	/* By the top three bits: not secure, and at level 1 or 2. */
	static const uint64_t tops[8] = {[4 + 1] = SPE_KERNEL_TOP, [4 + 2] = SPE_KERNEL_TOP};

	return bits(payload, 0, 55) | tops[payload >> 61];
}

enum spe_parsed {
	SPE_WHOLE,
	SPE_UNFINISHED, /* the layout has the packets that are whole, and no length */
	SPE_INVALID, /* a packet comes twice, or the record is past the limit */
};

/* Reads the record that starts `bytes`, which need slack. */
MUST_USE enum spe_parsed spe_parse(struct str bytes, struct spe_layout *layout);

#define SPE_LAYOUTS 16

/* A core writes only a few layouts, so most records need no parsing. It starts as zero. */
struct spe_layouts {
	struct spe_known_layout {
		char example[SPE_USUAL_SIZE];
		struct spe_layout layout;
	} known[SPE_LAYOUTS + 1]; /* an unused one fits any record, and ends the search */
	size_t added;

	/* The operation mostly tells the layout. A search would be mispredicted, and a guess is
	 * not. */
	size_t operation_at;
	uint8_t guesses[256]; /* indexes, by the two bytes of an operation's packet */
};

/* Remembers the layout of a whole record, in place of the oldest. */
void spe_layouts_add(struct spe_layouts *layouts, struct spe_record record);

ALWAYS_INLINE bool
spe_layout_fits(enum vector_path path, const struct spe_known_layout *known, const char *bytes)
{
	uint64_t high = vector_differ(path, bytes + VECTOR_WIDTH, known->example + VECTOR_WIDTH);

	return !(known->layout.headers &
	    (vector_differ(path, bytes, known->example) | high << VECTOR_WIDTH));
}

/* What spe_parse() would give for SPE_USUAL_SIZE bytes, or NULL if that is not known. */
ALWAYS_INLINE const struct spe_layout *
spe_layouts_find(enum vector_path path, struct spe_layouts *layouts, const char *bytes)
{
	const unsigned char *operation = (const unsigned char *)bytes + layouts->operation_at;
	uint8_t *guess = &layouts->guesses[(uint8_t)(operation[0] << 6 ^ operation[1])];
	const struct spe_known_layout *known = &layouts->known[*guess];

	if (__builtin_expect(known->layout.len && spe_layout_fits(path, known, bytes), 1))
		return &known->layout;
	for (known = layouts->known; !spe_layout_fits(path, known, bytes);)
		known++;
	*guess = (uint8_t)(known - layouts->known);
	return known->layout.len ? &known->layout : NULL;
}

/* Whether the bytes begin as records do on every known core: with a PC. */
bool spe_starts_with_pc(struct str bytes);

static inline scan_block
spe_find_packet(scan_block block)
{
	return block != 0;
}

static inline struct str
spe_after_padding(struct str bytes)
{
	return bytes.len && !*bytes.ptr
	    ? str_after(bytes, scan(bytes.ptr, bytes.len, spe_find_packet))
	    : bytes;
}

#endif
