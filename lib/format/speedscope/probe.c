#include "json/probe.h"
#include "format/speedscope/speedscope.h"

enum evidence
speedscope_probe(struct input *in)
{
	struct json_probe probe;

	for (bool more = json_probe_start(&probe, in); more && json_probe_next(&probe);) {
		if (json_probe_is(&probe, 1, "shared") || json_probe_is(&probe, 1, "profiles") ||
		    (json_probe_is(&probe, 1, "$schema") &&
			probe_has(in, probe.value, STR("\"https://www.speedscope.app"))))
			return EVIDENCE_STRONG;
	}
	return EVIDENCE_NONE;
}
