#include "filter/cut/passes.h"

#include <inttypes.h>

#include "format/format.h"
#include "select/pattern.h"
#include "select/roles.h"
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
	struct buf scratch;
	struct matches slices, gpu_annotations;
};

struct survey {
	struct ev_sink sink;
	struct cut *cut;
	struct finder finder;
	struct ev_sink *to_finder; /* NULL if no slice is sought */
};

void
cut_rewind(struct input *in)
{
	input_nowhere(in);
	input_seek(in, 0);
}

static bool
is_sought(struct finder *finder, const struct ev *ev)
{
	const struct cut_options *options = finder->options;

	return ev->kind == EV_SLICE &&
	    text_matches(ev->name, options->window_name, &finder->scratch) &&
	    conditions_hold(&options->window_conditions, ev->fields, &finder->scratch);
}

static void
count_slice(struct ev_sink *sink, const struct ev *ev)
{
	struct finder *finder = (struct finder *)sink;
	struct ev_attrs attrs;

	if (!is_sought(finder, ev))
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
	buf_free(&((struct finder *)sink)->scratch);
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

static bool
survey_trace(struct cut *cut, struct input *in)
{
	const struct cut_options *options = cut->options;
	struct survey survey = {.sink = {observe, NULL, cut->needs},
	    .cut = cut,
	    .finder = {.sink = {count_slice, end_finder},
		.options = options,
		.scratch = buf_new(in->diag)}};

	if (!input_make_seekable(in))
		return false;
	in->diag->dry_run = true;
	if (options->window_name)
		survey.to_finder = order_open(PAIR_ASYNC_TOO, &survey.finder.sink, in->diag);
	any_decode(in, cut->options->reading, &survey.sink);
	if (survey.to_finder)
		survey.to_finder->end(survey.to_finder);
	in->diag->dry_run = false;
	cut_rewind(in);
	if (ev_window_exists(cut->extent.events))
		cut->span = cut->extent.events;

	/* A GPU's copies of an annotation would be numbered among the host's. */
	const struct matches *matches =
	    survey.finder.slices.count ? &survey.finder.slices : &survey.finder.gpu_annotations;
	if (options->window_name && matches->count < options->window_number)
		diag_fail(in->diag,
		    "there is no slice %" PRIu64 " named \"%s\"%s: the trace has %" PRIu64,
		    options->window_number, options->window_name,
		    options->window_conditions.count ? " with such arguments" : "", matches->count);
	else if (options->window_name)
		cut->window = matches->found;
	return !in->diag->stopped;
}

static bool
needs_survey(const struct cut_options *options)
{
	return options->begin.kind == CUT_FROM_START || options->end.kind == CUT_FROM_START ||
	    options->window_name || (options->to_zero && options->begin.kind == CUT_UNBOUNDED) ||
	    selects_by_place(&options->selectors);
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
	    .thinning.shortest = options->shortest};
	cut->needs.flows = options->selectors.kept_types >> SELECT_FLOWS & 1;
	conditions_need(&options->selectors.conditions, &cut->needs);
	conditions_need(&options->window_conditions, &cut->needs);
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
	extent_free(&cut->extent);
	ev_tracks_free(&cut->tracks);
}
