#include "proto/probe.h"
#include "format/pftrace/pftrace.h"

/* The fields of a packet that share their numbers with those of an XPlane. */
enum { FTRACE_EVENTS = 1, PROCESS_TREE, TRUSTED_UID, LAST_SHARED = 6 };
enum { TIMESTAMP = 8, SEQUENCE_ID = 10 };

/* Whether a message starts with a field, which is a number if it is field 1: a CPU, or a pid. */
static bool
starts_with_id(const struct wire_probe *outer)
{
	struct wire_probe inside = wire_probe_inside(outer);

	if (!wire_probe_next(&inside))
		return !inside.damaged;
	return wire_number(&inside.field) != 1 || wire_type(&inside.field) == WIRE_VARINT;
}

/* Any protobuf may start with a list in field 1, as OpenTelemetry's and TensorFlow's do. */
static bool
fits_packet(const struct wire_probe *packet)
{
	uint32_t number = wire_number(&packet->field);
	struct wire_probe tree = wire_probe_inside(packet);

	if (number == TRUSTED_UID || number == TIMESTAMP || number == SEQUENCE_ID)
		return wire_type(&packet->field) == WIRE_VARINT;
	if (number <= LAST_SHARED && wire_type(&packet->field) != WIRE_BYTES)
		return false;
	if (number == PROCESS_TREE && wire_probe_next(&tree))
		return wire_type(&tree.field) == WIRE_VARINT || starts_with_id(&tree);
	return number == FTRACE_EVENTS ? starts_with_id(packet) : !tree.damaged;
}

static enum evidence
probe_packet(const struct wire_probe *trace)
{
	struct wire_probe packet = wire_probe_inside(trace);
	bool is_telling = false;

	while (wire_probe_next(&packet)) {
		uint32_t number = wire_number(&packet.field);

		if (!fits_packet(&packet))
			return EVIDENCE_NONE;
		is_telling |=
		    number == FTRACE_EVENTS || number == TRUSTED_UID || number > LAST_SHARED;
	}
	if (wire_probe_is_text(trace->in, packet.damaged ? 8 : trace->next))
		return packet.damaged ? EVIDENCE_NONE : EVIDENCE_WEAK;
	return is_telling && wire_probe_is_done(&packet) ? EVIDENCE_STRONG : EVIDENCE_FAIR;
}

enum evidence
pftrace_probe(struct input *in)
{
	struct wire_probe trace = wire_probe_new(in);
	enum evidence best = EVIDENCE_NONE;

	while (best < EVIDENCE_STRONG &&
	    probe_byte(in, (size_t)MIN(trace.next, PROBE_LOOKAHEAD)) == '\n' &&
	    wire_probe_next(&trace)) {
		enum evidence evidence = probe_packet(&trace);

		if (!evidence)
			break;
		best = MAX(best, evidence);
	}
	return best;
}
