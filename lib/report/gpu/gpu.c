/*
 * Slices wait, in short form, until the end of the stream shows which are device work. That is then
 * given its steps, sorted by time, and added up in one pass.
 */
#include "report/gpu/gpu.h"

#include <stdlib.h>

#include "io/spill_array.h"
#include "order/collector.h"
#include "report/gpu/breakdown.h"
#include "report/gpu/gaps.h"
#include "report/gpu/skew.h"

struct waiting_slice {
	struct short_site site;
	struct extent name; /* only for gaps */
	uint8_t role, class;
	bool is_step;
};

struct report {
	struct collector collector;
	struct ev_sink sink;
	const struct gpu_options *options;
	struct output *out;
	struct diag *diag;
	bool needs_steps;
	bool saw_done; /* the op that ends an async collective on a TPU */
	bool saw_async; /* the slice that spans such a collective */
	struct contexts contexts;
	struct classifier classifier;
	struct spill_array slices, host_slices; /* of waiting_slice */
	struct paged_file names;
	struct devices devices;
	struct buf wholes; /* of usage, by device */
	struct table steps; /* of usage, by device and step */
	struct gaps gaps;
};

/* As in "all-gather-done.3". */
static bool
is_done_op(struct text name)
{
	struct str op = {name.ptr, 0};

	while (op.len < name.len && name.ptr[op.len] != '.')
		op.len++;
	return str_ends(op, STR("-done"));
}

static void
keep(
    struct collector *collector, const struct ev_track *track, const struct ev *ev, uint64_t serial)
{
	struct report *report = (struct report *)collector;
	struct contexts *contexts = &report->contexts;
	struct slice_facts facts;

	if (report->needs_steps && ev_is_flow(ev->kind)) {
		struct ev_attrs attrs;

		ev_attrs_of(ev, &attrs);
		launches_add_flow(&contexts->launches, track, ev, &attrs);
	}
	if (ev->kind != EV_SLICE)
		return;

	struct site site = site_of(ev, track);
	slice_facts_of(ev, &facts);
	layout_observe(&contexts->layout, track, facts.role);

	bool is_step = report->needs_steps && contexts_fitting(contexts, ev, &facts);
	if (is_step)
		contexts_add(contexts, 0, &site, &facts, STR(""), serial);

	/* Pairs come out of order, so launches go by the place in `slices`. */
	if (report->needs_steps && (may_be_work(facts.role) || facts.role == ROLE_RUNTIME_CALL))
		launches_add_slice(&contexts->launches, &site, &facts, report->slices.count);
	if (!may_be_work(facts.role) && (!report->options->gaps || facts.role == ROLE_PROFILER))
		return;

	struct waiting_slice slice = {
	    shorten_site(&site), {0, 0}, (uint8_t)facts.role, WORK_NONE, is_step};
	if (may_be_work(facts.role))
		slice.class = (uint8_t)classify(&report->classifier, ev->name, &facts);
	if (slice.class == WORK_COMMUNICATION)
		report->saw_done |= is_done_op(ev->name) || is_done_op(facts.hlo_category);
	if (report->options->gaps)
		slice.name = paged_file_append(&report->names, text_str(ev->name));
	SPILL_ARRAY_ADD(&report->slices, slice);
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct report *report = OWNER_OF(sink, struct report, sink);

	if (!ev_is_timed(ev->kind)) {
		ev_tracks_name(&report->collector.tracks, ev);
		devices_note_rank(&report->devices, ev);
	} else if (report->needs_steps || !ev_is_flow(ev->kind)) {
		collector_put(&report->collector, ev, keep);
	}
}

static void
find_launch(struct report *report, const struct ev_track *track, uint64_t place, struct work *work)
{
	struct context_query query = {.site = {work->start, work->end, track}};

	query.launched =
	    launches_find(&report->contexts.launches, &query.site, place, &query.launch);

	const struct interval *step = contexts_find(&report->contexts, 0, &query);
	if (step)
		work->step = step->number;
	if (query.launched == LAUNCH_FOUND) {
		work->launcher = query.launch.site.track;
		work->launch_end = query.launch.site.end;
	}
}

