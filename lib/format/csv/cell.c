#include "format/csv/cell.h"

#include "base/bytes.h"
#include "ev/value.h"

/* A spreadsheet may trim blanks before it looks for a formula. */
static bool
needs_apostrophe(struct text text)
{
	struct text rest = text;

	while (rest.len && *rest.ptr == ' ')
		rest = text_after(rest, 1);
	if (!rest.len)
		return false;
	switch (*rest.ptr) {
	case '=':
	case '+':
	case '@':
	case '\'':
		return true;
	case '-':
		return text.len > 1 &&
		    !(is_digit(text.ptr[1]) && ev_type_is_number(ev_value_type(&text)));
	case '\\':
		return rest.ptr[1] != '\\' && rest.ptr[1] != 'x';
	default:
		return false;
	}
}

/* Some countries' spreadsheets split at semicolons. */
static scan_block
find_special(scan_block block)
{
	return find_quote_or_backslash(block) | (block == ',') | (block == ';');
}

static char *
put_unescaped(char *to, char letter)
{
	switch (letter) {
	case 't':
		return PUT(to, "\t");
	case 'n':
		return PUT(to, "\n");
	case 'r':
		return PUT(to, "\r");
	case 'x':
		return PUT(to, "\\x");
	default:
		return PUT(to, "\\");
	}
}

static char *
put_quoted(char *to, struct text text)
{
	for (;;) {
		size_t plain = scan(text.ptr, text.len, find_quote_or_backslash);

		to = put_padded(to, text.ptr, plain);
		if (plain == text.len)
			return to;
		if (text.ptr[plain] == '"')
			to = PUT(to, "\"\"");
		else
			to = put_unescaped(to, text.ptr[++plain]);
		text = text_after(text, plain + 1);
	}
}

void
csv_add_text(struct buf *to, struct text text, enum csv_reader reader)
{
	char *at = buf_room(to, 2 * text.len + 3);
	bool apostrophe = reader == CSV_FOR_SPREADSHEETS && needs_apostrophe(text);

	if (!at)
		return;

	char *end = apostrophe ? NULL : put_unless(at, text.ptr, text.len, find_special);
	if (!end)
		end = PUT(put_quoted(apostrophe ? PUT(at, "\"'") : PUT(at, "\""), text), "\"");
	buf_commit(to, end);
}
