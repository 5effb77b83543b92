#include "format/spe/attrs.h"

#include "format/spe/history.h"

enum { SAMPLE_TYPE_AT = 24, FLAGS_AT = 40, CLOCK_AT = 92 };
enum { SAMPLE_ID_ALL = 1 << 18, USE_CLOCKID = 1 << 25 };

/* Each takes 8 bytes of a trailer, in this order. */
enum {
	HAS_TID = 1 << 1,
	HAS_TIME = 1 << 2,
	HAS_ID = 1 << 6,
	HAS_STREAM_ID = 1 << 9,
	HAS_CPU = 1 << 7,
	HAS_IDENTIFIER = 1 << 16,
	TRAILER_BITS = HAS_TID | HAS_TIME | HAS_ID | HAS_STREAM_ID | HAS_CPU | HAS_IDENTIFIER,
};

struct perf_attrs
perf_attrs_new(struct diag *diag)
{
	return (struct perf_attrs){
	    .layouts = table_new(sizeof(uint64_t), diag), .clock = TEXT("perf")};
}

void
perf_attrs_free(struct perf_attrs *attrs)
{
	table_free(&attrs->layouts);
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

void
perf_attrs_add(struct perf_attrs *attrs, struct str attr)
{
	uint64_t flags = load_u64(attr.ptr + FLAGS_AT);

	attrs->last_layout =
	    flags & SAMPLE_ID_ALL ? load_u64(attr.ptr + SAMPLE_TYPE_AT) & TRAILER_BITS : 0;
	if (attrs->count++ == 0)
		attrs->first_layout = attrs->last_layout;
	if (flags & USE_CLOCKID && attr.len >= CLOCK_AT + sizeof(uint32_t))
		attrs->clock = clock_name(load_u32(attr.ptr + CLOCK_AT));
}

void
perf_attrs_add_id(struct perf_attrs *attrs, uint64_t id)
{
	if (attrs->last_layout == attrs->first_layout)
		return;

	uint64_t *layout = table_add(&attrs->layouts, STR_OF(id), NULL);
	if (layout)
		*layout = attrs->last_layout;
}

static uint64_t
layout_of(const struct perf_attrs *attrs, struct str body)
{
	const uint64_t *layout = NULL;

	if (table_count(&attrs->layouts) && body.len >= sizeof(uint64_t))
		layout = table_find(&attrs->layouts, str_after(body, body.len - sizeof(uint64_t)));
	return layout ? *layout : attrs->first_layout;
}

static size_t
size_of(uint64_t layout)
{
	return sizeof(uint64_t) * (size_t)__builtin_popcountll(layout);
}

bool
perf_take_trailer(const struct perf_attrs *attrs, struct str *body, struct perf_trailer *trailer)
{
	uint64_t layout = layout_of(attrs, *body);

	if (body->len < size_of(layout))
		return false;
	body->len -= size_of(layout);

	const char *start = body->ptr + body->len;
	*trailer = (struct perf_trailer){SPE_NONE, SPE_NONE, SPE_NONE, 0};
	if (layout & HAS_TID) {
		trailer->pid = load_u32(start);
		trailer->tid = load_u32(start + 4);
	}
	if (layout & HAS_TIME)
		trailer->time = load_u64(start + size_of(layout & HAS_TID));
	if (layout & HAS_CPU)
		trailer->cpu =
		    load_u32(start + size_of(layout & ~(uint64_t)(HAS_CPU | HAS_IDENTIFIER)));
	return true;
}
