/* Markers: what programs write to trace_marker, such as "B|1636|draw", and drivers' own. */
#include "kernel/ftrace/model.h"

struct marker {
	char type;
	uint32_t pid;
	struct str track, name;
	struct ftrace_value value; /* of a counter, or the cookie that pairs a begin with its end */
};

/* Consumes up to the next "|", and that. */
static inline struct str
next_part(struct str *rest)
{
	const char *bar = rest->len ? memchr(rest->ptr, '|', rest->len) : NULL;
	struct str part = bar ? str_between(rest->ptr, bar) : *rest;

	*rest = str_after(*rest, part.len + (bar != NULL));
	return part;
}

/* The same, if that is a pid. */
static inline bool
take_pid(struct str *rest, uint32_t *pid)
{
	const char *at = rest->ptr, *end = at + rest->len;
	uint64_t sum = 0;

	for (; at < end && is_digit(*at) && sum <= UINT32_MAX; at++)
		sum = sum * 10 + (unsigned)(*at - '0');
	if (at == rest->ptr || sum > UINT32_MAX || (at < end && *at != '|'))
		return false;
	*pid = (uint32_t)sum;
	*rest = str_between(at + (at < end), end);
	return true;
}

static bool
parse_value(struct str text, struct ftrace_value *value)
{
	value->text = text;
	value->has_number = parse_int(text, &value->number);
	return value->has_number;
}

/* False for text that is no marker. It is not empty. */
static bool
parse_marker(struct str text, struct marker *marker)
{
	double fraction;

	marker->type = *text.ptr;
	marker->pid = 0;
	marker->value.number = 0;
	if (text.len > 1 && text.ptr[1] != '|')
		return false;
	text = str_after(text, MIN(text.len, 2));
	if (!take_pid(&text, &marker->pid))
		return marker->type == 'E';
	if (marker->type == 'B' || marker->type == 'E') {
		marker->name = text.len ? text : STR("[empty slice name]");
		return true;
	}
	marker->track = marker->name = next_part(&text);
	if (marker->type == 'N' || marker->type == 'G' || marker->type == 'H')
		marker->name = next_part(&text);
	if (!marker->track.len || !marker->name.len)
		return false;
	if (marker->type == 'I' || marker->type == 'N')
		return true;

	/* An H may leave out its name. */
	struct str last = marker->type == 'H' && !text.len ? marker->name : next_part(&text);
	if (marker->type == 'C')
		return parse_value(last, &marker->value) || parse_double(last, &fraction);
	return is_one_of(marker->type, "SFGH") && parse_value(last, &marker->value);
}

/* Android's low memory killer tells of a kill as a counter, or as "lmk,PID,REASON,...". */
static NOINLINE void
mark_kill(struct ftrace_model *model, int64_t time, int64_t pid)
{
	struct async_key key = {
	    pid > 0 ? ftrace_process(model, (uint32_t)pid) : NULL, STR("mem.lmk"), 0};

	ftrace_start_fields(model, TEXT("memory"));
	if (key.process)
		ftrace_put(model, EV_INSTANT, time, async_place(model, key), TEXT("mem.lmk"));
}

static void
play_on_thread(
    struct ftrace_model *model, const struct ftrace_event *event, const struct marker *marker)
{
	struct slice_stack *stack = ftrace_thread_track(model, event);
	int64_t killed;

	if (!stack)
		return;
	if (marker->pid && !task_process(stack->place.task))
		task_place(stack->place.task, ftrace_process(model, marker->pid));
	if (marker->type == 'E') {
		slice_end(model, stack, event->time, TAG_ANY, TEXT(""));
		return;
	}

	struct text name = text_of(&model->name, marker->name);
	ftrace_start_fields(model, TEXT("atrace"));
	if (marker->type == 'I')
		ftrace_put(model, EV_INSTANT, event->time, stack->place, name);
	else
		slice_begin(model, stack, event->time, name, TAG_ANY);
	if (str_starts(marker->name, STR("lmk,")) &&
	    parse_int(str_digits(str_after(marker->name, 4)), &killed))
		mark_kill(model, event->time, killed);
}

