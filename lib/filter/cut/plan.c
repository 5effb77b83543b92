#include "filter/cut/plan.h"

#include <inttypes.h>

#include "format/format.h"
#include "select/pattern.h"
#include "select/roles.h"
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
	struct plan *plan;
	struct finder finder;
	struct ev_sink *to_finder; /* NULL if no slice is sought */
};

void
plan_rewind(struct input *in)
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
		ev_tracks_name(&survey->plan->tracks, ev);
		return;
	}
	extent_add(&survey->plan->extent, ev);
	if (survey->to_finder &&
	    (ev->kind == EV_BEGIN || ev->kind == EV_END || ev_is_async(ev->kind) ||
		is_sought(&survey->finder, ev)))
		ev_put(survey->to_finder, ev);
}

static bool
survey_trace(struct plan *plan, struct input *in)
{
	const struct cut_options *options = plan->options;
	struct survey survey = {.sink = {observe, NULL, plan->needs},
	    .plan = plan,
	    .finder = {.sink = {count_slice, end_finder},
		.options = options,
		.scratch = buf_new(in->diag)}};

	if (!input_make_seekable(in))
		return false;
	in->diag->dry_run = true;
	if (options->window_name)
		survey.to_finder =
		    order_open(PAIR_ASYNC_TOO, options->budget, &survey.finder.sink, in->diag);
	any_decode(in, plan->options->reading, &survey.sink);
	if (survey.to_finder)
		survey.to_finder->end(survey.to_finder);
	in->diag->dry_run = false;
	plan_rewind(in);
	if (ev_window_exists(plan->extent.events))
		plan->span = plan->extent.events;

	/* A GPU's copies of an annotation would be numbered among the host's. */
	const struct matches *matches =
	    survey.finder.slices.count ? &survey.finder.slices : &survey.finder.gpu_annotations;
	if (options->window_name && matches->count < options->window_number)
		diag_fail(in->diag,
		    "there is no slice %" PRIu64 " named \"%s\"%s: the trace has %" PRIu64,
		    options->window_number, options->window_name,
		    options->window_conditions.count ? " with such arguments" : "", matches->count);
	else if (options->window_name)
		plan->window = matches->found;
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
resolve(const struct plan *plan, struct cut_edge edge, ev_time otherwise)
{
	if (edge.kind == CUT_UNBOUNDED)
		return otherwise;
	return edge.time + (edge.kind == CUT_FROM_START ? plan->span.start : 0);
}

bool
plan_make(struct plan *plan, struct input *in, const struct cut_options *options, bool always)
{
	*plan = (struct plan){.options = options,
	    .tracks = ev_tracks_new(in->diag),
	    .extent = extent_new(&plan->tracks, in->diag),
	    .window = WINDOW_OF_ALL_TIME,
	    .thinning.shortest = options->shortest};
	plan->needs.flows = options->selectors.kept_types >> SELECT_FLOWS & 1;
	conditions_need(&options->selectors.conditions, &plan->needs);
	conditions_need(&options->window_conditions, &plan->needs);
	if ((always || needs_survey(options)) && !survey_trace(plan, in))
		return false;
	plan->window.start = resolve(plan, options->begin, plan->window.start);
	plan->window.end = resolve(plan, options->end, plan->window.end);
	if (plan->window.start >= plan->window.end) {
		diag_fail(in->diag, "the window ends before it begins");
		return false;
	}
	if (options->to_zero)
		plan->zero =
		    plan->window.start < EV_TIME_MIN ? plan->span.start : plan->window.start;
	plan->span = window_within(plan->span, plan->window);
	return (!options->most_bytes && !options->most_events) || plan_fit(plan, in);
}

void
plan_free(struct plan *plan)
{
	extent_free(&plan->extent);
	ev_tracks_free(&plan->tracks);
}
