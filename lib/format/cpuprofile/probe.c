#include "json/probe.h"
#include "format/cpuprofile/cpuprofile.h"

/* V8's heap profiles have "head" and "nodes" too. */
static bool
is_of_heap(const struct json_probe *probe)
{
	return json_probe_is(probe, 1, "snapshot") ||
	    json_probe_is(probe, probe->depth, "selfSize");
}

/* The last two wrap a profile, as the inspector's protocol does. */
static bool
holds_nodes(const struct json_probe *probe)
{
	return json_probe_is(probe, 1, "nodes") || json_probe_is(probe, 1, "head") ||
	    json_probe_is(probe, 1, "profile") || json_probe_is(probe, 1, "result");
}

static bool
is_of_node(const struct json_probe *probe)
{
	return json_probe_is(probe, probe->depth, "callFrame") ||
	    json_probe_is(probe, probe->depth, "functionName");
}

/* Most of its keys are common words, so it takes two that agree. */
enum evidence
cpuprofile_probe(struct input *in)
{
	struct json_probe probe;
	bool has_nodes = false;
	bool has_frames = false;
	bool has_samples = false;
	bool has_deltas = false;

	if (!json_probe_start(&probe, in))
		return EVIDENCE_NONE;
	while (json_probe_next(&probe)) {
		if (is_of_heap(&probe))
			return EVIDENCE_NONE;
		has_nodes |= holds_nodes(&probe);
		has_frames |= is_of_node(&probe);
		has_deltas |= json_probe_is(&probe, has_nodes ? probe.depth : 1, "timeDeltas");
		has_samples |= json_probe_is(&probe, has_nodes ? probe.depth : 1, "samples") &&
		    probe_byte(in, probe.value) == '[' &&
		    is_digit(probe_byte(in, probe_skip_blanks(in, probe.value + 1)));
	}
	return has_deltas || (has_nodes && has_frames) ||
		(has_samples && (has_nodes || json_probe_ran_out(&probe)))
	    ? EVIDENCE_STRONG
	    : EVIDENCE_WEAK;
}

enum evidence
heap_snapshot_probe(struct input *in)
{
	struct json_probe probe;

	for (bool more = json_probe_start(&probe, in); more && json_probe_next(&probe);) {
		if (json_probe_is(&probe, 1, "snapshot"))
			return EVIDENCE_STRONG;
	}
	return EVIDENCE_NONE;
}
