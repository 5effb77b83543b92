#include "format/chrome/read/rules.h"

#include "ev/microseconds.h"
#include "format/chrome/chrome.h"
#include "select/kind.h"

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

struct event_maker
event_maker_new(struct chrome_record *record, const struct ev_needs *needs, struct diag *diag)
{
	return (struct event_maker){.record = record,
	    .omits_slice_arguments = needs->ignores_slice_arguments,
	    .fields = buf_new(diag),
	    .scratch = buf_new(diag)};
}

void
event_maker_free(struct event_maker *maker)
{
	BUFS_FREE(&maker->fields, &maker->scratch);
}

enum ev_kind
chrome_kind_of(const struct chrome_record *record)
{
	unsigned char phase = (unsigned char)record->phase;

	/* With a duration, a T is a thread's state. */
	return phase < COUNT_OF(kinds) && !(phase == 'T' && record->has.dur) ? kinds[phase] : 0;
}

/*
 * The rules read a record through the functions from here to take_duration(), which know of
 * templates. A rule that reads a value in any other way must call rule_out_template().
 */

static bool
is_hole(const struct event_maker *maker, json_token *token)
{
	return maker->draft && token && json_is_value(maker->draft->json, token);
}

static void
rule_out_template(struct event_maker *maker, bool when)
{
	if (maker->draft && when)
		maker->draft->has_failed = true;
}

/* Lasts until the next call. */
static struct text
text_of_token(struct event_maker *maker, json_token *token)
{
	rule_out_template(maker, token && json_is_container(token));
	return chrome_text(&maker->record->reader, token, &maker->scratch);
}

/* In a template, the token must be under one of the fixed keys of chrome_quick_events. */
static bool
says(struct event_maker *maker, json_token *token, struct text word)
{
	return text_equal(text_of_token(maker, token), word);
}

/* Appends `before` and the token's text, unless that is empty. Returns whether it did. */
ALWAYS_INLINE bool
add_text(struct event_maker *maker, struct str before, json_token *token)
{
	bool varies = is_hole(maker, token);
	struct text text = text_of_token(maker, token);

	if (!varies && !text.len)
		return false;
	buf_add(&maker->fields, before);
	if (varies)
		template_add_hole(maker->draft, &maker->fields, token, HOLE_ATTRIBUTE);
	else
		text_add(&maker->fields, text);
	return true;
}

/* In a series, a string that holds a number is that number. */
static void
add_arg(struct event_maker *maker, struct text key, json_token *value, bool is_series)
{
	struct buf *fields = &maker->fields;

	rule_out_template(maker, is_series && value->type == JSMN_STRING);
	if (is_hole(maker, value)) {
		ev_add_literal(fields, key, TEXT(""));
		template_add_hole(maker->draft, fields, value, HOLE_ARGUMENT);
	} else if (maker->draft && json_is_container(value)) {
		ev_add_literal(fields, key, TEXT(""));
		template_add_container(maker->draft, fields, value);
	} else if (is_series) {
		chrome_add_series(&maker->record->reader, fields, key, value);
	} else {
		chrome_add_arg(&maker->record->reader, fields, key, value);
	}
}

/* Whether ev2json wrote this flow. A template is for the flows of others. */
static bool
is_own_flow(struct event_maker *maker)
{
	json_token *category = maker->record->has.cat;

	if (!maker->draft)
		return says(maker, category, TEXT(CHROME_FLOW_CATEGORY));
	maker->draft->head.flow_category = template_value(maker->draft, category);
	return false;
}

