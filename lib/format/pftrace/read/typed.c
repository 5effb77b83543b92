/* A protobuf message as arguments, one for each value. */
#include "format/pftrace/read/arguments.h"

#include "ev/args.h"
#include "ev/fields.h"
#include "proto/message.h"

/* A message that lies deeper is kept as its bytes. */
#define MOST_DEPTH 32

/* How many of a message's fields have their repeats counted at once. */
#define MOST_COUNTED 32

struct repeats {
	size_t len;
	struct repeat {
		uint32_t number;
		uint64_t count;
	} fields[MOST_COUNTED];
};

static const struct pf_member unknown_member;

/* How many values of a field came before this one. */
static uint64_t
next_index(struct repeats *repeats, uint32_t number)
{
	size_t i = 0;

	while (i < repeats->len && repeats->fields[i].number != number)
		i++;
	if (i == repeats->len) {
		i = MIN(i, (size_t)MOST_COUNTED - 1);
		repeats->len = i + 1;
		repeats->fields[i] = (struct repeat){number, 0};
	}
	return repeats->fields[i].count++;
}

static enum wire_type
wire_type_of(enum pf_member_type type)
{
	if (type == MEMBER_DOUBLE || type == MEMBER_FIXED64 || type == MEMBER_SFIXED64)
		return WIRE_FIXED64;
	if (type == MEMBER_FLOAT || type == MEMBER_FIXED32 || type == MEMBER_SFIXED32)
		return WIRE_FIXED32;
	if (type == MEMBER_STRING || type == MEMBER_MESSAGE || type == MEMBER_BYTES)
		return WIRE_BYTES;
	return WIRE_VARINT;
}

/* Replaces an iid that names a source location or a histogram. False if it is neither. */
static bool
add_interned(struct pf_arguments *args, uint64_t iid)
{
	struct str key = buf_str(&args->key);
	enum pf_interned kind =
	    str_ends(key, STR("location_iid")) ? INTERNED_LOCATION : INTERNED_HISTOGRAM;
	struct ev_field field;

	if ((kind == INTERNED_HISTOGRAM && !str_ends(key, STR("histogram_sample.name_iid"))) ||
	    !args->sequence || !pf_sequence_slot(args->sequence, kind, iid))
		return false;

	struct text text = pf_sequence_text(args->sequence, kind, iid);
	size_t stem = args->key.len = key.len - strlen("_iid");
	if (kind == INTERNED_HISTOGRAM)
		ev_add_text(args->fields, text_in(&args->key), text);
	while (kind == INTERNED_LOCATION && ev_next_field(&text, &field)) {
		args->key.len = stem;
		text_add(&args->key, text_after(field.key, strlen("source")));
		ev_add_literal(args->fields, text_in(&args->key), field.value);
	}
	return true;
}

static void
add_number(struct pf_arguments *args, const struct pf_member *member, uint64_t bits)
{
	enum pf_member_type type = member->type;
	struct text key = text_in(&args->key);
	const struct pf_member *word = type == MEMBER_ENUM
	    ? pf_schema_member(&args->schema, member->inner, (uint32_t)bits)
	    : NULL;

	if (word)
		ev_add_text(args->fields, key, text_in(&word->name));
	else if (type == MEMBER_DOUBLE || type == MEMBER_FLOAT)
		ev_add_double(args->fields, key,
		    type == MEMBER_FLOAT ? float_of_bits(bits) : load_double(&bits));
	else if (type == MEMBER_BOOL)
		ev_add_bool(args->fields, key, bits != 0);
	else if (type == MEMBER_INT32 || type == MEMBER_SFIXED32 || type == MEMBER_ENUM)
		ev_add_int(args->fields, key, (int32_t)bits);
	else if (type == MEMBER_INT64 || type == MEMBER_SFIXED64)
		ev_add_int(args->fields, key, (int64_t)bits);
	else if (type == MEMBER_SINT32 || type == MEMBER_SINT64)
		ev_add_int(args->fields, key, (int64_t)(bits >> 1 ^ (0 - (bits & 1))));
	else if (!add_interned(args, bits))
		ev_add_uint(args->fields, key, bits);
}

static bool
is_printable(struct str bytes)
{
	for (size_t i = 0; i < bytes.len; i++) {
		if ((unsigned char)bytes.ptr[i] < ' ')
			return false;
	}
	return true;
}

static void add_message(
    struct pf_arguments *args, const struct pf_type_info *type, struct str message, int depth);

