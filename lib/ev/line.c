#include "ev/line.h"

#include "base/utf8.h"
#include "ev/args.h"
#include "ev/fields.h"
#include "ev/sample.h"

#define FIXED_COLUMNS 6

/* Consumes a column and its tab. After the last column, *at is past `end`. */
static struct text
take_column(const char **at, const char *end)
{
	struct text column = {*at, *at <= end ? scan(*at, (size_t)(end - *at), find_tab) : 0};

	*at += column.len + 1;
	return column;
}

static bool
is_none(struct text column)
{
	return !column.len || (column.len == 1 && *column.ptr == '-');
}

static const char *
take_time(const char **at, const char *end, bool wanted, ev_time *time)
{
	struct text column = take_column(at, end);

	*time = 0;
	if (!wanted)
		return is_none(column) ? NULL : "this kind has no such time or duration";
	if (is_none(column))
		return "a time or duration is missing";
	if (!parse_scaled(text_str(column), EV_PLACES_OF_NANOSECONDS, time))
		return "a time or duration is not a decimal number";
	if (memchr(column.ptr, 'e', column.len) || memchr(column.ptr, 'E', column.len))
		return "a time has an exponent, so a tool has rounded it; shift times with evcut";
	return NULL;
}

static struct text
take_place(const char **at, const char *end)
{
	struct text column = take_column(at, end);

	if (is_none(column))
		return (struct text){column.ptr, 0};
	if (*column.ptr == '\'' && !ev_label_needs_quote(ev_unquoted(column)))
		return ev_unquoted(column);
	return column;
}

const char *
ev_parse_line(struct text line, struct ev *ev)
{
	const char *at = line.ptr + 2;
	const char *end = line.ptr + line.len;
	const char *error;

	if (line.len < 2 || line.ptr[1] != '\t' || !ev_is_kind((unsigned char)line.ptr[0]))
		return "the first column is not a kind of event, or no tab follows it";
	ev->kind = (enum ev_kind)line.ptr[0];
	if ((error = take_time(&at, end, ev_is_timed(ev->kind), &ev->time)) ||
	    (error = take_time(&at, end, ev->kind == EV_SLICE, &ev->duration)))
		return error;
	if (!ev_is_in_range(ev))
		return ev->duration < 0 ? "the duration is negative"
					: "the time is beyond 64 bits of nanoseconds";
	ev->process = take_place(&at, end);
	if (at > end)
		return "there are fewer than five columns";
	ev->track = take_place(&at, end);
	ev->name = take_column(&at, end);
	ev->fields = at > end ? (struct text){0} : text_trusted(str_between(at - 1, end));
	while (at <= end) {
		struct text field = take_column(&at, end);

		if (scan(field.ptr, field.len, find_equals) == field.len)
			return "a field has no \"=\"";
	}
	return NULL;
}

static const char *
respell(struct str spelling, struct buf *to, struct buf *scratch)
{
	scratch->len = 0;
	if (!text_unescape(spelling, scratch))
		return "there is an unknown escape; a backslash is written \\\\";
	text_add_bytes(to, buf_str(scratch));
	return NULL;
}

/* In a list of frames, a semicolon that was escaped stays so. */
static const char *
respell_frames(struct text list, struct buf *to, struct buf *scratch)
{
	for (struct text frame; ev_next_frame(&list, &frame);) {
		size_t start = to->len;
		const char *error = respell(text_str(frame), to, scratch);

		if (error)
			return error;

		struct text name = text_keep(scratch, text_after(text_in(to), start));
		to->len = start;
		ev_add_frame(to, name);
		if (list.ptr)
			buf_add_byte(to, ';');
	}
	return NULL;
}

static const char *
respell_field(struct str field, struct buf *to, struct buf *scratch)
{
	const char *equals = memchr(field.ptr, '=', field.len);
	struct str key = equals ? str_between(field.ptr, equals) : field;
	size_t start = to->len;
	const char *error = respell(key, to, scratch);

	if (error)
		return error;

	/* Once more, with the escapes that only keys have. An attribute's "@" is not one. */
	while (*field.ptr == '@' && start < to->len && to->data[start] == '@')
		start++;

	struct text spelled = text_keep(scratch, text_trusted(str_after(buf_str(to), start)));
	to->len -= spelled.len;

	char *at = buf_room(to, 4 * spelled.len);
	if (at)
		buf_commit(to, put_escaped_key(at, spelled));
	if (str_equal(key, STR("@stack")) || str_equal(key, STR("@source")))
		return respell_frames(text_trusted(str_after(field, key.len)), to, scratch);
	return respell(str_after(field, key.len), to, scratch);
}

static const char *
check_raw_bytes(struct str line, bool *is_utf8)
{
	for (size_t len; line.len; line = str_after(line, len ? len : 1)) {
		if ((unsigned char)*line.ptr < ' ' && *line.ptr != '\t')
			return *line.ptr == '\r' ? EV_LONE_RETURN : "there is a control byte";
		len = utf8_length(line);
		*is_utf8 &= len > 0;
	}
	return NULL;
}

const char *
ev_respell_line(struct str line, struct buf *to, struct buf *scratch, bool *is_utf8)
{
	const char *error = check_raw_bytes(line, is_utf8);

	to->len = 0;
	for (size_t index = 0; !error; index++) {
		const char *tab = memchr(line.ptr, '\t', line.len);
		struct str column = tab ? str_between(line.ptr, tab) : line;

		if (index > 0 && (index < FIXED_COLUMNS || column.len))
			buf_add_byte(to, '\t');
		if (column.len)
			error =
			    (index < FIXED_COLUMNS ? respell : respell_field)(column, to, scratch);
		if (!tab)
			break;
		line = str_after(line, column.len + 1);
	}
	return buf_c_string(to) ? error : "out of memory";
}
