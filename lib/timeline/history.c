#include "timeline/history.h"

#define MOST_RECENT 256

static size_t
count_until(const struct buf *history, uint64_t time)
{
	size_t count = 0;

	for (size_t most = BUF_COUNT(history, struct history_entry); count < most;) {
		size_t middle = (count + most) / 2;

		if (BUF_ITEMS(history, struct history_entry)[middle].time <= time)
			count = middle + 1;
		else
			most = middle;
	}
	return count;
}

void
history_add(struct buf *history, struct history_entry entry)
{
	size_t count = BUF_COUNT(history, struct history_entry);
	size_t place = count_until(history, entry.time);

	if (!BUF_NEW(history, struct history_entry))
		return;

	struct history_entry *entries = BUF_ITEMS(history, struct history_entry);
	memmove(entries + place + 1, entries + place, (count - place) * sizeof entry);
	entries[place] = entry;
}

void
history_add_recent(struct buf *history, struct history_entry entry)
{
	history_add(history, entry);
	if (BUF_COUNT(history, struct history_entry) > MOST_RECENT)
		memmove(history->data, history->data + sizeof entry, history->len -= sizeof entry);
}

const struct history_entry *
history_at(const struct buf *history, uint64_t time, struct range *valid)
{
	if (!history)
		return NULL;

	const struct history_entry *entries = BUF_ITEMS(history, struct history_entry);
	size_t count = count_until(history, time);
	if (count < BUF_COUNT(history, struct history_entry))
		range_narrow(valid, time, entries[count].time);
	if (!count)
		return NULL;
	range_narrow(valid, time, entries[count - 1].time);
	return &entries[count - 1];
}
