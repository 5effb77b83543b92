#include "filter/cut/passes.h"

#include <inttypes.h>

#include "format/format.h"
#include "select/key_search.h"
#include "select/roles.h"
#include "select/selection.h"
#include "store/saved_input.h"
#include "timeline/order.h"

struct matches {
	uint64_t count;
	struct ev_window found;
};

/* Counts slices of one name, which it gets in order. */
struct finder {
	struct ev_sink sink;
	const struct cut_options *options;
	struct selection selection;
	struct key_search search;
	struct matches slices, gpu_annotations;
};

struct survey {
	struct ev_sink sink;
	struct cut *cut;
	struct finder finder;
	struct ev_sink *to_finder; /* NULL if no slice is sought */
};

bool
cut_keep_input(const struct cut *cut, struct input *in)
{
	return cut->index || input_make_seekable(in);
}

/* With an index, each pass starts the input again for the part that it needs. */
void
cut_rewind(const struct cut *cut, struct input *in)
{
	input_nowhere(in);
	if (!cut->index)
		input_seek(in, 0);
}

static bool
is_sought(struct finder *finder, const struct ev *ev)
{
	const struct selector *slice = &finder->options->slice;
	struct buf *scratch = &finder->selection.scratch;

	if (ev->kind != EV_SLICE || !selector_passes(slice, KEYS_BUT_ARGUMENTS, ev, scratch))
		return false;
	key_search_see(&finder->search, ev);
	return selector_passes(slice, SET_OF(KEY_ARGUMENT), ev, scratch);
}

static void
count_slice(struct ev_sink *sink, const struct ev *ev)
{
	struct finder *finder = (struct finder *)sink;
	struct ev_attrs attrs;

	if (!is_sought(finder, ev) || !selection_keeps_place(&finder->selection, ev))
		return;
	ev_attrs_of(ev, &attrs);

	struct matches *matches =
	    is_gpu_annotation(attrs.cat) ? &finder->gpu_annotations : &finder->slices;
	if (++matches->count != finder->options->window_number)
		return;
	matches->found = (struct ev_window){ev->time, ev->time + MAX(ev->duration, 1)};
	if (ev_open_of(&attrs) & EV_OPEN_END)
		matches->found.end = WINDOW_OF_ALL_TIME.end;
}

static void
end_finder(struct ev_sink *sink)
{
	(void)sink;
}

static void
observe(struct ev_sink *sink, const struct ev *ev)
{
	struct survey *survey = (struct survey *)sink;

	if (!ev_is_timed(ev->kind)) {
		ev_tracks_name(&survey->cut->tracks, ev);
		return;
	}
	extent_add(&survey->cut->extent, ev);
	if (survey->to_finder &&
	    (ev->kind == EV_BEGIN || ev->kind == EV_END || ev_is_async(ev->kind) ||
		is_sought(&survey->finder, ev)))
		ev_put(survey->to_finder, ev);
}

static void
report_absence(struct finder *finder, uint64_t count, struct diag *diag)
{
	const struct selector *slice = &finder->options->slice;
	struct nearest nearest = selector_nearest_key(slice);
	const struct test *first = slice->tests;

	while (first->key == KEY_ARGUMENT)
		first++;
	diag_fail(diag,
	    "there is no slice %" PRIu64 " named \"%s\"%s: the trace has %" PRIu64
	    "%s" NEAREST_FORMAT,
	    finder->options->window_number, first->spelling,
	    set_has(slice->keys, KEY_ARGUMENT) ? " with such arguments" : "", count,
	    key_search_advice_on_tests(&finder->search, slice), NEAREST_ARG(nearest));
}

static void
survey_once(struct survey *survey, struct input *in)
{
	const struct cut_options *options = survey->cut->options;

	survey->finder.slices = survey->finder.gpu_annotations = (struct matches){0};
	in->diag->dry_run = true;
	if (options->slice.count)
		survey->to_finder =
		    order_open(PAIR_ASYNC_TOO, SHARE_LARGE, &survey->finder.sink, in->diag);
	any_decode(in, options->reading, &survey->sink);
	if (survey->to_finder)
		survey->to_finder->end(survey->to_finder);
	in->diag->dry_run = false;
	cut_rewind(survey->cut, in);
}