/* False if the slice has none. */
static bool
take_duration(struct event_maker *maker)
{
	struct chrome_record *record = maker->record;
	json_token *dur = record->has.dur;
	ev_time *duration = &record->ev.duration;

	if (!dur)
		return false;
	if (maker->draft) {
		maker->draft->head.duration = template_value(maker->draft, dur);
		rule_out_template(maker, dur->type != JSMN_PRIMITIVE);
		return true;
	}

	bool parsed = parse_microseconds(chrome_span(&record->reader, dur), duration);
	if (parsed && *duration >= 0)
		return true;
	if (!parsed || *duration != -EV_US)
		diag_damage(maker->fields.diag, "json.bad_durations",
		    "a slice has a \"dur\" that is not a duration; left it open");
	*duration = 0;
	return false;
}

/* Puts something else that the source pairs by in front of the id. */
static void
qualify_id(struct event_maker *maker, json_token *qualifier)
{
	if (add_text(maker, maker->is_in_id ? STR("") : STR("\t@id="), qualifier)) {
		buf_add_byte(&maker->fields, ':');
		maker->is_in_id = true;
	}
}

static json_token *
local_id(const struct chrome_record *record)
{
	return json_member(record->reader.json, record->has.id2, STR("local"));
}

/* Adds @id, after any qualifiers. */
static void
add_id(struct event_maker *maker)
{
	const struct chrome_record *record = maker->record;
	json_token *id = local_id(record);

	if (!id)
		id = json_member(record->reader.json, record->has.id2, STR("global"));
	qualify_id(maker, record->has.scope);
	add_text(maker, maker->is_in_id ? STR("") : STR("\t@id="), id ? id : record->has.id);
	maker->is_in_id = false;
}

static void
add_instant_scope(struct event_maker *maker)
{
	if (says(maker, maker->record->has.s, TEXT("g")))
		ev_add_attr(&maker->fields, TEXT("scope"), TEXT("global"));
	else if (says(maker, maker->record->has.s, TEXT("p")))
		ev_add_attr(&maker->fields, TEXT("scope"), TEXT("process"));
}

static void
add_async_id(struct event_maker *maker)
{
	const struct chrome_record *record = maker->record;
	bool is_old = record->phase != (char)record->ev.kind;

	if (is_old)
		qualify_id(maker, record->has.name);
	add_id(maker);
	if (!local_id(record))
		ev_add_attr(&maker->fields, TEXT("scope"), TEXT("global"));
}

/* ev2json gives all flows one name and category, and an id that joins them by itself. */
static void
restore_own_flow(struct event_maker *maker)
{
	struct chrome_record *record = maker->record;
	uint64_t id;

	record->ev.name =
	    chrome_text(&record->reader, chrome_record_arg(record, STR("@name")), &record->name);
	add_text(maker, STR("\t@cat="), chrome_record_arg(record, STR("@cat")));
	if (parse_hex(chrome_span(&record->reader, record->has.id), &id))
		ev_add_attr_uint(&maker->fields, TEXT("id"), id);
	else
		add_id(maker);
	add_text(maker, STR("\t@bind="), chrome_record_arg(record, STR("@bind")));
}

static void
add_flow_id(struct event_maker *maker)
{
	const struct chrome_record *record = maker->record;

	rule_out_template(maker, local_id(record));
	if (local_id(record) && record->ev.process.len) {
		ev_add_attr(&maker->fields, TEXT("id"), record->ev.process);
		buf_add_byte(&maker->fields, ':');
		maker->is_in_id = true;
	}
	qualify_id(maker, record->has.cat);
	qualify_id(maker, record->has.name);
	add_id(maker);
}

static void
add_attrs(struct event_maker *maker, bool own_flow)
{
	const struct chrome_record *record = maker->record;
	enum ev_kind kind = record->ev.kind;

	if (!own_flow)
		add_text(maker, STR("\t@cat="), record->has.cat);
	if (kind == EV_SLICE && !take_duration(maker))
		ev_add_attr(&maker->fields, TEXT("open"), TEXT("end"));
	else if (kind == EV_INSTANT)
		add_instant_scope(maker);
	else if (kind == EV_COUNTER)
		add_id(maker);
	else if (ev_is_async(kind))
		add_async_id(maker);
	else if (own_flow)
		restore_own_flow(maker);
	else if (ev_is_flow(kind))
		add_flow_id(maker);
	if (kind == EV_FLOW_FINISH && !says(maker, record->has.bp, TEXT("e")))
		ev_add_attr(&maker->fields, TEXT("bind"), TEXT("next"));
}

