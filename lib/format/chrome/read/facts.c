#include "format/chrome/read/facts.h"

#include "base/limits.h"
#include "format/ftrace/ftrace.h"

/* Larger ones hold source files and source maps, which no viewer of ev has a use for. */
#define LARGEST_FACT MIB

struct fact_decoder
fact_decoder_new(struct chrome_record *record, struct ev_sink *sink, struct diag *diag)
{
	return (struct fact_decoder){record, sink, ev_tracks_new(diag), buf_new(diag),
	    buf_new(diag), buf_new(diag), buf_new(diag)};
}

void
fact_decoder_free(struct fact_decoder *decoder)
{
	ev_tracks_free(&decoder->tracks);
	buf_free_bufs(&decoder->labels);
	BUFS_FREE(&decoder->title, &decoder->fields, &decoder->member);
}

static void
put(struct fact_decoder *decoder, struct ev ev)
{
	ev.fields = text_in(&decoder->fields);
	ev_put(decoder->sink, &ev);
}

/* PyTorch gives the host and each GPU one name, and only their labels tell them apart. */
static struct text
title_of(struct fact_decoder *decoder, const struct ev_process *process)
{
	const struct buf *label = BUF_SLOT(&decoder->labels, struct buf, process->index);
	struct text name = process->naming.name;

	if (!label || !label->len)
		return name;
	if (!name.len || text_equal(name, text_in(label)))
		return text_in(label);
	text_keep(&decoder->title, name);
	text_add(&decoder->title, TEXT(" ("));
	text_add(&decoder->title, text_in(label));
	text_add(&decoder->title, TEXT(")"));

	/* In what ev2json wrote, they are joined already. */
	return str_ends(text_str(name), str_after(buf_str(&decoder->title), name.len))
	    ? name
	    : text_in(&decoder->title);
}

static void
put_name(struct fact_decoder *decoder, struct ev ev, const struct ev_track *track)
{
	bool is_track = ev.kind == EV_TRACK_NAME;
	const struct ev_naming *naming = is_track ? &track->naming : &track->process->naming;

	ev.name = is_track ? naming->name : title_of(decoder, track->process);
	decoder->fields.len = 0;
	if (naming->has_sort)
		ev_add_attr_int(&decoder->fields, TEXT("sort"), naming->sort);
	put(decoder, ev);
}

static void
put_label(struct fact_decoder *decoder)
{
	struct chrome_record *record = decoder->record;
	struct ev ev = {.kind = EV_PROCESS_NAME, .process = record->ev.process};
	struct text given =
	    chrome_text(&record->reader, chrome_record_arg(record, STR("labels")), &record->name);
	const struct ev_track *track = given.len ? ev_tracks_find(&decoder->tracks, &ev, 0) : NULL;
	struct buf *label =
	    track ? BUF_SLOT(&decoder->labels, struct buf, track->process->index) : NULL;

	if (label) {
		label->diag = decoder->labels.diag;
		text_keep(label, given);
		put_name(decoder, ev, track);
	}
}

/* JSON gives a name and a sort index apart. Each line repeats both, as the last line wins. */
static void
put_naming(struct fact_decoder *decoder, enum ev_kind kind, json_token *name, json_token *sort)
{
	struct chrome_record *record = decoder->record;
	struct ev ev = {.kind = kind, .process = record->ev.process};

	if (kind == EV_TRACK_NAME)
		ev.track = record->ev.track;

	struct ev_track *track = ev_tracks_find(&decoder->tracks, &ev, 0);
	if (!track)
		return;

	struct ev_naming *naming = kind == EV_TRACK_NAME ? &track->naming : &track->process->naming;
	int128 index;
	ev.name = chrome_text(&record->reader, name, &record->name);
	if (ev.name.len) {
		ev_naming_rename(naming, ev.name, decoder->fields.diag);
	} else if (parse_scaled(chrome_span(&record->reader, sort), 0, &index)) {
		naming->sort = (int64_t)MAX(INT64_MIN, MIN(index, INT64_MAX));
		naming->has_sort = true;
	} else {
		return;
	}
	put_name(decoder, ev, track);
}

static void
add_member(struct fact_decoder *decoder, json_token *member)
{
	struct args_reader *reader = &decoder->record->reader;

	chrome_add_arg(
	    reader, &decoder->fields, chrome_text(reader, member, &reader->key), member + 1);
}

static void
put_fact(struct fact_decoder *decoder)
{
	const struct chrome_record *record = decoder->record;
	struct ev ev = {.kind = EV_FACT, .name = record->ev.name};

	/* Pid 0 stands for none, unless the fact is plainly about a process. */
	if (!text_equal(record->ev.process, TEXT("0")) ||
	    str_starts(text_str(ev.name), STR("process_")))
		ev.process = record->ev.process;
	if (record->has.args && record->has.args->type == JSMN_OBJECT) {
		JSON_EACH (member, record->has.args)
			add_member(decoder, member);
	}
	put(decoder, ev);
}

