/* The time during which any slice of a track, or of a group, is under way. */
#include <stdlib.h>

#include "ev/window.h"
#include "report/stat/advice.h"
#include "report/stat/ranking.h"
#include "select/choice.h"
#include "stacks/stack_filter.h"
#include "timeline/busy_time.h"
#include "timeline/nester.h"

struct excerpt {
	uint32_t key; /* in `untitled` if it is rough, else in `keys` */
	uint32_t kind;
};

struct meter {
	struct nest_visitor visitor;
	const struct stat_options *options;
	struct output *out;
	struct ev_window span;

	struct slice_classifier classifier;
	struct choice choice;
	struct keys by; /* the options', which are settled once all events are in */
	keys_found keys_found[KINDS];
	struct key_search search;

	bool is_rough; /* so a key must be finished */
	struct ev_tracks names;
	struct interner untitled, keys;
	struct buf key_numbers; /* uint32_t by untitled key: 1 plus its number in `keys`, or 0 */
	struct buf loads; /* by key, or with no keys by track */

	struct buf key;
	struct excerpt excerpt;
	char slack[SCAN_SLACK];
};

static void
note(struct nest_visitor *visitor, const struct ev *ev)
{
	struct meter *meter = (struct meter *)visitor;
	struct ev_window window;

	ev_window_include(&meter->span, ev);
	if (ev_window_of(ev, &window))
		meter->span = ev_window_hull(meter->span, window);
	slice_classifier_name(&meter->classifier, ev);
	if (!ev_is_timed(ev->kind) && meter->is_rough)
		ev_tracks_name(&meter->names, ev);
}

static struct str
excerpt(struct nest_visitor *visitor, const struct ev *slice)
{
	struct meter *meter = (struct meter *)visitor;
	const struct keys *keys = &meter->options->keys;
	enum kind kind = slice_classify(&meter->classifier, slice, slice_category(slice));

	ev_window_include(&meter->span, slice);
	key_search_see(&meter->search, slice);
	if (!slice->duration || !choice_takes_slice(&meter->choice, kind))
		return (struct str){0};
	meter->excerpt.kind = kind;
	if (keys->count)
		meter->excerpt.key = interner_add(meter->is_rough ? &meter->untitled : &meter->keys,
		    text_str(keys_of_event(
			keys, slice, kind, NULL, &meter->key, &meter->keys_found[kind])));
	return meter->excerpt.key == INTERNER_NONE ? (struct str){0} : STR_OF(meter->excerpt);
}

/* Tracks of one name share a row, so their slices must share a load. NULL without memory. */
static struct busy_time *
load_of_key(struct meter *meter, uint32_t untitled)
{
	uint32_t *number = BUF_SLOT(&meter->key_numbers, uint32_t, untitled);

	if (number && !*number) {
		keys_settle(&meter->by, meter->keys_found[meter->choice.slice_kind]);

		struct text key =
		    keys_finish(&meter->by, text_trusted(interner_at(&meter->untitled, untitled)),
			&meter->names, &meter->key);

		*number = interner_add(&meter->keys, text_str(key)) + 1;
	}
	return number && *number ? BUF_SLOT(&meter->loads, struct busy_time, *number - 1) : NULL;
}

static void
enter(struct nest_visitor *visitor, const struct ev_track *track, struct str bytes,
    struct nest_slice *slice, const struct nest_slice *parent)
{
	struct meter *meter = (struct meter *)visitor;
	struct excerpt excerpt;

	(void)parent;
	memcpy(&excerpt, bytes.ptr, sizeof excerpt);
	if (excerpt.kind != meter->choice.slice_kind)
		return;

	size_t index = meter->options->keys.count ? excerpt.key : track->home->index;
	struct busy_time *load = meter->is_rough ? load_of_key(meter, excerpt.key)
						 : BUF_SLOT(&meter->loads, struct busy_time, index);
	if (!load)
		return;
	if (!load->total)
		load->end = slice->start;
	busy_time_add(load, slice->start, slice->end);
}

/* Gives each track its ids as a key, which settle the order of rows with the same time. */
static void
add_track_keys(struct meter *meter, const struct ev_tracks *tracks)
{
	for (size_t i = 0; i < BUF_COUNT(&meter->loads, struct busy_time); i++) {
		const struct ev_track *track = table_at(&tracks->tracks, i);

		text_keep(&meter->key, track->process->id);
		buf_add_byte(&meter->key, '\t');
		text_add(&meter->key, track->id);
		buf_add_byte(&meter->key, '\t');
		text_add_uint(&meter->key, track->lane);
		if (interner_add(&meter->keys, buf_str(&meter->key)) == INTERNER_NONE)
			return;
	}
}

static void
add_track_cells(struct sheet *sheet, const struct ev_track *track)
{
	if (track->process->id.len || track->process->naming.name.len)
		ev_add_process_title(sheet_cell(sheet), track->process, true);
	else
		sheet_text(sheet, TEXT("-"));
	if (track->id.len || track->naming.name.len)
		ev_add_track_title(sheet_cell(sheet), track, true);
	else
		sheet_text(sheet, TEXT("-"));
}

