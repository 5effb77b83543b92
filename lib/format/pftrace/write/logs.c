#include "format/pftrace/write/logs.h"

#include "ev/value.h"
#include "format/pftrace/words.h"
#include "format/pftrace/write/tracks.h"

/* AndroidLogPacket, and its LogEvent. */
enum { LOG_LINE = 1 };
enum { LINE_BUFFER = 1, LINE_PID, LINE_TID, LINE_UID, LINE_TIME, LINE_TAG, LINE_PRIORITY };
enum { LINE_MESSAGE = 8, LINE_ARGUMENT };
enum { ARGUMENT_NAME = 1, ARGUMENT_INT, ARGUMENT_FLOAT, ARGUMENT_STRING };

struct pf_logs
pf_logs_new(struct pf_writer *writer)
{
	struct buf empty = buf_new(writer->out->diag);

	return (struct pf_logs){writer, 0, false, empty, empty, empty};
}

void
pf_logs_free(struct pf_logs *logs)
{
	buf_free(&logs->line);
	buf_free(&logs->part);
	buf_free(&logs->bytes);
}

static void
add_reading(struct pf_logs *logs, uint32_t clock, uint64_t time)
{
	logs->part.len = 0;
	pf_add_number(&logs->part, READING_CLOCK, clock);
	pf_add_number(&logs->part, READING_TIMESTAMP, time);
	pf_add_bytes(&logs->line, SNAPSHOT_CLOCK, buf_str(&logs->part));
}

/* The log has Unix times, which only a snapshot can tie to the trace's. */
static void
write_snapshot(struct pf_logs *logs, uint64_t time)
{
	logs->line.len = 0;
	add_reading(logs, BOOTTIME_CLOCK, time);
	add_reading(logs, REALTIME_CLOCK, logs->epoch + time);
	pf_write_packed(logs->writer, PACKET_SNAPSHOT, buf_str(&logs->line));
	logs->has_snapshot = true;
}

static void
add_word(struct pf_logs *logs, uint32_t number, const char *const *words, struct text value)
{
	for (size_t i = 0; i < PF_LOG_WORDS; i++) {
		if (words[i] && str_equal(text_str(value), str_from(words[i])))
			pf_add_number(&logs->line, number, i);
	}
}

/* The binary log has these in place of a message. */
static void
add_argument(struct pf_logs *logs, struct ev_field field)
{
	enum ev_type type = ev_value_type(&field.value);
	int64_t integer;
	double real;

	logs->part.len = 0;
	pf_add_bytes(&logs->part, ARGUMENT_NAME, text_bytes(field.key, &logs->bytes));
	if (type == EV_INTEGER && parse_int(text_str(field.value), &integer))
		pf_add_number(&logs->part, ARGUMENT_INT, (uint64_t)integer);
	else if (type == EV_REAL && parse_double(text_str(field.value), &real) &&
	    (float)real == real)
		pf_add_fixed(&logs->part, ARGUMENT_FLOAT, STR_OF((float){(float)real}));
	else
		pf_add_bytes(&logs->part, ARGUMENT_STRING, text_bytes(field.value, &logs->bytes));
	pf_add_bytes(&logs->line, LINE_ARGUMENT, buf_str(&logs->part));
}

static void
add_field(struct pf_logs *logs, struct ev_field field)
{
	int64_t uid;

	if (text_equal(field.key, TEXT("priority")))
		add_word(logs, LINE_PRIORITY, pf_log_priorities, field.value);
	else if (text_equal(field.key, TEXT("buffer")))
		add_word(logs, LINE_BUFFER, pf_log_buffers, field.value);
	else if (text_equal(field.key, TEXT("uid")) && parse_int(text_str(field.value), &uid))
		pf_add_number(&logs->line, LINE_UID, (uint64_t)uid);
	else if (text_equal(field.key, TEXT("message")))
		pf_add_bytes(
		    &logs->line, LINE_MESSAGE, text_bytes(ev_unquoted(field.value), &logs->bytes));
	else if (!ev_is_attr(&field))
		add_argument(logs, field);
}

static void
add_id(struct pf_logs *logs, uint32_t number, struct text id)
{
	struct pf_task_id task;

	if (pf_parse_task_id(id, &task))
		pf_add_number(&logs->line, number, (uint64_t)task.number);
}

bool
pf_write_log(struct pf_logs *logs, const struct ev *ev, uint64_t time)
{
	struct ev_field field;

	if (!text_equal(ev_find_attr(ev->fields, TEXT("@cat")), TEXT("logcat")) ||
	    logs->epoch > INT64_MAX - time)
		return false;
	if (!logs->has_snapshot)
		write_snapshot(logs, time);
	logs->line.len = 0;
	add_id(logs, LINE_PID, ev->process);
	add_id(logs, LINE_TID, ev->track);
	pf_add_number(&logs->line, LINE_TIME, logs->epoch + time);
	pf_add_bytes(&logs->line, LINE_TAG, text_bytes(ev->name, &logs->bytes));
	for (struct text rest = ev->fields; ev_next_field(&rest, &field);)
		add_field(logs, field);
	logs->part.len = 0;
	pf_add_bytes(&logs->part, LOG_LINE, buf_str(&logs->line));
	pf_write_timed(logs->writer, time, PACKET_LOG, buf_str(&logs->part));
	return true;
}
