#include "format/pftrace/read/replay.h"

#include "ev/fields.h"
#include "format/pftrace/android/frame_timeline.h"
#include "format/pftrace/android/graphics_frames.h"
#include "format/pftrace/read/flow_uses.h"
#include "store/ev_sorter.h"
#include "timeline/pairer.h"

struct player {
	struct pf_replay replay;
	struct pf_reader *reader;
	struct pairer pairer;
	struct pf_flow_uses flows;
};

static void
take_fields(struct pf_replay *replay, struct ev *ev, uint32_t lane)
{
	if (lane)
		ev_add_attr_uint(&replay->fields, TEXT("lane"), lane);
	ev->fields = text_in(&replay->fields);
}

void
pf_give(struct pf_replay *replay, struct ev *ev, uint32_t lane, uint64_t serial)
{
	take_fields(replay, ev, lane);
	if (ev_check_time(ev, replay->diag))
		sorter_add_ev(replay->events, ev, serial);
}

static void
play_value(
    struct pf_replay *replay, struct pf_track *track, int64_t time, const struct pf_record *record)
{
	/* Its descriptor may have been overwritten. */
	if (!track->home && track->ids.kind == TASK_NONE)
		track->is_counter = true;
	if (!pf_track_resolve(replay->tracks, track, TEXT("")))
		return;

	struct ev ev = pf_event_at(EV_COUNTER, track->home, time, text_in(&track->name));
	text_keep(&replay->fields, text_in(&track->attrs));
	ev_add_attr(&replay->fields, TEXT("unit"), text_in(&track->unit));
	ev_add_attr(&replay->fields, TEXT("description"), text_in(&track->description));
	track->description.len = 0; /* it is too long to repeat */
	text_add(&replay->fields, record->fields);
	ev_add_literal(
	    &replay->fields, track->key.len ? text_in(&track->key) : TEXT("value"), record->name);
	pf_give(replay, &ev, 0, ++replay->serial);
}

static void
take_record_fields(struct player *player, const struct pf_record *record)
{
	struct pf_typed *typed = &player->reader->typed;

	text_keep(&player->replay.fields, record->fields);
	if (record->message.len)
		pf_add_typed(typed, &player->replay.fields, NULL, TEXT(""),
		    pf_schema_event(&typed->schema), record->message);
}

static void
play_on_track(struct player *player, struct pf_track *track, enum ev_kind kind, int64_t time,
    const struct pf_record *record)
{
	struct pf_replay *replay = &player->replay;
	struct pf_places *places = &replay->tracks->places;

	if (kind == EV_END && !track->open.len) {
		ev_count_lone_end(replay->diag, record->name);
		return;
	}
	if (!pf_track_resolve(replay->tracks, track, record->name))
		return;
	if (kind == EV_BEGIN && !track->open.len && !track->lane_is_fixed)
		track->lane = pf_lane_take(places, track->home);

	/* Only a slice can hold a flow. */
	struct ev ev = pf_event_at(kind == EV_INSTANT && record->flows.len ? EV_SLICE : kind,
	    track->home, time, record->name);
	ev.duration = record->head.duration * EV_NS;
	take_record_fields(player, record);
	if (kind == EV_BEGIN || kind == EV_END) {
		take_fields(replay, &ev, track->lane);
		pairer_put(&player->pairer, &ev, ++replay->serial);
	} else {
		pf_give(replay, &ev, ev_is_async(kind) || kind == EV_COUNTER ? 0 : track->lane,
		    ++replay->serial);
	}
	if (ev_end_time(&ev) <= EV_TIME_MAX)
		pairer_observe(&player->pairer, track->home, ev_end_time(&ev));
	pf_flow_uses_take(&player->flows, track, &ev, time, record->flows);
	if (kind == EV_END && !track->open.len && !track->lane_is_fixed) {
		pf_lane_release(places, track->home, track->lane);
		track->lane = 0;
	}
}

