#include "format/pftrace/read/arguments.h"

#include <math.h>

#include "base/limits.h"
#include "ev/fields.h"
#include "proto/message.h"
#include "json/json.h"

enum shape {
	NOTHING,
	BOOLEAN,
	UNSIGNED,
	SIGNED,
	REAL,
	POINTER,
	STRING_IID,
	STRING, /* this and the rest are bytes on the wire */
	JSON_TEXT,
	PROTOBUF,
	DICT,
	ARRAY,
	OLD_DICT,
	OLD_ARRAY,
};

/* The messages that hold a value: Annotation, Nested, and the two of a ChromeEventBundle. */
enum holder { IN_ANNOTATION, IN_NESTED, IN_CHROME_ARGUMENT, IN_CHROME_NESTED };

enum { CHROME_JSON = 8, CHROME_NESTED = 10 };

/* By field number: what it holds in an Annotation, and in a Nested. */
static const struct {
	enum shape annotation, nested;
} shapes[] = {
    [2] = {BOOLEAN},
    [3] = {UNSIGNED},
    [4] = {SIGNED},
    [5] = {REAL, SIGNED},
    [6] = {STRING, REAL},
    [7] = {POINTER, BOOLEAN},
    [8] = {NOTHING, STRING},
    [9] = {JSON_TEXT},
    [11] = {DICT},
    [12] = {ARRAY},
    [14] = {PROTOBUF},
    [17] = {STRING_IID},
};

struct value {
	enum shape shape;
	enum holder holder;
	uint64_t bits;
	struct str bytes; /* from PROTOBUF on, all of the message that holds the value */
};

struct pf_arguments
pf_arguments_new(struct diag *diag)
{
	struct pf_arguments args = {NULL, pf_schema_new(diag)};

	args.name = args.json_text = args.bytes = args.wrapped = args.key = buf_new(diag);
	return args;
}

void
pf_arguments_free(struct pf_arguments *args)
{
	pf_schema_free(&args->schema);
	BUFS_FREE(&args->key, &args->name, &args->json_text, &args->bytes, &args->wrapped);
}

/* Chrome's messages have the numbers of the other two, but for their JSON and their nested type. */
static enum shape
shape_in(enum holder holder, const struct wire_field *field)
{
	bool is_nested = holder == IN_NESTED || holder == IN_CHROME_NESTED;
	uint32_t number = wire_number(field);

	if (is_nested && field->tag == WIRE_TAG(NESTED_TYPE, WIRE_VARINT)) {
		if (holder == IN_CHROME_NESTED)
			return field->value ? OLD_ARRAY : OLD_DICT;
		if (field->value == NESTED_IS_DICT || field->value == NESTED_IS_ARRAY)
			return field->value == NESTED_IS_DICT ? OLD_DICT : OLD_ARRAY;
	}
	if (holder == IN_CHROME_ARGUMENT && number >= CHROME_JSON)
		number = number == CHROME_JSON ? ANNOTATION_JSON : 0;
	if (number >= COUNT_OF(shapes))
		return NOTHING;

	enum shape shape = is_nested ? shapes[number].nested : shapes[number].annotation;
	enum wire_type type = shape >= STRING ? WIRE_BYTES : WIRE_VARINT;
	return wire_type(field) == (shape == REAL ? WIRE_FIXED64 : type) ? shape : NOTHING;
}

static struct value
value_of(struct diag *diag, struct str message, enum holder holder)
{
	struct value value = {NOTHING};
	struct str rest = message;

	for (struct wire_field field; wire_next(&rest, &field);) {
		enum shape shape = shape_in(holder, &field);

		if (holder == IN_ANNOTATION && field.tag == WIRE_TAG(ANNOTATION_NESTED, WIRE_BYTES))
			value = value_of(diag, field.bytes, IN_NESTED);
		else if (holder == IN_CHROME_ARGUMENT &&
		    field.tag == WIRE_TAG(CHROME_NESTED, WIRE_BYTES))
			value = value_of(diag, field.bytes, IN_CHROME_NESTED);
		else if (shape != NOTHING)
			value = (struct value){
			    shape, holder, field.value, shape >= PROTOBUF ? message : field.bytes};
	}
	if (!rest.len)
		return value;
	diag_damage(diag, "pftrace.bad_annotations", "an argument is damaged; made it null");
	return (struct value){NOTHING};
}

