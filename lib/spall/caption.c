#include "spall/caption.h"

#include "base/utf8.h"
#include "ev/args.h"
#include "ev/fields.h"
#include "spall/layout.h"

/* An abbreviated name starts with this, which no text has. An index of `known` follows. */
#define ABBREVIATED '\t'

/* About what the table spends on an entry, beside its key. */
#define ENTRY_SIZE 96

struct known_caption {
	size_t at; /* in `bytes` */
	uint32_t lane;
	uint8_t name_len, args_len;
};

struct captions
captions_new(size_t budget, struct diag *diag)
{
	struct buf empty = buf_new(diag);

	return (struct captions){table_new(sizeof(struct known_caption), diag), empty, budget,
	    empty, empty, empty, empty, empty, empty};
}

void
captions_free(struct captions *captions)
{
	table_free(&captions->known);
	buf_free(&captions->bytes);
	buf_free(&captions->key);
	buf_free(&captions->fields);
	buf_free(&captions->name);
	buf_free(&captions->args);
	buf_free(&captions->name_bytes);
	buf_free(&captions->args_bytes);
}

struct str
spall_text(struct text text, struct buf *scratch)
{
	struct str bytes = text_bytes(text, scratch);

	if (bytes.len <= SPALL_MOST_TEXT)
		return bytes;
	diag_warn(scratch->diag, "spall.long_texts",
	    "Spall holds 255 bytes of a text; cut \"%.*s\"",
	    (int)utf8_prefix(text_str(text), 60).len, text.ptr);
	return utf8_prefix(bytes, SPALL_MOST_TEXT);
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

static void
make_texts(struct captions *captions, const struct ev *slice)
{
	uint64_t line = 0;
	uint64_t column = 0;

	ev_split_fields(slice->fields, NULL, &captions->fields);

	const struct ev_field *fields = BUF_ITEMS(&captions->fields, struct ev_field);
	size_t count = BUF_COUNT(&captions->fields, struct ev_field);
	size_t line_at = count;
	size_t column_at = count;
	for (size_t i = 0; i < count; i++) {
		if (take_position(&fields[i], TEXT("line"), &line))
			line_at = i;
		else if (take_position(&fields[i], TEXT("column"), &column))
			column_at = i;
	}

	bool located = line_at < count && column_at < count;
	text_keep(&captions->name, slice->name);
	captions->args.len = 0;
	if (located) {
		/* From 0, as V8 counts them and xform shows them. */
		buf_add(&captions->args, STR("Location: "));
		text_add_uint(&captions->args, line - 1);
		buf_add_byte(&captions->args, ':');
		text_add_uint(&captions->args, column - 1);
	}
	for (size_t i = 0; i < count; i++) {
		if (located && (i == line_at || i == column_at))
			continue;
		if (text_equal(fields[i].key, TEXT("url")))
			add_path(&captions->name, fields[i].value);
		else if (!text_equal(fields[i].key, TEXT("@lane")))
			add_argument(&captions->args, &fields[i]);
	}
}

struct caption
caption_of(struct captions *captions, const struct ev *slice)
{
	if (slice->name.len && *slice->name.ptr == ABBREVIATED) {
		const struct known_caption *known =
		    table_at(&captions->known, load_u32(slice->name.ptr + 1));
		const char *name = captions->bytes.data + known->at;

		return (struct caption){
		    {name, known->name_len}, {name + known->name_len, known->args_len}};
	}
	make_texts(captions, slice);

	struct str name = spall_text(text_in(&captions->name), &captions->name_bytes);
	return (struct caption){name, spall_text(text_in(&captions->args), &captions->args_bytes)};
}

static const struct known_caption *
remember(struct captions *captions, struct str key, const struct ev *slice)
{
	size_t size = ENTRY_SIZE + 2 * key.len;
	struct ev_attrs attrs;

	if (size > captions->room || captions->bytes.len > UINT32_MAX)
		return NULL;

	/* One that is cut must be counted each time. */
	make_texts(captions, slice);
	if (MAX(captions->name.len, captions->args.len) > SPALL_MOST_TEXT)
		return NULL;

	struct caption caption = caption_of(captions, slice);
	struct known_caption *known =
	    buf_room(&captions->bytes, caption.name.len + caption.args.len)
	    ? table_add(&captions->known, key, NULL)
	    : NULL;
	if (!known)
		return NULL;
	ev_attrs_of(slice, &attrs);
	*known = (struct known_caption){captions->bytes.len, ev_lane(&attrs),
	    (uint8_t)caption.name.len, (uint8_t)caption.args.len};
	buf_add(&captions->bytes, caption.name);
	buf_add(&captions->bytes, caption.args);
	captions->room -= size;
	return known;
}

void
captions_abbreviate(struct captions *captions, struct ev *slice)
{
	struct buf *key = &captions->key;

	text_keep(key, slice->name);
	text_add(key, slice->fields);

	const struct known_caption *known = table_find(&captions->known, buf_str(key));
	if (!known && !(known = remember(captions, buf_str(key), slice)))
		return;

	uint32_t index = (uint32_t)table_index(known);
	captions->name.len = captions->args.len = 0;
	buf_add_byte(&captions->name, ABBREVIATED);
	BUF_PUSH(&captions->name, index);
	if (known->lane)
		ev_add_attr_uint(&captions->args, TEXT("lane"), known->lane);
	slice->name = text_in(&captions->name);
	slice->fields = text_in(&captions->args);
}
