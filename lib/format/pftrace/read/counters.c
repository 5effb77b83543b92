#include "format/pftrace/read/counters.h"

#include "format/pftrace/read/reader.h"

static struct pf_value
integer(int64_t value)
{
	return (struct pf_value){false, value, (double)value};
}

static struct pf_value
real(double value)
{
	return (struct pf_value){true, 0, value};
}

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

static void
add_value(struct pf_reader *reader, uint64_t uuid, struct pf_value value)
{
	const struct pf_track *track = pf_track_of_uuid(&reader->tracks, uuid);
	char digits[NUMBER_SIZE];

	if (!track)
		return;
	make_absolute(reader->sequence, track, &value);

	char *end = value.is_real ? put_double(digits, value.real) : put_int(digits, value.integer);
	pf_records_add(&reader->records, reader->time,
	    &(struct pf_record){{.track = uuid, .kind = RECORD_VALUE},
		.fields = text_trusted(str_between(digits, end))});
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
		add_value(reader, uuids[index], value);
	else
		diag_warn(reader->diag, "pftrace.bad_counters",
		    "a counter value has no track; skipped it");
}

void
pf_read_counters(struct pf_reader *reader, const Pf__Event *event, uint64_t track)
{
	const struct pf_sequence *sequence = reader->sequence;

	if (event->type == TYPE_COUNTER && event->has_counter_value)
		add_value(reader, track, integer(event->counter_value));
	else if (event->type == TYPE_COUNTER && event->has_double_counter_value)
		add_value(reader, track, real(event->double_counter_value));
	else if (event->type == TYPE_COUNTER)
		diag_warn(
		    reader->diag, "pftrace.bad_counters", "a counter has no value; skipped it");
	for (size_t i = 0; i < event->n_extra_counter_values; i++)
		add_extra(reader, event->extra_counter_track_uuids,
		    event->n_extra_counter_track_uuids, &sequence->integer_tracks, i,
		    integer(event->extra_counter_values[i]));
	for (size_t i = 0; i < event->n_extra_double_counter_values; i++)
		add_extra(reader, event->extra_double_counter_track_uuids,
		    event->n_extra_double_counter_track_uuids, &sequence->double_tracks, i,
		    real(event->extra_double_counter_values[i]));
}
