/*
 * Slices wait, in short form, until the end of the stream shows which are device work. That is then
 * given its steps, sorted by time, and added up in one pass.
 */
#include "report/gpu/gpu.h"

#include <stdlib.h>

#include "device/traces.h"
#include "report/gpu/breakdown.h"
#include "report/gpu/collectives.h"
#include "report/gpu/gaps.h"
#include "report/gpu/overruns.h"
#include "report/gpu/skew.h"
#include "store/spool.h"
#include "timeline/collector.h"

struct waiting_slice {
	struct short_site site;
	struct extent name;
	uint32_t collective;
	uint8_t role, class;
	bool is_step;
};

struct recent_name {
	uint64_t hash;
	struct extent kept;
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
	bool saw_unlaunched_tpu;
	struct traces traces;
	struct contexts contexts;
	struct classifier classifier;
	struct spool slices, host_slices; /* of waiting_slice */
	struct paged_file names;
	struct recent_name recent_names[4096];
	struct devices devices;
	struct totals totals;
	struct collectives collectives;
	struct buf overruns;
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
describe_work(struct report *report, const struct ev *ev, const struct slice_facts *facts,
    struct waiting_slice *slice)
{
	slice->class = (uint8_t)classify(&report->classifier, ev->name, facts);

	uint64_t hash = report->classifier.last_hash;
	struct recent_name *recent = &report->recent_names[hash % COUNT_OF(report->recent_names)];
	if (recent->hash != hash)
		*recent = (struct recent_name){
		    hash, paged_file_append(&report->names, text_str(ev->name))};
	slice->name = recent->kept;
	if (slice->class != WORK_COMMUNICATION)
		return;
	report->saw_done |= is_done_op(ev->name) || is_done_op(facts->hlo_category);
	if (report->options->skew)
		slice->collective = collective_kind(ev, hash);
}

ALWAYS_INLINE void
keep_slice(struct report *report, const struct ev_track *track, const struct ev *ev,
    const struct slice_facts *facts, uint64_t serial)
{
	struct contexts *contexts = &report->contexts;
	struct site site = site_of(ev, track);
	bool is_step = report->needs_steps && contexts_fitting(contexts, ev, facts);

	layout_observe(&contexts->layout, track, facts->role);
	if (is_step)
		contexts_add(contexts, 0, &site, facts, STR(""), serial);

	/* Pairs come out of order, so launches go by the place in `slices`. */
	if (report->needs_steps && (may_be_work(facts->role) || facts->role == ROLE_RUNTIME_CALL))
		launches_add_slice(&contexts->launches, &site, facts,
		    spool_size(&report->slices) / sizeof(struct waiting_slice));
	if (!may_be_work(facts->role) && (!report->options->gaps || facts->role == ROLE_PROFILER))
		return;

	struct waiting_slice slice = {
	    shorten_site(&site), {0, 0}, 0, (uint8_t)facts->role, WORK_NONE, is_step};
	if (may_be_work(facts->role))
		describe_work(report, ev, facts, &slice);
	else
		slice.name = paged_file_append(&report->names, text_str(ev->name));
	SPOOL_ADD(&report->slices, slice);
}

static void
keep_pair(struct collector *collector, const struct ev_track *track, const struct ev *slice,
    uint64_t serial)
{
	struct slice_facts facts;

	slice_facts_of(slice, &facts);
	keep_slice((struct report *)collector, track, slice, &facts, serial);
}

ALWAYS_INLINE void
see(struct ev_sink *sink, const struct ev *ev, const struct clues *clues)
{
	struct report *report = OWNER_OF(sink, struct report, sink);
	struct collector *collector = &report->collector;
	const struct ev_track *track;

	ev = traces_place(&report->traces, ev);
	if (!ev_is_timed(ev->kind)) {
		ev_tracks_name(&collector->tracks, ev);
		devices_note_rank(&report->devices, ev);
	} else if (is_paired(ev->kind, PAIR_BEGINS)) {
		collector_put(collector, ev, keep_pair);
	} else if ((report->needs_steps || !ev_is_flow(ev->kind)) &&
	    ev_check_time(ev, report->diag) &&
	    (track = ev_tracks_find(&collector->tracks, ev, clues->lane))) {
		uint64_t serial = collector_pass(collector, track, ev);

		if (ev->kind == EV_SLICE)
			keep_slice(report, track, ev, &clues->slice, serial);
		else if (ev_is_flow(ev->kind))
			launches_add_flow(&report->contexts.launches, track, ev, &clues->flow);
	}
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	clues_put(sink, ev, see);
}

static void
take(struct ev_sink *sink, const struct ev_block *block)
{
	clues_take(sink, block, OWNER_OF(sink, struct report, sink)->diag, see);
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
	report->saw_unlaunched_tpu |= query.launched == LAUNCH_NONE && work->stream == NO_STREAM;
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

	for (uint64_t place = 0; (slice = SPOOL_TAKE(&report->slices, struct waiting_slice));
	     place++) {
		struct site site = whole_site(slice->site, layout->tracks);

		if (report->options->gaps && !layout_on_device(layout, site.track))
			SPOOL_ADD(&report->host_slices, *slice);
		if (!layout_is_work(layout, site.track, slice->role, slice->class))
			continue;

		/* A TPU waits for an async collective in its done op, which is compared instead. */
		bool is_async = layout_work_on(layout, site.track) == HOLDS_COMMUNICATION;
		bool is_tpu = layout_of(layout, site.track->process)->is_tpu;
		struct work work = {site.start, site.end,
		    devices_place(&report->devices, site.track->process), slice->class, NO_NUMBER,
		    is_tpu ? NO_STREAM : site.track->home->index, is_async ? 0 : slice->collective,
		    slice->name, NULL, 0};

		report->saw_async |= is_async;
		if (report->needs_steps)
			find_launch(report, site.track, place, &work);
		sorter_add_bytes(by_time, sort_key_of_time(work.start, 0),
		    str_after((struct str){(const char *)&work, size}, sizeof work.start));
	}
	spool_free(&report->slices);
}

static void
add_up(struct report *report, struct sorter *by_time)
{
	struct sort_key key;
	struct work work;

	for (struct str record; sorter_next(by_time, &key, &record);) {
		work.start = time_of_sort_key(key);
		memcpy((char *)&work + sizeof work.start, record.ptr, record.len);

		const struct usage *whole = totals_of_device(&report->totals, work.device);
		if (!whole)
			return;
		if (report->options->gaps && usage_gap(whole, work.start))
			gaps_add(&report->gaps, whole->busy.end, &work);
		if (work.collective)
			collectives_add(&report->collectives, &work, whole);
		if (work.stream != NO_STREAM)
			overruns_see(&report->overruns, &work);
		totals_add(&report->totals, &work);
	}
}

static void
write_skew(
    struct report *report, const struct buf *wholes, const struct buf *steps, struct sheet *sheet)
{
	struct collectives *collectives = &report->collectives;
	bool by_step = has_shared_step(steps);
	const struct buf *rows = by_step ? steps : wholes;
	bool has_repeats = report_repeated_rank(rows, &report->devices);
	bool lacks_ranks = report_missing_ranks(wholes, &report->devices);

