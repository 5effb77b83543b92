#include "base/shell.h"

#include "base/utf8.h"

static bool
needs_quotes(struct str word)
{
	for (size_t i = 0; i < word.len; i++) {
		char c = word.ptr[i];

		if (!is_letter(c) && !is_digit(c) && (!c || !strchr("+,-./:=@_", c)))
			return true;
	}
	return !word.len;
}

/* $'...' is in POSIX since 2024, and in bash, ksh and zsh for much longer. */
static void
add_quoted(struct buf *to, struct str word, bool keeps_utf8)
{
	if (!needs_quotes(word)) {
		buf_add(to, word);
		return;
	}
	buf_add_byte(to, '\'');
	for (size_t len; word.len; word = str_after(word, MAX(len, 1))) {
		len = keeps_utf8 || !(*word.ptr & 0x80) ? utf8_printable_length(word) : 0;
		if (!len)
			buf_printf(to, "'$'\\%03o''", (uint8_t)*word.ptr);
		else
			buf_add(to, *word.ptr == '\'' ? STR("'\\''") : (struct str){word.ptr, len});
	}
	buf_add_byte(to, '\'');
}

void
shell_add_word(struct buf *to, struct str word, bool keeps_utf8)
{
	buf_add_byte(to, ' ');
	add_quoted(to, word, keeps_utf8);
}

void
shell_add_path(struct buf *to, const char *path, bool keeps_utf8)
{
	buf_add(to, *path == '-' && path[1] ? STR(" ./") : STR(" "));
	add_quoted(to, str_from(path), keeps_utf8);
}
