#include "ev/args.h"

#include "ev/fields.h"
#include "ev/sample.h"
#include "ev/value.h"

/* Up to here, comparing all pairs of keys beats sorting them. */
#define FEW_FIELDS 24

static const struct text open_names[] = {
    [EV_CLOSED] = TEXT_INIT(""),
    [EV_OPEN_START] = TEXT_INIT("start"),
    [EV_OPEN_END] = TEXT_INIT("end"),
    [EV_OPEN_BOTH] = TEXT_INIT("both"),
};

void
ev_add_fields_except(struct buf *to, struct text fields, struct text key)
{
	for (struct ev_field field; ev_next_field(&fields, &field);) {
		if (!text_equal(field.key, key))
			ev_add_field(to, &field);
	}
}

void
ev_add_arguments(struct buf *to, struct text fields)
{
	for (struct ev_field field; ev_next_field(&fields, &field);) {
		if (!ev_is_attr(&field))
			ev_add_field(to, &field);
	}
}

struct text
ev_keep_last_fields(struct buf *store, struct text fields, struct buf *list)
{
	ev_split_fields(fields, NULL, list);
	store->len = 0;
	BUF_EACH (struct ev_field, field, list)
		ev_add_field(store, field);
	return text_in(store);
}

struct text
ev_attrs_only(struct buf *store, struct text fields)
{
	store->len = 0;
	for (struct ev_field field; ev_next_field(&fields, &field);) {
		if (ev_is_attr(&field))
			ev_add_field(store, &field);
	}
	return text_in(store);
}

/* From the end, since the last wins. Two bytes are sought at once, so other keys cost nothing. */
struct text
ev_find_field(struct text fields, struct text key)
{
	/* A stack is most of a sample, and is passed over faster than it is searched. */
	if (str_starts(text_str(fields), STR(EV_STACK_KEY)) && !text_equal(key, TEXT("@stack")))
		fields = text_after(fields, 1 + first_cell(text_after(fields, 1)).len);
	if (fields.len <= key.len)
		return (struct text){0};

	const char *end = fields.ptr + fields.len;
	signed char first = (signed char)(key.len ? key.ptr[0] : '=');
	size_t starts = fields.len - key.len;

	for (size_t left = (starts + SCAN_WIDTH - 1) / SCAN_WIDTH; left--;) {
		const char *block = fields.ptr + left * SCAN_WIDTH;
		unsigned found = scan_bits(
		    (scan_load(block) == first) & find_equals(scan_load(block + key.len)));

		while (found) {
			int bit = 31 - __builtin_clz(found);
			const char *at = block + bit;

			found ^= 1U << bit;
			if (at + key.len < end && at > fields.ptr && at[-1] == '\t' &&
			    text_equal((struct text){at, key.len}, key) &&
			    scan(at, key.len, find_equals) == key.len)
				return first_cell(text_trusted(str_between(at + key.len + 1, end)));
		}
	}
	return (struct text){0};
}

ALWAYS_INLINE struct text *
place_for(struct ev_attrs *attrs, struct str key)
{
	if (str_equal(key, STR("@cat")))
		return &attrs->cat;
	if (str_equal(key, STR("@id")))
		return &attrs->id;
	if (str_equal(key, STR("@scope")))
		return &attrs->scope;
	if (str_equal(key, STR("@open")))
		return &attrs->open;
	if (str_equal(key, STR("@bind")))
		return &attrs->bind;
	if (str_equal(key, STR("@lane")))
		return &attrs->lane;
	if (str_equal(key, STR("@sort")))
		return &attrs->sort;
	return str_equal(key, STR("@parent")) ? &attrs->parent : NULL;
}

/* Stores a field in *attrs, if it is one of those. */
ALWAYS_INLINE bool
take_attr(struct ev_attrs *attrs, const struct ev_field *field)
{
	struct text *place = place_for(attrs, text_str(field->key));

	if (place)
		*place = field->value;
	return place != NULL;
}

/* Copying this is faster than the string instruction that compilers pick for zeroing. */
static const struct ev_attrs no_attrs;

void
ev_attrs_of(const struct ev *ev, struct ev_attrs *attrs)
{
	struct text fields = ev->fields;

	*attrs = no_attrs;
	attrs->cat = ev_take_leading_category(&fields);
	for (struct ev_field field; ev_next_attr(&fields, &field);)
		take_attr(attrs, &field);
}

