#include "report/table/figure.h"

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

static char *
put_rounded_time(char *to, ev_time size)
{
	static const char *const names[] = {"ns", "us", "ms", "s"};
	ev_time unit = EV_NS;
	size_t i = 0;

	for (; i + 1 < COUNT_OF(names) && divide_rounded(size, unit) >= 1000; i++)
		unit *= 1000;
	return put_bytes(put_rounded(to, size, unit), names[i], size ? strlen(names[i]) : 0);
}

static char *
put_rounded_percent(char *to, int128 value)
{
	int128 hundredths = divide_rounded(value < 0 ? -value : value, FIGURE_ONE / 100);

	return PUT(put_scaled(to, value < 0 ? -hundredths : hundredths, 2), "%");
}

char *
put_figure(char *to, int128 value, enum unit unit)
{
	int128 size = value < 0 ? -value : value;

	if (unit == UNIT_PERCENT)
		return put_rounded_percent(to, value);
	if (value < 0)
		*to++ = '-';
	if (unit == UNIT_TIME)
		return put_rounded_time(to, size);
	return put_rounded(to, size, unit == UNIT_NUMBER ? FIGURE_ONE : 1);
}

char *
put_exact_figure(char *to, int128 value, enum unit unit)
{
	static const int places[] = {[UNIT_COUNT] = 0,
	    [UNIT_TIME] = 3,
	    [UNIT_NUMBER] = FIGURE_PLACES,
	    [UNIT_PERCENT] = FIGURE_PLACES};

	return put_scaled(to, value, places[unit]);
}
