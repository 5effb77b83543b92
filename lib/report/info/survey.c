/* Every event goes to evstat's gatherer, after a look for what that does not add up. */
#include <stdlib.h>

#include "device/layout.h"
#include "device/traces.h"
#include "ev/block.h"
#include "report/info/group_keys.h"
#include "report/info/landmarks.h"
#include "report/info/python_threads.h"
#include "report/info/recorder.h"
#include "report/info/tops.h"
#include "timeline/extent.h"

/* What is to be done with a slice, and with the others of its site. */
enum { IS_JUDGED = 1, HAS_KEYS = 2, IS_LANDMARK = 4, IS_OF_STEPS = 8 };

struct survey {
	struct ev_sink sink;
	struct ev_sink *gatherer;
	struct findings *findings;
	struct stat_options stat_options;
	struct gathered gathered;
	struct loads loads;
	struct traces traces;
	struct class_patterns no_patterns;
	struct classifier classifier;

	struct ev_tracks xla; /* the names of XLA's devices, and of their tracks */
	struct buf holds; /* by those tracks: 1 plus its track_work, or 0 */
	bool is_of_xla;
	struct python_threads python;
	struct recorder recorder;
	struct landmarks landmarks;
	struct group_keys keys;
	struct buf sites; /* a byte for each of the block in hand */
	struct buf key;
};

static bool
names_device(struct text name)
{
	return str_find(text_str(name), STR("/device:GPU")).len ||
	    str_find(text_str(name), STR("/device:TPU")).len;
}

/* NULL unless it is on one of XLA's devices. */
static const struct ev_track *
xla_track(struct survey *survey, const struct ev *ev)
{
	const struct ev_track *track =
	    survey->is_of_xla ? ev_tracks_find(&survey->xla, ev, 0) : NULL;

	return track && track->process->naming.name.len ? track : NULL;
}

static enum track_work
work_on(struct survey *survey, const struct ev_track *track)
{
	char *known = track ? BUF_SLOT(&survey->holds, char, track->index) : NULL;

	if (known && !*known)
		*known = (char)(1 + work_by_name_of(track));
	return known ? (enum track_work)(*known - 1) : HOLDS_NO_WORK;
}

static void
add_place(struct gathered *gathered, const struct ev *slice, struct buf *key)
{
	struct survey *survey = OWNER_OF(gathered, struct survey, gathered);
	const struct ev_track *track = xla_track(survey, slice);
	struct text category = slice_category(slice);
	struct slice_facts facts = {category_role(category)};

	if (!track && (facts.role == ROLE_UNKNOWN || facts.role > ROLE_DEVICE_MARKER)) {
		if (is_wait(slice))
			buf_add_byte(key, PLACE_WAITING);
		else if (is_thread_track(slice->track))
			python_threads_place(&survey->python, slice, facts.role, key);
		else
			buf_add_byte(key, PLACE_OTHER);
		return;
	}
	if (track)
		slice_facts_in(slice, category, &facts);

	bool is_on_device = slice->kind == EV_SLICE &&
	    is_work(work_on(survey, track), facts.role,
		classify(&survey->classifier, slice->name, &facts));
	buf_add_byte(key, is_on_device ? PLACE_DEVICE : PLACE_OTHER);
}

static struct nest_visitor *
watch(struct gathered *gathered, struct diag *diag)
{
	return loads_watch(&OWNER_OF(gathered, struct survey, gathered)->loads, diag);
}

static void
see_untimed(struct survey *survey, const struct ev *ev)
{
	uint64_t length;

	if (ev->kind == EV_PROCESS_NAME)
		survey->is_of_xla |=
		    names_device(ev->name) || str_find(text_str(ev->name), STR("/host:")).len;
	if (ev->kind == EV_TRACK_NAME ? survey->is_of_xla : names_device(ev->name))
		ev_tracks_name(&survey->xla, ev);
	if (ev->kind != EV_FACT)
		return;
	recorder_see_fact(&survey->recorder, ev);
	survey->keys.heeds_only_samples |= text_equal(ev->name, EV_PREFER_FACT);
	if (text_equal(ev->name, EV_UNITS_FACT))
		group_keys_rule_out(&survey->keys, ev->fields);
	if (text_equal(ev->name, TEXT("profile")) &&
	    parse_uint(text_str(ev_find_field(ev->fields, TEXT("duration"))), &length))
		survey->findings->length = MAX(survey->findings->length, length * EV_NS);
}

