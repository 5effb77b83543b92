#include "report/gpu/breakdown.h"

static void
add_exact_cells(struct sheet *sheet, const struct usage *usage)
{
	ev_time span = usage_span(usage);

	sheet_figure(sheet, span, UNIT_TIME);
	sheet_figure(sheet, usage->idle, UNIT_TIME);
	for (enum work_class class = WORK_COMPUTE; class < WORK_CLASSES; class ++)
		sheet_figure(sheet, usage_time(usage, class), UNIT_TIME);
	sheet_figure(sheet, usage->overlap, UNIT_TIME);
	sheet_percent(sheet, usage->idle, span, false);
	sheet_percent(sheet, usage->overlap, usage_time(usage, WORK_COMMUNICATION), false);
	sheet_figure(sheet, usage->count, UNIT_COUNT);
}

#define BAR_CELLS 20

/*
 * One bar for the span and the idle time before it. Where classes overlap, it shows the first. It
 * falls short by the time in which only other steps had work.
 */
static void
add_bar(struct sheet *sheet, const struct usage *usage)
{
	const ev_time span = usage->idle_before + usage_span(usage);
	const ev_time edges[] = {usage_time(usage, WORK_COMPUTE),
	    usage->compute_or_communication.total, usage->busy.total,
	    usage->busy.total + usage->idle + usage->idle_before};
	struct buf *cell = sheet_cell(sheet);
	int drawn = 0;

	for (size_t i = 0; span && i < COUNT_OF(edges); i++) {
		for (; drawn < (edges[i] * BAR_CELLS + span / 2) / span; drawn++)
			buf_add_byte(cell, "#=+."[i]);
	}
}

static void
add_shares(struct sheet *sheet, const struct usage *usage)
{
	ev_time span = usage_span(usage);

	sheet_figure(sheet, span, UNIT_TIME);
	sheet_percent(sheet, usage->idle, span, false);
	for (enum work_class class = WORK_COMPUTE; class < WORK_CLASSES; class ++)
		sheet_percent(sheet, usage_time(usage, class), span, false);
	sheet_percent(sheet, usage->overlap, usage_time(usage, WORK_COMMUNICATION), false);
	add_bar(sheet, usage);
}

void
breakdown_write(
    const struct buf *rows, bool by_step, const struct devices *devices, struct sheet *sheet)
{
	size_t count = BUF_COUNT(rows, struct usage *);
	bool aligned = sheet_is_aligned(sheet);

	devices_add_headings(devices, sheet);
	if (by_step) {
		sheet_heading(sheet, "step", UNIT_COUNT);
		sheet_heading(sheet, "before", UNIT_TIME);
	}
	sheet_heading(sheet, "span", UNIT_TIME);
	if (aligned) {
		sheet_heading(sheet, "idle\tcompute\tcomm\tmemory", UNIT_COUNT);
		sheet_spare(sheet, 1);
		sheet_heading(sheet, "overlap", UNIT_COUNT);
		sheet_spare(sheet, 2);
		sheet_text(sheet, TEXT("#compute =comm .idle"));
		sheet_spare(sheet, 3);
	} else {
		sheet_heading(sheet, "idle\tcompute\tcommunication\tmemory\toverlap", UNIT_TIME);
		sheet_heading(sheet, "idle_percent\toverlap_percent\tcount", UNIT_COUNT);
	}
	sheet_end_row(sheet);
	for (size_t i = 0; i < sheet_room(sheet, count); i++) {
		const struct usage *usage = BUF_ITEMS(rows, struct usage *)[i];

		devices_add_cells(devices, usage->device, sheet);
		if (by_step) {
			add_number_cell(sheet, usage->step);
			sheet_figure(sheet, usage->idle_before, UNIT_TIME);
		}
		(aligned ? add_shares : add_exact_cells)(sheet, usage);
		sheet_end_row(sheet);
	}
	sheet_close(sheet, count);
}
