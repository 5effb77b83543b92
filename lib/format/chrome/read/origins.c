#include "format/chrome/read/origins.h"

#include "ev/fields.h"
#include "format/chrome/chrome.h"

struct origin {
	const struct ev_track *track; /* NULL for one that kept its id */
	bool is_part; /* a lane, or the deeper slices, so its name is not the track's */
};

/* Undoes what ev_add_track_title() does to a name. */
static struct text
name_in(struct text title, struct text id, struct buf *scratch)
{
	if (text_equal(title, ev_unquoted(id)))
		return TEXT("");
	text_keep(scratch, TEXT(" ["));
	text_add(scratch, id);
	text_add(scratch, TEXT("]"));
	if (ev_is_id(id, &(uint64_t){0}) && str_ends(text_str(title), buf_str(scratch)))
		title.len -= scratch->len;
	return title;
}

static void
put_restored(struct chrome_origins *origins, struct ev ev)
{
	const struct ev_track *numbered = ev_tracks_find(&origins->numbered, &ev, 0);

	if (!numbered ||
	    !BUF_SLOT(&origins->processes, struct ev_process *, numbered->process->index) ||
	    !BUF_SLOT(&origins->tracks, struct origin, numbered->index))
		return;

	const struct ev_process *process =
	    BUF_ITEMS(&origins->processes, struct ev_process *)[numbered->process->index];
	struct origin origin = BUF_ITEMS(&origins->tracks, struct origin)[numbered->index];
	const struct ev_track *track = origin.track;
	if (process)
		ev.process = process->id;
	if (track)
		ev.track = track->id;
	if (ev.kind == EV_PROCESS_NAME && process) {
		ev.name = name_in(ev.name, process->id, &origins->text);
	} else if (ev.kind == EV_TRACK_NAME && track) {
		if (origin.is_part || !track->id.len)
			return;
		ev.name = name_in(ev.name, track->id, &origins->text);
	} else if (track && track->lane) {
		text_keep(&origins->text, ev.fields);
		ev_add_attr_uint(&origins->text, TEXT("lane"), track->lane);
		ev.fields = text_in(&origins->text);
	}
	if (ev_is_timed(ev.kind) || ev.name.len || ev.fields.len || ev.kind == EV_FACT)
		ev_put(origins->next, &ev);
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct chrome_origins *origins = (struct chrome_origins *)sink;

	if (origins->processes.len | origins->tracks.len)
		put_restored(origins, *ev);
	else
		ev_put(origins->next, ev);
}

struct chrome_origins
chrome_origins_new(struct ev_sink *next, struct diag *diag)
{
	return (struct chrome_origins){{put, NULL, next->needs}, next, ev_tracks_new(diag),
	    ev_tracks_new(diag), buf_new(diag), buf_new(diag), buf_new(diag)};
}

void
chrome_origins_clear(struct chrome_origins *origins)
{
	struct diag *diag = origins->text.diag;

	ev_tracks_free(&origins->numbered);
	ev_tracks_free(&origins->original);
	BUFS_FREE(&origins->processes, &origins->tracks, &origins->text);
	*origins = chrome_origins_new(origins->next, diag);
}

static bool
take_number(const struct chrome_record *record, struct str key, int64_t *number)
{
	return parse_int(chrome_span(&record->reader, chrome_record_arg(record, key)), number);
}

static void
take_place(struct chrome_origins *origins, struct chrome_record *record, bool is_track)
{
	const struct ev_track *numbered = ev_tracks_find(&origins->numbered, &record->ev, 0);
	struct text id =
	    chrome_text(&record->reader, chrome_record_arg(record, STR("id")), &record->name);
	int64_t lane;

	if (id.len && !ev_is_id(id, &(uint64_t){0}))
		id = ev_label(&origins->text, ev_unquoted(id));
	if (!take_number(record, STR("lane"), &lane) || lane != (uint32_t)lane)
		lane = 0;
	if (numbered && is_track) {
		struct origin *slot = BUF_SLOT(&origins->tracks, struct origin, numbered->index);

		if (slot)
			*slot = (struct origin){
			    ev_tracks_add(&origins->original, TEXT(""), id, (uint32_t)lane),
			    lane || take_number(record, STR("deeper"), &(int64_t){0})};
	} else if (numbered) {
		struct ev_process **slot =
		    BUF_SLOT(&origins->processes, struct ev_process *, numbered->process->index);

		if (slot)
			*slot = ev_tracks_process(&origins->original, id);
	}
}

bool
chrome_origins_take(struct chrome_origins *origins, struct chrome_record *record)
{
	bool is_track = text_equal(record->ev.name, TEXT(CHROME_TRACK));
	int64_t seconds;

	if (is_track || text_equal(record->ev.name, TEXT(CHROME_PROCESS)))
		take_place(origins, record, is_track);
	else if (text_equal(record->ev.name, TEXT(CHROME_TIME_BASE)) &&
	    take_number(record, STR("seconds"), &seconds))
		record->time_base = seconds * EV_SECOND;
	else
		return false;
	return true;
}
