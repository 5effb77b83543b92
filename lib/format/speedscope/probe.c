#include "json/probe.h"
#include "format/speedscope/speedscope.h"

/* Other formats have "shared" or "profiles" too, so what is inside them must fit. */
enum evidence
speedscope_probe(struct input *in)
{
	struct json_probe probe;
	bool in_shared = false;
	bool in_profiles = false;

	if (!json_probe_start(&probe, in))
		return EVIDENCE_NONE;
	while (json_probe_next(&probe)) {
		if (probe.depth == 1) {
			in_shared = json_probe_is(&probe, 1, "shared");
			in_profiles = json_probe_is(&probe, 1, "profiles");
		}
		if ((json_probe_is(&probe, 1, "$schema") &&
			probe_has(in, probe.value, STR("\"https://www.speedscope.app"))) ||
		    (in_shared && json_probe_is(&probe, 2, "frames")) ||
		    (in_profiles &&
			(json_probe_is(&probe, 3, "startValue") ||
			    json_probe_is(&probe, 3, "samples") ||
			    json_probe_is(&probe, 3, "events"))))
			return EVIDENCE_STRONG;
	}
	return EVIDENCE_WEAK;
}
