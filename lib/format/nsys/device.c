/* What happened on the GPUs, with the categories, names and arguments that PyTorch gives it. */
#include "format/nsys/reader.h"

#define COLUMNS "start end globalPid deviceId contextId streamId correlationId "
enum { DEVICE = NSYS_OWN_COLUMNS, CONTEXT, STREAM, CORRELATION, OWN_COLUMNS };

#define WORD_FOR(words, number) word_for(words, COUNT_OF(words), number)

static const char *const copy_kinds[] = {NULL, "HtoD", "DtoH", "HtoA", "AtoH", "AtoA", "AtoD",
    "DtoA", "DtoD", "HtoH", "PtoP", "Unified HtoD", "Unified DtoH", "Unified DtoD"};
static const char *const memory_kinds[] = {
    "Pageable", "Pinned", "Device", "Array", "Managed", "Device Static", "Managed Static"};
static const char *const sync_kinds[] = {
    NULL, "Event Sync", "Stream Wait Event", "Stream Sync", "Context Sync"};

/* Empty for a kind that is unknown. */
static struct str
word_for(const char *const *words, size_t count, int64_t number)
{
	return (uint64_t)number < count && words[number] ? str_from(words[number]) : STR("");
}

static struct str
memory_kind(const struct sql_rows *row, int column)
{
	int64_t kind;

	return sql_has_int(row, column, &kind) ? WORD_FOR(memory_kinds, kind) : STR("");
}

struct activity {
	struct ev ev;
	const struct nsys_place *place;
	uint64_t correlation;
	bool has_arguments;
};

static struct nsys_stream
stream_of(const struct sql_rows *row)
{
	return (struct nsys_stream){nsys_pid(sql_int(row, NSYS_GLOBAL_ID)), sql_int(row, DEVICE),
	    sql_int(row, CONTEXT), sql_int(row, STREAM)};
}

static bool
start_activity(struct nsys_reader *reader, const struct nsys_table *table,
    const struct sql_rows *row, struct nsys_stream id, struct activity *activity)
{
	if (!nsys_start_slice(reader, row, table->category, &activity->ev) ||
	    !(activity->place = nsys_stream(&reader->places, id)))
		return false;
	activity->correlation =
	    nsys_correlation(&reader->places, activity->place, sql_int(row, CORRELATION));
	activity->has_arguments = nsys_wants_arguments(reader);
	if (!activity->has_arguments)
		return true;
	ev_add_int(&reader->fields, TEXT("device"), id.device);
	ev_add_int(&reader->fields, TEXT("context"), id.context);
	ev_add_int(&reader->fields, TEXT("stream"), id.stream);
	if (activity->correlation)
		ev_add_uint(&reader->fields, TEXT("correlation"), activity->correlation);
	return true;
}

static void
put_work(struct nsys_reader *reader, struct activity *work, struct text name)
{
	work->ev.name = name;
	nsys_put(reader, work->place, &work->ev);
	nsys_note_launch(reader, work->correlation, true, work->place, work->ev.time);
}

/* Three columns, as an array. */
static void
add_shape(struct buf *fields, struct text key, const struct sql_rows *row, int column)
{
	int64_t first;
	char *to =
	    sql_has_int(row, column, &first) ? ev_start_arg(fields, key, 4 * NUMBER_SIZE) : NULL;

	if (!to)
		return;
	to = put_int(PUT(to, "["), first);
	to = put_int(PUT(to, ","), sql_int(row, column + 1));
	to = put_int(PUT(to, ","), sql_int(row, column + 2));
	buf_commit(fields, PUT(to, "]"));
}

#define KERNEL_COLUMNS COLUMNS "demangledName shortName"
#define KERNEL_ARGUMENTS \
	"registersPerThread staticSharedMemory dynamicSharedMemory graphNodeId gridX gridY gridZ " \
	"blockX blockY blockZ"

static void
take_kernel(struct nsys_reader *reader, const struct nsys_table *table, const struct sql_rows *row)
{
	enum { NAME = OWN_COLUMNS, SHORT_NAME, REGISTERS, STATIC, DYNAMIC, NODE, GRID };
	enum { BLOCK = GRID + 3 };
	struct activity work;
	int64_t name;
	int64_t shared;

	if (!sql_has_int(row, NAME, &name) && !sql_has_int(row, SHORT_NAME, &name)) {
		nsys_skip_bad_row(row, "has no name");
		return;
	}
	if (!start_activity(reader, table, row, stream_of(row), &work))
		return;
	if (work.has_arguments) {
		nsys_add_column(reader, TEXT("registers per thread"), row, REGISTERS);
		if (sql_has_int(row, STATIC, &shared))
			ev_add_uint(&reader->fields, TEXT("shared memory"),
			    (uint64_t)shared + (uint64_t)sql_int(row, DYNAMIC));
		add_shape(&reader->fields, TEXT("grid"), row, GRID);
		add_shape(&reader->fields, TEXT("block"), row, BLOCK);
		nsys_add_column(reader, TEXT("graph node id"), row, NODE);
	}
	put_work(reader, &work, nsys_string(&reader->strings, name));
}

