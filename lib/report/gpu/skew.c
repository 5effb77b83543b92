/*
 * A collective ends everywhere at once, so the device that arrives last spends the least time in
 * it. Where communication is hidden or absent, the device that computes longest is the late one.
 */
#include "report/gpu/skew.h"

/* The devices of one step. */
struct round {
	const struct usage *const *rows;
	size_t count;
	ev_time most_communication, least_compute;
	const struct usage *straggler; /* NULL if all are even */
};

struct lateness {
	ev_time skew, extra_compute;
};

struct summary {
	uint64_t steps, last_in;
	ev_time compute, communication;
	struct lateness lateness;
};

static struct lateness
lateness_of(const struct round *round, const struct usage *usage)
{
	ev_time communication = usage_time(usage, WORK_COMMUNICATION);
	ev_time waited_for = communication ? round->most_communication - communication : 0;
	ev_time extra = MAX(usage_time(usage, WORK_COMPUTE) - round->least_compute, 0);

	return (struct lateness){MAX(waited_for, extra), extra};
}

/* A device that only copies, as one that holds variables does, takes no part. */
static void
compare_devices(struct round *round)
{
	ev_time most = 0;

	round->most_communication = round->least_compute = 0;
	round->straggler = NULL;
	for (size_t i = 0; i < round->count; i++) {
		ev_time compute = usage_time(round->rows[i], WORK_COMPUTE);

		round->most_communication =
		    MAX(round->most_communication, usage_time(round->rows[i], WORK_COMMUNICATION));
		if (compute && (!round->least_compute || compute < round->least_compute))
			round->least_compute = compute;
	}
	for (size_t i = 0; i < round->count; i++) {
		ev_time skew = lateness_of(round, round->rows[i]).skew;

		if (skew > most) {
			most = skew;
			round->straggler = round->rows[i];
		}
	}
}

/* Moves on to the next step that two devices share. Work with no step counts only if none has. */
static bool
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
	compare_devices(round);
	return true;
}

bool
skew_has_shared_step(const struct buf *rows)
{
	struct round round = {0};

	return next_round(rows, &round) && (*round.rows)->step != NO_NUMBER;
}

static void
add_cause(struct sheet *sheet, struct lateness lateness)
{
	sheet_text(
	    sheet, 2 * lateness.extra_compute >= lateness.skew ? TEXT("compute") : TEXT("idle"));
}

static void
summarize(const struct buf *rows, struct summary *summaries)
{
	for (struct round round = {0}; next_round(rows, &round);) {
		for (size_t i = 0; i < round.count; i++) {
			const struct usage *usage = round.rows[i];
			struct summary *summary = &summaries[usage->device];
			struct lateness lateness = lateness_of(&round, usage);

			summary->steps++;
			summary->last_in += usage == round.straggler;
			summary->compute += usage_time(usage, WORK_COMPUTE);
			summary->communication += usage_time(usage, WORK_COMMUNICATION);
			summary->lateness.skew += lateness.skew;
			summary->lateness.extra_compute += lateness.extra_compute;
		}
	}
}

/* The latest first, so that a table cut to a screenful has the straggler. */
static int
by_skew(const void *a, const void *b)
{
	const struct summary *left = *(const struct summary *const *)a;
	const struct summary *right = *(const struct summary *const *)b;

	if (left->lateness.skew != right->lateness.skew)
		return left->lateness.skew > right->lateness.skew ? -1 : 1;
	return (left > right) - (left < right);
}

static void
add_summary(struct sheet *sheet, const struct summary *summary, bool is_straggler)
{
	sheet_figure(sheet, summary->steps, UNIT_COUNT);
	sheet_figure(sheet, summary->compute, UNIT_TIME);
	sheet_figure(sheet, summary->communication, UNIT_TIME);
	sheet_figure(sheet, summary->lateness.skew, UNIT_TIME);
	sheet_figure(sheet, summary->last_in, UNIT_COUNT);
	add_text_cell(sheet, is_straggler ? TEXT("straggler") : TEXT(""));
	if (is_straggler)
		add_cause(sheet, summary->lateness);
	else
		sheet_none(sheet);
	sheet_end_row(sheet);
}

void
skew_write_devices(const struct buf *rows, const struct devices *devices, struct sheet *sheet)
{
	struct buf all = buf_new(rows->diag);
	struct buf order = buf_new(rows->diag);

	if (BUF_SLOT(&all, struct summary, devices_count(devices)))
		summarize(rows, BUF_ITEMS(&all, struct summary));
	for (size_t i = 0; i < BUF_COUNT(&all, struct summary); i++) {
		void *summary = &BUF_ITEMS(&all, struct summary)[i];

		if (((struct summary *)summary)->steps)
			BUF_PUSH(&order, summary);
	}
	BUF_SORT(&order, void *, by_skew);
	devices_add_headings(devices, sheet);
	sheet_heading(sheet, "steps", UNIT_COUNT);
	sheet_heading(sheet, "compute", UNIT_TIME);
	sheet_heading(sheet, sheet_is_aligned(sheet) ? "comm" : "communication", UNIT_TIME);
	sheet_heading(sheet, "skew", UNIT_TIME);
	sheet_heading(sheet, "last_in", UNIT_COUNT);
	sheet_text(sheet, TEXT("verdict\tcause"));
	sheet_end_row(sheet);
	for (size_t i = 0; i < sheet_room(sheet, BUF_COUNT(&order, void *)); i++) {
		const struct summary *summary = BUF_ITEMS(&order, void *)[i];

		devices_add_cells(
		    devices, (uint32_t)(summary - BUF_ITEMS(&all, struct summary)), sheet);
		add_summary(sheet, summary, i == 0 && summary->lateness.skew);
	}
	sheet_close(sheet, BUF_COUNT(&order, void *));
	buf_free(&all);
	buf_free(&order);
}

void
skew_write_steps(const struct buf *rows, const struct devices *devices, struct sheet *sheet)
{
	size_t count = 0;

	sheet_heading(sheet, "step", UNIT_COUNT);
	sheet_heading(sheet, "devices", UNIT_COUNT);
	sheet_heading(sheet, "skew", UNIT_TIME);
	devices_add_headings(devices, sheet);
	sheet_text(sheet, TEXT("cause"));
	sheet_end_row(sheet);
	for (struct round round = {0}; next_round(rows, &round);) {
		const struct usage *last = round.straggler;
		struct lateness lateness = last ? lateness_of(&round, last) : (struct lateness){0};

		count++;
		if (sheet_room(sheet, count) < count)
			continue;
		add_number_cell(sheet, (*round.rows)->step);
		sheet_figure(sheet, round.count, UNIT_COUNT);
		sheet_figure(sheet, lateness.skew, UNIT_TIME);
		devices_add_cells(devices, last ? last->device : NO_DEVICE, sheet);
		if (last)
			add_cause(sheet, lateness);
		else
			sheet_none(sheet);
		sheet_end_row(sheet);
	}
	sheet_close(sheet, count);
}
