#include "ev/line.h"
#include "ev/reader.h"

#define FEWEST_COLUMNS 5

/* A table's heading may start as an event does, but then has no time. */
static enum evidence
probe_event(struct input *in)
{
	int columns = 1;
	int byte;

	if (!ev_is_kind(probe_byte(in, 0)) || probe_byte(in, 1) != '\t')
		return EVIDENCE_NONE;
	for (size_t i = 1;
	     columns < FEWEST_COLUMNS && (byte = probe_byte(in, i)) > 0 && byte != '\n'; i++)
		columns += byte == '\t';
	byte = probe_byte(in, 2);
	return columns == FEWEST_COLUMNS && (is_digit(byte) || is_one_of(byte, "+-.\t"))
	    ? EVIDENCE_STRONG
	    : EVIDENCE_WEAK;
}

/* Many formats have comments, so they count only if they hide all else from sight. */
enum evidence
ev_probe(struct input *in)
{
	size_t next = 0;
	struct str line;

	if (probe_byte(in, 0) != '#')
		return probe_event(in);
	if (probe_has(in, 0, STR("#ev\t")) || probe_has(in, 0, STR("#end\t")))
		return EVIDENCE_STRONG;
	return probe_line(in, &next, &line) && in->probe_start + next >= PROBE_LOOKAHEAD
	    ? EVIDENCE_FAIR
	    : EVIDENCE_NONE;
}
