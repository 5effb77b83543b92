/* The types of ftrace event in a Perfetto trace, and the way from their messages to the model. */
#include "ev/fields.h"
#include "format/pftrace/ftrace/reader.h"
#include "proto/message.h"

/* An event that names itself and its fields, because Perfetto has no message for it. */
enum { GENERIC_EVENT = 327 };
enum { GENERIC_NAME = 1, GENERIC_FIELD };
enum { FIELD_NAME = 1, FIELD_TEXT = 3, FIELD_SIGNED, FIELD_UNSIGNED };

/* Newer traces describe such an event once, with protobuf's own DescriptorProto. */
enum { DESCRIBED_NUMBER = 1, DESCRIBED_MESSAGE };
enum { MESSAGE_NAME = 1, MESSAGE_FIELD };
enum { DESCRIPTION_NAME = 1, DESCRIPTION_NUMBER = 3, DESCRIPTION_TYPE = 5 };
enum { TYPE_INT64 = 3, TYPE_INT32 = 5 };
#define MOST_FIELDS 256

struct field {
	uint32_t name_at, name_len; /* in the type's names */
	uint8_t value; /* 1 + its index among the kind's values, or 0 */
	bool is_signed;
};

static struct text
name_of(const struct pf_event_type *type)
{
	return (struct text){type->names.data, type->name_len};
}

static void
set_name(const struct pf_ftrace *ftrace, struct pf_event_type *type, struct str name)
{
	type->is_described = true;
	type->kind = ftrace_kind_named(name);
	type->is_skipped = !type->kind && !ftrace->keeps_all;
	type->name_len = text_of(&type->names, name).len;
}

static void
add_field(struct pf_event_type *type, uint32_t number, struct str name, bool is_signed)
{
	struct field *field =
	    number < MOST_FIELDS ? BUF_SLOT(&type->fields, struct field, number) : NULL;
	size_t name_at = type->names.len;

	if (!field)
		return;
	text_add_bytes(&type->names, name);
	*field = (struct field){(uint32_t)name_at, (uint32_t)(type->names.len - name_at),
	    (uint8_t)(type->kind ? ftrace_value_index(type->kind, name) + 1 : 0), is_signed};
	if (number < COUNT_OF(type->short_values))
		type->short_values[number] = field->value;
	if (str_equal(name, STR("function")) || str_equal(name, STR("caller")))
		type->symbol_field = number;
}

static void
take_layout(const struct pf_ftrace *ftrace, struct pf_event_type *type, const char *layout)
{
	for (uint32_t number = 0; *layout; number++) {
		struct str word = {layout, strcspn(layout, " ")};
		bool is_signed = *layout == '-';

		if (!number)
			set_name(ftrace, type, word);
		else if (!str_equal(word, STR("_")))
			add_field(type, number, str_after(word, is_signed), is_signed);
		layout += word.len + (layout[word.len] == ' ');
	}
}

struct pf_event_type *
pf_event_type_search(struct pf_ftrace *ftrace, uint32_t number)
{
	bool is_numbered = number < PF_NUMBERED_EVENTS;
	bool added;
	struct pf_event_type *type = table_add(&ftrace->types, STR_OF(number), &added);

	if (!added)
		return type;
	type->names = type->fields = buf_new(ftrace->diag);
	text_add(&type->names, TEXT("event_"));
	text_add_uint(&type->names, number);
	type->name_len = type->names.len;
	type->is_described = number == GENERIC_EVENT; /* by each event */
	if (is_numbered && pf_event_layouts[number])
		take_layout(ftrace, type, pf_event_layouts[number]);
	if (is_numbered)
		ftrace->numbered[number] = type;
	return type;
}