struct text
pf_annotation_name(struct pf_arguments *args, struct str annotation)
{
	for (struct wire_field field; wire_next(&annotation, &field);) {
		if (field.tag == WIRE_TAG(ANNOTATION_NAME_IID, WIRE_VARINT))
			return pf_sequence_text(
			    args->sequence, INTERNED_ANNOTATION_NAME, field.value);
		if (field.tag == WIRE_TAG(ANNOTATION_NAME, WIRE_BYTES) && field.bytes.len)
			return text_of(&args->name, field.bytes);
	}
	return TEXT("");
}

static void
add_json_string(struct buf *to, struct str bytes)
{
	if (json_add_string(to, bytes))
		diag_warn(to->diag, "pftrace.not_utf8",
		    "a nested text is not UTF-8; wrote U+FFFD in its place");
}

/* Its value must fit inside another. Only a long text can be too deep for that. */
static bool
is_json(struct pf_arguments *args, struct str text)
{
	if (!json_is_valid(text))
		return false;
	if (text.len / 2 < LIMIT_NESTING)
		return true;
	text_keep(&args->wrapped, TEXT("["));
	buf_add(&args->wrapped, text);
	buf_add_byte(&args->wrapped, ']');
	return json_is_valid(buf_str(&args->wrapped));
}

/* Any shape up to POINTER. */
static char *
put_scalar(char *to, const struct value *value)
{
	switch (value->shape) {
	case BOOLEAN:
		return value->bits ? PUT(to, "true") : PUT(to, "false");
	case UNSIGNED:
		return put_uint(to, value->bits);
	case SIGNED:
		return put_int(to, (int64_t)value->bits);
	case REAL:
		return put_double(to, load_double(&value->bits));
	case POINTER:
		return put_hex(to, value->bits);
	default:
		return PUT(to, "null");
	}
}

static void add_json(struct pf_arguments *args, struct value value, int depth);

static void
add_json_container(struct pf_arguments *args, const struct value *container, int depth)
{
	static const uint32_t members[] = {[DICT] = ANNOTATION_ENTRY,
	    [ARRAY] = ANNOTATION_ELEMENT,
	    [OLD_DICT] = NESTED_ENTRY,
	    [OLD_ARRAY] = NESTED_ELEMENT};
	struct buf *to = &args->json_text;
	enum shape shape = container->shape;
	bool keyed = shape == DICT || shape == OLD_DICT;
	struct str rest = container->bytes;
	struct str keys = container->bytes;
	struct str member;

	buf_add_byte(to, keyed ? '{' : '[');
	for (bool first = true; pb_next_bytes(&rest, members[shape], &member); first = false) {
		struct str key = {0};

		if (!first)
			buf_add_byte(to, ',');
		if (shape == DICT)
			key = text_bytes(pf_annotation_name(args, member), &args->bytes);
		else if (shape == OLD_DICT && !pb_next_bytes(&keys, NESTED_KEY, &key))
			key = STR("");
		if (keyed) {
			add_json_string(to, key);
			buf_add_byte(to, ':');
		}
		add_json(args, value_of(to->diag, member, container->holder), depth + 1);
	}
	buf_add_byte(to, keyed ? '}' : ']');
}

static struct text
type_name_of(struct pf_arguments *args, struct str annotation)
{
	uint64_t iid = pb_number(annotation, ANNOTATION_TYPE_IID);

	return iid ? pf_sequence_text(args->sequence, INTERNED_TYPE_NAME, iid)
		   : text_of(&args->bytes, pb_bytes(annotation, ANNOTATION_TYPE));
}

