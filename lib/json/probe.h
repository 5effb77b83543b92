/* Telling formats that are JSON from one another, by their keys. */
#ifndef JSON_PROBE_H
#define JSON_PROBE_H

#include "io/probe.h"

/* A walk over the keys at the start of an input. Positions are indexes for probe_byte(). */
struct json_probe {
	struct input *in;
	size_t next;
	int depth; /* 1 for a key of the outermost object */
	size_t key, value; /* after the key's opening quote; at the value */
};

/* False unless an object starts at an index. */
MUST_USE bool json_probe_start_at(struct json_probe *probe, struct input *in, size_t index);

/* The same at the start of the text. */
MUST_USE static inline bool
json_probe_start(struct json_probe *probe, struct input *in)
{
	return json_probe_start_at(probe, in, probe_text_start(in));
}

/* The same, but the object may also be the first in an array. */
MUST_USE static inline bool
json_probe_start_first(struct json_probe *probe, struct input *in)
{
	size_t at = probe_text_start(in);

	return json_probe_start_at(
	    probe, in, probe_skip_blanks(in, at + (probe_byte(in, at) == '[')));
}

/* Moves to the next key at any depth. False at the end of the object, the lookahead or the text. */
MUST_USE bool json_probe_next(struct json_probe *probe);

/* After the last key: whether the input or the lookahead ended before the object did. */
static inline bool
json_probe_ran_out(const struct json_probe *probe)
{
	return probe->depth && probe_byte(probe->in, probe->next - 1) < 0;
}

bool json_probe_is(const struct json_probe *probe, int depth, const char *key);

#endif
