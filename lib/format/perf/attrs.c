#include "format/perf/attrs.h"

#include <inttypes.h>

#include "format/perf/events.h"

enum { CONFIG_AT = 8, PERIOD_AT = 16, PARTS_AT = 24, COUNT_FORMAT_AT = 32, FLAGS_AT = 40 };
enum { BRANCH_FORMAT_AT = 72, REGISTER_MASK_AT = 80, CLOCK_AT = 92, USED_SIZE = 96 };
enum { INHERIT = 1 << 1, FREQUENCY = 1 << 10, SAMPLE_ID_ALL = 1 << 18, USE_CLOCKID = 1 << 25 };
enum { CPU_CLOCK, TASK_CLOCK };

/* Each takes 8 bytes of a trailer, in this order. */
#define TRAILER_PARTS \
	(PERF_HAS_TID | PERF_HAS_TIME | PERF_HAS_ID | PERF_HAS_STREAM_ID | PERF_HAS_CPU | \
	    PERF_HAS_IDENTIFIER)

struct perf_attrs
perf_attrs_new(struct diag *diag)
{
	return (struct perf_attrs){buf_new(diag), table_new(sizeof(size_t), diag),
	    table_new(sizeof(size_t), diag), .clock = TEXT("perf")};
}

void
perf_attrs_free(struct perf_attrs *attrs)
{
	BUF_EACH (struct perf_event, event, &attrs->events)
		buf_free(&event->name);
	buf_free(&attrs->events);
	table_free(&attrs->by_id);
	table_free(&attrs->by_kind);
}

static struct text
clock_name(uint32_t linux_clock)
{
	static const struct text names[] = {[0] = TEXT_INIT("realtime"),
	    [1] = TEXT_INIT("monotonic"),
	    [4] = TEXT_INIT("monotonic_raw"),
	    [7] = TEXT_INIT("boottime"),
	    [11] = TEXT_INIT("tai")};
	bool known = linux_clock < COUNT_OF(names) && names[linux_clock].len;

	return known ? names[linux_clock] : TEXT("perf");
}

/* For a recording that was cut before the names of its events. */
static void
add_usual_name(struct buf *name, uint64_t type, uint64_t config)
{
	static const char *const names[][10] = {
	    [PERF_HARDWARE] = {"cycles", "instructions", "cache-references", "cache-misses",
		"branches", "branch-misses", "bus-cycles", "stalled-cycles-frontend",
		"stalled-cycles-backend", "ref-cycles"},
	    [PERF_SOFTWARE] = {"cpu-clock", "task-clock", "page-faults", "context-switches",
		"cpu-migrations", "minor-faults", "major-faults", "alignment-faults",
		"emulation-faults", "dummy"}};

	if (type < COUNT_OF(names) && config < COUNT_OF(*names))
		buf_add(name, str_from(names[type][config]));
	else
		buf_printf(name, "event-%" PRIu64 "-%" PRIu64, type, config);
}

void
perf_attrs_add(struct perf_attrs *attrs, struct str given)
{
	struct perf_event *event = BUF_NEW(&attrs->events, struct perf_event);
	char attr[USED_SIZE] = {0};

	if (!event)
		return;
	memcpy(attr, given.ptr, MIN(given.len, sizeof attr));

	struct perf_kind kind = {load_u32(attr), load_u64(attr + CONFIG_AT)};
	size_t *last = table_add(&attrs->by_kind, STR_OF(kind), NULL);
	uint64_t flags = load_u64(attr + FLAGS_AT);
	uint64_t parts = load_u64(attr + PARTS_AT);
	*event = (struct perf_event){.name = buf_new(attrs->events.diag),
	    .is_time = kind.type == PERF_SOFTWARE && kind.config <= TASK_CLOCK,
	    .is_inherited = flags & INHERIT,
	    .period = flags & FREQUENCY ? 0 : load_u64(attr + PERIOD_AT),
	    .parts = parts,
	    .trailer_parts = flags & SAMPLE_ID_ALL ? parts & TRAILER_PARTS : 0,
	    .count_format = load_u64(attr + COUNT_FORMAT_AT),
	    .branch_format = load_u64(attr + BRANCH_FORMAT_AT),
	    .register_mask = load_u64(attr + REGISTER_MASK_AT)};
	add_usual_name(&event->name, kind.type, kind.config);
	if (last) {
		event->earlier = *last;
		*last = perf_event_count(attrs);
	}
	attrs->all_parts |= parts;
	attrs->trailers_differ |= event->trailer_parts != perf_event_at(attrs, 0)->trailer_parts;
	if (flags & USE_CLOCKID && given.len >= USED_SIZE)
		attrs->clock = clock_name(load_u32(attr + CLOCK_AT));
}