void
fact_decoder_put_event(struct fact_decoder *decoder)
{
	const struct chrome_record *record = decoder->record;
	json_token *name = chrome_record_arg(record, STR("name"));
	json_token *sort = chrome_record_arg(record, STR("sort_index"));
	bool is_label = text_equal(record->ev.name, TEXT("process_labels"));

	decoder->fields.len = 0;
	if (text_equal(record->ev.name, TEXT("process_name")))
		put_naming(decoder, EV_PROCESS_NAME, name, NULL);
	else if (text_equal(record->ev.name, TEXT("process_sort_index")))
		put_naming(decoder, EV_PROCESS_NAME, NULL, sort);
	else if (text_equal(record->ev.name, TEXT("thread_name")))
		put_naming(decoder, EV_TRACK_NAME, name, NULL);
	else if (text_equal(record->ev.name, TEXT("thread_sort_index")))
		put_naming(decoder, EV_TRACK_NAME, NULL, sort);
	else
		put_fact(decoder);
	if (is_label)
		put_label(decoder);
}

/* Takes a member of "metadata" that speaks of the file and not of the trace. */
static bool
take_file_note(const struct json *json, json_token *member)
{
	struct str key = json_span(json, member);

	if (!str_equal(key, STR("incomplete")) ||
	    !str_equal(json_span(json, member + 1), STR("true")))
		return str_equal(key, STR("highres-ticks"));
	diag_damage(json->tokens.diag, "json.incomplete",
	    "the trace is marked incomplete: its source was cut or damaged");
	return true;
}

/* PyTorch and clang give the Unix time of the trace's zero. */
static bool
put_clock(struct fact_decoder *decoder, const struct json_walk *walk, json_token *value)
{
	bool nanoseconds = json_walk_key_is(walk, STR("baseTimeNanoseconds"));
	int128 epoch;

	if ((!nanoseconds && !json_walk_key_is(walk, STR("beginningOfTime"))) ||
	    !parse_scaled(json_span(&walk->json, value), nanoseconds ? 0 : 3, &epoch) ||
	    epoch < INT64_MIN || epoch > INT64_MAX)
		return false;
	ev_add_int(&decoder->fields, TEXT("epoch"), (int64_t)epoch);
	put(decoder, (struct ev){.kind = EV_FACT, .name = TEXT("clock")});
	return true;
}

static void
put_value(struct fact_decoder *decoder, const struct json_walk *walk, json_token *value)
{
	struct chrome_record *record = decoder->record;
	bool metadata = json_walk_key_is(walk, STR("metadata"));

	decoder->fields.len = 0;
	if (put_clock(decoder, walk, value))
		return;
	if (value->type == JSMN_OBJECT) {
		JSON_EACH (member, value) {
			if (!metadata || !take_file_note(&walk->json, member))
				add_member(decoder, member);
		}
	} else {
		chrome_add_arg(&record->reader, &decoder->fields, TEXT("value"), value);
	}
	if (decoder->fields.len)
		put(decoder,
		    (struct ev){
			.kind = EV_FACT, .name = text_of(&record->name, buf_str(&walk->key))});
}

static void
parse_member(struct fact_decoder *decoder, struct json_walk *walk, struct str text)
{
	json_token *value =
	    json_parse_value(json_parse_leniently, &walk->json, text, &decoder->member);

	if (value) {
		chrome_check_strings(&walk->json, value);
		put_value(decoder, walk, value);
	} else {
		diag_damage(walk->in->diag, "json.bad_facts", "\"%.*s\" does not parse; skipped it",
		    STR_ARG(buf_str(&walk->key)));
	}
}

/* On Linux and Android it is ftrace text. Chrome for Windows has an object there. */
static void
put_system_trace(struct fact_decoder *decoder, struct json_walk *walk)
{
	struct input *in = walk->in;
	struct ftrace_feed *feed = NULL;

	if (!json_accept(in, '"')) {
		json_walk_skip(walk);
		diag_warn(in->diag, "json.system_traces",
		    "\"systemTraceEvents\" is not ftrace text; skipped it");
		return;
	}
	for (struct str piece; json_string_piece(in, &decoder->member, &piece); input_mark(in)) {
		if (!feed &&
		    !(feed = ftrace_feed_open(
			  &(struct reader_options){.embedded = true}, in, decoder->sink)))
			return;
		ftrace_feed_add(feed, piece);
	}
	ftrace_feed_finish(feed);
	if (!json_accept(in, '"'))
		json_walk_lose(walk, "the end of the string");
}

void
fact_decoder_put_member(struct fact_decoder *decoder, struct json_walk *walk)
{
	struct diag *diag = walk->in->diag;
	struct str value;

	if (json_walk_key_is(walk, STR("displayTimeUnit"))) {
		json_walk_skip(walk);
	} else if (json_walk_key_is(walk, STR("systemTraceEvents"))) {
		put_system_trace(decoder, walk);
	} else if (json_frame_within(walk->in, LARGEST_FACT, &value)) {
		parse_member(decoder, walk, value);
	} else {
		json_walk_skip(walk);
		if (!walk->lost)
			diag_warn(diag, "json.large_facts", "\"%.*s\" is over 1 MiB; skipped it",
			    STR_ARG(buf_str(&walk->key)));
	}
}
