#include "report/info/tops.h"

#include "device/layout.h"
#include "report/stat/subject_figures.h"

#define IDLE_ENOUGH 10 /* a device that is idle for one part in so many is worth asking about */

static struct leaders *
start_list(struct findings *findings, size_t which, const char *label, const char *figure,
    const char *share)
{
	struct leaders *list = &findings->lists[which];

	list->label = label;
	list->figure_heading = figure;
	list->share_heading = share;
	list->unit = UNIT_TIME;
	return list;
}

static void
add_percent(struct buf *to, int128 part, int128 whole)
{
	add_figure(to, whole > 0 ? share_of(part, (double)whole) : 0, UNIT_PERCENT);
}

static void
add_device_name(struct buf *to, const struct layout *layout, const struct ev_process *process)
{
	layout_add_device_title(layout, process, to);

	size_t len = to->len;
	buf_add(to, STR(" in trace "));

	size_t start = to->len;
	layout_add_label(layout, process, to);
	to->len = to->len > start ? to->len : len;
}

static void
rank_devices(struct findings *findings, const struct buf *loads, const struct layout *layout)
{
	struct leaders *list = start_list(findings, BUSIEST, "busiest", "busy", "of span");
	ev_time spans = 0, idle = 0;

	for (size_t i = 0; i < BUF_COUNT(loads, struct load); i++) {
		const struct load *load = &BUF_ITEMS(loads, struct load)[i];
		ev_time span = load->busy.end - load->start;
		struct buf *name = leaders_offer(list, load->busy.total, (double)span);

		if (name)
			add_device_name(name, layout, table_at(&layout->tracks->processes, i));
		findings->device_count += load->has_begun;
		spans += span;
		idle += span - load->busy.total;
	}
	findings->device_is_idle = idle * IDLE_ENOUGH > spans;
	add_count(&list->name_heading, findings->device_count, "device", "devices");

	struct buf *to = findings_add_figure(findings, layout->has_tpu ? "TPU idle" : "GPU idle");
	add_percent(to, idle, spans);
	buf_add(to, STR(" of the time from "));
	buf_add(to, findings->device_count > 1 ? STR("each one's") : STR("its"));
	buf_add(to, STR(" first work to its last"));
}

static uint128
merit_of(const struct subject *subject)
{
	return (uint128)subject->is.rank << 64 | subject->is.events;
}

/* The one that the stream prefers, or else that with the most events; or NULL. */
static const struct subject *
largest_of(const struct subjects *subjects, enum kind kind)
{
	const struct subject *largest = NULL;

	TABLE_EACH (const struct subject, subject, &subjects->choice.all) {
		if (subject->is.kind == kind && (!largest || merit_of(subject) > merit_of(largest)))
			largest = subject;
	}
	return largest;
}

/* With a place, only its groups are ranked. Returns whether any has a figure. */
static bool
rank_groups(
    struct leaders *list, const struct subject *subject, char place, enum stat_column column)
{
	const struct groups *groups = &subject->groups;
	double whole = 0;

	for (int pass = 0; pass < 2; pass++) {
		for (uint32_t group = 0; group < groups_count(groups); group++) {
			struct text key = groups_key(groups, group);

			if (place && *key.ptr != place)
				continue;

			struct figures figures = groups_figures(groups, group);
			int128 figure = column == STAT_COUNT ? figures.count : figures.self;
			struct buf *name = pass ? leaders_offer(list, figure, whole) : NULL;
			whole += pass ? 0 : (double)figure;
			if (name)
				text_add(name, text_after(key, place != 0));
		}
	}
	return list->count;
}

static bool
rank_samples(struct leaders *list, const struct subject *samples)
{
	if (!samples || !rank_groups(list, samples, 0, STAT_SELF))
		return false;

	struct measure measure = measure_of_weights(samples->is.unit);
	list->unit = measure.unit;
	buf_add(&list->name_heading, STR("function"));
	add_unit_note(&list->name_heading, measure.unit_name);
	return true;
}

static bool
rank_slices(struct leaders *list, const struct subject *slices, char place, const char *heading)
{
	if (!slices || subject_lacks_lengths(slices) ||
	    !rank_groups(list, slices, place, STAT_SELF))
		return false;
	buf_add(&list->name_heading, str_from(slices->is_profile ? "function" : heading));
	return true;
}

