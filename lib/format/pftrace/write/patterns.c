#include "format/pftrace/write/patterns.h"

#include <stdlib.h>

#define SLOT_BITS 11
#define MOST_FIELDS 15
#define MOST_TEXT 255

/* So that each annotation starts with a tag and a length of one byte. */
#define MOST_BYTES 127
#define ANNOTATION_HEAD_SIZE 2

/* Where a field starts, in both forms. */
struct part {
	uint8_t text_at, bytes_at;
	uint8_t name_size; /* as pf_add_field() returned it */
};

/* The name comes first in both forms. Each key is there once. */
struct pattern {
	bool is_set;
	uint8_t count;
	struct part parts[MOST_FIELDS + 1]; /* and one more, for where the last ends */
	char text[MOST_TEXT + SCAN_SLACK];
	char bytes[MOST_BYTES + SCAN_SLACK];
};

struct pf_patterns
pf_patterns_new(struct pf_args *args)
{
	struct diag *diag = args->list.diag;

	return (struct pf_patterns){
	    args, allocate(diag, sizeof(struct pattern) << SLOT_BITS), buf_new(diag)};
}

void
pf_patterns_free(struct pf_patterns *patterns)
{
	free(patterns->slots);
	buf_free(&patterns->bytes);
}

/* By the length, and the first and last eight bytes. Names that share a slot only take longer. */
static size_t
slot_of(struct text name)
{
	const uint64_t odd = 0x9e3779b97f4a7c15;
	size_t short_by = 8 - MIN(name.len, (size_t)8);

	if (!name.len)
		return 0;

	uint64_t first = load_u64(name.ptr) << 8 * short_by;
	uint64_t last = load_u64(name.ptr + name.len + short_by - 8) << 8 * short_by;
	return ((first + name.len) * odd + last) * odd >> (64 - SLOT_BITS);
}

static struct text
text_between(const struct pattern *pattern, const struct part *first, const struct part *end)
{
	return text_trusted(
	    str_between(pattern->text + first->text_at, pattern->text + end->text_at));
}

static void
add_bytes(struct buf *to, const struct pattern *pattern, size_t from, size_t end)
{
	text_add(to, (struct text){pattern->bytes + from, end - from});
}

/* Appends a field that stands where a part does, unless its key is another. */
static bool
add_in_place_of(struct pf_patterns *patterns, const struct pattern *pattern,
    const struct part *part, const struct ev_field *field)
{
	struct str name = {pattern->bytes + part->bytes_at + ANNOTATION_HEAD_SIZE, part->name_size};

	if (text_common_length(ev_field_text(field), text_between(pattern, part, part + 1)) <
	    field->key.len + strlen("\t="))
		return false;
	if (name.len)
		pf_add_value(patterns->args, &patterns->bytes, name, field);
	else
		pf_add_field(patterns->args, &patterns->bytes, EVENT_ANNOTATION, field);
	return true;
}

/* `alike` bytes of the fields are known to be the pattern's. False if the keys are not. */
static NOINLINE bool
follow(
    struct pf_patterns *patterns, const struct pattern *pattern, struct text fields, size_t alike)
{
	const struct part *end = pattern->parts + pattern->count;
	const struct part *first = pattern->parts;
	struct ev_field field;

	patterns->bytes.len = 0;
	for (size_t copied = 0;; copied = first->bytes_at) {
		const struct part *other = end;

		/* A value may go on where the pattern's stops. */
		alike += alike == fields.len || fields.ptr[alike] == '\t';
		while (other > first && text_between(pattern, first, other).len >= alike)
			other--;
		add_bytes(&patterns->bytes, pattern, copied, other->bytes_at);
		fields = text_after(fields, text_between(pattern, first, other).len);
		if (other == end)
			return !fields.len;
		if (!ev_next_field(&fields, &field) ||
		    !add_in_place_of(patterns, pattern, other, &field))
			return false;
		if ((first = other + 1) == end)
			return !fields.len;
		alike = text_common_length(fields, text_between(pattern, first, end));
	}
}

/* Encodes all of an event, which becomes the pattern if it fits. */
static NOINLINE void
set_pattern(struct pf_patterns *patterns, struct pattern *pattern, const struct ev *ev)
{
	struct pf_args *args = patterns->args;
	struct buf *bytes = &patterns->bytes;

	bytes->len = 0;
	pf_add_text(&args->texts, bytes, TEXT_EVENT_NAME, ev->name);
	ev_split_fields(ev->fields, NULL, &args->list);

	/* An open slice is no pattern, so that each of them comes this way. */
	struct ev_attrs attrs = {.open = ev_find_attr(ev->fields, TEXT("@open"))};
	patterns->saw_open_end = attrs.open.len && ev_open_of(&attrs) & EV_OPEN_END;

	size_t count = BUF_COUNT(&args->list, struct ev_field);
	bool fits =
	    !attrs.open.ptr && count <= MOST_FIELDS && ev->name.len + ev->fields.len <= MOST_TEXT;
	char *text = fits ? put_text(pattern->text, ev->name) : NULL;
	for (size_t i = 0; i < count; i++) {
		const struct ev_field *field = &BUF_ITEMS(&args->list, struct ev_field)[i];
		size_t at = bytes->len;
		size_t name_size = pf_add_field(args, bytes, EVENT_ANNOTATION, field);

		if (fits) {
			pattern->parts[i] = (struct part){
			    (uint8_t)(text - pattern->text), (uint8_t)at, (uint8_t)name_size};
			text = put_text(text, ev_field_text(field));
		}
	}
	if (!fits || !(pattern->is_set = bytes->len <= MOST_BYTES))
		return;
	pattern->count = (uint8_t)count;
	pattern->parts[count] = (struct part){(uint8_t)(text - pattern->text), (uint8_t)bytes->len};
	put_padded(pattern->bytes, bytes->data, bytes->len);
}

struct str
pf_describe_event(struct pf_patterns *patterns, const struct ev *ev)
{
	struct pattern *pattern = &patterns->slots[slot_of(ev->name)];
	const struct part *end = pattern->parts + pattern->count;

	if (pattern->is_set &&
	    text_equal(ev->name, (struct text){pattern->text, pattern->parts->text_at})) {
		struct text known = text_between(pattern, pattern->parts, end);
		size_t alike = text_common_length(ev->fields, known);

		if (alike == known.len && alike == ev->fields.len)
			return (struct str){pattern->bytes, end->bytes_at};
		if (follow(patterns, pattern, ev->fields, alike))
			return buf_str(&patterns->bytes);
	}
	set_pattern(patterns, pattern, ev);
	return buf_str(&patterns->bytes);
}