void
pf_event_types_describe(struct pf_ftrace *ftrace, struct str descriptor)
{
	struct pf_event_type *type =
	    pf_event_type(ftrace, (uint32_t)pb_number(descriptor, DESCRIBED_NUMBER));
	struct str message = pb_bytes(descriptor, DESCRIBED_MESSAGE);

	if (!type || type->is_described)
		return;
	set_name(ftrace, type, pb_bytes(message, MESSAGE_NAME));
	for (struct wire_field field; wire_next(&message, &field);) {
		uint64_t field_type = pb_number(field.bytes, DESCRIPTION_TYPE);

		if (field.tag == WIRE_TAG(MESSAGE_FIELD, WIRE_BYTES))
			add_field(type, (uint32_t)pb_number(field.bytes, DESCRIPTION_NUMBER),
			    pb_bytes(field.bytes, DESCRIPTION_NAME),
			    field_type == TYPE_INT64 || field_type == TYPE_INT32);
	}
}

struct str
pf_event_symbol(
    const struct pf_event_type *type, struct str message, const struct pf_sequence *sequence)
{
	uint64_t iid = pb_number(message, type->symbol_field);

	return iid && pf_sequence_slot(sequence, INTERNED_KERNEL_SYMBOL, iid)
	    ? text_str(pf_sequence_text(sequence, INTERNED_KERNEL_SYMBOL, iid))
	    : STR("");
}

static const struct field *
field_of(const struct pf_event_type *type, const struct wire_field *field)
{
	static const struct field unknown;

	return wire_number(field) < BUF_COUNT(&type->fields, struct field)
	    ? &BUF_ITEMS(&type->fields, struct field)[wire_number(field)]
	    : &unknown;
}

static struct ftrace_value
value_of(const struct wire_field *field)
{
	return (struct ftrace_value){
	    field->bytes, (int64_t)field->value, wire_type(field) != WIRE_BYTES};
}

static void
add_argument(struct buf *fields, struct text key, struct ftrace_value value, bool is_signed)
{
	if (value.text.len || !value.has_number)
		ev_add_string(fields, key, value.text);
	else if (is_signed)
		ev_add_int(fields, key, value.number);
	else
		ev_add_uint(fields, key, (uint64_t)value.number);
}

static struct text
spell_fields(struct pf_ftrace *ftrace, const struct pf_event_type *type, struct str message,
    struct str symbol)
{
	ftrace->fields.len = 0;
	for (struct wire_field field; ftrace->keeps_all && wire_next(&message, &field);) {
		const struct field *known = field_of(type, &field);
		struct text key = {type->names.data + known->name_at, known->name_len};
		struct ftrace_value value = value_of(&field);

		if (!key.len) {
			text_keep(&ftrace->scratch, TEXT("field_"));
			text_add_uint(&ftrace->scratch, wire_number(&field));
			key = text_in(&ftrace->scratch);
		}
		if (symbol.len && wire_number(&field) == type->symbol_field)
			value.text = symbol;
		add_argument(&ftrace->fields, key, value, known->is_signed);
	}
	return text_in(&ftrace->fields);
}

static void
play_generic(struct pf_ftrace *ftrace, struct ftrace_event *event, struct str message)
{
	struct str name = pb_bytes(message, GENERIC_NAME);
	const struct ftrace_kind *kind = ftrace_kind_named(name);

	ftrace->fields.len = 0;
	for (struct wire_field field; wire_next(&message, &field);) {
		struct str key = pb_bytes(field.bytes, FIELD_NAME);
		int index = kind ? ftrace_value_index(kind, key) : -1;
		struct wire_field part;

		while (wire_number(&field) == GENERIC_FIELD && wire_next(&field.bytes, &part)) {
			if (wire_number(&part) < FIELD_TEXT || wire_number(&part) > FIELD_UNSIGNED)
				continue;
			if (index >= 0)
				event->values[index] = value_of(&part);
			add_argument(&ftrace->fields, text_of(&ftrace->scratch, key),
			    value_of(&part), wire_number(&part) == FIELD_SIGNED);
		}
	}
	if (!kind || !ftrace_play(ftrace->model, kind, event))
		ftrace_play_other(ftrace->model, event, text_of(&ftrace->scratch, name),
		    text_in(&ftrace->fields));
}