static int
by_position(const void *a, const void *b)
{
	const char *left = ((const struct ev_field *)a)->key.ptr;
	const char *right = ((const struct ev_field *)b)->key.ptr;

	return (left > right) - (left < right);
}

static int
by_key_then_position(const void *a, const void *b)
{
	int order = str_compare(text_str(((const struct ev_field *)a)->key),
	    text_str(((const struct ev_field *)b)->key));

	return order ? order : by_position(a, b);
}

static void
drop_repeated_keys(struct buf *list)
{
	struct ev_field *fields = BUF_ITEMS(list, struct ev_field);
	size_t count = BUF_COUNT(list, struct ev_field);
	bool sorted = count > FEW_FIELDS;
	size_t kept = 0;

	if (sorted)
		BUF_SORT(list, struct ev_field, by_key_then_position);
	for (size_t i = 0; i < count; i++) {
		size_t end = sorted ? MIN(i + 2, count) : count;
		size_t later = i + 1;

		while (later < end && !text_equal(fields[i].key, fields[later].key))
			later++;
		if (later == end)
			fields[kept++] = fields[i];
	}
	list->len = kept * sizeof *fields;
	if (sorted)
		BUF_SORT(list, struct ev_field, by_position);
}

void
ev_split_fields(struct text fields, struct ev_attrs *attrs, struct buf *list)
{
	uint64_t seen = 0; /* a bit for each key, which different keys seldom share */
	uint64_t repeated = 0;

	list->len = 0;
	if (attrs)
		*attrs = no_attrs;
	for (struct ev_field field; ev_next_field(&fields, &field);) {
		if (attrs && ev_is_attr(&field) && take_attr(attrs, &field))
			continue;

		size_t last_byte = (unsigned char)(field.key.ptr - 1)[field.key.len];
		uint64_t bit = 1ULL << (last_byte + 27 * field.key.len) % 64;
		repeated |= seen & bit;
		seen |= bit;

		struct ev_field *slot = BUF_NEW(list, struct ev_field);
		if (slot)
			*slot = field;
	}
	if (repeated)
		drop_repeated_keys(list);
}

size_t
ev_drop_attrs(struct buf *list)
{
	struct ev_field *fields = BUF_ITEMS(list, struct ev_field);
	size_t count = BUF_COUNT(list, struct ev_field);
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		if (!ev_is_attr(&fields[i]))
			fields[kept++] = fields[i];
	}
	list->len = kept * sizeof *fields;
	return count - kept;
}

void
ev_keep_series(struct buf *list, const char *kind)
{
	struct ev_field *fields = BUF_ITEMS(list, struct ev_field);
	size_t kept = 0;

	for (size_t i = 0; i < BUF_COUNT(list, struct ev_field); i++) {
		struct text value = fields[i].value;

		if (!ev_is_attr(&fields[i]) && ev_type_is_number(ev_value_type(&value)))
			fields[kept++] = fields[i];
		else
			diag_warn(list->diag, kind,
			    "a counter's \"%.*s\" is not a number; left it out",
			    STR_ARG(fields[i].key));
	}
	list->len = kept * sizeof *fields;
}

enum ev_open
ev_open_of(const struct ev_attrs *attrs)
{
	for (size_t open = 0; open < COUNT_OF(open_names); open++) {
		if (text_equal(attrs->open, open_names[open]))
			return (enum ev_open)open;
	}
	return EV_CLOSED;
}

void
ev_add_open(struct buf *fields, enum ev_open open)
{
	ev_add_attr(fields, TEXT("open"), open_names[open]);
}

struct text
ev_join_fields(
    struct buf *store, struct text begin, struct text end, struct buf *joined, struct buf *list)
{
	text_keep(joined, begin);
	ev_add_arguments(joined, end);
	return joined->len == begin.len ? begin : ev_keep_last_fields(store, text_in(joined), list);
}

struct text
ev_unended_fields(struct buf *store, const struct ev *begin)
{
	struct ev_attrs attrs;

	ev_attrs_of(begin, &attrs);
	store->len = 0;
	ev_add_fields_except(store, begin->fields, TEXT("@open"));
	ev_add_open(store, (enum ev_open)(ev_open_of(&attrs) | EV_OPEN_END));
	return text_in(store);
}
