#include "format/gotrace/tables.h"

#include <inttypes.h>

#include "ev/sample.h"
#include "format/gotrace/layout.h"

struct string {
	size_t start; /* in the texts */
	uint32_t len;
	bool is_known;
	const char *kept; /* or NULL */
};

struct go_tables
go_tables_new(struct diag *diag)
{
	struct buf empty = buf_new(diag);

	return (struct go_tables){empty, empty, empty, empty, table_new(1, diag)};
}

void
go_tables_clear(struct go_tables *tables)
{
	tables->strings.len = tables->texts.len = tables->stacks.len = tables->frames.len = 0;
}

void
go_tables_free(struct go_tables *tables)
{
	BUFS_FREE(&tables->strings, &tables->texts, &tables->stacks, &tables->frames);
	table_free(&tables->kept);
}

bool
go_read_strings(struct go_tables *tables, struct str records, uint64_t limit)
{
	while (records.len) {
		uint64_t id, len;

		if (!go_take_type(&records, GO_STRING) || !wire_varint(&records, &id) ||
		    !wire_varint(&records, &len) || id >= limit || len > records.len)
			return false;

		struct string *string = BUF_SLOT(&tables->strings, struct string, (size_t)id);
		size_t start = tables->texts.len;
		if (!string)
			return false;
		text_add_bytes(&tables->texts, (struct str){records.ptr, (size_t)len});
		*string = (struct string){start, (uint32_t)(tables->texts.len - start), true};
		records = str_after(records, (size_t)len);
	}
	return true;
}

bool
go_read_stacks(struct go_tables *tables, struct str records, uint64_t limit)
{
	while (records.len) {
		size_t leaf = BUF_COUNT(&tables->frames, struct go_frame);
		uint64_t id, depth, parts[4];

		if (!go_take_type(&records, GO_STACK) || !wire_varint(&records, &id) ||
		    !wire_varint(&records, &depth) || id >= limit || depth > GO_MOST_FRAMES)
			return false;
		for (uint64_t i = 0; i < depth; i++) {
			struct go_frame *frame = BUF_NEW(&tables->frames, struct go_frame);

			if (!frame || !go_take_numbers(&records, parts, COUNT_OF(parts)))
				return false;
			*frame = (struct go_frame){parts[1], parts[2], parts[3]};
		}

		struct go_stack *stack = BUF_SLOT(&tables->stacks, struct go_stack, (size_t)id);
		if (!stack)
			return false;
		*stack = (struct go_stack){leaf, (uint8_t)depth};
	}
	return true;
}

static COLD void
report_missing(const struct go_tables *tables, const char *what, uint64_t id)
{
	if (tables->is_whole)
		diag_damage(tables->texts.diag, "gotrace.unknown_ids",
		    "%s %" PRIu64 " is used, but not defined", what, id);
}

static struct string *
find_string(struct go_tables *tables, uint64_t id)
{
	struct string *strings = BUF_ITEMS(&tables->strings, struct string);

	return id < BUF_COUNT(&tables->strings, struct string) && strings[id].is_known
	    ? &strings[id]
	    : NULL;
}

struct text
go_string(struct go_tables *tables, uint64_t id)
{
	const struct string *string = find_string(tables, id);

	if (string && string->len)
		return (struct text){tables->texts.data + string->start, string->len};
	if (string || !id)
		return TEXT("");
	report_missing(tables, "string", id);
	return EV_UNKNOWN_FRAME;
}

struct text
go_keep(struct go_tables *tables, struct text text)
{
	const void *entry = table_add(&tables->kept, text_str(text), NULL);

	return entry ? text_trusted(table_key(&tables->kept, entry)) : TEXT("");
}

struct text
go_kept_string(struct go_tables *tables, uint64_t id)
{
	struct string *string = find_string(tables, id);

	if (string && string->kept)
		return (struct text){string->kept, string->len};

	struct text kept = go_keep(tables, go_string(tables, id));
	if (string && kept.len)
		string->kept = kept.ptr;
	return kept;
}

static bool
starts_with_any(struct text function, const char *const *starts)
{
	while (*starts && !str_starts(text_str(function), str_from(*starts)))
		starts++;
	return *starts != NULL;
}

bool
go_is_of_runtime(struct text function)
{
	static const char *const starts[] = {"runtime.", "runtime/", "os/signal.", NULL};

	return starts_with_any(function, starts) && !text_equal(function, TEXT("runtime.main"));
}

/* These packages wait on behalf of their callers. */
static bool
only_waits(struct text function)
{
	static const char *const starts[] = {"internal/", "sync.", "time.", "syscall.", "os.",
	    "net.", "io.", "bufio.", "crypto/tls.", "golang.org/x/sys/", NULL};

	return go_is_of_runtime(function) || starts_with_any(function, starts);
}

static void
judge(struct go_tables *tables, struct go_stack *stack)
{
	struct text function = go_string(tables, go_frame(tables, stack, 0)->function);

	while (only_waits(function) && stack->caller + 1 < stack->depth)
		function = go_string(tables, go_frame(tables, stack, ++stack->caller)->function);
	stack->is_idle = go_is_of_runtime(function);
	stack->is_judged = true;
}

const struct go_stack *
go_stack(struct go_tables *tables, uint64_t id)
{
	struct go_stack *stacks = BUF_ITEMS(&tables->stacks, struct go_stack);

	if (id >= BUF_COUNT(&tables->stacks, struct go_stack) || !stacks[id].depth) {
		if (id)
			report_missing(tables, "stack", id);
		return NULL;
	}
	if (!stacks[id].is_judged)
		judge(tables, &stacks[id]);
	return &stacks[id];
}
