#include "format/pftrace/read/packet.h"

#include "format/pftrace/numbers.h"

/* No field of a packet repeats, and few go together. */
#define MOST_FIELDS 64

static void
take_number(struct pf_packet *packet, const struct wire_field *field)
{
	switch (wire_number(field)) {
	case PACKET_TIMESTAMP:
		packet->timestamp = field->value;
		packet->has_timestamp = true;
		break;
	case PACKET_CLOCK:
		packet->clock_id = (uint32_t)field->value;
		break;
	case PACKET_SEQUENCE:
		packet->sequence_id = (uint32_t)field->value;
		break;
	case PACKET_FLAGS:
		packet->flags |= (uint32_t)field->value;
		break;
	case PACKET_CLEARED:
		packet->flags |= field->value ? FLAG_CLEARED : 0;
		break;
	case PACKET_DROPPED:
		packet->follows_loss = field->value != 0;
		break;
	case PACKET_MACHINE:
		packet->machine = (uint32_t)field->value;
		break;
	case PACKET_TRUSTED_PID:
		packet->trusted_pid = (int32_t)field->value;
		break;
	case PACKET_TRUSTED_UID:
	case PACKET_FIRST:
		break;
	default:
		packet->unknown = wire_number(field);
		break;
	}
}

static bool
take_once(struct str *slot, struct str bytes)
{
	bool is_first = !slot->ptr;

	*slot = bytes;
	return is_first;
}

/* `from` starts with the field, and runs to the end of the packet. */
static bool
take_message(struct pf_packet *packet, const struct wire_field *field, struct str from)
{
	if (wire_number(field) == PACKET_DEFAULTS)
		return take_once(&packet->defaults, field->bytes);
	if (wire_number(field) == PACKET_INTERNED)
		return take_once(&packet->interned, field->bytes);
	if (!packet->payload.ptr) {
		packet->kind = wire_number(field);
		packet->payload = field->bytes;
		return true;
	}
	if (!packet->more.ptr)
		packet->more = from;
	/* A false length takes in the packets that follow, which then look like payloads. */
	return wire_number(field) != TRACE_PACKET;
}

bool
pf_packet_split(struct str bytes, struct pf_packet *packet)
{
	struct wire_field field;

	*packet = (struct pf_packet){0};
	for (int count = 0; count < MOST_FIELDS; count++) {
		struct str from = bytes;

		if (!wire_next(&bytes, &field))
			break;
		if (wire_type(&field) != WIRE_BYTES)
			take_number(packet, &field);
		else if (!take_message(packet, &field, from))
			return false;
	}
	return !bytes.len;
}

bool
pf_packet_next_payload(struct pf_packet *packet)
{
	for (struct wire_field field; wire_next(&packet->more, &field);) {
		packet->kind = wire_number(&field);
		packet->payload = field.bytes;
		if (wire_type(&field) == WIRE_BYTES && packet->kind != PACKET_DEFAULTS &&
		    packet->kind != PACKET_INTERNED)
			return true;
	}
	return false;
}
