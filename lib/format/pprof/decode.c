#include "ev/fields.h"
#include "format/pprof/pprof.h"
#include "format/pprof/tables.h"
#include "store/saved_input.h"

/* One of the values that each sample has. */
struct type {
	struct text name, unit;
	int64_t scale; /* to a weight */
};

struct decoder {
	struct input *in;
	struct diag *diag;
	struct ev_sink *sink;
	struct pprof_tables tables;
	struct buf types;
	size_t weight_type;
	uint64_t samples;

	struct ev_stack stack;
	struct buf locations, values; /* of the sample in hand */
	struct buf fields, key;
};

/* The next field of the profile. False at the end, and at damage, which it counts if asked to. */
static bool
next_field(struct input *in, struct wire_field *field, bool reports)
{
	if (!input_need(in, 1))
		return false;
	input_mark(in);

	bool has_head = wire_read_head(in, field);
	uint64_t len = has_head && wire_type(field) == WIRE_BYTES ? field->value : 0;
	if (has_head && len <= LIMIT_RECORD && input_need(in, (size_t)len)) {
		field->bytes = (struct str){in->at, (size_t)len};
		in->at += len;
		return true;
	}
	if (reports)
		diag_damage(in->diag, "pprof.cuts", "%s; kept what came before",
		    len > LIMIT_RECORD ? "a record claims to be over the limit of 64 MiB"
			: has_head     ? "the input is cut"
				       : "the input is cut, or this is no field");
	return false;
}

static void
read_tables(struct decoder *decoder)
{
	for (struct wire_field field; next_field(decoder->in, &field, true);) {
		if (field.tag != WIRE_TAG(PROFILE_SAMPLE, WIRE_BYTES) &&
		    !pprof_tables_add(&decoder->tables, &field))
			diag_damage(
			    decoder->diag, "pprof.bad_records", "a record is damaged; skipped it");
	}
	input_nowhere(decoder->in);
	if (!decoder->tables.types.len)
		diag_damage(
		    decoder->diag, "pprof.missing_types", "the profile has no sample types");
}

/* The units that pprof knows besides those of ev_take_unit(). Its kilobyte is 1024 bytes. */
static void
take_other_unit(struct type *type)
{
	static const char *const sizes[][3] = {{"b", "byte", "byte"}, {"kb", "kbyte", "kilobyte"},
	    {"mb", "mbyte", "megabyte"}, {"gb", "gbyte", "gigabyte"}, {"tb", "tbyte", "terabyte"},
	    {"pb", "pbyte", "petabyte"}};

	if (ev_unit_is(type->unit, "hour") || ev_unit_is(type->unit, "hr"))
		*type = (struct type){type->name, EV_UNIT_TIME, (int64_t)(3600 * EV_SECOND)};
	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		for (size_t j = 0; j < COUNT_OF(sizes[i]); j++) {
			if (ev_unit_is(type->unit, sizes[i][j]))
				*type = (struct type){
				    type->name, EV_UNIT_BYTES, (int64_t)EV_WEIGHT_ONE << 10 * i};
		}
	}
}

static struct type
type_of(const struct pprof_tables *tables, const struct pprof_record *record)
{
	struct type type = {pprof_text(tables, record->field[VALUE_TYPE]),
	    pprof_text(tables, record->field[VALUE_UNIT]), 1};

	for (int places = ev_take_unit(&type.unit); places > 0; places--)
		type.scale *= 10;
	take_other_unit(&type);
	if (text_equal(type.name, EV_UNIT_SAMPLES) && text_equal(type.unit, EV_UNIT_COUNT))
		type.unit = EV_UNIT_SAMPLES;
	if (!type.unit.len)
		type.unit = EV_UNIT_COUNT;
	return type;
}

