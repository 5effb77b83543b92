#include "format/ftrace/events.h"

#include "ev/fields.h"

/* Types beyond these are looked up anew for each line. */
#define MOST_TYPES 4096
#define KEYS_REMEMBERED 8
#define LONGEST_KEY 22

struct reading;

/* Each kind of event is printed in its own way, though most are "key=value key=value". */
typedef bool syntax(struct reading *reading, struct str body);

struct key {
	char text[2 * SCAN_WIDTH];
	uint8_t len;
	int8_t index;
};

struct type {
	const struct ftrace_kind *kind;
	syntax *read;
	bool has_own_letters, has_old_bits; /* as the states of trace-cmd's switches have shown */

	struct key keys[KEYS_REMEMBERED]; /* of its last line, which spares looking them up */
};

struct reading {
	struct type *type;
	struct ftrace_value *values;
	bool is_ahead;
	size_t count; /* of the fields so far */
};

struct ftrace_events
ftrace_events_new(bool keeps_all, struct diag *diag)
{
	return (struct ftrace_events){
	    keeps_all, false, table_new(sizeof(struct type), diag), buf_new(diag), buf_new(diag)};
}

void
ftrace_events_free(struct ftrace_events *events)
{
	table_free(&events->types);
	BUFS_FREE(&events->name, &events->fields);
}

/* The number that the text starts with, as in "4096B" or "1 [action=TIMER]". */
ALWAYS_INLINE struct ftrace_value
value_of(struct str text, unsigned base)
{
	bool is_negative = str_starts(text, STR("-"));
	struct str digits = str_after(text, is_negative);
	uint64_t number = 0;
	size_t len = 0;

	if (str_starts(digits, STR("0x"))) {
		digits = str_after(digits, 2);
		base = 16;
	}
	if (base == 16)
		len = str_take_number(&digits, base, &number);
	for (; base == 10 && len < digits.len && is_digit(digits.ptr[len]); len++)
		number = number * 10 + (unsigned)(digits.ptr[len] - '0');
	return (struct ftrace_value){text, (int64_t)(is_negative ? 0 - number : number), len > 0};
}

static NOINLINE void
remember_key(struct key *known, const struct ftrace_kind *kind, struct str key)
{
	memcpy(known->text, key.ptr, key.len);
	known->len = (uint8_t)key.len;
	known->index = (int8_t)ftrace_value_index(kind, key);
}

/* The key has slack. */
ALWAYS_INLINE struct ftrace_value *
take_value(struct reading *reading, struct str key, struct str text)
{
	struct key *known = &reading->type->keys[reading->count++ % KEYS_REMEMBERED];

	if (!text_equal(text_trusted(key), (struct text){known->text, known->len})) {
		if (key.len > LONGEST_KEY)
			return NULL;
		remember_key(known, reading->type->kind, key);
	}
	if (known->index < 0)
		return NULL;

	struct ftrace_value *value = &reading->values[known->index];
	*value = value_of(text, 10);
	return value;
}

static struct ftrace_value *
set_value(struct reading *reading, struct text key, struct str text)
{
	return take_value(reading, text_str(key), text);
}

static inline scan_block
find_non_key(scan_block block)
{
	scan_block lower = block | 0x20;

	return ((lower < 'a') | (lower > 'z')) & find_non_digit(block) & (block != '_');
}

/* The letters, digits and underscores before the next "=". Its ptr is NULL if there is none. */
ALWAYS_INLINE struct str
next_word_before_equals(const char *at, const char *end)
{
	for (const char *start = at; at < end; at += SCAN_WIDTH) {
		scan_block block = scan_load(at);
		unsigned equals = scan_bits(block == '=');
		unsigned before = scan_bits(find_non_key(block)) & (equals - 1) & ~equals;

		start = before ? at + 32 - __builtin_clz(before) : start;
		if (equals && __builtin_ctz(equals) < end - at)
			return str_between(start, at + __builtin_ctz(equals));
	}
	return (struct str){NULL, 0};
}

/*
 * Consumes text up to the next "key=" that starts a word, and that. So a value may hold blanks.
 * The key is empty at the end.
 */
ALWAYS_INLINE struct str
next_value(struct str *rest, struct str *key, bool is_first)
{
	struct str value = *rest;
	const char *end = rest->ptr + rest->len;

	*key = (struct str){end, 0};
	for (const char *at = rest->ptr; !key->len;) {
		struct str word = next_word_before_equals(at, end);

		if (!word.ptr)
			break;
		if (word.len &&
		    (word.ptr == value.ptr ? is_first : word.ptr[-1] == ' ' || word.ptr[-1] == ','))
			*key = word;
		at = word.ptr + word.len + 1;
	}
	*rest = str_between(key->ptr + key->len + (key->len > 0), end);
	value = str_without(str_between(value.ptr, key->ptr), STR(" "));
	return str_without(str_without(value, STR(" ==>")), STR(","));
}

