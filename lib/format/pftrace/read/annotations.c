#include "format/pftrace/read/annotations.h"

#include <math.h>

#include "base/limits.h"
#include "ev/fields.h"
#include "ev/value.h"
#include "proto/message.h"

enum shape {
	NOTHING,
	BOOLEAN,
	UNSIGNED,
	SIGNED,
	REAL,
	POINTER,
	STRING,
	STRING_IID,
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

struct value {
	enum shape shape;
	enum holder holder;
	uint64_t bits;
	struct str bytes; /* from PROTOBUF on, all of the message that holds the value */
};

struct pf_annotations
pf_annotations_new(struct diag *diag)
{
	return (struct pf_annotations){
	    NULL, NULL, buf_new(diag), buf_new(diag), buf_new(diag), buf_new(diag), json_new(diag)};
}

void
pf_annotations_free(struct pf_annotations *reader)
{
	buf_free(&reader->key);
	buf_free(&reader->json_text);
	buf_free(&reader->bytes);
	buf_free(&reader->wrapped);
	json_free(&reader->json);
}

static enum shape
shape_of(const struct wire_field *field)
{
	switch (field->tag) {
	case WIRE_TAG(ANNOTATION_BOOL, WIRE_VARINT):
		return BOOLEAN;
	case WIRE_TAG(ANNOTATION_UINT, WIRE_VARINT):
		return UNSIGNED;
	case WIRE_TAG(ANNOTATION_INT, WIRE_VARINT):
		return SIGNED;
	case WIRE_TAG(ANNOTATION_DOUBLE, WIRE_FIXED64):
		return REAL;
	case WIRE_TAG(ANNOTATION_STRING, WIRE_BYTES):
		return STRING;
	case WIRE_TAG(ANNOTATION_POINTER, WIRE_VARINT):
		return POINTER;
	case WIRE_TAG(ANNOTATION_JSON, WIRE_BYTES):
		return JSON_TEXT;
	case WIRE_TAG(ANNOTATION_ENTRY, WIRE_BYTES):
		return DICT;
	case WIRE_TAG(ANNOTATION_ELEMENT, WIRE_BYTES):
		return ARRAY;
	case WIRE_TAG(ANNOTATION_PROTOBUF, WIRE_BYTES):
		return PROTOBUF;
	case WIRE_TAG(ANNOTATION_STRING_IID, WIRE_VARINT):
		return STRING_IID;
	default:
		return NOTHING;
	}
}

static enum shape
old_shape_of(const struct wire_field *field)
{
	switch (field->tag) {
	case WIRE_TAG(NESTED_TYPE, WIRE_VARINT):
		if (field->value == NESTED_IS_DICT)
			return OLD_DICT;
		return field->value == NESTED_IS_ARRAY ? OLD_ARRAY : NOTHING;
	case WIRE_TAG(NESTED_INT, WIRE_VARINT):
		return SIGNED;
	case WIRE_TAG(NESTED_DOUBLE, WIRE_FIXED64):
		return REAL;
	case WIRE_TAG(NESTED_BOOL, WIRE_VARINT):
		return BOOLEAN;
	case WIRE_TAG(NESTED_STRING, WIRE_BYTES):
		return STRING;
	default:
		return NOTHING;
	}
}

/* Chrome's messages have the numbers of the other two, with these exceptions. */
static enum shape
shape_in(enum holder holder, const struct wire_field *field)
{
	if (holder == IN_CHROME_ARGUMENT && wire_number(field) >= CHROME_JSON)
		return field->tag == WIRE_TAG(CHROME_JSON, WIRE_BYTES) ? JSON_TEXT : NOTHING;
	if (holder == IN_CHROME_NESTED && field->tag == WIRE_TAG(NESTED_TYPE, WIRE_VARINT))
		return field->value ? OLD_ARRAY : OLD_DICT;
	return holder == IN_NESTED || holder == IN_CHROME_NESTED ? old_shape_of(field)
								 : shape_of(field);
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
pf_annotation_name(struct pf_annotations *reader, struct str annotation)
{
	for (struct wire_field field; wire_next(&annotation, &field);) {
		if (field.tag == WIRE_TAG(ANNOTATION_NAME_IID, WIRE_VARINT))
			return pf_sequence_text(
			    reader->sequence, INTERNED_ANNOTATION_NAME, field.value);
		if (field.tag == WIRE_TAG(ANNOTATION_NAME, WIRE_BYTES) && field.bytes.len)
			return text_of(&reader->key, field.bytes);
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

/* The one value in a JSON text, or NULL. */
static json_token *
parse_json(struct pf_annotations *reader, struct str text)
{
	return json_parse_value(json_parse_strictly, &reader->json, text, &reader->wrapped);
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

static void add_json(struct pf_annotations *reader, struct value value, int depth);

static void
add_json_container(struct pf_annotations *reader, const struct value *container, int depth)
{
	static const uint32_t members[] = {[DICT] = ANNOTATION_ENTRY,
	    [ARRAY] = ANNOTATION_ELEMENT,
	    [OLD_DICT] = NESTED_ENTRY,
	    [OLD_ARRAY] = NESTED_ELEMENT};
	struct buf *to = &reader->json_text;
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
			key = text_bytes(pf_annotation_name(reader, member), &reader->bytes);
		else if (shape == OLD_DICT && !pb_next_bytes(&keys, NESTED_KEY, &key))
			key = STR("");
		if (keyed) {
			add_json_string(to, key);
			buf_add_byte(to, ':');
		}
		add_json(reader, value_of(to->diag, member, container->holder), depth + 1);
	}
	buf_add_byte(to, keyed ? '}' : ']');
}

static struct text
type_name_of(struct pf_annotations *reader, struct str annotation)
{
	uint64_t iid = pb_number(annotation, ANNOTATION_TYPE_IID);

	return iid ? pf_sequence_text(reader->sequence, INTERNED_TYPE_NAME, iid)
		   : text_of(&reader->bytes, pb_bytes(annotation, ANNOTATION_TYPE));
}

static void
add_json_hex(struct pf_annotations *reader, struct str annotation)
{
	struct buf *to = &reader->json_text;
	struct str bytes = pb_bytes(annotation, ANNOTATION_PROTOBUF);
	char *at = buf_room(to, 2 * bytes.len + 2);

	if (type_name_of(reader, annotation).len)
		diag_count(to->diag, "pftrace.unread.Annotation.proto_type_name", 1);
	if (at)
		buf_commit(to, PUT(put_hex_dump(PUT(at, "\""), bytes), "\""));
}

static void
add_json(struct pf_annotations *reader, struct value value, int depth)
{
	struct buf *to = &reader->json_text;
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
		add_json_container(reader, &value, depth);
	else if (value.shape == STRING_IID)
		add_json_string(to,
		    text_bytes(pf_sequence_text(reader->sequence, INTERNED_STRING, value.bits),
			&reader->bytes));
	else if (value.shape == PROTOBUF)
		add_json_hex(reader, value.bytes);
	else if (value.shape == JSON_TEXT && parse_json(reader, value.bytes))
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
pf_add_json_text(
    struct pf_annotations *reader, struct buf *fields, struct text key, struct str text)
{
	json_token *token = parse_json(reader, text);

	if (!token)
		ev_add_string(fields, key, text);
	else if (token->type == JSMN_STRING)
		ev_add_string(
		    fields, key, json_unescape(json_span(&reader->json, token), &reader->bytes));
	else
		ev_add_literal(
		    fields, key, text_of(&reader->bytes, json_span(&reader->json, token)));
}

/* The bytes and, if the annotation names their type, that name and the fields. */
static void
add_protobuf(
    struct pf_annotations *reader, struct buf *fields, struct text key, struct str annotation)
{
	struct str message = pb_bytes(annotation, ANNOTATION_PROTOBUF);
	struct text type_name = type_name_of(reader, annotation);

	ev_add_hex_dump(fields, key, message);
	if (!type_name.len)
		return;
	text_keep(&reader->json_text, key);
	text_add(&reader->json_text, TEXT(".proto_type_name"));
	ev_add_text(fields, text_in(&reader->json_text), type_name);
	if (!reader->typed->fields) /* else this lies inside a message that is being read */
		pf_add_typed(reader->typed, fields, reader->sequence, key,
		    pf_schema_named(&reader->typed->schema, text_str(type_name)), message);
}

static void
add_argument(struct pf_annotations *reader, struct buf *fields, struct text key, struct value value)
{
	char *to;

	if (value.shape >= DICT)
		ev_add_literal(fields, key, text_of(&reader->bytes, buf_str(&reader->json_text)));
	else if (value.shape == STRING)
		ev_add_string(fields, key, value.bytes);
	else if (value.shape == STRING_IID)
		ev_add_text(
		    fields, key, pf_sequence_text(reader->sequence, INTERNED_STRING, value.bits));
	else if (value.shape == JSON_TEXT)
		pf_add_json_text(reader, fields, key, value.bytes);
	else if (value.shape == PROTOBUF)
		add_protobuf(reader, fields, key, value.bytes);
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

void
pf_add_annotation(struct pf_annotations *reader, struct buf *fields, struct str annotation)
{
	struct value value = value_of(fields->diag, annotation, IN_ANNOTATION);

	reader->json_text.len = 0;
	if (value.shape >= DICT)
		add_json(reader, value, 0);

	struct text name = pf_annotation_name(reader, annotation);
	bool is_attr = reader->sequence->own && take_own_mark(&name);
	if (is_attr && value.shape == STRING_IID)
		ev_add_attr(
		    fields, name, pf_sequence_text(reader->sequence, INTERNED_STRING, value.bits));
	else if (is_attr && value.shape == STRING)
		ev_add_attr(fields, name, text_of(&reader->bytes, value.bytes));
	else
		add_argument(reader, fields, name, value);
}

static void
add_value(struct pf_annotations *reader, struct buf *fields, struct text key, struct value value)
{
	reader->json_text.len = 0;
	if (value.shape >= DICT)
		add_json(reader, value, 0);
	add_argument(reader, fields, key, value);
}

void
pf_add_annotation_as(
    struct pf_annotations *reader, struct buf *fields, struct text key, struct str annotation)
{
	add_value(reader, fields, key, value_of(fields->diag, annotation, IN_ANNOTATION));
}

void
pf_add_chrome_argument(
    struct pf_annotations *reader, struct buf *fields, struct text key, struct str argument)
{
	add_value(reader, fields, key, value_of(fields->diag, argument, IN_CHROME_ARGUMENT));
}
