/* Reading an event's fields. Of two with one key, the last wins. */
#ifndef EV_ARGS_H
#define EV_ARGS_H

#include "ev/ev.h"

struct ev_field {
	struct text key; /* an attribute's starts with "@" */
	struct text value; /* as written; value.h gives its type */
};

static inline bool
ev_is_attr(const struct ev_field *field)
{
	return field->key.len && *field->key.ptr == '@';
}

static inline scan_block
find_tab(scan_block block)
{
	return block == '\t';
}

static inline scan_block
find_equals(scan_block block)
{
	return block == '=';
}

static inline scan_block
find_at(scan_block block)
{
	return block == '@';
}

/* Up to the first tab. A stack can be kilobytes long, which the C library searches faster. */
ALWAYS_INLINE struct text
first_cell(struct text cells)
{
	const size_t usual = 2 * (size_t)SCAN_WIDTH;
	size_t len = scan(cells.ptr, MIN(cells.len, usual), find_tab);

	if (len < usual)
		return (struct text){cells.ptr, len};

	const char *tab = memchr(cells.ptr + usual, '\t', cells.len - usual);
	return tab ? text_trusted(str_between(cells.ptr, tab)) : cells;
}

/* Of texts with tabs between them: consumes the first, and its tab. */
static inline struct text
take_cell(struct text *cells)
{
	struct text cell = {cells->ptr, scan(cells->ptr, cells->len, find_tab)};

	*cells = text_after(*cells, MIN(cell.len + 1, cells->len));
	return cell;
}

/* Consumes the first of some fields, repeated keys included. False when none is left. */
MUST_USE ALWAYS_INLINE bool
ev_next_field(struct text *fields, struct ev_field *field)
{
	if (!fields->len)
		return false;

	const char *start = fields->ptr + 1;
	size_t len = scan(start, fields->len - 1, find_tab);
	size_t key_len = scan(start, len, find_equals);
	field->key = (struct text){start, key_len};
	field->value = (struct text){start + key_len + 1, len - key_len - 1};
	*fields = (struct text){start + len, fields->len - len - 1};
	return true;
}

/* The same for the first attribute, and any arguments before it, which cost little. */
MUST_USE ALWAYS_INLINE bool
ev_next_attr(struct text *fields, struct ev_field *field)
{
	for (size_t at; (at = scan(fields->ptr, fields->len, find_at)) < fields->len;) {
		struct text cell = first_cell(text_after(*fields, at));

		*fields = text_after(*fields, at + cell.len);
		if (cell.ptr[-1] != '\t')
			continue;
		field->key = (struct text){cell.ptr, scan(cell.ptr, cell.len, find_equals)};
		field->value = text_after(cell, field->key.len + 1);
		return true;
	}
	return false;
}

/* Readers put the category first. Consumes and returns it if it is there, and else nothing. */
static inline struct text
ev_take_leading_category(struct text *fields)
{
	const struct str start = STR("\t@cat=");

	if (!str_starts(text_str(*fields), start))
		return (struct text){0};

	struct text category = text_after(*fields, start.len);
	category.len = scan(category.ptr, category.len, find_tab);
	*fields = text_after(*fields, start.len + category.len);
	return category;
}

/* A field as it was read, with the tab before it. */
static inline struct text
ev_field_text(const struct ev_field *field)
{
	return (struct text){field->key.ptr - 1, field->key.len + field->value.len + 2};
}

static inline void
ev_add_field(struct buf *fields, const struct ev_field *field)
{
	text_add(fields, ev_field_text(field));
}

/* Appends all fields but those with one key, such as "@lane". */
void ev_add_fields_except(struct buf *to, struct text fields, struct text key);

/* Appends the fields that are not attributes. */
void ev_add_arguments(struct buf *to, struct text fields);

/* Makes `store` hold each key once, with its last value, and returns that. `list` is scratch. */
struct text ev_keep_last_fields(struct buf *store, struct text fields, struct buf *list);

/* Makes `store` hold the fields that are attributes, and returns them. */
struct text ev_attrs_only(struct buf *store, struct text fields);

/* The value under a key, such as "bytes" or "@cat". Its ptr is NULL if there is none. */
struct text ev_find_field(struct text fields, struct text key);

/* The same for an attribute, and quicker. Most events have none but a leading category. */
ALWAYS_INLINE struct text
ev_find_attr(struct text fields, struct text key)
{
	struct text rest = fields;

	if (str_starts(text_str(fields), STR("\t@cat=")) && !str_equal(text_str(key), STR("@cat")))
		rest = text_after(fields, strlen("\t@cat="));
	return scan(rest.ptr, rest.len, find_at) < rest.len ? ev_find_field(fields, key)
							    : (struct text){0};
}

/* The attributes that ev(5) defines. One that is absent is empty. */
struct ev_attrs {
	struct text cat, id, scope, open, bind, lane, sort, parent;
};

void ev_attrs_of(const struct ev *ev, struct ev_attrs *attrs);

/*
 * Fills *attrs, and makes `list` an array of ev_field with all the other fields, unknown attributes
 * too. Each key is there once, with its last value. With NULL for attrs, all go to the list.
 */
void ev_split_fields(struct text fields, struct ev_attrs *attrs, struct buf *list);

/* Leaves in such a list only the arguments, and returns how many fields went. */
size_t ev_drop_attrs(struct buf *list);

/* Leaves in such a list the series of a counter: its numbers. The rest are counted as `kind`. */
void ev_keep_series(struct buf *list, const char *kind);

/* The number in a @lane: 0 for none, and for anything but a 32-bit number. */
static inline uint32_t
ev_lane(struct text value)
{
	uint64_t lane;

	if (!value.len || !parse_uint(text_str(value), &lane) || lane > UINT32_MAX)
		return 0;
	return (uint32_t)lane;
}

static inline uint32_t
ev_lane_of(const struct ev *ev)
{
	return ev_lane(ev_find_attr(ev->fields, TEXT("@lane")));
}

/* A slice's @waits, within its length. */
static inline ev_time
ev_waits_of(const struct ev *slice)
{
	struct text value = ev_find_attr(slice->fields, TEXT("@waits"));
	ev_time waits;

	if (!value.len || !parse_scaled(text_str(value), 3, &waits) || waits < 0)
		return 0;
	return MIN(waits, slice->duration);
}

static inline bool
ev_binds_next(const struct ev *flow)
{
	return text_equal(ev_find_attr(flow->fields, TEXT("@bind")), TEXT("next"));
}

/* The edges of a slice that were not seen. */
enum ev_open { EV_CLOSED, EV_OPEN_START, EV_OPEN_END, EV_OPEN_BOTH };

enum ev_open ev_open_of(const struct ev_attrs *attrs);
void ev_add_open(struct buf *fields, enum ev_open open);

/*
 * The fields of a slice, which may lie in `store`: those of its begin with the arguments of its
 * end, which win; or those of a begin that has no end. `joined` and `list` are scratch.
 */
struct text ev_join_fields(
    struct buf *store, struct text begin, struct text end, struct buf *joined, struct buf *list);
struct text ev_unended_fields(struct buf *store, const struct ev *begin);

#endif