/* NULL without memory. */
static struct ev_track *
place_of(struct pf_tracks *tracks, struct pf_head head)
{
	if (head.where == AT_PLACE)
		return head.place;
	if (head.where == ON_TRACK)
		return head.track && pf_track_resolve(tracks, head.track, TEXT(""))
		    ? head.track->home
		    : NULL;
	if (head.where == ON_THREAD)
		return pf_thread_place(&tracks->tasks, &tracks->places, head.pid, head.tid);
	return pf_place_in_process(&tracks->tasks, &tracks->places, head.pid, TEXT(""));
}

/* For a record that has no part in the nesting of a track. */
static void
play_at_place(struct player *player, int64_t time, const struct pf_record *record)
{
	struct pf_replay *replay = &player->replay;
	struct ev_track *place = place_of(replay->tracks, record->head);
	struct pf_task_news news;

	if (!place)
		return;
	if (record->head.kind == RECORD_TASK) {
		memcpy(&news, record->message.ptr, sizeof news);
		pf_task_learn(&replay->tracks->tasks, &replay->tracks->places, place, &news,
		    record->name, record->fields);
		return;
	}

	struct ev ev = pf_event_at((enum ev_kind)record->head.kind, place, time, record->name);
	ev.duration = record->head.duration * EV_NS;
	replay->fields.len = 0;
	if (record->head.kind == RECORD_SAMPLE) {
		struct ev_stack *stack = &player->reader->stacks.stack;

		pf_stacks_spell(&player->reader->stacks, record->message);
		ev_stack_finish(
		    stack, TEXT(""), (int64_t)record->head.duration * EV_WEIGHT_ONE, record->name);
		ev = ev_stack_event(stack, ev.time, ev.process, ev.track);
		text_add(&replay->fields, ev.fields);
	}
	text_add(&replay->fields, record->fields);
	pf_give(replay, &ev, 0, ++replay->serial);
}

static void
play_event(struct player *player, int64_t time, const struct pf_record *record)
{
	struct pf_head head = record->head;

	if (head.kind == RECORD_TASK || head.kind == RECORD_SAMPLE || head.where == IN_PROCESS ||
	    head.where == AT_PLACE) {
		play_at_place(player, time, record);
		return;
	}

	struct pf_track *track = head.where == ON_TRACK
	    ? head.track
	    : pf_track_of_thread(player->replay.tracks, head.pid, head.tid);
	if (!track)
		return;
	if (head.kind == RECORD_VALUE) {
		play_value(&player->replay, track, time, record);
	} else if (head.kind == RECORD_STATE) {
		/* A state lasts until the next, which has no name if it is none. */
		if (track->open.len)
			play_on_track(player, track, EV_END, time, &(struct pf_record){0});
		if (record->name.len)
			play_on_track(player, track, EV_BEGIN, time, record);
	} else {
		play_on_track(player, track, (enum ev_kind)head.kind, time, record);
	}
}

static void
keep_pair(void *events, const struct ev *slice, uint64_t serial)
{
	sorter_add_ev(events, slice, serial);
}

void
pf_replay(struct pf_reader *reader)
{
	struct diag *diag = reader->diag;
	struct pf_tracks *tracks = &reader->tracks;
	struct player player = {{diag, tracks, reader->events, 0, reader->records.latest,
				    arena_new(diag), buf_new(diag), buf_new(diag)},
	    reader, pairer_new(keep_pair, reader->events, &tracks->places.named, diag)};
	struct pf_replay *replay = &player.replay;
	struct pf_graphics graphics = pf_graphics_new(replay);
	struct pf_timeline timeline = pf_timeline_new(replay);
	struct pf_record record;

	player.flows = pf_flow_uses_new(replay);
	for (int64_t time; pf_records_next(&reader->records, &time, &record);) {
		tracks->tasks.now = time;
		if (record.head.kind == RECORD_GRAPHICS_FRAME)
			pf_graphics_play(&graphics, time, record.message);
		else if (record.head.kind == RECORD_FRAME_TIMELINE)
			pf_timeline_play(&timeline, time, record.message);
		else
			play_event(&player, time, &record);
	}
	pf_graphics_finish(&graphics);
	pf_timeline_finish(&timeline);
	pairer_finish(&player.pairer);
	pf_flow_uses_finish(&player.flows);
	arena_free(&replay->arena);
	buf_free(&replay->fields);
	buf_free(&replay->label);
}