/* Returns what follows the field. */
static NOINLINE struct str
take_value(const struct pf_event_type *type, struct str rest, struct ftrace_value *values)
{
	struct wire_field field;

	if (!wire_next(&rest, &field))
		return STR("");
	if (field_of(type, &field)->value)
		values[field_of(type, &field)->value - 1] = value_of(&field);
	return rest;
}

/* The same for a sound field, with no branch on the length of a usual one. */
ALWAYS_INLINE const char *
take_usual_value(
    const struct pf_event_type *type, const char *at, const char *end, struct ftrace_value *values)
{
	unsigned tag = (unsigned char)*at;
	uint64_t word = load_u64(at + 1), ends = ~word & 0x8080808080808080;

	if (tag & 0x85 || !ends) {
		struct str rest = take_value(type, str_between(at, end), values);

		return end - rest.len;
	}

	uint64_t number = wire_join(word & (ends ^ (ends - 1)) & 0x7f7f7f7f7f7f7f7f);
	struct str bytes = {at + 2 + (unsigned)__builtin_ctzll(ends) / 8,
	    (size_t)(number & -(uint64_t)(tag >> 1 & 1))};
	int index = type->short_values[tag >> 3];
	if (index)
		values[index - 1] =
		    (struct ftrace_value){bytes, (int64_t)number, !(tag & WIRE_BYTES)};
	return bytes.ptr + bytes.len;
}

static inline struct str
message_of(const struct entry *entry)
{
	return (struct str){(const char *)(entry + 1), entry->message_len};
}

static inline struct str
symbol_of(const struct entry *entry)
{
	return str_between(
	    (const char *)(entry + 1) + entry->message_len, (const char *)entry + entry->size);
}

/* For an event whose fields' starts are not known. */
static NOINLINE void
take_values(
    const struct pf_event_type *type, const struct entry *entry, struct ftrace_value *values)
{
	struct str message = message_of(entry), symbol = symbol_of(entry);

	for (const char *at = message.ptr; at < symbol.ptr;)
		at = take_usual_value(type, at, symbol.ptr, values);

	int index =
	    symbol.len ? BUF_ITEMS(&type->fields, struct field)[type->symbol_field].value : 0;
	if (index)
		values[index - 1] = (struct ftrace_value){.text = symbol};
}

static NOINLINE void
play_other(struct pf_ftrace *ftrace, const struct pf_event_type *type, const struct entry *entry,
    struct ftrace_event *event)
{
	if (entry->number == GENERIC_EVENT)
		play_generic(ftrace, event, message_of(entry));
	else
		ftrace_play_other(ftrace->model, event, name_of(type),
		    spell_fields(ftrace, type, message_of(entry), symbol_of(entry)));
}

void
pf_event_play(struct pf_ftrace *ftrace, const struct entry *entry, int64_t time, uint16_t cpu)
{
	const struct pf_event_type *type = pf_event_type(ftrace, entry->number);
	const char *message = (const char *)(entry + 1);
	struct ftrace_event event;

	if (!type)
		return;
	event.time = time;
	event.tid = entry->tid;
	event.cpu = cpu;
	ftrace_clear_values(&event);
	if (!type->kind) {
		play_other(ftrace, type, entry, &event);
		return;
	}
	if (!entry->starts)
		take_values(type, entry, event.values);
	for (uint32_t starts = entry->starts; starts; starts &= starts - 1) {
		const char *at = message + __builtin_ctz(starts);
		unsigned tag = (unsigned char)*at;

		if (tag & 0x80 || type->short_values[tag >> 3])
			take_usual_value(type, at, message + entry->message_len, event.values);
	}
	if (!ftrace_play(ftrace->model, type->kind, &event))
		play_other(ftrace, type, entry, &event);
}

void
pf_event_types_count(const struct pf_ftrace *ftrace)
{
	TABLE_EACH (const struct pf_event_type, type, &ftrace->types) {
		if (type->skipped)
			ftrace_count_other(ftrace->model, name_of(type), type->skipped);
	}
}
