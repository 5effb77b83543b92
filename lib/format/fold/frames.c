#include "format/fold/frames.h"

struct frames
frames_new(struct diag *diag)
{
	return (struct frames){
	    table_new(sizeof(uint32_t), diag), table_new(0, diag), buf_new(diag)};
}

void
frames_free(struct frames *frames)
{
	table_free(&frames->by_name);
	table_free(&frames->spellings);
	buf_free(&frames->spelling);
}

static struct str
trim_blanks(struct str s)
{
	while (str_starts(s, STR(" ")))
		s = str_after(s, 1);
	while (str_ends(s, STR(" ")))
		s.len--;
	return s;
}

/* Appends the first character of a name, and returns its length there. */
static size_t
add_character(struct buf *to, struct str name)
{
	static const struct {
		const char *from, *to;
	} changes[] = {
	    {";", ":"},
	    {"\\\\", "\\"},
	    /* These two end a line for a reader in JavaScript. */
	    {"\xe2\x80\xa8", "\\u2028"},
	    {"\xe2\x80\xa9", "\\u2029"},
	};

	for (size_t i = 0; i < COUNT_OF(changes); i++) {
		if (*name.ptr == *changes[i].from && str_starts(name, str_from(changes[i].from))) {
			buf_add(to, str_from(changes[i].to));
			return strlen(changes[i].from);
		}
	}
	buf_add_byte(to, *name.ptr);
	return 1;
}

/* Readers take "step 50 1000" for "step" with two counts, and "# a" for a comment. */
static void
join_words(struct buf *frame)
{
	size_t at = frame->len;

	while (at > 0 && (is_digit(frame->data[at - 1]) || frame->data[at - 1] == '.'))
		at--;
	if (at > 0 && frame->data[at - 1] == ' ' && is_digit(frame->data[at]))
		frame->data[at - 1] = '_';
	if (str_starts(buf_str(frame), STR("# ")))
		frame->data[1] = '_';
}

static struct str
spell(struct buf *frame, struct text name)
{
	frame->len = 0;
	for (struct str rest = trim_blanks(text_str(name)); rest.len;)
		rest = str_after(rest, add_character(frame, rest));
	join_words(frame);
	return frame->len ? buf_str(frame) : STR("(unnamed)");
}

uint32_t
frames_number(struct frames *frames, struct text name)
{
	bool added;
	uint32_t *number = table_add(&frames->by_name, text_str(name), &added);

	if (added) {
		void *frame = table_add(&frames->spellings, spell(&frames->spelling, name), NULL);

		*number = frame ? (uint32_t)table_index(frame) : 0;
	}
	return number ? *number : 0;
}
