#include "format/pftrace/read/replay.h"

#include "ev/fields.h"
#include "ev/store.h"
#include "store/ev_sorter.h"

void
pf_give(struct pf_replay *replay, struct ev *ev, uint32_t lane, uint64_t serial)
{
	if (lane)
		ev_add_attr_uint(&replay->fields, TEXT("lane"), lane);
	ev->fields = text_in(&replay->fields);
	if (ev_check_time(ev, replay->diag))
		sorter_add_ev(replay->reader->events, ev, serial);
}

/* Adds an event that needs no end. False if it is out of range. */
ALWAYS_INLINE bool
play_whole(struct pf_replay *replay, struct pf_play play, const struct pf_record *record)
{
	struct pf_played *played = &replay->reader->played;
	uint64_t duration = record->duration;

	if (duration &&
	    !ev_check_time(&(struct ev){play.time * EV_NS, duration * EV_NS}, replay->diag))
		return false;
	play.serial = ++replay->serial;

	uint64_t offset = pf_played_add(played, play, record);
	if (play.kind == EV_SLICE)
		pf_played_end(played, offset, duration, TEXT(""));
	return true;
}

/* Makes the replay's fields hold those of a value's event, all but its digits. */
static bool
start_value(struct pf_replay *replay, struct pf_track *track, struct text attrs)
{
	/* Its descriptor may have been overwritten. */
	if (!track->home && track->ids.kind == TASK_NONE)
		track->is_counter = true;
	if (!pf_track_resolve(replay->tracks, track, TEXT("")))
		return false;
	text_keep(&replay->fields, text_in(&track->attrs));
	ev_add_attr(&replay->fields, TEXT("unit"), text_in(&track->unit));
	ev_add_attr(&replay->fields, TEXT("description"), text_in(&track->description));
	track->description.len = 0; /* it is too long to repeat */
	text_add(&replay->fields, attrs);
	ev_add_literal(
	    &replay->fields, track->key.len ? text_in(&track->key) : TEXT("value"), TEXT(""));
	return true;
}

static void
play_value(struct pf_replay *replay, struct pf_track *track, int64_t time, struct str number,
    struct text attrs)
{
	if (!start_value(replay, track, attrs))
		return;
	pf_add_digits(&replay->fields, number);
	pf_played_add_texts(&replay->reader->played,
	    &(struct pf_play){track->home, 0, EV_COUNTER, time, ++replay->serial},
	    text_in(&track->name), text_in(&replay->fields));
}

/* Once a track's description is out, its values differ only in their digits. */
ALWAYS_INLINE void
play_sited_value(struct pf_replay *replay, struct pf_site *site, int64_t time, struct str number)
{
	struct pf_track *track = site->head.track;

	if (!site->place) {
		if (track->description.len) {
			play_value(replay, track, time, number, TEXT(""));
			return;
		}
		if (!start_value(replay, track, TEXT("")))
			return;
		pf_played_settle(&replay->reader->played, site,
		    &(struct pf_play){track->home, 0, EV_COUNTER}, text_in(&track->name),
		    text_in(&replay->fields));
	}
	pf_played_add_value(&replay->reader->played, time, ++replay->serial, site->number, number);
}

ALWAYS_INLINE void
begin_slice(
    struct pf_replay *replay, struct pf_track *track, int64_t time, const struct pf_record *record)
{
	if (!track->lane_is_fixed && !track->begins.len)
		track->lane = pf_lane_take(&replay->tracks->places, track->home);

	struct pf_begin *begin = BUF_NEW(&track->begins, struct pf_begin);
	if (begin)
		*begin = (struct pf_begin){time,
		    pf_played_add(&replay->reader->played,
			(struct pf_play){
			    track->home, track->lane, EV_SLICE, time, ++replay->serial},
			record)};
}

ALWAYS_INLINE void
end_slice(struct pf_replay *replay, struct pf_track *track, int64_t time, struct text fields)
{
	const struct pf_begin *begin = BUF_LAST(&track->begins, struct pf_begin);

	if (fields.len) {
		replay->scratch.len = 0;
		ev_add_arguments(&replay->scratch, fields);
		fields = text_in(&replay->scratch);
		replay->scratch.len = 0;
	}
	pf_played_end(
	    &replay->reader->played, begin->offset, (uint64_t)time - (uint64_t)begin->time, fields);
	BUF_POP(&track->begins, struct pf_begin);
}

ALWAYS_INLINE void
play_on_track(struct pf_replay *replay, struct pf_track *track, enum ev_kind kind, int64_t time,
    struct pf_record *record)
{
	struct pf_arguments *args = &replay->reader->args;
	int64_t end = time;

	if (kind == EV_END && !track->begins.len) {
		ev_count_lone_end(replay->diag, record->name);
		return;
	}
	if (!track->home && !pf_track_resolve(replay->tracks, track, record->name))
		return;
	if (record->message.len) {
		text_keep(&replay->fields, record->fields);
		pf_add_typed(args, &replay->fields, TEXT(""), pf_schema_event(&args->schema),
		    record->message);
		record->fields = text_in(&replay->fields);
	}

	/* Only a slice can hold a flow. */
	if (kind == EV_INSTANT && record->flows.len)
		kind = EV_SLICE;

	if (kind == EV_BEGIN) {
		begin_slice(replay, track, time, record);
	} else if (kind == EV_END) {
		end_slice(replay, track, time, record->fields);
	} else {
		uint32_t lane = ev_is_async(kind) || kind == EV_COUNTER ? 0 : track->lane;

		end = play_whole(replay, (struct pf_play){track->home, lane, kind, time}, record)
		    ? (int64_t)((uint64_t)time + record->duration)
		    : PF_NO_TIME;
	}
	track->reach = MAX(track->reach, end);
	if (replay->reader->records.has_flows && !replay->diag->stopped)
		pf_flow_uses_take(replay, track, kind, record->name, time, record->flows);
	if (kind == EV_END && !track->lane_is_fixed && !track->begins.len) {
		pf_lane_release(&replay->tracks->places, track->home, track->lane);
		track->lane = 0;
	}
}

