#include "format/xspace/walk.h"

#include <inttypes.h>

#include "base/limits.h"

/* After a seek the input reads little at a time, so a short step is taken by reading on. */
void
walk_go_to(struct input *in, uint64_t offset)
{
	uint64_t step = offset - input_offset(in);

	if (step > input_left(in) + 4 * KIB || !input_skip(in, step))
		input_seek(in, offset);
}

bool
walk_stop_at_damage(struct walk *walk, struct walk *body, bool has_head)
{
	struct diag *diag = walk->in->diag;

	if (!walk->again && has_head && !walk->cut)
		diag_damage(diag, "xplane.cut_fields",
		    "a field needs %" PRIu64 " bytes and %" PRIu64 " remain; kept what they hold",
		    body->end - body->at, walk->end - body->at);
	if (!walk->again && !has_head && !(walk->cut && walk->end - walk->at < WIRE_HEAD_SIZE))
		diag_damage(diag, "xplane.bad_fields",
		    "this is no protobuf field; skipped the %" PRIu64 " bytes left in its message",
		    walk->end - walk->at);
	body->end = walk->at = walk->end;
	body->cut = true;
	return has_head;
}

bool
walk_bytes(const struct walk *body, struct str *bytes)
{
	struct input *in = body->in;
	uint64_t len = body->end - body->at;

	if (body->cut)
		return false;
	if (len > LIMIT_RECORD) {
		diag_fail_limit(in->diag, "a message", LIMIT_RECORD);
		return false;
	}
	if (!input_need(in, (size_t)len))
		return false;
	*bytes = (struct str){in->at, (size_t)len};
	in->at += len;
	return true;
}

bool
walk_find(struct walk walk, uint32_t tag, struct wire_field *field, struct walk *body)
{
	bool again = walk.again;

	for (walk.again = true; walk_next(&walk, field, body);) {
		body->again = again;
		if (field->tag == tag)
			return true;
	}
	return false;
}
