#include "filter/cut/plan.h"

#include <inttypes.h>

#include "ev/args.h"
#include "format/format.h"
#include "order/order.h"

/* Counts slices of one name, which it gets in order. */
struct finder {
	struct ev_sink sink;
	const struct cut_options *options;
	struct buf scratch;
	uint64_t count;
	struct window found;
};

struct survey {
	struct ev_sink sink;
	struct plan *plan;
	struct finder finder;
	struct ev_sink *to_finder; /* NULL if no slice is sought */
};

bool
dry_run_start(struct input *in)
{
	if (!input_make_seekable(in))
		return false;
	in->diag->dry_run = true;
	return true;
}

void
dry_run_end(struct input *in)
{
	in->diag->dry_run = false;
	input_nowhere(in);
	input_seek(in, 0);
}

static bool
is_sought(struct finder *finder, const struct ev *ev)
{
	return ev->kind == EV_SLICE &&
	    pattern_matches(finder->options->window_name, ev->name, &finder->scratch);
}

static void
count_slice(struct ev_sink *sink, const struct ev *ev)
{
	struct finder *finder = (struct finder *)sink;
	struct ev_attrs attrs;

	if (!is_sought(finder, ev) || ++finder->count != finder->options->window_number)
		return;
	ev_attrs_of(ev, &attrs);
	finder->found = (struct window){ev->time, ev->time + MAX(ev->duration, 1)};
	if (ev_open_of(&attrs) & EV_OPEN_END)
		finder->found.end = WINDOW_OF_ALL_TIME.end;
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
	struct window *span = &survey->plan->span;

	if (!ev_is_timed(ev->kind)) {
		ev_tracks_name(&survey->plan->tracks, ev);
		return;
	}
	span->begin = MIN(span->begin, ev->time);
	span->end = MAX(span->end, ev_end_time(ev));
	if (survey->to_finder &&
	    (ev->kind == EV_BEGIN || ev->kind == EV_END || ev_is_async(ev->kind) ||
		is_sought(&survey->finder, ev)))
		ev_put(survey->to_finder, ev);
}

static bool
survey_trace(struct plan *plan, struct input *in)
{
	const struct cut_options *options = plan->options;
	struct survey survey = {.sink.put = observe,
	    .plan = plan,
	    .finder = {.sink = {count_slice, end_finder},
		.options = options,
		.scratch = buf_new(in->diag)}};

	if (!dry_run_start(in))
		return false;
	if (options->window_name)
		survey.to_finder =
		    order_open(PAIR_ASYNC_TOO, options->budget, &survey.finder.sink, in->diag);
	plan->span = (struct window){EV_TIME_MAX, EV_TIME_MIN};
	any_decode(in, NULL, &survey.sink);
	if (survey.to_finder)
		survey.to_finder->end(survey.to_finder);
	dry_run_end(in);
	if (plan->span.begin > plan->span.end)
		plan->span = (struct window){0};
	if (options->window_name && survey.finder.count < options->window_number)
		diag_fail(in->diag,
		    "there is no slice %" PRIu64 " named \"%s\": the trace has %" PRIu64,
		    options->window_number, options->window_name, survey.finder.count);
	else if (options->window_name)
		plan->window = survey.finder.found;
	return !in->diag->stopped;
}

static bool
needs_survey(const struct cut_options *options)
{
	return options->begin.kind == CUT_FROM_START || options->end.kind == CUT_FROM_START ||
	    options->window_name || (options->to_zero && options->begin.kind == CUT_UNBOUNDED) ||
	    options->selectors.used[SELECT_PROCESS] || options->selectors.used[SELECT_TRACK];
}

static ev_time
resolve(const struct plan *plan, struct cut_edge edge, ev_time otherwise)
{
	if (edge.kind == CUT_UNBOUNDED)
		return otherwise;
	return edge.time + (edge.kind == CUT_FROM_START ? plan->span.begin : 0);
}

bool
plan_make(struct plan *plan, struct input *in, const struct cut_options *options, bool always)
{
	*plan = (struct plan){.options = options,
	    .tracks = ev_tracks_new(in->diag),
	    .window = WINDOW_OF_ALL_TIME,
	    .shortest = options->shortest};
	if ((always || needs_survey(options)) && !survey_trace(plan, in))
		return false;
	plan->window.begin = resolve(plan, options->begin, plan->window.begin);
	plan->window.end = resolve(plan, options->end, plan->window.end);
	if (plan->window.begin >= plan->window.end) {
		diag_fail(in->diag, "the window ends before it begins");
		return false;
	}
	if (options->to_zero)
		plan->zero =
		    plan->window.begin < EV_TIME_MIN ? plan->span.begin : plan->window.begin;
	plan->span.begin = MAX(plan->span.begin, plan->window.begin);
	plan->span.end = MAX(plan->span.begin, MIN(plan->span.end, plan->window.end));
	return (!options->most_bytes && !options->most_events) || plan_fit(plan, in);
}

void
plan_free(struct plan *plan)
{
	ev_tracks_free(&plan->tracks);
}
