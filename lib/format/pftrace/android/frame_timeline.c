/* SurfaceFlinger's FrameTimeline: the expected and actual frames of apps and of the display. */

#include "ev/args.h"
#include "ev/fields.h"
#include "format/pftrace/android/frames.h"
#include "format/pftrace/read/replay.h"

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

void
pf_timeline_start(struct pf_replay *replay)
{
	struct table bufs = table_new(sizeof(struct buf), replay->diag);

	replay->frames = table_new(sizeof(struct frame), replay->diag);
	replay->expected = replay->surfaces = (struct pf_recent){bufs, bufs};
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
end_frame(struct pf_replay *replay, struct frame *frame, int64_t time, enum ev_open open)
{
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
	table_remove(&replay->frames, frame);
}

/* A frame that is ignored, until place_frame(). */
static struct frame *
add_frame(struct pf_replay *replay, int64_t cookie, int64_t time, int64_t token)
{
	struct frame *frame = table_find(&replay->frames, STR_OF(cookie));

	if (frame)
		end_frame(replay, frame, time, EV_OPEN_END);
	if ((frame = table_add(&replay->frames, STR_OF(cookie), NULL)))
		*frame = (struct frame){{.time = time, .token = token, .serial = ++replay->serial},
		    buf_new(replay->diag)};
	return frame;
}

static bool
place_frame(struct pf_replay *replay, struct frame *frame, int32_t pid, bool actual)
{
	struct pf_tracks *tracks = replay->tracks;

	if (!frame)
		return false;
	frame->start.place = pf_place_in_process(
	    &tracks->tasks, pid, actual ? TEXT(FRAME_ACTUAL_TRACK) : TEXT(FRAME_EXPECTED_TRACK));
	frame->start.lane = pf_lane_take(&tracks->places, frame->start.place);
	return frame->start.place != NULL;
}

static void
give_flow(struct pf_replay *replay, enum ev_kind kind, const struct start *start)
{
	struct ev_digits name;
	struct ev ev = event_of(kind, start, &name);

	replay->fields.len = 0;
	ev_add_attr(&replay->fields, TEXT("id"), TEXT(FRAME_FLOW_PREFIX));
	text_add_uint(&replay->fields, replay->frame_flows);
	pf_give(replay, &ev, start->lane, ++replay->serial);
}

static bool
start_display(struct pf_replay *replay, int64_t time, const Pf__DisplayFrame *given, bool actual)
{
	if (!given->has_cookie || !given->has_token || !given->has_pid)
		return false;

	struct frame *frame = add_frame(replay, given->cookie, time, given->token);
	if (!place_frame(replay, frame, given->pid, actual))
		return true;
	ev_add_int(&frame->fields, TEXT(FRAME_DISPLAY_TOKEN), given->token);
	if (!actual)
		return true;
	pf_add_jank(&frame->fields, &given->base);

	bool added;
	struct buf *surfaces = recall(&replay->surfaces, STR_OF(given->token), &added);
	for (size_t i = 0; surfaces && i < BUF_COUNT(surfaces, struct start); i++) {
		replay->frame_flows++;
		give_flow(replay, EV_FLOW_START, &BUF_ITEMS(surfaces, struct start)[i]);
		give_flow(replay, EV_FLOW_FINISH, &frame->start);
	}
	if (surfaces)
		buf_free(surfaces);
	return true;
}

static bool
start_surface(struct pf_replay *replay, int64_t time, const Pf__SurfaceFrame *given, bool actual)
{
	if (!given->has_cookie || !given->has_token || !given->has_display_frame_token ||
	    !given->has_pid)
		return false;

	struct frame *frame = add_frame(replay, given->cookie, time, given->token);
	int64_t key[] = {given->pid, given->token};
	bool added;

	/* All the layers of an app's frame have one expectation. */
	if (!actual && recall(&replay->expected, STR_OF(key), &added) && !added) {
		diag_count(replay->diag, "pftrace.repeated_expectations", 1);
		return true;
	}
	if (!place_frame(replay, frame, given->pid, actual))
		return true;
	ev_add_int(&frame->fields, TEXT(FRAME_SURFACE_TOKEN), given->token);
	ev_add_int(&frame->fields, TEXT(FRAME_DISPLAY_TOKEN), given->display_frame_token);
	ev_add_string(&frame->fields, TEXT(FRAME_LAYER), str_from_binary(given->layer_name));
	if (!actual)
		return true;
	pf_add_jank(&frame->fields, &given->base);

	struct buf *surfaces =
	    recall(&replay->surfaces, STR_OF(given->display_frame_token), &added);
	if (surfaces)
		BUF_PUSH(surfaces, frame->start);
	return true;
}

static bool
play_end(struct pf_replay *replay, int64_t time, const Pf__FrameEnd *end)
{
	struct frame *frame = table_find(&replay->frames, STR_OF(end->cookie));

	if (!end->has_cookie)
		return false;
	if (frame)
		end_frame(replay, frame, time, EV_CLOSED);
	else
		diag_skip(replay->diag, "pftrace.lone_frame_ends", 1,
		    "the end of a frame has no start; dropped it");
	return true;
}

static bool
play(struct pf_replay *replay, int64_t time, const Pf__TimelineEvent *event)
{
	if (event->expected_display_frame_start)
		return start_display(replay, time, event->expected_display_frame_start, false);
	if (event->actual_display_frame_start)
		return start_display(replay, time, event->actual_display_frame_start, true);
	if (event->expected_surface_frame_start)
		return start_surface(replay, time, event->expected_surface_frame_start, false);
	if (event->actual_surface_frame_start)
		return start_surface(replay, time, event->actual_surface_frame_start, true);
	return event->frame_end && play_end(replay, time, event->frame_end);
}

void
pf_timeline_play(struct pf_replay *replay, int64_t time, struct str message)
{
	const Pf__TimelineEvent *event =
	    arena_unpack(&replay->reader->arena, &pf__timeline_event__descriptor, message);

	if (time < 0 || time >= PF_NEVER)
		diag_warn(replay->diag, "pftrace.bad_frame_times",
		    "a frame's time is out of range; skipped it");
	else if (!event || !play(replay, time, event))
		diag_warn(replay->diag, "pftrace.bad_frames",
		    "a frame lacks its cookie, pid or token; skipped it");
}

void
pf_timeline_finish(struct pf_replay *replay)
{
	while (table_count(&replay->frames))
		end_frame(replay, table_at(&replay->frames, 0), replay->reader->records.latest,
		    EV_OPEN_END);
	table_free(&replay->frames);
	for (int generation = 0; generation < 2; generation++) {
		forget_older(&replay->expected);
		forget_older(&replay->surfaces);
	}
}
