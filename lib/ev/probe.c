#include "ev/line.h"
#include "ev/reader.h"

static bool
starts_line_of_ev(struct input *in, size_t index)
{
	return probe_has(in, index, STR("#ev\t")) || probe_has(in, index, STR("#end\t")) ||
	    (ev_is_kind(probe_byte(in, index)) && probe_byte(in, index + 1) == '\t');
}

/* Lines that are no ev may come first: a greeting of ssh's, say. Comments alone are a stream. */
enum evidence
ev_probe(struct input *in)
{
	size_t next = probe_text_start(in);
	bool starts_with_comment = probe_byte(in, next) == '#';
	struct str line;

	for (int bad_lines = 0; bad_lines < EV_MOST_BAD_FIRST_LINES;) {
		if (starts_line_of_ev(in, next))
			return EVIDENCE_STRONG;
		if (!probe_line(in, &next, &line))
			break;
		bad_lines += line.len && *line.ptr != '#';
	}
	return starts_with_comment ? EVIDENCE_FAIR : EVIDENCE_WEAK;
}
