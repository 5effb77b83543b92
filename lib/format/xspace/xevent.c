#include "format/xspace/xevent.h"

#include "format/xspace/walk.h"

static NOINLINE bool
parse_any_stat(struct str message, struct xstat *stat)
{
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

ALWAYS_INLINE bool
parse_stat(struct str message, struct xstat *stat)
{
	const unsigned numbers = 1 << XSTAT_UINT | 1 << XSTAT_INT | 1 << XSTAT_REF;
	uint64_t id = 0;
	uint64_t value;

	if (xevent_take_number(&message, 1, &id) && message.len) {
		unsigned type = (unsigned char)*message.ptr >> 3;
		struct str rest = message;

		if (numbers >> type & 1 && xevent_take_number(&rest, type, &value) && !rest.len) {
			*stat = (struct xstat){
			    id, (enum xstat_type)type, true, value, str_after(message, 1)};
			return true;
		}
	}
	*stat = (struct xstat){id};
	return parse_any_stat(message, stat);
}

bool
xstat_parse(struct str message, struct buf *stats)
{
	struct xstat *stat = BUF_NEW(stats, struct xstat);

	return stat && parse_stat(message, stat);
}

static NOINLINE bool
parse_any_event(struct str message, struct xevent *event, struct buf *stats)
{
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

bool
xevent_parse_rest(struct str message, struct xevent *event, struct buf *stats)
{
	for (struct str bytes; walk_take_short(&message, WIRE_TAG(4, WIRE_BYTES), &bytes);) {
		struct xstat *stat = BUF_NEW(stats, struct xstat);

		if (!stat || !parse_stat(bytes, stat))
			return false;
	}
	return !message.len || parse_any_event(message, event, stats);
}
