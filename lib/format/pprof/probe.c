#include "proto/probe.h"
#include "format/pprof/pprof.h"

enum { SAMPLE_TYPE = 1, STRING_TABLE = 6, PERIOD_TYPE = 11, COMMENT = 13, LAST_FIELD = 15 };

/* A type and a unit, both as numbers. In an XPlane or a Perfetto packet, field 2 is bytes. */
static bool
is_value_type(const struct wire_probe *profile)
{
	struct wire_probe type = wire_probe_inside(profile);
	bool has_unit = false;

	while (wire_probe_next(&type)) {
		if (wire_type(&type.field) != WIRE_VARINT || wire_number(&type.field) > 2)
			return false;
		has_unit |= wire_number(&type.field) == 2;
	}
	return has_unit && wire_probe_is_done(&type);
}

enum evidence
pprof_probe(struct input *in)
{
	struct wire_probe profile = wire_probe_new(in);

	while (wire_probe_next(&profile)) {
		uint32_t number = wire_number(&profile.field);
		bool is_type = number == SAMPLE_TYPE || number == PERIOD_TYPE;
		bool is_bytes = is_type || number <= STRING_TABLE;

		if (number > LAST_FIELD ||
		    (number != COMMENT &&
			wire_type(&profile.field) != (is_bytes ? WIRE_BYTES : WIRE_VARINT)))
			break;
		if (is_type)
			return is_value_type(&profile) ? EVIDENCE_STRONG : EVIDENCE_NONE;
	}
	return EVIDENCE_NONE;
}
