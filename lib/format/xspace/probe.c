#include "proto/probe.h"
#include "format/xspace/xspace.h"

enum { SPACE_PLANES = 1, SPACE_HOSTNAMES = 4 };
enum { PLANE_ID = 1, PLANE_NAME, PLANE_LINES, PLANE_STATS = 6 };

/* The evidence of one plane. A Perfetto packet has no id, no name and no lines in these fields. */
static enum evidence
probe_plane(const struct wire_probe *space)
{
	struct wire_probe plane = wire_probe_inside(space);
	bool has_id = false;

	while (wire_probe_next(&plane)) {
		uint32_t number = wire_number(&plane.field);

		if (number > PLANE_STATS ||
		    wire_type(&plane.field) != (number == PLANE_ID ? WIRE_VARINT : WIRE_BYTES))
			return EVIDENCE_NONE;
		if (number == PLANE_LINES ||
		    (number == PLANE_NAME && probe_byte(plane.in, plane.body) >= ' '))
			return wire_probe_is_text(plane.in, MAX(plane.next, 16)) && !has_id &&
				probe_byte(plane.in, plane.body) != '/'
			    ? EVIDENCE_WEAK
			    : EVIDENCE_STRONG;
		has_id |= number == PLANE_ID;
	}
	if (has_id)
		return EVIDENCE_FAIR;
	return plane.damaged && wire_probe_is_text(plane.in, 8) ? EVIDENCE_NONE : EVIDENCE_WEAK;
}

/* With no plane, it takes fields that are all whole and all an XSpace's. */
enum evidence
xspace_probe(struct input *in)
{
	struct wire_probe space = wire_probe_new(in);
	enum evidence best = EVIDENCE_NONE;
	bool has_words = false; /* an error, a warning or a host's name */

	while (best < EVIDENCE_STRONG && wire_probe_next(&space)) {
		uint32_t number = wire_number(&space.field);

		if (wire_type(&space.field) != WIRE_BYTES || number > SPACE_HOSTNAMES)
			return best;
		if (number == SPACE_PLANES) {
			enum evidence evidence = probe_plane(&space);

			if (!evidence)
				return best == EVIDENCE_FAIR ? best : EVIDENCE_NONE;
			best = MAX(best, evidence);
		} else if (space.field.value && probe_byte(in, space.body) >= ' ' &&
		    !wire_probe_is_text(in, 8)) {
			best = MAX(best, EVIDENCE_WEAK);
			has_words = true;
		}
	}
	if (best == EVIDENCE_WEAK && has_words && space.next < PROBE_LOOKAHEAD &&
	    probe_byte(in, (size_t)space.next - 1) >= 0 && probe_byte(in, (size_t)space.next) < 0)
		return EVIDENCE_FAIR;
	return best;
}
