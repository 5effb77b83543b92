#include "spall/caption.h"

#include "ev/args.h"
#include "spall/layout.h"

struct caption
caption_new(struct diag *diag)
{
	return (struct caption){buf_new(diag), buf_new(diag), buf_new(diag)};
}

void
caption_free(struct caption *caption)
{
	buf_free(&caption->name);
	buf_free(&caption->args);
	buf_free(&caption->fields);
}

static void
add_path(struct buf *name, struct text url)
{
	struct str path = text_str(ev_unquoted(url));

	if (str_starts(path, STR("file://")))
		path = str_after(path, strlen("file://"));
	if (path.len) {
		buf_add(name, STR(": "));
		text_add(name, text_trusted(path));
	}
}

static bool
take_position(const struct ev_field *field, struct text key, uint64_t *position)
{
	return text_equal(field->key, key) && parse_uint(text_str(field->value), position) &&
	    *position;
}

static void
add_argument(struct buf *args, const struct ev_field *field)
{
	if (args->len)
		buf_add(args, STR(", "));
	if (!text_equal(field->key, TEXT(SPALL_ARGS_KEY))) {
		text_add(args, field->key);
		buf_add_byte(args, '=');
	}
	text_add(args, ev_is_attr(field) ? field->value : ev_unquoted(field->value));
}

void
caption_make(struct caption *caption, const struct ev *slice)
{
	uint64_t line = 0;
	uint64_t column = 0;

	ev_split_fields(slice->fields, NULL, &caption->fields);

	const struct ev_field *fields = BUF_ITEMS(&caption->fields, struct ev_field);
	size_t count = BUF_COUNT(&caption->fields, struct ev_field);
	size_t line_at = count;
	size_t column_at = count;
	for (size_t i = 0; i < count; i++) {
		if (take_position(&fields[i], TEXT("line"), &line))
			line_at = i;
		else if (take_position(&fields[i], TEXT("column"), &column))
			column_at = i;
	}

	bool located = line_at < count && column_at < count;
	text_keep(&caption->name, slice->name);
	caption->args.len = 0;
	if (located) {
		/* From 0, as V8 counts them and xform shows them. */
		buf_add(&caption->args, STR("Location: "));
		text_add_uint(&caption->args, line - 1);
		buf_add_byte(&caption->args, ':');
		text_add_uint(&caption->args, column - 1);
	}
	for (size_t i = 0; i < count; i++) {
		if (located && (i == line_at || i == column_at))
			continue;
		if (text_equal(fields[i].key, TEXT("url")))
			add_path(&caption->name, fields[i].value);
		else if (!text_equal(fields[i].key, TEXT("@lane")))
			add_argument(&caption->args, &fields[i]);
	}
}
