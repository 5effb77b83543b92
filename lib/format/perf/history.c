#include "format/perf/history.h"

struct table
perf_histories_new(struct diag *diag)
{
	return table_new(sizeof(struct buf), diag);
}

static size_t
count_until(const struct buf *history, uint64_t time)
{
	size_t count = BUF_COUNT(history, struct perf_change);

	while (count && BUF_ITEMS(history, struct perf_change)[count - 1].time > time)
		count--;
	return count;
}

void
perf_history_add(struct table *histories, struct str key, struct perf_change change)
{
	struct buf *history = table_add(histories, key, NULL);

	if (!history)
		return;
	history->diag = histories->entries.diag;
	if (!history->data && !buf_resize(history, 2 * sizeof change + 1))
		return;
	if (!buf_room(history, sizeof change))
		return;

	struct perf_change *changes = BUF_ITEMS(history, struct perf_change);
	size_t count = BUF_COUNT(history, struct perf_change);
	size_t place = count_until(history, change.time);
	memmove(changes + place + 1, changes + place, (count - place) * sizeof change);
	changes[place] = change;
	if (count == PERF_HISTORY_LIMIT)
		memmove(changes, changes + 1, count * sizeof change);
	else
		history->len += sizeof change;
}

const struct perf_change *
perf_history_at(const struct buf *history, uint64_t time, struct perf_range *valid)
{
	if (!history)
		return NULL;

	const struct perf_change *changes = BUF_ITEMS(history, struct perf_change);
	size_t count = count_until(history, time);
	if (count < BUF_COUNT(history, struct perf_change))
		perf_narrow(valid, time, changes[count].time);
	if (!count)
		return NULL;
	perf_narrow(valid, time, changes[count - 1].time);
	return &changes[count - 1];
}
