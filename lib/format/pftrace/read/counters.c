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

static inline void
set_number(struct pf_number *number, struct pf_value value)
{
	if ((number->is_real = value.is_real))
		number->real = value.real;
	else
		number->integer = value.integer;
}

static NOINLINE void
add_unusual_value(
    struct pf_reader *reader, struct pf_track *track, struct pf_value value, struct text attrs)
{
	struct pf_record record = pf_record_new(pf_on_track(track), RECORD_VALUE, TEXT(""), attrs);
	struct pf_number number;
	const struct pf_site *site;

	set_number(&number, value);
	record.message = STR_OF(number);
	pf_records_add(&reader->records, &reader->time, &record);
	if (!attrs.len && (site = pf_records_site(&reader->records, &record, &reader->scratch)))
		track->value_site = site->number;
}

void
pf_put_value(
    struct pf_reader *reader, struct pf_track *track, struct pf_value value, struct text attrs)
{
	struct pf_reading time;
	char *to;

	if (!track)
		return;
	make_absolute(reader->sequence, track, &value);
	pf_reading_copy(&time, &reader->time);
	if (attrs.len || !track->value_site)
		add_unusual_value(reader, track, value, attrs);
	else if ((to = pf_records_add_at(
		      &reader->records, time, track->value_site, sizeof(struct pf_number))))
		set_number((struct pf_number *)to, value);
}

void
pf_put_counter(struct pf_reader *reader, struct pf_head head, struct text name,
    struct pf_value value, struct text unit)
{
	struct pf_number number;

	reader->fields.len = 0;
	ev_add_attr(&reader->fields, TEXT("unit"), unit);
	set_number(&number, value);
	ev_add_literal(&reader->fields, TEXT("value"), TEXT(""));
	pf_add_digits(&reader->fields, STR_OF(number));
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
