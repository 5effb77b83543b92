#include "format/fold/fold.h"

#define LINES_TO_SEE 3

/* Frames, a blank and a number. */
static bool
is_stack(struct str line)
{
	size_t len = line.len;

	while (len && (is_digit(line.ptr[len - 1]) || line.ptr[len - 1] == '.'))
		len--;
	return len > 1 && len < line.len && line.ptr[len - 1] == ' ' && is_digit(line.ptr[len]);
}

enum evidence
fold_probe(struct input *in)
{
	size_t next = probe_text_start(in);
	bool has_frames = false;
	int count = 0;

	for (struct str line; count < LINES_TO_SEE && probe_data_line(in, &next, &line); count++) {
		bool is_whole = next <= PROBE_LOOKAHEAD;

		if (is_whole && !is_stack(line))
			return EVIDENCE_NONE;
		has_frames |= memchr(line.ptr, ';', line.len) && (is_whole || count);
	}
	return has_frames ? EVIDENCE_STRONG
	    : count > 1	  ? EVIDENCE_FAIR
	    : count	  ? EVIDENCE_WEAK
			  : EVIDENCE_NONE;
}