/* A begin with no end lasts as long as any track of its place does. */
static void
end_open_slices(struct pf_replay *replay)
{
	struct pf_place *place;

	TABLE_EACH (const struct pf_track, track, &replay->tracks->all) {
		if (track->reach != PF_NO_TIME &&
		    (place = pf_place_of(&replay->tracks->places, track->home)))
			place->reach = MAX(place->reach, track->reach);
	}
	TABLE_EACH (const struct pf_track, track, &replay->tracks->all) {
		BUF_EACH (const struct pf_begin, begin, &track->begins) {
			if ((place = pf_place_of(&replay->tracks->places, track->home)))
				pf_played_end_late(&replay->reader->played, begin->offset,
				    (uint64_t)place->reach - (uint64_t)begin->time, true, TEXT(""));
		}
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

	if (record->head.kind != RECORD_SAMPLE) {
		play_whole(replay,
		    (struct pf_play){place, 0, (enum ev_kind)record->head.kind, time}, record);
		return;
	}

	struct ev_stack *stack = &replay->reader->stacks.stack;
	pf_stacks_spell(&replay->reader->stacks, record->message);
	ev_stack_finish(stack, TEXT(""), (int64_t)record->duration * EV_WEIGHT_ONE, record->name);

	struct ev ev = ev_stack_event(stack, time * EV_NS, place->process->id, place->id);
	text_keep(&replay->fields, ev.fields);
	text_add(&replay->fields, record->fields);
	pf_played_add_texts(&replay->reader->played,
	    &(struct pf_play){place, 0, ev.kind, time, ++replay->serial}, ev.name,
	    text_in(&replay->fields));
}

/* NULL without memory. */
ALWAYS_INLINE struct pf_track *
track_of(struct pf_tracks *tracks, const struct pf_head *head)
{
	return head->where == ON_TRACK ? head->track
				       : pf_track_of_thread(tracks, head->pid, head->tid);
}

static void
play_event(struct pf_replay *replay, int64_t time, struct pf_record *record)
{
	struct pf_head head = record->head;

	if (head.kind == RECORD_TASK || head.kind == RECORD_SAMPLE || head.where == IN_PROCESS ||
	    head.where == AT_PLACE) {
		play_at_place(replay, time, record);
		return;
	}

	struct pf_track *track = track_of(replay->tracks, &head);
	if (!track)
		return;
	if (head.kind == RECORD_VALUE) {
		play_value(replay, track, time, record->message, record->fields);
		return;
	}

	/* A state lasts until the next, which has no name if it is none. */
	bool is_state = head.kind == RECORD_STATE;
	if (is_state && track->begins.len)
		play_on_track(replay, track, EV_END, time, &(struct pf_record){0});
	if (!is_state || record->name.len)
		play_on_track(
		    replay, track, is_state ? EV_BEGIN : (enum ev_kind)head.kind, time, record);
}

static NOINLINE void
play_record(struct pf_replay *replay, int64_t time, struct str bytes)
{
	struct pf_record record;

	pf_record_unpack(bytes, &record);
	if (record.head.kind == RECORD_GRAPHICS_FRAME)
		pf_graphics_play(replay, time, record.message);
	else if (record.head.kind == RECORD_FRAME_TIMELINE)
		pf_timeline_play(replay, time, record.message);
	else
		play_event(replay, time, &record);
}

ALWAYS_INLINE void
play(struct pf_replay *replay, const struct pf_entry *entry)
{
	replay->tracks->tasks.now = entry->time;
	if (!entry->tag) {
		play_record(replay, entry->time, entry->body);
		return;
	}

	struct pf_site *site = pf_site_at(&replay->reader->records, entry->tag);
	if (site->head.kind == RECORD_VALUE) {
		play_sited_value(replay, site, entry->time, entry->body);
		return;
	}

	struct pf_track *track = track_of(replay->tracks, &site->head);
	struct pf_record record =
	    pf_record_new(site->head, site->head.kind, site->name, text_trusted(entry->body));
	record.site = site;
	if (track)
		play_on_track(replay, track, (enum ev_kind)site->head.kind, entry->time, &record);
}

/* Ties are in file order. */
static void
play_all(struct pf_replay *replay)
{
	struct pf_records *records = &replay->reader->records;
	struct pf_entry next, overtaken;
	bool has_overtaken = pf_records_next_overtaken(records, &overtaken);

	while (pf_chronicle_next(&records->in_order, &next)) {
		for (; has_overtaken && overtaken.time < next.time;
		     has_overtaken = pf_records_next_overtaken(records, &overtaken))
			play(replay, &overtaken);
		play(replay, &next);
	}
	spool_free(&records->in_order.spool);
	sorter_close(records->overtaken);
	records->overtaken = NULL;
}

void
pf_replay(struct pf_reader *reader)
{
	struct diag *diag = reader->diag;
	struct pf_replay replay = {reader, diag, &reader->tracks,
	    .uses = flows_new(SHARE_SMALL, false, diag), .now = PF_NO_TIME};

	replay.fields = replay.scratch = replay.ended = buf_new(diag);
	reader->args.sequence = NULL;
	pf_graphics_start(&replay);
	pf_timeline_start(&replay);
	play_all(&replay);
	pf_graphics_finish(&replay);
	pf_timeline_finish(&replay);
	end_open_slices(&replay);
	pf_flow_uses_finish(&replay);
	BUFS_FREE(&replay.fields, &replay.scratch);
}
