#include "format/perf/perf.h"

enum evidence
perf_data_probe(struct input *in)
{
	return probe_magic(in, STR("PERFILE2"));
}

/* A sample's heading, and then a frame: a tab, blanks, an address in hex and a blank. */
enum evidence
perf_script_probe(struct input *in)
{
	size_t next = probe_text_start(in);
	struct str line;

	if (probe_has(in, next, STR("#ev\t")) || !probe_data_line(in, &next, &line) ||
	    !memchr(line.ptr, ':', line.len) || memchr(line.ptr, '\t', line.len) ||
	    probe_byte(in, next) != '\t')
		return EVIDENCE_NONE;

	size_t address = next = probe_skip_blanks(in, next);
	while (hex_value(probe_byte(in, next)) >= 0)
		next++;
	return next > address && probe_byte(in, next) == ' ' ? EVIDENCE_STRONG : EVIDENCE_NONE;
}
