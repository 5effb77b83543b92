#include "format/pprof/tables.h"

#include <inttypes.h>

#include "format/pprof/frame_filter.h"
#include "format/pprof/names.h"
#include "symbols/demangle.h"

/* Where a location's record keeps its part of the lines, in fields that it does not use. */
enum { FIRST_LINE = 0, LINE_COUNT = LOCATION_LINE };

/* In the same way: how many of its lines are dropped. The innermost come first, and go first. */
enum { DROPPED_LINES = LINE_COUNT + 1 };

/* And in a function's: 1 plus the number of its plain name, or 0. */
enum { IS_DROPPED = 0, PLAIN_NAME = FUNCTION_FILE + 1 };

enum { ID = 1 };

/* Past this, further locations are spelled anew each time. */
#define MOST_SPELLED_BYTES (32 * MIB)

struct spelled {
	uint32_t names_at, names_len, sources_at, sources_len, depth;
	uint32_t leaf_len; /* at the end of the names; 0 if a leaf must be spelled anew */
};

struct line {
	uint64_t function, number;
};

bool
pprof_read_record(struct str message, struct pprof_record *record)
{
	*record = (struct pprof_record){0};
	for (struct wire_field field; wire_next(&message, &field);) {
		if (wire_type(&field) == WIRE_VARINT && wire_number(&field) < PPROF_MOST_NUMBERS)
			record->field[wire_number(&field)] = field.value;
	}
	return !message.len;
}

bool
pprof_read_numbers(const struct wire_field *field, struct buf *numbers)
{
	struct str packed = field->bytes;

	if (wire_type(field) != WIRE_BYTES)
		BUF_PUSH(numbers, field->value);
	for (uint64_t number; wire_varint(&packed, &number);)
		BUF_PUSH(numbers, number);
	return !packed.len;
}

static struct pprof_list
list_new(struct diag *diag)
{
	return (struct pprof_list){buf_new(diag), table_new(sizeof(size_t), diag)};
}

static void
list_free(struct pprof_list *list)
{
	buf_free(&list->records);
	table_free(&list->indexes);
}

/* NULL for none. */
static inline const struct pprof_record *
list_find(const struct pprof_list *list, uint64_t id)
{
	const struct pprof_record *records = BUF_ITEMS(&list->records, struct pprof_record);

	if (id - 1 < BUF_COUNT(&list->records, struct pprof_record) &&
	    (!table_count(&list->indexes) || records[id - 1].field[ID] == id))
		return &records[id - 1];

	const size_t *index = table_find(&list->indexes, STR_OF(id));
	return index ? &records[*index] : NULL;
}

static void
list_add(struct pprof_list *list, const struct pprof_record *record)
{
	size_t index = BUF_COUNT(&list->records, struct pprof_record);
	uint64_t id = record->field[ID];

	if (list_find(list, id)) {
		diag_damage(list->records.diag, "pprof.repeated_ids",
		    "two records have the id %" PRIu64 "; kept the first", id);
		return;
	}

	struct pprof_record *slot = BUF_NEW(&list->records, struct pprof_record);
	if (!slot)
		return;
	*slot = *record;

	size_t *known = id == index + 1 ? NULL : table_add(&list->indexes, STR_OF(id), NULL);
	if (known)
		*known = index;
}

struct pprof_tables
pprof_tables_new(struct diag *diag)
{
	struct pprof_tables tables = {.diag = diag,
	    .mappings = list_new(diag),
	    .locations = list_new(diag),
	    .functions = list_new(diag),
	    .plain_names = interner_new(diag),
	    .spelled_names = interner_new(diag),
	    .spelling = ev_stack_new(diag)};

	tables.texts = tables.text_ends = tables.lines = tables.types = buf_new(diag);
	tables.comments = tables.name = tables.file = buf_new(diag);
	tables.spelled = tables.spelled_sources = buf_new(diag);
	return tables;
}

