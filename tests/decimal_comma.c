/* A program that has set a locale with a decimal comma gets the same numbers from the library. */
#include <locale.h>

#include "base/number.h"
#include "ev/reader.h"
#include "ev/writer.h"
#include "format/chrome/chrome.h"
#include "support/check.h"

static struct diag diag = {.program = "decimal_comma", .host = &process_host};

static void
check_text(struct str got, const char *expected)
{
	if (!str_equal(got, str_from(expected)))
		fprintf(stderr, "got %.*s\nfor %s\n", (int)got.len, got.ptr, expected);
	CHECK(str_equal(got, str_from(expected)));
}

static void
check_put(char *(*put)(char *, double), double value, const char *expected)
{
	char text[NUMBER_SIZE];

	check_text((struct str){text, (size_t)(put(text, value) - text)}, expected);
}

/* Very large and very small values take other paths than the usual ones. */
static void
check_printing(void)
{
	char text[NUMBER_SIZE];

	check_put(put_double, 2.5, "2.5");
	check_put(put_double, 1.5e300, "1.5e+300");
	check_put(put_double, -2.25e-20, "-2.25e-20");
	check_put(put_double_g, 2.5, "2.5");
	check_put(put_double_g, -2.5, "-2.5");
	check_put(put_double_g, 0.025, "0.025");
	check_put(put_double_g, 1234567, "1.23457e+06");
	check_text((struct str){text, (size_t)(put_scaled(text, 1234500, 3) - text)}, "1234.5");
}

static void
check_parsing(void)
{
	double real;
	int128 scaled;
	uint64_t size;

	CHECK(parse_double(STR("2.5"), &real) && real == 2.5);
	CHECK(parse_double(STR("-1.5e300"), &real) && real == -1.5e300);
	CHECK(parse_double(STR("0.12345678901234567890123"), &real) && real == 0.12345678901234568);
	CHECK(!parse_double(STR("2,5"), &real));
	CHECK(parse_scaled(STR("2.5"), 3, &scaled) && scaled == 2500);
	CHECK(!parse_scaled(STR("2,5"), 3, &scaled));
	CHECK(parse_size(STR("1.5K"), &size) && size == 1536);
}

/* Replaces the text with its conversion. */
static void
convert(struct buf *text, ev_decoder *decode, ev_encoder *encode)
{
	struct kept_bytes kept;
	struct output out = output_kept_in(&kept, &diag);
	struct ev_sink *sink = encode(&out, NULL);

	CHECK(sink);
	decode_bytes(decode, buf_str(text), sink, &diag);
	sink->end(sink);
	output_close(&out);
	buf_free(text);
	*text = kept.bytes;
}

/* JSON takes a number with an exponent only after parsing it. */
static void
check_conversion(void)
{
	static const char stream[] =
	    "#ev\t1\t-\t-\t-\t-\tsource=decimal_comma\n"
	    "X\t1000.5\t2500.25\t1\t2\tslice\tratio=0.5\tlarge=1.5e+300\ttext='2,5\n"
	    "C\t2000.125\t-\t1\t-\theap\tused=2.5\tsmall=2.25e-20\n"
	    "#end\t1\t-\t-\t-\t-\tstatus=ok\n";
	struct buf text = buf_new(&diag);

	buf_add(&text, str_from(stream));
	convert(&text, ev_decode, chrome_encoder_open);
	convert(&text, chrome_decode, ev_writer_open);
	check_text(buf_str(&text), stream);
	buf_free(&text);
}

static void
check_all(void)
{
	check_conversion();
	check_printing();
	check_parsing();
}

int
main(void)
{
	check_all();
	CHECK(setlocale(LC_ALL, ""));
	CHECK(strcmp(localeconv()->decimal_point, ",") == 0);
	check_all();
	return 0;
}
