/* Reading what producers write for JSON, but is not. */
#include "json/json.h"

#define GROUP_DIGITS 3

struct mender {
	struct json *json;
	size_t depth;
	bool in_object[JSON_MOST_DEPTH];
	size_t bad_escapes, decimal_commas, doubtful_commas;
	bool has_groups;
};

/* Copies a string from its opening quote, and returns its length. */
static size_t
mend_string(struct mender *mender, struct str text)
{
	struct buf *to = &mender->json->mended;
	size_t len = 1;

	buf_add_byte(to, '"');
	for (bool ended = false; !ended && len < text.len; len++) {
		char byte = text.ptr[len];

		ended = byte == '"';
		if (byte == '\0') {
			buf_add(to, STR("\\u0000"));
		} else if (byte != '\\') {
			buf_add_byte(to, byte);
		} else if (json_is_known_escape(str_after(text, len + 1))) {
			buf_add(to, (struct str){text.ptr + len++, 2});
		} else {
			buf_add(to, STR("\\\\"));
			mender->bad_escapes++;
		}
	}
	return len;
}

static bool
starts_comma_and_digit(struct str text)
{
	return text.len > 1 && *text.ptr == ',' && is_digit(text.ptr[1]);
}

/* In an object a key must follow a comma, so a digit there belongs to the number before. */
static size_t
mend_member_number(struct mender *mender, struct str text)
{
	struct buf *to = &mender->json->mended;
	size_t len = json_number_length(text);
	struct str whole = str_digits(str_after(text, *text.ptr == '-'));

	buf_add(to, (struct str){text.ptr, len});
	if (!starts_comma_and_digit(str_after(text, len)))
		return len;

	struct str fraction = str_digits(str_after(text, len + 1));
	size_t end = len + 1 + fraction.len;
	if (whole.ptr + whole.len != text.ptr + len ||
	    starts_comma_and_digit(str_after(text, end)) ||
	    str_starts(str_after(text, end), STR(".")))
		mender->has_groups = true;
	else if (fraction.len == GROUP_DIGITS && whole.len <= GROUP_DIGITS && *whole.ptr != '0')
		mender->doubtful_commas++;
	else
		mender->decimal_commas++;
	buf_add_byte(to, '.');
	buf_add(to, fraction);
	return end;
}

/* Copies what starts the text, and returns its length. */
static size_t
mend_next(struct mender *mender, struct str text)
{
	static const char *const words[][2] = {
	    {"NaN", "nan"}, {"-Infinity", "-inf"}, {"Infinity", JSON_INFINITY}};
	char byte = *text.ptr;

	if (byte == '"')
		return mend_string(mender, text);
	if (mender->depth && mender->in_object[mender->depth - 1] && json_number_length(text))
		return mend_member_number(mender, text);
	for (size_t i = 0; i < COUNT_OF(words); i++) {
		if (byte == *words[i][0] && str_starts(text, str_from(words[i][0]))) {
			buf_add(&mender->json->mended, str_from(words[i][1]));
			return strlen(words[i][0]);
		}
	}
	if (json_opens(byte) && mender->depth < JSON_MOST_DEPTH)
		mender->in_object[mender->depth++] = byte == '{';
	else if (json_closes(byte) && mender->depth)
		mender->depth--;
	buf_add_byte(&mender->json->mended, byte);
	return 1;
}

json_token *
json_parse_leniently(struct json *json, struct str text)
{
	struct diag *diag = json->tokens.diag;
	json_token *root = json_parse(json, text);

	json->has_unclear_number = false;
	if (root)
		return root;

	struct mender mender = {json};
	json->mended.len = 0;
	while (text.len)
		text = str_after(text, mend_next(&mender, text));
	json->has_unclear_number = mender.has_groups ||
	    (mender.doubtful_commas && !mender.decimal_commas && !json->has_decimal_commas);
	if (json->has_unclear_number || !(root = json_parse(json, buf_str(&json->mended))))
		return NULL;
	json->has_decimal_commas |= mender.decimal_commas > 0;
	diag_tally(diag, DIAG_NOTE, "json.bad_escapes", mender.bad_escapes,
	    "a string has an unknown escape; kept its backslash");
	diag_tally(diag, DIAG_NOTE, "json.decimal_commas",
	    mender.decimal_commas + mender.doubtful_commas,
	    "a number has a decimal comma, from the profiler's locale; read it as a point");
	return root;
}
