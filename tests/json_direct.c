/* The direct paths for JSON give what the general ones give. */
#include "ev/microseconds.h"
#include "support/check.h"
#include "json/walk.h"

#define ROUNDS 40000

static void
add_one_of(struct buf *to, uint64_t *seed, const char *const *choices, size_t count)
{
	buf_add(to, str_from(choices[random_below(seed, count)]));
}

static void
add_blanks(struct buf *to, uint64_t *seed)
{
	static const char *const blanks[] = {"", "", "", "", " ", "\r\n\t  "};

	add_one_of(to, seed, blanks, COUNT_OF(blanks));
}

static void
add_string(struct buf *to, uint64_t *seed)
{
	static const char letters[] = "ab {}[]:,0~";
	static const char *const unplain[] = {"\\\"", "\\\\", "\\u00e9", "\xc3\xa9", "\t", "\xff"};

	buf_add_byte(to, '"');
	for (uint64_t len = random_below(seed, 40); len; len--) {
		buf_add_byte(to, letters[random_below(seed, sizeof letters - 1)]);
		if (!random_below(seed, 64))
			add_one_of(to, seed, unplain, COUNT_OF(unplain));
	}
	buf_add_byte(to, '"');
}

static void add_container(struct buf *to, uint64_t *seed, bool object, int depth);

static void
add_value(struct buf *to, uint64_t *seed, int depth)
{
	static const char *const primitives[] = {
	    "0", "-1", "1.5e+300", "373347.89799999999", "true", "false", "null"};
	uint64_t type = random_below(seed, depth < 3 ? 4 : 2);

	add_blanks(to, seed);
	if (type == 0)
		add_string(to, seed);
	else if (type == 1)
		add_one_of(to, seed, primitives, COUNT_OF(primitives));
	else
		add_container(to, seed, type == 2, depth + 1);
	add_blanks(to, seed);
}

static void
add_container(struct buf *to, uint64_t *seed, bool object, int depth)
{
	buf_add_byte(to, object ? '{' : '[');
	add_blanks(to, seed);
	for (uint64_t left = random_below(seed, 4); left; left--) {
		if (object) {
			add_string(to, seed);
			add_blanks(to, seed);
			buf_add_byte(to, ':');
		}
		add_value(to, seed, depth);
		buf_add(to, left > 1 ? STR(",") : STR(""));
		add_blanks(to, seed);
	}
	buf_add_byte(to, object ? '}' : ']');
}

/* Whether the scanner takes the text. If so, framing and jsmn must agree with it. */
static bool
scans(struct buf *text, struct json *direct, struct json *general)
{
	struct input in = input_over(text, 0);
	struct str framed;

	if (!json_scan_plain(direct, input_window(&in)))
		return false;
	CHECK(json_frame(&in, &framed) && json_parse(general, framed));
	CHECK(str_equal(direct->text, framed));
	CHECK(str_equal(buf_str(&direct->tokens), buf_str(&general->tokens)));
	for (size_t i = 0; i < BUF_COUNT(&direct->tokens, jsmntok_t); i++) {
		json_token *token = &BUF_ITEMS(&direct->tokens, json_token)[i];
		struct str span = json_span(direct, token);

		CHECK(token->type != JSMN_STRING || !json_is_plain(direct, token) ||
		    scan(span.ptr, span.len, find_unplain) == span.len);
	}
	return true;
}

static void
check_scanner(struct diag *diag)
{
	static const char faults[] = "\"\\{}[]:, \n\0\x7f\xe9x1";
	struct buf text = buf_new(diag);
	struct json direct = json_new(diag);
	struct json general = json_new(diag);
	uint64_t seed = 1;

	for (int round = 0; round < ROUNDS; round++) {
		text.len = 0;
		add_container(&text, &seed, true, 0);
		CHECK(scans(&text, &direct, &general));
		text.len = random_below(&seed, text.len);
		CHECK(!scans(&text, &direct, &general));

		text.len = 0;
		add_container(&text, &seed, true, 0);
		text.data[random_below(&seed, text.len)] =
		    faults[random_below(&seed, sizeof faults)];
		scans(&text, &direct, &general);
	}
	json_free(&direct);
	json_free(&general);
	buf_free(&text);
}

static void
check_microseconds(void)
{
	static const char others[] = "..-e+ x";
	uint64_t seed = 2;

	for (int round = 0; round < 5 * ROUNDS; round++) {
		char text[64];
		struct str number = {text, random_below(&seed, 30)};
		ev_time direct;
		ev_time general;

		for (size_t i = 0; i < sizeof text; i++)
			text[i] = "0123456789994500"[random_below(&seed, 16)];
		text[random_below(&seed, 24)] = '.';
		text[random_below(&seed, sizeof text)] = others[random_below(&seed, sizeof others)];
		text[number.len] = ",]}\" "[random_below(&seed, 5)];

		bool parsed = parse_microseconds(number, &direct);
		CHECK(parsed == parse_scaled(number, PLACES_OF_MICROSECONDS, &general));
		CHECK(!parsed || direct == general);
	}
}

int
main(void)
{
	static struct diag diag = {.program = "json_direct", .host = &process_host};

	check_scanner(&diag);
	check_microseconds();
	return 0;
}