void
pprof_tables_free(struct pprof_tables *tables)
{
	list_free(&tables->mappings);
	list_free(&tables->locations);
	list_free(&tables->functions);
	interner_free(&tables->plain_names);
	interner_free(&tables->spelled_names);
	BUFS_FREE(&tables->texts, &tables->text_ends, &tables->lines, &tables->types,
	    &tables->comments, &tables->name, &tables->file, &tables->spelled,
	    &tables->spelled_sources);
	ev_stack_free(&tables->spelling);
}

static bool
read_lines(struct pprof_tables *tables, struct str message, struct pprof_record *location)
{
	location->field[DROPPED_LINES] = 0;
	location->field[FIRST_LINE] = BUF_COUNT(&tables->lines, struct line);
	for (struct wire_field field; wire_next(&message, &field);) {
		struct pprof_record record;

		if (field.tag != WIRE_TAG(LOCATION_LINE, WIRE_BYTES))
			continue;
		if (!pprof_read_record(field.bytes, &record))
			return false;

		struct line line = {record.field[LINE_FUNCTION], record.field[LINE_NUMBER]};
		BUF_PUSH(&tables->lines, line);
	}
	location->field[LINE_COUNT] =
	    BUF_COUNT(&tables->lines, struct line) - location->field[FIRST_LINE];
	return true;
}

static bool
add_message(struct pprof_tables *tables, uint32_t number, struct str message)
{
	struct pprof_record record;

	if (!pprof_read_record(message, &record) ||
	    (number == PROFILE_LOCATION && !read_lines(tables, message, &record)))
		return false;
	if (number == PROFILE_SAMPLE_TYPE)
		BUF_PUSH(&tables->types, record);
	else if (number == PROFILE_PERIOD_TYPE)
		tables->period_type = record;
	else if (number == PROFILE_MAPPING)
		list_add(&tables->mappings, &record);
	else
		list_add(
		    number == PROFILE_LOCATION ? &tables->locations : &tables->functions, &record);
	return true;
}

bool
pprof_tables_add(struct pprof_tables *tables, const struct wire_field *field)
{
	uint32_t number = wire_number(field);
	bool is_bytes = wire_type(field) == WIRE_BYTES;

	if (number > PROFILE_DOC_URL) {
		diag_count(tables->diag, "pprof.unknown_fields", 1);
		return true;
	}
	if (number == PROFILE_COMMENT)
		return pprof_read_numbers(field, &tables->comments);
	if (number == PROFILE_STRING && is_bytes) {
		text_add_bytes(&tables->texts, field->bytes);
		BUF_PUSH(&tables->text_ends, tables->texts.len);
		return true;
	}
	if (number <= PROFILE_STRING || number == PROFILE_PERIOD_TYPE)
		return is_bytes && add_message(tables, number, field->bytes);
	tables->numbers[number] = field->value;
	return !is_bytes;
}

static bool
has_text(const struct pprof_tables *tables, uint64_t index)
{
	return index < BUF_COUNT(&tables->text_ends, size_t);
}

struct text
pprof_text(const struct pprof_tables *tables, uint64_t index)
{
	const size_t *ends = BUF_ITEMS(&tables->text_ends, size_t);

	if (index && !has_text(tables, index))
		diag_damage(tables->diag, "pprof.missing_strings",
		    "the profile lacks string %" PRIu64 ", so it may be cut", index);
	if (!index || !has_text(tables, index) || ends[index] == ends[index - 1])
		return TEXT("");
	return (struct text){tables->texts.data + ends[index - 1], ends[index] - ends[index - 1]};
}

/* Empty if it has none, or has lost it. */
static struct text
name_of(const struct pprof_tables *tables, const struct pprof_record *function)
{
	uint64_t index = function->field[FUNCTION_NAME];

	if (function->field[PLAIN_NAME])
		return text_trusted(
		    interner_at(&tables->plain_names, (uint32_t)function->field[PLAIN_NAME] - 1));
	if (!has_text(tables, index))
		return TEXT("");

	struct text name = pprof_text(tables, index);
	return name.len ? name : pprof_text(tables, function->field[FUNCTION_SYSTEM_NAME]);
}

