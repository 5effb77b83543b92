#include "spe/packet.h"

#include "base/bytes.h"

enum header {
	HEADER_PADDING = 0x00,
	HEADER_END = 0x01,
	HEADER_EXTENDED = 0x20, /* plus the high bits of the next header's index */
	HEADER_EVENTS = 0x42, /* plus the size */
	HEADER_SOURCE = 0x43, /* plus the size */
	HEADER_OPERATION = 0x48, /* plus the class */
	HEADER_CONTEXT = 0x64, /* plus the index */
	HEADER_TIMESTAMP = 0x71,
	HEADER_COUNTER = 0x98, /* plus the index */
	HEADER_ADDRESS = 0xb0, /* plus the index */
};

enum { SIZE_1 = 0x00, SIZE_2 = 0x10, SIZE_4 = 0x20, SIZE_8 = 0x30 };

#define COUNT_OF_ADDRESSES (SPE_PREVIOUS_TARGET - SPE_PC + 1)
#define COUNT_OF_COUNTERS (SPE_TRANSLATION - SPE_TOTAL + 1)

struct parser {
	const unsigned char *at;
	struct spe_record *record;
	uint32_t present, before, repeated;
};

static size_t
payload_size(unsigned header)
{
	return header < HEADER_EXTENDED ? 0 : (size_t)1 << bits(header, 4, 5);
}

ALWAYS_INLINE void
take(struct parser *parser, enum spe_packet packet, size_t size)
{
	parser->record->payload[packet] = bits(load_u64(parser->at + 1), 0, 8 * (int)size - 1);
	parser->repeated |= parser->present & 1U << packet;
	parser->present |= 1U << packet;
	parser->at += 1 + size;
}

/* An extension that adds nothing to a known index is passed over alone. */
ALWAYS_INLINE void
skip_unknown(struct parser *parser, const unsigned char *end)
{
	unsigned header = parser->at[0];
	unsigned next = parser->at[1];
	bool extended = (header & 0xe0) == HEADER_EXTENDED;
	bool known =
	    next - HEADER_ADDRESS < COUNT_OF_ADDRESSES || next - HEADER_COUNTER < COUNT_OF_COUNTERS;

	if (header == HEADER_EXTENDED && known) {
		parser->at++;
		return;
	}
	parser->at += extended ? 2 + payload_size(next) : 1 + payload_size(header);
	/* The first version's alignment packet is followed by the padding that it announces. */
	if (parser->at <= end && !(extended && next == HEADER_PADDING))
		parser->record->unknown_packets++;
}

/*
 * False after a record's last packet. Each case has a constant size, so that the processor can run
 * ahead to the next header without waiting for this one.
 */
ALWAYS_INLINE bool
take_packet(struct parser *parser, const unsigned char *end)
{
	unsigned header = *parser->at;

	/* clang-format off */
	switch (header) {
	case HEADER_PADDING:		parser->at++; break;
	case HEADER_END:		parser->at++; return false;
	case HEADER_TIMESTAMP:		take(parser, SPE_TIMESTAMP, 8); return false;
	case HEADER_ADDRESS + 0:	take(parser, SPE_PC, 8); break;
	case HEADER_ADDRESS + 1:	take(parser, SPE_TARGET, 8); break;
	case HEADER_ADDRESS + 2:	take(parser, SPE_VIRTUAL, 8); break;
	case HEADER_ADDRESS + 3:	take(parser, SPE_PHYSICAL, 8); break;
	case HEADER_ADDRESS + 4:	take(parser, SPE_PREVIOUS_TARGET, 8); break;
	case HEADER_COUNTER + 0:	take(parser, SPE_TOTAL, 2); break;
	case HEADER_COUNTER + 1:	take(parser, SPE_ISSUE, 2); break;
	case HEADER_COUNTER + 2:	take(parser, SPE_TRANSLATION, 2); break;
	case HEADER_CONTEXT + 0:	take(parser, SPE_CONTEXT_EL1, 4); break;
	case HEADER_CONTEXT + 1:	take(parser, SPE_CONTEXT_EL2, 4); break;
	case HEADER_EVENTS + SIZE_1:	take(parser, SPE_EVENTS, 1); break;
	case HEADER_EVENTS + SIZE_2:	take(parser, SPE_EVENTS, 2); break;
	case HEADER_EVENTS + SIZE_4:	take(parser, SPE_EVENTS, 4); break;
	case HEADER_EVENTS + SIZE_8:	take(parser, SPE_EVENTS, 8); break;
	case HEADER_SOURCE + SIZE_1:	take(parser, SPE_SOURCE, 1); break;
	case HEADER_SOURCE + SIZE_2:	take(parser, SPE_SOURCE, 2); break;
	case HEADER_SOURCE + SIZE_4:	take(parser, SPE_SOURCE, 4); break;
	case HEADER_SOURCE + SIZE_8:	take(parser, SPE_SOURCE, 8); break;
	/* clang-format on */
	case HEADER_OPERATION + 0:
	case HEADER_OPERATION + 1:
	case HEADER_OPERATION + 2:
	case HEADER_OPERATION + 3:
		take(parser, SPE_OPERATION, 1);
		parser->record->payload[SPE_OPERATION] |= bits(header, 0, 1) << 8;
		break;
	default:
		skip_unknown(parser, end);
	}
	return true;
}

enum spe_parsed
spe_parse(struct str bytes, struct spe_record *record, size_t *len)
{
	const unsigned char *start = (const unsigned char *)bytes.ptr;
	const unsigned char *end = start + MIN(bytes.len, (size_t)SPE_RECORD_LIMIT);
	struct parser parser = {start, record};
	bool open = true;

	record->unknown_packets = 0;
	while (open && parser.at < end && !parser.repeated) {
		parser.before = parser.present;
		open = take_packet(&parser, end);
	}
	record->present = parser.at > end ? parser.before : parser.present;
	if (parser.repeated)
		return SPE_INVALID;
	if (open || parser.at > end)
		return bytes.len < SPE_RECORD_LIMIT ? SPE_UNFINISHED : SPE_INVALID;
	*len = (size_t)(parser.at - start);
	return SPE_WHOLE;
}

bool
spe_starts_with_pc(struct str bytes)
{
	return bytes.len && (unsigned char)*bytes.ptr == HEADER_ADDRESS &&
	    (bytes.len < 9 || bits(load_u64(bytes.ptr + 1), 56, 59) == 0);
}
