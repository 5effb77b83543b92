#include "report/stat/keys.h"

#include "report/table/display.h"

#define NO_VALUE TEXT("-")
#define DESCRIBED_WIDTH 120

bool
keys_have(const struct stat_keys *keys, enum stat_key_kind kind)
{
	for (size_t i = 0; i < keys->count; i++) {
		if (keys->at[i].kind == kind)
			return true;
	}
	return !keys->count && kind == KEY_NAME;
}

/* A value that is just "-" keeps its quote, so that it differs from none. */
static bool
add_value(struct buf *to, struct text fields, struct text key)
{
	struct text value = ev_find_field(fields, key);

	if (!value.ptr)
		text_add(to, NO_VALUE);
	else if (*key.ptr == '@')
		text_add(to, value);
	else
		text_add(
		    to, text_equal(ev_unquoted(value), NO_VALUE) ? TEXT("'-") : ev_unquoted(value));
	return value.ptr != NULL;
}

/* False if the event has nothing under the key. A track takes two cells. */
static bool
add_cell(struct buf *to, const struct stat_key *key, const struct ev *ev)
{
	if (key->kind == KEY_CATEGORY)
		return add_value(to, ev->fields, TEXT("@cat"));
	if (key->kind == KEY_FIELD)
		return add_value(to, ev->fields, key->name);
	text_add(to, key->kind == KEY_NAME ? ev->name : ev->process);
	if (key->kind == KEY_TRACK) {
		buf_add_byte(to, '\t');
		text_add(to, ev->track);
	}
	return true;
}

struct text
keys_of_event(const struct stat_keys *keys, const struct ev *ev, struct buf *store, key_set *found)
{
	store->len = 0;
	for (size_t i = 0; i < keys->count; i++) {
		if (i)
			buf_add_byte(store, '\t');
		*found |= (key_set)add_cell(store, &keys->at[i], ev) << i;
	}
	return text_in(store);
}

static void
add_title(struct buf *to, enum stat_key_kind kind, struct text *ids, struct ev_tracks *tracks)
{
	struct text first = take_cell(ids);
	size_t start = to->len;
	const struct ev_process *process;
	const struct ev_track *track;

	if (kind != KEY_PROCESS && kind != KEY_TRACK) {
		text_add(to, first);
		return;
	}
	if (kind == KEY_PROCESS && (process = ev_tracks_process(tracks, first)))
		ev_add_process_title(to, process, false);
	if (kind == KEY_TRACK && (track = ev_tracks_add(tracks, first, take_cell(ids), 0)))
		ev_add_track_title(to, track, false);
	if (to->len == start)
		text_add(to, NO_VALUE);
}

struct text
keys_with_titles(
    const struct stat_keys *keys, struct text key, struct ev_tracks *tracks, struct buf *store)
{
	store->len = 0;
	for (size_t i = 0; i < keys->count; i++) {
		if (i)
			buf_add_byte(store, '\t');
		add_title(store, keys->at[i].kind, &key, tracks);
	}
	return text_in(store);
}

void
keys_need(const struct stat_keys *keys, struct ev_needs *needs)
{
	for (size_t i = 0; i < keys->count; i++) {
		if (keys->at[i].kind == KEY_FIELD)
			ev_need_argument(needs, text_str(keys->at[i].name));
	}
}

bool
keys_all_found(const struct stat_keys *keys, key_set found)
{
	return found == (1U << keys->count) - 1;
}

void
keys_warn_of_missing(
    const struct stat_keys *keys, key_set found, const char *events, struct diag *diag)
{
	for (size_t i = 0; i < keys->count; i++) {
		const struct stat_key *key = &keys->at[i];

		if (!(found >> i & 1))
			diag_say(diag, "-b %.*s matches nothing: none of the %s has %s",
			    STR_ARG(key->name), events,
			    key->kind == KEY_CATEGORY ? "a category" : "that key");
	}
}

bool
keys_lack_values(const struct stat_keys *keys, struct text key)
{
	for (size_t i = 0; i < keys->count; i++) {
		if (!text_equal(take_cell(&key), NO_VALUE) || keys->at[i].kind < KEY_CATEGORY)
			return false;
	}
	return keys->count;
}

/* Consumes a run of digits, and returns it without leading zeros. */
static struct str
take_digits(struct str *s)
{
	struct str digits = str_digits(*s);

	*s = str_after(*s, digits.len);
	while (digits.len && *digits.ptr == '0')
		digits = str_after(digits, 1);
	return digits;
}

static int
compare_texts(struct str a, struct str b)
{
	while (a.len && b.len) {
		if (is_digit(*a.ptr) && is_digit(*b.ptr)) {
			struct str left = take_digits(&a);
			struct str right = take_digits(&b);

			if (left.len != right.len)
				return left.len < right.len ? -1 : 1;
			if (!str_equal(left, right))
				return str_compare(left, right);
		} else if (*a.ptr == *b.ptr) {
			a = str_after(a, 1);
			b = str_after(b, 1);
		} else {
			break;
		}
	}
	return str_compare(a, b);
}

static bool
parse_cell(struct str cell, int128 *number)
{
	uint64_t address;

	if (!cell.len || (!is_digit(*cell.ptr) && *cell.ptr != '-'))
		return false;
	if (!parse_hex(cell, &address))
		return parse_scaled(cell, FIGURE_PLACES, number);
	*number = address * FIGURE_ONE;
	return true;
}

static int
compare_cells(struct str a, struct str b)
{
	int128 left, right;
	bool a_is_number = parse_cell(a, &left);
	bool b_is_number = parse_cell(b, &right);

	if (a_is_number != b_is_number)
		return a_is_number ? -1 : 1;

	int order = a_is_number ? (left > right) - (left < right) : compare_texts(a, b);
	return order ? order : str_compare(a, b);
}

int
keys_compare(struct text a, struct text b)
{
	int order = 0;

	while (!order && (a.len || b.len))
		order = compare_cells(text_str(take_cell(&a)), text_str(take_cell(&b)));
	return order;
}

void
keys_describe(struct buf *to, struct text key)
{
	do {
		buf_add_byte(to, '"');
		display_add(to, take_cell(&key), DESCRIBED_WIDTH);
		buf_add(to, key.len ? STR("\", ") : STR("\""));
	} while (key.len);
}

void
keys_add_headings(const struct stat_keys *keys, struct sheet *sheet)
{
	if (!keys->count)
		sheet_text(sheet, TEXT("name"));
	for (size_t i = 0; i < keys->count; i++)
		sheet_text(sheet, keys->at[i].name);
}
