#include "pftrace/encode_args.h"

#include <math.h>

#include "ev/value.h"

#define MEMO_COUNT 4096
#define MEMO_TEXT_SIZE 80
#define MEMO_BYTES_SIZE 32

/* Most fields come again and again. One that is remembered needs no parsing and no interning. */
struct memo {
	char text[MEMO_TEXT_SIZE];
	char bytes[MEMO_BYTES_SIZE];
	uint64_t generation;
	uint32_t text_len, bytes_len;
};

struct pf_args
pf_args_new(struct pf_writer *writer)
{
	struct diag *diag = writer->out->diag;
	struct buf empty = buf_new(diag);

	return (struct pf_args){writer, empty, empty, empty, empty, json_new(diag), empty};
}

void
pf_args_free(struct pf_args *args)
{
	buf_free(&args->list);
	buf_free(&args->key);
	buf_free(&args->annotation);
	buf_free(&args->bytes);
	json_free(&args->json);
	buf_free(&args->memos);
}

struct text
pf_own_key(struct pf_args *args, const struct ev_field *field)
{
	if (!str_starts(text_str(field->key), STR("\\x40")))
		return field->key;
	text_keep(&args->key, TEXT("@@"));
	buf_add(&args->key, str_after(text_str(field->key), strlen("\\x40")));
	return text_in(&args->key);
}

uint64_t
pf_double_bits(struct text number)
{
	double real;

	if (text_equal(number, TEXT("nan")))
		real = NAN;
	else if (!parse_double(text_str(number), &real))
		real = *number.ptr == '-' ? -INFINITY : INFINITY;
	return load_u64(&real);
}

/* Null, containers and numbers that fit no type are JSON text, which Perfetto takes apart. */
static void
add_value(struct pf_args *args, struct buf *to, const struct ev_field *field)
{
	struct text value = field->value;
	enum ev_type type = ev_is_attr(field) ? EV_TEXT : ev_value_type(&value);
	int64_t integer;
	uint64_t natural;
	double real;

	if (type == EV_INTEGER && parse_int(text_str(value), &integer))
		pf_add_number(to, ANNOTATION_INT, (uint64_t)integer);
	else if (type == EV_INTEGER && parse_uint(text_str(value), &natural))
		pf_add_number(to, ANNOTATION_UINT, natural);
	else if (type == EV_NONFINITE ||
	    (type == EV_REAL && parse_double(text_str(value), &real) && isfinite(real)))
		pf_add_fixed(to, ANNOTATION_DOUBLE, pf_double_bits(value));
	else if (type == EV_BOOL)
		pf_add_number(to, ANNOTATION_BOOL, *value.ptr == 't');
	else if (type == EV_ADDRESS && parse_hex(text_str(value), &natural))
		pf_add_number(to, ANNOTATION_POINTER, natural);
	else if (type == EV_NULL || ev_type_is_number(type) ||
	    (type == EV_CONTAINER && ev_value_json(value, &args->json, &args->bytes)))
		pf_add_bytes(to, ANNOTATION_JSON, text_bytes(value, &args->bytes));
	else
		pf_add_number(
		    to, ANNOTATION_STRING_IID, pf_intern(args->writer, INTERNED_STRING, value));
}

static void
add_field(struct pf_args *args, struct buf *message, uint32_t number, const struct ev_field *field)
{
	if (ev_is_attr(field) && text_equal(field->key, TEXT("@lane")))
		return;
	if (number == EVENT_ANNOTATION && text_equal(field->key, TEXT("@cat"))) {
		pf_add_number(message, EVENT_CATEGORY_IID,
		    pf_intern(args->writer, INTERNED_CATEGORY, field->value));
		return;
	}
	args->annotation.len = 0;
	pf_add_number(&args->annotation, ANNOTATION_NAME_IID,
	    pf_intern(args->writer, INTERNED_ANNOTATION_NAME, pf_own_key(args, field)));
	add_value(args, &args->annotation, field);
	pf_add_bytes(message, number, buf_str(&args->annotation));
}

void
pf_args_add(struct pf_args *args, struct buf *message, uint32_t number, struct text fields)
{
	ev_split_fields(fields, NULL, &args->list);
	for (size_t i = 0; i < BUF_COUNT(&args->list, struct ev_field); i++)
		add_field(args, message, number, &BUF_ITEMS(&args->list, struct ev_field)[i]);
}

static void
add_remembered(struct pf_args *args, const struct ev_field *field)
{
	struct buf *event = &args->writer->event;
	struct text text = {field->key.ptr, field->key.len + 1 + field->value.len};
	struct memo *memo =
	    &BUF_ITEMS(&args->memos, struct memo)[stable_hash(text_str(text), 0) % MEMO_COUNT];
	size_t start = event->len;

	if (memo->generation == args->writer->generation &&
	    text_equal(text, (struct text){memo->text, memo->text_len})) {
		text_add(event, (struct text){memo->bytes, memo->bytes_len});
		return;
	}
	add_field(args, event, EVENT_ANNOTATION, field);
	if (text.len > MEMO_TEXT_SIZE || event->len - start > MEMO_BYTES_SIZE)
		return;
	memo->generation = args->writer->generation;
	memo->text_len = (uint32_t)text.len;
	memo->bytes_len = (uint32_t)(event->len - start);
	put_bytes(memo->text, text.ptr, text.len);
	put_bytes(memo->bytes, event->data + start, memo->bytes_len);
}

void
pf_args_describe(struct pf_args *args, struct text name, struct text fields)
{
	struct pf_writer *writer = args->writer;

	pf_add_number(&writer->event, EVENT_NAME_IID, pf_intern(writer, INTERNED_EVENT_NAME, name));
	/* A spare one at the end is the slack of the last. */
	if (!fields.len || (!args->memos.len && !BUF_SLOT(&args->memos, struct memo, MEMO_COUNT)))
		return;
	ev_split_fields(fields, NULL, &args->list);
	for (size_t i = 0; i < BUF_COUNT(&args->list, struct ev_field); i++)
		add_remembered(args, &BUF_ITEMS(&args->list, struct ev_field)[i]);
}
