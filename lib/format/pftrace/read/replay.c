#include "format/pftrace/read/replay.h"

#include "ev/fields.h"
#include "store/ev_sorter.h"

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
		sorter_add_ev(replay->reader->events, ev, serial);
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
play_on_track(struct pf_replay *replay, struct pf_track *track, enum ev_kind kind, int64_t time,
    const struct pf_record *record)
{
	struct pf_arguments *args = &replay->reader->args;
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
	text_keep(&replay->fields, record->fields);
	if (record->message.len)
		pf_add_typed(args, &replay->fields, TEXT(""), pf_schema_event(&args->schema),
		    record->message);
	if (kind == EV_BEGIN || kind == EV_END) {
		take_fields(replay, &ev, track->lane);
		pairer_put(&replay->pairer, &ev, ++replay->serial);
	} else {
		pf_give(replay, &ev, ev_is_async(kind) || kind == EV_COUNTER ? 0 : track->lane,
		    ++replay->serial);
	}
	if (ev_end_time(&ev) <= EV_TIME_MAX)
		pairer_observe(&replay->pairer, track->home, ev_end_time(&ev));
	pf_flow_uses_take(replay, track, &ev, time, record->flows);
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
		return pf_thread_place(&tracks->tasks, head.pid, head.tid);
	return pf_place_in_process(&tracks->tasks, head.pid, TEXT(""));
}

/* For a record that has no part in the nesting of a track. */
static void
play_at_place(struct pf_replay *replay, int64_t time, const struct pf_record *record)
{
	struct ev_track *place = place_of(replay->tracks, record->head);
	struct pf_task_news news;

	if (!place)
		return;
	if (record->head.kind == RECORD_TASK) {
		memcpy(&news, record->message.ptr, sizeof news);
		pf_task_learn(&replay->tracks->tasks, place, &news, record->name, record->fields);
		return;
	}

	struct ev ev = pf_event_at((enum ev_kind)record->head.kind, place, time, record->name);
	ev.duration = record->head.duration * EV_NS;
	replay->fields.len = 0;
	if (record->head.kind == RECORD_SAMPLE) {
		struct ev_stack *stack = &replay->reader->stacks.stack;

		pf_stacks_spell(&replay->reader->stacks, record->message);
		ev_stack_finish(
		    stack, TEXT(""), (int64_t)record->head.duration * EV_WEIGHT_ONE, record->name);
		ev = ev_stack_event(stack, ev.time, ev.process, ev.track);
		text_add(&replay->fields, ev.fields);
	}
	text_add(&replay->fields, record->fields);
	pf_give(replay, &ev, 0, ++replay->serial);
}

static void
play_event(struct pf_replay *replay, int64_t time, const struct pf_record *record)
{
	struct pf_head head = record->head;

	if (head.kind == RECORD_TASK || head.kind == RECORD_SAMPLE || head.where == IN_PROCESS ||
	    head.where == AT_PLACE) {
		play_at_place(replay, time, record);
		return;
	}

	struct pf_track *track = head.where == ON_TRACK
	    ? head.track
	    : pf_track_of_thread(replay->tracks, head.pid, head.tid);
	if (!track)
		return;
	if (head.kind == RECORD_VALUE) {
		play_value(replay, track, time, record);
	} else if (head.kind == RECORD_STATE) {
		/* A state lasts until the next, which has no name if it is none. */
		if (track->open.len)
			play_on_track(replay, track, EV_END, time, &(struct pf_record){0});
		if (record->name.len)
			play_on_track(replay, track, EV_BEGIN, time, record);
	} else {
		play_on_track(replay, track, (enum ev_kind)head.kind, time, record);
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
	struct pf_replay replay = {reader, diag, &reader->tracks,
	    .pairer = pairer_new(keep_pair, reader->events, &reader->tracks.places.named, diag),
	    .uses = flows_new(SHARE_SMALL, false, diag), .now = PF_NO_TIME};
	struct pf_record record;

	replay.fields = replay.scratch = replay.ended = buf_new(diag);
	reader->args.sequence = NULL;
	pf_graphics_start(&replay);
	pf_timeline_start(&replay);
	for (int64_t time; pf_records_next(&reader->records, &time, &record);) {
		reader->tracks.tasks.now = time;
		if (record.head.kind == RECORD_GRAPHICS_FRAME)
			pf_graphics_play(&replay, time, record.message);
		else if (record.head.kind == RECORD_FRAME_TIMELINE)
			pf_timeline_play(&replay, time, record.message);
		else
			play_event(&replay, time, &record);
	}
	pf_graphics_finish(&replay);
	pf_timeline_finish(&replay);
	pairer_finish(&replay.pairer);
	pf_flow_uses_finish(&replay);
	BUFS_FREE(&replay.fields, &replay.scratch);
}
