#include "format/pftrace/android/frame_timeline.h"

#include "ev/args.h"
#include "ev/fields.h"
#include "format/pftrace/android/frame_pack.h"
#include "format/pftrace/android/jank.h"

/* Tokens are looked up within a few frames; this is minutes of them. */
#define REMEMBERED_TOKENS 16384

struct start {
	const struct ev_track *place; /* NULL if the frame is ignored */
	uint32_t lane;
	int64_t time, token;
	uint64_t serial;
};

struct frame {
	struct start start;
	struct buf fields;
};

struct pf_timeline
pf_timeline_new(struct pf_replay *replay)
{
	struct table bufs = table_new(sizeof(struct buf), replay->diag);

	return (struct pf_timeline){
	    replay, table_new(sizeof(struct frame), replay->diag), {bufs, bufs}, {bufs, bufs}};
}

static void
forget_older(struct pf_recent *recent)
{
	struct table emptied = recent->older;

	table_free_bufs(&emptied);
	recent->older = recent->newer;
	recent->newer = emptied;
}

static struct buf *
recall(struct pf_recent *recent, struct str key, bool *added)
{
	if (table_count(&recent->newer) == REMEMBERED_TOKENS)
		forget_older(recent);

	struct buf *value = table_find(&recent->older, key);
	*added = false;
	if (!value && (value = table_add(&recent->newer, key, added)))
		value->diag = recent->newer.entries.diag;
	return value;
}

static struct ev
event_of(enum ev_kind kind, const struct start *start, struct ev_digits *name)
{
	return pf_event_at(kind, start->place, start->time, ev_signed_id(name, start->token));
}

static void
end_frame(struct pf_timeline *timeline, struct frame *frame, int64_t time, enum ev_open open)
{
	struct pf_replay *replay = timeline->replay;
	const struct start *start = &frame->start;
	struct ev_digits name;

	if (start->place) {
		struct ev ev = event_of(EV_SLICE, start, &name);

		ev.duration = time * EV_NS - ev.time;
		text_keep(&replay->fields, text_in(&frame->fields));
		ev_add_open(&replay->fields, open);
		pf_give(replay, &ev, start->lane, start->serial);
		pf_lane_release(&replay->tracks->places, start->place, start->lane);
	}
	buf_free(&frame->fields);
	table_remove(&timeline->frames, frame);
}

/* A frame that is ignored, until place_frame(). */
static struct frame *
add_frame(struct pf_timeline *timeline, int64_t cookie, int64_t time, int64_t token)
{
	struct frame *frame = table_find(&timeline->frames, STR_OF(cookie));

	if (frame)
		end_frame(timeline, frame, time, EV_OPEN_END);
	if ((frame = table_add(&timeline->frames, STR_OF(cookie), NULL)))
		*frame = (struct frame){
		    {.time = time, .token = token, .serial = ++timeline->replay->serial},
		    buf_new(timeline->replay->diag)};
	return frame;
}

static bool
place_frame(struct pf_timeline *timeline, struct frame *frame, int32_t pid, bool actual)
{
	struct pf_tracks *tracks = timeline->replay->tracks;

	if (!frame)
		return false;
	frame->start.place = pf_place_in_process(&tracks->tasks, &tracks->places, pid,
	    actual ? TEXT(FRAME_ACTUAL_TRACK) : TEXT(FRAME_EXPECTED_TRACK));
	frame->start.lane = pf_lane_take(&tracks->places, frame->start.place);
	return frame->start.place != NULL;
}

static void
give_flow(struct pf_timeline *timeline, enum ev_kind kind, const struct start *start)
{
	struct pf_replay *replay = timeline->replay;
	struct ev_digits name;
	struct ev ev = event_of(kind, start, &name);

	replay->fields.len = 0;
	ev_add_attr(&replay->fields, TEXT("id"), TEXT(FRAME_FLOW_PREFIX));
	text_add_uint(&replay->fields, timeline->flow_count);
	pf_give(replay, &ev, start->lane, ++replay->serial);
}

static bool
start_display(
    struct pf_timeline *timeline, int64_t time, const Pf__DisplayFrame *given, bool actual)
{
	if (!given->has_cookie || !given->has_token || !given->has_pid)
		return false;

