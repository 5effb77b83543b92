#include "base/utf8.h"
#include "format/perf/perf.h"
#include "format/perf/script_line.h"

enum evidence
perf_data_probe(struct input *in)
{
	return probe_magic(in, STR("PERFILE2"));
}

/* A tab, and an address that is padded to 16 places. */
static bool
is_frame(struct str line)
{
	struct script_frame frame;

	return line.len >= 17 && *line.ptr == '\t' && hex_value(line.ptr[16]) >= 0 &&
	    script_parse_frame(line, &frame);
}

static bool
is_frame_at(struct input *in, size_t index)
{
	struct script_frame frame;
	struct str line;

	return probe_byte(in, index) == '\t' && probe_line(in, &index, &line) &&
	    script_parse_frame(line, &frame) && (frame.names_file || is_frame(line));
}

/* As ev text has. Android's simpleperf prints perf's headings, but with one tab. */
static bool
has_columns(struct str line)
{
	size_t tabs = 0;

	for (size_t i = 0; i < line.len; i++)
		tabs += line.ptr[i] == '\t';
	return tabs > 1;
}

/*
 * The first line decides, unless it can only be the heading of a call chain. In ftrace's lines the
 * thread is joined to the comm, so they have no tid of their own and no frame.
 */
enum evidence
perf_script_probe(struct input *in)
{
	size_t next = probe_has(in, 0, STR(UTF8_BOM)) ? strlen(UTF8_BOM) : 0;
	bool has_header = probe_has(in, next, STR("# ========"));
	struct script_heading heading;
	struct str line;

	if (probe_has(in, next, STR("#ev\t")) || probe_has(in, next, STR("{")))
		return EVIDENCE_NONE;
	/* The header of a large machine can be longer than a probe may look. */
	if (!probe_data_line(in, &next, &line) || next > PROBE_LOOKAHEAD)
		return has_header ? EVIDENCE_FAIR : EVIDENCE_NONE;
	if (is_frame(line))
		return EVIDENCE_STRONG;
	if (has_columns(line))
		return EVIDENCE_NONE;
	script_parse_heading(line, &heading);
	if (heading.has_time && heading.has_tid &&
	    (heading.event.len || str_starts(heading.details, STR("PERF_RECORD_"))))
		return EVIDENCE_STRONG;
	if (heading.has_frame)
		return heading.has_time || heading.has_tid || heading.frame.names_file
		    ? EVIDENCE_STRONG
		    : EVIDENCE_FAIR;
	if (heading.details.len && !heading.event.len)
		return EVIDENCE_NONE;
	if ((heading.has_time || str_ends(line, STR(" "))) && is_frame_at(in, next))
		return EVIDENCE_STRONG;
	return heading.has_time ? EVIDENCE_WEAK : EVIDENCE_NONE;
}