/* Bytes of an unknown type are taken for text, else for a message. */
static void
add_bytes(struct pf_arguments *args, const struct pf_member *member, struct str bytes, int depth)
{
	enum pf_member_type type = member->type;

	if (type == MEMBER_UNKNOWN)
		type = is_printable(bytes) ? MEMBER_STRING : MEMBER_MESSAGE;
	if (type == MEMBER_STRING)
		ev_add_string(args->fields, text_in(&args->key), bytes);
	else if (type == MEMBER_MESSAGE && !bytes.len)
		ev_add_literal(args->fields, text_in(&args->key), TEXT("{}"));
	else if (type == MEMBER_MESSAGE && depth < MOST_DEPTH && pb_is_message(bytes))
		add_message(args, member->inner, bytes, depth + 1);
	else
		ev_add_hex_dump(args->fields, text_in(&args->key), bytes);
}

/* Extends the key of a message, whose length is `stem`, to that of one of its values. */
static bool
name_value(struct pf_arguments *args, size_t stem, const struct pf_member *member, uint32_t number,
    struct repeats *repeats)
{
	struct buf *key = &args->key;
	uint64_t index = next_index(repeats, number);

	key->len = stem;
	text_add(key, stem ? TEXT(".") : TEXT(""));
	text_add(key, member->name.len ? text_in(&member->name) : TEXT("field_"));
	if (!member->name.len)
		text_add_uint(key, number);
	if (member->is_repeated || (index && member->type == MEMBER_UNKNOWN)) {
		text_add(key, TEXT("["));
		text_add_uint(key, index);
		text_add(key, TEXT("]"));
	}
	return pf_is_within_limit(args->fields);
}

static bool
is_annotation(const struct pf_arguments *args, const struct pf_member *member)
{
	return args->sequence && member->type == MEMBER_MESSAGE &&
	    text_equal(text_in(&member->name), TEXT("debug_annotations"));
}

/* It has a name of its own, which takes the place of the field's. */
static void
add_annotation(struct pf_arguments *args, size_t stem, struct str annotation)
{
	args->key.len = stem;
	text_add(&args->key, TEXT("."));
	text_add(&args->key, pf_annotation_name(args, annotation));
	pf_add_annotation_as(args, args->fields, text_in(&args->key), annotation);
}

static bool
next_packed(struct str *rest, enum wire_type type, uint64_t *bits)
{
	size_t size = type == WIRE_FIXED64 ? 8 : 4;

	if (type == WIRE_VARINT)
		return wire_varint(rest, bits);
	if (rest->len < size)
		return false;
	*bits = size == 8 ? load_u64(rest->ptr) : load_u32(rest->ptr);
	*rest = str_after(*rest, size);
	return true;
}

static void
count_damage(struct pf_arguments *args)
{
	diag_damage(args->key.diag, "pftrace.bad_messages", "a message is damaged; kept its start");
}

static void
add_message(
    struct pf_arguments *args, const struct pf_type_info *type, struct str message, int depth)
{
	size_t stem = args->key.len;
	struct repeats repeats;

	repeats.len = 0;
	for (struct wire_field field; wire_next(&message, &field);) {
		uint32_t number = wire_number(&field);
		const struct pf_member *member = pf_schema_member(&args->schema, type, number);
		enum wire_type expected = member ? wire_type_of(member->type) : WIRE_BYTES;

		if (member && member->is_repeated && expected != WIRE_BYTES &&
		    wire_type(&field) == WIRE_BYTES) {
			for (uint64_t bits; next_packed(&field.bytes, expected, &bits) &&
			     name_value(args, stem, member, number, &repeats);)
				add_number(args, member, bits);
			if (field.bytes.len)
				count_damage(args);
			continue;
		}
		if (!member || expected != wire_type(&field))
			member = &unknown_member;
		if (is_annotation(args, member) && pf_is_within_limit(args->fields)) {
			add_annotation(args, stem, field.bytes);
			continue;
		}
		if (!name_value(args, stem, member, number, &repeats))
			return;
		if (wire_type(&field) == WIRE_BYTES)
			add_bytes(args, member, field.bytes, depth);
		else
			add_number(args, member, field.value);
	}
	if (message.len)
		count_damage(args);
}

void
pf_add_typed(struct pf_arguments *args, struct buf *fields, struct text prefix,
    const struct pf_type_info *type, struct str message)
{
	args->fields = fields;
	text_keep(&args->key, prefix);
	add_message(args, type, message, 0);
	args->fields = NULL;
}
