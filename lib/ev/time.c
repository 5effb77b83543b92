#include "ev/time.h"

int64_t
ev_round_far_ns(ev_time time)
{
	uint64_t above_min = ev_span_of(MIN(time + 500, EV_TIME_MAX) - EV_TIME_MIN).ns;

	return (int64_t)(above_min + (uint64_t)INT64_MIN);
}

char *
put_duration(char *to, ev_time time)
{
	ev_time size = time < 0 ? -time : time;

	if (size < EV_US)
		return PUT(put_nanoseconds(to, time), "ns");
	if (size < EV_MS)
		return PUT(put_microseconds(to, time), "us");
	return size < EV_SECOND ? PUT(put_scaled(to, time, 9), "ms")
				: PUT(put_scaled(to, time, 12), "s");
}

bool
ev_parse_duration(struct str s, ev_time *duration)
{
	static const struct {
		const char *suffix;
		int places;
		int factor;
	} units[] = {{"ps", 0, 1}, {"ns", 3, 1}, {"us", 6, 1}, {"\xc2\xb5s", 6, 1}, {"ms", 9, 1},
	    {"s", 12, 1}, {"m", 12, 60}, {"h", 12, 3600}};

	for (size_t i = 0; i < COUNT_OF(units); i++) {
		struct str suffix = str_from(units[i].suffix);

		if (!str_ends(s, suffix))
			continue;
		s.len -= suffix.len;
		if (!parse_scaled(s, units[i].places, duration))
			return false;
		*duration *= units[i].factor;
		return *duration <= EV_TIME_MAX - EV_TIME_MIN &&
		    *duration >= EV_TIME_MIN - EV_TIME_MAX;
	}
	*duration = 0;
	return str_equal(s, STR("0"));
}
