#include "proto/probe.h"
#include "format/pprof/numbers.h"
#include "format/pprof/pprof.h"

#define MANY_FIELDS 16

/* A type and a unit, both as numbers. In an XPlane or a Perfetto packet, field 2 is bytes. */
static bool
is_value_type(const struct wire_probe *profile)
{
	struct wire_probe type = wire_probe_inside(profile);
	bool has_unit = false;

	while (wire_probe_next(&type)) {
		if (wire_type(&type.field) != WIRE_VARINT || wire_number(&type.field) > VALUE_UNIT)
			return false;
		has_unit |= wire_number(&type.field) == VALUE_UNIT;
	}
	return has_unit && wire_probe_is_done(&type);
}

/* Some writers put the types last, out of sight. The numbers of the fields must then do. */
enum evidence
pprof_probe(struct input *in)
{
	struct wire_probe profile = wire_probe_new(in);
	size_t count = 0;
	bool has_types = false;

	for (; wire_probe_next(&profile); count++) {
		uint32_t number = wire_number(&profile.field);
		bool is_type = number == PROFILE_SAMPLE_TYPE || number == PROFILE_PERIOD_TYPE;
		bool is_bytes = is_type || number <= PROFILE_STRING;

		if (number > PROFILE_DOC_URL ||
		    (number != PROFILE_COMMENT &&
			wire_type(&profile.field) != (is_bytes ? WIRE_BYTES : WIRE_VARINT)))
			return EVIDENCE_NONE;
		if (is_type && is_value_type(&profile))
			return EVIDENCE_STRONG;
		/* A type may lack its unit, and is then one small number. */
		if (is_type && profile.field.value > 2)
			return EVIDENCE_NONE;
		has_types |= is_type;
	}
	if (profile.damaged || !count || wire_probe_is_text(in, profile.next))
		return EVIDENCE_NONE;
	return count >= MANY_FIELDS && !has_types ? EVIDENCE_FAIR : EVIDENCE_WEAK;
}
