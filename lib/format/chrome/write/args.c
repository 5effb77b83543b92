#include "format/chrome/write/args.h"

#include <math.h>

#include "ev/value.h"

#define LARGEST_EXACT_INTEGER (1ULL << 53)

/* Perfetto garbles a number with more digits than this on one side of the point. */
#define MOST_DIGITS 18

struct args_writer
args_writer_new(struct buf *to)
{
	return (struct args_writer){to, buf_new(to->diag), buf_new(to->diag)};
}

void
args_writer_free(struct args_writer *writer)
{
	buf_free(&writer->bytes);
	buf_free(&writer->inner);
}

static void
add_bytes(struct buf *to, struct str bytes)
{
	if (json_add_string(to, bytes))
		diag_warn(
		    to->diag, "json.not_utf8", "a text is not UTF-8; wrote U+FFFD in its place");
}

void
chrome_add_escaped(
    struct args_writer *writer, struct str before, struct text text, struct str after)
{
	buf_add(writer->to, before);
	add_bytes(writer->to, text_bytes(text, &writer->bytes));
	buf_add(writer->to, after);
}

/* A small double can have too many places only because of its zeros: 0.001234... is 1234...e-21. */
static bool
add_without_zeros(struct buf *to, struct str sign, struct str places)
{
	struct str digits = places;

	while (digits.len > 1 && *digits.ptr == '0')
		digits = str_after(digits, 1);
	if (str_digits(digits).len != digits.len || digits.len > MOST_DIGITS)
		return false;
	buf_add(to, sign);
	buf_add(to, digits);
	buf_add(to, STR("e-"));
	text_add_uint(to, places.len);
	return true;
}

/* A number that a viewer would change is written as a string. */
static void
add_number(struct buf *to, struct str number)
{
	struct str sign = {number.ptr, *number.ptr == '-'};
	struct str rest = str_after(number, sign.len);
	struct str whole = str_digits(rest);
	uint64_t integer;
	double real;
	bool exact;

	rest = str_after(rest, whole.len);
	if (!rest.len) {
		exact = parse_uint(whole, &integer) && integer <= LARGEST_EXACT_INTEGER;
	} else {
		rest = str_after(rest, *rest.ptr == '.');

		size_t places = str_digits(rest).len;
		if (places > MOST_DIGITS && *whole.ptr == '0' && add_without_zeros(to, sign, rest))
			return;
		exact = whole.len <= MOST_DIGITS && places <= MOST_DIGITS &&
		    (places == rest.len || (parse_double(number, &real) && isfinite(real)));
	}
	if (exact)
		buf_add(to, number);
	else
		add_bytes(to, number);
}

static void
add_inner_scalar(void *context, struct buf *to, struct str text, jsmntype_t type)
{
	struct args_writer *writer = context;

	if (type == JSMN_STRING)
		add_bytes(to, json_unescape(text, &writer->inner));
	else if (json_number_length(text))
		add_number(to, text);
	else
		buf_add(to, text);
}

static void
add_value(struct args_writer *writer, struct text value)
{
	enum ev_type type = ev_value_type(&value);
	struct str bytes;
	bool is_number = type == EV_INTEGER || type == EV_REAL;

	if (type == EV_BOOL || type == EV_NULL || (is_number && chrome_is_short_number(value)))
		text_add(writer->to, value);
	else if (is_number)
		add_number(writer->to, text_str(value));
	else if (type == EV_CONTAINER && json_is_valid(bytes = text_bytes(value, &writer->bytes)))
		json_add_container(writer->to, bytes, add_inner_scalar, writer);
	else
		chrome_add_string(writer, STR(""), value, STR(""));
}

void
chrome_add_args(struct args_writer *writer, const struct buf *list)
{
	const struct ev_field *fields = BUF_ITEMS(list, struct ev_field);
	size_t count = BUF_COUNT(list, struct ev_field);

	if (count)
		buf_add(writer->to, STR(",\"args\":{"));
	for (size_t i = 0; i < count; i++) {
		chrome_add_string(writer, STR(""), fields[i].key, STR(":"));
		if (ev_is_attr(&fields[i]))
			chrome_add_string(writer, STR(""), fields[i].value, STR(""));
		else
			add_value(writer, fields[i].value);
		buf_add_byte(writer->to, i + 1 < count ? ',' : '}');
	}
}
