#include "select/keys.h"

#include "select/kind.h"

#define NO_VALUE TEXT("-")

/* The bits in a keys_found for the key at an index. */
#define AS_WORD(index) (1U << (index))
#define AS_ARGUMENT(index) (1U << (MOST_KEYS + (index)))

static const char *const part_words[FRAME_PARTS] = {
    [PART_LINE] = "source_line", [PART_FILE] = "source_file", [PART_LIBRARY] = "library"};

static enum frame_part
part_named(const char *word)
{
	enum frame_part part = PART_LIBRARY;

	while (part && strcmp(word, part_words[part]) != 0)
		part--;
	return part;
}

const char *
keys_choice(size_t index)
{
	if (index < KEY_ARGUMENT)
		return key_word((enum key)index);
	return index - KEY_ARGUMENT + 1 < FRAME_PARTS ? part_words[index - KEY_ARGUMENT + 1] : NULL;
}

const char *
keys_take(const char *text, void *into)
{
	struct keys *keys = into;
	struct str name = str_without(str_from(text), STR("="));
	enum key key = key_named(str_from(text));

	if (!name.len || keys->count == MOST_KEYS)
		return name.len ? "to be given at most 8 times" : "a key";

	/* Real traces have arguments such as "thread" and "kind". */
	bool is_sure =
	    key == KEY_ARGUMENT || (key <= KEY_TRACK && strcmp(text, key_word(key)) == 0);
	keys->at[keys->count] =
	    (struct group_key){key, part_named(text), !is_sure, buf_new(keys->diag)};
	text_of(&keys->at[keys->count++].name, name);
	return NULL;
}

void
keys_free(struct keys *keys)
{
	for (size_t i = 0; i < keys->count; i++)
		buf_free(&keys->at[i].name);
}