/* Returns the subject that it is of, or NULL. */
static const struct subject *
find_hottest(struct findings *findings, const struct subjects *subjects)
{
	struct leaders *list = start_list(findings, HOTTEST, "hottest", "self", "share");
	const struct subject *slices = subjects_find(subjects, KIND_SLICES);
	const struct subject *samples = largest_of(subjects, KIND_SAMPLES);

	samples = samples ? samples : largest_of(subjects, KIND_DRAWN);
	findings->hottest_has_stacks = true;
	if (samples && samples->is.rank && rank_samples(list, samples))
		return samples;
	if (rank_slices(list, slices, PLACE_THREAD,
		findings->device_count ? "slice on the host" : "slice on a thread"))
		return slices;
	if (rank_samples(list, samples)) {
		findings->hottest_needs_kind = slices && slices->has_slices;
		return samples;
	}
	if (!findings->device_count && rank_slices(list, slices, PLACE_OTHER, "slice"))
		return slices;
	findings->hottest_has_stacks = false;
	if (slices && rank_groups(list, slices, PLACE_THREAD, STAT_COUNT)) {
		start_list(findings, HOTTEST, "commonest", "count", "share")->unit = UNIT_COUNT;
		buf_add(&list->name_heading, slices->has_slices ? STR("slice") : STR("instant"));
	}
	return NULL;
}

/* The slices on CPUs are named after their threads. */
static void
rank_threads_on_cpus(struct findings *findings, const struct subject *cpus)
{
	struct leaders *list = start_list(findings, BUSIEST, "busiest", "on CPU", "share");
	struct buf *to = findings_add_figure(findings, "CPUs");

	(void)rank_groups(list, cpus, 0, STAT_SELF);
	buf_add(&list->name_heading, STR("thread"));
	add_figure(to,
	    (int128)(subject_whole(cpus).amount / (double)findings->longest_span *
		(double)FIGURE_ONE),
	    UNIT_NUMBER);
	buf_add(to, STR(" were busy on average"));
}

static void
add_thread_name(struct buf *to, const struct ev_track *track)
{
	const struct ev_process *process = track->process;

	ev_add_track_title(to, track, true);
	if (process->naming.name.len && !text_equal(process->naming.name, track->naming.name)) {
		buf_add(to, to->len ? STR(" in ") : STR(""));
		ev_add_process_title(to, process, false);
	}
}

static void
rank_tracks(struct findings *findings, const struct subject *subject,
    const struct ev_tracks *tracks, const struct buf *busy)
{
	bool is_sampled = subject->is.kind == KIND_SAMPLES;
	struct leaders *list = start_list(findings, BUSIEST, "busiest",
	    is_sampled ? "sampled" : "busy", is_sampled ? "share" : "of span");
	size_t known =
	    is_sampled ? BUF_COUNT(&subject->loads, int128) : BUF_COUNT(busy, struct load);
	double whole = is_sampled ? subject_whole(subject).amount : (double)findings->longest_span;
	size_t count = 0;

	list->unit = findings->lists[HOTTEST].unit;
	for (int pass = 0; pass < 2 && !count; pass++) {
		for (size_t i = 0; i < known; i++) {
			const struct ev_track *track = table_at(&tracks->tracks, i);
			int128 load = is_sampled ? BUF_ITEMS(&subject->loads, int128)[i]
						 : BUF_ITEMS(busy, struct load)[i].busy.total;
			struct buf *name;

			if (!load || !track->id.len || (!pass && !is_thread_track(track->id)))
				continue;
			count++;
			if ((name = leaders_offer(list, load, whole)))
				add_thread_name(name, track);
		}
		if (count)
			add_count(&list->name_heading, count, pass ? "track" : "thread",
			    pass ? "tracks" : "threads");
	}
}

/* Nothing, if the text is empty. */
static void
add_after(struct buf *to, const char *words, struct text text)
{
	buf_add(to, text.len ? str_from(words) : STR(""));
	text_add(to, text);
}

static void
add_total(struct buf *to, const struct subject *samples)
{
	struct measure measure = measure_of_weights(samples->is.unit);

	add_figure(to, (int128)subject_whole(samples).amount, measure.unit);
	add_after(to, " ", measure.unit_name);
	if (!text_equal(samples->is.type, measure.unit_name))
		add_after(to, " of ", samples->is.type);
}

