#include "report/table/names.h"

#include "report/table/display.h"

static bool
is_word(char c)
{
	return is_letter(c) || is_digit(c) || c == '_';
}

/* Not "<module>", "operator<" or "main (app.js:3)". */
static bool
opens_list(struct text name, size_t at)
{
	struct str before = {name.ptr, at};

	if (!at || (name.ptr[at] != '<' && name.ptr[at] != '('))
		return false;
	return (is_word(name.ptr[at - 1]) || name.ptr[at - 1] == '>' ||
		   str_ends(before, STR("::")) || str_ends(before, STR("operator()"))) &&
	    !str_ends(before, STR("operator"));
}

/* With both its brackets; 0 if it is never closed. */
static size_t
list_length(struct str list)
{
	char closer = *list.ptr == '<' ? '>' : ')';
	size_t depth = 0;

	for (size_t i = 0; i < list.len; i++) {
		depth += list.ptr[i] == *list.ptr;
		if (list.ptr[i] == closer && list.ptr[i - 1] != '-' && !--depth)
			return i + 1;
	}
	return 0;
}

static struct text
without_long_lists(struct text name, size_t longest, struct buf *store)
{
	store->len = 0;
	for (size_t at = 0, len; at < name.len; at += len) {
		struct str rest = str_after(text_str(name), at);

		len = opens_list(name, at) ? list_length(rest) : 1;
		if (len > longest) {
			buf_add(store, *rest.ptr == '<' ? STR("<...>") : STR("(...)"));
		} else {
			len = len ? len : rest.len;
			buf_add(store, (struct str){rest.ptr, len});
		}
	}
	return text_in(store);
}

/* Where its own name starts, after its last scope or folder; 0 if it has none. */
static size_t
own_start(struct text name)
{
	size_t start = 0;

	for (size_t at = 0, len; at < name.len; at += len) {
		struct str rest = str_after(text_str(name), at);

		len = opens_list(name, at) ? list_length(rest) : 1;
		len = len ? len : rest.len;
		if (*rest.ptr == '/' || (at && str_starts(rest, STR(":")) && rest.ptr[-1] == ':'))
			start = at + 1;
	}
	return start;
}

/* What comes before a path is often a name, as in "(anonymous) file:///app.js". */
static bool
may_lose_start(struct text name, size_t own)
{
	return own && own < name.len && (name.ptr[own - 1] == ':' || !memchr(name.ptr, ' ', own));
}

/* A scope or a folder goes whole. */
static bool
starts_part(struct text rest, const char *own_name)
{
	return *rest.ptr == '/' ||
	    (own_name - rest.ptr > 1 && str_starts(text_str(rest), STR("::")));
}

static size_t
add_end(struct buf *to, struct text name, size_t own, size_t room)
{
	const size_t dots = strlen(DISPLAY_DOTS);
	const char *own_name = name.ptr + own;
	size_t width = display_width(name);

	while (name.ptr < own_name && (width + dots > room || !starts_part(name, own_name)))
		width -= display_take(&name).width;
	if (width + dots > room)
		return display_add(to, name, room);
	buf_add(to, STR(DISPLAY_DOTS));
	return dots + display_add(to, name, room - dots);
}

size_t
name_add(struct buf *to, struct text name, size_t room)
{
	const size_t shortest = 8; /* so that the line in "app.py(1234)" stays */
	struct buf store = buf_new(to->diag);
	struct text shorter = name;

	for (size_t longest = name.len; longest > shortest && display_width(shorter) > room;) {
		longest = MAX(longest / 2, shortest);
		shorter = without_long_lists(name, longest, &store);
	}

	/* The type of a template's result, which for a GPU's kernel is always this. */
	if (display_width(shorter) > room && str_starts(text_str(shorter), STR("void ")))
		shorter = text_after(shorter, strlen("void "));

	size_t own = display_width(shorter) > room ? own_start(shorter) : 0;
	size_t filled = may_lose_start(shorter, own) ? add_end(to, shorter, own, room)
						     : display_add(to, shorter, room);
	buf_free(&store);
	return filled;
}

struct text
name_own_part(struct text name)
{
	struct text own = text_after(name, own_start(name));

	for (size_t at = 0; at < own.len; at++) {
		if (opens_list(own, at))
			own.len = at;
	}
	return own;
}
