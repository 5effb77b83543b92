/*
 * Each line is written as soon as it is known, so that no number of facts takes memory. But on a
 * screen the totals come first, and then as many counts and facts as fit.
 */
#include <stdlib.h>

#include "ev/tracks.h"
#include "ev/writer.h"
#include "report/stat/census.h"
#include "report/stat/stat.h"
#include "report/table/display.h"

#define LABEL_WIDTH 14

static const struct {
	const char *label, *kinds;
} classes[] = {
    {"slices", "XB"}, {"async_slices", "b"}, {"instants", "In"}, {"counters", "C"}, {"flows", "s"}};

struct overview {
	struct ev_sink sink;
	struct output *out;
	struct sheet_options form;
	bool aligned;
	struct stream_census census;
	struct ev_tracks tracks;
	uint64_t events, facts;
	struct buf *to; /* the output's, or one of the next two */
	struct buf first_facts, screen;
};

/* Returns where the value goes. */
static struct buf *
start_line(struct overview *overview, const char *label, const char *unit)
{
	struct buf *to = overview->to;
	size_t start = to->len;

	text_add_bytes(to, str_from(label));
	if (overview->aligned) {
		for (size_t width = MIN(to->len - start, (size_t)LABEL_WIDTH - 2);
		     width < LABEL_WIDTH; width++)
			buf_add_byte(to, ' ');
	} else {
		buf_add(to, str_from(unit));
		buf_add_byte(to, '\t');
	}
	return to;
}

static void
write_count(struct overview *overview, const char *label, uint64_t count)
{
	text_add_uint(start_line(overview, label, NULL), count);
	buf_add_byte(overview->to, '\n');
}

static void
write_time(struct overview *overview, const char *label, ev_time time)
{
	struct buf *line = start_line(overview, label, "_ns");
	char *to = buf_room(line, NUMBER_SIZE);

	if (to)
		buf_commit(line, (overview->aligned ? put_duration : put_nanoseconds)(to, time));
	buf_add_byte(line, '\n');
}

static void
write_fact(struct overview *overview, const struct ev *ev)
{
	struct buf *line = start_line(overview, "fact", NULL);
	size_t start = line->len;

	text_add(line, ev->process.len ? ev->process : TEXT("-"));
	buf_add_byte(line, '\t');
	text_add(line, ev->name);
	text_add(line, ev->fields);
	for (size_t i = start; overview->aligned && i < line->len; i++) {
		if (line->data[i] == '\t')
			line->data[i] = ' ';
	}
	buf_add_byte(line, '\n');
	output_tick(overview->out);
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct overview *overview = (struct overview *)sink;

	if (ev->kind == EV_FACT &&
	    (!overview->form.height || overview->facts++ < overview->form.height))
		write_fact(overview, ev);
	if (!ev_is_timed(ev->kind) || !ev_tracks_find(&overview->tracks, ev, 0))
		return;
	census_add(&overview->census, ev);
	overview->events++;
}

static void
write_totals(struct overview *overview)
{
	const struct diag *diag = overview->out->diag;
	struct ev_window span = overview->census.span;

	if (ev_window_exists(span)) {
		write_time(overview, "start", span.start);
		write_time(overview, "end", span.end);
		write_time(overview, "span", span.end - span.start);
	}
	write_count(overview, "processes", table_count(&overview->tracks.processes));
	write_count(overview, "tracks", table_count(&overview->tracks.tracks));
	write_count(overview, "events", overview->events);
	for (size_t i = 0; i < COUNT_OF(classes); i++)
		write_count(
		    overview, classes[i].label, census_count(&overview->census, classes[i].kinds));
	buf_printf(
	    start_line(overview, "status", NULL), "%.*s\n", STR_ARG(ev_status_word(diag->status)));
	write_count(overview, "loss_marks", overview->census.loss_marks);
	for (size_t i = 0; i < diag->tally_count; i++)
		write_count(overview, diag->tallies[i].name, tally_total(&diag->tallies[i]));
}

static void
write_screen(struct overview *overview)
{
	struct sheet sheet = sheet_new(&overview->form, overview->out);
	size_t room = sheet_room(&sheet, SIZE_MAX) + 1;
	uint64_t hidden = overview->facts - MIN(overview->facts, overview->form.height);

	overview->to = &overview->screen;
	write_totals(overview);
	buf_add(&overview->screen, buf_str(&overview->first_facts));
	for (struct str rest = buf_str(&overview->screen); rest.len;) {
		struct text line = text_take_line(&rest);

		hidden += !room;
		if (!room)
			continue;
		room--;
		display_add_start(&overview->out->buf, line,
		    overview->form.width ? overview->form.width : SIZE_MAX);
		buf_add_byte(&overview->out->buf, '\n');
	}
	sheet_close_with(&sheet, (size_t)hidden);
}

static void
end(struct ev_sink *sink)
{
	struct overview *overview = (struct overview *)sink;

	if (!overview->out->diag->stopped)
		(overview->form.height ? write_screen : write_totals)(overview);
	BUFS_FREE(&overview->first_facts, &overview->screen);
	ev_tracks_free(&overview->tracks);
	free(overview);
}

struct ev_sink *
stat_overview_open(const struct stat_options *options, struct output *out)
{
	struct overview *overview = allocate(out->diag, sizeof *overview);

	if (!overview)
		return NULL;
	*overview = (struct overview){.sink = {put, end},
	    .out = out,
	    .form = options->sheet,
	    .census.span = EV_NO_WINDOW,
	    .first_facts = buf_new(out->diag),
	    .screen = buf_new(out->diag),
	    .aligned = options->sheet.form == SHEET_ALIGNED,
	    .tracks = ev_tracks_new(out->diag)};
	overview->to = options->sheet.height ? &overview->first_facts : &out->buf;
	return &overview->sink;
}
