#include "json/probe.h"
#include "format/firefox/firefox.h"

/* Any member may come first and fill the lookahead, so each long one has a key that tells. */
static const struct sign {
	const char *member;
	int depth;
	const char *key;
} signs[] = {
    {"meta", 2, "stackwalk"},
    {"meta", 2, "preprocessedProfileVersion"},
    {"meta", 2, "markerSchema"},
    {"libs", 3, "breakpadId"},
    {"pages", 3, "innerWindowID"},
    {"shared", 2, "stringArray"},
    {"shared", 2, "stackTable"},
    {"shared", 2, "frameTable"},
    {"threads", 3, "processType"},
    {"threads", 3, "unregisterTime"},
    {"threads", 3, "stringArray"},
    {"threads", 3, "stringTable"},
    {"threads", 3, "stackTable"},
    {"threads", 3, "frameTable"},
    {"counters", 3, "mainThreadIndex"},
    {"counters", 3, "samples"},
};

enum evidence
firefox_probe(struct input *in)
{
	struct json_probe probe, member = {0};

	if (!json_probe_start(&probe, in))
		return EVIDENCE_NONE;
	while (json_probe_next(&probe)) {
		if (probe.depth == 1)
			member = probe;
		for (const struct sign *sign = signs; sign < signs + COUNT_OF(signs); sign++) {
			if (json_probe_is(&probe, sign->depth, sign->key) &&
			    json_probe_is(&member, 1, sign->member))
				return EVIDENCE_STRONG;
		}
	}
	return EVIDENCE_WEAK;
}
