#include "json/probe.h"
#include "format/chrome/chrome.h"

static bool
is_telling(const struct json_probe *probe)
{
	return json_probe_is(probe, 1, "ph") || json_probe_is(probe, 1, "traceEvents") ||
	    json_probe_is(probe, 1, "stackFrames") || json_probe_is(probe, 1, "systemTraceEvents");
}

/*
 * Events or traces may follow one another, in an array or not. If the first object does not end in
 * sight the evidence is fair, since the events may come after any amount of other things.
 */
enum evidence
chrome_probe(struct input *in)
{
	size_t start = probe_text_start(in);
	bool is_array = probe_byte(in, start) == '[';
	enum evidence evidence = EVIDENCE_NONE;
	struct json_probe probe;

	if (is_array) {
		start = probe_skip_blanks(in, start + 1);
		if (probe_byte(in, start) == ']')
			start = probe_skip_blanks(in, start + 1);
		if (probe_byte(in, start) < 0)
			return EVIDENCE_FAIR;
		evidence = is_binary(probe_byte(in, start)) ? EVIDENCE_NONE : EVIDENCE_WEAK;
	}
	for (bool is_first = true;; is_first = false, start = probe.next) {
		while (is_one_of(probe_byte(in, start), is_array || !is_first ? ",[] \t\r\n" : ""))
			start++;
		if (!json_probe_start_at(&probe, in, start))
			return evidence;
		while (json_probe_next(&probe)) {
			if (is_telling(&probe))
				return EVIDENCE_STRONG;
		}
		if (is_first && json_probe_ran_out(&probe))
			return EVIDENCE_FAIR;
		evidence = EVIDENCE_WEAK;
	}
}
