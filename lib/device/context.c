#include "device/context.h"

#include "device/traces.h"
#include "ev/args.h"

/* In an interval's kind, beside its rule. */
enum { NEEDS_STEPS_TRACK = MOST_CONTEXT_RULES };

bool
contexts_open(struct contexts *contexts, const struct context_rule *rules, size_t rule_count,
    const struct ev_tracks *tracks, struct diag *diag)
{
	*contexts = (struct contexts){.layout = layout_new(tracks, diag),
	    .rules = rules,
	    .rule_count = rule_count,
	    .scratch = buf_new(diag)};
	for (size_t rule = 0; rule < rule_count; rule++)
		contexts->rules_of_kind[rules[rule].kind] |= 1U << rule;
	return launches_open(&contexts->launches, &contexts->layout, diag) &&
	    intervals_open(&contexts->slices, SHARE_MEDIUM, diag);
}

void
contexts_free(struct contexts *contexts)
{
	launches_free(&contexts->launches);
	layout_free(&contexts->layout);
	intervals_free(&contexts->slices);
	buf_free(&contexts->scratch);
}

/* PyTorch repeats the host's annotations on the device. They would be numbered twice. */
static bool
is_selected(struct contexts *contexts, const struct selector *selector, const struct ev *slice,
    const struct slice_facts *facts)
{
	return selector_passes(selector, KEYS_BUT_ARGUMENTS, slice, &contexts->scratch) &&
	    (facts->role != ROLE_DEVICE_MARKER || set_has(selector->keys, KEY_CATEGORY) ||
		set_has(selector->kept_kinds, KIND_GPU_ANNOTATIONS) ||
		!is_gpu_annotation(ev_find_attr(slice->fields, TEXT("@cat"))));
}

unsigned
contexts_fitting(struct contexts *contexts, const struct ev *slice, const struct slice_facts *facts)
{
	const unsigned *of_kind = contexts->rules_of_kind;
	unsigned rules = facts->step == NO_STEP ? 0 : of_kind[CONTEXT_STEP];

	if (facts->step != STEP && facts->role == ROLE_ANNOTATION)
		rules |= of_kind[CONTEXT_ANNOTATION];
	for (unsigned rest = of_kind[CONTEXT_PATTERN]; rest; rest &= rest - 1) {
		int rule = __builtin_ctz(rest);

		if (is_selected(contexts, &contexts->rules[rule].selector, slice, facts))
			rules |= 1U << rule;
	}
	return rules;
}

void
contexts_add(struct contexts *contexts, size_t rule, const struct site *site,
    const struct slice_facts *facts, struct str data, uint64_t serial)
{
	bool is_step = contexts->rules[rule].kind == CONTEXT_STEP;
	struct interval slice = {site->start, site->end, is_step ? facts->step_number : NO_NUMBER,
	    (uint32_t)rule, (uint32_t)site->track->home->index, {0, 0}};

	if (is_step && facts->step == STEP_IF_ON_STEPS_TRACK)
		slice.kind += NEEDS_STEPS_TRACK;
	intervals_add(&contexts->slices, &slice, data, serial);
}

static bool
is_on_wanted_track(struct contexts *contexts, uint32_t kind, const struct ev_track *track)
{
	if (kind >= NEEDS_STEPS_TRACK)
		return layout_on_device(&contexts->layout, track) &&
		    (text_equal(track->id, TEXT("Steps")) ||
			text_equal(track->naming.name, TEXT("Steps")));

	const struct selector *selector = &contexts->rules[kind].selector;
	struct ev_process process = *track->process;
	struct ev_track as_given = *track;

	process.id = without_trace_suffix(process.id);
	as_given.process = &process;
	return selector_passes_place(selector, PLACE_KEYS, &as_given, &contexts->scratch) &&
	    selector_keeps_slices_of(selector, track);
}

static inline size_t
group_of(
    const struct contexts *contexts, size_t rule, enum reach reach, const struct ev_track *track)
{
	size_t place = track->home->index;

	if (reach == REACH_PROCESS)
		place = track->process->index;
	else if (reach == REACH_INPUT)
		place = layout_of(&contexts->layout, track->process)->input;
	return (place * REACHES + reach) * contexts->rule_count + rule;
}

/* `ends` holds the end of each rule's latest slice on each track, counted from before all time. */
static void
note_overlap(struct contexts *contexts, size_t rule, const struct interval *slice, struct buf *ends)
{
	ev_time *end = BUF_SLOT(ends, ev_time, slice->track * contexts->rule_count + rule);

	if (!end)
		return;
	if (slice->start - EV_TIME_MIN < *end && *end < slice->end - EV_TIME_MIN)
		contexts->overlapping |= 1U << rule;
	*end = slice->end - EV_TIME_MIN;
}

