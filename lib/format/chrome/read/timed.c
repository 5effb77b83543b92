#include "format/chrome/read/timed.h"

#include "ev/microseconds.h"
#include "format/chrome/chrome.h"

static const enum ev_kind kinds[128] = {
    ['X'] = EV_SLICE,
    ['B'] = EV_BEGIN,
    ['E'] = EV_END,
    ['i'] = EV_INSTANT,
    ['I'] = EV_INSTANT,
    ['R'] = EV_INSTANT,
    ['C'] = EV_COUNTER,
    ['b'] = EV_ASYNC_BEGIN,
    ['n'] = EV_ASYNC_INSTANT,
    ['e'] = EV_ASYNC_END,
    ['S'] = EV_ASYNC_BEGIN,
    ['T'] = EV_ASYNC_INSTANT,
    ['p'] = EV_ASYNC_INSTANT,
    ['F'] = EV_ASYNC_END,
    ['s'] = EV_FLOW_START,
    ['t'] = EV_FLOW_STEP,
    ['f'] = EV_FLOW_FINISH,
};

enum ev_kind
chrome_kind_of(char phase)
{
	return (unsigned char)phase < COUNT_OF(kinds) ? kinds[(unsigned char)phase] : 0;
}

struct timed_decoder
timed_decoder_new(struct chrome_record *record, struct ev_sink *sink, struct diag *diag)
{
	return (struct timed_decoder){
	    record, sink, fan_out_new(sink, diag), buf_new(diag), buf_new(diag), buf_new(diag)};
}

void
timed_decoder_free(struct timed_decoder *decoder)
{
	fan_out_finish(&decoder->flows);
	buf_free(&decoder->fields);
	buf_free(&decoder->id);
	buf_free(&decoder->part);
}

static void
count_skipped(struct diag *diag, char phase)
{
	if (phase == 'N' || phase == 'O' || phase == 'D')
		diag_skip(diag, "json.object_events", 1, "skipped an event about an object's life");
	else if (phase == 'v' || phase == 'V')
		diag_skip(diag, "json.memory_dumps", 1, "skipped a memory dump");
	else if (phase == 'c')
		diag_skip(diag, "json.clock_syncs", 1, "skipped a clock sync");
	else if (phase == '(' || phase == ')')
		diag_skip(diag, "json.context_events", 1, "skipped the edge of a context");
	else if (phase == 'T')
		diag_skip(diag, "json.thread_states", 1, "skipped a thread state");
	else
		diag_warn(diag, "json.unknown_phases", "skipped an event of unknown phase");
}

/* Lasts until the next call. */
static struct text
text_of_token(struct timed_decoder *decoder, json_token *token)
{
	return chrome_text(&decoder->record->reader, token, &decoder->part);
}

static bool
says(struct timed_decoder *decoder, json_token *token, struct text word)
{
	return text_equal(text_of_token(decoder, token), word);
}

static void
add_attr(struct timed_decoder *decoder, struct text name, json_token *value)
{
	ev_add_attr(&decoder->fields, name, text_of_token(decoder, value));
}

/* Puts something else that the source pairs by in front of the id. */
static void
qualify_id(struct timed_decoder *decoder, struct text qualifier)
{
	text_add(&decoder->id, qualifier);
	if (qualifier.len)
		buf_add_byte(&decoder->id, ':');
}

static json_token *
local_id(const struct chrome_record *record)
{
	return json_member(record->reader.json, record->has.id2, STR("local"));
}

/* Adds @id, after any qualifiers. */
static void
add_id(struct timed_decoder *decoder)
{
	const struct chrome_record *record = decoder->record;
	json_token *id = local_id(record);

	if (!id)
		id = json_member(record->reader.json, record->has.id2, STR("global"));
	qualify_id(decoder, text_of_token(decoder, record->has.scope));
	text_add(&decoder->id, text_of_token(decoder, id ? id : record->has.id));
	ev_add_attr(&decoder->fields, TEXT("id"), text_in(&decoder->id));
	decoder->id.len = 0;
}

static void
read_duration(struct timed_decoder *decoder)
{
	struct chrome_record *record = decoder->record;
	struct str dur = chrome_span(&record->reader, record->has.dur);
	ev_time *duration = &record->ev.duration;
	bool parsed = record->has.dur && parse_microseconds(dur, duration);

	if (parsed && *duration >= 0)
		return;
	if (record->has.dur && !(parsed && *duration == -EV_US))
		diag_damage(decoder->fields.diag, "json.bad_durations",
		    "a slice has a \"dur\" that is not a duration; left it open");
	*duration = 0;
	ev_add_attr(&decoder->fields, TEXT("open"), TEXT("end"));
}

static void
add_instant_scope(struct timed_decoder *decoder)
{
	if (says(decoder, decoder->record->has.s, TEXT("g")))
		ev_add_attr(&decoder->fields, TEXT("scope"), TEXT("global"));
	else if (says(decoder, decoder->record->has.s, TEXT("p")))
		ev_add_attr(&decoder->fields, TEXT("scope"), TEXT("process"));
}

static void
add_async_id(struct timed_decoder *decoder, char phase)
{
	bool old = phase != (char)decoder->record->ev.kind;

	if (old)
		qualify_id(decoder, decoder->record->ev.name);
	add_id(decoder);
	if (!local_id(decoder->record))
		ev_add_attr(&decoder->fields, TEXT("scope"), TEXT("global"));
}

