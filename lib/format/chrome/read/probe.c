#include "json/probe.h"
#include "format/chrome/chrome.h"

static enum evidence
probe_array(struct input *in, size_t start)
{
	int first = probe_byte(in, probe_skip_blanks(in, start + 1));

	if (first == '{')
		return EVIDENCE_STRONG;
	if (first < 0 || is_one_of(first, ",[]"))
		return EVIDENCE_FAIR;
	return is_binary(first) ? EVIDENCE_NONE : EVIDENCE_WEAK;
}

/* An object with no telling key is fair, since the events may come after any amount of others. */
enum evidence
chrome_probe(struct input *in)
{
	struct json_probe probe;
	bool has_keys = false;

	if (!json_probe_start(&probe, in))
		return probe_byte(in, probe.next) == '[' ? probe_array(in, probe.next)
							 : EVIDENCE_NONE;
	for (; json_probe_next(&probe); has_keys = true) {
		if (json_probe_is(&probe, 1, "traceEvents") || json_probe_is(&probe, 1, "ph") ||
		    json_probe_is(&probe, 1, "stackFrames") ||
		    json_probe_is(&probe, 1, "systemTraceEvents"))
			return EVIDENCE_STRONG;
	}
	return has_keys || !is_binary(probe_byte(in, probe.next - 1)) ? EVIDENCE_FAIR
								      : EVIDENCE_NONE;
}
