/* Telling formats that are protobuf from one another, by their fields. */
#ifndef PROTO_PROBE_H
#define PROTO_PROBE_H

#include "io/probe.h"
#include "proto/wire.h"

/* A walk over the fields of a message at the start of an input. */
struct wire_probe {
	struct input *in;
	uint64_t next, end; /* indexes for probe_byte() */
	struct wire_field field;
	size_t body; /* of the field, if it is WIRE_BYTES */
	bool damaged; /* the walk ended at what is no field, or overruns the message */
};

/* For the outermost message. */
static inline struct wire_probe
wire_probe_new(struct input *in)
{
	return (struct wire_probe){.in = in, .end = UINT64_MAX};
}

/* For the message in the field that a walk is at. */
static inline struct wire_probe
wire_probe_inside(const struct wire_probe *outer)
{
	return (struct wire_probe){.in = outer->in, .next = outer->body, .end = outer->next};
}

/* False at the end of the message, of the input or of the lookahead, and at damage. */
MUST_USE bool wire_probe_next(struct wire_probe *probe);

/* Whether the walk has seen all of the message's fields. */
static inline bool
wire_probe_is_done(const struct wire_probe *probe)
{
	return probe->next == probe->end;
}

/* Whether the input is all text before an index. A blank line reads as the tag of field 1. */
bool wire_probe_is_text(struct input *in, uint64_t end);

#endif
