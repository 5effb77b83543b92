#include "json/probe.h"
#include "format/cpuprofile/cpuprofile.h"

/* V8's heap profiles have "head" and "nodes" too. */
static bool
is_of_heap(const struct json_probe *probe)
{
	return json_probe_is(probe, 1, "snapshot") ||
	    json_probe_is(probe, probe->depth, "selfSize");
}

static bool
is_of_profile(const struct json_probe *probe)
{
	static const char *const keys[] = {"nodes", "head", "timeDeltas", "profile", "result"};

	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		if (json_probe_is(probe, 1, keys[i]))
			return true;
	}
	return json_probe_is(probe, 1, "samples") && is_digit(json_probe_element(probe));
}

enum evidence
cpuprofile_probe(struct input *in)
{
	struct json_probe probe;
	enum evidence evidence = EVIDENCE_WEAK;

	if (!json_probe_start(&probe, in))
		return EVIDENCE_NONE;
	while (json_probe_next(&probe)) {
		if (is_of_heap(&probe))
			return EVIDENCE_NONE;
		if (is_of_profile(&probe))
			evidence = EVIDENCE_STRONG;
	}
	return evidence;
}

enum evidence
heap_profile_probe(struct input *in)
{
	struct json_probe probe;

	for (bool more = json_probe_start(&probe, in); more && json_probe_next(&probe);) {
		if (is_of_heap(&probe))
			return EVIDENCE_STRONG;
	}
	return EVIDENCE_NONE;
}