static NOINLINE void
put_counter(
    struct ftrace_model *model, int64_t time, struct place place, const struct marker *marker)
{
	struct buf *fields = ftrace_start_fields(model, TEXT("atrace"));
	double fraction;

	if (marker->value.has_number)
		ev_add_int(fields, TEXT("value"), marker->value.number);
	else if (parse_double(marker->value.text, &fraction))
		ev_add_double(fields, TEXT("value"), fraction);
	ftrace_put(model, EV_COUNTER, time, place, text_of(&model->name, marker->name));
}

static void
play_counter(struct ftrace_model *model, int64_t time, const struct marker *marker)
{
	struct task *process = marker->pid ? ftrace_process(model, marker->pid) : NULL;
	struct place place = {process ? PLACE_PROCESS : PLACE_SYSTEM, process, {NULL, 0}};

	if (ftrace_must_put(model, BULK_COUNTERS, time, place))
		put_counter(model, time, place, marker);
	if (str_equal(marker->name, STR("kill_one_process")))
		mark_kill(model, time, marker->value.number);
}

/* The thread that writes these may be in another process than the one that they name. */
static NOINLINE void
play_in_process(
    struct ftrace_model *model, const struct ftrace_event *event, const struct marker *marker)
{
	struct async_key key = {marker->pid ? ftrace_process(model, marker->pid) : NULL,
	    marker->track, marker->value.number};
	struct text name = text_of(&model->name, marker->name);
	struct buf *fields = ftrace_start_fields(model, TEXT("atrace"));

	if (marker->type == 'F' || marker->type == 'H') {
		async_end(model, key, event->time);
	} else if (marker->type == 'N') {
		ev_add_uint(fields, TEXT("tid"), event->tid);
		ftrace_put(model, EV_INSTANT, event->time, async_place(model, key), name);
	} else {
		ev_add_uint(fields, TEXT("tid"), event->tid);
		ev_add_int(fields, TEXT("cookie"), key.cookie);
		async_begin(model, key, event->time, name, marker->type == 'G');
	}
}

enum { WRITTEN, PID, NAME, TYPE, BEGINS, VALUE, FLAGS };

/* A driver's marker has fields in place of text. Only a counter's pid can be trusted. */
static bool
take_fields(const struct ftrace_value *values, struct marker *marker)
{
	int64_t flags = values[FLAGS].number;

	*marker = (struct marker){(char)values[TYPE].number, (uint32_t)values[PID].number,
	    values[NAME].text, values[NAME].text,
	    {.number = values[VALUE].number, .has_number = true}};
	if (values[FLAGS].has_number)
		marker->type = (char)(flags & 1 ? 'B' : flags & 2 ? 'E' : flags & 4 ? 'C' : 0);
	else if (!marker->type && values[BEGINS].has_number)
		marker->type = values[BEGINS].number ? 'B' : 'E';
	if (marker->type != 'C')
		marker->pid = 0;
	return is_one_of(marker->type, "BECI");
}

static bool
play_marker(struct ftrace_model *model, const struct ftrace_event *event)
{
	struct str text = event->values[WRITTEN].text;
	struct marker marker;

	while (text.len && (text.ptr[text.len - 1] == '\n' || !text.ptr[text.len - 1]))
		text.len--;
	if (!text.len && !take_fields(event->values, &marker))
		return false;
	if (text.len && !parse_marker(text, &marker))
		marker = (struct marker){.type = 'I', .name = text};
	if (marker.type == 'B' || marker.type == 'E' || marker.type == 'I')
		play_on_thread(model, event, &marker);
	else if (marker.type == 'C')
		play_counter(model, event->time, &marker);
	else
		play_in_process(model, event, &marker);
	return true;
}

#define MARKER_FIELDS "buf pid name|trace_name|func_name type|trace_type trace_begin value flag"

const struct ftrace_kind ftrace_marker_kinds[] = {
    {"print", MARKER_FIELDS, play_marker},
    {"zero", MARKER_FIELDS, play_marker},
    {"0", MARKER_FIELDS, play_marker},
    {0},
};
