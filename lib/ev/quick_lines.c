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
ALWAYS_INLINE const char *
skip_well_spelled(const char *at, const char *end)
{
	unsigned pair = load_u16(at);
	bool is_accent = (pair & 0xc0e0) == 0x80c0 && (pair & 0xff) > 0xc2;

	if (is_accent || pair == '\\' * 0x101)
		return at + 2;

	size_t len = well_spelled_length(str_between(at, end));
	return len ? at + len : NULL;
}

/* The tab or the newline that ends a name, or NULL. */
ALWAYS_INLINE const char *
end_of_name(enum vector_path path, const char *at, const char *end)
{
	at = vector_next(path, at, UNPLAIN);
	while (*at != '\t' && *at != '\n') {
		if (!(at = skip_well_spelled(at, end)))
			return NULL;
		if (*at != '\t')
			at = vector_next(path, at, UNPLAIN);
	}
	return at;
}

/*
 * The newline that ends the fields, or NULL. Adding one after each tab to a mask of the bytes that
 * are neither tab nor "=" carries as far as the next of those two. Each field needs an "=", so that
 * must never be a tab or the newline.
 */
ALWAYS_INLINE const char *
end_of_fields(enum vector_path path, const char *at, const char *end)
{
	const unsigned step = MIN(vector_width(path), 63); /* leaves a bit for the carry */
	uint64_t carry = 0;

	for (;;) {
		uint64_t tabs = vector_find(path, at, BYTES_AMONG('\t'));
		uint64_t stops = (vector_find(path, at, UNPLAIN) ^ tabs) | 1ULL << step;
		uint64_t inside = (stops & -stops) - 1;
		unsigned len = (unsigned)__builtin_ctzll(stops);
		uint64_t others = ~(tabs | vector_find(path, at, BYTES_AMONG('='))) & inside;
		uint64_t sum = others + ((tabs & inside) << 1) + carry;

		if (sum & tabs & inside)
			return NULL;
		carry = sum >> len;
		at += len;
		if (*at == '\n')
			return carry ? NULL : at;
		if (len < step && !(at = skip_well_spelled(at, end)))
			return NULL;
	}
}

/* Consumes a time and its tab. */
ALWAYS_INLINE bool
take_time(const char **at, ev_time *time)
{
	const char *after = take_decimal(*at, EV_PLACES_OF_NANOSECONDS, time);

	*at = after ? after + 1 : NULL;
	return after && *after == '\t';
}

/* Consumes a process or a track and its tab. */
ALWAYS_INLINE bool
take_place(const char **at, struct text *place)
{
	const char *start = *at;
	size_t len = scan_onward(start, find_unplain);

	*place = (struct text){start, len == 1 && *start == '-' ? 0 : len};
	*at += len + 1;
	return len && start[len] == '\t' && *start != '\'';
}

/* Returns the line's newline, or NULL. */
ALWAYS_INLINE const char *
take_line(enum vector_path path, const char *at, const char *end, struct ev *ev)
{
	ev->kind = (enum ev_kind)(unsigned char)*at;
	if (at[1] != '\t' || !ev_is_kind((unsigned char)*at) || !ev_is_timed(ev->kind))
		return NULL;
	at += 2;
	if (!take_time(&at, &ev->time))
		return NULL;
	if (ev->kind != EV_SLICE && memcmp(at, "-\t", 2) == 0) {
		ev->duration = 0;
		at += 2;
	} else if (ev->kind != EV_SLICE || !take_time(&at, &ev->duration)) {
		return NULL;
	}
	if (!ev_is_in_range(ev) || !take_place(&at, &ev->process) || !take_place(&at, &ev->track))
		return NULL;

	const char *fields = end_of_name(path, at, end);
	const char *newline = fields && *fields == '\t' ? end_of_fields(path, fields, end) : fields;
	if (newline) {
		ev->name = text_trusted(str_between(at, fields));
		ev->fields = text_trusted(str_between(fields, newline));
	}
	return newline;
}

ALWAYS_INLINE void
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
