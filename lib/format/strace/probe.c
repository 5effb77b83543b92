#include "format/strace/line.h"
#include "format/strace/strace.h"

/* A log with no times is known too, so that it can be told how to record. */
enum evidence
strace_probe(struct input *in)
{
	size_t next = 0;
	struct str text;
	struct strace_line line;
	struct strace_ending ending;

	if (!probe_line(in, &next, &text) || !text.len)
		return EVIDENCE_NONE;
	if ((strace_find_message(text).attached && !memchr(text.ptr, '\t', text.len) &&
		(str_starts(text, STR("strace: ")) || *text.ptr == '/')) ||
	    (str_starts(text, STR(STRACE_SUMMARY)) && str_ends(text, STR(" syscall"))))
		return EVIDENCE_STRONG;
	if (!strace_parse_line(str_trim_end(text), &line))
		return EVIDENCE_NONE;
	if (line.kind != LINE_CALL)
		return EVIDENCE_STRONG;

	bool is_first = str_starts(text_str(line.name), STR("execve"));
	if (!strace_parse_ending(line.rest, &ending))
		return !line.clock ? EVIDENCE_NONE : is_first ? EVIDENCE_STRONG : EVIDENCE_WEAK;
	if (line.clock || is_first || ending.kind == CALL_UNFINISHED || ending.length != NO_LENGTH)
		return EVIDENCE_STRONG;

	/* It might be mathematics. */
	return line.name.len > 3 ? EVIDENCE_FAIR : EVIDENCE_WEAK;
}