void
contexts_finish(struct contexts *contexts)
{
	struct buf counts = buf_new(contexts->scratch.diag);
	struct buf ends = buf_new(contexts->scratch.diag);

	launches_start_join(&contexts->launches);
	for (struct interval slice; intervals_take(&contexts->slices, &slice);) {
		const struct ev_track *track =
		    table_at(&contexts->layout.tracks->tracks, slice.track);
		const struct process_layout *process = layout_of(&contexts->layout, track->process);
		size_t rule = slice.kind % NEEDS_STEPS_TRACK;
		enum reach most = contexts->rules[rule].reach;
		uint64_t *count =
		    BUF_SLOT(&counts, uint64_t, process->input * contexts->rule_count + rule);

		if (!count || !is_on_wanted_track(contexts, slice.kind, track))
			continue;
		contexts->matches[rule]++;
		note_overlap(contexts, rule, &slice, &ends);
		++*count;
		if (slice.number == NO_NUMBER)
			slice.number = *count;

		/* Each device has its own times for a step, which say nothing of the others. */
		if (layout_on_device(&contexts->layout, track) &&
		    contexts->rules[rule].kind == CONTEXT_STEP)
			most = REACH_PROCESS;
		for (enum reach reach = REACH_TRACK; reach <= most; reach++)
			intervals_file(
			    &contexts->slices, group_of(contexts, rule, reach, track), &slice);
	}
	BUFS_FREE(&counts, &ends);
}

void
contexts_report_unmatched(const struct contexts *contexts, size_t rule, enum status status)
{
	struct diag *diag = contexts->scratch.diag;
	struct nearest nearest = selector_nearest_key(&contexts->rules[rule].selector);
	struct buf wanted = buf_new(diag);

	if (contexts->rules[rule].kind == CONTEXT_STEP) {
		diag_raise(diag, status,
		    "found no step; looked for slices named ProfilerStep#N or with a step_num or "
		    "step_name, and for a device's Steps track. -w names steps of your own");
		return;
	}
	selector_describe(&contexts->rules[rule].selector, KEYS_BUT_ARGUMENTS, &wanted);
	diag_raise(diag, status, "no slice matches %.*s" NEAREST_FORMAT, STR_ARG(buf_str(&wanted)),
	    NEAREST_ARG(nearest));
	buf_free(&wanted);
}

/* The nearest comes first: the site's own track, then its process, then its input. */
static inline const struct interval *
find_around(struct contexts *contexts, size_t rule, const struct site *site, enum reach most)
{
	const struct interval *found = NULL;

	most = MIN(most, contexts->rules[rule].reach);
	for (enum reach reach = REACH_TRACK; !found && reach <= most; reach++)
		found = intervals_around(&contexts->slices,
		    group_of(contexts, rule, reach, site->track), site->start, site->end,
		    site->track->home->index);
	return found;
}

static const struct interval *
find_at_launch(struct contexts *contexts, size_t rule, const struct context_query *query)
{
	return query->launched == LAUNCH_FOUND
	    ? find_around(contexts, rule, &query->launch.site, REACH_INPUT)
	    : NULL;
}

static inline const struct interval *
find_by_time(struct contexts *contexts, size_t rule, const struct site *site, bool on_device)
{
	const struct layout *layout = &contexts->layout;
	const struct interval *found = find_around(contexts, rule, site, REACH_INPUT);

	if (found && on_device && layout_of(layout, site->track->process)->is_tpu)
		contexts->lacks_tpu_launches |=
		    !layout_on_device(layout, table_at(&layout->tracks->tracks, found->track));
	return found;
}

const struct interval *
contexts_find(struct contexts *contexts, size_t rule, const struct context_query *query)
{
	const struct site *site = &query->site;
	enum context_kind kind = contexts->rules[rule].kind;
	bool on_device = layout_on_device(&contexts->layout, site->track);
	bool is_own_process =
	    on_device && !layout_of(&contexts->layout, site->track->process)->is_host;

	if (kind == CONTEXT_ANNOTATION)
		return find_at_launch(contexts, rule, query);

	/* A device's steps need not have the numbers of the host's, so they are never mixed. */
	if (is_own_process && kind == CONTEXT_STEP &&
	    intervals_has_any(
		&contexts->slices, group_of(contexts, rule, REACH_PROCESS, site->track)))
		return find_around(contexts, rule, site, REACH_PROCESS);
	if (query->launched == LAUNCH_NONE)
		return find_by_time(contexts, rule, site, on_device);

	const struct interval *found =
	    find_around(contexts, rule, site, is_own_process ? REACH_PROCESS : REACH_TRACK);
	if (!found)
		found = find_at_launch(contexts, rule, query);
	return found || on_device ? found : find_around(contexts, rule, site, REACH_INPUT);
}

ev_time
contexts_next_change(struct contexts *contexts, size_t rule, const struct site *site)
{
	ev_time change = site->end;
	const struct interval *slice;

	for (enum reach reach = REACH_TRACK; reach <= contexts->rules[rule].reach; reach++) {
		size_t group = group_of(contexts, rule, reach, site->track);

		if ((slice = intervals_around(&contexts->slices, group, site->start,
			 site->start + 1, site->track->home->index)))
			change = MIN(change, slice->end);
		if ((slice = intervals_after(&contexts->slices, group, site->start)))
			change = MIN(change, slice->start);
	}
	return change;
}
