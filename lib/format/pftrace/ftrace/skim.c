#include "format/pftrace/ftrace/skim.h"

#define HIGH_BITS 0x8080808080808080

/* So many steps of seven bytes cannot take a time below the other limit out of range. */
#define MOST_STEPS 4096
#define LATEST_START ((uint64_t)1 << 62)

ALWAYS_INLINE bool
skim_event(struct pf_ftrace *ftrace, const struct event_fields *event,
    const struct pf_sequence *sequence, struct skimmed *times)
{
	const struct pf_event_type *type = pf_known_event_type(ftrace, event->number);

	if (!event->number || !type || !type->is_described ||
	    (type->symbol_field && pf_event_symbol(type, event->message, sequence).len))
		return false;
	if (type->is_skipped) {
		uint32_t number = event->number;

		BUF_PUSH(&ftrace->skimmed_over, number);
		return true;
	}
	if (event->time < times->last || event->time > LATEST_START)
		return false;
	times->last = event->time;
	times->earliest = MIN(times->earliest, (int64_t)event->time);
	return true;
}

bool
pf_skim_events(struct pf_ftrace *ftrace, struct str *bundle, const struct pf_sequence *sequence,
    struct skimmed *so_far)
{
	struct event_fields events[EVENTS_AT_ONCE];
	struct skimmed times = *so_far;

	for (size_t count; (count = pf_take_events(ftrace->shapes, bundle, events));) {
		for (size_t i = 0; i < count; i++) {
			if (!skim_event(ftrace, &events[i], sequence, &times))
				return false;
		}
	}
	*so_far = times;
	return true;
}

/* SIZE_MAX if the last is cut, or if one might be over seven bytes long. */
static size_t
count_varints(struct str column)
{
	size_t count = column.len;
	bool is_usual = !column.len || !(column.ptr[column.len - 1] & 0x80);

	for (size_t at = 0; at < column.len; at += sizeof(uint64_t)) {
		uint64_t goes_on = load_u64(column.ptr + at) & HIGH_BITS;

		goes_on &=
		    UINT64_MAX >> 8 * (sizeof goes_on - MIN(column.len - at, sizeof goes_on));
		count -= (size_t)((goes_on >> 7) * 0x0101010101010101 >> 56);
		is_usual &= (uint32_t)goes_on != (uint32_t)HIGH_BITS;
		is_usual &= goes_on >> 32 != (uint32_t)HIGH_BITS;
	}
	return is_usual ? count : SIZE_MAX;
}

bool
pf_skim_columns(const struct columns *columns, size_t name_count, struct skimmed *times)
{
	struct str steps = columns->times, names = columns->names;
	uint64_t first = 0, greatest = 0;
	size_t count = 0;

	for (uint64_t name; wire_varint(&names, &name); count++)
		greatest = MAX(greatest, name);
	if (count && (!wire_varint(&steps, &first) || greatest >= name_count))
		return false;
	if (names.len || count > MOST_STEPS || first > LATEST_START)
		return false;
	if (count)
		times->earliest = MIN(times->earliest, (int64_t)first);
	return count_varints(steps) == count - (count > 0) &&
	    count_varints(columns->tids) == count && count_varints(columns->priorities) == count &&
	    count_varints(columns->details) == count;
}