/* The default is the type that the profile names, or else its last. */
static void
choose_type(struct decoder *decoder, const char *asked)
{
	const struct pprof_tables *tables = &decoder->tables;
	struct text wanted = asked ? text_of(&decoder->key, str_from(asked))
				   : pprof_text(tables, tables->numbers[PROFILE_DEFAULT_TYPE]);
	size_t count = BUF_COUNT(&tables->types, struct pprof_record);
	bool is_found = false;

	decoder->weight_type = count ? count - 1 : 0;
	decoder->fields.len = 0;
	for (size_t i = 0; i < count; i++) {
		struct type type =
		    type_of(tables, &BUF_ITEMS(&tables->types, struct pprof_record)[i]);

		BUF_PUSH(&decoder->types, type);
		buf_add(&decoder->fields, i ? STR(", ") : STR(""));
		text_add(&decoder->fields, type.name);
		if (wanted.len && !is_found && text_equal(type.name, wanted)) {
			decoder->weight_type = i;
			is_found = true;
		}
	}
	if (asked && !is_found)
		diag_fail(decoder->diag, "the profile has no sample type %s; it has %.*s", asked,
		    STR_ARG(count ? buf_str(&decoder->fields) : STR("none")));
}

static void
put_fact(struct decoder *decoder, struct text name)
{
	struct ev ev = ev_new(EV_FACT, TEXT(""), TEXT(""), name);

	ev.fields = text_in(&decoder->fields);
	if (ev.fields.len && !decoder->diag->stopped)
		ev_put(decoder->sink, &ev);
	decoder->fields.len = 0;
}

static void
add_string(struct decoder *decoder, struct text key, uint64_t index)
{
	struct text value = pprof_text(&decoder->tables, index);

	if (value.len)
		ev_add_text(&decoder->fields, key, value);
}

static void
put_facts(struct decoder *decoder)
{
	const struct pprof_tables *tables = &decoder->tables;
	const uint64_t *numbers = tables->numbers;
	struct buf *fields = &decoder->fields;

	fields->len = 0;
	if (numbers[PROFILE_TIME])
		ev_add_int(fields, TEXT("epoch"), (int64_t)numbers[PROFILE_TIME]);
	if (numbers[PROFILE_DURATION])
		ev_add_int(fields, TEXT("duration"), (int64_t)numbers[PROFILE_DURATION]);
	if (numbers[PROFILE_PERIOD])
		ev_add_int(fields, TEXT("period"), (int64_t)numbers[PROFILE_PERIOD]);
	add_string(decoder, TEXT("period_type"), tables->period_type.field[VALUE_TYPE]);
	add_string(decoder, TEXT("period_unit"), tables->period_type.field[VALUE_UNIT]);
	add_string(decoder, TEXT("drop_frames"), numbers[PROFILE_DROP_FRAMES]);
	add_string(decoder, TEXT("keep_frames"), numbers[PROFILE_KEEP_FRAMES]);
	add_string(decoder, TEXT("doc_url"), numbers[PROFILE_DOC_URL]);
	put_fact(decoder, TEXT("profile"));
	BUF_EACH (const uint64_t, comment, &tables->comments) {
		add_string(decoder, TEXT("text"), *comment);
		put_fact(decoder, TEXT("comment"));
	}
	BUF_EACH (const struct type, type, &decoder->types) {
		if (type->name.len && fields->len <= LIMIT_LINE)
			ev_add_text(fields, type->name, type->unit);
	}
	put_fact(decoder, EV_UNITS_FACT);
}

static bool
add_label(struct decoder *decoder, struct str message)
{
	struct pprof_record label;

	if (!pprof_read_record(message, &label))
		return false;

	struct text key = pprof_text(&decoder->tables, label.field[LABEL_KEY]);
	struct text unit = pprof_text(&decoder->tables, label.field[LABEL_UNIT]);
	if (!key.len) {
		diag_count(decoder->diag, "pprof.nameless_labels", 1);
	} else if (label.field[LABEL_TEXT]) {
		ev_add_text(
		    &decoder->fields, key, pprof_text(&decoder->tables, label.field[LABEL_TEXT]));
	} else {
		ev_add_int(&decoder->fields, key, (int64_t)label.field[LABEL_NUMBER]);
		if (unit.len && !text_equal(unit, key)) {
			text_keep(&decoder->key, key);
			text_add(&decoder->key, TEXT("_unit"));
			ev_add_text(&decoder->fields, text_in(&decoder->key), unit);
		}
	}
	return decoder->fields.len <= LIMIT_LINE;
}

