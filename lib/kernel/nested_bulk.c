#include "kernel/nested_bulk.h"

#include "base/table.h"
#include "ev/scheduling.h"
#include "store/spool.h"

/* Names often hold a number, so the table is emptied at either limit. */
#define MOST_GROUPS 4096
#define MOST_TEXT (256 * KIB)

#define GROUP_SIZE 56

/* In the spool, its texts follow the last of its lengths. */
struct group {
	uint128 in_children;
	uint64_t in_recursion;
	uint32_t texts_len, count;
	uint32_t lengths[GROUP_SIZE];
} __attribute__((packed, aligned(4), may_alias));

struct group_job {
	struct queue_job job;
	struct buf slices;
	struct table groups; /* by name and fields */
	size_t text_size; /* in the table */
	struct spool full;
};

static void
open_job(struct queue_job *base)
{
	struct group_job *job = (struct group_job *)base;

	job->slices = buf_new(&base->diag);
	job->groups = table_new(sizeof(struct group), &base->diag);
	job->full = spool_new(&base->diag);
}

static void
close_job(struct queue_job *base)
{
	struct group_job *job = (struct group_job *)base;

	buf_free(&job->slices);
	table_free(&job->groups);
	spool_free(&job->full);
}

static size_t
size_of(const struct group *group)
{
	return offsetof(struct group, lengths) + group->count * sizeof *group->lengths;
}

/* Zeros end a record, so that the lengths of the next are aligned. */
static void
empty_group(struct group_job *job, struct group *group)
{
	struct str texts = table_key(&job->groups, group);
	size_t padding = -texts.len % sizeof *group->lengths;
	char *to = group->count || group->in_children
	    ? spool_add_record(&job->full, size_of(group) + texts.len + padding)
	    : NULL;

	group->texts_len = (uint32_t)texts.len;
	if (to)
		memset(put_bytes(put_bytes(to, group, size_of(group)), texts.ptr, texts.len), 0,
		    padding);
	group->in_children = group->in_recursion = group->count = 0;
}

static void
empty_groups(struct group_job *job)
{
	TABLE_EACH (struct group, group, &job->groups)
		empty_group(job, group);
	table_free(&job->groups);
	job->text_size = 0;
}

static void
add_slice(struct group_job *job, const struct nested_slice *slice)
{
	bool added;

	if (table_count(&job->groups) == MOST_GROUPS || job->text_size > MOST_TEXT)
		empty_groups(job);

	struct group *group = table_add(
	    &job->groups, (struct str){(const char *)(slice + 1), slice->texts_len}, &added);
	if (!group)
		return;
	job->text_size += added ? slice->texts_len : 0;
	group->in_children += slice->in_children;
	group->in_recursion += slice->is_recursive ? slice->length : 0;
	if (!slice->is_put)
		group->lengths[group->count++] = slice->length;
	if (group->count == GROUP_SIZE)
		empty_group(job, group);
}

static void
add_slices(struct queue_job *base)
{
	struct group_job *job = (struct group_job *)base;

	for (size_t at = 0; at < job->slices.len;) {
		const struct nested_slice *slice =
		    (const struct nested_slice *)(job->slices.data + at);

		FETCH_AHEAD(slice);
		add_slice(job, slice);
		at += sizeof *slice + slice->texts_len;
	}
	job->slices.len = 0;
}

struct nested_bulk
nested_bulk_new(struct diag *diag)
{
	static const struct queue_steps steps = {
	    sizeof(struct group_job), open_job, add_slices, .close = close_job};
	struct nested_bulk bulk = {buf_new(diag)};

	queue_open(&bulk.queue, &steps, NULL, 1, diag);
	return bulk;
}

void
nested_bulk_free(struct nested_bulk *bulk)
{
	queue_close(&bulk->queue);
	buf_free(&bulk->slices);
}

/* NULL with the run failed. */
static struct group_job *
fill_job(struct nested_bulk *bulk)
{
	struct group_job *job = queue_next(&bulk->queue);

	if (job)
		buf_swap(&job->slices, &bulk->slices);
	bulk->slices.len = 0;
	return job;
}

void
nested_bulk_hand_over(struct nested_bulk *bulk)
{
	if (fill_job(bulk))
		queue_start(&bulk->queue);
}

static void
give_group(const struct group *group, int64_t latest, struct ev_sink *sink)
{
	struct str texts = {(const char *)group + size_of(group), group->texts_len};
	struct text fields = text_trusted(str_find(texts, STR("\t")));
	struct ev like = {latest * EV_NS, 0, TEXT(EV_UNKNOWN_PROCESS), TEXT(""),
	    {texts.ptr, texts.len - fields.len}, fields, EV_SLICE};

	sink->put_bulk(sink,
	    &(struct ev_bulk){like, group->count, group->lengths,
		(ev_time)group->in_children * EV_NS, group->in_recursion * EV_NS});
}

void
nested_bulk_give(struct nested_bulk *bulk, int64_t latest, struct ev_sink *sink)
{
	struct group_job *job = bulk->slices.len ? fill_job(bulk) : NULL;

	if (!job)
		return;
	queue_run(&bulk->queue);
	empty_groups(job);
	for (struct str record; spool_next_record(&job->full, &record);)
		give_group((const struct group *)(const void *)record.ptr, latest, sink);
	diag_take_failure(bulk->slices.diag, &job->job.diag);
}