static void
sort_work(struct report *report, struct sorter *by_time)
{
	const struct layout *layout = &report->contexts.layout;
	size_t size = report->options->gaps ? sizeof(struct work) : WORK_SIZE_WITHOUT_GAPS;
	const struct waiting_slice *slice;

	for (uint64_t place = 0; (slice = spill_array_next(&report->slices)); place++) {
		struct site site = whole_site(slice->site, layout->tracks);

		if (report->options->gaps && !layout_on_device(layout, site.track))
			SPILL_ARRAY_ADD(&report->host_slices, *slice);
		if (!layout_is_work(layout, site.track, slice->role, slice->class))
			continue;
		report->saw_async |= layout_work_on(layout, site.track) == HOLDS_COMMUNICATION;

		struct work work = {site.start, site.end,
		    devices_place(&report->devices, site.track->process), slice->class, NO_NUMBER,
		    slice->name, NULL, 0};
		if (report->needs_steps)
			find_launch(report, site.track, place, &work);
		sorter_add_bytes(by_time, sort_key_of_time(work.start, 0),
		    (struct str){(const char *)&work, size});
	}
	spill_array_free(&report->slices);
}

static void
add_to_step(struct report *report, const struct work *work, ev_time idle_before)
{
	uint64_t key[] = {work->device, work->step};
	struct usage *usage = table_add(&report->steps, STR_OF(key), NULL);

	if (!usage)
		return;
	if (!usage->count) {
		usage->step = work->step;
		usage->idle_before = work->step == NO_NUMBER ? 0 : idle_before;
	}
	usage_add(usage, work);
}

static void
add_up(struct report *report, struct sorter *by_time)
{
	const struct gpu_options *options = report->options;
	struct sort_key key;
	struct work work;

	for (struct str record; sorter_next(by_time, &key, &record);) {
		memcpy(&work, record.ptr, record.len);

		struct usage *whole = BUF_SLOT(&report->wholes, struct usage, work.device);
		if (!whole)
			return;

		ev_time idle = whole->count ? MAX(work.start - whole->busy.end, 0) : 0;
		if (options->gaps && idle)
			gaps_add(&report->gaps, whole->busy.end, &work);
		if (options->by_step || options->skew)
			add_to_step(report, &work, idle);
		whole->step = NO_NUMBER;
		usage_add(whole, &work);
	}
}

static int
by_step_then_device(const void *a, const void *b)
{
	const struct usage *left = *(const struct usage *const *)a;
	const struct usage *right = *(const struct usage *const *)b;

	if (left->step != right->step)
		return left->step < right->step ? -1 : 1;
	return (left->device > right->device) - (left->device < right->device);
}

static void
write_gaps(struct report *report, struct sheet *sheet)
{
	gaps_settle(&report->gaps);
	for (const struct waiting_slice *slice; (slice = spill_array_next(&report->host_slices));) {
		struct site site = whole_site(slice->site, &report->collector.tracks);

		gaps_see_host(&report->gaps, &site, slice->name, slice->is_step);
	}
	gaps_write(&report->gaps, sheet);
}

/* `wholes` and `steps` hold pointers to usage. */
static void
write_table(struct report *report, const struct buf *wholes, const struct buf *steps)
{
	const struct gpu_options *options = report->options;
	const struct devices *devices = &report->devices;
	struct sheet sheet = sheet_new(&options->sheet, report->out);
	bool must_have_steps = options->by_step || options->step.kind == CONTEXT_PATTERN;

	if (!wholes->len)
		diag_fail(report->diag, "found no device work; looked for " WORK_LOOKED_FOR);
	else if (must_have_steps && !report->contexts.matches[0])
		contexts_report_unmatched(&report->contexts, 0, STATUS_ERROR);
	else if (options->skew && BUF_COUNT(wholes, void *) < 2)
		diag_fail(
		    report->diag, "only one device did any work; give the trace of each rank");
	else if (options->skew && options->by_step && !skew_has_shared_step(steps))
		diag_fail(report->diag, "no two devices have a step with the same number");
	else if (options->skew && options->by_step)
		skew_write_steps(steps, devices, &sheet);
	else if (options->skew)
		skew_write_devices(skew_has_shared_step(steps) ? steps : wholes, devices, &sheet);
	else if (options->gaps)
		write_gaps(report, &sheet);
	else
		breakdown_write(
		    options->by_step ? steps : wholes, options->by_step, devices, &sheet);
}