/* Fills `locations` and `values`, and `fields` with the labels. */
static bool
read_sample(struct decoder *decoder, struct str message)
{
	decoder->locations.len = decoder->values.len = decoder->fields.len = 0;
	for (struct wire_field field; wire_next(&message, &field);) {
		uint32_t number = wire_number(&field);

		if ((number == SAMPLE_LOCATION &&
			!pprof_read_numbers(&field, &decoder->locations)) ||
		    (number == SAMPLE_VALUE && !pprof_read_numbers(&field, &decoder->values)) ||
		    (number == SAMPLE_LABEL && !add_label(decoder, field.bytes)))
			return false;
	}
	return !message.len;
}

static void
put_sample(struct decoder *decoder)
{
	static const struct type lost_type = {TEXT_INIT(""), TEXT_INIT("count"), EV_WEIGHT_ONE};
	const struct type *types = BUF_ITEMS(&decoder->types, struct type);
	const int64_t *values = BUF_ITEMS(&decoder->values, int64_t);
	size_t type_count = BUF_COUNT(&decoder->types, struct type);
	size_t count = BUF_COUNT(&decoder->values, int64_t);
	struct ev_stack *stack = &decoder->stack;

	if (count != type_count)
		diag_damage(decoder->diag, "pprof.bad_values",
		    "a sample has %zu values for %zu types; %s", count, type_count,
		    decoder->weight_type < count ? "kept it" : "skipped it");
	if (decoder->weight_type >= count)
		return;

	const struct type *type = type_count ? &types[decoder->weight_type] : &lost_type;
	ev_weight weight = (ev_weight)values[decoder->weight_type] * type->scale;
	if (!ev_weight_fits(weight)) {
		diag_damage(decoder->diag, "pprof.huge_values",
		    "a sample is beyond 64 bits of nanoseconds or bytes; skipped it");
		return;
	}
	decoder->tables.omits_sources =
	    ev_may_omit_arguments(&decoder->sink->needs, &decoder->samples);
	ev_stack_clear(stack);
	pprof_add_frames(&decoder->tables, BUF_ITEMS(&decoder->locations, uint64_t),
	    BUF_COUNT(&decoder->locations, uint64_t), stack);
	ev_stack_finish(stack, type->name, weight, type->unit);
	text_add(&stack->fields, text_in(&decoder->fields));
	for (size_t i = 0; i < MIN(count, type_count) && stack->fields.len <= LIMIT_LINE; i++) {
		if (types[i].name.len)
			ev_add_weight(
			    &stack->fields, types[i].name, (ev_weight)values[i] * types[i].scale);
	}

	struct ev ev = ev_stack_event(stack, 0, TEXT(""), TEXT(""));
	if (!decoder->diag->stopped)
		ev_put(decoder->sink, &ev);
}

static void
put_samples(struct decoder *decoder)
{
	input_seek(decoder->in, 0);
	for (struct wire_field field;
	     !decoder->diag->stopped && next_field(decoder->in, &field, false);) {
		if (field.tag != WIRE_TAG(PROFILE_SAMPLE, WIRE_BYTES))
			continue;
		if (read_sample(decoder, field.bytes))
			put_sample(decoder);
		else
			diag_damage(
			    decoder->diag, "pprof.bad_samples", "a sample is damaged; skipped it");
	}
}

void
pprof_decode(struct input *in, const void *given, struct ev_sink *sink)
{
	const struct reader_options *options = EV_OPTIONS(struct reader_options, given);
	struct diag *diag = in->diag;
	struct decoder decoder = {
	    in, diag, sink, pprof_tables_new(diag), .stack = ev_stack_new(diag)};

	decoder.types = decoder.locations = decoder.values = buf_new(diag);
	decoder.fields = decoder.key = buf_new(diag);
	decoder.tables.adds_libraries = options->sources || sink->needs.libraries;
	if (input_make_seekable(in)) {
		read_tables(&decoder);
		choose_type(&decoder, options->type);
		pprof_tables_finish(&decoder.tables);
		put_facts(&decoder);
		put_samples(&decoder);
	}
	pprof_tables_free(&decoder.tables);
	ev_stack_free(&decoder.stack);
	BUFS_FREE(
	    &decoder.types, &decoder.locations, &decoder.values, &decoder.fields, &decoder.key);
}
