#include "format/pftrace/write/args.h"

#include <math.h>

#include "ev/value.h"

#define MOST_PLACES 18

#define SLOW_VALUE_BITS 9

/* Reals and containers are slow to check, and the same ones come again and again. */
struct slow_value {
	uint16_t text_len, bytes_len;
	char text_and_bytes[508];
};

/* A key as numbers.h says that ev2pftrace writes it. It lies in the field or in `store`. */
static struct text
own_key(const struct ev_field *field, struct buf *store)
{
	if (!str_starts(text_str(field->key), STR("\\x40")))
		return field->key;
	text_keep(store, TEXT("@@"));
	buf_add(store, str_after(text_str(field->key), strlen("\\x40")));
	return text_in(store);
}

static double
nearest_double(struct text number)
{
	double real;

	if (text_equal(number, TEXT("nan")))
		return NAN;
	if (parse_double(text_str(number), &real))
		return real;
	return *number.ptr == '-' ? -INFINITY : INFINITY;
}

void
pf_add_double(struct buf *message, uint32_t number, struct text value)
{
	double real = nearest_double(value);

	pb_add_fixed(message, number, STR_OF(real));
}

static char *
put_bytes_field(char *to, uint32_t number, struct str bytes)
{
	return put_bytes(put_length_field(to, number, bytes.len), bytes.ptr, bytes.len);
}

/*
 * The engine in the browser cuts a pointer to 32 bits. Given both, Perfetto takes the string and
 * pftrace2ev the last.
 */
static char *
put_address(char *to, struct text spelling, uint64_t address)
{
	if (address > UINT32_MAX)
		to = put_text(put_length_field(to, ANNOTATION_STRING, spelling.len), spelling);
	return put_number_field(to, ANNOTATION_POINTER, address);
}

/*
 * Whether Perfetto 58 reads a number in JSON text rightly. It keeps the digits on each side of the
 * point in 64 bits.
 */
static bool
is_readable(struct str primitive)
{
	struct str number = str_after(primitive, *primitive.ptr == '-');
	struct str whole = str_digits(number);
	struct str rest = str_after(number, whole.len);

	return (!whole.len || parse_int(whole, &(int64_t){0})) &&
	    (!str_starts(rest, STR(".")) || str_digits(str_after(rest, 1)).len <= MOST_PLACES);
}

/*
 * Perfetto takes JSON text apart, but version 58 drops a number that stands alone and garbles a
 * long one. So it gets those as a string too, as for an address.
 */
static char *
put_json(struct pf_writer *writer, char *to, struct text value, json_token *root)
{
	bool is_safe = root != NULL;

	for (json_token *token = root, *end = root ? json_after(root) : NULL; token != end; token++)
		is_safe &=
		    token->type != JSMN_PRIMITIVE || is_readable(json_span(&writer->json, token));

	struct str bytes = text_bytes(value, &writer->bytes);
	if (!is_safe)
		to = put_bytes_field(to, ANNOTATION_STRING, bytes);
	return put_bytes_field(to, ANNOTATION_JSON, bytes);
}

/* A container, or a number that is no integer of 64 bits. */
static char *
put_slow_value(struct pf_writer *writer, char *to, struct text value, enum ev_type type)
{
	if (type == EV_CONTAINER) {
		json_token *root = ev_value_json(value, &writer->json, &writer->bytes);

		return root ? put_json(writer, to, value, root)
			    : pf_put_text(writer, to, TEXT_VALUE, value);
	}

	double real = nearest_double(value);
	if (type == EV_INTEGER || (type == EV_REAL && !isfinite(real)))
		return put_json(writer, to, value, NULL);
	return put_bytes(
	    put_varint(to, WIRE_TAG(ANNOTATION_DOUBLE, WIRE_FIXED64)), &real, sizeof real);
}

static NOINLINE char *
put_remembered(struct pf_writer *writer, char *to, struct text value, enum ev_type type)
{
	struct slow_value *slot = BUF_SLOT(&writer->slow_values, struct slow_value,
	    stable_hash(text_str(value), 0) >> (64 - SLOW_VALUE_BITS));

	if (slot && text_equal(value, (struct text){slot->text_and_bytes, slot->text_len}))
		return put_padded(to, slot->text_and_bytes + slot->text_len, slot->bytes_len);

	char *end = put_slow_value(writer, to, value, type);
	size_t len = (size_t)(end - to);
	if (slot && value.len + len <= sizeof slot->text_and_bytes) {
		slot->text_len = (uint16_t)value.len;
		slot->bytes_len = (uint16_t)len;
		put_bytes(put_bytes(slot->text_and_bytes, value.ptr, value.len), to, len);
	}
	return end;
}

