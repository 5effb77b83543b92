#include "format/ftrace/ftrace.h"
#include "format/ftrace/line.h"

/* A page's data comes after megabytes of script, so it is known by its title. */
static bool
is_systrace_page(struct input *in, size_t next)
{
	struct str line;

	while (probe_line(in, &next, &line)) {
		if (str_past(line, STR("<title>Android System Trace")).ptr ||
		    str_past(line, STR("<script class=\"trace-data\"")).ptr ||
		    str_past(line, STR("var linuxPerfData = \"")).ptr)
			return true;
	}
	return false;
}

/* It stops at the first line that is none of ftrace's, and so never waits for another format. */
enum evidence
ftrace_probe(struct input *in)
{
	size_t next = probe_text_start(in);
	enum evidence evidence = EVIDENCE_NONE;
	struct ftrace_line event;
	struct str line;
	uint16_t cpu;
	uint64_t count;

	if ((probe_has(in, next, STR("<!")) || probe_has(in, next, STR("<html")) ||
		probe_has(in, next, STR("<script"))) &&
	    is_systrace_page(in, next))
		return EVIDENCE_STRONG;
	while (probe_line(in, &next, &line)) {
		/* To ev text, ftrace's header is only a comment. */
		if (line.len && memchr(line.ptr, '\t', MIN(line.len, 8)))
			return MIN(evidence, EVIDENCE_FAIR);
		if (str_starts(line, STR("# tracer: ")) ||
		    str_starts(line, STR("# entries-in-buffer"))) {
			evidence = EVIDENCE_STRONG;
			continue;
		}
		if (str_equal(str_without(line, STR("\r")), STR("TRACE:")) ||
		    (ftrace_is_message(line) && str_ends(line, STR("TRACE:"))) ||
		    ftrace_parse_loss(line, &cpu, &count) || ftrace_parse_event(line, &event))
			return EVIDENCE_STRONG;
		if (ftrace_is_report_header(line) || ftrace_is_message(line))
			evidence = MAX(evidence, EVIDENCE_FAIR);
		else if (line.len && (*line.ptr != '#' || !evidence))
			return evidence					       ? evidence
			    : *line.ptr == '#' || str_past(line, STR("=")).ptr ? EVIDENCE_WEAK
									       : EVIDENCE_NONE;
	}
	return evidence;
}
