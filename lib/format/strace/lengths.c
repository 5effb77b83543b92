#include "format/strace/lengths.h"

#include "ev/quick_hash.h"

#define FULL_SIZE (4 * KIB)

struct length_group {
	struct text name, fields;
	struct buf record; /* of uint32_t: its index, and then the lengths in nanoseconds */
};

void
call_lengths_init(struct call_lengths *lengths, struct ev_sink *sink, struct diag *diag)
{
	bool is_taken =
	    sink->put_bulk && sink->needs.takes_nested && sink->needs.ignores_slice_arguments;

	*lengths = (struct call_lengths){is_taken ? sink : NULL,
	    table_new(sizeof(struct length_group), diag), {NULL}, spool_new(diag), buf_new(diag)};
}

/* NULL for the first of its group, which the sink must be put. */
static NOINLINE struct length_group *
find_group(struct call_lengths *lengths, const struct ev *slice)
{
	bool is_new;

	text_keep(&lengths->key, slice->name);
	text_add(&lengths->key, slice->fields);

	struct length_group *group = table_add(&lengths->groups, buf_str(&lengths->key), &is_new);
	if (!group || !is_new)
		return group;

	struct text key = text_trusted(table_key(&lengths->groups, group));
	uint32_t index = (uint32_t)table_index(group);
	*group = (struct length_group){{key.ptr, slice->name.len}, text_after(key, slice->name.len),
	    buf_new(lengths->key.diag)};
	BUF_PUSH(&group->record, index);
	return NULL;
}

static void
empty_group(struct call_lengths *lengths, struct length_group *group)
{
	size_t size = group->record.len;
	char *to = size > sizeof(uint32_t) ? spool_add_record(&lengths->full, size) : NULL;

	if (to)
		memcpy(to, group->record.data, size);
	group->record.len = MIN(size, sizeof(uint32_t));
}

bool
call_lengths_add(struct call_lengths *lengths, const struct ev *slice)
{
	if (!slice->duration || slice->duration > UINT32_MAX * EV_NS || !ev_is_in_range(slice))
		return false;

	struct length_group **recent =
	    &lengths->recent[quick_hash(slice->name, slice->fields.len) >> 56];
	struct length_group *group = *recent;
	if (!group || !text_equal(group->name, slice->name) ||
	    !text_equal(group->fields, slice->fields))
		group = *recent = find_group(lengths, slice);
	if (!group)
		return false;

	uint32_t length = (uint32_t)ev_span_of(slice->duration).ns;
	BUF_PUSH(&group->record, length);
	if (group->record.len >= FULL_SIZE)
		empty_group(lengths, group);
	lengths->latest = MAX(lengths->latest, ev_end_time(slice));
	return true;
}

void
call_lengths_close(struct call_lengths *lengths)
{
	TABLE_EACH (struct length_group, group, &lengths->groups) {
		empty_group(lengths, group);
		buf_free(&group->record);
	}
	for (struct str record; lengths->sink && spool_next_record(&lengths->full, &record);) {
		const uint32_t *words = (const void *)record.ptr;
		const struct length_group *group = table_at(&lengths->groups, *words);
		struct ev like = {lengths->latest, .name = group->name, group->fields, EV_SLICE};

		lengths->sink->put_bulk(lengths->sink,
		    &(struct ev_bulk){like, record.len / sizeof *words - 1, words + 1});
	}
	table_free(&lengths->groups);
	spool_free(&lengths->full);
	buf_free(&lengths->key);
}
