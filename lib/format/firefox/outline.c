#include "format/firefox/outline.h"

#include "base/utf8.h"

/* Firefox puts its other processes straight under the first. */
#define MOST_PROCESS_DEPTH 16

static const struct column sample_columns[] = {{"time", CELL_AMOUNT}, {"timeDeltas", CELL_AMOUNT},
    {"stack"}, {"weight", CELL_AMOUNT}, {"threadCPUDelta", CELL_AMOUNT}, {0}};
static const struct column counter_columns[] = {
    {"time", CELL_AMOUNT}, {"timeDeltas", CELL_AMOUNT}, {"count", CELL_AMOUNT}, {"number"}, {0}};
static const struct column marker_columns[] = {{"name"}, {"time", CELL_AMOUNT},
    {"startTime", CELL_AMOUNT}, {"endTime", CELL_AMOUNT}, {"phase"}, {"category"},
    {"data", CELL_PAYLOAD}, {0}};

static const struct {
	const char *key;
	struct column columns[MOST_COLUMNS];
} stack_parts[STACK_PARTS] = {
    {"stackTable", {{"frame"}, {"prefix"}, {"prefixOffset"}}},
    {"frameTable", {{"location"}, {"func"}, {"address"}, {"lib"}, {"line"}, {"category"}}},
    {"funcTable", {{"name"}, {"resource"}, {"fileName"}, {"source"}, {"lineNumber"}}},
    {"resourceTable", {{"lib"}}},
    {"sources", {{"filename"}}},
};

/* Each of these takes the value of the key in hand if that is its key, and says whether it was. */
static bool
takes_text(struct outline *outline, struct json_walk *walk, struct str key, uint32_t *number)
{
	struct str value;

	if (!json_walk_key_is(walk, key) || json_peek(walk->in) == 'n')
		return false;
	if (json_walk_text(walk, &value)) {
		struct text text = text_of(&outline->text, json_unescape(value, &outline->bytes));

		*number = text.len ? interner_add(&outline->texts, text_str(text)) + 1 : 0;
	}
	return true;
}

static bool
takes_offset(struct json_walk *walk, struct str key, char mark, uint64_t *offset)
{
	if (!json_walk_key_is(walk, key) || json_peek(walk->in) != mark)
		return false;
	*offset = input_offset(walk->in);
	skim_past(walk);
	return true;
}

static bool
takes_table(
    struct json_walk *walk, struct str key, const struct column *columns, struct table_place *table)
{
	if (!json_walk_key_is(walk, key))
		return false;
	table_place_read(table, columns, walk);
	return true;
}

static bool
takes_stack_part(struct json_walk *walk, struct stack_places *places)
{
	for (size_t i = 0; i < STACK_PARTS; i++) {
		if (takes_table(walk, str_from(stack_parts[i].key), stack_parts[i].columns,
			&places->tables[i]))
			return true;
	}
	return takes_offset(walk, STR("stringArray"), '[', &places->strings) ||
	    takes_offset(walk, STR("stringTable"), '[', &places->strings) ||
	    takes_offset(walk, STR("libs"), '[', &places->libraries);
}

/* Passes over a value that is not read, and counts it if it is one with events of its own. */
static void
skip_member(struct json_walk *walk)
{
	bool has_events = str_starts(buf_str(&walk->key), STR("jsTracer")) ||
	    json_walk_key_is(walk, STR("profilerOverhead"));
	uint64_t start = json_opens(json_peek(walk->in)) ? input_offset(walk->in) : UINT64_MAX;

	skim_past(walk);
	if (has_events && start < input_offset(walk->in) - strlen("[]"))
		diag_warn(walk->in->diag, "firefox.unread_tables", "left out the table \"%.*s\"",
		    STR_ARG(buf_str(&walk->key)));
}

/* Moves into the next object of an array. */
static bool
enters_object(struct json_walk *walk, const char *what)
{
	while (json_walk_element(walk)) {
		if (json_accept(walk->in, '{'))
			return true;
		diag_damage(
		    walk->in->diag, "firefox.bad_records", "%s is not an object; skipped it", what);
		skim_past(walk);
	}
	return false;
}

static void
read_thread(struct outline *outline, struct json_walk *walk, uint32_t process)
{
	struct outline_thread thread = {process};

	while (json_walk_key(walk)) {
		if (!takes_text(outline, walk, STR("name"), &thread.name) &&
		    !takes_text(outline, walk, STR("pid"), &thread.pid) &&
		    !takes_text(outline, walk, STR("tid"), &thread.tid) &&
		    !takes_text(outline, walk, STR("processName"), &thread.process_name) &&
		    !takes_text(outline, walk, STR("processType"), &thread.process_type) &&
		    !takes_text(outline, walk, STR("eTLD+1"), &thread.site) &&
		    !takes_table(walk, STR("samples"), sample_columns, &thread.samples) &&
		    !takes_table(walk, STR("markers"), marker_columns, &thread.markers) &&
		    !takes_table(
			walk, STR("jsAllocations"), sample_columns, &thread.js_allocations) &&
		    !takes_table(walk, STR("nativeAllocations"), sample_columns,
			&thread.native_allocations) &&
		    !takes_stack_part(walk, &thread.own))
			skip_member(walk);
	}
	BUF_PUSH(&outline->threads, thread);

	struct outline_process *owner =
	    BUF_SLOT(&outline->processes, struct outline_process, process);
	if (owner && !owner->pid)
		owner->pid = thread.pid;
}