/* ev2json gives all flows one name and category, and an id that joins them by itself. */
static void
restore_own_flow(struct timed_decoder *decoder)
{
	struct chrome_record *record = decoder->record;
	uint64_t id;

	record->ev.name =
	    chrome_text(&record->reader, chrome_record_arg(record, STR("@name")), &record->name);
	add_attr(decoder, TEXT("cat"), chrome_record_arg(record, STR("@cat")));
	if (parse_hex(chrome_span(&record->reader, record->has.id), &id))
		ev_add_attr_uint(&decoder->fields, TEXT("id"), id);
	else
		add_id(decoder);
	add_attr(decoder, TEXT("bind"), chrome_record_arg(record, STR("@bind")));
}

static void
add_flow_id(struct timed_decoder *decoder)
{
	const struct chrome_record *record = decoder->record;

	if (local_id(record))
		qualify_id(decoder, record->ev.process);
	qualify_id(decoder, text_of_token(decoder, record->has.cat));
	qualify_id(decoder, record->ev.name);
	add_id(decoder);
}

static void
add_attrs(struct timed_decoder *decoder, char phase, bool own_flow)
{
	struct chrome_record *record = decoder->record;
	enum ev_kind kind = record->ev.kind;

	if (record->has.cat && !own_flow)
		add_attr(decoder, TEXT("cat"), record->has.cat);
	if (kind == EV_SLICE)
		read_duration(decoder);
	else if (kind == EV_INSTANT)
		add_instant_scope(decoder);
	else if (kind == EV_COUNTER)
		add_id(decoder);
	else if (ev_is_async(kind))
		add_async_id(decoder, phase);
	else if (own_flow)
		restore_own_flow(decoder);
	else if (ev_is_flow(kind))
		add_flow_id(decoder);
	if (kind == EV_FLOW_FINISH && !says(decoder, record->has.bp, TEXT("e")))
		ev_add_attr(&decoder->fields, TEXT("bind"), TEXT("next"));
}

/* Takes an argument that ev2json made of an attribute. */
static bool
take_own_arg(struct timed_decoder *decoder, struct text key, json_token *value, bool own_flow)
{
	if (text_equal(key, TEXT("@open")) && value->type == JSMN_STRING) {
		add_attr(decoder, TEXT("open"), value);
		return true;
	}
	return own_flow &&
	    (text_equal(key, TEXT("@name")) || text_equal(key, TEXT("@cat")) ||
		text_equal(key, TEXT("@bind")));
}

static void
add_args(struct timed_decoder *decoder, bool own_flow)
{
	struct chrome_record *record = decoder->record;
	struct args_reader *reader = &record->reader;

	JSON_EACH (member, record->has.args) {
		struct text key = chrome_text(reader, member, &reader->key);

		if (key.len && *key.ptr == '@' && take_own_arg(decoder, key, member + 1, own_flow))
			continue;
		if (record->ev.kind == EV_COUNTER)
			chrome_add_series(reader, &decoder->fields, key, member + 1);
		else
			chrome_add_arg(reader, &decoder->fields, key, member + 1);
	}
}

/* On a counter, these would pass for series. */
static void
add_extras(struct timed_decoder *decoder)
{
	struct chrome_record *record = decoder->record;

	if (record->has.tts)
		chrome_add_series(&record->reader, &decoder->fields, TEXT("tts"), record->has.tts);
	if (record->has.tdur)
		chrome_add_series(
		    &record->reader, &decoder->fields, TEXT("tdur"), record->has.tdur);
	if (record->has.cname)
		chrome_add_arg(&record->reader, &decoder->fields, TEXT("cname"), record->has.cname);
}

static bool
is_true(struct timed_decoder *decoder, json_token *flag)
{
	return flag && !says(decoder, flag, TEXT("false")) && !says(decoder, flag, TEXT("0"));
}

/* A slice can carry its own part in a flow. */
static void
put_bound_flow(struct timed_decoder *decoder)
{
	const struct chrome_members *has = &decoder->record->has;
	bool in = is_true(decoder, has->flow_in);
	bool out = is_true(decoder, has->flow_out);
	struct ev flow = decoder->record->ev;

	if (!in && !out)
		return;
	decoder->fields.len = 0;
	add_attr(decoder, TEXT("id"), has->bind_id);
	flow.kind = in ? EV_FLOW_FINISH : EV_FLOW_START;
	if (in && out)
		flow.kind = EV_FLOW_STEP;
	flow.duration = 0;
	flow.name = TEXT("flow");
	flow.fields = text_in(&decoder->fields);
	fan_out_put(&decoder->flows, &flow);
}

void
timed_decoder_put(struct timed_decoder *decoder, char phase)
{
	struct chrome_record *record = decoder->record;
	const struct chrome_members *has = &record->has;
	struct ev *ev = &record->ev;

	ev->kind = chrome_kind_of(phase);
	if (!ev->kind || (phase == 'T' && has->dur)) {
		count_skipped(decoder->fields.diag, phase);
		return;
	}
	if (!chrome_record_time(record))
		return;

	bool own_flow = ev_is_flow(ev->kind) && says(decoder, has->cat, TEXT(CHROME_FLOW_CATEGORY));
	decoder->fields.len = 0;
	add_attrs(decoder, phase, own_flow);
	if (has->args && has->args->type == JSMN_OBJECT)
		add_args(decoder, own_flow);
	if (ev->kind == EV_COUNTER)
		ev->track = (struct text){0};
	else
		add_extras(decoder);
	ev->fields = text_in(&decoder->fields);
	if (!ev_check_time(ev, decoder->fields.diag))
		return;
	if (ev_is_flow(ev->kind)) {
		fan_out_put(&decoder->flows, ev);
		return;
	}
	ev_put(decoder->sink, ev);
	if (has->bind_id)
		put_bound_flow(decoder);
}
