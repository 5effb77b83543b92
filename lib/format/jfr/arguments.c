/* What is inside a record or an array gets a key with dots, such as "heapSpace.start". */
#include "format/jfr/arguments.h"

#include "ev/fields.h"

/* The values that an event may take from constants, which can refer to each other without end. */
#define MOST_REFERRED 4096

struct jfr_arguments
jfr_arguments_new(struct jfr_names *names, const struct jfr_clock *clock, struct diag *diag)
{
	return (struct jfr_arguments){
	    names, clock, buf_new(diag), buf_new(diag), ev_stack_new(diag)};
}

void
jfr_arguments_free(struct jfr_arguments *arguments)
{
	BUFS_FREE(&arguments->key, &arguments->text);
	ev_stack_free(&arguments->stack);
}

/* The double with the fewest decimal places that stands for a float, so that 0.1 stays 0.1. */
static double
widen(float number)
{
	double scale = 1;

	for (int places = 0; places <= 22; places++, scale *= 10) {
		double scaled = number * scale;

		if (!(scaled > -1e15 && scaled < 1e15))
			break;

		double rounded = (double)(int64_t)(scaled + (scaled < 0 ? -0.5 : 0.5)) / scale;
		if ((float)rounded == number)
			return rounded;
	}
	return number;
}

static double
real_of(const struct jfr_value *value)
{
	float number;

	memcpy(&number, &value->number, sizeof number);
	return value->field->type->role == JFR_FLOAT ? widen(number) : load_double(&value->number);
}

/* The least int or long means that there is no value, and the greatest span is for ever. */
static void
add_integer(struct jfr_arguments *arguments, const struct jfr_value *value)
{
	const struct jfr_field *field = value->field;
	enum jfr_role role = field->type->role;
	int spare = role == JFR_BYTE ? 56 : role == JFR_SHORT ? 48 : role == JFR_INT ? 32 : 0;
	int64_t number = (int64_t)(value->number << spare) >> spare;
	struct text key = text_in(&arguments->key);
	struct buf *to = arguments->to;

	if (number == INT64_MIN || (number == INT32_MIN && role == JFR_INT))
		return;
	if (field->measure == JFR_SPAN && number == INT64_MAX)
		ev_add_literal(to, key, TEXT("inf"));
	else if (field->measure == JFR_SPAN)
		ev_add_weight(to, key, jfr_span_in(arguments->clock, field, number));
	else if (field->measure == JFR_TIME_IN_TICKS)
		ev_add_weight(to, key, jfr_time(arguments->clock, value->number));
	else if (field->measure == JFR_ADDRESS)
		ev_add_address(to, key, value->number);
	else if (field->is_unsigned)
		ev_add_uint(to, key, value->number << spare >> spare);
	else
		ev_add_int(to, key, number);
}

static void
add_primitive(struct jfr_arguments *arguments, const struct jfr_value *value)
{
	enum jfr_role role = value->field->type->role;
	struct text key = text_in(&arguments->key);

	if (role == JFR_BOOLEAN) {
		ev_add_bool(arguments->to, key, value->number);
	} else if (role == JFR_FLOAT || role == JFR_DOUBLE) {
		ev_add_double(arguments->to, key, real_of(value));
	} else if (role == JFR_CHAR) {
		jfr_add_string(&arguments->text, &(struct jfr_string){JFR_UTF16, 0, value->bytes});
		ev_add_text(arguments->to, key, text_in(&arguments->text));
	} else {
		add_integer(arguments, value);
	}
}

static void
add_stack(struct jfr_arguments *arguments, const struct jfr_value *value)
{
	(void)jfr_spell_stack(arguments->names, value, false, &arguments->stack);
	if (arguments->stack.depth)
		ev_add_text(arguments->to, text_in(&arguments->key),
		    ev_frame_text(ev_stack_frames(&arguments->stack).names, &arguments->text));
}

static bool
may_go_on(struct jfr_arguments *arguments, int depth)
{
	if (depth < JFR_MOST_DEPTH && arguments->steps_left &&
	    arguments->to->len + arguments->key.len <= LIMIT_LINE) {
		arguments->steps_left--;
		return true;
	}
	diag_warn(arguments->key.diag, "jfr.deep_values",
	    "an event's values are over %d deep, or refer to over %d more; left out the rest",
	    JFR_MOST_DEPTH, MOST_REFERRED);
	return false;
}

static void add_field(struct jfr_arguments *arguments, const struct jfr_value *value, int depth);

/* A record of one field only wraps that, so it adds nothing to the key. */
static void
add_record(struct jfr_arguments *arguments, const struct jfr_value *record, int depth)
{
	const struct jfr_type *type = record->field->type;
	struct jfr_cursor cursor =
	    jfr_cursor_over(jfr_bytes_of(arguments->names->constants, record));
	size_t key_len = arguments->key.len;

	for (size_t i = 0;
	     i < type->field_count && cursor.at != cursor.end && may_go_on(arguments, depth); i++) {
		struct jfr_value value = jfr_read_value(&cursor, &type->fields[i]);

		if (type->field_count > 1) {
			buf_add_byte(&arguments->key, '.');
			text_add(&arguments->key, value.field->name);
		}
		add_field(arguments, &value, depth + 1);
		arguments->key.len = key_len;
	}
}

static void
add_one(struct jfr_arguments *arguments, const struct jfr_value *value, int depth)
{
	enum jfr_role role = value->field->type->role;

	arguments->text.len = 0;
	if (role == JFR_STACK)
		add_stack(arguments, value);
	else if (role < JFR_BOOLEAN || role > JFR_METHOD)
		add_record(arguments, value, depth);
	else if (role < JFR_STRING && !value->field->is_key)
		add_primitive(arguments, value);
	else if (jfr_add_name(&arguments->text, arguments->names, value))
		ev_add_text(arguments->to, text_in(&arguments->key), text_in(&arguments->text));
}

static void
add_field(struct jfr_arguments *arguments, const struct jfr_value *value, int depth)
{
	struct jfr_cursor items = jfr_cursor_over(value->bytes);
	struct jfr_field field = *value->field;
	size_t key_len = arguments->key.len;

	if (!field.is_array) {
		add_one(arguments, value, depth);
		return;
	}
	field.is_array = false;
	for (uint64_t i = 0; i < value->number && may_go_on(arguments, depth); i++) {
		struct jfr_value item = jfr_read_value(&items, &field);

		buf_add_byte(&arguments->key, '.');
		text_add_uint(&arguments->key, i);
		add_one(arguments, &item, depth + 1);
		arguments->key.len = key_len;
	}
}

void
jfr_add_arguments(struct buf *to, struct jfr_arguments *arguments, const struct jfr_type *type,
    struct str event, bool is_sample)
{
	struct jfr_cursor cursor = jfr_cursor_over(event);

	arguments->to = to;
	arguments->steps_left = event.len + MOST_REFERRED;
	for (size_t i = 0; i < type->field_count && may_go_on(arguments, 0); i++) {
		struct jfr_value value = jfr_read_value(&cursor, &type->fields[i]);
		unsigned slot = value.field->slot;

		if (slot < JFR_AT_STACK || (is_sample && slot <= JFR_MAIN))
			continue;
		if (text_keep(
			&arguments->key, slot == JFR_AT_STACK ? TEXT("stack") : value.field->name)
			.len)
			add_field(arguments, &value, 0);
	}
}