static void
write_report(struct report *report)
{
	struct buf wholes = buf_new(report->diag);
	struct buf steps = buf_new(report->diag);

	for (size_t i = 0; i < BUF_COUNT(&report->wholes, struct usage); i++) {
		void *usage = &BUF_ITEMS(&report->wholes, struct usage)[i];

		if (((struct usage *)usage)->count)
			BUF_PUSH(&wholes, usage);
	}
	buf_add(&steps, buf_str(&report->steps.entries));
	BUF_SORT(&steps, void *, by_step_then_device);
	if (report->saw_done && !report->saw_async && wholes.len)
		diag_raise(report->diag, STATUS_OK,
		    "the track Async XLA Ops is empty, so the overlap of async collectives is not "
		    "seen; read the capture with xplane2ev -a");
	if (!report->diag->stopped)
		write_table(report, &wholes, &steps);
	buf_free(&wholes);
	buf_free(&steps);
}

static void
end(struct ev_sink *sink)
{
	struct report *report = OWNER_OF(sink, struct report, sink);

	collector_finish(&report->collector);

	/* Where every input failed, the causes have been given. */
	if (report->diag->status != STATUS_ERROR && layout_finish(&report->contexts.layout)) {
		devices_list(&report->devices, &report->contexts.layout);
		if (report->needs_steps) {
			contexts_finish(&report->contexts);
			launches_await_join(&report->contexts.launches);
		}
		sort_work(report, report->collector.kept);
		add_up(report, report->collector.kept);
		write_report(report);
	}
	classifier_finish(&report->classifier);
	spill_array_free(&report->slices);
	spill_array_free(&report->host_slices);
	paged_file_free(&report->names);
	devices_free(&report->devices);
	buf_free(&report->wholes);
	table_free(&report->steps);
	buf_free(&report->gaps.longest);
	contexts_free(&report->contexts);
	collector_free(&report->collector);
	free(report);
}

struct ev_sink *
gpu_report_open(const struct gpu_options *options, struct output *out)
{
	struct diag *diag = out->diag;
	struct report *report = allocate(diag, sizeof *report);
	size_t budget = sort_budget(options->budget);

	if (!report)
		return NULL;
	*report = (struct report){.sink = {put, end},
	    .options = options,
	    .out = out,
	    .diag = diag,
	    .needs_steps = options->by_step || options->skew || options->gaps,
	    .slices = spill_array_new(sizeof(struct waiting_slice), diag),
	    .host_slices = spill_array_new(sizeof(struct waiting_slice), diag),
	    .names = paged_file_new(MIB, diag),
	    .devices = devices_new(diag),
	    .wholes = buf_new(diag),
	    .steps = table_new(sizeof(struct usage), diag),
	    .gaps = {&report->contexts.layout, &report->devices, &report->names,
		options->sheet.most_rows, buf_new(diag)}};
	report->sink.needs =
	    (struct ev_needs){.device_work = true, .launches = report->needs_steps};
	classifier_start(&report->classifier, &options->classes, diag);

	bool can_pair = collector_open(&report->collector, PAIR_BEGINS, budget / 3, keep, diag);
	if (!contexts_open(&report->contexts, &options->step, 1, &report->collector.tracks,
		budget / 3 * 2, diag) ||
	    !can_pair) {
		end(&report->sink);
		return NULL;
	}
	return &report->sink;
}
