#include "format/pftrace/read/replay.h"

#include "ev/fields.h"
#include "format/pftrace/android/frame_timeline.h"
#include "format/pftrace/android/graphics_frames.h"
#include "format/pftrace/read/flows.h"
#include "order/ev_sorter.h"
#include "order/pairer.h"

struct player {
	struct pf_replay replay;
	struct pairer pairer;
	struct sorter *flows;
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
play_value(struct pf_replay *replay, struct pf_track *track, int64_t time, struct text digits)
{
	/* Its descriptor may have been overwritten. */
	if (!track->is_counter && !track->home) {
		track->is_counter = true;
		text_keep(&track->key, TEXT("value"));
	}
	if (!pf_track_resolve(replay->tracks, track, TEXT("")))
		return;

	struct ev ev = pf_event_at(EV_COUNTER, track->home, time, text_in(&track->name));
	text_keep(&replay->fields, text_in(&track->attrs));
	ev_add_literal(
	    &replay->fields, track->is_counter ? text_in(&track->key) : TEXT("value"), digits);
	pf_give(replay, &ev, 0, ++replay->serial);
}

static void
play_on_track(struct player *player, struct pf_track *track, enum ev_kind kind, int64_t time,
    const struct pf_record *record)
{
	struct pf_replay *replay = &player->replay;

	if (kind == EV_END && !track->depth) {
		diag_warn(replay->diag, "pftrace.lone_ends", "an end has no begin; dropped it");
		return;
	}
	if (!pf_track_resolve(replay->tracks, track, record->name))
		return;
	if (kind == EV_BEGIN && !track->depth++ && !track->lane_is_fixed)
		track->lane = pf_lane_take(replay->tracks, track->home);

	/* Only a slice can hold a flow. */
	struct ev ev = pf_event_at(kind == EV_INSTANT && record->flows.len ? EV_SLICE : kind,
	    track->home, time, record->name);
	ev.duration = record->head.duration * EV_NS;
	text_keep(&replay->fields, record->fields);
	if (kind == EV_BEGIN || kind == EV_END) {
		take_fields(replay, &ev, track->lane);
		pairer_put(&player->pairer, &ev, ++replay->serial);
	} else {
		pf_give(replay, &ev, ev_is_async(kind) || kind == EV_COUNTER ? 0 : track->lane,
		    ++replay->serial);
	}
	if (ev_end_time(&ev) <= EV_TIME_MAX)
		pairer_observe(&player->pairer, track->home, ev_end_time(&ev));
	pf_flows_add(replay, player->flows, record->flows, &ev, track->lane);
	if (kind == EV_END && !--track->depth && !track->lane_is_fixed) {
		pf_lane_release(replay->tracks, track->home, track->lane);
		track->lane = 0;
	}
}

static void
play_event(struct player *player, int64_t time, const struct pf_record *record)
{
	const struct pf_head *head = &record->head;
	struct pf_tracks *tracks = player->replay.tracks;
	struct pf_track *track = head->by_thread
	    ? pf_track_of_thread(tracks, head->pid, (int64_t)head->track)
	    : pf_track_of_uuid(tracks, head->track);

	if (!track)
		return;
	if (head->kind == RECORD_VALUE) {
		play_value(&player->replay, track, time, record->fields);
	} else if (head->kind == RECORD_STATE) {
		/* A state lasts until the next, which has no name if it is none. */
		if (track->depth)
			play_on_track(player, track, EV_END, time, &(struct pf_record){0});
		if (record->name.len)
			play_on_track(player, track, EV_BEGIN, time, record);
	} else {
		play_on_track(player, track, (enum ev_kind)head->kind, time, record);
	}
}

static void
keep_pair(void *events, const struct ev *slice, uint64_t serial)
{
	sorter_add_ev(events, slice, serial);
}

void
pf_replay(
    struct pf_records *records, struct pf_tracks *tracks, struct sorter *events, size_t budget)
{
	struct diag *diag = records->diag;
	struct player player = {{diag, tracks, events, 0, records->latest, arena_new(diag),
				    buf_new(diag), buf_new(diag)},
	    pairer_new(keep_pair, events, &tracks->places, diag), sorter_open(budget, diag)};
	struct pf_replay *replay = &player.replay;
	struct pf_graphics graphics = pf_graphics_new(replay);
	struct pf_timeline timeline = pf_timeline_new(replay);
	struct pf_record record;

	for (int64_t time; pf_records_next(records, &time, &record);) {
		if (record.head.kind == RECORD_GRAPHICS_FRAME)
			pf_graphics_play(&graphics, time, text_str(record.fields));
		else if (record.head.kind == RECORD_FRAME_TIMELINE)
			pf_timeline_play(&timeline, time, text_str(record.fields));
		else
			play_event(&player, time, &record);
	}
	pf_graphics_finish(&graphics);
	pf_timeline_finish(&timeline);
	pairer_finish(&player.pairer);
	if (player.flows)
		pf_flows_join(replay, player.flows);
	sorter_close(player.flows);
	arena_free(&replay->arena);
	buf_free(&replay->fields);
	buf_free(&replay->label);
}
