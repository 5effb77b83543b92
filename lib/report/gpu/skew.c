#include "report/gpu/skew.h"

/* Lateness matters from this part of the time that it is measured over. Below it is jitter. */
#define SHARE_THAT_MATTERS 20

/* Devices are as late as the latest if they are within this part of its skew. */
#define SHARE_OF_A_TIE 10

struct summary {
	uint32_t device;
	uint64_t steps, last_in;
	ev_time compute, communication, length;
	struct lateness lateness;
};

static const struct usage *
latest_of(const struct round *round)
{
	const struct usage *latest = *round->rows;

	for (size_t i = 1; i < round->count; i++) {
		if (round->rows[i]->lateness.skew > latest->lateness.skew)
			latest = round->rows[i];
	}
	return latest;
}

static ev_time
length_of(const struct round *round)
{
	ev_time length = 0;

	for (size_t i = 0; i < round->count; i++)
		length = MAX(length, round->rows[i]->idle_before + usage_span(round->rows[i]));
	return length;
}

static bool
matters(ev_time skew, ev_time length)
{
	return skew && skew * SHARE_THAT_MATTERS >= length;
}

static void
add_cause(struct sheet *sheet, const struct lateness *lateness, bool is_straggler)
{
	static const struct text names[] = {[CAUSE_IDLE] = TEXT_INIT("idle"),
	    [CAUSE_COMPUTE] = TEXT_INIT("compute"),
	    [CAUSE_MEMORY] = TEXT_INIT("memory")};
	size_t most = CAUSE_IDLE;

	for (size_t cause = 0; cause < CAUSES; cause++) {
		if (lateness->extra[cause] > MAX(lateness->extra[most], 0))
			most = cause;
	}
	if (is_straggler)
		sheet_text(sheet, names[most]);
	else
		sheet_none(sheet);
}

static void
summarize(const struct buf *rows, struct summary *summaries)
{
	for (struct round round = {0}; next_round(rows, &round);) {
		ev_time most = latest_of(&round)->lateness.skew;
		ev_time length = length_of(&round);

		for (size_t i = 0; i < round.count; i++) {
			const struct usage *usage = round.rows[i];
			struct summary *summary = &summaries[usage->device];

			summary->device = usage->device;
			summary->steps++;
			summary->last_in += most && usage->lateness.skew == most;
			summary->compute += usage_time(usage, WORK_COMPUTE);
			summary->communication += usage_time(usage, WORK_COMMUNICATION);
			summary->length += length;
			lateness_add(&summary->lateness, &usage->lateness);
		}
	}
}

/* The latest first, so that a table cut to a screenful has the straggler. */
static int
by_skew(const void *a, const void *b)
{
	const struct summary *left = a;
	const struct summary *right = b;

	if (left->lateness.skew != right->lateness.skew)
		return left->lateness.skew > right->lateness.skew ? -1 : 1;
	return (left->device > right->device) - (left->device < right->device);
}

static void
add_summary(struct sheet *sheet, const struct summary *summary, bool is_straggler)
{
	sheet_figure(sheet, summary->steps, UNIT_COUNT);
	sheet_figure(sheet, summary->compute, UNIT_TIME);
	sheet_figure(sheet, summary->communication, UNIT_TIME);
	sheet_figure(sheet, summary->lateness.skew, UNIT_TIME);
	sheet_figure(sheet, summary->last_in, UNIT_COUNT);
	if (is_straggler)
		sheet_text(sheet, TEXT("straggler"));
	else
		sheet_none(sheet);
	add_cause(sheet, &summary->lateness, is_straggler);
	sheet_end_row(sheet);
}

void
skew_write_devices(
    const struct buf *rows, const struct devices *devices, bool judges, struct sheet *sheet)
{
	struct buf all = buf_new(rows->diag);
	struct buf order = buf_new(rows->diag);

	if (BUF_SLOT(&all, struct summary, devices_count(devices)))
		summarize(rows, BUF_ITEMS(&all, struct summary));
	BUF_EACH (struct summary, summary, &all) {
		if (summary->steps)
			BUF_PUSH(&order, *summary);
	}
	BUF_SORT(&order, struct summary, by_skew);
	devices_add_headings(devices, sheet);
	sheet_heading(sheet, "steps", UNIT_COUNT);
	sheet_heading(sheet,
	    sheet_is_aligned(sheet) ? "compute\tcomm\tskew" : "compute\tcommunication\tskew",
	    UNIT_TIME);
	sheet_heading(sheet, "last_in", UNIT_COUNT);
	sheet_text(sheet, TEXT("verdict\tcause"));
	sheet_end_row(sheet);
	for (size_t i = 0; i < sheet_room(sheet, BUF_COUNT(&order, struct summary)); i++) {
		const struct summary *summary = &BUF_ITEMS(&order, struct summary)[i];
		ev_time most = BUF_ITEMS(&order, struct summary)->lateness.skew;
		ev_time skew = summary->lateness.skew;
		bool is_latest = (most - skew) * SHARE_OF_A_TIE <= most;

		devices_add_cells(devices, summary->device, sheet);
		add_summary(sheet, summary, judges && is_latest && matters(skew, summary->length));
	}
	sheet_close(sheet, BUF_COUNT(&order, struct summary));
	BUFS_FREE(&all, &order);
}

void
skew_write_steps(
    const struct buf *rows, const struct devices *devices, bool judges, struct sheet *sheet)
{
	size_t count = 0;

	sheet_heading(sheet, "step\tdevices", UNIT_COUNT);
	sheet_heading(sheet, "skew", UNIT_TIME);
	devices_add_headings(devices, sheet);
	sheet_text(sheet, TEXT("cause"));
	sheet_end_row(sheet);
	for (struct round round = {0}; next_round(rows, &round);) {
		const struct usage *last = latest_of(&round);
		bool is_straggler = judges && matters(last->lateness.skew, length_of(&round));

		count++;
		if (sheet_room(sheet, count) < count)
			continue;
		add_number_cell(sheet, (*round.rows)->step);
		sheet_figure(sheet, round.count, UNIT_COUNT);
		sheet_figure(sheet, last->lateness.skew, UNIT_TIME);
		devices_add_cells(devices, is_straggler ? last->device : NO_DEVICE, sheet);
		add_cause(sheet, &last->lateness, is_straggler);
		sheet_end_row(sheet);
	}
	sheet_close(sheet, count);
}
