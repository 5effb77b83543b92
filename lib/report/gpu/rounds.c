#include "report/gpu/rounds.h"

#include <inttypes.h>

#define MOST_LISTED 8

bool
next_round(const struct buf *rows, struct round *round)
{
	const struct usage *const *first = BUF_ITEMS(rows, const struct usage *const);
	const struct usage *const *end = first + BUF_COUNT(rows, struct usage *);

	do {
		round->rows = round->rows ? round->rows + round->count : first;
		if (round->rows == end ||
		    (round->rows > first && (*round->rows)->step == NO_NUMBER))
			return false;
		round->count = 1;
		while (round->rows + round->count < end &&
		    round->rows[round->count]->step == (*round->rows)->step)
			round->count++;
	} while (round->count < 2);
	return true;
}

bool
has_shared_step(const struct buf *rows)
{
	struct round round = {0};

	return next_round(rows, &round) && (*round.rows)->step != NO_NUMBER;
}

/* Devices are in order of rank, so two of one rank are neighbours. */
bool
report_repeated_rank(const struct buf *rows, const struct devices *devices)
{
	for (struct round round = {0}; next_round(rows, &round);) {
		for (size_t i = 1; i < round.count; i++) {
			const struct device *one = devices_at(devices, round.rows[i - 1]->device);
			const struct device *other = devices_at(devices, round.rows[i]->device);

			if (one->rank == NO_NUMBER || one->rank != other->rank ||
			    one->input == other->input)
				continue;
			diag_raise(rows->diag, STATUS_OK,
			    "the traces %.*s and %.*s are both of rank %" PRIu64
			    ", so no straggler is named; give one trace of each rank",
			    STR_ARG(buf_str(&one->label)), STR_ARG(buf_str(&other->label)),
			    one->rank);
			return true;
		}
	}
	return false;
}

/* Lists the ranks from `first` and before `end`. */
static void
add_range(struct buf *list, size_t *listed, uint64_t first, uint64_t end)
{
	if (first >= end || ++*listed > MOST_LISTED)
		return;
	buf_printf(list, "%s%" PRIu64, list->len ? ", " : "", first);
	if (end - first > 1)
		buf_printf(list, "-%" PRIu64, end - 1);
}

bool
report_missing_ranks(const struct buf *wholes, const struct devices *devices)
{
	struct buf list = buf_new(wholes->diag);
	size_t listed = 0;
	uint64_t next = 0;
	uint64_t present = 0;

	BUF_EACH (struct usage *, whole, wholes) {
		uint64_t rank = devices_at(devices, (*whole)->device)->rank;

		if (rank < next || rank >= devices->world_size)
			continue;
		add_range(&list, &listed, next, rank);
		next = rank + 1;
		present++;
	}
	add_range(&list, &listed, next, devices->world_size);
	if (listed)
		diag_raise(list.diag, STATUS_OK,
		    "the traces have %" PRIu64 " of the job's %" PRIu64
		    " ranks, and the straggler may be among the missing: %.*s%s",
		    present, devices->world_size, STR_ARG(buf_str(&list)),
		    listed > MOST_LISTED ? " and more" : "");
	buf_free(&list);
	return listed > 0;
}

/* One that never communicates, such as one that holds variables, is not missed. */
void
report_lone_devices(const struct buf *rows, const struct buf *wholes, const struct devices *devices)
{
	struct buf is_compared = buf_new(rows->diag);
	struct buf name = buf_new(rows->diag);

	if (!BUF_SLOT(&is_compared, bool, devices_count(devices)))
		return;
	for (struct round round = {0}; next_round(rows, &round);) {
		for (size_t i = 0; i < round.count; i++)
			BUF_ITEMS(&is_compared, bool)[round.rows[i]->device] = true;
	}
	for (size_t i = 0; i < BUF_COUNT(wholes, struct usage *); i++) {
		const struct usage *whole = BUF_ITEMS(wholes, struct usage *)[i];

		if (BUF_ITEMS(&is_compared, bool)[whole->device] ||
		    !usage_time(whole, WORK_COMMUNICATION))
			continue;
		name.len = 0;
		devices_add_name(devices, whole->device, &name);
		diag_warn(rows->diag, "gpu.lone_devices",
		    "%.*s shares no step with another device; left it out",
		    STR_ARG(buf_str(&name)));
	}
	BUFS_FREE(&is_compared, &name);
}