/* In older versions a counter has its samples in a group, or in a list of groups. */
static void
read_group(struct outline *outline, struct json_walk *walk)
{
	struct outline_counter group = {0};

	while (json_walk_key(walk)) {
		if (!takes_text(outline, walk, STR("id"), &group.group) &&
		    !takes_table(walk, STR("samples"), counter_columns, &group.samples))
			skim_past(walk);
	}
	BUF_PUSH(&outline->counters, group);
}

static bool
takes_groups(struct outline *outline, struct json_walk *walk, struct str key)
{
	if (json_walk_enter(walk, key, '{')) {
		read_group(outline, walk);
		return true;
	}
	if (!json_walk_enter(walk, key, '['))
		return false;
	while (enters_object(walk, "a counter's group"))
		read_group(outline, walk);
	return true;
}

static bool
takes_display(struct outline *outline, struct json_walk *walk, struct outline_counter *counter)
{
	if (!json_walk_enter(walk, STR("display"), '{'))
		return false;
	while (json_walk_key(walk)) {
		if (!takes_text(outline, walk, STR("graphType"), &counter->graph))
			skim_past(walk);
	}
	return true;
}

static void
read_counter(struct outline *outline, struct json_walk *walk, uint32_t process)
{
	size_t first = BUF_COUNT(&outline->counters, struct outline_counter);
	struct outline_counter counter = {process};

	while (json_walk_key(walk)) {
		if (!takes_text(outline, walk, STR("name"), &counter.name) &&
		    !takes_text(outline, walk, STR("pid"), &counter.pid) &&
		    !takes_text(outline, walk, STR("category"), &counter.category) &&
		    !takes_text(outline, walk, STR("description"), &counter.description) &&
		    !takes_table(walk, STR("samples"), counter_columns, &counter.samples) &&
		    !takes_groups(outline, walk, STR("sample_groups")) &&
		    !takes_groups(outline, walk, STR("sampleGroups")) &&
		    !takes_display(outline, walk, &counter))
			skim_past(walk);
	}
	BUF_PUSH(&outline->counters, counter);
	for (size_t i = first; i < BUF_COUNT(&outline->counters, struct outline_counter); i++) {
		struct outline_counter *group =
		    &BUF_ITEMS(&outline->counters, struct outline_counter)[i];

		counter.samples = group->samples;
		counter.group = i > first ? group->group : 0;
		*group = counter;
	}
}

static void
read_shared(struct outline *outline, struct json_walk *walk)
{
	while (json_walk_key(walk)) {
		if (!takes_stack_part(walk, &outline->shared))
			skim_past(walk);
	}
}

static void
read_process(struct outline *outline, struct json_walk *walk, unsigned depth)
{
	uint32_t number = (uint32_t)BUF_COUNT(&outline->processes, struct outline_process);
	struct outline_process *process;

	if (depth > MOST_PROCESS_DEPTH)
		diag_fail(walk->in->diag, "processes are nested over %d deep", MOST_PROCESS_DEPTH);
	while ((process = BUF_SLOT(&outline->processes, struct outline_process, number)) &&
	    !walk->in->diag->stopped && json_walk_key(walk)) {
		if (json_walk_enter(walk, STR("threads"), '[')) {
			outline->has_threads = true;
			while (enters_object(walk, "a thread"))
				read_thread(outline, walk, number);
		} else if (json_walk_enter(walk, STR("counters"), '[')) {
			while (enters_object(walk, "a counter"))
				read_counter(outline, walk, number);
		} else if (json_walk_enter(walk, STR("processes"), '[')) {
			while (enters_object(walk, "a process"))
				read_process(outline, walk, depth + 1);
		} else if (json_walk_enter(walk, STR("shared"), '{')) {
			read_shared(outline, walk);
		} else if (!takes_offset(walk, STR("meta"), '{', &process->meta) &&
		    !takes_offset(walk, STR("libs"), '[', &process->libraries)) {
			skip_member(walk);
		}
	}
}

struct outline
gecko_outline_read(struct json_walk *walk)
{
	struct diag *diag = walk->in->diag;
	struct outline outline = {.texts = interner_new(diag)};

	outline.processes = outline.threads = outline.counters = buf_new(diag);
	outline.text = outline.bytes = buf_new(diag);
	input_accept(walk->in, STR(UTF8_BOM));
	if (!json_accept(walk->in, '{'))
		json_walk_lose(walk, "an object");
	read_process(&outline, walk, 0);
	if (!walk->lost && json_peek(walk->in) >= 0)
		json_walk_lose(walk, "nothing after the object");
	return outline;
}

void
gecko_outline_free(struct outline *outline)
{
	interner_free(&outline->texts);
	BUFS_FREE(&outline->processes, &outline->threads, &outline->counters, &outline->text,
	    &outline->bytes);
}
