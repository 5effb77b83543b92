/* What threads called: CUDA, its libraries, MPI and the system; and what the profiler cost them. */
#include "format/nsys/reader.h"

#define COLUMNS "start end globalTid nameId "
#define MPI_COLUMNS "start end globalTid textId"
enum { NAME = NSYS_OWN_COLUMNS, OWN_COLUMNS };

/* Values of eventClass. */
enum { CLASS_DRIVER = 1, CLASS_BACKTRACE = 67 };

/* The thread of a call, which gets its times and name; or NULL. */
static const struct nsys_place *
start_call(
    struct nsys_reader *reader, const struct sql_rows *row, struct text category, struct ev *ev)
{
	const struct nsys_place *thread = nsys_start_slice(reader, row, category, ev)
	    ? nsys_thread(&reader->places, sql_int(row, NSYS_GLOBAL_ID))
	    : NULL;
	int64_t name;

	ev->name = thread && sql_has_int(row, NAME, &name) ? nsys_string(&reader->strings, name)
							   : category;
	return thread;
}

/* cudaMalloc_v3020 came with CUDA 3.2, but cuMemAlloc_v2 is a function's own name. */
static struct text
without_version(struct text name)
{
	struct str stem = str_without_digits(text_str(name));

	return name.len - stem.len >= 4 && str_ends(stem, STR("_v"))
	    ? text_trusted(str_without(stem, STR("_v")))
	    : name;
}

static void
take_cuda_call(
    struct nsys_reader *reader, const struct nsys_table *table, const struct sql_rows *row)
{
	enum { CLASS = OWN_COLUMNS, CORRELATION, RESULT };
	int64_t class = sql_int(row, CLASS);
	struct ev ev;

	/* Such a row repeats a call, to give it a stack. */
	if (class == CLASS_BACKTRACE) {
		diag_count(reader->diag, "nsys.call_stacks", 1);
		return;
	}

	const struct nsys_place *thread = start_call(
	    reader, row, class == CLASS_DRIVER ? TEXT("cuda_driver") : table->category, &ev);
	if (!thread)
		return;

	uint64_t correlation = nsys_correlation(&reader->places, thread, sql_int(row, CORRELATION));
	if (nsys_wants_arguments(reader)) {
		if (correlation)
			ev_add_uint(&reader->fields, TEXT("correlation"), correlation);
		if (sql_int(row, RESULT))
			nsys_add_column(reader, TEXT("result"), row, RESULT);
	}
	ev.name = without_version(ev.name);
	nsys_put(reader, thread, &ev);
	nsys_note_launch(reader, correlation, false, thread, ev.time);
}

static void
take_call(struct nsys_reader *reader, const struct nsys_table *table, const struct sql_rows *row)
{
	enum { BYTES = OWN_COLUMNS };
	struct ev ev;
	const struct nsys_place *thread = start_call(reader, row, table->category, &ev);

	if (!thread)
		return;
	if (*table->argument_columns && nsys_wants_arguments(reader))
		nsys_add_column(reader, TEXT("bytes"), row, BYTES);
	nsys_put(reader, thread, &ev);
}

/* A process with CUDA has many idle threads, which spend the whole recording in these. */
static bool
is_wait(struct text name)
{
	static const char *const starts[] = {"poll", "ppoll", "epoll_wait", "epoll_pwait", "select",
	    "pselect", "accept", "futex", "pthread_cond_wait", "pthread_cond_timedwait",
	    "pthread_cond_clockwait", "pthread_join", "sem_wait", "sem_timedwait", "sem_clockwait",
	    "sigwait", "wait", "sleep", "usleep", "nanosleep", "clock_nanosleep"};

	for (size_t i = 0; i < COUNT_OF(starts); i++) {
		if (name.len && *name.ptr == *starts[i] &&
		    str_starts(text_str(name), str_from(starts[i])))
			return true;
	}
	return false;
}

static void
take_system_call(
    struct nsys_reader *reader, const struct nsys_table *table, const struct sql_rows *row)
{
	struct ev ev;
	const struct nsys_place *thread = start_call(reader, row, table->category, &ev);

	if (!thread)
		return;
	if (is_wait(ev.name))
		text_keep(&reader->fields, TEXT("\t@cat=" EV_WAIT_CATEGORY));
	nsys_put(reader, thread, &ev);
}

/* Of two slices with the same times the first is the parent, so callers come before callees. */
const struct nsys_table nsys_call_tables[] = {
    {"MPI_COLLECTIVES_EVENTS", TEXT_INIT("mpi"), take_call, MPI_COLUMNS, "size"},
    {"MPI_P2P_EVENTS", TEXT_INIT("mpi"), take_call, MPI_COLUMNS, "size"},
    {"MPI_START_WAIT_EVENTS", TEXT_INIT("mpi"), take_call, MPI_COLUMNS, ""},
    {"MPI_OTHER_EVENTS", TEXT_INIT("mpi"), take_call, MPI_COLUMNS, ""},
    {"CUDNN_EVENTS", TEXT_INIT("cuda_library"), take_call, COLUMNS, ""},
    {"CUBLAS_EVENTS", TEXT_INIT("cuda_library"), take_call, COLUMNS, ""},
    {"CUPTI_ACTIVITY_KIND_RUNTIME", TEXT_INIT("cuda_runtime"), take_cuda_call,
	COLUMNS "eventClass correlationId", "returnValue"},
    {"CUPTI_ACTIVITY_KIND_OVERHEAD", TEXT_INIT("overhead"), take_call, COLUMNS, ""},
    {"PROFILER_OVERHEAD", TEXT_INIT("overhead"), take_call, COLUMNS, ""},
    {"OSRT_API", TEXT_INIT("os_runtime"), take_system_call, COLUMNS, ""},
    {0},
};
