#include "format/spall/caption.h"

#include "base/utf8.h"
#include "ev/args.h"
#include "ev/quick_hash.h"
#include "format/spall/layout.h"

/* About what the table spends on an entry, beside its key. */
#define ENTRY_SIZE 96

/* An excerpt is this, and then the texts unless they are known. */
struct head {
	uint32_t at; /* in `bytes`, if they are */
	uint8_t name_len, args_len;
} __attribute__((packed));

_Static_assert(sizeof(struct head) == CAPTION_PLACE_SIZE, "callers keep a head");

#define RECENT_BITS 13

struct recent_caption {
	struct text key;
	struct head head;
};

struct captions
captions_new(struct diag *diag)
{
	struct buf empty = buf_new(diag);

	return (struct captions){table_new(sizeof(struct head), diag), empty,
	    claim_new(SHARE_MEDIUM, diag), empty, empty, empty, empty, empty, empty, empty, empty};
}

void
captions_free(struct captions *captions)
{
	table_free(&captions->known);
	claim_free(&captions->claim);
	BUFS_FREE(&captions->recent, &captions->bytes, &captions->key, &captions->excerpt,
	    &captions->fields, &captions->name, &captions->args, &captions->name_bytes,
	    &captions->args_bytes);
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

static struct str
spell_out(struct captions *captions, const struct ev *slice)
{
	make_texts(captions, slice);

	struct str name = spall_text(text_in(&captions->name), &captions->name_bytes);
	struct str args = spall_text(text_in(&captions->args), &captions->args_bytes);
	struct head head = {0, (uint8_t)name.len, (uint8_t)args.len};

	captions->excerpt.len = 0;
	BUF_PUSH(&captions->excerpt, head);
	buf_add(&captions->excerpt, name);
	buf_add(&captions->excerpt, args);
	return captions->excerpt.diag->stopped ? (struct str){0} : buf_str(&captions->excerpt);
}

static void
remember(struct captions *captions, struct str key, struct str excerpt)
{
	size_t claimed = captions->claim.size;
	size_t size = claimed + ENTRY_SIZE + key.len + excerpt.len;
	struct head *known;

	/* One that is cut must be counted each time. */
	if (MAX(captions->name.len, captions->args.len) > SPALL_MOST_TEXT ||
	    size > UINT32_MAX / 2 || size > claim_most(&captions->claim) ||
	    claim_resize(&captions->claim, claimed, size) < size ||
	    !buf_room(&captions->bytes, excerpt.len) ||
	    !(known = table_add(&captions->known, key, NULL)))
		return;
	memcpy(known, excerpt.ptr, sizeof *known);
	known->at = (uint32_t)captions->bytes.len;
	buf_add(&captions->bytes, str_after(excerpt, sizeof *known));
}

static NOINLINE struct str
find_or_spell_out(struct captions *captions, const struct ev *slice, struct recent_caption *recent)
{
	struct buf *key = &captions->key;

	text_keep(key, slice->name);
	text_add(key, slice->fields);

	const struct head *known = table_find(&captions->known, buf_str(key));
	if (known) {
		*recent = (struct recent_caption){
		    text_trusted(table_key(&captions->known, known)), *known};
		return STR_OF(*known);
	}

	struct str excerpt = spell_out(captions, slice);
	if (excerpt.ptr)
		remember(captions, buf_str(key), excerpt);
	return excerpt;
}

/* A CPU profile repeats its frames, and the table takes twice as long to find one. */
struct str
caption_excerpt(struct captions *captions, const struct ev *slice)
{
	struct recent_caption *recent = BUF_SLOT(&captions->recent, struct recent_caption,
	    quick_hash(slice->fields, quick_hash(slice->name, 0)) >> (64 - RECENT_BITS));

	if (!recent)
		return (struct str){0};

	struct text key = recent->key;
	if (key.len && key.len == slice->name.len + slice->fields.len &&
	    text_equal((struct text){key.ptr, slice->name.len}, slice->name) &&
	    text_equal(text_after(key, slice->name.len), slice->fields))
		return STR_OF(recent->head);
	return find_or_spell_out(captions, slice, recent);
}

struct caption
caption_of(const struct captions *captions, struct str excerpt)
{
	struct head head;

	memcpy(&head, excerpt.ptr, sizeof head);

	const char *name = excerpt.len == sizeof head + head.name_len + head.args_len
	    ? excerpt.ptr + sizeof head
	    : captions->bytes.data + head.at;
	return (struct caption){name, head.name_len, head.args_len};
}