static bool
has_samples_of(const struct subjects *subjects, struct str type)
{
	TABLE_EACH (const struct subject, subject, &subjects->choice.all) {
		if (subject->is.kind == KIND_SAMPLES && str_equal(type, text_str(subject->is.type)))
			return true;
	}
	return false;
}

static void
tell_of_samples(struct findings *findings, const struct subjects *subjects)
{
	const struct subject *first = largest_of(subjects, KIND_SAMPLES);
	const struct table *types = &subjects->choice.types.all;
	const char *before = "; also ";

	if (!first)
		return;

	struct buf *to = findings_add_figure(findings, "sampled");
	findings->has_samples = true;
	findings->has_stacks = !text_equal(first->is.type, TEXT("spe"));
	add_total(to, first);
	TABLE_EACH (const struct subject, subject, &subjects->choice.all) {
		if (subject->is.kind == KIND_SAMPLES && subject != first) {
			buf_add(to, STR(", "));
			add_total(to, subject);
		}
	}
	for (size_t i = 0; i < table_count(types); i++) {
		struct str type = table_key(types, table_at(types, i));

		if (!has_samples_of(subjects, type)) {
			add_after(to, before, text_trusted(type));
			before = ", ";
		}
	}
}

/* In V8's profiles, these two are where a program's own code is not to blame. */
static void
tell_of_profile(struct findings *findings, const struct subject *frames)
{
	static const struct text names[] = {
	    TEXT_INIT("t(idle)"), TEXT_INIT("t(garbage collector)")};
	static const char *const words[] = {" idle", " collecting garbage"};
	struct buf *to = findings_add_figure(findings, "sampled");
	int128 whole = (int128)subject_whole(frames).amount;

	add_figure(to, whole, UNIT_TIME);
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		uint32_t group = interner_find(&frames->groups.keys, text_str(names[i]));

		if (group != NO_GROUP) {
			buf_add(to, STR(", "));
			add_percent(to, groups_figures(&frames->groups, group).self, whole);
			buf_add(to, str_from(words[i]));
		}
	}
}

static void
add_held(struct buf *to, uint64_t count, const char *one, const char *many)
{
	if (count) {
		buf_add(to, to->len ? STR(", ") : STR(""));
		add_count(to, count, one, many);
	}
}

static void
tell_of_kinds(struct findings *findings, const struct subjects *subjects)
{
	const struct stream_census *census = &findings->census;
	uint64_t counts[KINDS] = {0};

	TABLE_EACH (const struct subject, subject, &subjects->choice.all)
		counts[subject->is.kind] += subject->is.events;

	uint64_t scheduling = counts[KIND_CPUS] + counts[KIND_STATES];
	findings->has_scheduling = counts[KIND_CPUS];
	add_held(&findings->holds, census_count(census, "XBb") - scheduling, "slice", "slices");
	add_held(&findings->holds, counts[KIND_SAMPLES],
	    findings->longest_span ? "sample" : "stack",
	    findings->longest_span ? "samples" : "stacks");
	add_held(&findings->holds, scheduling, "of scheduling", "of scheduling");
	add_held(&findings->holds, census_count(census, "C"), "counter value", "counter values");
	add_held(&findings->holds, census_count(census, "In") - counts[KIND_SAMPLES], "instant",
	    "instants");
	add_held(&findings->holds, census_count(census, "stf"), "flow point", "flow points");
}

void
tops_find(struct findings *findings, const struct gathered *gathered, const struct loads *loads)
{
	const struct subjects *subjects = &gathered->subjects;
	const struct subject *slices = subjects_find(subjects, KIND_SLICES);
	const struct subject *cpus = subjects_find(subjects, KIND_CPUS);
	struct layout layout = layout_new(gathered->tracks, findings->diag);

	if (loads->of_devices.len && layout_finish(&layout))
		rank_devices(findings, &loads->of_devices, &layout);
	layout_free(&layout);

	const struct subject *hottest = find_hottest(findings, subjects);
	tell_of_kinds(findings, subjects);
	tell_of_samples(findings, subjects);
	if (slices && slices->is_profile)
		tell_of_profile(findings, slices);
	if (findings->device_count) {
		(void)rank_slices(start_list(findings, ON_DEVICES, "kernels", "time", "share"),
		    slices, PLACE_DEVICE, "work on a device");
	} else if (cpus && findings->longest_span) {
		rank_threads_on_cpus(findings, cpus);
	} else if (hottest) {
		rank_tracks(findings, hottest, gathered->tracks, &loads->of_tracks);
	}
}