/* Reads ever more of the frames that may have the slice, the earliest first. */
static void
survey_by_index(struct survey *survey, struct input *in)
{
	struct cut *cut = survey->cut;
	const struct matches *matches = &survey->finder.slices;
	struct index_part part = {
	    WINDOW_OF_ALL_TIME, CLASS_BIT(CLASS_SLICES) | CLASS_BIT(CLASS_SCHEDULING)};

	if (selector_needs_names(&cut->options->selector) ||
	    selector_needs_names(&cut->options->slice))
		index_read_names(cut->index, &cut->tracks);
	if (!cut->options->slice.count)
		return;
	index_select(cut->index, &cut->options->slice, &cut->tracks, &part);
	part.classes |= CLASS_BIT(CLASS_ASYNC); /* which are given tracks of their own */
	for (part.most_frames = 2; !in->diag->stopped; part.most_frames *= 8) {
		ev_time unread = index_narrow(cut->index, &part).start;

		survey_once(survey, in);
		if (unread > EV_TIME_MAX ||
		    (matches->count >= cut->options->window_number &&
			matches->found.start < unread))
			break;
	}
	frame_source_report(cut->index->frames, in->diag);
}

static bool
survey_trace(struct cut *cut, struct input *in)
{
	const struct cut_options *options = cut->options;
	struct survey survey = {.sink = {observe, NULL, cut->needs},
	    .cut = cut,
	    .finder = {.sink = {count_slice, end_finder},
		.options = options,
		.selection = selection_new(&options->slice, &cut->tracks, in->diag),
		.search = key_search_new(in->diag)}};

	if (!cut_keep_input(cut, in))
		return false;
	survey.sink.needs.ignores_slice_arguments = !set_has(options->slice.keys, KEY_ARGUMENT);
	key_search_add_tests(&survey.finder.search, &options->slice);
	if (cut->index)
		survey_by_index(&survey, in);
	else
		survey_once(&survey, in);
	if (ev_window_exists(cut->extent.events))
		cut->span = cut->extent.events;

	/* A GPU's copies of an annotation would be numbered among the host's. */
	const struct matches *matches =
	    survey.finder.slices.count ? &survey.finder.slices : &survey.finder.gpu_annotations;
	if (options->slice.count && matches->count < options->window_number)
		report_absence(&survey.finder, matches->count, in->diag);
	else if (options->slice.count)
		cut->window = matches->found;
	selection_free(&survey.finder.selection);
	key_search_free(&survey.finder.search);
	return !in->diag->stopped;
}

static bool
needs_survey(const struct cut_options *options)
{
	return options->begin.kind == CUT_FROM_START || options->end.kind == CUT_FROM_START ||
	    options->slice.count || (options->to_zero && options->begin.kind == CUT_UNBOUNDED) ||
	    selector_needs_names(&options->selector);
}

static ev_time
resolve(const struct cut *cut, struct cut_edge edge, ev_time otherwise)
{
	if (edge.kind == CUT_UNBOUNDED)
		return otherwise;
	return edge.time + (edge.kind == CUT_FROM_START ? cut->span.start : 0);
}

bool
cut_prepare(struct cut *cut, struct input *in, const struct cut_options *options, bool always)
{
	*cut = (struct cut){.options = options,
	    .tracks = ev_tracks_new(in->diag),
	    .extent = extent_new(&cut->tracks, in->diag),
	    .window = WINDOW_OF_ALL_TIME,
	    .thinning.shortest = options->shortest,
	    .notes = slice_notes_new(in->diag),
	    .flows = spool_new(in->diag),
	    .bindings = spool_new(in->diag)};
	if ((cut->index = index_open(in)))
		index_give_extent(cut->index, &cut->extent);
	selector_need(&options->selector, &cut->needs);
	selector_need(&options->slice, &cut->needs);
	if ((always || needs_survey(options)) && !survey_trace(cut, in))
		return false;
	cut->window.start = resolve(cut, options->begin, cut->window.start);
	cut->window.end = resolve(cut, options->end, cut->window.end);
	if (cut->window.start >= cut->window.end) {
		diag_fail(in->diag, "the window ends before it begins");
		return false;
	}
	if (options->to_zero)
		cut->zero = cut->window.start < EV_TIME_MIN ? cut->span.start : cut->window.start;
	cut->span = window_within(cut->span, cut->window);
	return (!options->most_bytes && !options->most_events) || cut_fit(cut, in);
}

void
cut_free(struct cut *cut)
{
	index_close(cut->index);
	extent_free(&cut->extent);
	slice_notes_free(&cut->notes);
	spool_free(&cut->flows);
	spool_free(&cut->bindings);
	ev_tracks_free(&cut->tracks);
}
