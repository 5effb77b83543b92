#include "format/firefox/labels.h"

#include "format/perf/frames.h"

struct labels
gecko_labels_new(struct libraries *libraries)
{
	struct diag *diag = libraries->key.diag;
	struct labels labels = {
	    libraries, gecko_strings_new(diag), .made_names = table_new(1, diag)};

	labels.mappings = labels.frames = labels.all = buf_new(diag);
	labels.by_address = labels.name = buf_new(diag);
	labels.unknown = (struct label){EV_UNKNOWN_FRAME, TEXT(""), TEXT("")};
	return labels;
}

void
gecko_labels_free(struct labels *labels)
{
	gecko_strings_free(&labels->strings);
	table_free(&labels->made_names);
	BUFS_FREE(
	    &labels->mappings, &labels->frames, &labels->all, &labels->by_address, &labels->name);
}

void
gecko_labels_load_strings(struct labels *labels, struct json_walk *walk, uint64_t offset)
{
	labels->strings.texts.len = labels->strings.ends.len = 0;
	if (offset) {
		walk_from(walk, offset + 1);
		gecko_strings_read(&labels->strings, walk);
	}
}

static int
compare_starts(const void *a, const void *b)
{
	const struct mapping *first = a, *second = b;

	return (first->start > second->start) - (first->start < second->start);
}

void
gecko_labels_load_libraries(struct labels *labels, struct json_walk *walk, uint64_t offset)
{
	labels->mappings.len = labels->by_address.len = 0;
	if (offset) {
		walk_from(walk, offset + 1);
		gecko_libraries_read(labels->libraries, walk, &labels->mappings);
	}
	buf_add(&labels->by_address, buf_str(&labels->mappings));
	BUF_SORT(&labels->by_address, struct mapping, compare_starts);
}

/* A lasting copy of the name in hand. */
static struct text
keep_name(struct labels *labels)
{
	const void *kept = table_add(&labels->made_names, buf_str(&labels->name), NULL);

	labels->name.len = 0;
	return kept ? text_trusted(table_key(&labels->made_names, kept)) : EV_UNKNOWN_FRAME;
}

static void
name_address(struct labels *labels, struct library *library, uint64_t address, struct label *label)
{
	label->library = text_in(&library->name);
	label->name = gecko_libraries_function(labels->libraries, library, address, &label->source);
	if (label->name.len)
		return;
	perf_add_file_and_offset(&labels->name, buf_str(&library->path), address);
	label->name = keep_name(labels);
	label->lacks_symbol = library;
}

/* NULL if no library is there. */
static const struct mapping *
mapping_at(const struct labels *labels, uint64_t address)
{
	const struct mapping *mappings = BUF_ITEMS(&labels->by_address, struct mapping);
	size_t low = 0, high = BUF_COUNT(&labels->by_address, struct mapping);

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (mappings[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && address < mappings[low - 1].end && mappings[low - 1].library
	    ? &mappings[low - 1]
	    : NULL;
}

/* Takes a mark and a number off the end of a text. */
static bool
take_last_number(struct str *text, struct str mark, uint64_t *number)
{
	struct str rest = str_without_digits(*text);

	if (!str_ends(rest, mark) || !parse_uint(str_after(*text, rest.len), number))
		return false;
	*text = str_without(rest, mark);
	return true;
}

/* "NAME (URL:LINE:COLUMN)[SOURCE]", where the last two may be missing; or "URL:LINE:COLUMN". */
static bool
split_script(struct labels *labels, struct label *label)
{
	struct str text = text_str(label->name);
	struct str rest = str_without(text, STR("]"));
	uint64_t line, earlier;

	if (rest.len < text.len && take_last_number(&rest, STR("["), &line))
		text = rest;
	rest = str_without(text, STR(")"));

	bool has_name = rest.len < text.len;
	if (!take_last_number(&rest, STR(":"), &line))
		return false;

	bool has_column = take_last_number(&rest, STR(":"), &earlier);
	struct str file = has_name ? str_find(rest, STR(" (")) : rest;
	if (has_name ? !file.len : !has_column || str_find(rest, STR(" ")).len)
		return false;
	label->name.len = rest.len - file.len;
	label->file = text_trusted(str_after(file, has_name ? 2 : 0));
	line = has_column ? earlier : line;
	label->line = label->line ? label->line : (uint32_t)line;
	if (!label->name.len) {
		ev_add_anonymous(&labels->name, label->file);
		buf_add_byte(&labels->name, ':');
		text_add_uint(&labels->name, line);
		label->name = keep_name(labels);
	}
	return true;
}

/* "NAME (in LIBRARY)", which an offset or a line may follow. */
static bool
split_native(struct label *label)
{
	struct str library = str_find(text_str(label->name), STR(" (in "));
	struct str after = str_find(library, STR(")"));

	if (!after.len || library.len == label->name.len)
		return false;
	label->name.len -= library.len;
	label->library = text_trusted(str_between(library.ptr + strlen(" (in "), after.ptr));
	return true;
}

static void
read_location(struct labels *labels, bool is_return, struct label *label)
{
	const struct mapping *mapping;
	uint64_t address;

	if (!parse_hex(text_str(label->name), &address)) {
		if (!split_native(label))
			split_script(labels, label);
	} else if ((mapping = mapping_at(labels, address - is_return))) {
		name_address(labels, mapping->library,
		    address - is_return - mapping->start + mapping->offset, label);
	}
}

/* A function that has not been looked up is named by its address. */
static void
read_function(struct labels *labels, const struct frame *frame, bool is_return, struct label *label)
{
	struct library *library = frame->library < BUF_COUNT(&labels->mappings, struct mapping)
	    ? BUF_ITEMS(&labels->mappings, struct mapping)[frame->library].library
	    : NULL;
	uint64_t address;

	label->file = gecko_strings_at(&labels->strings, frame->file);
	if (library && frame->address >= is_return && parse_hex(text_str(label->name), &address))
		name_address(labels, library, (uint64_t)frame->address - is_return, label);
	else if (library)
		label->library = text_in(&library->name);
}

struct label *
gecko_labels_make(struct labels *labels, struct frame *frame, bool is_caller)
{
	bool is_return = is_caller && labels->has_return_addresses;

	if (!frame || frame->name >= gecko_strings_count(&labels->strings)) {
		diag_damage(labels->all.diag, "firefox.missing_frames",
		    "the file lacks a frame or its name; showed it as [unknown]");
		return &labels->unknown;
	}

	struct label label = {gecko_strings_at(&labels->strings, frame->name), TEXT(""), TEXT(""),
	    frame->line == NO_INDEX ? 0 : frame->line};
	if (labels->is_raw)
		read_location(labels, is_return, &label);
	else
		read_function(labels, frame, is_return, &label);
	if (!label.name.len)
		label.name = EV_ANONYMOUS;
	if (!label.file.len)
		label.line = 0;
	struct label *kept = BUF_NEW(&labels->all, struct label);
	if (!kept)
		return &labels->unknown;
	*kept = label;
	frame->labels[is_caller] = (uint32_t)BUF_COUNT(&labels->all, struct label);
	return kept;
}
