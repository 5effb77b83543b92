/* JSON as RFC 8259 spells it, checked on the text alone. */
#include "base/limits.h"
#include "json/json.h"

static size_t
digits_from(struct str s, size_t at)
{
	return str_digits(str_after(s, at)).len;
}

size_t
json_number_length(struct str s)
{
	size_t len = str_starts(s, STR("-"));
	size_t digits = digits_from(s, len);

	if (!digits)
		return 0;
	len += s.ptr[len] == '0' ? 1 : digits;
	if (len < s.len && s.ptr[len] == '.' && (digits = digits_from(s, len + 1)) > 0)
		len += 1 + digits;
	if (len + 1 < s.len && (s.ptr[len] | 0x20) == 'e') {
		size_t sign = s.ptr[len + 1] == '+' || s.ptr[len + 1] == '-';

		if ((digits = digits_from(s, len + 1 + sign)) > 0)
			len += 1 + sign + digits;
	}
	return len;
}

bool
json_is_known_escape(struct str after_backslash)
{
	if (!str_starts(after_backslash, STR("u")))
		return after_backslash.len && *after_backslash.ptr &&
		    strchr("\"\\/bfnrt", *after_backslash.ptr);
	for (size_t i = 1; i <= 4; i++) {
		if (i == after_backslash.len || hex_value(after_backslash.ptr[i]) < 0)
			return false;
	}
	return true;
}

ALWAYS_INLINE void
skip_blanks(struct str *rest)
{
	while (rest->len && json_is_blank(*rest->ptr))
		*rest = str_after(*rest, 1);
}

ALWAYS_INLINE bool
take_word(struct str *rest, struct str word)
{
	skip_blanks(rest);
	if (!str_starts(*rest, word))
		return false;
	*rest = str_after(*rest, word.len);
	return true;
}

/* After its opening quote. */
static bool
take_string(struct str *rest)
{
	for (size_t i = 0; i < rest->len && (unsigned char)rest->ptr[i] >= ' '; i++) {
		if (rest->ptr[i] == '"') {
			*rest = str_after(*rest, i + 1);
			return true;
		}
		if (rest->ptr[i] == '\\' && !json_is_known_escape(str_after(*rest, ++i)))
			break;
	}
	return false;
}

static bool
take_value(struct str *rest, int depth)
{
	if (take_word(rest, STR("\"")))
		return take_string(rest);

	bool is_object = take_word(rest, STR("{"));
	if (!is_object && !take_word(rest, STR("["))) {
		size_t len = json_number_length(*rest);

		*rest = str_after(*rest, len);
		return len || take_word(rest, STR("true")) || take_word(rest, STR("false")) ||
		    take_word(rest, STR("null"));
	}

	struct str closer = is_object ? STR("}") : STR("]");
	if (depth == LIMIT_NESTING)
		return false;
	if (take_word(rest, closer))
		return true;
	do {
		if (is_object &&
		    !(take_word(rest, STR("\"")) && take_string(rest) && take_word(rest, STR(":"))))
			return false;
		if (!take_value(rest, depth + 1))
			return false;
	} while (take_word(rest, STR(",")));
	return take_word(rest, closer);
}

bool
json_is_valid(struct str text)
{
	if (!take_value(&text, 0))
		return false;
	skip_blanks(&text);
	return !text.len;
}
