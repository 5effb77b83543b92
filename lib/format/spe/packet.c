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

#define SIZE_BITS 0x30U
#define UNKNOWN SPE_PACKET_COUNT

static unsigned
packet_of(unsigned header)
{
	if (header - HEADER_ADDRESS <= SPE_PREVIOUS_TARGET - SPE_PC)
		return SPE_PC + header - HEADER_ADDRESS;
	if (header - HEADER_COUNTER <= SPE_TRANSLATION - SPE_TOTAL)
		return SPE_TOTAL + header - HEADER_COUNTER;
	if (header - HEADER_CONTEXT <= SPE_CONTEXT_EL2 - SPE_CONTEXT_EL1)
		return SPE_CONTEXT_EL1 + header - HEADER_CONTEXT;
	if (header - HEADER_OPERATION <= 3)
		return SPE_OPERATION;
	if ((header & ~SIZE_BITS) == HEADER_EVENTS)
		return SPE_EVENTS;
	if ((header & ~SIZE_BITS) == HEADER_SOURCE)
		return SPE_SOURCE;
	return header == HEADER_TIMESTAMP ? SPE_TIMESTAMP : UNKNOWN;
}

enum spe_parsed
spe_parse(struct str bytes, struct spe_layout *layout)
{
	const unsigned char *start = (const unsigned char *)bytes.ptr;
	size_t end = MIN(bytes.len, (size_t)SPE_RECORD_LIMIT);

	*layout = (struct spe_layout){0};
	for (size_t at = 0; at < end;) {
		bool is_extended = (start[at] & 0xe0) == HEADER_EXTENDED;
		unsigned header = start[at + is_extended];
		unsigned packet = packet_of(header);
		size_t payload = at + is_extended + 1;
		size_t size = header < HEADER_EXTENDED ? 0 : (size_t)1 << bits(header, 4, 5);

		if (payload + size > end)
			break;
		/* An extension that adds nothing to a known index means nothing. */
		if (is_extended && (start[at] != HEADER_EXTENDED || packet > SPE_TRANSLATION))
			packet = UNKNOWN;
		for (; at < MIN(payload, (size_t)SPE_USUAL_SIZE); at++)
			layout->headers |= 1ULL << at;
		at = payload + size;
		if (packet != UNKNOWN && layout->present >> packet & 1)
			return SPE_INVALID;
		if (packet != UNKNOWN) {
			layout->present |= 1U << packet;
			layout->offsets[packet] = (uint16_t)payload;
			layout->masks[packet] = UINT64_MAX >> (64 - 8 * size) % 64;
		}
		if (packet == SPE_OPERATION)
			layout->operation_class = header - HEADER_OPERATION;
		if (packet == SPE_TIMESTAMP || (header == HEADER_END && !is_extended)) {
			layout->len = at;
			return SPE_WHOLE;
		}
		/* The first version's alignment packet is followed by its padding. */
		layout->unknown_packets += packet == UNKNOWN && header != HEADER_PADDING;
	}
	return bytes.len < SPE_RECORD_LIMIT ? SPE_UNFINISHED : SPE_INVALID;
}

void
spe_layouts_add(struct spe_layouts *layouts, struct spe_record record)
{
	if (record.layout->len > SPE_USUAL_SIZE)
		return;

	size_t index = layouts->added++ % SPE_LAYOUTS;
	layouts->known[index].layout = *record.layout;
	if (spe_has(record, SPE_OPERATION))
		layouts->operation_at = record.layout->offsets[SPE_OPERATION] - 1U;
	memcpy(layouts->known[index].example, record.bytes, record.layout->len);
}

bool
spe_starts_with_pc(struct str bytes)
{
	return bytes.len && (unsigned char)*bytes.ptr == HEADER_ADDRESS &&
	    (bytes.len < 9 || bits(load_u64(bytes.ptr + 1), 56, 59) == 0);
}