static char
judge(struct survey *survey, const struct ev *slice)
{
	if (kind_of_event(slice) != KIND_SLICES)
		return IS_JUDGED;

	const struct ev_track *track = xla_track(survey, slice);
	return (char)(IS_JUDGED | HAS_KEYS | (is_landmark(slice) ? IS_LANDMARK : 0) |
	    (track && text_equal(track->naming.name, TEXT("Steps")) ? IS_OF_STEPS : 0));
}

ALWAYS_INLINE void
see_slice(struct survey *survey, const struct ev *slice, char verdict)
{
	census_add(&survey->findings->census, slice);
	if (!(verdict & HAS_KEYS))
		return;
	if (verdict & IS_LANDMARK)
		landmarks_see(&survey->landmarks, slice);
	else if (verdict & IS_OF_STEPS || (survey->is_of_xla && may_name_step(slice->fields)))
		landmarks_see_step(&survey->landmarks, slice, verdict & IS_OF_STEPS);
	if (group_keys_take_turn(&survey->keys))
		group_keys_look(&survey->keys, slice);
}

static void
see(struct survey *survey, const struct ev *ev)
{
	struct stream_census *census = &survey->findings->census;

	if (ev->kind == EV_SLICE) {
		see_slice(survey, ev, judge(survey, ev));
		return;
	}
	if (!ev_is_timed(ev->kind)) {
		see_untimed(survey, ev);
		return;
	}
	if (may_be_untimed(ev))
		census->by_kind[ev->kind]++;
	else
		census_add(census, ev);
	if ((ev->kind == EV_BEGIN || ev->kind == EV_INSTANT) && group_keys_take_turn(&survey->keys))
		group_keys_look(&survey->keys, ev);
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct survey *survey = (struct survey *)sink;

	ev = traces_place(&survey->traces, ev);
	see(survey, ev);
	ev_put(survey->gatherer, ev);
}

static void
prepare(const struct ev_sink *sink, struct ev_block *block)
{
	const struct ev_sink *gatherer = ((const struct survey *)sink)->gatherer;

	gatherer->prepare(gatherer, block);
}

/* Those of several traces in a row get other ids, so that two ranks do not share a device. */
static bool
may_change_ids(const struct survey *survey, const struct ev_block *block)
{
	bool has_fact = false;

	BUF_EACH (const struct block_event, event, &block->events)
		has_fact |= event->kind == EV_FACT;
	return has_fact || survey->traces.earlier || !survey->traces.has_events;
}

static void
take(struct ev_sink *sink, const struct ev_block *block)
{
	struct survey *survey = (struct survey *)sink;
	const struct block_event *events = BUF_ITEMS(&block->events, struct block_event);
	size_t count = ev_block_count(block);
	char *verdicts = buf_room(&survey->sites, count + 1);

	if (!verdicts || may_change_ids(survey, block)) {
		for (size_t i = 0; i < count && !survey->sites.diag->stopped; i++) {
			struct ev ev = ev_block_visit(block, i);

			put(sink, &ev);
		}
		return;
	}
	memset(verdicts, 0, count + 1);
	for (size_t i = 0; i < count; i++) {
		char *verdict = &verdicts[events[i].site];
		struct ev ev = ev_block_visit(block, i);

		if (events[i].site && !*verdict)
			*verdict = judge(survey, &ev);
		if (events[i].site)
			see_slice(survey, &ev, *verdict);
		else
			see(survey, &ev);
	}
	survey->gatherer->take(survey->gatherer, block);
}