static void
write_loads(struct meter *meter, const struct ev_tracks *tracks)
{
	const struct stat_options *options = meter->options;
	const struct busy_time *loads = BUF_ITEMS(&meter->loads, struct busy_time);
	struct ranking ranking = ranking_new(options, meter->out->diag);
	struct sheet sheet = sheet_new(&options->sheet, meter->out);
	ev_time span = meter->span.end - meter->span.start;

	for (uint32_t i = 0; i < BUF_COUNT(&meter->loads, struct busy_time); i++) {
		if (loads[i].total)
			ranking_add(&ranking, i, text_trusted(interner_at(&meter->keys, i)),
			    loads[i].total, true);
	}
	sheet_heading(&sheet, "busy", UNIT_TIME);
	sheet_heading(&sheet, "percent", UNIT_NUMBER);
	sheet_bar(&sheet, 0, 0);
	if (options->keys.count)
		stat_add_key_headings(&options->keys, &sheet);
	else
		sheet_text(&sheet, TEXT("process\ttrack"));
	sheet_end_row(&sheet);
	ranking_keep(&ranking, sheet_room(&sheet, ranking.count));
	for (uint32_t i; ranking_next(&ranking, &i);) {
		sheet_figure(&sheet, loads[i].total, UNIT_TIME);
		sheet_percent(&sheet, loads[i].total, span, false);
		sheet_bar(&sheet, loads[i].total, span);
		if (options->keys.count)
			sheet_text(&sheet, text_trusted(interner_at(&meter->keys, i)));
		else
			add_track_cells(&sheet, table_at(&tracks->tracks, i));
		sheet_end_row(&sheet);
	}
	sheet_close(&sheet, ranking.count);
	output_flush(meter->out);
	ranking_free(&ranking);
}

static void
advise(struct meter *meter)
{
	enum kind chosen = meter->choice.slice_kind;
	const char *name = chosen == KIND_SLICES ? "slices" : kind_noun(chosen, false);
	struct diag *diag = meter->out->diag;

	diag_report(diag);
	if (!ev_window_exists(meter->span)) {
		diag_say(diag, ADVICE_OF_NOTHING);
		return;
	}
	if (!meter->choice.latest[chosen]) {
		diag_say(diag, "there are no %s, so nothing was busy; -i says what there is", name);
		return;
	}
	keys_warn_of_missing(&meter->by, meter->keys_found[chosen], name, &meter->search);
	meter->key.len = 0;
	for (enum kind kind = chosen + 1; kind < KIND_PROFILER; kind++) {
		if (meter->choice.latest[kind] && kind != KIND_DRAWN)
			buf_printf(
			    &meter->key, "%s-e %s", meter->key.len ? " or " : "", kind_word(kind));
	}
	if (!meter->options->subject && meter->key.len)
		diag_say(diag, "measured the %s; %.*s measures what was left out", name,
		    STR_ARG(buf_str(&meter->key)));
}

static void
end(struct nest_visitor *visitor, struct ev_tracks *tracks)
{
	struct meter *meter = (struct meter *)visitor;

	if (!meter->options->keys.count)
		add_track_keys(meter, tracks);
	if (!meter->out->diag->stopped) {
		/* On a screen, the table gets the room that the messages leave. */
		if (meter->options->sheet.height)
			advise(meter);
		write_loads(meter, tracks);
		if (!meter->options->sheet.height)
			advise(meter);
	}
	slice_classifier_free(&meter->classifier);
	choice_free(&meter->choice);
	key_search_free(&meter->search);
	ev_tracks_free(&meter->names);
	interner_free(&meter->untitled);
	interner_free(&meter->keys);
	BUFS_FREE(&meter->key_numbers, &meter->loads, &meter->key);
	free(meter);
}

struct ev_sink *
stat_busy_open(const struct stat_options *options, struct output *out)
{
	struct diag *diag = out->diag;
	struct meter *meter = allocate(diag, sizeof *meter);

	if (!meter)
		return NULL;
	*meter = (struct meter){.visitor = {note, excerpt, enter, .end = end},
	    .options = options,
	    .out = out,
	    .span = EV_NO_WINDOW,
	    .classifier = slice_classifier_new(diag),
	    .choice = choice_new(options->subject, EVERY_KIND, sizeof(struct candidate), diag),
	    .by = options->keys,
	    .search = key_search_new(diag),
	    .is_rough = keys_are_rough(&options->keys),
	    .names = ev_tracks_new(diag),
	    .untitled = interner_new(diag),
	    .keys = interner_new(diag),
	    .key_numbers = buf_new(diag),
	    .loads = buf_new(diag),
	    .key = buf_new(diag)};

	struct ev_sink *sink = nester_open(PAIR_ASYNC_TOO, &meter->visitor, diag);
	if (!sink)
		return NULL;
	keys_need(&options->keys, &sink->needs, &meter->search);
	sink->needs.hot_lines = false; /* which have no times */
	return stack_filter_open(options->frames, sink, diag);
}
