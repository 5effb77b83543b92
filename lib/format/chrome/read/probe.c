#include "json/probe.h"
#include "format/chrome/chrome.h"

static enum evidence
evidence_of_array(struct input *in, size_t start)
{
	if (probe_byte(in, start) != '[')
		return EVIDENCE_NONE;

	int first = probe_byte(in, probe_skip_blanks(in, start + 1));
	if (first < 0 || is_one_of(first, "{,[]"))
		return EVIDENCE_FAIR;
	return is_binary(first) ? EVIDENCE_NONE : EVIDENCE_WEAK;
}

/* JSON with no telling key is fair, since the events may come after any amount of other things. */
enum evidence
chrome_probe(struct input *in)
{
	struct json_probe probe;
	bool is_array = !json_probe_start(&probe, in);
	enum evidence evidence = is_array ? evidence_of_array(in, probe.next) : EVIDENCE_FAIR;
	bool has_keys = false;

	if (evidence < EVIDENCE_FAIR)
		return evidence;
	for (; json_probe_next(&probe); has_keys = true) {
		if (json_probe_is(&probe, 1 + is_array, "ph") ||
		    json_probe_is(&probe, 1, "traceEvents") ||
		    json_probe_is(&probe, 1, "stackFrames") ||
		    json_probe_is(&probe, 1, "systemTraceEvents"))
			return EVIDENCE_STRONG;
	}
	return has_keys || !is_binary(probe_byte(in, probe.next - 1)) ? evidence : EVIDENCE_NONE;
}
