/* From an event to a pf_scheduling_slice. */
#include "ev/scheduling.h"
#include "format/pftrace/write/switches.h"

/* By bit, from the lowest. "I" is "D" and "N" together. */
#define STATE_LETTERS "SDTtXZxKWPN"
#define TASK_IDLE 0x402

static int32_t
state_of(struct text letters)
{
	int32_t state = 0;

	if (text_equal(letters, TEXT("R")))
		return TASK_RUNNABLE;
	if (text_equal(letters, TEXT("R+")))
		return TASK_PREEMPTED;
	for (size_t i = 0; i < letters.len; i++) {
		const char *letter = strchr(STATE_LETTERS, letters.ptr[i]);

		if (!letter && letters.ptr[i] != 'I')
			return -1;
		state |= letter ? 1 << (strlen(STATE_LETTERS) - strlen(letter)) : TASK_IDLE;
	}
	return letters.len ? state : -1;
}

static int64_t
number_below(struct text digits, uint64_t limit)
{
	uint64_t number;

	return parse_uint(text_str(digits), &number) && number < limit ? (int64_t)number : -1;
}

int32_t
pf_cpu_of_track(const struct ev *ev)
{
	if (!text_equal(ev->process, TEXT(EV_CPU_PROCESS)) ||
	    !str_starts(text_str(ev->track), STR(EV_CPU_TRACK)))
		return -1;
	return (int32_t)number_below(text_after(ev->track, strlen(EV_CPU_TRACK)), PF_MOST_CPUS);
}

static void
read_field(
    const struct ev_field *field, struct pf_writer *writer, struct pf_scheduling_slice *slice)
{
	struct text key = field->key;
	struct text value = field->value;

	if (text_equal(key, TEXT("state"))) {
		slice->is_running = text_equal(value, TEXT("Running"));
		slice->state = state_of(value);
	} else if (text_equal(key, TEXT("end_state"))) {
		slice->state = state_of(value);
	} else if (text_equal(key, TEXT("cpu"))) {
		slice->cpu = (int32_t)number_below(value, PF_MOST_CPUS);
	} else if (text_equal(key, TEXT("priority"))) {
		slice->priority = (int32_t)number_below(value, INT32_MAX);
	} else if (text_equal(key, TEXT("pid"))) {
		slice->pid = (int32_t)number_below(value, INT32_MAX);
	} else if (text_equal(key, TEXT("tid"))) {
		slice->thread.number = (int32_t)number_below(value, INT32_MAX);
	} else if (text_equal(key, TEXT("waker"))) {
		slice->waker = (int32_t)number_below(value, INT32_MAX);
	} else if (text_equal(key, TEXT("latency_ns"))) {
		slice->latency = number_below(value, INT64_MAX);
	} else if (text_equal(key, TEXT("io_wait"))) {
		slice->has_blocked_reason = true;
		slice->waits_for_io = text_equal(value, TEXT("true"));
	} else if (text_equal(key, TEXT("blocked_function"))) {
		slice->has_blocked_reason = true;
		slice->blocked_symbol = pf_intern(writer, TEXT_SYMBOL, ev_unquoted(value));
	} else if (text_equal(key, TEXT("@open"))) {
		slice->is_unfinished = ev_open_of(&(struct ev_attrs){.open = value}) & EV_OPEN_END;
	}
}

bool
pf_read_scheduling_slice(
    const struct ev *ev, struct pf_writer *writer, struct pf_scheduling_slice *slice)
{
	enum scheduling_kind kind = scheduling_kind_of(ev);
	struct pf_task_id process = {-1};
	struct ev_field field;

	if (kind == SCHEDULING_NONE || ev_may_be_free_number(ev->track))
		return false;
	*slice = (struct pf_scheduling_slice){{-1}, -1, -1, -1, -1, -1, -1};
	for (struct text rest = ev->fields; ev_next_field(&rest, &field);)
		read_field(&field, writer, slice);
	if (kind == SCHEDULING_ON_CPU) {
		slice->is_running = true;
		slice->cpu = pf_cpu_of_track(ev);
		return slice->cpu >= 0 && slice->thread.number > 0;
	}
	if (!pf_parse_task_id(ev->process, &process) &&
	    !text_equal(ev->process, TEXT(EV_UNKNOWN_PROCESS)))
		return false;
	slice->pid = process.number;
	return pf_parse_task_id(text_after(ev->track, strlen(EV_STATE_TRACK)), &slice->thread) &&
	    (slice->is_running ? slice->cpu >= 0 : slice->state >= 0);
}
