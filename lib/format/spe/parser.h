/* One pass over the packets of a record. It is all that a record from a known core takes. */
#ifndef FORMAT_SPE_PARSER_H
#define FORMAT_SPE_PARSER_H

#include "base/bytes.h"
#include "base/scan.h"
#include "format/spe/packet.h"

enum header {
	HEADER_PADDING = 0x00,
	HEADER_END = 0x01,
	HEADER_EXTENDED = 0x20, /* plus the high bits of the next header's index */
	HEADER_EVENTS = 0x42, /* with any size */
	HEADER_SOURCE = 0x43, /* with any size */
	HEADER_OPERATION = 0x48, /* plus the class */
	HEADER_CONTEXT = 0x64, /* plus the index */
	HEADER_TIMESTAMP = 0x71,
	HEADER_COUNTER = 0x98, /* plus the index */
	HEADER_ADDRESS = 0xb0, /* plus the index */
};

#define SIZE_BITS 0x30
#define COUNT_OF_ADDRESSES (SPE_PREVIOUS_TARGET - SPE_PC + 1)
#define COUNT_OF_COUNTERS (SPE_TRANSLATION - SPE_TOTAL + 1)

/* Each packet at its largest, an extension, and three blocks of padding. */
#define LONGEST_PASS (9 * SPE_PACKET_COUNT + 1 + 3 * SCAN_WIDTH)

struct parser {
	const unsigned char *at, *end;
	struct spe_record *record;
	uint32_t taken; /* a bit for each packet of this pass */
	bool is_far_from_end;
};

static inline size_t
payload_size(unsigned header)
{
	return (size_t)1 << bits(header, 4, 5);
}

ALWAYS_INLINE bool
holds(const struct parser *parser, size_t size)
{
	return parser->is_far_from_end || size <= (size_t)(parser->end - parser->at);
}

/* Takes the next packet if it is whole and has this header, whatever its bits in `ignored`. */
ALWAYS_INLINE bool
take(struct parser *parser, unsigned header, unsigned ignored, enum spe_packet packet)
{
	unsigned found = *parser->at;
	size_t size = payload_size(ignored & SIZE_BITS ? found : header);

	if ((found & ~ignored) != header || parser->taken >> packet & 1 || !holds(parser, 1 + size))
		return false;

	uint64_t payload = load_u64(parser->at + 1) & UINT64_MAX >> (64 - 8 * size) % 64;
	parser->record->payload[packet] =
	    packet == SPE_OPERATION ? payload | (found & 3) << 8 : payload;
	parser->taken |= 1U << packet;
	parser->at += 1 + size;
	return true;
}

/* A block of it at most. */
ALWAYS_INLINE void
skip_padding(struct parser *parser)
{
	if (*parser->at != HEADER_PADDING)
		return;

	unsigned packets = scan_bits(scan_load((const char *)parser->at) != 0);
	size_t zeros = (size_t)__builtin_ctz(packets | 1U << SCAN_WIDTH);
	parser->at = holds(parser, zeros) ? parser->at + zeros : parser->end;
}

/* An extension that adds nothing to a known index means nothing. */
ALWAYS_INLINE void
skip_idle_extension(struct parser *parser)
{
	unsigned next = parser->at[1];

	if (*parser->at == HEADER_EXTENDED && holds(parser, 2))
		parser->at += next - HEADER_ADDRESS < COUNT_OF_ADDRESSES ||
		    next - HEADER_COUNTER < COUNT_OF_COUNTERS;
}

ALWAYS_INLINE void
take_context(struct parser *parser)
{
	take(parser, HEADER_CONTEXT + 0, 0, SPE_CONTEXT_EL1);
	take(parser, HEADER_CONTEXT + 1, 0, SPE_CONTEXT_EL2);
}

/*
 * Asks for each packet in the order that known cores write them, and for two in a second likely
 * place. Any other order takes more passes. The processor foresees these tests far better than a
 * jump on the header, and so runs ahead.
 */
ALWAYS_INLINE void
take_usual_packets(struct parser *parser)
{
	take(parser, HEADER_ADDRESS + 0, 0, SPE_PC);
	skip_padding(parser);
	take_context(parser);
	take(parser, HEADER_OPERATION, 3, SPE_OPERATION);
	take(parser, HEADER_EVENTS, SIZE_BITS, SPE_EVENTS);
	skip_idle_extension(parser);
	take(parser, HEADER_COUNTER + 1, 0, SPE_ISSUE);
	take_context(parser);
	take(parser, HEADER_COUNTER + 0, 0, SPE_TOTAL);
	take(parser, HEADER_ADDRESS + 1, 0, SPE_TARGET);
	take(parser, HEADER_ADDRESS + 2, 0, SPE_VIRTUAL);
	take(parser, HEADER_COUNTER + 2, 0, SPE_TRANSLATION);
	take(parser, HEADER_ADDRESS + 3, 0, SPE_PHYSICAL);
	take(parser, HEADER_COUNTER + 2, 0, SPE_TRANSLATION);
	skip_padding(parser);
	take(parser, HEADER_SOURCE, SIZE_BITS, SPE_SOURCE);
	take(parser, HEADER_ADDRESS + 4, 0, SPE_PREVIOUS_TARGET);
	skip_padding(parser);
}

ALWAYS_INLINE bool
take_end(struct parser *parser)
{
	if (take(parser, HEADER_TIMESTAMP, 0, SPE_TIMESTAMP))
		return true;
	if (!holds(parser, 1) || *parser->at != HEADER_END)
		return false;
	parser->at++;
	return true;
}

/* True if it came to the record's end. Each case is compiled by itself. */
ALWAYS_INLINE bool
make_pass(struct parser *parser, bool is_far_from_end)
{
	parser->is_far_from_end = is_far_from_end;
	parser->taken = 0;
	take_usual_packets(parser);
	return take_end(parser);
}

/* The length of a record with a PC that is far from the end and takes one pass, or else 0. */
ALWAYS_INLINE size_t
parse_in_one_pass(struct str bytes, struct spe_record *record)
{
	const unsigned char *start = (const unsigned char *)bytes.ptr;
	struct parser parser = {start, start + bytes.len, record};

	if (bytes.len <= LONGEST_PASS || !make_pass(&parser, true) || !(parser.taken >> SPE_PC & 1))
		return 0;
	record->present = parser.taken;
	record->unknown_packets = 0;
	return (size_t)(parser.at - start);
}

#endif