/* Takes an argument that ev2json made of an attribute. */
static bool
take_own_arg(struct event_maker *maker, struct text key, json_token *value, bool own_flow)
{
	static const struct text starts[] = {
	    TEXT_INIT("\t@open="), TEXT_INIT("\t@waits="), TEXT_INIT("\t@callers=")};

	for (size_t i = 0; i < COUNT_OF(starts) && value->type == JSMN_STRING; i++) {
		if (text_equal(key, (struct text){starts[i].ptr + 1, starts[i].len - 2})) {
			add_text(maker, text_str(starts[i]), value);
			return true;
		}
	}
	return own_flow &&
	    (text_equal(key, TEXT("@name")) || text_equal(key, TEXT("@cat")) ||
		text_equal(key, TEXT("@bind")));
}

static void
add_args(struct event_maker *maker, bool own_flow, bool omits)
{
	struct chrome_record *record = maker->record;

	JSON_EACH (member, record->has.args) {
		struct text key = chrome_text(&record->reader, member, &record->reader.key);
		bool is_own =
		    key.len && *key.ptr == '@' && take_own_arg(maker, key, member + 1, own_flow);

		if (!is_own && !omits)
			add_arg(maker, key, member + 1, record->ev.kind == EV_COUNTER);
	}
}

static void
add_extras(struct event_maker *maker)
{
	const struct chrome_members *has = &maker->record->has;

	if (has->tts)
		add_arg(maker, TEXT("tts"), has->tts, true);
	if (has->tdur)
		add_arg(maker, TEXT("tdur"), has->tdur, true);
	if (has->cname)
		add_arg(maker, TEXT("cname"), has->cname, false);
}

void
chrome_make_event(struct event_maker *maker)
{
	struct chrome_record *record = maker->record;
	struct chrome_members *has = &record->has;
	enum ev_kind kind = record->ev.kind;
	bool own_flow = ev_is_flow(kind) && is_own_flow(maker);
	bool omits = maker->omits_slice_arguments &&
	    (kind == EV_SLICE || kind == EV_BEGIN || kind == EV_END) &&
	    !chrome_record_arg(record, STR(LLVM_TOTAL_KEY));

	maker->fields.len = 0;
	add_attrs(maker, own_flow);
	if (has->args && has->args->type == JSMN_OBJECT)
		add_args(maker, own_flow, omits);
	if (kind == EV_COUNTER) {
		/* It belongs to its process, and extras would pass for series. */
		has->tid = NULL;
		record->ev.track = (struct text){0};
	} else if (!omits) {
		add_extras(maker);
	}
	record->ev.fields = text_in(&maker->fields);
}

static bool
is_true(struct event_maker *maker, json_token *flag)
{
	return flag && !says(maker, flag, TEXT("false")) && !says(maker, flag, TEXT("0"));
}

bool
chrome_make_bound_flow(struct event_maker *maker)
{
	const struct chrome_members *has = &maker->record->has;
	struct ev *flow = &maker->record->ev;

	if (!has->bind_id || ev_is_flow(flow->kind))
		return false;

	bool in = is_true(maker, has->flow_in);
	bool out = is_true(maker, has->flow_out);
	if (!in && !out)
		return false;
	maker->fields.len = 0;
	add_text(maker, STR("\t@id="), has->bind_id);
	flow->kind = in ? EV_FLOW_FINISH : EV_FLOW_START;
	if (in && out)
		flow->kind = EV_FLOW_STEP;
	flow->duration = 0;
	flow->name = TEXT("flow");
	flow->fields = text_in(&maker->fields);
	return true;
}
