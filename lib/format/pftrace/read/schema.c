#include "format/pftrace/read/schema.h"

#include "base/limits.h"
#include "ev/text.h"
#include "io/codec.h"
#include "proto/message.h"

/* No real name comes near this, and it bounds both the recursion and the size of a key. */
#define LONGEST_NAME 512

/* The fields of the messages of descriptor.proto that are read. */
enum { EXTENSIONS_PLAIN = 1, EXTENSIONS_GZIP };
enum { SET_FILE = 1 };
enum { FILE_PACKAGE = 2, FILE_MESSAGE = 4, FILE_ENUM, FILE_EXTENSION = 7 };
enum { MESSAGE_FIELD = 2, MESSAGE_MESSAGE, MESSAGE_ENUM, MESSAGE_EXTENSION = 6 };
enum { ANY_NAME = 1, FIELD_EXTENDEE, FIELD_NUMBER, FIELD_LABEL, FIELD_TYPE, FIELD_TYPE_NAME };
enum { LABEL_REPEATED = 3 };
enum { ENUM_VALUE = 2, VALUE_NUMBER = 2 };

struct pf_schema
pf_schema_new(struct diag *diag)
{
	return (struct pf_schema){table_new(0, diag), table_new(sizeof(struct pf_member), diag),
	    NULL, buf_new(diag), buf_new(diag)};
}

void
pf_schema_free(struct pf_schema *schema)
{
	TABLE_EACH (struct pf_member, member, &schema->members)
		buf_free(&member->name);
	table_free(&schema->types);
	table_free(&schema->members);
	BUFS_FREE(&schema->scope, &schema->inflated);
}

static struct str
without_dot(struct str name)
{
	return str_after(name, str_starts(name, STR(".")));
}

static struct pf_type_info *
add_type(struct pf_schema *schema, struct str name)
{
	return table_add(&schema->types, without_dot(name), NULL);
}

/* What the trace says replaces what is built in. */
static void
add_member(struct pf_schema *schema, const struct pf_type_info *owner, uint32_t number,
    struct str name, struct pf_member given)
{
	uint64_t key[] = {(uintptr_t)owner, number};
	struct pf_member *member = owner ? table_add(&schema->members, STR_OF(key), NULL) : NULL;

	if (!member || (member->from_trace && !schema->reads_trace))
		return;
	given.from_trace = schema->reads_trace;
	given.name = member->name.diag ? member->name : buf_new(schema->scope.diag);
	*member = given;
	text_of(&member->name, (struct str){name.ptr, MIN(name.len, (size_t)LONGEST_NAME)});
}

const struct pf_member *
pf_schema_member(const struct pf_schema *schema, const struct pf_type_info *type, uint32_t number)
{
	uint64_t key[] = {(uintptr_t)type, number};

	return type ? table_find(&schema->members, STR_OF(key)) : NULL;
}

static void
read_field(struct pf_schema *schema, const struct pf_type_info *owner, struct str field)
{
	uint64_t type = pb_number(field, FIELD_TYPE);
	struct str inner = pb_bytes(field, FIELD_TYPE_NAME);

	add_member(schema, owner, (uint32_t)pb_number(field, FIELD_NUMBER),
	    pb_bytes(field, ANY_NAME),
	    (struct pf_member){
		.type = type <= MEMBER_SINT64 ? (enum pf_member_type)type : MEMBER_UNKNOWN,
		.inner = inner.len ? add_type(schema, inner) : NULL,
		.is_repeated = pb_number(field, FIELD_LABEL) == LABEL_REPEATED});
}

/* Adds the name of a message or an enum to the scope, and returns its type. */
static const struct pf_type_info *
enter(struct pf_schema *schema, struct str definition)
{
	buf_add_byte(&schema->scope, '.');
	buf_add(&schema->scope, pb_bytes(definition, ANY_NAME));
	return schema->scope.len <= LONGEST_NAME ? add_type(schema, buf_str(&schema->scope)) : NULL;
}

static void
read_enum(struct pf_schema *schema, struct str definition)
{
	const struct pf_type_info *type = enter(schema, definition);

	for (struct str value; pb_next_bytes(&definition, ENUM_VALUE, &value);)
		add_member(schema, type, (uint32_t)pb_number(value, VALUE_NUMBER),
		    pb_bytes(value, ANY_NAME), (struct pf_member){0});
}

/* Of a message or, with NULL for its type, of a file. */
static void
read_definitions(struct pf_schema *schema, const struct pf_type_info *type, struct str rest)
{
	size_t scope = schema->scope.len;

	for (struct wire_field field; wire_next(&rest, &field); schema->scope.len = scope) {
		uint32_t number = wire_type(&field) == WIRE_BYTES ? wire_number(&field) : 0;
		const struct pf_type_info *inner;

		if (type && number == MESSAGE_FIELD)
			read_field(schema, type, field.bytes);
		else if (number == (type ? (uint32_t)MESSAGE_EXTENSION : FILE_EXTENSION))
			read_field(schema, add_type(schema, pb_bytes(field.bytes, FIELD_EXTENDEE)),
			    field.bytes);
		else if (number == (type ? (uint32_t)MESSAGE_ENUM : FILE_ENUM))
			read_enum(schema, field.bytes);
		else if (number == (type ? (uint32_t)MESSAGE_MESSAGE : FILE_MESSAGE) &&
		    (inner = enter(schema, field.bytes)))
			read_definitions(schema, inner, field.bytes);
	}
}

/* Takes a FileDescriptorSet. False if it is damaged. */
static bool
read_set(struct pf_schema *schema, struct str set, bool is_from_trace)
{
	schema->reads_trace = is_from_trace;
	for (struct str file; pb_next_bytes(&set, SET_FILE, &file);) {
		schema->scope.len = 0;
		buf_add(&schema->scope, pb_bytes(file, FILE_PACKAGE));
		read_definitions(schema, NULL, file);
	}
	return !set.len;
}

const struct pf_type_info *
pf_schema_event(struct pf_schema *schema)
{
	static const unsigned char builtin[] = {
#include "schemas.inc"
	};

	if (!schema->event && read_set(schema, STR_OF(builtin), false))
		schema->event = add_type(schema, STR("perfetto.protos.TrackEvent"));
	return schema->event;
}

const struct pf_type_info *
pf_schema_named(struct pf_schema *schema, struct str name)
{
	pf_schema_event(schema);
	return table_find(&schema->types, without_dot(name));
}

bool
pf_schema_read(struct pf_schema *schema, struct str payload)
{
	struct str set = pb_bytes(payload, EXTENSIONS_PLAIN);
	struct str packed = pb_bytes(payload, EXTENSIONS_GZIP);
	bool is_whole = pb_is_message(payload);

	if (packed.ptr) {
		is_whole &= unpack_all(CODEC_GZIP, packed, &schema->inflated, LIMIT_RECORD) ==
		    UNPACKED_WHOLE;
		set = buf_str(&schema->inflated);
	}
	return read_set(schema, set, true) && is_whole;
}
