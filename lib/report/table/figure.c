#include "report/table/figure.h"

#include <math.h>

#include "base/decimal.h"
#include "ev/value.h"

#define SHARE_STEPS 1000000 /* in one percent */

struct measure
measure_of_weights(struct text unit)
{
	if (text_equal(unit, EV_UNIT_TIME))
		return (struct measure){UNIT_TIME};
	return text_equal(unit, EV_UNIT_BYTES) ? (struct measure){UNIT_BYTES}
					       : (struct measure){UNIT_NUMBER, unit};
}

void
add_unit_note(struct buf *to, struct text unit_name)
{
	if (!unit_name.len)
		return;
	buf_add(to, STR(" (figures in "));
	text_add(to, unit_name);
	buf_add_byte(to, ')');
}

int128
share_of(int128 part, double whole)
{
	if (whole <= 0)
		return NO_FIGURE;

	double steps = fmax(-1e24, fmin(100.0 * SHARE_STEPS * ((double)part / whole), 1e24));
	return (int128)round(steps) * (FIGURE_ONE / SHARE_STEPS);
}

/* Up to 16 digits with no leading zero, and any fraction. That is nearly every number. */
static bool
read_plain_figure(struct text value, int128 *number)
{
	size_t digits = scan(value.ptr, value.len, find_non_digit);
	struct text fraction = text_after(value, MIN(digits + 1, value.len));

	if (digits - 1 >= 16 || (digits > 1 && *value.ptr == '0') ||
	    (digits < value.len &&
		(value.ptr[digits] != '.' || !fraction.len ||
		    scan(fraction.ptr, fraction.len, find_non_digit) < fraction.len)))
		return false;
	*number = decimal_value(value.ptr, (unsigned)digits, (unsigned)digits, 0) * FIGURE_ONE;
	if (fraction.len)
		*number += billionths_of(text_str(fraction));
	return true;
}

bool
parse_figure(struct text value, int128 *number)
{
	return read_plain_figure(value, number) ||
	    (ev_type_is_number(ev_value_type(&value)) &&
		parse_scaled(text_str(value), FIGURE_PLACES, number));
}

static int128
divide_rounded(int128 size, int128 divisor)
{
	return (size + divisor / 2) / divisor;
}

/* Three digits of size / unit, or all those before the point. */
static char *
put_rounded(char *to, int128 size, int128 unit)
{
	int places = 0;

	for (; unit > 1 && size && divide_rounded(size, unit / 10) < 1000; unit /= 10)
		places++;
	return put_scaled(to, divide_rounded(size, unit), places);
}

/* Each unit is `step` times the one before it. */
struct scale {
	int128 first;
	int step;
	const char *names[7];
};

static char *
put_with_unit(char *to, int128 size, const struct scale *scale)
{
	const char *const *name = scale->names;
	int128 unit = scale->first;

	for (; name[1] && divide_rounded(size, unit) >= scale->step; name++)
		unit *= scale->step;
	return put_bytes(put_rounded(to, size, unit), *name, size ? strlen(*name) : 0);
}

char *
put_figure(char *to, int128 value, enum unit unit)
{
	static const struct scale times = {EV_NS, 1000, {"ns", "us", "ms", "s"}};
	static const struct scale sizes = {
	    FIGURE_ONE, 1024, {"B", "KiB", "MiB", "GiB", "TiB", "PiB"}};
	int128 size = value < 0 ? -value : value;

	if (unit == UNIT_PERCENT) {
		size = divide_rounded(size, FIGURE_ONE / 100);
		return PUT(put_scaled(to, value < 0 ? -size : size, 2), "%");
	}
	if (value < 0)
		*to++ = '-';
	if (unit == UNIT_TIME || unit == UNIT_BYTES)
		return put_with_unit(to, size, unit == UNIT_TIME ? &times : &sizes);
	return put_rounded(to, size, unit == UNIT_NUMBER ? FIGURE_ONE : 1);
}

char *
put_exact_figure(char *to, int128 value, enum unit unit)
{
	static const int places[] = {[UNIT_COUNT] = 0,
	    [UNIT_TIME] = 3,
	    [UNIT_NUMBER] = FIGURE_PLACES,
	    [UNIT_BYTES] = FIGURE_PLACES,
	    [UNIT_PERCENT] = FIGURE_PLACES};

	return put_scaled(to, value, places[unit]);
}