	report_lone_devices(rows, wholes, &report->devices);
	collectives_match(collectives, &report->totals, by_step);
	if (collectives->unmatched)
		diag_raise(report->diag, STATUS_OK,
		    "the devices share no step and ran some collectives a different number of "
		    "times, so those are left out; -w names steps of your own");
	else if (!collectives->matched)
		diag_raise(report->diag, STATUS_OK,
		    "the devices share no collective, so none is seen to wait for another; -c "
		    "names collectives of your own");
	else if (collectives_end_apart(collectives) && !has_repeats)
		diag_raise(report->diag, STATUS_OK,
		    "the collectives do not end together on the devices, so the skew is in doubt; "
		    "the traces may have dropped some");

	bool judges = !has_repeats && !(lacks_ranks && collectives_end_apart(collectives));
	(report->options->by_step ? skew_write_steps : skew_write_devices)(
	    rows, &report->devices, judges, sheet);
}

static void
write_gaps(struct report *report, struct sheet *sheet)
{
	gaps_settle(&report->gaps);
	for (const struct waiting_slice *slice;
	     (slice = SPOOL_TAKE(&report->host_slices, struct waiting_slice));) {
		struct site site = whole_site(slice->site, &report->collector.tracks);

		gaps_see_host(&report->gaps, &site, slice->name, slice->role, slice->is_step);
	}
	gaps_write(&report->gaps, sheet);
}

/* `wholes` and `steps` hold pointers to usage. */
static void
write_table(struct report *report, const struct buf *wholes, const struct buf *steps)
{
	const struct gpu_options *options = report->options;
	struct sheet sheet = sheet_new(&options->sheet, report->out);
	bool must_have_steps = options->by_step || options->step.kind == CONTEXT_PATTERN;

	if (!wholes->len)
		diag_fail(report->diag, "found no device work; looked for " WORK_LOOKED_FOR);
	else if (must_have_steps && !report->contexts.matches[0])
		contexts_report_unmatched(&report->contexts, 0, STATUS_ERROR);
	else if (options->skew && BUF_COUNT(wholes, void *) < 2)
		diag_fail(
		    report->diag, "only one device did any work; give the trace of each rank");
	else if (options->skew && options->by_step && !has_shared_step(steps))
		diag_fail(report->diag, "no two devices have a step with the same number");
	else if (options->skew)
		write_skew(report, wholes, steps, &sheet);
	else if (options->gaps)
		write_gaps(report, &sheet);
	else
		breakdown_write(
		    options->by_step ? steps : wholes, options->by_step, &report->devices, &sheet);
}

static void
report_lacks(struct report *report)
{
	bool lacks_async =
	    report->saw_done && !report->saw_async && report->contexts.layout.has_tpu;
	bool lacks_launches = report->contexts.lacks_tpu_launches ||
	    (report->saw_unlaunched_tpu && report->options->gaps);

	if (lacks_async || lacks_launches)
		diag_raise(report->diag, STATUS_OK, "%s%s%s; " WHOLE_CAPTURE_ADVICE,
		    lacks_async ? "the track Async XLA Ops is empty, so overlap is not seen" : "",
		    lacks_async && lacks_launches ? ", and " : "",
		    lacks_launches ? TPU_LAUNCHES_LACKING : "");
}

static void
write_report(struct report *report)
{
	struct buf wholes = buf_new(report->diag);
	struct buf steps = buf_new(report->diag);

	if (report->diag->stopped)
		return;
	totals_finish(&report->totals, &wholes, &steps);
	report_lacks(report);
	overruns_report(&report->overruns, &report->totals, &report->devices, &report->names);
	if (!report->diag->stopped)
		write_table(report, &wholes, &steps);
	BUFS_FREE(&wholes, &steps);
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
	spool_free(&report->slices);
	spool_free(&report->host_slices);
	paged_file_free(&report->names);
	devices_free(&report->devices);
	traces_free(&report->traces);
	totals_free(&report->totals);
	collectives_free(&report->collectives);
	BUFS_FREE(&report->overruns, &report->gaps.longest);
	contexts_free(&report->contexts);
	collector_free(&report->collector);
	free(report);
}

struct ev_sink *
gpu_report_open(const struct gpu_options *options, struct output *out)
{
	struct diag *diag = out->diag;
	struct report *report = allocate(diag, sizeof *report);

	if (!report)
		return NULL;
	*report = (struct report){.sink = {put, end, {0}, clues_prepare, take},
	    .options = options,
	    .out = out,
	    .diag = diag,
	    .needs_steps = options->by_step || options->skew || options->gaps,
	    .slices = spool_new(diag),
	    .host_slices = spool_new(diag),
	    .names = paged_file_new(SHARE_SMALL, diag),
	    .devices = devices_new(diag),
	    .traces = traces_new(diag),
	    .totals = totals_new(options->by_step || options->skew, diag),
	    .collectives = collectives_new(diag),
	    .overruns = buf_new(diag),
	    .gaps = {&report->contexts.layout, &report->devices, &report->names,
		options->sheet.most_rows, buf_new(diag)}};
	report->sink.needs = (struct ev_needs){
	    .device_work = true, .launches = report->needs_steps, .trace_starts = true};
	classifier_start(&report->classifier, &options->classes, diag);

	bool can_pair =
	    collector_open(&report->collector, PAIR_BEGINS, SHARE_MEDIUM, keep_pair, diag);
	if (!contexts_open(&report->contexts, &options->step, 1, &report->collector.tracks, diag) ||
	    !can_pair) {
		end(&report->sink);
		return NULL;
	}
	return &report->sink;
}
