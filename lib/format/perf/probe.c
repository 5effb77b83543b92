#include "format/perf/perf.h"
#include "format/perf/script_line.h"

#define ADDRESS_PLACES 16
#define LOWEST_ADDRESS 0x1000

enum evidence
perf_data_probe(struct input *in)
{
	return probe_magic(in, STR("PERFILE2"));
}

static bool
names_path(const struct script_frame *frame, struct str line)
{
	struct str file = frame->file;

	if (!file.len)
		return frame->names_file && !str_ends(line, STR("()"));
	return *file.ptr == '/' || (*file.ptr == '[' && str_ends(file, STR("]")));
}

/* A tab, and an address that is padded to 16 places. Prose has small numbers, and "a" or "add". */
static bool
is_frame(struct str line)
{
	struct script_frame frame;

	if (line.len <= ADDRESS_PLACES || *line.ptr != '\t' || !script_parse_frame(line, &frame))
		return false;

	size_t start = 1 + strspn(line.ptr + 1, " ");
	return start + strspn(line.ptr + start, "0123456789abcdef") == 1 + ADDRESS_PLACES &&
	    (frame.address >= LOWEST_ADDRESS || names_path(&frame, line));
}

/* As ev text has. Android's simpleperf prints perf's headings with up to three tabs. */
static bool
has_columns(struct str line)
{
	size_t tabs = 0;

	for (size_t i = 0; i < line.len; i++)
		tabs += line.ptr[i] == '\t';
	return tabs > 3;
}

/* The header of a large machine can be longer than a probe may look. */
static bool
is_long_header(struct input *in)
{
	size_t next = 0;
	struct str line;

	return in->probe_start < KIB && probe_has(in, 0, STR("# ========")) &&
	    (!probe_data_line(in, &next, &line) || next > PROBE_LOOKAHEAD);
}

/* For a heading with too few fields to tell, by the line that follows it. */
static enum evidence
probe_next_line(struct input *in, size_t next, const struct script_heading *heading)
{
	struct script_heading second;
	struct script_frame frame;
	struct str line;

	if (!probe_line(in, &next, &line))
		return EVIDENCE_NONE;
	if (heading->has_frame) {
		script_parse_heading(line, &second);
		return second.has_frame && second.has_tid == heading->has_tid &&
			(heading->frame.symbol.len ? !is_digit(*heading->frame.symbol.ptr)
						   : heading->frame.address >= LOWEST_ADDRESS)
		    ? EVIDENCE_FAIR
		    : EVIDENCE_NONE;
	}
	return is_frame(line) ||
		(script_parse_frame(line, &frame) && frame.names_file &&
		    (heading->has_time || heading->has_tid || *line.ptr == '\t') &&
		    (heading->has_time || names_path(&frame, line)))
	    ? EVIDENCE_STRONG
	    : EVIDENCE_NONE;
}

/* In ftrace's lines the thread is joined to the comm, so they have no tid and no frame. */
enum evidence
perf_script_probe(struct input *in)
{
	struct script_heading heading;
	size_t next = 0;
	struct str line;

	if (is_long_header(in))
		return EVIDENCE_FAIR;
	if (!probe_line(in, &next, &line) || next > PROBE_LOOKAHEAD)
		return EVIDENCE_NONE;
	if (is_frame(line))
		return EVIDENCE_STRONG;
	if (has_columns(line))
		return EVIDENCE_NONE;
	script_parse_heading(line, &heading);
	if (heading.has_time && heading.has_tid &&
	    (heading.event.len || str_starts(heading.details, STR("PERF_RECORD_"))))
		return EVIDENCE_STRONG;
	if (str_starts(line, STR("#")))
		return EVIDENCE_NONE;
	if (heading.has_frame &&
	    ((heading.has_time && heading.has_tid) || names_path(&heading.frame, line)))
		return EVIDENCE_STRONG;
	if (!heading.has_frame && heading.details.len && !heading.event.len)
		return EVIDENCE_NONE;

	enum evidence least = heading.has_time || heading.has_frame ? EVIDENCE_WEAK : EVIDENCE_NONE;
	enum evidence evidence = probe_next_line(in, next, &heading);
	return MAX(least, evidence);
}
