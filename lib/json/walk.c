#include "json/walk.h"

#include "base/limits.h"
#include "base/scan.h"

/* Recovery looks through each byte only about this many times, whatever the damage. */
#define MOST_SEARCHES 8

struct json_walk
json_walk_new(struct input *in)
{
	return (struct json_walk){.in = in, .json = json_new(in->diag), .key = buf_new(in->diag)};
}

void
json_walk_free(struct json_walk *walk)
{
	json_free(&walk->json);
	buf_free(&walk->key);
}

static void
count_cut(struct diag *diag)
{
	diag_damage(diag, "json.cuts", "the input is cut; kept what came before");
}

static void
report_cut(struct json_walk *walk)
{
	if (!walk->lost)
		count_cut(walk->in->diag);
	walk->lost = true;
}

void
json_walk_lose(struct json_walk *walk, const char *expected)
{
	int next = json_peek(walk->in);

	input_mark(walk->in);
	if (next < 0)
		report_cut(walk);
	if (!walk->lost)
		diag_damage(walk->in->diag, "json.bad_syntax", "expected %s, but found byte 0x%02x",
		    expected, (unsigned)next);
	walk->lost = true;
}

bool
json_walk_element(struct json_walk *walk)
{
	if (walk->lost)
		return false;

	int next = json_walk_peek(walk);
	if (next < 0 || next == '}')
		json_walk_lose(walk, "a value or ]");
	walk->in->at += next == ']';
	return next != ']' && !walk->lost;
}

bool
json_walk_key(struct json_walk *walk)
{
	if (walk->lost)
		return false;

	int next = json_walk_peek(walk);
	if (next == '}') {
		walk->in->at++;
		return false;
	}
	if (json_key(walk->in, &walk->key))
		return true;
	if (json_peek(walk->in) == '"')
		json_walk_skip(walk); /* to tell a cut key from a missing colon */
	json_walk_lose(walk, "a key and a colon");
	return false;
}

void
json_walk_skip(struct json_walk *walk)
{
	if (!json_skip(walk->in))
		report_cut(walk);
}

bool
json_walk_text(struct json_walk *walk, struct str *text)
{
	struct input *in = walk->in;
	size_t digits = scan(in->at, SCAN_WIDTH, find_non_digit);

	/* Nearly all are a few digits in a long array. Zeros follow the window. */
	if (digits && (in->at[digits] == ',' || in->at[digits] == ']')) {
		*text = (struct str){in->at, digits};
		in->at += digits;
		return true;
	}
	if (!json_frame(in, text)) {
		report_cut(walk);
		return false;
	}
	if (str_starts(*text, STR("\"")))
		*text = (struct str){text->ptr + 1, text->len - 2};
	return true;
}

/* The text of the next value, which is not consumed. If it has no end, all that was looked at. */
static bool
look_at_value(struct input *in, struct str *text)
{
	bool whole = json_frame_within(in, LIMIT_RECORD, text);

	if (whole)
		in->at = text->ptr;
	else
		*text = (struct str){in->at, MIN(input_left(in), LIMIT_RECORD)};
	return whole;
}

json_token *
json_walk_record(struct json_walk *walk)
{
	struct input *in = walk->in;
	struct str text;

	if (json_peek(in) != '{')
		return NULL;

	json_token *root = json_scan_plain(&walk->json, input_window(in));
	if (!root && look_at_value(in, &text))
		root = json_parse(&walk->json, text);
	if (root)
		in->at += walk->json.text.len;
	return root;
}

/* Leaves a damaged object by one byte, as records may lie inside, until that has cost too much. */
static void
step_past(struct json_walk *walk, struct str text)
{
	walk->searched += text.len;

	if (walk->searched / MOST_SEARCHES < input_offset(walk->in) + text.len + MIB) {
		walk->in->at += MIN(text.len, 1);
		return;
	}
	diag_damage(walk->in->diag, "json.unsearched",
	    "too many objects have no end; skipped the %zu bytes of one", text.len);
	walk->in->at += text.len;
}

void
json_walk_recover(struct json_walk *walk, struct str key)
{
	struct input *in = walk->in;
	struct str text;

	while (walk->lost && !in->diag->stopped && input_need(in, 1)) {
		const char *brace = memchr(in->at, '{', input_left(in));

		in->at = brace ? brace : in->end;
		if (!brace)
			continue;
		walk->lost = !look_at_value(in, &text) ||
		    !json_member(&walk->json, json_parse(&walk->json, text), key);
		if (walk->lost)
			step_past(walk, text);
	}
}

/* A value that stops short ends in a quote or a wrong bracket. A stray one may swallow records. */
static bool
has_sure_end(struct str text)
{
	if (str_starts(text, STR("{")))
		return str_ends(text, STR("}"));
	return text.len && !memchr(text.ptr, '{', text.len) &&
	    (*text.ptr != '[' || str_ends(text, STR("]")));
}

static void
pass_endless(struct json_walk *walk, struct str text, const char *what, struct str key)
{
	bool too_long = text.len == LIMIT_RECORD;

	walk->lost = true;
	step_past(walk, text);
	json_walk_recover(walk, key);
	if (too_long)
		diag_damage(walk->in->diag, "json.huge_records",
		    "%s is over the limit of %zu MiB, or has no end; skipped it", what,
		    LIMIT_RECORD / MIB);
	else if (walk->lost)
		count_cut(walk->in->diag);
	else
		diag_damage(walk->in->diag, "json.bad_records", "%s has no end; skipped it", what);
}

json_token *
json_walk_salvage(struct json_walk *walk, const char *what, struct str key)
{
	struct input *in = walk->in;
	bool object = json_peek(in) == '{';
	struct str text;

	if (!look_at_value(in, &text)) {
		pass_endless(walk, text, what, key);
		return NULL;
	}

	json_token *root = object ? json_parse_leniently(&walk->json, text) : NULL;
	if (!root && object && walk->json.has_unclear_number)
		diag_damage(in->diag, "json.bad_records",
		    "%s has a number with a decimal comma or a separator of thousands, and which "
		    "is not clear; skipped it. Run the profiler with LC_ALL=C",
		    what);
	else if (!root)
		diag_damage(in->diag, "json.bad_records", "%s %s; skipped it", what,
		    object ? "does not parse, or is nested too deep" : "is not an object");
	if (has_sure_end(text)) {
		in->at += text.len;
		return root;
	}
	walk->lost = true;
	step_past(walk, text);
	json_walk_recover(walk, key);
	if (walk->lost)
		diag_damage(in->diag, "json.lost_tails",
		    "found no way on from the damage; skipped the rest of the input");
	return NULL;
}
