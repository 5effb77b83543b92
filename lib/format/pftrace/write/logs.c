#include "format/pftrace/write/logs.h"

#include "format/pftrace/write/tracks.h"

/* AndroidLogPacket, and its LogEvent. */
enum { LOG_LINE = 1 };
enum {
	LINE_PID = 2,
	LINE_TID = 3,
	LINE_TIME = 5,
	LINE_TAG = 6,
	LINE_PRIORITY = 7,
	LINE_MESSAGE = 8
};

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

static uint64_t
priority_of(struct text word)
{
	static const char *const words[] = {
	    [2] = "verbose", "debug", "info", "warning", "error", "fatal"};

	for (size_t i = 0; i < COUNT_OF(words); i++) {
		if (str_equal(text_str(word), str_from(words[i])))
			return i;
	}
	return 0;
}

/* A line of the binary log has arguments in place of a message. They follow any that there is. */
static struct str
message_of(struct pf_logs *logs, struct text fields)
{
	struct buf *message = &logs->part;
	struct ev_field field;

	message->len = 0;
	while (ev_next_field(&fields, &field)) {
		if (ev_is_attr(&field) || text_equal(field.key, TEXT("priority")) ||
		    text_equal(field.key, TEXT("buffer")) || text_equal(field.key, TEXT("uid")))
			continue;
		if (message->len)
			buf_add_byte(message, ' ');
		if (!text_equal(field.key, TEXT("message"))) {
			text_add(message, field.key);
			buf_add_byte(message, '=');
		}
		text_add(message, ev_unquoted(field.value));
	}
	return text_bytes(text_in(message), &logs->bytes);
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
	pf_add_number(
	    &logs->line, LINE_PRIORITY, priority_of(ev_find_field(ev->fields, TEXT("priority"))));
	pf_add_bytes(&logs->line, LINE_MESSAGE, message_of(logs, ev->fields));
	logs->part.len = 0;
	pf_add_bytes(&logs->part, LOG_LINE, buf_str(&logs->line));
	pf_write_timed(logs->writer, time, PACKET_LOG, buf_str(&logs->part));
	return true;
}
