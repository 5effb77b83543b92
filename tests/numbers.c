/* Numbers written and read by hand agree with the C library. */
#include <inttypes.h>
#include <math.h>

#include "ev/time.h"
#include "support/check.h"

#define ROUNDS 100000

static char ours[2 * NUMBER_SIZE];
static char theirs[400];

static bool
agrees(char *end)
{
	*end = '\0';
	if (strcmp(ours, theirs) != 0)
		fprintf(stderr, "wrote %s, not %s\n", ours, theirs);
	return strcmp(ours, theirs) == 0;
}

static void
check_integer(uint64_t value)
{
	uint64_t read;

	snprintf(theirs, sizeof theirs, "%" PRIu64, value);
	CHECK(
	    agrees(put_uint(ours, value)) && parse_uint(str_from(theirs), &read) && read == value);
	snprintf(theirs, sizeof theirs, "%" PRId64, (int64_t)value);
	CHECK(agrees(put_int(ours, (int64_t)value)));
	snprintf(theirs, sizeof theirs, "0x%" PRIx64, value);
	CHECK(agrees(put_hex(ours, value)));
}

static size_t
significant_digits(const char *text)
{
	size_t first = strcspn(text, "123456789");
	size_t end = strcspn(text, "e");

	while (end > first && strchr("0.", text[end - 1]))
		end--;
	return end - first - (memchr(text + first, '.', end - first) != NULL);
}

static void
check_double(double value)
{
	snprintf(theirs, sizeof theirs, "%g", value);
	CHECK(agrees(put_double_g(ours, value)));
	*put_double(ours, value) = '\0';
	CHECK(strtod(ours, NULL) == value && strpbrk(ours, ".e"));
	if (fabs(value) < 1e15 && value != 0 && significant_digits(ours) > 1) {
		snprintf(theirs, sizeof theirs, "%.*e", (int)significant_digits(ours) - 2, value);
		CHECK(strtod(theirs, NULL) != value);
	}
}

static void
check_time(uint64_t ns, unsigned ps, bool negative)
{
	ev_time time = (ns * EV_NS + ps) * (negative ? -1 : 1);
	ev_time read;

	snprintf(theirs, sizeof theirs, "%s%" PRIu64 ".%03u%03u", time < 0 ? "-" : "", ns / 1000,
	    (unsigned)(ns % 1000), ps);
	CHECK(parse_scaled(str_from(theirs), 6, &read) && read == time);
	for (bool more = true; more;) {
		char *last = theirs + strlen(theirs) - 1;

		more = *last == '0';
		if (more || *last == '.')
			*last = '\0';
	}
	CHECK(agrees(put_microseconds(ours, time)));
	CHECK(
	    ev_parse_duration(str_between(ours, put_duration(ours, time)), &read) && read == time);
}

static bool
scales_to(const char *text, int64_t expected)
{
	int128 value;

	return parse_scaled(str_from(text), 3, &value) && value == expected;
}

static void
check_edges(void)
{
	static const char *const not_numbers[] = {"", "-", ".", "1e", "1x", "1 ", "1e30", "--1"};
	uint64_t number;
	int128 scaled;

	CHECK(
	    scales_to("1.0005", 1001) && scales_to("-1.0005", -1001) && scales_to("1.00049", 1000));
	CHECK(
	    scales_to("1.5e3", 1500000) && scales_to("15E-4", 2) && scales_to("0e999999999999", 0));
	CHECK(scales_to("1e-999999999999", 0) && scales_to(".5", 500) && scales_to("+007", 7000));
	for (size_t i = 0; i < COUNT_OF(not_numbers); i++)
		CHECK(!parse_scaled(str_from(not_numbers[i]), 3, &scaled));
	CHECK(!parse_uint(STR("18446744073709551616"), &number));
	CHECK(parse_size(STR("1.5GiB"), &number) && number == 3ULL << 29);
	CHECK(parse_size(STR("64m"), &number) && number == 64 << 20 &&
	    !parse_size(STR("M"), &number));
	CHECK(ev_round_ns(1499) == 1 && ev_round_ns(1500) == 2 && ev_round_ns(-1501) == -2);
	CHECK(ev_round_ns(EV_TIME_MIN) == INT64_MIN && ev_round_ns(EV_TIME_MAX) == INT64_MAX);
}

int
main(void)
{
	uint64_t seed = 1;

	check_edges();
	for (uint64_t power = 1; power < UINT64_MAX / 10; power *= 10) {
		check_integer(power - 1);
		check_integer(power);
		check_double(1 / (double)power);
	}
	for (int exponent = -70; exponent < 70; exponent++)
		check_double(ldexp(1, exponent));
	for (int round = 0; round < ROUNDS; round++) {
		uint64_t word = random_magnitude(&seed);

		check_integer(word);
		check_integer((uint64_t)round);
		check_double(ldexp((double)word, 8 - (int)random_below(&seed, 90)));
		check_double((double)(word % 100000000) / 1000);
		check_time(word, round % 3 ? 0 : (unsigned)random_below(&seed, 1000), round % 2);
	}
	return 0;
}