static size_t
room_for(size_t name_len, struct text value)
{
	return 5 * (size_t)PB_FIELD_SIZE + name_len + 2 * value.len;
}

/* Null is a name with no value, since as JSON text it crashes Perfetto 58. */
ALWAYS_INLINE char *
put_value(struct pf_writer *writer, char *to, struct text value)
{
	uint64_t natural;
	int64_t integer;

	if (ev_value_is_natural(value, &natural))
		return natural <= INT64_MAX ? put_number_field(to, ANNOTATION_INT, natural)
					    : put_number_field(to, ANNOTATION_UINT, natural);
	if (ev_value_is_address(value, &natural))
		return put_address(to, value, natural);

	enum ev_type type = ev_value_type(&value);
	if (type == EV_INTEGER && parse_int(text_str(value), &integer))
		return put_number_field(to, ANNOTATION_INT, (uint64_t)integer);
	if (ev_type_is_number(type) || type == EV_CONTAINER)
		return put_remembered(writer, to, value, type);
	if (type == EV_BOOL)
		return put_number_field(to, ANNOTATION_BOOL, *value.ptr == 't');
	return type == EV_NULL ? to : pf_put_text(writer, to, TEXT_VALUE, value);
}

size_t
pf_add_field(
    struct pf_writer *writer, struct buf *message, uint32_t number, const struct ev_field *field)
{
	if (text_equal(field->key, TEXT("@lane")))
		return 0;
	if (number == EVENT_ANNOTATION && text_equal(field->key, TEXT("@cat"))) {
		pf_add_text(writer, message, TEXT_CATEGORY, field->value);
		return 0;
	}

	char *to = buf_room(message, room_for(field->key.len, field->value));
	if (!to)
		return 0;

	char *start = start_message(to, number);
	to = pf_put_text(writer, start, TEXT_KEY, own_key(field, &writer->key));

	char *end = ev_is_attr(field) ? pf_put_text(writer, to, TEXT_VALUE, field->value)
				      : put_value(writer, to, field->value);
	buf_commit(message, end_message(start, end));
	return ev_is_attr(field) ? 0 : (size_t)(to - start);
}

void
pf_add_fields(struct pf_writer *writer, struct buf *message, uint32_t number, struct text fields)
{
	ev_split_fields(fields, NULL, &writer->list);
	BUF_EACH (struct ev_field, field, &writer->list)
		pf_add_field(writer, message, number, field);
}

void
pf_add_value(struct pf_writer *writer, struct buf *message, struct str name, struct text value)
{
	char *to = buf_room(message, room_for(name.len, value));

	if (!to)
		return;

	char *start = start_message(to, EVENT_ANNOTATION);
	to = put_value(writer, put_padded(start, name.ptr, name.len), value);
	buf_commit(message, end_message(start, to));
}

/* Its key is "PROCESS/NAME.KEY", and its value is spelled as in ev. `field` may be NULL. */
static void
add_attribute(struct pf_writer *writer, const struct ev *fact, const struct ev_field *field)
{
	struct buf *key = &writer->key;

	text_keep(key, fact->process);
	text_add(key, fact->process.len ? TEXT("/") : TEXT(""));
	text_add(key, fact->name);
	if (field) {
		buf_add_byte(key, '.');
		text_add(key, own_key(field, &writer->bytes));
	}
	pf_add_spelled(writer, &writer->part, ATTRIBUTE_KEY, text_in(key));
	pf_add_spelled(writer, &writer->part, ATTRIBUTE_STRING, field ? field->value : TEXT(""));
	pb_move(&writer->message, ATTRIBUTES_ENTRY, &writer->part);
}

void
pf_write_fact(struct pf_writer *writer, const struct ev *fact)
{
	writer->message.len = 0;
	ev_split_fields(fact->fields, NULL, &writer->list);
	BUF_EACH (struct ev_field, field, &writer->list) {
		add_attribute(writer, fact, field);
		if (writer->message.len > LIMIT_RECORD) {
			diag_fail_limit(writer->list.diag, "a fact", LIMIT_RECORD);
			return;
		}
	}
	if (!writer->list.len)
		add_attribute(writer, fact, NULL);
	pf_add_spelled(writer, &writer->part, ORIGIN_PROCESS, fact->process);
	pf_add_spelled(writer, &writer->part, ORIGIN_NAME, fact->name);
	pb_move(&writer->message, OWN_ORIGIN, &writer->part);
	pf_write_packed(writer, PACKET_ATTRIBUTES, buf_str(&writer->message));
}
