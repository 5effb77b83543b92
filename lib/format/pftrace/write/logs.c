/* Instants in the category "logcat" as Android's log, which Perfetto keeps apart from slices. */
#include "ev/value.h"
#include "format/pftrace/words.h"
#include "format/pftrace/write/system.h"

/* AndroidLogPacket, and its LogEvent. */
enum { LOG_LINE = 1 };
enum { LINE_BUFFER = 1, LINE_PID, LINE_TID, LINE_UID, LINE_TIME, LINE_TAG, LINE_PRIORITY };
enum { LINE_MESSAGE = 8, LINE_ARGUMENT };
enum { ARGUMENT_NAME = 1, ARGUMENT_INT, ARGUMENT_FLOAT, ARGUMENT_STRING };

static void
add_reading(struct pf_writer *writer, uint32_t clock, uint64_t time)
{
	pb_add_number(&writer->part, READING_CLOCK, clock);
	pb_add_number(&writer->part, READING_TIMESTAMP, time);
	pb_move(&writer->message, SNAPSHOT_CLOCK, &writer->part);
}

/* The log has Unix times, which only a snapshot can tie to the trace's. */
static void
write_snapshot(struct pf_writer *writer, uint64_t epoch, uint64_t time)
{
	writer->message.len = 0;
	add_reading(writer, BOOTTIME_CLOCK, time);
	add_reading(writer, REALTIME_CLOCK, epoch + time);
	pf_write_packed(writer, PACKET_SNAPSHOT, buf_str(&writer->message));
}

static void
add_word(struct pf_writer *writer, uint32_t number, const char *const *words, struct text value)
{
	for (size_t i = 0; i < PF_LOG_WORDS; i++) {
		if (words[i] && str_equal(text_str(value), str_from(words[i])))
			pb_add_number(&writer->message, number, i);
	}
}

/* The binary log has these in place of a message. */
static void
add_argument(struct pf_writer *writer, struct ev_field field)
{
	enum ev_type type = ev_value_type(&field.value);
	int64_t integer;
	double real;

	pf_add_spelled(writer, &writer->part, ARGUMENT_NAME, field.key);
	if (type == EV_INTEGER && parse_int(text_str(field.value), &integer))
		pb_add_number(&writer->part, ARGUMENT_INT, (uint64_t)integer);
	else if (type == EV_REAL && parse_double(text_str(field.value), &real) &&
	    (float)real == real)
		pb_add_fixed(&writer->part, ARGUMENT_FLOAT, STR_OF((float){(float)real}));
	else
		pf_add_spelled(writer, &writer->part, ARGUMENT_STRING, field.value);
	pb_move(&writer->message, LINE_ARGUMENT, &writer->part);
}

/* Perfetto 47 shows no message beside arguments, so there it becomes one of them. */
static void
add_fields(struct pf_writer *writer, struct text fields)
{
	struct ev_field message = {0};
	bool has_arguments = false;
	int64_t uid;

	for (struct ev_field field; ev_next_field(&fields, &field);) {
		if (text_equal(field.key, TEXT("priority"))) {
			add_word(writer, LINE_PRIORITY, pf_log_priorities, field.value);
		} else if (text_equal(field.key, TEXT("buffer"))) {
			add_word(writer, LINE_BUFFER, pf_log_buffers, field.value);
		} else if (text_equal(field.key, TEXT("uid")) &&
		    parse_int(text_str(field.value), &uid)) {
			pb_add_number(&writer->message, LINE_UID, (uint64_t)uid);
		} else if (text_equal(field.key, TEXT("message"))) {
			message = field;
		} else if (!ev_is_attr(&field)) {
			add_argument(writer, field);
			has_arguments = true;
		}
	}
	if (message.key.len && has_arguments)
		add_argument(writer, message);
	else if (message.key.len)
		pf_add_spelled(writer, &writer->message, LINE_MESSAGE, ev_unquoted(message.value));
}

static void
add_id(struct pf_writer *writer, uint32_t number, struct text id)
{
	struct pf_task_id task;

	if (pf_parse_task_id(id, &task))
		pb_add_number(&writer->message, number, (uint64_t)task.number);
}

bool
pf_write_log(struct pf_system *system, const struct ev *ev, uint64_t time)
{
	struct pf_writer *writer = &system->writer;

	if (!text_equal(ev_find_attr(ev->fields, TEXT("@cat")), TEXT("logcat")) ||
	    system->epoch > INT64_MAX - time)
		return false;
	if (!system->has_snapshot)
		write_snapshot(writer, system->epoch, time);
	system->has_snapshot = true;
	writer->message.len = 0;
	add_id(writer, LINE_PID, ev->process);
	add_id(writer, LINE_TID, ev->track);
	pb_add_number(&writer->message, LINE_TIME, system->epoch + time);
	pf_add_spelled(writer, &writer->message, LINE_TAG, ev->name);
	add_fields(writer, ev->fields);
	pf_write_inside(writer, time, PACKET_LOG, LOG_LINE);
	return true;
}
