#include "proto/probe.h"

bool
wire_probe_next(struct wire_probe *probe)
{
	if (probe->next >= MIN(probe->end, PROBE_LOOKAHEAD))
		return false;

	size_t start = (size_t)probe->next;
	for (size_t len = 1; len <= (size_t)WIRE_HEAD_SIZE; len++) {
		if (probe_byte(probe->in, start + len - 1) < 0)
			return false;

		struct str head = {probe->in->at + start, len};
		if (!wire_head(&head, &probe->field))
			continue;

		uint64_t size = wire_type(&probe->field) == WIRE_BYTES ? probe->field.value : 0;
		probe->body = start + len;
		if (probe->body > probe->end || size > probe->end - probe->body)
			break;
		probe->next = probe->body + size;
		return true;
	}
	probe->damaged = true;
	return false;
}

bool
wire_probe_is_text(struct input *in, uint64_t end)
{
	int byte;

	for (size_t i = 0; i < end && (byte = probe_byte(in, i)) >= 0; i++) {
		if (is_binary(byte))
			return false;
	}
	return true;
}
