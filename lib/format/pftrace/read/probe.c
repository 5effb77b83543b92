#include "proto/probe.h"
#include "format/pftrace/pftrace.h"

/* The fields of a packet that share their numbers with those of an XPlane. */
enum { FTRACE_EVENTS = 1, TRUSTED_UID = 3, LAST_SHARED = 6 };

static enum evidence
probe_packet(const struct wire_probe *trace)
{
	struct wire_probe packet = wire_probe_inside(trace);
	bool is_telling = false;

	while (wire_probe_next(&packet)) {
		uint32_t number = wire_number(&packet.field);

		if (number <= LAST_SHARED &&
		    wire_type(&packet.field) != (number == TRUSTED_UID ? WIRE_VARINT : WIRE_BYTES))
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
