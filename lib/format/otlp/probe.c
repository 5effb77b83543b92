#include "json/probe.h"
#include "format/otlp/names.h"
#include "format/otlp/otlp.h"

static enum otlp_key
key_at(const struct json_probe *probe)
{
	char name[32];
	size_t len = 0;

	for (int byte;
	     len < sizeof name && (byte = probe_byte(probe->in, probe->key + len)) != '"';)
		name[len++] = (char)byte;
	return otlp_key_of((struct str){name, len});
}

bool
otlp_is_console(struct input *in)
{
	struct json_probe probe;
	bool in_context = false;

	for (bool more = json_probe_start_first(&probe, in); more && json_probe_next(&probe);) {
		if (probe.depth == 1)
			in_context = json_probe_is(&probe, 1, "context");
		if (in_context && json_probe_is(&probe, 2, "span_id"))
			return true;
	}
	return false;
}

/* A Collector may write logs and metrics to the same file, and those may come first. */
enum evidence
otlp_probe(struct input *in)
{
	struct json_probe probe;
	enum otlp_key outer = OTLP_OTHER;

	/* Requests may be gathered in an array, as jq -s does. */
	if (!json_probe_start_first(&probe, in))
		return EVIDENCE_NONE;
	while (json_probe_next(&probe)) {
		enum otlp_key key = key_at(&probe);

		outer = probe.depth == 1 ? key : outer;
		if (probe.depth > 1 && outer != OTLP_WRAPPER && outer != OTLP_RESOURCE_SPANS)
			continue;
		/* "batches" alone is too common a word. */
		if (key == OTLP_SCOPE_SPANS || key == OTLP_OTHER_SIGNAL ||
		    (key == OTLP_RESOURCE_SPANS && !json_probe_is(&probe, probe.depth, "batches")))
			return EVIDENCE_STRONG;
	}
	return otlp_is_console(in) ? EVIDENCE_STRONG : EVIDENCE_WEAK;
}
