/* C lines as the values of counter tracks, one for each series. */
#include "format/pftrace/write/args.h"
#include "format/pftrace/write/tracks.h"

/* Each argument of a counter is a series, so what Perfetto has as arguments is "@arg.KEY" in ev. */
#define ARGUMENT_PREFIX "@arg."

/* False if Perfetto has no place for this field. */
static bool
take_attribute(struct pf_writer *writer, struct pf_series *series, struct ev_field field)
{
	if (text_equal(field.key, TEXT("@unit"))) {
		series->unit = field.value;
	} else if (text_equal(field.key, TEXT("@description"))) {
		series->description = field.value;
	} else if (str_starts(text_str(field.key), STR(ARGUMENT_PREFIX))) {
		field.key = text_after(field.key, strlen(ARGUMENT_PREFIX));
		pf_add_field(writer, &writer->message, EVENT_ANNOTATION, &field);
	} else {
		return false;
	}
	return true;
}

/* Leaves the series in the writer's `list`, and starts `message` with the arguments. */
static struct pf_series
split_counter(struct pf_writer *writer, const struct ev *ev)
{
	struct ev_attrs attrs;
	size_t kept = 0;

	ev_split_fields(ev->fields, &attrs, &writer->list);
	writer->message.len = 0;

	struct pf_series series = {.name = ev->name, .id = attrs.id, .cat = attrs.cat};
	struct ev_field *fields = BUF_ITEMS(&writer->list, struct ev_field);
	for (size_t i = 0; i < BUF_COUNT(&writer->list, struct ev_field); i++) {
		if (!ev_is_attr(&fields[i]) || !take_attribute(writer, &series, fields[i]))
			fields[kept++] = fields[i];
	}
	writer->list.len = kept * sizeof *fields;
	ev_keep_series(&writer->list, "pftrace.counter_texts");
	return series;
}

void
pf_write_counter(struct pf_descriptors *descriptors, const struct ev_track *track,
    const struct ev *ev, uint64_t time)
{
	struct pf_writer *writer = descriptors->writer;
	struct pf_series series = split_counter(writer, ev);
	size_t arguments_len = writer->message.len;
	int64_t integer;

	for (size_t i = 0; i < BUF_COUNT(&writer->list, struct ev_field); i++) {
		struct ev_field field = BUF_ITEMS(&writer->list, struct ev_field)[i];

		writer->message.len = arguments_len;
		if (parse_int(text_str(field.value), &integer))
			pb_add_number(&writer->message, EVENT_INTEGER, (uint64_t)integer);
		else
			pf_add_double(&writer->message, EVENT_DOUBLE, field.value);
		series.key = field.key;
		pf_write_event(writer,
		    (struct pf_event){time, pf_series_uuid(descriptors, track, &series),
			TYPE_COUNTER, buf_str(&writer->message)});
	}
}
