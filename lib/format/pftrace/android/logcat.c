/* Each line of logcat is an instant on its thread, named by its tag. */

#include <inttypes.h>

#include "format/pftrace/android/android.pb-c.h"
#include "format/pftrace/read/payloads.h"

const char *const pf_log_buffers[] = {
    "main", "radio", "events", "system", "crash", "stats", "security", "kernel"};
const char *const pf_log_priorities[] = {
    [2] = "verbose", "debug", "info", "warning", "error", "fatal"};

void
pf_add_log_priority(struct buf *fields, uint32_t priority)
{
	if (priority < PF_LOG_WORDS && pf_log_priorities[priority])
		ev_add_string(fields, TEXT("priority"), str_from(pf_log_priorities[priority]));
	else if (priority)
		ev_add_uint(fields, TEXT("priority"), priority);
}

static void
add_argument(struct pf_reader *reader, const Pf__LogArgument *argument)
{
	struct text key = text_of(&reader->name, str_from_binary(argument->name));

	if (argument->has_int_value)
		ev_add_int(&reader->fields, key, argument->int_value);
	else if (argument->has_float_value)
		ev_add_double(&reader->fields, key, argument->float_value);
	else
		ev_add_string(&reader->fields, key, str_from_binary(argument->string_value));
}

static void
put_line(struct pf_reader *reader, const Pf__LogLine *line)
{
	struct buf *fields = &reader->fields;

	fields->len = 0;
	ev_add_attr(fields, TEXT("cat"), TEXT("logcat"));
	pf_add_log_priority(fields, line->prio);
	if (line->has_message)
		ev_add_string(fields, TEXT("message"), str_from_binary(line->message));
	ev_add_literal(
	    fields, TEXT("buffer"), PF_WORD(&reader->name, pf_log_buffers, line->log_id));
	if (line->has_uid)
		ev_add_int(fields, TEXT("uid"), line->uid);
	for (size_t i = 0; i < line->n_args; i++)
		add_argument(reader, line->args[i]);
	pf_put_event(reader, pf_on_thread(line->pid, line->tid), EV_INSTANT,
	    text_of(&reader->name, str_from_binary(line->tag)));
}

void
pf_read_log(struct pf_reader *reader, const void *message)
{
	const Pf__Logcat *log = message;
	struct pf_reading packet_time = reader->time;

	for (size_t i = 0; i < log->n_events; i++) {
		reader->time = packet_time;
		if (log->events[i]->has_timestamp)
			pf_set_time(reader, REALTIME_CLOCK, log->events[i]->timestamp, 1);
		put_line(reader, log->events[i]);
	}
	if (log->stats && log->stats->num_failed)
		diag_warn(reader->diag, "pftrace.log_losses",
		    "the profiler could not read %" PRIu64 " lines of logcat",
		    log->stats->num_failed);
}