void
perf_attrs_add_id(struct perf_attrs *attrs, size_t index, uint64_t id)
{
	size_t *kept = table_add(&attrs->by_id, STR_OF(id), NULL);

	if (kept)
		*kept = index;
}

struct perf_event *
perf_event_at(const struct perf_attrs *attrs, size_t index)
{
	return index < perf_event_count(attrs)
	    ? &BUF_ITEMS(&attrs->events, struct perf_event)[index]
	    : NULL;
}

struct perf_event *
perf_event_with_id(const struct perf_attrs *attrs, uint64_t id)
{
	const size_t *index = table_find(&attrs->by_id, STR_OF(id));

	return index ? perf_event_at(attrs, *index) : NULL;
}

static size_t
size_of(uint64_t parts)
{
	return sizeof(uint64_t) * (size_t)__builtin_popcountll(parts);
}

/* perf sees to it that all events have their id at the same place. */
struct perf_event *
perf_event_of_sample(const struct perf_attrs *attrs, struct str body)
{
	const uint64_t before_id = PERF_HAS_IP | PERF_HAS_TID | PERF_HAS_TIME | PERF_HAS_ADDRESS;
	struct perf_event *first = perf_event_at(attrs, 0);

	if (!perf_event_at(attrs, 1) || !(first->parts & (PERF_HAS_ID | PERF_HAS_IDENTIFIER)))
		return first;

	size_t at = first->parts & PERF_HAS_IDENTIFIER ? 0 : size_of(first->parts & before_id);
	return at + sizeof(uint64_t) <= body.len
	    ? perf_event_with_id(attrs, load_u64(body.ptr + at))
	    : NULL;
}

void
perf_event_rename(struct perf_event *event, struct str name)
{
	if (!event || !name.len)
		return;
	event->is_named = true;
	event->is_off_cpu = perf_is_off_cpu(text_of(&event->name, name));
	event->is_time |= event->is_off_cpu;
}

void
perf_attrs_name_kind(struct perf_attrs *attrs, struct perf_kind kind, struct str name)
{
	for (size_t *last = table_find(&attrs->by_kind, STR_OF(kind)); last && *last;) {
		struct perf_event *event = perf_event_at(attrs, *last - 1);

		if (!event->is_named)
			perf_event_rename(event, name);
		*last = event->earlier;
	}
}

static uint64_t
trailer_parts_of(const struct perf_attrs *attrs, struct str body)
{
	const struct perf_event *event = NULL;

	if (attrs->trailers_differ && body.len >= sizeof(uint64_t))
		event = perf_event_with_id(attrs, load_u64(body.ptr + body.len - sizeof(uint64_t)));
	if (!event)
		event = perf_event_at(attrs, 0);
	return event ? event->trailer_parts : 0;
}

bool
perf_take_trailer(const struct perf_attrs *attrs, struct perf_record *record)
{
	struct perf_trailer *trailer = &record->trailer;
	uint64_t parts = trailer_parts_of(attrs, record->body);

	if (record->body.len < size_of(parts))
		return false;
	record->body.len -= size_of(parts);

	const char *start = record->body.ptr + record->body.len;
	*trailer = (struct perf_trailer){NO_ID, NO_ID, NO_ID, 0};
	if (parts & PERF_HAS_TID) {
		trailer->pid = load_u32(start);
		trailer->tid = load_u32(start + 4);
	}
	if (parts & PERF_HAS_TIME)
		trailer->time = load_u64(start + size_of(parts & PERF_HAS_TID));
	if (parts & PERF_HAS_CPU)
		trailer->cpu = load_u32(
		    start + size_of(parts & ~(uint64_t)(PERF_HAS_CPU | PERF_HAS_IDENTIFIER)));
	return true;
}