static void
add_json_hex(struct pf_arguments *args, struct str annotation)
{
	struct buf *to = &args->json_text;
	struct str bytes = pb_bytes(annotation, ANNOTATION_PROTOBUF);
	char *at = buf_room(to, 2 * bytes.len + 2);

	if (type_name_of(args, annotation).len)
		diag_count(to->diag, "pftrace.unread.Annotation.proto_type_name", 1);
	if (at)
		buf_commit(to, PUT(put_hex_dump(PUT(at, "\""), bytes), "\""));
}

static void
add_json(struct pf_arguments *args, struct value value, int depth)
{
	struct buf *to = &args->json_text;
	char digits[NUMBER_SIZE];

	if (value.shape >= DICT && depth == LIMIT_NESTING) {
		diag_damage(to->diag, "pftrace.deep_annotations",
		    "an argument nests deeper than the limit of %d; cut it there", LIMIT_NESTING);
		value.shape = NOTHING;
	}
	/* Interned texts can be named again and again. */
	if (to->len > LIMIT_RECORD)
		diag_fail_limit(to->diag, "an argument", LIMIT_RECORD);
	else if (value.shape >= DICT)
		add_json_container(args, &value, depth);
	else if (value.shape == STRING_IID)
		add_json_string(to,
		    text_bytes(pf_sequence_text(args->sequence, INTERNED_STRING, value.bits),
			&args->bytes));
	else if (value.shape == PROTOBUF)
		add_json_hex(args, value.bytes);
	else if (value.shape == JSON_TEXT && is_json(args, value.bytes))
		buf_add(to, value.bytes);
	else if (value.shape >= STRING)
		add_json_string(to, value.bytes);
	else if (value.shape == POINTER ||
	    (value.shape == REAL && !isfinite(load_double(&value.bits))))
		add_json_string(to, str_between(digits, put_scalar(digits, &value)));
	else
		buf_add(to, str_between(digits, put_scalar(digits, &value)));
}

void
pf_add_json_text(struct pf_arguments *args, struct buf *fields, struct text key, struct str text)
{
	if (!is_json(args, text)) {
		ev_add_string(fields, key, text);
		return;
	}
	while (json_is_blank(*text.ptr))
		text = str_after(text, 1);
	while (json_is_blank(text.ptr[text.len - 1]))
		text.len--;
	if (*text.ptr == '"')
		ev_add_string(fields, key,
		    json_unescape((struct str){text.ptr + 1, text.len - 2}, &args->bytes));
	else
		ev_add_literal(fields, key, text_of(&args->bytes, text));
}

/* The bytes and, if the annotation names their type, that name and the fields. */
static void
add_protobuf(struct pf_arguments *args, struct buf *fields, struct text key, struct str annotation)
{
	struct str message = pb_bytes(annotation, ANNOTATION_PROTOBUF);
	struct text type_name = type_name_of(args, annotation);

	ev_add_hex_dump(fields, key, message);
	if (!type_name.len)
		return;
	text_keep(&args->json_text, key);
	text_add(&args->json_text, TEXT(".proto_type_name"));
	ev_add_text(fields, text_in(&args->json_text), type_name);
	if (!args->fields) /* else this lies inside a message that is being read */
		pf_add_typed(args, fields, key, pf_schema_named(&args->schema, text_str(type_name)),
		    message);
}

static void
add_argument(struct pf_arguments *args, struct buf *fields, struct text key, struct value value)
{
	char *to;

	if (value.shape >= DICT)
		ev_add_literal(fields, key, text_of(&args->bytes, buf_str(&args->json_text)));
	else if (value.shape == STRING)
		ev_add_string(fields, key, value.bytes);
	else if (value.shape == STRING_IID)
		ev_add_text(
		    fields, key, pf_sequence_text(args->sequence, INTERNED_STRING, value.bits));
	else if (value.shape == JSON_TEXT)
		pf_add_json_text(args, fields, key, value.bytes);
	else if (value.shape == PROTOBUF)
		add_protobuf(args, fields, key, value.bytes);
	else if ((to = ev_start_arg(fields, key, NUMBER_SIZE)))
		buf_commit(fields, put_scalar(to, &value));
}