/* A name that differs from its system name was chosen by the profile's writer, and stays. */
static void
find_plain_name(struct pprof_tables *tables, struct pprof_record *function)
{
	uint64_t index = function->field[FUNCTION_SYSTEM_NAME];
	struct text system = has_text(tables, index) ? pprof_text(tables, index) : TEXT("");

	function->field[PLAIN_NAME] = 0;

	struct text given = name_of(tables, function);
	if (system.len ? !text_equal(given, system) : !may_be_mangled(text_str(given)))
		return;

	struct text plain = pprof_plain_name(given, &tables->name, &tables->file);
	if (!text_equal(plain, given))
		function->field[PLAIN_NAME] =
		    (uint32_t)(interner_add(&tables->plain_names, text_str(plain)) + 1);
}

static void
find_dropped_lines(struct pprof_tables *tables, struct pprof_record *location)
{
	for (uint64_t i = 0; i < location->field[LINE_COUNT]; i++) {
		const struct pprof_record *function = list_find(&tables->functions,
		    BUF_ITEMS(&tables->lines, struct line)[location->field[FIRST_LINE] + i]
			.function);

		if (function && function->field[IS_DROPPED])
			location->field[DROPPED_LINES] = i + 1;
	}
}

void
pprof_tables_finish(struct pprof_tables *tables)
{
	struct text drop = pprof_text(tables, tables->numbers[PROFILE_DROP_FRAMES]);
	struct frame_filter filter;
	bool has_filter = drop.len &&
	    frame_filter_open(&filter, drop,
		pprof_text(tables, tables->numbers[PROFILE_KEEP_FRAMES]), tables->diag);

	BUF_EACH (struct pprof_record, function, &tables->functions.records) {
		find_plain_name(tables, function);
		function->field[IS_DROPPED] =
		    has_filter && frame_filter_drops(&filter, name_of(tables, function));
		tables->drops_frames |= function->field[IS_DROPPED];
	}
	if (has_filter)
		frame_filter_close(&filter);
	if (!tables->drops_frames || tables->diag->stopped)
		return;
	BUF_EACH (struct pprof_record, record, &tables->locations.records)
		find_dropped_lines(tables, record);
}

/* Frames that have lost their names still differ, so the profile keeps its shape. */
COLD static void
add_missing(struct pprof_tables *tables, const char *what, uint64_t id, struct ev_stack *stack)
{
	diag_damage(tables->diag, "pprof.missing_names",
	    "the profile lacks the name of %s %" PRIu64 "; called the frame by that number", what,
	    id);
	tables->name.len = 0;
	buf_printf(&tables->name, "[%s %" PRIu64 "]", what, id);
	ev_stack_add(stack, text_in(&tables->name), TEXT(""), 0);
}

static const struct pprof_record *
mapping_of(const struct pprof_tables *tables, const struct pprof_record *location)
{
	return location ? list_find(&tables->mappings, location->field[LOCATION_MAPPING]) : NULL;
}

static struct text
path_of(const struct pprof_tables *tables, const struct pprof_record *mapping)
{
	return mapping ? pprof_text(tables, mapping->field[MAPPING_FILE]) : TEXT("");
}

/* It is named after its file, as pprof names it, and its source is the file and the offset. */
static void
add_address(
    struct pprof_tables *tables, const struct pprof_record *location, struct ev_stack *stack)
{
	const struct pprof_record *mapping = mapping_of(tables, location);
	struct text path = path_of(tables, mapping);
	uint64_t address = location->field[LOCATION_ADDRESS];
	char digits[NUMBER_SIZE];

