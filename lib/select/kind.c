#include "select/kind.h"

#include "ev/sample.h"
#include "ev/scheduling.h"
#include "select/roles.h"

/* The tracks of a device on which XLA groups the work of its other tracks. */
static const char *const summary_tracks[] = {"Steps", "XLA Modules", "XLA TraceMe", "Source code",
    "Launch Stats", "Framework Name Scope", "Framework Ops", "TensorFlow Name Scope",
    "TensorFlow Ops", "Sparse Core Steps", "Sparse Core Modules"};

/* This is the work itself on a TPU, but on a GPU it groups the kernels of the streams. */
#define XLA_OPS_TRACK "XLA Ops"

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

static bool
is_of_device(const struct ev_track *track)
{
	return has_part(track->process->naming.name,
	    text_equal(track->naming.name, TEXT(XLA_OPS_TRACK)) ? STR("/device:GPU")
								: STR("/device:"));
}

bool
is_summary_track(const struct ev_track *track)
{
	return may_name_summaries(track->naming.name) && is_of_device(track);
}

NOINLINE static bool
is_on_summary_track(struct slice_classifier *classifier, const struct ev *slice)
{
	const struct ev_track *track = ev_tracks_find(&classifier->tracks, slice, 0);

	return track && track->naming.name.len && is_of_device(track);
}

/* JAX records its own calls, as "$profiler.py:91 start_trace". They can take many seconds. */
static bool
is_profiler_call(struct str name)
{
	return str_starts(name, STR("$profiler.py:")) &&
	    (str_ends(name, STR(" start_trace")) || str_ends(name, STR(" stop_trace")));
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

ALWAYS_INLINE enum kind
kind_of_slice(const struct ev *slice, struct text category)
{
	enum scheduling_kind scheduling = scheduling_kind_of(slice);

	if (scheduling != SCHEDULING_NONE)
		return scheduling == SCHEDULING_STATE ? KIND_STATES : KIND_CPUS;
	if (is_drawn(category))
		return KIND_DRAWN;
	if (text_equal(category, TEXT(EV_WAIT_CATEGORY)))
		return KIND_WAITS;
	if (text_equal(category, TEXT(EV_GC_CATEGORY)))
		return KIND_GC;
	if (is_gpu_annotation(category))
		return KIND_GPU_ANNOTATIONS;
	if (is_recording_span(category, slice->name) || is_profiler_call(text_str(slice->name)))
		return KIND_PROFILER;
	return is_llvm_total(slice) ? KIND_SUMMARIES : KIND_SLICES;
}

enum kind
slice_classify(struct slice_classifier *classifier, const struct ev *slice, struct text category)
{
	enum kind kind = kind_of_slice(slice, category);

	return kind == KIND_SLICES && classifier->has_summary_tracks &&
		is_on_summary_track(classifier, slice)
	    ? KIND_SUMMARIES
	    : kind;
}

enum kind
kind_of_event(const struct ev *ev)
{
	uint64_t tid;

	if (ev->kind == EV_TRACK_NAME && str_starts(text_str(ev->track), STR(EV_STATE_TRACK)) &&
	    scheduling_track_number(ev->track, &tid))
		return KIND_STATES;
	if (!ev_is_timed(ev->kind))
		return KINDS;
	if (ev->kind == EV_COUNTER)
		return KIND_COUNTERS;
	if (ev_is_flow(ev->kind))
		return KIND_FLOWS;
	if (ev->kind != EV_INSTANT && ev->kind != EV_ASYNC_INSTANT)
		return kind_of_slice(ev, slice_category(ev));
	if (ev_has_stack(ev))
		return KIND_SAMPLES;
	return ev_is_spe_record(ev) ? KIND_SPE : KIND_INSTANTS;
}