/* Any text before the first key is a name, as that of a clock. */
static bool
read_pairs(struct reading *reading, struct str body)
{
	struct str key, next;
	struct str name = next_value(&body, &key, true);

	if (name.len)
		set_value(reading, TEXT("name"), name);
	for (; key.len; key = next)
		take_value(reading, key, next_value(&body, &next, false));
	return true;
}

/* trace-cmd shows the function that wrote the text. */
static bool
read_marker(struct reading *reading, struct str body)
{
	if (str_starts(body, STR("tracing_mark_write:")))
		body = str_trim_start(str_after(body, strlen("tracing_mark_write:")));
	set_value(reading, TEXT("buf"), body);
	return true;
}

/* trace-cmd's "comm:tid [priority]". Returns what follows it, or a NULL ptr. */
static struct str
read_short_task(struct reading *reading, struct str text, const struct text keys[static 3])
{
	size_t open = text.len;

	while (open > 0 && text.ptr[open - 1] != '[')
		open--;

	size_t colon = open;
	while (colon > 0 && text.ptr[colon - 1] != ':')
		colon--;
	if (!colon)
		return (struct str){NULL, 0};
	set_value(reading, keys[0], (struct str){text.ptr, colon - 1});
	set_value(reading, keys[1], str_after(text, colon));
	set_value(reading, keys[2], str_after(text, open));
	return str_past(str_after(text, open), STR("]"));
}

/*
 * Before 1.8, libtraceevent had its own letters for the kernel's bits: "SDTtZXxW". Since Linux 4.14
 * those bits mean "SDTtXZPI". Only an older kernel has "W" in a set, and there it means killable.
 */
static struct str
kernel_letters(struct type *type, struct str state)
{
	static const char own[] = "ZXxW";
	static const char meant[] = "XZPI";

	if (str_ends(state, STR("|W"))) {
		type->has_old_bits = true;
		return str_equal(state, STR("D|W")) ? STR("D|K") : state;
	}
	if (state.len != 1 || type->has_old_bits)
		return state;
	type->has_own_letters |= *state.ptr == 'W' || *state.ptr == 'x';
	for (size_t i = 0; type->has_own_letters && own[i]; i++) {
		if (*state.ptr == own[i])
			return (struct str){&meant[i], 1};
	}
	return state;
}

static bool
read_switch(struct reading *reading, struct str body)
{
	static const struct text before[] = {
	    TEXT_INIT("prev_comm"), TEXT_INIT("prev_pid"), TEXT_INIT("prev_prio")};
	static const struct text after[] = {
	    TEXT_INIT("next_comm"), TEXT_INIT("next_pid"), TEXT_INIT("next_prio")};

	if (str_starts(body, STR("prev_comm=")))
		return read_pairs(reading, body) && reading->count >= 7;

	struct str next = str_past(body, STR(" ==> "));
	if (!next.ptr || reading->is_ahead)
		return false;

	struct str state =
	    read_short_task(reading, str_between(body.ptr, next.ptr - strlen(" ==> ")), before);
	set_value(
	    reading, TEXT("prev_state"), kernel_letters(reading->type, str_trim_start(state)));
	return state.ptr && read_short_task(reading, next, after).ptr;
}

static bool
read_wakeup(struct reading *reading, struct str body)
{
	static const struct text keys[] = {TEXT_INIT("comm"), TEXT_INIT("pid"), TEXT_INIT("prio")};

	if (str_starts(body, STR("comm=")))
		return read_pairs(reading, body) && reading->count >= 3;

	struct str rest = read_short_task(reading, body, keys);
	set_value(reading, TEXT("target_cpu"), str_past(rest, STR("CPU:")));
	return rest.ptr != NULL;
}

/* The kernel prints the flags in hex, with no "0x". */
static bool
read_new_task(struct reading *reading, struct str body)
{
	read_pairs(reading, body);

	struct ftrace_value *flags =
	    set_value(reading, TEXT("clone_flags"), str_past(body, STR(" clone_flags=")));
	if (flags)
		*flags = value_of(flags->text, 16);
	return flags && flags->has_number;
}

/* "work struct 00000000a3c1: function vmstat_update" */
static bool
read_work(struct reading *reading, struct str body)
{
	struct str function = str_past(body, STR("function"));

	set_value(reading, TEXT("function"), str_after(function, function.len > 0));
	return function.len > 1;
}