void
keys_need(const struct keys *keys, struct ev_needs *needs, struct key_search *search)
{
	for (const struct group_key *key = keys->at; key < keys->at + keys->count; key++) {
		if (key->key == KEY_ARGUMENT || key->is_in_doubt)
			needs->ignores_slice_arguments = false;
		needs->source_lines |= key->part == PART_LINE || key->part == PART_FILE;
		needs->hot_lines |= key->part == PART_LINE;
		needs->libraries |= key->part == PART_LIBRARY;
		if (key->key == KEY_ARGUMENT) {
			ev_need_argument(needs, buf_str(&key->name));
			key_search_add(search, text_in(&key->name));
		}
	}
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
add_cell(struct buf *to, enum key key, const struct ev *ev, enum kind kind)
{
	char number[NUMBER_SIZE];

	if (key == KEY_CATEGORY)
		return add_value(to, ev->fields, TEXT("@cat"));
	if (key == KEY_KIND)
		buf_add(to, str_from(kind_word(kind == KIND_SLICES ? kind_of_event(ev) : kind)));
	else if (key == KEY_DURATION)
		buf_add(to, str_between(number, put_nanoseconds(number, ev->duration)));
	else
		text_add(to, key == KEY_NAME ? ev->name : ev->process);
	if (key == KEY_TRACK) {
		buf_add_byte(to, '\t');
		text_add(to, ev->track);
	}
	return true;
}

/* The `file` of an SPE record is its program or library, and that of a slice is its source. */
static struct text
part_of_event(enum frame_part part, const struct ev *ev)
{
	struct text file = ev_file_of_slice(ev);

	if (ev_is_spe_record(ev))
		return part == PART_LIBRARY ? text_trusted(str_file_name(text_str(file)))
					    : TEXT("");
	return part == PART_LIBRARY ? TEXT("") : file;
}

static bool
add_part(struct buf *to, enum frame_part part, const struct ev *ev, const struct ev_frame *frame)
{
	struct text value = !frame ? part_of_event(part, ev)
	    : part == PART_LIBRARY ? frame->library
				   : frame->source;

	if (frame && part == PART_FILE)
		(void)ev_take_line(&value);
	text_add(to, value.len ? value : NO_VALUE);

	struct text line = !frame && value.len && part == PART_LINE
	    ? ev_find_field(ev->fields, TEXT("line"))
	    : TEXT("");
	if (line.len) {
		buf_add_byte(to, ':');
		text_add(to, line);
	}
	return value.len;
}

/* A key in doubt has the argument's cell, and then the word's. */
struct text
keys_of_event(const struct keys *keys, const struct ev *ev, enum kind kind,
    const struct ev_frame *frame, struct buf *store, keys_found *found)
{
	store->len = 0;
	for (size_t i = 0; i < keys->count; i++) {
		const struct group_key *key = &keys->at[i];

		if (i)
			buf_add_byte(store, '\t');
		if (key->part && !ev_find_field(ev->fields, text_in(&key->name)).ptr)
			*found |= add_part(store, key->part, ev, frame) ? AS_ARGUMENT(i) : 0;
		else if (key->key == KEY_ARGUMENT || key->is_in_doubt)
			*found |=
			    add_value(store, ev->fields, text_in(&key->name)) ? AS_ARGUMENT(i) : 0;
		if (key->is_in_doubt)
			buf_add_byte(store, '\t');
		if (key->key != KEY_ARGUMENT)
			*found |= add_cell(store, key->key, ev, kind) ? AS_WORD(i) : 0;
	}
	return text_in(store);
}

struct text
keys_pick_fields(const struct keys *keys, struct text fields, struct buf *store)
{
	store->len = 0;
	for (struct ev_field field; ev_next_field(&fields, &field);) {
		bool is_wanted = text_equal(field.key, TEXT("@cat"));

		for (size_t i = 0; i < keys->count; i++)
			is_wanted |= text_equal(field.key, text_in(&keys->at[i].name));
		if (is_wanted)
			ev_add_field(store, &field);
	}
	return text_in(store);
}

bool
keys_have_parts(const struct keys *keys)
{
	for (size_t i = 0; i < keys->count; i++) {
		if (keys->at[i].part)
			return true;
	}
	return false;
}

bool
keys_are_rough(const struct keys *keys)
{
	for (size_t i = 0; i < keys->count; i++) {
		if (keys->at[i].is_in_doubt)
			return true;
	}
	return keys_have(keys, PLACE_KEYS);
}

void
keys_settle(struct keys *keys, keys_found found)
{
	for (size_t i = 0; i < keys->count; i++) {
		if (found & AS_ARGUMENT(i))
			keys->at[i].key = KEY_ARGUMENT;
	}
}

static void
add_title(struct buf *to, const struct group_key *key, struct text *rough, struct ev_tracks *tracks)
{
	bool has_track =
	    key->is_in_doubt ? key_named(buf_str(&key->name)) == KEY_TRACK : key->key == KEY_TRACK;
	struct text first = take_cell(rough);
	struct text cell = key->is_in_doubt ? take_cell(rough) : first;
	struct text track_id = has_track ? take_cell(rough) : TEXT("");
	size_t start = to->len;
	const struct ev_process *process;
	const struct ev_track *track;

	if (!set_has(PLACE_KEYS, key->key)) {
		text_add(to, key->key == KEY_ARGUMENT ? first : cell);
		return;
	}
	if (key->key == KEY_PROCESS && (process = ev_tracks_process(tracks, cell)))
		ev_add_process_title(to, process, false);
	if (key->key == KEY_TRACK && (track = ev_tracks_add(tracks, cell, track_id, 0)))
		ev_add_track_title(to, track, false);
	if (to->len == start)
		text_add(to, NO_VALUE);
}

struct text
keys_finish(const struct keys *keys, struct text rough, struct ev_tracks *tracks, struct buf *store)
{
	store->len = 0;
	for (size_t i = 0; i < keys->count; i++) {
		if (i)
			buf_add_byte(store, '\t');
		add_title(store, &keys->at[i], &rough, tracks);
	}
	return text_in(store);
}

bool
keys_have(const struct keys *keys, key_set set)
{
	for (size_t i = 0; i < keys->count; i++) {
		if (set_has(set, keys->at[i].key))
			return true;
	}
	return !keys->count && set_has(set, KEY_NAME);
}

static bool
is_found(const struct keys *keys, keys_found found, size_t i)
{
	return found & (keys->at[i].key == KEY_ARGUMENT ? AS_ARGUMENT(i) : AS_WORD(i));
}

bool
keys_all_found(const struct keys *keys, keys_found found)
{
	size_t i = 0;

	while (i < keys->count && is_found(keys, found, i))
		i++;
	return i == keys->count;
}

void
keys_warn_of_missing(
    const struct keys *keys, keys_found found, const char *events, struct key_search *search)
{
	for (size_t i = 0; i < keys->count; i++) {
		struct text name = text_in(&keys->at[i].name);

		if (is_found(keys, found, i))
			continue;
		if (keys->at[i].part)
			diag_say(keys->diag, "-b %.*s matches nothing: none of the %s has one; %s",
			    STR_ARG(name), events,
			    keys->at[i].part == PART_LIBRARY
				? "to keep libraries in ev text, give its reader --add-sources"
				: "native code must be built with -g, and its perf.data read here "
				  "or with --add-sources");
		else
			diag_say(keys->diag, "-b %.*s matches nothing: none of the %s has %s%s",
			    STR_ARG(name), events,
			    keys->at[i].key == KEY_CATEGORY ? "a category" : "that key",
			    key_search_advice(search, name, true));
	}
}

bool
keys_lack_values(const struct keys *keys, struct text key)
{
	for (size_t i = 0; i < keys->count; i++) {
		if (!text_equal(take_cell(&key), NO_VALUE) ||
		    !(keys->at[i].is_in_doubt || keys->at[i].key == KEY_CATEGORY ||
			keys->at[i].key == KEY_ARGUMENT))
			return false;
	}
	return keys->count;
}
