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

/* False unless the input is text that starts with an object. */
MUST_USE bool json_probe_start(struct json_probe *probe, struct input *in);

/* Moves to the next key at any depth. False at the end of the lookahead, or of the text. */
MUST_USE bool json_probe_next(struct json_probe *probe);

bool json_probe_is(const struct json_probe *probe, int depth, const char *key);

/* The first byte of the first element, if the value is an array; else -1. */
int json_probe_element(const struct json_probe *probe);

#endif
