#include "format/fold/fold.h"
#include "format/fold/line.h"

#define LINES_TO_SEE 32
#define SURE_LINES 3

/* In a program's text a blank follows a semicolon. */
static bool
has_frames(struct str stack)
{
	for (size_t i = 1; i < stack.len; i++) {
		if (stack.ptr[i - 1] == ';' && stack.ptr[i] != ' ')
			return true;
	}
	return false;
}

/* As a row of a table has not: it has no word, or several numbers. */
static bool
is_name(struct str stack)
{
	size_t i = 0;

	while (i < stack.len && !is_letter(stack.ptr[i]) && (unsigned char)stack.ptr[i] < 0x80)
		i++;
	if (i == stack.len)
		return false;
	fold_take_count(&stack); /* as in "thread 12" */
	return !fold_take_count(&stack).len;
}

/*
 * Lines that end in a number are common, so only semicolons make the evidence strong. Those of a
 * terminal's colors do not count.
 */
enum evidence
fold_probe(struct input *in)
{
	int stacks = 0;
	int others = 0;
	int names = 0;
	bool saw_frames = false;
	size_t next = 0;
	struct str line;

	if (!probe_line(in, &next, &line) || fold_is_comment(line) ||
	    memchr(line.ptr, '\033', line.len))
		return EVIDENCE_NONE;
	/* A line too long to see the end of has no quotes, unless it is a program's text. */
	if (next > PROBE_LOOKAHEAD && has_frames(line))
		return memchr(line.ptr, '"', line.len) ? EVIDENCE_WEAK : EVIDENCE_STRONG;
	if (next > PROBE_LOOKAHEAD || !fold_take_count(&line).len)
		return EVIDENCE_NONE;
	for (next = 0; stacks + others < (saw_frames ? SURE_LINES : LINES_TO_SEE) &&
	     probe_data_line(in, &next, &line) && next <= PROBE_LOOKAHEAD;) {
		bool is_stack = fold_take_count(&line).len;

		if (memchr(line.ptr, '\t', line.len) || (!is_stack && !saw_frames))
			return EVIDENCE_WEAK;
		stacks += is_stack;
		others += !is_stack;
		names += is_stack && is_name(line);
		saw_frames |= is_stack && has_frames(line);
	}
	if (saw_frames)
		return stacks >= others ? EVIDENCE_STRONG : EVIDENCE_WEAK;
	return names > 1 && 2 * names > stacks ? EVIDENCE_FAIR : EVIDENCE_WEAK;
}