static void
take_graph(struct nsys_reader *reader, const struct nsys_table *table, const struct sql_rows *row)
{
	enum { GRAPH = OWN_COLUMNS };
	struct activity work;

	if (!start_activity(reader, table, row, stream_of(row), &work))
		return;
	text_keep(&reader->name, TEXT("CUDA graph "));
	text_add_int(&reader->name, sql_int(row, GRAPH));
	put_work(reader, &work, text_in(&reader->name));
}

/* With the name in hand. Its arguments start at column `bytes`. */
static void
put_transfer(struct nsys_reader *reader, const struct nsys_table *table, const struct sql_rows *row,
    int bytes)
{
	struct activity work;

	if (!start_activity(reader, table, row, stream_of(row), &work))
		return;
	if (work.has_arguments) {
		nsys_add_column(reader, TEXT("bytes"), row, bytes);
		nsys_add_column(reader, TEXT("graph node id"), row, bytes + 1);
	}
	put_work(reader, &work, text_in(&reader->name));
}

static void
add_between(struct buf *name, struct str before, struct str word, struct str after)
{
	if (word.len) {
		buf_add(name, before);
		buf_add(name, word);
		buf_add(name, after);
	}
}

static void
take_copy(struct nsys_reader *reader, const struct nsys_table *table, const struct sql_rows *row)
{
	enum { KIND = OWN_COLUMNS, FROM, TO, BYTES };
	struct str from = memory_kind(row, FROM);
	struct str to = memory_kind(row, TO);

	text_keep(&reader->name, TEXT("Memcpy"));
	add_between(&reader->name, STR(" "), WORD_FOR(copy_kinds, sql_int(row, KIND)), STR(""));
	if (from.len && to.len) {
		add_between(&reader->name, STR(" ("), from, STR(" ->"));
		add_between(&reader->name, STR(" "), to, STR(")"));
	}
	put_transfer(reader, table, row, BYTES);
}

static void
take_fill(struct nsys_reader *reader, const struct nsys_table *table, const struct sql_rows *row)
{
	enum { KIND = OWN_COLUMNS, BYTES };

	text_keep(&reader->name, TEXT("Memset"));
	add_between(&reader->name, STR(" ("), memory_kind(row, KIND), STR(")"));
	put_transfer(reader, table, row, BYTES);
}

/*
 * Nsight gives these device 0 whatever their context. They are timed on the host and cross the work
 * of their stream, so they get a lane of their own.
 */
static void
take_sync(struct nsys_reader *reader, const struct nsys_table *table, const struct sql_rows *row)
{
	enum { KIND = OWN_COLUMNS };
	struct nsys_stream id = stream_of(row);
	struct str kind = WORD_FOR(sync_kinds, sql_int(row, KIND));
	struct activity sync;

	id.device = nsys_device_of_context(&reader->places, id);
	if (!start_activity(reader, table, row, id, &sync))
		return;
	if (id.stream != NSYS_NO_STREAM)
		ev_add_attr(&reader->fields, TEXT("lane"), TEXT("1"));
	sync.ev.name = text_of(&reader->name, kind.len ? kind : STR("Sync"));
	nsys_put(reader, sync.place, &sync.ev);
}

/* The work comes first, to show the device of each context. */
const struct nsys_table nsys_device_tables[] = {
    {"CUPTI_ACTIVITY_KIND_KERNEL", TEXT_INIT("kernel"), take_kernel, KERNEL_COLUMNS,
	KERNEL_ARGUMENTS},
    {"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", TEXT_INIT("kernel"), take_graph, COLUMNS "graphId", ""},
    {"CUPTI_ACTIVITY_KIND_MEMCPY", TEXT_INIT("gpu_memcpy"), take_copy,
	COLUMNS "copyKind srcKind dstKind", "bytes graphNodeId"},
    {"CUPTI_ACTIVITY_KIND_MEMSET", TEXT_INIT("gpu_memset"), take_fill, COLUMNS "memKind",
	"bytes graphNodeId"},
    {"CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", TEXT_INIT("cuda_sync"), take_sync, COLUMNS "syncType",
	""},
    {0},
};
