#include "json/probe.h"

/* A thread of perf's may be called "{io}", but JSON has a key there. */
bool
json_probe_start_at(struct json_probe *probe, struct input *in, size_t index)
{
	*probe = (struct json_probe){.in = in, .next = index + 1, .depth = 1};
	if (probe_byte(in, index) != '{')
		return false;

	int first = probe_byte(in, probe_skip_blanks(in, index + 1));
	return first < 0 || is_one_of(first, "\"}");
}

bool
json_probe_next(struct json_probe *probe)
{
	struct input *in = probe->in;

	for (int byte;
	     probe->depth && (byte = probe_byte(in, probe->next++)) >= 0 && !is_binary(byte);) {
		probe->depth += is_one_of(byte, "{[") - is_one_of(byte, "}]");
		if (byte != '"')
			continue;
		probe->key = probe->next;
		while ((byte = probe_byte(in, probe->next++)) >= 0 && byte != '"')
			probe->next += byte == '\\';
		probe->next = probe_skip_blanks(in, probe->next);
		if (probe_byte(in, probe->next) == ':') {
			probe->value = probe_skip_blanks(in, probe->next + 1);
			return true;
		}
	}
	return false;
}

bool
json_probe_is(const struct json_probe *probe, int depth, const char *key)
{
	return probe->depth == depth && probe_has(probe->in, probe->key, str_from(key)) &&
	    probe_byte(probe->in, probe->key + strlen(key)) == '"';
}
