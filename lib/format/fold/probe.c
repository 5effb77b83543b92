#include "format/fold/fold.h"
#include "format/fold/line.h"

#define LINES_TO_SEE 32
#define SURE_LINES 3

/*
 * Lines that end in a number are common, so only semicolons make the evidence strong. A first line
 * that is no stack leaves it weak, unless most that follow have frames. One that is too long to
 * see the end of is taken for a stack, unless it has quotes, as a program's text would.
 */
enum evidence
fold_probe(struct input *in)
{
	size_t next = probe_text_start(in);
	int lines = 0;
	int stacks = 0;
	int with_frames = 0;
	bool has_tabs = false;

	for (struct str line; lines < LINES_TO_SEE && probe_data_line(in, &next, &line);) {
		bool has_frames = memchr(line.ptr, ';', line.len);

		if (next > PROBE_LOOKAHEAD && lines)
			break;
		if (next > PROBE_LOOKAHEAD)
			return !has_frames		      ? EVIDENCE_NONE
			    : memchr(line.ptr, '"', line.len) ? EVIDENCE_WEAK
							      : EVIDENCE_FAIR;
		lines++;
		has_tabs |= memchr(line.ptr, '\t', line.len) != NULL;
		if (fold_take_count(&line).len) {
			stacks++;
			with_frames += has_frames;
		}
		if (lines >= SURE_LINES && stacks == lines && with_frames && !has_tabs)
			break;
	}
	if (stacks == lines && with_frames && !has_tabs)
		return EVIDENCE_STRONG;
	if ((stacks == lines && lines > 1 && !has_tabs) || 2 * with_frames > lines)
		return EVIDENCE_FAIR;
	return stacks ? EVIDENCE_WEAK : EVIDENCE_NONE;
}
