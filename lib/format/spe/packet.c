#include "format/spe/packet.h"

#include "format/spe/parser.h"

/* False if the packet is cut, as is any known one that gets here. */
ALWAYS_INLINE bool
skip_unknown(struct parser *parser)
{
	bool extended = (*parser->at & 0xe0) == HEADER_EXTENDED;
	unsigned header = parser->at[extended];
	size_t size = 1 + extended + (header < HEADER_EXTENDED ? 0 : payload_size(header));

	if (size > (size_t)(parser->end - parser->at))
		return false;
	parser->at += size;
	/* The first version's alignment packet is followed by the padding that it announces. */
	parser->record->unknown_packets += header != HEADER_PADDING;
	return true;
}

enum spe_parsed
spe_parse(struct str bytes, struct spe_record *record, size_t *len)
{
	const unsigned char *start = (const unsigned char *)bytes.ptr;
	struct parser parser = {start, start + MIN(bytes.len, (size_t)SPE_RECORD_LIMIT), record};
	const unsigned char *before;
	uint32_t present = 0;
	bool ended;

	record->unknown_packets = 0;
	do {
		before = parser.at;
		ended = parser.end - parser.at > LONGEST_PASS ? make_pass(&parser, true)
							      : make_pass(&parser, false);
		if (present & parser.taken)
			return SPE_INVALID;
		present |= parser.taken;
	} while (!ended && (parser.at > before || skip_unknown(&parser)));
	record->present = present;
	*len = (size_t)(parser.at - start);
	if (ended)
		return SPE_WHOLE;
	return bytes.len < SPE_RECORD_LIMIT ? SPE_UNFINISHED : SPE_INVALID;
}

bool
spe_starts_with_pc(struct str bytes)
{
	return bytes.len && (unsigned char)*bytes.ptr == HEADER_ADDRESS &&
	    (bytes.len < 9 || bits(load_u64(bytes.ptr + 1), 56, 59) == 0);
}
