/* Counter values: those of track events, made absolute, and those of the system. */

#include "format/pftrace/read/payloads.h"

static void
make_absolute(struct pf_sequence *sequence, const struct pf_track *track, struct pf_value *value)
{
	struct pf_value *sum;

	if (track->multiplier > 0) {
		value->is_real |=
		    __builtin_mul_overflow(value->integer, track->multiplier, &value->integer);
		value->real *= (double)track->multiplier;
	}
	if (track->is_incremental &&
	    (sum = table_add(&sequence->sums, STR_OF(track->uuid), NULL))) {
		sum->is_real |= __builtin_add_overflow(sum->integer, value->integer, &sum->integer);
		sum->is_real |= value->is_real;
		sum->real += value->real;
		*value = *sum;
	}
}

static struct text
spell(struct ev_digits *digits, struct pf_value value)
{
	char *end = value.is_real ? put_double(digits->text, value.real)
				  : put_int(digits->text, value.integer);

	return text_trusted(str_between(digits->text, end));
}

void
pf_put_value(
    struct pf_reader *reader, struct pf_track *track, struct pf_value value, struct text attrs)
{
	struct ev_digits digits;

	if (!track)
		return;
	make_absolute(reader->sequence, track, &value);

	struct pf_record record =
	    pf_record_new(pf_on_track(track), RECORD_VALUE, spell(&digits, value), attrs);
	pf_records_add(&reader->records, &reader->time, &record);
}

void
pf_put_counter(struct pf_reader *reader, struct pf_head head, struct text name,
    struct pf_value value, struct text unit)
{
	struct ev_digits digits;

	reader->fields.len = 0;
	ev_add_attr(&reader->fields, TEXT("unit"), unit);
	ev_add_literal(&reader->fields, TEXT("value"), spell(&digits, value));
	pf_put_event(reader, head, EV_COUNTER, name);
}

void
pf_read_value(
    struct pf_reader *reader, const Pf__Event *event, struct pf_track *track, struct text attrs)
{
	if (event->has_counter_value)
		pf_put_value(reader, track, pf_integer(event->counter_value), attrs);
	else if (event->has_double_counter_value)
		pf_put_value(reader, track, pf_real(event->double_counter_value), attrs);
	else
		diag_warn(
		    reader->diag, "pftrace.bad_counters", "a counter has no value; skipped it");
}

static void
add_extra(struct pf_reader *reader, const uint64_t *uuids, size_t count, const struct buf *defaults,
    size_t index, struct pf_value value)
{
	if (!count) {
		uuids = BUF_ITEMS(defaults, uint64_t);
		count = BUF_COUNT(defaults, uint64_t);
	}
	if (index < count)
		pf_put_value(
		    reader, pf_track_of_uuid(&reader->tracks, uuids[index]), value, TEXT(""));
	else
		diag_warn(reader->diag, "pftrace.bad_counters",
		    "a counter value has no track; skipped it");
}

/* The oldest producers have fields of their own for these two counters. */
static void
read_thread_counters(struct pf_reader *reader, const Pf__Event *event, struct pf_head head)
{
	struct pf_sequence *sequence = reader->sequence;
	uint64_t us = (uint64_t)event->thread_time_absolute_us;
	uint64_t count = (uint64_t)event->thread_instruction_count_absolute;

	if (event->has_thread_time_delta_us)
		us = sequence->thread_time_us += (uint64_t)event->thread_time_delta_us;
	if (event->has_thread_instruction_count_delta)
		count = sequence->instructions += (uint64_t)event->thread_instruction_count_delta;
	if (event->has_thread_time_delta_us || event->has_thread_time_absolute_us)
		pf_put_counter(reader, head, TEXT("thread_time"), pf_product(us, 1000), TEXT("ns"));
	if (event->has_thread_instruction_count_delta ||
	    event->has_thread_instruction_count_absolute)
		pf_put_counter(reader, head, TEXT("thread_instruction_count"), pf_product(count, 1),
		    TEXT("count"));
}

void
pf_read_extra_values(struct pf_reader *reader, const Pf__Event *event, struct pf_head head)
{
	const struct pf_sequence *sequence = reader->sequence;

	read_thread_counters(reader, event, head);
	for (size_t i = 0; i < event->n_extra_counter_values; i++)
		add_extra(reader, event->extra_counter_track_uuids,
		    event->n_extra_counter_track_uuids, &sequence->integer_tracks, i,
		    pf_integer(event->extra_counter_values[i]));
	for (size_t i = 0; i < event->n_extra_double_counter_values; i++)
		add_extra(reader, event->extra_double_counter_track_uuids,
		    event->n_extra_double_counter_track_uuids, &sequence->double_tracks, i,
		    pf_real(event->extra_double_counter_values[i]));
}