	struct frame *frame = add_frame(timeline, given->cookie, time, given->token);
	if (!place_frame(timeline, frame, given->pid, actual))
		return true;
	ev_add_int(&frame->fields, TEXT(FRAME_DISPLAY_TOKEN), given->token);
	if (!actual)
		return true;
	pf_add_jank(&frame->fields, &given->base);

	bool added;
	struct buf *surfaces = recall(&timeline->surfaces, STR_OF(given->token), &added);
	for (size_t i = 0; surfaces && i < BUF_COUNT(surfaces, struct start); i++) {
		timeline->flow_count++;
		give_flow(timeline, EV_FLOW_START, &BUF_ITEMS(surfaces, struct start)[i]);
		give_flow(timeline, EV_FLOW_FINISH, &frame->start);
	}
	if (surfaces)
		buf_free(surfaces);
	return true;
}

static bool
start_surface(
    struct pf_timeline *timeline, int64_t time, const Pf__SurfaceFrame *given, bool actual)
{
	if (!given->has_cookie || !given->has_token || !given->has_display_frame_token ||
	    !given->has_pid)
		return false;

	struct frame *frame = add_frame(timeline, given->cookie, time, given->token);
	int64_t key[] = {given->pid, given->token};
	bool added;

	/* All the layers of an app's frame have one expectation. */
	if (!actual && recall(&timeline->expected, STR_OF(key), &added) && !added) {
		diag_count(timeline->replay->diag, "pftrace.repeated_expectations", 1);
		return true;
	}
	if (!place_frame(timeline, frame, given->pid, actual))
		return true;
	ev_add_int(&frame->fields, TEXT(FRAME_SURFACE_TOKEN), given->token);
	ev_add_int(&frame->fields, TEXT(FRAME_DISPLAY_TOKEN), given->display_frame_token);
	ev_add_string(&frame->fields, TEXT(FRAME_LAYER), str_from_binary(given->layer_name));
	if (!actual)
		return true;
	pf_add_jank(&frame->fields, &given->base);

	struct buf *surfaces =
	    recall(&timeline->surfaces, STR_OF(given->display_frame_token), &added);
	if (surfaces)
		BUF_PUSH(surfaces, frame->start);
	return true;
}

static bool
play_end(struct pf_timeline *timeline, int64_t time, const Pf__FrameEnd *end)
{
	struct frame *frame = table_find(&timeline->frames, STR_OF(end->cookie));

	if (!end->has_cookie)
		return false;
	if (frame)
		end_frame(timeline, frame, time, EV_CLOSED);
	else
		diag_skip(timeline->replay->diag, "pftrace.lone_frame_ends", 1,
		    "the end of a frame has no start; dropped it");
	return true;
}

static bool
play(struct pf_timeline *timeline, int64_t time, const Pf__TimelineEvent *event)
{
	if (event->expected_display_frame_start)
		return start_display(timeline, time, event->expected_display_frame_start, false);
	if (event->actual_display_frame_start)
		return start_display(timeline, time, event->actual_display_frame_start, true);
	if (event->expected_surface_frame_start)
		return start_surface(timeline, time, event->expected_surface_frame_start, false);
	if (event->actual_surface_frame_start)
		return start_surface(timeline, time, event->actual_surface_frame_start, true);
	return event->frame_end && play_end(timeline, time, event->frame_end);
}

void
pf_timeline_play(struct pf_timeline *timeline, int64_t time, struct str message)
{
	struct pf_replay *replay = timeline->replay;
	const Pf__TimelineEvent *event =
	    arena_unpack(&replay->arena, &pf__timeline_event__descriptor, message);

	if (time < 0 || time >= PF_NEVER)
		diag_warn(replay->diag, "pftrace.bad_frame_times",
		    "a frame's time is out of range; skipped it");
	else if (!event || !play(timeline, time, event))
		diag_warn(replay->diag, "pftrace.bad_frames",
		    "a frame lacks its cookie, pid or token; skipped it");
}

void
pf_timeline_finish(struct pf_timeline *timeline)
{
	while (table_count(&timeline->frames))
		end_frame(timeline, table_at(&timeline->frames, 0), timeline->replay->last_time,
		    EV_OPEN_END);
	table_free(&timeline->frames);
	for (int generation = 0; generation < 2; generation++) {
		forget_older(&timeline->expected);
		forget_older(&timeline->surfaces);
	}
}