static void
put_bulk(struct ev_sink *sink, const struct ev_bulk *bulk)
{
	struct survey *survey = (struct survey *)sink;
	struct stream_census *census = &survey->findings->census;
	struct ev_bulk placed = *bulk;

	if (bulk->like.kind == EV_INSTANT)
		placed.like = *traces_place(&survey->traces, &bulk->like);
	census->span.end = MAX(census->span.end, bulk->like.time);
	census->by_kind[bulk->like.kind] += bulk->count;
	survey->gatherer->put_bulk(survey->gatherer, &placed);
}

static bool
has_name(void *context, struct text name)
{
	struct survey *survey = context;

	survey->key.len = 0;
	buf_add_byte(&survey->key, PLACE_THREAD);
	text_add(&survey->key, name);
	TABLE_EACH (const struct subject, subject, &survey->gathered.subjects.choice.all) {
		struct text key = subject->is.kind == KIND_SLICES ? text_in(&survey->key) : name;

		if (interner_find(&subject->groups.keys, text_str(key)) != NO_GROUP)
			return true;
	}
	return false;
}

static void
use_subjects(struct gathered *gathered)
{
	struct survey *survey = OWNER_OF(gathered, struct survey, gathered);
	struct subject *slices = subjects_find(&gathered->subjects, KIND_SLICES);

	if (slices && !gathered->diag->stopped)
		python_threads_settle(&survey->python, &slices->groups);
	if (gathered->diag->stopped)
		return;
	if (survey->is_of_xla && !survey->recorder.program.len)
		buf_add(&survey->recorder.program, STR("XLA's profiler"));
	recorder_describe(&survey->recorder, *survey->findings->format, has_name, survey,
	    &survey->findings->recorder);
	tops_find(survey->findings, gathered, &survey->loads);
}

static void
end(struct ev_sink *sink)
{
	struct survey *survey = (struct survey *)sink;

	findings_end_file(survey->findings);
	landmarks_finish(&survey->landmarks, survey->findings);
	group_keys_finish(&survey->keys, &survey->findings->keys);
	if (survey->gatherer)
		survey->gatherer->end(survey->gatherer);
	gathered_free(&survey->gathered);
	classifier_finish(&survey->classifier);
	traces_free(&survey->traces);
	ev_tracks_free(&survey->xla);
	python_threads_free(&survey->python);
	BUFS_FREE(&survey->recorder.program, &survey->recorder.machine, &survey->sites,
	    &survey->key, &survey->holds, &survey->loads.of_tracks, &survey->loads.of_devices);
	free(survey);
}

struct ev_sink *
info_survey_open(struct findings *findings)
{
	struct diag *diag = findings->diag;
	struct survey *survey = allocate(diag, sizeof *survey);

	if (!survey)
		return NULL;
	*survey = (struct survey){{put, end, {0}, prepare, take, put_bulk}, .findings = findings,
	    .stat_options.keys.diag = diag, .loads = {NULL, buf_new(diag), buf_new(diag)},
	    .traces = traces_new(diag), .holds = buf_new(diag), .xla = ev_tracks_new(diag),
	    .python = python_threads_new(diag), .recorder = {buf_new(diag), buf_new(diag)},
	    .landmarks = landmarks_new(diag), .keys = group_keys_new(diag), .sites = buf_new(diag),
	    .key = buf_new(diag)};
	survey->gathered = gathered_new(&survey->stat_options, diag);
	survey->gathered.use = use_subjects;
	survey->gathered.add_place = add_place;
	survey->gathered.watch = watch;
	classifier_start(&survey->classifier, &survey->no_patterns, diag);
	survey->gatherer = survey->loads.nester =
	    gather_open(NEED_NESTING | NEED_LOADS, &survey->gathered);
	if (!survey->gatherer) {
		end(&survey->sink);
		return NULL;
	}
	survey->sink.needs = survey->gatherer->needs;
	survey->sink.needs.ignores_slice_arguments = false;
	survey->sink.needs.skims_arguments = true;
	survey->sink.needs.device_work = survey->sink.needs.trace_starts = true;
	return &survey->sink;
}
