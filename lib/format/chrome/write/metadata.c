#include "format/chrome/chrome.h"
#include "format/chrome/write/encoder.h"

enum { WRITE_NAME = 1, WRITE_SORT = 2, WRITE_LATE = 4 | WRITE_NAME | WRITE_SORT };

void
chrome_write_origin(struct encoder *encoder, struct text kind, struct ids ids, struct text id,
    uint32_t lane, bool is_tier)
{
	chrome_spell_metadata(&encoder->speller, ids);
	chrome_spell_member(&encoder->speller, STR(",\"name\":"), kind);
	chrome_spell_member(&encoder->speller, STR(",\"args\":{\"id\":"), id);
	if (lane) {
		buf_add(encoder->to, STR(",\"lane\":"));
		text_add_uint(encoder->to, lane);
	}
	if (is_tier)
		buf_add(encoder->to, STR(",\"deeper\":1"));
	buf_add(encoder->to, STR("}}\n"));
}

/* Whether viewers or json2ev act on a metadata event of this name. */
static bool
is_reserved(struct str name)
{
	if (str_starts(name, STR("process_")) || str_starts(name, STR("thread_")))
		return str_ends(name, STR("_name")) || str_ends(name, STR("_sort_index"));
	return str_equal(name, STR(CHROME_TIME_BASE)) || str_equal(name, STR(CHROME_PROCESS)) ||
	    str_equal(name, STR(CHROME_TRACK));
}

void
chrome_write_fact(struct encoder *encoder, const struct ev *ev)
{
	const struct ev_process *process =
	    ev->process.len ? ev_tracks_process(&encoder->tracks, ev->process) : NULL;
	struct ids ids = {process ? chrome_pid(encoder, process) : 0, 0};
	struct speller *speller = &encoder->speller;

	text_keep(&encoder->scratch, ev->name);
	if (is_reserved(text_str(ev->name)))
		text_add(&encoder->scratch, TEXT(" (fact)"));

	struct chrome_event fact = {
	    ev, {text_in(&encoder->scratch), ev_find_attr(ev->fields, TEXT("@cat"))}, ev->fields};
	char *to = chrome_room(speller, &fact);
	if (to)
		chrome_commit(speller,
		    chrome_put_rest(speller, chrome_put_opening(speller, to, EV_FACT, ids), &fact));
	output_tick(encoder->out);
}

/* Writes the title in scratch, and the sort index. `kind` is "process" or "thread". */
static void
write_naming(struct encoder *encoder, struct str kind, uint32_t pid, uint32_t tid,
    const struct ev_naming *naming, unsigned parts)
{
	if (encoder->scratch.len && parts & WRITE_NAME) {
		chrome_spell_metadata(&encoder->speller, (struct ids){pid, tid});
		buf_add(encoder->to, STR(",\"name\":\""));
		buf_add(encoder->to, kind);
		chrome_spell_member(&encoder->speller, STR("_name\",\"args\":{\"name\":"),
		    text_in(&encoder->scratch));
		buf_add(encoder->to, STR("}}\n"));
	}
	if (naming->has_sort && parts & WRITE_SORT) {
		chrome_spell_metadata(&encoder->speller, (struct ids){pid, tid});
		buf_add(encoder->to, STR(",\"name\":\""));
		buf_add(encoder->to, kind);
		buf_add(encoder->to, STR("_sort_index\",\"args\":{\"sort_index\":"));
		text_add_int(encoder->to, MAX(INT32_MIN, MIN(naming->sort, INT32_MAX)));
		buf_add(encoder->to, STR("}}\n"));
	}
	output_tick(encoder->out);
}

/*
 * What keeps its id is named as its P or T comes. What was renumbered is named at the end, when
 * the last P or T has been seen, and even if there was none.
 */
static void
name_process(struct encoder *encoder, const struct ev_process *process, unsigned parts)
{
	chrome_pid(encoder, process);

	struct ev_number pid = ev_pid(&encoder->numbering, process);
	if (pid.own == (parts == WRITE_LATE))
		return;
	encoder->scratch.len = 0;
	if (!pid.own || process->naming.name.len)
		ev_add_process_title(&encoder->scratch, process, !pid.own);
	write_naming(encoder, STR("process"), pid.value, 0, &process->naming, parts);
}

static void
name_track(struct encoder *encoder, const struct ev_track *track, unsigned parts)
{
	chrome_tid(encoder, track);

	struct ev_number tid = ev_tid(&encoder->numbering, track);
	if (tid.own == (parts == WRITE_LATE))
		return;
	encoder->scratch.len = 0;
	if (!tid.own || track->naming.name.len)
		ev_add_track_title(&encoder->scratch, track, !tid.own);
	write_naming(encoder, STR("thread"), chrome_pid(encoder, track->process), tid.value,
	    &track->naming, parts);
}

/* Of the name and the sort index, those that a P or T does not merely repeat. */
static unsigned
find_news(const struct ev *ev, const struct ev_attrs *attrs, const struct ev_naming *known)
{
	bool has_name = ev->name.len && !text_equal(ev->name, known->name);

	return (has_name ? WRITE_NAME : 0) | (attrs->sort.len ? WRITE_SORT : 0);
}

/* A thread's name is not written again, or Perfetto gives it to another thread with that tid. */
void
chrome_write_name(struct encoder *encoder, const struct ev *ev)
{
	bool is_track = ev->kind == EV_TRACK_NAME;
	const struct ev_track *track = is_track ? ev_tracks_find(&encoder->tracks, ev, 0) : NULL;
	const struct ev_process *process = ev_tracks_process(&encoder->tracks, ev->process);
	struct ev_attrs attrs;

	ev_split_fields(ev->fields, &attrs, &encoder->scratch);
	if (encoder->scratch.len)
		diag_warn(encoder->out->diag, "json.name_arguments",
		    "JSON has no place for the arguments of a P or T; left them out");
	if (!process || (is_track && !track))
		return;

	unsigned news = find_news(ev, &attrs, track ? &track->naming : &process->naming);
	ev_tracks_name(&encoder->tracks, ev);
	if (track)
		name_track(encoder, track, news);
	else
		name_process(encoder, process, news);
}

void
chrome_write_place(struct encoder *encoder, const struct ev_track *track, int64_t sort)
{
	write_naming(encoder, STR("thread"), chrome_pid(encoder, track->process),
	    chrome_tid(encoder, track), &(struct ev_naming){.sort = sort, .has_sort = true},
	    WRITE_SORT);
}

void
chrome_write_late_names(struct encoder *encoder)
{
	for (size_t i = 0; i < table_count(&encoder->tracks.processes); i++)
		name_process(encoder, table_at(&encoder->tracks.processes, i), WRITE_LATE);
	for (size_t i = 0; i < table_count(&encoder->tracks.tracks); i++)
		name_track(encoder, table_at(&encoder->tracks.tracks, i), WRITE_LATE);
}