/* Takes one "@" off a name that ev2pftrace wrote, and says whether it marked an attribute. */
static bool
take_own_mark(struct text *name)
{
	if (name->len < 2 || *name->ptr != '@')
		return false;
	*name = text_after(*name, 1);
	return *name->ptr != '@' && scan(name->ptr, name->len, find_equals_or_at) == name->len;
}

void
pf_add_own_field(struct buf *fields, struct text name, struct text value)
{
	if (take_own_mark(&name))
		ev_add_attr(fields, name, value);
	else
		ev_add_literal(fields, name, value);
}

/* A container is left in `json_text`. */
static struct value
read_value(struct pf_arguments *args, struct str message, enum holder holder)
{
	struct value value = value_of(args->json_text.diag, message, holder);

	args->json_text.len = 0;
	if (value.shape >= DICT)
		add_json(args, value, 0);
	return value;
}

/* The name, if an annotation is a known iid and then a sound value with no parts. Else NULL. */
ALWAYS_INLINE const struct pf_span *
read_simple(const struct pf_sequence *sequence, struct str annotation, struct value *value)
{
	const struct pf_span *span;
	struct wire_field field;
	uint64_t iid;

	if (!wire_take_tag(&annotation, WIRE_TAG(ANNOTATION_NAME_IID, WIRE_VARINT)) ||
	    !wire_varint(&annotation, &iid) ||
	    !(span = pf_listed_span(sequence, INTERNED_ANNOTATION_NAME, iid)) ||
	    !wire_next(&annotation, &field) || annotation.len)
		return NULL;
	*value = (struct value){
	    shape_in(IN_ANNOTATION, &field), IN_ANNOTATION, field.value, field.bytes};
	if (value->shape == STRING_IID)
		return pf_listed_span(sequence, INTERNED_STRING, value->bits) ? span : NULL;
	return value->shape != NOTHING && value->shape < PROTOBUF ? span : NULL;
}

ALWAYS_INLINE bool
add_simple(struct pf_arguments *args, struct buf *fields, struct str annotations)
{
	struct value value;

	for (struct str annotation; wire_take_bytes(&annotations, EVENT_ANNOTATION, &annotation);) {
		const struct pf_span *name = read_simple(args->sequence, annotation, &value);

		if (!name || name->is_special || (fields && fields->len > LIMIT_RECORD))
			return false;
		if (fields)
			add_argument(args, fields, pf_span_text(args->sequence, name), value);
	}
	return !annotations.len;
}

FLATTEN bool
pf_add_simple_annotations(struct pf_arguments *args, struct buf *fields, struct str annotations)
{
	return fields ? add_simple(args, fields, annotations) : add_simple(args, NULL, annotations);
}

void
pf_add_annotation(struct pf_arguments *args, struct buf *fields, struct str annotation)
{
	struct value value;
	const struct pf_span *span = read_simple(args->sequence, annotation, &value);

	if (!span)
		value = read_value(args, annotation, IN_ANNOTATION);

	struct text name =
	    span ? pf_span_text(args->sequence, span) : pf_annotation_name(args, annotation);
	bool is_attr = args->sequence->own && take_own_mark(&name);

	if (is_attr && value.shape == STRING_IID)
		ev_add_attr(
		    fields, name, pf_sequence_text(args->sequence, INTERNED_STRING, value.bits));
	else if (is_attr && value.shape == STRING)
		ev_add_attr(fields, name, text_of(&args->bytes, value.bytes));
	else
		add_argument(args, fields, name, value);
}

void
pf_add_annotation_as(
    struct pf_arguments *args, struct buf *fields, struct text key, struct str annotation)
{
	add_argument(args, fields, key, read_value(args, annotation, IN_ANNOTATION));
}

void
pf_add_chrome_argument(
    struct pf_arguments *args, struct buf *fields, struct text key, struct str argument)
{
	add_argument(args, fields, key, read_value(args, argument, IN_CHROME_ARGUMENT));
}