	diag_warn(tables->diag, "pprof.unresolved_frames",
	    "a frame has an address but no function; named it after its file. "
	    "pprof -proto PROGRAM PROFILE adds the functions");
	text_keep(&tables->name, path.len ? TEXT("[") : EV_UNKNOWN_FRAME);
	text_keep(&tables->file, path);
	if (path.len) {
		buf_add(&tables->name, str_file_name(text_str(path)));
		buf_add_byte(&tables->name, ']');
		buf_add_byte(&tables->file, '+');
		address += mapping->field[MAPPING_OFFSET] - mapping->field[MAPPING_START];
	}
	buf_add(&tables->file, str_between(digits, put_hex(digits, address)));
	ev_stack_add(stack, text_in(&tables->name), text_in(&tables->file), 0);
}

static void
add_line(struct pprof_tables *tables, const struct line *line, struct ev_stack *stack)
{
	const struct pprof_record *function = list_find(&tables->functions, line->function);

	if (!function || !has_text(tables, function->field[FUNCTION_NAME])) {
		add_missing(tables, "function", line->function, stack);
		return;
	}

	struct text name = name_of(tables, function);
	struct text file = pprof_text(tables, function->field[FUNCTION_FILE]);
	uint64_t number = line->number > INT64_MAX ? 0 : line->number;
	if (tables->omits_sources)
		number = file.len = 0;
	ev_stack_add(stack, name.len ? name : EV_UNKNOWN_FRAME, file, number);
}

/* A location is dropped whole or is kept whole, unless it is dropped from an inlined call on. */
static uint64_t
dropped_lines(const struct pprof_record *location)
{
	return location->field[DROPPED_LINES] < location->field[LINE_COUNT]
	    ? location->field[DROPPED_LINES]
	    : 0;
}

static void
add_location(struct pprof_tables *tables, uint64_t id, struct ev_stack *stack)
{
	const struct pprof_record *location = list_find(&tables->locations, id);

	if (!location) {
		add_missing(tables, "location", id, stack);
		return;
	}
	if (!location->field[LINE_COUNT])
		add_address(tables, location, stack);
	for (uint64_t i = location->field[LINE_COUNT];
	     i-- > dropped_lines(location) && !tables->diag->stopped;)
		add_line(tables,
		    &BUF_ITEMS(&tables->lines, struct line)[location->field[FIRST_LINE] + i],
		    stack);
}

/* Whether adding it has nothing to count or to say. */
static bool
is_sound(const struct pprof_tables *tables, const struct pprof_record *location)
{
	const struct line *lines = BUF_ITEMS(&tables->lines, struct line);

	for (uint64_t i = 0; i < location->field[LINE_COUNT]; i++) {
		const struct pprof_record *function =
		    list_find(&tables->functions, lines[location->field[FIRST_LINE] + i].function);

		if (!function || !has_text(tables, function->field[FUNCTION_NAME]) ||
		    !has_text(tables, function->field[FUNCTION_SYSTEM_NAME]) ||
		    !has_text(tables, function->field[FUNCTION_FILE]))
			return false;
	}
	return location->field[LINE_COUNT];
}

/* The locations of one function share its name, which keeps far more of them in the cache. */
static uint32_t
keep_spelling(struct interner *spellings, struct text list)
{
	uint32_t number = interner_add(spellings, text_str(list));

	return number == INTERNER_NONE
	    ? 0
	    : (uint32_t)(interner_at(spellings, number).ptr - spellings->bytes.data);
}

static NOINLINE void
spell_location(struct pprof_tables *tables, const struct pprof_record *location,
    struct spelled *spelled, bool is_leaf)
{
	bool says_nothing = is_sound(tables, location);

	if ((is_leaf && !says_nothing) ||
	    tables->spelled_names.bytes.len + tables->spelled_sources.len >= MOST_SPELLED_BYTES)
		return;
	ev_stack_clear(&tables->spelling);
	add_location(tables, location->field[ID], &tables->spelling);

