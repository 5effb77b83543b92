#include "format/pftrace/ftrace/shapes.h"

#include "base/scan.h"

#define SHAPE_SIZE ((size_t)3 * SCAN_WIDTH)
#define SLOT_BITS 10

/* Two shapes may want one slot, and must not each be learnt every time. */
#define MISSES_BEFORE_REPLACING 8

/* The size in a slot whose events have none. */
#define NO_SHAPE UINT32_MAX

/* An event may be longer than SHAPE_SIZE, if it ends in a string. */
struct shape {
	char bits[SHAPE_SIZE]; /* those of the event that are not free */
	char free[SHAPE_SIZE];
	uint64_t time_bits, tid_bits;
	uint32_t size, number, starts;
	uint8_t tid_at, message_at;
};

struct shapes {
	struct shape slots[1 << SLOT_BITS];
	uint8_t tid_at; /* in the latest shape, and so most likely in all */
	uint8_t misses;
};

struct shapes *
pf_shapes_open(struct diag *diag)
{
	return allocate(diag, sizeof(struct shapes));
}

/* By its size, the ends of its varints, and the tag that tells its type. */
ALWAYS_INLINE struct shape *
slot_of(struct shapes *shapes, struct str event)
{
	const char *at = event.ptr;
	uint64_t goes_on = scan_bits_of_two(scan_load(at) < 0, scan_load(at + SCAN_WIDTH) < 0) |
	    (uint64_t)scan_bits(scan_load(at + 2 * SCAN_WIDTH) < 0) << 2 * SCAN_WIDTH;
	size_t tid_len = (size_t)__builtin_ctzll(~(goes_on >> shapes->tid_at) | 16) + 1;
	uint64_t tag = load_u16(at + shapes->tid_at + tid_len);
	uint64_t key =
	    (goes_on << (64 - MIN(event.len, SHAPE_SIZE)) >> 16) + (tag << 48) + event.len;

	return &shapes->slots[key * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS)];
}

ALWAYS_INLINE bool
has_shape(struct str event, const struct shape *shape)
{
	scan_block unlike = {0};

	if (event.len != shape->size)
		return false;
#pragma GCC unroll 4
	for (size_t i = 0; i < SHAPE_SIZE; i += SCAN_WIDTH)
		unlike |= (scan_load(event.ptr + i) & ~scan_load(shape->free + i)) ^
		    scan_load(shape->bits + i);
	return scan_bits(unlike == 0) == 0xffff;
}

/* Consumes a field, and frees the bits of its value. False if any others lie beyond reach. */
static bool
free_value(struct shape *shape, const char *event, struct str *rest, struct wire_field *field)
{
	struct str value = *rest;
	uint64_t tag;

	if (!wire_varint(&value, &tag) || !wire_next(rest, field))
		return false;

	size_t start =
	    (size_t)((wire_type(field) == WIRE_BYTES ? field->bytes : value).ptr - event);
	size_t end = (size_t)(rest->ptr - event);
	if ((wire_type(field) == WIRE_VARINT ? end : start) > SHAPE_SIZE)
		return false;
	memset(shape->free + start, wire_type(field) == WIRE_VARINT ? 0x7f : 0xff,
	    MIN(end, SHAPE_SIZE) - start);
	return true;
}

/* The same for a varint of up to eight bytes with this number. Its bits are 0 if it is not one. */
static uint64_t
free_number(struct shape *shape, const char *event, struct str *rest, uint32_t number, uint8_t *at)
{
	struct wire_field field;

	*at = (uint8_t)(rest->ptr + 1 - event);
	if (!rest->len || *rest->ptr != (char)WIRE_TAG(number, WIRE_VARINT) ||
	    !free_value(shape, event, rest, &field) || rest->ptr - (event + *at) > 8)
		return 0;
	return 0x7f7f7f7f7f7f7f7f >> 8 * (8 - (rest->ptr - (event + *at)));
}

/* Of a sound event. It has one only if it has a time, a tid and a message, in that order. */
static bool
find_shape(struct str rest, struct shape *shape)
{
	const char *event = rest.ptr;
	struct wire_field field, message;
	uint8_t time_at;

	*shape = (struct shape){.size = (uint32_t)rest.len};
	if (!(shape->time_bits = free_number(shape, event, &rest, FTRACE_TIME, &time_at)) ||
	    !(shape->tid_bits = free_number(shape, event, &rest, FTRACE_TID, &shape->tid_at)) ||
	    !wire_next(&rest, &message) || rest.len || message.bytes.ptr > event + SHAPE_SIZE)
		return false;
	shape->number = wire_number(&message);
	shape->message_at = (uint8_t)(message.bytes.ptr - event);

	uint64_t starts = 0;
	while (message.bytes.len) {
		starts |= (uint64_t)1 << MIN(message.bytes.ptr - event - shape->message_at, 32);
		if (!free_value(shape, event, &message.bytes, &field))
			return false;
	}
	shape->starts = starts >> 32 ? 0 : (uint32_t)starts;
	for (size_t i = 0; i < SHAPE_SIZE; i++) {
		shape->free[i] = (char)(i < shape->size ? shape->free[i] : -1);
		shape->bits[i] = (char)(event[i] & ~shape->free[i]);
	}
	return true;
}

/* `slot` is NULL where the bundle ends too soon for a shape. */
static NOINLINE void
split_unknown(struct shapes *shapes, struct shape *slot, struct event_fields *event)
{
	struct str bytes = event->message;
	struct shape shape;

	pf_split_event(bytes, event);
	if (!event->number || !slot || (slot->size && ++shapes->misses % MISSES_BEFORE_REPLACING))
		return;
	if (find_shape(bytes, &shape)) {
		shapes->tid_at = shape.tid_at;
		*slot_of(shapes, bytes) = shape;
	} else if (!slot->size) {
		slot->size = NO_SHAPE;
	}
}

/* Each loop is short, so that the processor works on many events at once. */
size_t
pf_take_events(
    struct shapes *shapes, struct str *bundle, struct event_fields events[EVENTS_AT_ONCE])
{
	struct shape *slots[EVENTS_AT_ONCE];
	struct str rest = *bundle;
	size_t count = 0;

	for (;
	     count < EVENTS_AT_ONCE && rest.len && *rest.ptr == WIRE_TAG(BUNDLE_EVENT, WIRE_BYTES);
	     count++) {
		struct str after = {rest.ptr + 1, rest.len - 1};
		uint64_t len;

		if (!wire_varint(&after, &len) || len > after.len)
			break;
		events[count].message = (struct str){after.ptr, (size_t)len};
		slots[count] =
		    len && after.len >= SHAPE_SIZE ? slot_of(shapes, events[count].message) : NULL;
		rest = (struct str){after.ptr + len, after.len - (size_t)len};
	}
	*bundle = rest;
	for (size_t i = 0; i < count; i++) {
		struct shape *shape = slots[i];
		struct event_fields *event = &events[i];
		struct str bytes = event->message;

		if (!shape || !has_shape(bytes, shape)) {
			split_unknown(shapes, shape, event);
			continue;
		}
		event->time = wire_join(load_u64(bytes.ptr + 1) & shape->time_bits);
		event->tid =
		    (uint32_t)wire_join(load_u64(bytes.ptr + shape->tid_at) & shape->tid_bits);
		event->number = shape->number;
		event->starts = shape->starts;
		event->message =
		    (struct str){bytes.ptr + shape->message_at, bytes.len - shape->message_at};
	}
	return count;
}
