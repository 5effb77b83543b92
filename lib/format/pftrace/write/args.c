#include "format/pftrace/write/args.h"

#include <math.h>

#include "ev/value.h"

#define MOST_PLACES 18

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

void
pf_add_double(struct buf *message, uint32_t number, struct text value)
{
	double real;

	if (text_equal(value, TEXT("nan")))
		real = NAN;
	else if (!parse_double(text_str(value), &real))
		real = *value.ptr == '-' ? -INFINITY : INFINITY;
	pb_add_fixed(message, number, STR_OF(real));
}

/*
 * The engine in the browser cuts a pointer to 32 bits. Given both, Perfetto takes the string and
 * pftrace2ev the last.
 */
static void
add_address(struct buf *to, struct text spelling, uint64_t address)
{
	if (address > UINT32_MAX)
		pb_add_bytes(to, ANNOTATION_STRING, text_str(spelling));
	pb_add_number(to, ANNOTATION_POINTER, address);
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
static void
add_json(struct pf_writer *writer, struct buf *to, struct text value, json_token *root)
{
	bool is_safe = root != NULL;

	for (json_token *token = root, *end = root ? json_after(root) : NULL; token != end; token++)
		is_safe &=
		    token->type != JSMN_PRIMITIVE || is_readable(json_span(&writer->json, token));

	struct str bytes = text_bytes(value, &writer->bytes);
	if (!is_safe)
		pb_add_bytes(to, ANNOTATION_STRING, bytes);
	pb_add_bytes(to, ANNOTATION_JSON, bytes);
}

/* Null is a name with no value, since as JSON text it crashes Perfetto 58. */
static void
add_value(struct pf_writer *writer, struct buf *to, const struct ev_field *field)
{
	struct text value = field->value;
	enum ev_type type = ev_is_attr(field) ? EV_TEXT : ev_value_type(&value);
	int64_t integer;
	uint64_t natural;
	double real;
	json_token *root = NULL;

	if (type == EV_INTEGER && parse_int(text_str(value), &integer))
		pb_add_number(to, ANNOTATION_INT, (uint64_t)integer);
	else if (type == EV_INTEGER && parse_uint(text_str(value), &natural))
		pb_add_number(to, ANNOTATION_UINT, natural);
	else if (type == EV_NONFINITE ||
	    (type == EV_REAL && parse_double(text_str(value), &real) && isfinite(real)))
		pf_add_double(to, ANNOTATION_DOUBLE, value);
	else if (type == EV_BOOL)
		pb_add_number(to, ANNOTATION_BOOL, *value.ptr == 't');
	else if (type == EV_ADDRESS && parse_hex(text_str(value), &natural))
		add_address(to, value, natural);
	else if (ev_type_is_number(type) ||
	    (type == EV_CONTAINER && (root = ev_value_json(value, &writer->json, &writer->bytes))))
		add_json(writer, to, value, root);
	else if (type != EV_NULL)
		pf_add_text(writer, to, TEXT_VALUE, value);
}

size_t
pf_add_field(
    struct pf_writer *writer, struct buf *message, uint32_t number, const struct ev_field *field)
{
	struct buf *annotation = &writer->part;

	if (text_equal(field->key, TEXT("@lane")))
		return 0;
	if (number == EVENT_ANNOTATION && text_equal(field->key, TEXT("@cat"))) {
		pf_add_text(writer, message, TEXT_CATEGORY, field->value);
		return 0;
	}
	pf_add_text(writer, annotation, TEXT_KEY, own_key(field, &writer->key));

	size_t name_size = annotation->len;
	add_value(writer, annotation, field);
	pb_move(message, number, annotation);
	return name_size;
}

void
pf_add_fields(struct pf_writer *writer, struct buf *message, uint32_t number, struct text fields)
{
	ev_split_fields(fields, NULL, &writer->list);
	BUF_EACH (struct ev_field, field, &writer->list)
		pf_add_field(writer, message, number, field);
}

void
pf_add_value(
    struct pf_writer *writer, struct buf *message, struct str name, const struct ev_field *field)
{
	text_keep(&writer->part, text_trusted(name));
	add_value(writer, &writer->part, field);
	pb_move(message, EVENT_ANNOTATION, &writer->part);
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
