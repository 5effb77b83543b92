#include "select/kind.h"

#include "ev/sample.h"
#include "ev/scheduling.h"
#include "select/roles.h"

static const struct {
	const char *word, *singular, *plural;
} kinds[SUBJECT_KINDS] = {
    [SUBJECT_SLICES] = {"slices", "slice or instant", "slices and instants"},
    [SUBJECT_SAMPLES] = {"samples", "sample", "samples"},
    [SUBJECT_DRAWN] = {"samples", "slice drawn from samples", "slices drawn from samples"},
    [SUBJECT_CPUS] = {"cpus", "slice on a CPU", "slices on CPUs"},
    [SUBJECT_STATES] = {"states", "thread state", "thread states"},
    [SUBJECT_GPU_ANNOTATIONS] = {GPU_ANNOTATIONS, "GPU annotation", "GPU annotations"},
    [SUBJECT_SUMMARIES] = {"summaries", "summary of other slices", "summaries of other slices"},
    [SUBJECT_PROFILER] = {"profiler", "slice of the profiler", "slices of the profiler"},
    [SUBJECT_COUNTERS] = {"counters", "value of a counter", "values of counters"},
};

/* The tracks of a device on which XLA groups the work of its other tracks. */
static const char *const summary_tracks[] = {"Steps", "XLA Modules", "XLA TraceMe", "Source code",
    "Launch Stats", "Framework Name Scope", "Framework Ops", "TensorFlow Name Scope",
    "TensorFlow Ops", "Sparse Core Steps", "Sparse Core Modules"};

/* This is the work itself on a TPU, but on a GPU it groups the kernels of the streams. */
#define XLA_OPS_TRACK "XLA Ops"

const char *
subject_kind_word(enum subject_kind kind)
{
	return kinds[kind].word;
}

enum subject_kind
subject_kind_picked(const char *word)
{
	for (enum subject_kind kind = 0; kind < SUBJECT_KINDS; kind++) {
		if (strcmp(word, kinds[kind].word) == 0)
			return kind;
	}
	if (strcmp(word, SCHED_CPU_CATEGORY) == 0)
		return SUBJECT_CPUS;
	return strcmp(word, SCHED_STATE_CATEGORY) == 0 ? SUBJECT_STATES : SUBJECT_SAMPLES;
}

const char *
subject_kind_singular(enum subject_kind kind)
{
	return kinds[kind].singular;
}

const char *
subject_kind_plural(enum subject_kind kind)
{
	return kinds[kind].plural;
}

/* evmerge puts a label before the name of a process. */
static bool
has_part(struct text name, struct str part)
{
	return str_find(text_str(name), part).len;
}

static bool
may_name_summaries(struct text name)
{
	for (size_t i = 0; i < COUNT_OF(summary_tracks); i++) {
		if (str_equal(text_str(name), str_from(summary_tracks[i])))
			return true;
	}
	return text_equal(name, TEXT(XLA_OPS_TRACK));
}

/* Only the names that matter are kept, so other traces pay nothing. */
void
slice_classifier_name(struct slice_classifier *classifier, const struct ev *ev)
{
	bool names_track = ev->kind == EV_TRACK_NAME && may_name_summaries(ev->name);

	classifier->has_summary_tracks |= names_track;
	if (names_track || (ev->kind == EV_PROCESS_NAME && has_part(ev->name, STR("/device:"))))
		ev_tracks_name(&classifier->tracks, ev);
}

NOINLINE static bool
is_on_summary_track(struct slice_classifier *classifier, const struct ev *slice)
{
	const struct ev_track *track = ev_tracks_find(&classifier->tracks, slice, 0);

	if (!track || !track->naming.name.len || !track->process->naming.name.len)
		return false;
	return !text_equal(track->naming.name, TEXT(XLA_OPS_TRACK)) ||
	    has_part(track->process->naming.name, STR("/device:GPU"));
}

/* JAX records its own calls, as "$profiler.py:91 start_trace". They can take many seconds. */
static bool
is_profiler_call(struct str name)
{
	return str_starts(name, STR("$profiler.py:")) &&
	    (str_ends(name, STR(" start_trace")) || str_ends(name, STR(" stop_trace")));
}

/* The sum of all the slices of one name, which -ftime-trace draws on a track of its own. */
static bool
is_llvm_total(const struct ev *slice)
{
	return str_starts(text_str(slice->name), STR("Total ")) &&
	    ev_find_field(slice->fields, TEXT(LLVM_TOTAL_KEY)).ptr;
}

static bool
is_drawn(struct text category)
{
	return text_equal(category, TEXT(FLAME_CHART_CATEGORY)) ||
	    str_starts(text_str(category), STR(FLAME_CHART_CATEGORY ","));
}

struct text
drawn_slice_type(struct text category)
{
	return text_after(category, MIN(category.len, strlen(FLAME_CHART_CATEGORY ",")));
}

enum subject_kind
slice_classify(struct slice_classifier *classifier, const struct ev *slice, struct text category)
{
	enum sched_kind scheduling = sched_kind_of(slice);

	if (scheduling != SCHED_NONE)
		return scheduling == SCHED_STATE ? SUBJECT_STATES : SUBJECT_CPUS;
	if (is_drawn(category))
		return SUBJECT_DRAWN;
	if (is_gpu_annotation(category))
		return SUBJECT_GPU_ANNOTATIONS;
	if (is_recording_span(category, slice->name) || is_profiler_call(text_str(slice->name)))
		return SUBJECT_PROFILER;
	if (is_llvm_total(slice) ||
	    (classifier->has_summary_tracks && is_on_summary_track(classifier, slice)))
		return SUBJECT_SUMMARIES;
	return SUBJECT_SLICES;
}
