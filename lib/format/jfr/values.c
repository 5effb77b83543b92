#include "format/jfr/values.h"

struct jfr_constants
jfr_constants_new(struct diag *diag)
{
	return (struct jfr_constants){buf_new(diag), table_new(sizeof(struct str), diag)};
}

void
jfr_constants_free(struct jfr_constants *constants)
{
	buf_free(&constants->bytes);
	table_free(&constants->places);
}

static uint64_t read_field(struct jfr_cursor *cursor, const struct jfr_field *field, int depth);

/* A record must have a field, so that all which is read takes bytes, and the work is bounded. */
static void
skip_record(struct jfr_cursor *cursor, const struct jfr_type *type, int depth)
{
	if (!type->field_count || depth == JFR_MOST_DEPTH)
		(void)jfr_spoil(cursor);
	for (size_t i = 0; i < type->field_count && !cursor->is_bad; i++)
		(void)read_field(cursor, &type->fields[i], depth + 1);
}

/* These return the value's `number`. */
ALWAYS_INLINE uint64_t
read_one(struct jfr_cursor *cursor, const struct jfr_type *type, bool is_key, int depth)
{
	enum jfr_role role = type->role;

	if (is_key || (role >= JFR_CHAR && role <= JFR_LONG))
		return jfr_number(cursor);
	if (role == JFR_BOOLEAN || role == JFR_BYTE)
		return jfr_byte(cursor);
	if (role == JFR_FLOAT || role == JFR_DOUBLE)
		return jfr_fixed(cursor, role == JFR_FLOAT ? sizeof(float) : sizeof(double));
	if (role == JFR_STRING)
		(void)jfr_read_string(cursor);
	else
		skip_record(cursor, type, depth);
	return 0;
}

static NOINLINE uint64_t
skip_array(struct jfr_cursor *cursor, const struct jfr_field *field, int depth)
{
	size_t count = jfr_count(cursor);

	for (size_t i = 0; i < count && !cursor->is_bad; i++)
		(void)read_one(cursor, field->type, field->is_key, depth);
	return count;
}

static inline uint64_t
read_field(struct jfr_cursor *cursor, const struct jfr_field *field, int depth)
{
	return field->is_array ? skip_array(cursor, field, depth)
			       : read_one(cursor, field->type, field->is_key, depth);
}

struct jfr_value
jfr_read_value(struct jfr_cursor *cursor, const struct jfr_field *field)
{
	struct jfr_cursor start = *cursor;
	uint64_t number = read_field(cursor, field, 0);

	if (field->is_array)
		(void)jfr_count(&start);
	return (struct jfr_value){field, number, str_between(start.at, cursor->at)};
}

FLATTEN void
jfr_read_slots(
    struct jfr_cursor *cursor, const struct jfr_type *type, struct jfr_value slots[JFR_SLOTS])
{
	for (size_t i = 0; i < JFR_SLOTS; i++)
		slots[i] = (struct jfr_value){NULL, 0, {NULL, 0}};
	for (size_t i = 0; i < type->field_count && !cursor->is_bad; i++) {
		struct jfr_value value = jfr_read_value(cursor, &type->fields[i]);

		if (value.field->slot < JFR_SLOTS)
			slots[value.field->slot] = value;
	}
}

static void
add_pool(struct jfr_constants *constants, const struct jfr_type *type, struct jfr_cursor *cursor)
{
	for (size_t count = jfr_count(cursor); count && !cursor->is_bad; count--) {
		const uint64_t key[] = {type->id, jfr_number(cursor)};
		const char *start = cursor->at;
		struct str *place;

		(void)read_one(cursor, type, false, 0);
		if (!cursor->is_bad && (place = table_add(&constants->places, STR_OF(key), NULL)) &&
		    !place->len)
			*place = str_between(start, cursor->at);
	}
}

bool
jfr_constants_add(
    struct jfr_constants *constants, const struct jfr_metadata *metadata, struct str pools)
{
	struct jfr_cursor cursor = jfr_cursor_over(pools);

	for (size_t count = jfr_count(&cursor); count && !cursor.is_bad; count--) {
		const struct jfr_type *type = jfr_type_of(metadata, jfr_number(&cursor));

		if (!type)
			return false;
		add_pool(constants, type, &cursor);
	}
	return !cursor.is_bad && cursor.at == cursor.end;
}

/* The key 0 means null, unless a constant has it. */
struct str
jfr_constant(struct jfr_constants *constants, const struct jfr_type *type, uint64_t key)
{
	const uint64_t both[] = {type->id, key};
	const struct str *place = table_find(&constants->places, STR_OF(both));

	constants->missing += !place && key;
	return place ? *place : (struct str){0};
}

bool
jfr_add_text(struct buf *to, struct jfr_constants *constants, struct jfr_value value)
{
	for (int depth = 0; depth < JFR_MOST_DEPTH && value.field && !value.field->is_array;
	     depth++) {
		const struct jfr_type *type = value.field->type;
		struct jfr_cursor cursor = jfr_cursor_over(jfr_bytes_of(constants, &value));

		if (type->role == JFR_STRING) {
			struct jfr_string string = jfr_read_string(&cursor);

			if (string.encoding == JFR_POOLED) {
				cursor = jfr_cursor_over(jfr_constant(constants, type, string.key));
				string = jfr_read_string(&cursor);
			}
			jfr_add_string(to, &string);
			return string.encoding != JFR_NULL;
		}
		if (type->field_count != 1 || cursor.at == cursor.end)
			break;
		value = jfr_read_value(&cursor, type->fields);
	}
	return false;
}
