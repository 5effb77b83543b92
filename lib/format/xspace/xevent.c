#include "format/xspace/xevent.h"

#include "proto/wire.h"

bool
xstat_parse(struct str message, struct buf *stats)
{
	struct xstat *stat = BUF_NEW(stats, struct xstat);

	if (!stat)
		return false;
	*stat = (struct xstat){0};
	for (struct wire_field field; wire_next(&message, &field);) {
		switch (field.tag) {
		case WIRE_TAG(1, WIRE_VARINT):
			stat->metadata_id = field.value;
			break;
		case WIRE_TAG(XSTAT_DOUBLE, WIRE_FIXED64):
		case WIRE_TAG(XSTAT_UINT, WIRE_VARINT):
		case WIRE_TAG(XSTAT_INT, WIRE_VARINT):
		case WIRE_TAG(XSTAT_STRING, WIRE_BYTES):
		case WIRE_TAG(XSTAT_OPAQUE, WIRE_BYTES):
		case WIRE_TAG(XSTAT_REF, WIRE_VARINT):
		case WIRE_TAG(XSTAT_GZIPPED, WIRE_BYTES):
			stat->type = (enum xstat_type)wire_number(&field);
			stat->number = field.value;
			stat->bytes = field.bytes;
			break;
		default:
			if (wire_number(&field) <= XSTAT_GZIPPED)
				return false;
		}
	}
	return !message.len;
}

bool
xevent_parse(struct str message, struct xevent *event, struct buf *stats)
{
	*event = (struct xevent){0};
	for (struct wire_field field; wire_next(&message, &field);) {
		switch (field.tag) {
		case WIRE_TAG(1, WIRE_VARINT):
			event->metadata_id = field.value;
			break;
		case WIRE_TAG(2, WIRE_VARINT):
			event->offset_ps = (int64_t)field.value;
			event->is_aggregate = false;
			break;
		case WIRE_TAG(3, WIRE_VARINT):
			event->duration_ps = (int64_t)field.value;
			break;
		case WIRE_TAG(4, WIRE_BYTES):
			if (!xstat_parse(field.bytes, stats))
				return false;
			break;
		case WIRE_TAG(5, WIRE_VARINT):
			event->occurrences = (int64_t)field.value;
			event->is_aggregate = true;
			break;
		default:
			if (wire_number(&field) <= 5)
				return false;
		}
	}
	return !message.len;
}