	struct ev_frames frames = ev_stack_frames(&tables->spelling);
	struct text leaf = tables->spelling.leaf;
	uint32_t names_at = keep_spelling(&tables->spelled_names, frames.names);
	uint32_t sources_at = (uint32_t)tables->spelled_sources.len;
	text_add(&tables->spelled_sources, frames.sources);
	if (!tables->diag->stopped)
		*spelled = (struct spelled){names_at, (uint32_t)frames.names.len, sources_at,
		    (uint32_t)frames.sources.len, (uint32_t)frames.depth,
		    says_nothing && scan(leaf.ptr, leaf.len, find_semicolon) == leaf.len
			? (uint32_t)leaf.len
			: 0};
}

/* NULL for a location that must be spelled anew. */
ALWAYS_INLINE const struct spelled *
find_spelled(struct pprof_tables *tables, uint64_t id, bool is_leaf)
{
	const struct pprof_record *location = list_find(&tables->locations, id);

	if (!location)
		return NULL;

	size_t index =
	    (size_t)(location - BUF_ITEMS(&tables->locations.records, struct pprof_record));
	struct spelled *spelled = BUF_SLOT(&tables->spelled, struct spelled, index);
	if (spelled && !spelled->depth)
		spell_location(tables, location, spelled, is_leaf);
	return spelled && (is_leaf ? spelled->leaf_len : spelled->depth) ? spelled : NULL;
}

/* A large profile's locations are not in the cache. An id is nearly always the index plus 1. */
static void
fetch_spelled(const struct pprof_tables *tables, const uint64_t *locations, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (locations[i] - 1 >= BUF_COUNT(&tables->spelled, struct spelled))
			continue;

		const struct spelled *spelled =
		    &BUF_ITEMS(&tables->spelled, struct spelled)[locations[i] - 1];
		if (spelled->sources_len) {
			const char *sources = tables->spelled_sources.data + spelled->sources_at;

			__builtin_prefetch(sources);
			__builtin_prefetch(sources + spelled->sources_len);
		}
	}
}

/* From the leaf. As in pprof, nothing is dropped before the first frame that is not to be. */
static size_t
count_dropped(const struct pprof_tables *tables, const uint64_t *locations, size_t count)
{
	bool has_kept = false;

	for (size_t i = count; i-- > 0;) {
		const struct pprof_record *location = list_find(&tables->locations, locations[i]);

		if (!location || !location->field[DROPPED_LINES]) {
			has_kept = true;
		} else if (has_kept) {
			diag_count(tables->diag, "pprof.shortened_stacks", 1);
			return i + !dropped_lines(location);
		}
	}
	return 0;
}

ALWAYS_INLINE void
add_spelled(
    const struct pprof_tables *tables, const struct spelled *spelled, struct ev_stack *stack)
{
	struct ev_frames frames = {
	    {tables->spelled_names.bytes.data + spelled->names_at, spelled->names_len}, {0},
	    spelled->depth};

	if (spelled->sources_len && !tables->omits_sources)
		frames.sources = (struct text){
		    tables->spelled_sources.data + spelled->sources_at, spelled->sources_len};
	ev_stack_add_frames(stack, &frames);
	stack->leaf = text_after(frames.names, frames.names.len - spelled->leaf_len);
}

void
pprof_add_frames(
    struct pprof_tables *tables, const uint64_t *locations, size_t count, struct ev_stack *stack)
{
	size_t leaf = tables->drops_frames ? count_dropped(tables, locations, count) : 0;

	if (!tables->omits_sources)
		fetch_spelled(tables, locations, count);
	for (size_t i = count; i-- > leaf && !tables->diag->stopped;) {
		const struct spelled *spelled = find_spelled(tables, locations[i], i == leaf);

		if (spelled)
			add_spelled(tables, spelled, stack);
		else
			add_location(tables, locations[i], stack);
		if (tables->adds_libraries)
			ev_stack_add_library(stack,
			    path_of(tables,
				mapping_of(tables, list_find(&tables->locations, locations[i]))));
	}
}
