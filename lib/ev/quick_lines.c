#include "ev/quick_lines.h"

#include "base/decimal.h"
#include "base/utf8.h"
#include "ev/line.h"

/* Tabs and newlines are among these, and so are the zeros after the window. */
#define UNPLAIN BYTES_OUTSIDE(' ', '~', '\\')

struct reading {
	struct feed_lines *lines;
	struct ev_block *block;
};

/* Of the escape or the character that starts a window, if a writer spells it so; or 0. */
static size_t
well_spelled_length(struct str window)
{
	if (!window.len)
		return 0;
	if (*window.ptr == '\\')
		return is_one_of(window.ptr[1], "\\tnr") ? 2 : 0;
	return utf8_printable_length(window);
}

/* Passes over one escape or character that is not ASCII. NULL if `at` is at neither. */
static inline const char *
skip_well_spelled(const char *at, const char *end)
{
	unsigned pair = load_u16(at);
	bool is_accent = (pair & 0xc0e0) == 0x80c0 && (pair & 0xff) > 0xc2;

	if (is_accent || pair == '\\' * 0x101)
		return at + 2;

	size_t len = well_spelled_length(str_between(at, end));
	return len ? at + len : NULL;
}

/*
 * From a name on, the newline that ends the line; or NULL. Adding one after each tab to a mask of
 * the bytes that are neither tab nor "=" carries as far as the next of those two. Each field needs
 * an "=", so that must never be a tab or the newline.
 */
static inline const char *
end_of_line(enum vector_path path, const char *at, const char *end)
{
	uint64_t carry = 0;

	for (;;) {
		uint64_t tabs = vector_find(path, at, BYTES_AMONG('\t'));
		uint64_t stops = vector_find(path, at, UNPLAIN) ^ tabs;
		uint64_t inside = (uint32_t)((stops & -stops) - 1);
		uint64_t others = ~(tabs | vector_find(path, at, BYTES_AMONG('='))) & inside;
		uint64_t sum = others + ((tabs & inside) << 1) + carry;

		if (sum & tabs & inside)
			return NULL;

		/* As a branch, this lets the next load start before this one is judged. */
		if (!stops) {
			carry = sum >> VECTOR_WIDTH;
			at += VECTOR_WIDTH;
			continue;
		}
		carry = sum >> __builtin_ctzll(stops);
		at += __builtin_ctzll(stops);
		if (*at == '\n')
			return carry ? NULL : at;
		if (!(at = skip_well_spelled(at, end)))
			return NULL;
	}
}

/* Of the unplain bytes in a stretch of text, those that are yet to be taken. */
struct stops {
	const char *start;
	uint64_t bits;
};

static inline struct stops
stops_from(enum vector_path path, const char *at)
{
	uint64_t later = vector_find(path, at + VECTOR_WIDTH, UNPLAIN);

	return (struct stops){at, vector_find(path, at, UNPLAIN) | later << VECTOR_WIDTH};
}

/* The column that starts at *at. Finding it does not wait for the one before to be read. */
static inline struct text
take_column(enum vector_path path, struct stops *stops, const char **at)
{
	const char *start = *at;

	while (!stops->bits)
		*stops = stops_from(path, stops->start + 2 * (size_t)VECTOR_WIDTH);

	const char *stop = stops->start + __builtin_ctzll(stops->bits);
	stops->bits &= stops->bits - 1;
	*at = stop + 1;
	return text_trusted(str_between(start, stop));
}

static inline bool
read_time(struct text column, ev_time *time)
{
	return column.ptr[column.len] == '\t' &&
	    take_decimal(column.ptr, EV_PLACES_OF_NANOSECONDS, time) == column.ptr + column.len;
}

static inline bool
read_place(struct text column, struct text *place)
{
	*place = (struct text){column.ptr, column.len == 1 && *column.ptr == '-' ? 0 : column.len};
	return column.len && column.ptr[column.len] == '\t' && *column.ptr != '\'';
}

/* Returns the line's newline, or NULL. */
static inline const char *
take_line(enum vector_path path, const char *at, const char *end, struct ev *ev)
{
	ev->kind = (enum ev_kind)(unsigned char)*at;
	if (at[1] != '\t' || !ev_is_kind((unsigned char)*at) || !ev_is_timed(ev->kind))
		return NULL;
	at += 2;

	struct stops stops = stops_from(path, at);
	if (!read_time(take_column(path, &stops, &at), &ev->time))
		return NULL;

	struct text duration = take_column(path, &stops, &at);
	ev->duration = 0;
	if (ev->kind == EV_SLICE ? !read_time(duration, &ev->duration)
				 : memcmp(duration.ptr, "-\t", 2) != 0)
		return NULL;
	if (!ev_is_in_range(ev) || !read_place(take_column(path, &stops, &at), &ev->process) ||
	    !read_place(take_column(path, &stops, &at), &ev->track))
		return NULL;

	const char *newline = end_of_line(path, at, end);
	if (newline) {
		const char *fields = vector_next(path, at, BYTES_AMONG('\t', '\n'));

		ev->name = text_trusted(str_between(at, fields));
		ev->fields = text_trusted(str_between(fields, newline));
	}
	return newline;
}

static inline void
read_lines(enum vector_path path, const struct reading *reading)
{
	struct ev_block *block = reading->block;
	const char *at = block->text.data + reading->lines->at;
	const char *end = block->text.data + reading->lines->end;
	uint64_t count = reading->lines->count;
	struct ev ev;

	for (const char *newline;
	     (newline = take_line(path, at, end, &ev)) && (size_t)(newline - at) <= LIMIT_LINE;
	     at = newline + 1)
		ev_block_note(block, &ev, ev.process.ptr, '+', count++);
	reading->lines->at = (size_t)(at - block->text.data);
	reading->lines->count = count;
}

VECTOR_VERSIONS(versions, read_lines, const struct reading *);

void
ev_read_quick_lines(struct feed_lines *lines, struct ev_block *block, enum vector_path path)
{
	versions[path](&(struct reading){lines, block});
}
