#include "format/perf/header.h"

#include "format/perf/tracepoints.h"

enum { UPDATE_NAME = 2 };

struct perf_header
perf_header_new(struct diag *diag)
{
	struct buf empty = buf_new(diag);

	return (struct perf_header){perf_attrs_new(diag), empty, empty, empty, empty,
	    .simpleperf.files = table_new(sizeof(struct simpleperf_file), diag)};
}

void
perf_header_free(struct perf_header *header)
{
	perf_attrs_free(&header->attrs);
	BUFS_FREE(&header->host, &header->release, &header->architecture, &header->cpuid);
	simpleperf_free(&header->simpleperf);
}

/* A length, and a string that is padded to it. */
static struct str
take_string(struct perf_cursor *cursor)
{
	struct str padded = perf_take(cursor, perf_take_u32(cursor), 1);

	return padded.len ? perf_string(padded, 0) : padded;
}

/* Each event has an attr, a count of ids, a name and the ids, in the order of the attrs. */
static void
take_event_names(struct perf_attrs *attrs, struct perf_cursor *cursor)
{
	uint32_t count = perf_take_u32(cursor);
	uint32_t attr_size = perf_take_u32(cursor);

	for (uint32_t i = 0; i < count && !cursor->is_short; i++) {
		perf_take(cursor, attr_size, 1);

		uint32_t id_count = perf_take_u32(cursor);
		perf_event_rename(perf_event_at(attrs, i), take_string(cursor));
		perf_take(cursor, id_count, sizeof(uint64_t));
	}
}

/* After a version and the clock's number: the Unix time, and the clock's, at one moment. */
static void
take_clock(struct perf_header *header, struct perf_cursor *cursor)
{
	perf_take_u64(cursor);

	uint64_t unix_time = perf_take_u64(cursor);
	header->epoch = (int64_t)(unix_time - perf_take_u64(cursor));
	header->has_epoch = !cursor->is_short;
}

static void
keep_string(struct buf *to, struct perf_cursor *cursor)
{
	to->len = 0;
	buf_add(to, take_string(cursor));
}

bool
perf_header_wants(uint64_t feature)
{
	return feature == PERF_HOST || feature == PERF_RELEASE || feature == PERF_ARCHITECTURE ||
	    feature == PERF_CPUID || feature == PERF_EVENT_NAMES || feature == PERF_CLOCK ||
	    feature == PERF_FORMATS || feature == SIMPLEPERF_FACTS;
}

void
perf_header_take_feature(struct perf_header *header, uint64_t feature, struct str body)
{
	struct perf_cursor cursor = {body};

	if (feature == PERF_HOST)
		keep_string(&header->host, &cursor);
	else if (feature == PERF_RELEASE)
		keep_string(&header->release, &cursor);
	else if (feature == PERF_ARCHITECTURE)
		keep_string(&header->architecture, &cursor);
	else if (feature == PERF_CPUID)
		keep_string(&header->cpuid, &cursor);
	else if (feature == PERF_EVENT_NAMES)
		take_event_names(&header->attrs, &cursor);
	else if (feature == PERF_CLOCK)
		take_clock(header, &cursor);
	else if (feature == PERF_FORMATS)
		perf_name_tracepoints(&header->attrs, body);
	else if (feature == SIMPLEPERF_FACTS)
		simpleperf_take_facts(&header->simpleperf, &header->attrs, body);
	header->machine =
	    (struct recorded_machine){buf_str(&header->host), buf_str(&header->release)};
}

/* An attr, and then its ids. */
static void
take_attr(struct perf_attrs *attrs, const struct perf_record *record)
{
	size_t size = MIN(MAX(perf_u32(record, 4), (size_t)PERF_ATTR_SIZE), record->body.len);

	perf_attrs_add(attrs, (struct str){record->body.ptr, size});
	for (; size + sizeof(uint64_t) <= record->body.len; size += sizeof(uint64_t))
		perf_attrs_add_id(attrs, perf_event_count(attrs) - 1, perf_u64(record, size));
}

/* A count, and that many pairs of an attr's index and an id. */
static void
take_later_ids(struct perf_attrs *attrs, const struct perf_record *record)
{
	for (size_t at = 8; at + 16 <= record->body.len; at += 16) {
		if (perf_u64(record, at) < perf_event_count(attrs))
			perf_attrs_add_id(
			    attrs, (size_t)perf_u64(record, at), perf_u64(record, at + 8));
	}
}

bool
perf_header_take_record(struct perf_header *header, const struct perf_record *record)
{
	switch (record->type) {
	case PERF_ATTR:
		take_attr(&header->attrs, record);
		return true;
	case PERF_FEATURE:
		perf_header_take_feature(
		    header, perf_u64(record, 0), str_after(record->body, sizeof(uint64_t)));
		return true;
	case PERF_EVENT_UPDATE:
		if (perf_u64(record, 0) == UPDATE_NAME)
			perf_event_rename(perf_event_with_id(&header->attrs, perf_u64(record, 8)),
			    perf_string(record->body, 16));
		return true;
	case SIMPLEPERF_EVENT_IDS:
		take_later_ids(&header->attrs, record);
		return true;
	case SIMPLEPERF_TRACING_DATA:
		perf_name_tracepoints(&header->attrs,
		    str_after(record->body, MIN(record->body.len, sizeof(uint32_t))));
		return true;
	default:
		return false;
	}
}
