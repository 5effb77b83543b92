#include <stdlib.h>

#include "order/nester.h"
#include "report/stat/span.h"
#include "report/stat/stat.h"

struct load {
	const struct ev_track *track; /* NULL if it has no slice */
	ev_time busy;
	ev_time covered; /* the end of what `busy` counts */
};

struct meter {
	struct nest_visitor visitor;
	struct sheet sheet;
	struct span span;
	struct buf loads; /* by track */
};

static void
note(struct nest_visitor *visitor, const struct ev *ev)
{
	span_include(&((struct meter *)visitor)->span, ev);
}

static struct str
digest(struct nest_visitor *visitor, const struct ev *slice)
{
	note(visitor, slice);
	return slice->duration ? STR("") : (struct str){0};
}

/* Slices come in order of start, so all lanes of a track add up to their union. */
static void
enter(struct nest_visitor *visitor, const struct ev_track *track, struct str nothing,
    struct nest_slice *slice, const struct nest_slice *parent)
{
	struct load *load =
	    BUF_SLOT(&((struct meter *)visitor)->loads, struct load, track->home->index);

	(void)nothing;
	if (!load || parent)
		return;
	if (!load->track || load->covered < slice->start)
		load->covered = slice->start;
	load->track = track->home;
	if (slice->end > load->covered) {
		load->busy += slice->end - load->covered;
		load->covered = slice->end;
	}
}

static int
by_busy_then_id(const void *a, const void *b)
{
	const struct load *left = a;
	const struct load *right = b;

	if (left->busy != right->busy || !left->busy)
		return (left->busy < right->busy) - (left->busy > right->busy);

	int order =
	    str_compare(text_str(left->track->process->id), text_str(right->track->process->id));
	return order ? order : str_compare(text_str(left->track->id), text_str(right->track->id));
}

static void
add_row(struct sheet *sheet, const struct load *load, ev_time span)
{
	const struct ev_track *track = load->track;

	sheet_figure(sheet, load->busy, UNIT_TIME);
	sheet_percent(sheet, load->busy, span, false);
	sheet_bar(sheet, load->busy, span);
	if (track->process->id.len || track->process->naming.name.len)
		ev_add_process_title(sheet_cell(sheet), track->process, true);
	else
		sheet_text(sheet, TEXT("-"));
	if (track->id.len || track->naming.name.len)
		ev_add_track_title(sheet_cell(sheet), track, true);
	else
		sheet_text(sheet, TEXT("-"));
	sheet_end_row(sheet);
}

static void
write_loads(struct meter *meter)
{
	struct sheet *sheet = &meter->sheet;
	const struct load *loads = BUF_ITEMS(&meter->loads, struct load);
	size_t count = BUF_COUNT(&meter->loads, struct load);

	BUF_SORT(&meter->loads, struct load, by_busy_then_id);
	while (count && !loads[count - 1].busy)
		count--;
	sheet_heading(sheet, "busy", UNIT_TIME);
	sheet_heading(sheet, "percent", UNIT_NUMBER);
	sheet_bar(sheet, 0, 0);
	sheet_text(sheet, TEXT("process\ttrack"));
	sheet_end_row(sheet);
	for (size_t i = 0; i < sheet_room(sheet, count); i++)
		add_row(sheet, &loads[i], meter->span.end - meter->span.start);
	sheet_close(sheet, count);
}

static void
end(struct nest_visitor *visitor, struct ev_tracks *tracks)
{
	struct meter *meter = (struct meter *)visitor;

	(void)tracks;
	if (!meter->loads.diag->stopped)
		write_loads(meter);
	buf_free(&meter->loads);
	free(meter);
}

struct ev_sink *
stat_busy_open(const struct stat_options *options, struct output *out)
{
	struct meter *meter = allocate(out->diag, sizeof *meter);

	if (!meter)
		return NULL;
	*meter = (struct meter){.visitor = {note, digest, enter, .end = end},
	    .sheet = sheet_new(&options->sheet, out),
	    .loads = buf_new(out->diag)};
	return nester_open(PAIR_ASYNC_TOO, options->budget, &meter->visitor, out->diag);
}