/* "name rate" */
static bool
read_rate(struct reading *reading, struct str body)
{
	set_value(reading, TEXT("name"), str_next_word(&body));
	set_value(reading, TEXT("rate"), str_next_word(&body));
	return true;
}

/* "action[value] begin" */
static bool
read_suspend(struct reading *reading, struct str body)
{
	struct str value = str_past(body, STR("["));

	if (!value.ptr)
		return false;
	set_value(reading, TEXT("action"), str_between(body.ptr, value.ptr - 1));
	set_value(reading, TEXT("val"), value);
	set_value(reading, TEXT("start"), str_ends(body, STR("begin")) ? STR("1") : STR("0"));
	return true;
}

static struct type
type_named(struct str name)
{
	static const struct {
		const char *name;
		syntax *read;
	} syntaxes[] = {
	    {"print", read_marker},
	    {"0", read_marker},
	    {"sched_switch", read_switch},
	    {"sched_waking", read_wakeup},
	    {"sched_wakeup", read_wakeup},
	    {"sched_wakeup_new", read_wakeup},
	    {"task_newtask", read_new_task},
	    {"workqueue_execute_start", read_work},
	    {"clk_set_rate", read_rate},
	    {"suspend_resume", read_suspend},
	};
	struct type type = {ftrace_kind_named(name), read_pairs};

	for (size_t i = 0; type.kind && i < COUNT_OF(syntaxes); i++) {
		if (strcmp(type.kind->name, syntaxes[i].name) == 0)
			type.read = syntaxes[i].read;
	}
	return type;
}

static void
add_argument(struct buf *fields, struct text key, struct str value)
{
	int64_t number;
	uint64_t bits;

	if (parse_int(value, &number))
		ev_add_int(fields, key, number);
	else if (parse_uint(value, &bits))
		ev_add_uint(fields, key, bits);
	else if (parse_hex(value, &bits))
		ev_add_address(fields, key, bits);
	else
		ev_add_string(fields, key, value);
}

static struct text
spell_fields(struct ftrace_events *events, struct str body)
{
	struct str key, next;
	struct str text = next_value(&body, &key, true);

	events->fields.len = 0;
	if (text.len)
		ev_add_string(&events->fields, TEXT("text"), text);
	for (; key.len; key = next)
		add_argument(
		    &events->fields, text_of(&events->name, key), next_value(&body, &next, false));
	return text_in(&events->fields);
}

/* The name in a marker, and most numbers, could always go on. */
bool
ftrace_has_last_field(const struct ftrace_line *line)
{
	syntax *read = type_named(line->name).read;
	struct str start = str_without_digits(line->body);
	struct str digits = str_after(line->body, start.len);
	uint64_t number;

	if (read == read_switch)
		return (str_ends(start, STR(" next_prio=")) && digits.len == 3) ||
		    (!str_starts(start, STR("prev_comm=")) && str_past(start, STR(" ==> ")).ptr &&
			str_ends(line->body, STR("]")));
	if (read == read_wakeup)
		return (str_ends(start, STR(" target_cpu=")) || str_ends(start, STR(" CPU:"))) &&
		    digits.len >= 3;
	return read == read_marker &&
	    (str_equal(start, STR("E|")) || str_ends(start, STR(": E|"))) &&
	    parse_uint(digits, &number) && number == (line->pid ? line->pid : line->tid);
}

bool
ftrace_read_values(struct ftrace_events *events, struct ftrace_parsed *read)
{
	const struct ftrace_line *line = &read->line;
	struct type *type = table_find(&events->types, line->name);
	struct type unlisted;

	if (!type) {
		if (table_count(&events->types) == MOST_TYPES ||
		    !(type = table_add(&events->types, line->name, NULL)))
			type = &unlisted;
		*type = type_named(line->name);
	}
	read->kind = type->kind;
	read->event.time = line->time;
	read->event.tid = line->tid;
	read->event.cpu = line->cpu;
	ftrace_clear_values(&read->event);
	return !type->kind ||
	    type->read(
		&(struct reading){type, read->event.values, events->is_ahead, 0}, line->body);
}

void
ftrace_play_line(
    struct ftrace_events *events, struct ftrace_model *model, const struct ftrace_parsed *read)
{
	const struct ftrace_line *line = &read->line;

	ftrace_hint_thread(model, line->time, line->pid, line->tid, line->comm);
	if (read->kind && ftrace_play(model, read->kind, &read->event))
		return;

	struct text fields = events->keeps_all ? spell_fields(events, line->body) : TEXT("");
	ftrace_play_other(model, &read->event, text_of(&events->name, line->name), fields);
}
