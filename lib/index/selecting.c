#include "index/selecting.h"

#include "ev/reader.h"
#include "select/kind.h"

#define SLICE_KINDS \
	(SET_OF(KIND_SLICES) | SET_OF(KIND_DRAWN) | SET_OF(KIND_GPU_ANNOTATIONS) | \
	    SET_OF(KIND_WAITS) | SET_OF(KIND_GC) | SET_OF(KIND_SUMMARIES) | SET_OF(KIND_PROFILER))

static const kind_set kinds_of_classes[CLASSES] = {
    [CLASS_SLICES] = SLICE_KINDS,
    [CLASS_SCHEDULING] = SCHEDULING_KINDS,
    [CLASS_INSTANTS] = SET_OF(KIND_INSTANTS) | SET_OF(KIND_SPE),
    [CLASS_SAMPLES] = SET_OF(KIND_SAMPLES),
    [CLASS_ASYNC] = SLICE_KINDS | SET_OF(KIND_INSTANTS),
    [CLASS_FLOWS] = SET_OF(KIND_FLOWS),
    [CLASS_COUNTERS] = SET_OF(KIND_COUNTERS),
};

struct namer {
	struct ev_sink sink;
	struct ev_tracks *tracks;
};

static void
take_name(struct ev_sink *sink, const struct ev *ev)
{
	if (!ev_is_timed(ev->kind))
		ev_tracks_name(((struct namer *)sink)->tracks, ev);
}

void
index_read_names(struct index *index, struct ev_tracks *tracks)
{
	struct namer namer = {{take_name}, tracks};
	struct diag *diag = index->in->diag;
	bool was_dry_run = diag->dry_run;

	index_narrow(index, &(struct index_part){.window = WINDOW_OF_ALL_TIME});
	diag->dry_run = true;
	ev_decode(index->in, NULL, &namer.sink);
	diag->dry_run = was_dry_run;
	input_nowhere(index->in);
}

struct chooser {
	const struct selector *selector;
	struct ev_tracks *tracks;
	struct buf scratch;
	unsigned all, chosen; /* the flags of the tracks */
};

static bool
is_chosen_name(void *context, struct text name)
{
	struct chooser *chooser = context;
	struct ev slice = ev_new(EV_SLICE, TEXT(""), TEXT(""), name);

	return selector_passes(chooser->selector, SET_OF(KEY_NAME), &slice, &chooser->scratch);
}

static bool
is_chosen_track(void *context, const struct ev *place, unsigned flags)
{
	struct chooser *chooser = context;
	const struct ev_track *track = ev_tracks_find(chooser->tracks, place, 0);
	bool is_chosen =
	    track && selector_passes_place(chooser->selector, PLACE_KEYS, track, &chooser->scratch);

	chooser->all |= flags;
	if (is_chosen)
		chooser->chosen |= flags & ~(is_summary_track(track) ? TRACK_HAS_WORK : 0U);
	return is_chosen;
}

/* Frames of flows and of async slices do not list their tracks. */
static void
choose_tracks(struct index *index, struct chooser *chooser, struct index_part *part)
{
	part->tracks = index_mark_tracks(index, is_chosen_track, chooser);
	if (!(chooser->chosen & TRACK_HAS_FLOWS))
		part->classes &= ~CLASS_BIT(CLASS_FLOWS);
	if (!(chooser->chosen & TRACK_HAS_ASYNC))
		part->classes &= ~CLASS_BIT(CLASS_ASYNC);
}

void
index_select(struct index *index, const struct selector *selector, struct ev_tracks *tracks,
    struct index_part *part)
{
	struct chooser chooser = {selector, tracks, buf_new(index->in->diag)};
	kind_set kept = 0;

	for (enum kind kind = 0; kind < KINDS; kind++)
		kept |= selector_drops_kind(selector, kind) ? 0 : SET_OF(kind);
	for (enum frame_class class = 0; class < CLASSES; class ++) {
		if (kinds_of_classes[class] && !(kinds_of_classes[class] & kept))
			part->classes &= ~CLASS_BIT(class);
	}
	if (selector->keys & PLACE_KEYS)
		choose_tracks(index, &chooser, part);
	if (set_has(selector->keys, KEY_NAME))
		part->names = index_mark_names(index, is_chosen_name, &chooser);

	/* The last value that passes such a test may be any earlier one. */
	part->wants_earlier_counters =
	    selector->keys & (SET_OF(KEY_ARGUMENT) | SET_OF(KEY_CATEGORY));
	buf_free(&chooser.scratch);
}

/*
 * Whether a report would add up the same kind of event if the other tracks were not there. Of two
 * slices that cross, which one moves to a lane can depend on those too.
 */
static bool
chooses_alike(const struct chooser *chooser)
{
	const unsigned rivals = TRACK_HAS_WORK | TRACK_HAS_ASYNC | TRACK_HAS_OTHER_SAMPLES;

	if (chooser->chosen & TRACK_HAS_LANES)
		return false;
	return chooser->chosen & TRACK_HAS_WORK ||
	    (chooser->chosen & TRACK_HAS_SAMPLES && !(chooser->all & rivals));
}

void
indexed_decode(struct input *in, const void *options, struct ev_sink *sink)
{
	struct index *index = sink->needs.only_tracks ? index_open(in) : NULL;

	if (index) {
		struct ev_tracks tracks = ev_tracks_new(in->diag);
		struct chooser chooser = {sink->needs.only_tracks, &tracks, buf_new(in->diag)};
		struct index_part part = INDEX_WHOLE;

		index_read_names(index, &tracks);
		choose_tracks(index, &chooser, &part);
		index_narrow(index, chooses_alike(&chooser) ? &part : &INDEX_WHOLE);
		buf_free(&chooser.scratch);
		ev_tracks_free(&tracks);
	}
	ev_decode(in, options, sink);
	index_close(index);
}
