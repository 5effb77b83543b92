/* Each line is written as soon as it is known, so that no number of facts takes memory. */
#include <stdlib.h>

#include "ev/args.h"
#include "ev/tracks.h"
#include "ev/window.h"
#include "ev/writer.h"
#include "report/stat/stat.h"

#define LABEL_WIDTH 14

static const struct {
	const char *label, *kinds;
} classes[] = {
    {"slices", "XB"}, {"async_slices", "b"}, {"instants", "In"}, {"counters", "C"}, {"flows", "s"}};

struct overview {
	struct ev_sink sink;
	struct output *out;
	bool aligned;
	struct ev_window span;
	struct ev_tracks tracks;
	uint64_t events, loss_marks;
	uint64_t by_kind['z' + 1];
};

/* Returns where the value goes. */
static struct buf *
start_line(struct overview *overview, const char *label, const char *unit)
{
	struct buf *to = &overview->out->buf;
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
	buf_add_byte(&overview->out->buf, '\n');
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

	if (ev->kind == EV_FACT)
		write_fact(overview, ev);
	if (!ev_is_timed(ev->kind) || !ev_tracks_find(&overview->tracks, ev, 0))
		return;
	ev_window_include(&overview->span, ev);
	overview->events++;
	overview->by_kind[ev->kind]++;
	overview->loss_marks += ev->kind == EV_INSTANT &&
	    text_equal(ev->name, TEXT(EV_LOSS_NAME)) &&
	    text_equal(ev_find_attr(ev->fields, TEXT("@cat")), TEXT(EV_LOSS_CATEGORY));
}

static void
write_totals(struct overview *overview)
{
	const struct diag *diag = overview->out->diag;

	if (ev_window_exists(overview->span)) {
		write_time(overview, "start", overview->span.start);
		write_time(overview, "end", overview->span.end);
		write_time(overview, "span", overview->span.end - overview->span.start);
	}
	write_count(overview, "processes", table_count(&overview->tracks.processes));
	write_count(overview, "tracks", table_count(&overview->tracks.tracks));
	write_count(overview, "events", overview->events);
	for (size_t i = 0; i < COUNT_OF(classes); i++) {
		uint64_t count = 0;

		for (const char *kind = classes[i].kinds; *kind; kind++)
			count += overview->by_kind[(size_t)*kind];
		write_count(overview, classes[i].label, count);
	}
	buf_printf(
	    start_line(overview, "status", NULL), "%.*s\n", STR_ARG(ev_status_word(diag->status)));
	write_count(overview, "loss_marks", overview->loss_marks);
	for (size_t i = 0; i < diag->tally_count; i++)
		write_count(overview, diag->tallies[i].name, tally_total(&diag->tallies[i]));
}

static void
end(struct ev_sink *sink)
{
	struct overview *overview = (struct overview *)sink;

	if (!overview->out->diag->stopped)
		write_totals(overview);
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
	    .span = EV_NO_WINDOW,
	    .aligned = options->sheet.form == SHEET_ALIGNED,
	    .tracks = ev_tracks_new(out->diag)};
	return &overview->sink;
}
