/* Stepping through the fields of a message that lies in a seekable input, without holding it. */
#ifndef FORMAT_XSPACE_WALK_H
#define FORMAT_XSPACE_WALK_H

#include "proto/wire.h"

/* A message, or what is left of one. A copy walks it again. */
struct walk {
	struct input *in;
	uint64_t at, end;
	bool cut; /* it was to be longer, and that has been reported */
	bool again; /* another walk reports its damage */
};

static inline struct walk
walk_again(struct walk walk)
{
	walk.again = true;
	return walk;
}

void walk_go_to(struct input *in, uint64_t offset);
bool walk_stop_at_damage(struct walk *walk, struct walk *body, bool has_head);

/*
 * The next field, with the place of its bytes in *body. A field that runs past the end of the
 * message is shortened to it. False at the end, and at damage.
 */
MUST_USE static inline bool
walk_next(struct walk *walk, struct wire_field *field, struct walk *body)
{
	struct input *in = walk->in;

	if (walk->at == walk->end || in->diag->stopped)
		return false;
	if (input_offset(in) != walk->at)
		walk_go_to(in, walk->at);
	input_at_byte(in, walk->at);
	field->tag = 0;

	bool has_head = wire_read_head(in, field) && input_offset(in) <= walk->end;
	uint64_t len = has_head && wire_type(field) == WIRE_BYTES ? field->value : 0;
	*body = (struct walk){in, input_offset(in), input_offset(in) + len, false, walk->again};
	if (!has_head || len > walk->end - body->at)
		return walk_stop_at_damage(walk, body, has_head);
	walk->at = body->end;
	return true;
}

/* What is left of the message in the window, where a run of short fields is read more quickly. */
static inline struct str
walk_in_window(const struct walk *walk)
{
	const struct input *in = walk->in;
	uint64_t at = MIN(walk->at - in->window_offset, in->window.len);

	return (struct str){
	    in->window.data + at, (size_t)MIN(in->window.len - at, walk->end - walk->at)};
}

/* False unless a whole field with this one-byte tag and under 128 bytes comes next. */
MUST_USE static inline bool
walk_take_short(struct str *rest, char tag, struct str *bytes)
{
	if (rest->len < 2 || *rest->ptr != tag)
		return false;
	*bytes = (struct str){rest->ptr + 2, (unsigned char)rest->ptr[1]};
	if (bytes->len >= 0x80 || bytes->len > rest->len - 2)
		return false;
	*rest = str_after(*rest, 2 + bytes->len);
	return true;
}

/* The first field with a tag, as walk_next() gives it. It reports no damage. */
MUST_USE bool walk_find(
    struct walk walk, uint32_t tag, struct wire_field *field, struct walk *body);

/* Consumes the body that walk_next() just gave. The bytes last until the next step. */
MUST_USE bool walk_bytes(const struct walk *body, struct str *bytes);

#endif
