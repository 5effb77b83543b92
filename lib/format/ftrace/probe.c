#include "format/ftrace/ftrace.h"
#include "format/ftrace/line.h"

#define MOST_HEADER_LINES 32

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

/* To ev text, ftrace's header is only a comment. */
static bool
is_header(struct input *in, struct str line)
{
	size_t next = 0;

	if (!str_starts(line, STR("# tracer: ")) && !str_starts(line, STR("# entries-in-buffer")))
		return false;
	for (int i = 0; i < MOST_HEADER_LINES && probe_line(in, &next, &line); i++) {
		if (line.len > 1 && line.ptr[1] == '\t')
			return false;
		if (line.len && *line.ptr != '#')
			break;
	}
	return true;
}

enum evidence
ftrace_probe(struct input *in)
{
	size_t next = probe_text_start(in);
	struct ftrace_line event;
	struct str line;
	uint16_t cpu;
	uint64_t count;

	if ((probe_has(in, next, STR("<!")) || probe_has(in, next, STR("<html")) ||
		probe_has(in, next, STR("<script"))) &&
	    is_systrace_page(in, next))
		return EVIDENCE_STRONG;
	next = 0;
	if (!probe_line(in, &next, &line) || (line.len > 1 && line.ptr[1] == '\t'))
		return EVIDENCE_NONE;
	line = ftrace_trim_end(line);

	/* A large machine has more lines for its idle CPUs than may be stray. */
	if (str_equal(line, STR("TRACE:")) ||
	    (ftrace_is_message(line) && str_ends(line, STR("TRACE:"))) ||
	    ftrace_is_idle_cpu(line) || ftrace_parse_loss(line, &cpu, &count) ||
	    ftrace_parse_event(line, &event))
		return EVIDENCE_STRONG;
	if (ftrace_is_report_header(line) || ftrace_is_message(line))
		return EVIDENCE_WEAK;
	return is_header(in, line) ? EVIDENCE_STRONG : EVIDENCE_NONE;
}
