#include "format/pftrace/write/counters.h"

/* Each argument of a counter is a series, so what Perfetto has as arguments is "@arg.KEY" in ev. */
#define ARGUMENT_PREFIX "@arg."

struct pf_counters
pf_counters_new(struct pf_descriptors *descriptors, struct pf_args *args)
{
	struct buf empty = buf_new(args->list.diag);

	return (struct pf_counters){descriptors, args, empty, empty};
}

void
pf_counters_free(struct pf_counters *counters)
{
	buf_free(&counters->list);
	buf_free(&counters->event);
}

/* False if Perfetto has no place for this field. */
static bool
take_attribute(struct pf_counters *counters, struct pf_series *series, struct ev_field field)
{
	if (text_equal(field.key, TEXT("@unit"))) {
		series->unit = field.value;
	} else if (text_equal(field.key, TEXT("@description"))) {
		series->description = field.value;
	} else if (str_starts(text_str(field.key), STR(ARGUMENT_PREFIX))) {
		field.key = text_after(field.key, strlen(ARGUMENT_PREFIX));
		pf_add_field(counters->args, &counters->event, EVENT_ANNOTATION, &field);
	} else {
		return false;
	}
	return true;
}

/* Leaves the series in `list`, and starts `event` with the arguments. */
static struct pf_series
split_counter(struct pf_counters *counters, const struct ev *ev)
{
	struct ev_attrs attrs;
	size_t kept = 0;

	ev_split_fields(ev->fields, &attrs, &counters->list);
	counters->event.len = 0;

	struct pf_series series = {.name = ev->name, .id = attrs.id, .cat = attrs.cat};
	struct ev_field *fields = BUF_ITEMS(&counters->list, struct ev_field);
	for (size_t i = 0; i < BUF_COUNT(&counters->list, struct ev_field); i++) {
		if (!ev_is_attr(&fields[i]) || !take_attribute(counters, &series, fields[i]))
			fields[kept++] = fields[i];
	}
	counters->list.len = kept * sizeof *fields;
	ev_keep_series(&counters->list, "pftrace.counter_texts");
	return series;
}

void
pf_write_counter(
    struct pf_counters *counters, const struct ev_track *track, const struct ev *ev, uint64_t time)
{
	struct pf_series series = split_counter(counters, ev);
	size_t arguments_len = counters->event.len;
	int64_t integer;

	for (size_t i = 0; i < BUF_COUNT(&counters->list, struct ev_field); i++) {
		struct ev_field field = BUF_ITEMS(&counters->list, struct ev_field)[i];

		counters->event.len = arguments_len;
		if (parse_int(text_str(field.value), &integer))
			pf_add_number(&counters->event, EVENT_INTEGER, (uint64_t)integer);
		else
			pf_add_double(&counters->event, EVENT_DOUBLE, field.value);
		series.key = field.key;
		pf_write_event(counters->descriptors->writer,
		    (struct pf_event){time, pf_series_uuid(counters->descriptors, track, &series),
			TYPE_COUNTER, buf_str(&counters->event)});
	}
}
