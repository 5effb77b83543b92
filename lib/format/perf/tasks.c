#include "format/perf/tasks.h"

#include <stdlib.h>

/* Among a mapping's permissions. */
enum { SIMPLEPERF_JIT = 0x4000 };

struct perf_tasks *
perf_tasks_open(struct ev_sink *sink, struct diag *diag)
{
	struct perf_tasks *tasks = allocate(diag, sizeof *tasks);

	if (tasks) {
		perf_threads_init(&tasks->threads, sink, diag);
		perf_maps_init(&tasks->maps, diag);
	}
	return tasks;
}

void
perf_tasks_close(struct perf_tasks *tasks)
{
	if (!tasks)
		return;
	perf_threads_free(&tasks->threads);
	perf_maps_free(&tasks->maps);
	free(tasks);
}

static struct build_id
build_id_at(const struct perf_record *record, size_t offset, size_t size_offset)
{
	return build_id_of(
	    (struct str){record->body.ptr + offset, (uint8_t)record->body.ptr[size_offset]});
}

static void
take_mmap(struct perf_tasks *tasks, const struct perf_record *record)
{
	bool is_long = record->type == PERF_MMAP2;
	struct perf_mmap mmap = {record->trailer.time, perf_u32(record, 0), perf_u64(record, 8),
	    perf_u64(record, 16), perf_u64(record, 24),
	    perf_string(record->body, is_long ? 64 : 32)};

	if (is_long && record->misc & PERF_MISC_HAS_BUILD_ID)
		mmap.build_id = build_id_at(record, 36, 32);
	else if (is_long)
		mmap.inode = perf_u64(record, 40);
	mmap.is_java_jit = is_long && perf_u32(record, 56) & SIMPLEPERF_JIT;
	perf_maps_add(&tasks->maps, &mmap);
	perf_threads_notice(&tasks->threads, mmap.pid, perf_u32(record, 4));
}

static void
take_build_id(struct perf_tasks *tasks, const struct perf_record *record)
{
	struct build_id id = record->misc & PERF_MISC_HAS_BUILD_ID_SIZE
	    ? build_id_at(record, 4, 24)
	    : build_id_of(str_after(record->body, 4));

	perf_maps_set_build_id(&tasks->maps, perf_string(record->body, 28), id);
}

static void
take_comm(struct perf_tasks *tasks, const struct perf_record *record)
{
	uint32_t pid = perf_u32(record, 0);

	perf_threads_name(&tasks->threads, record->trailer.time, pid, perf_u32(record, 4),
	    perf_string(record->body, 8));
	if (record->misc & PERF_MISC_EXEC) {
		perf_threads_exec(&tasks->threads, record->trailer.time, pid);
		perf_maps_start(&tasks->maps, record->trailer.time, pid, PERF_NONE);
	}
}

static void
take_fork(struct perf_tasks *tasks, const struct perf_record *record)
{
	uint64_t time = record->trailer.time;
	uint32_t pid = perf_u32(record, 0);
	uint32_t parent = perf_u32(record, 4);
	/* The kernel gives a fork a time of its own, even in a recording with no times. */
	bool was_seen = time || (record->body.len >= 24 && perf_u64(record, 16));

	/* What ran before the recording has a name and maps of its own. */
	if (!was_seen) {
		perf_threads_notice(&tasks->threads, pid, perf_u32(record, 8));
		return;
	}
	perf_threads_fork(&tasks->threads, time, pid, perf_u32(record, 8), perf_u32(record, 12));
	if (pid != parent)
		perf_maps_start(&tasks->maps, time, pid, parent);
}

bool
perf_tasks_take(struct perf_tasks *tasks, const struct perf_record *record)
{
	if (record->type == PERF_MMAP || record->type == PERF_MMAP2)
		take_mmap(tasks, record);
	else if (record->type == PERF_COMM)
		take_comm(tasks, record);
	else if (record->type == PERF_FORK)
		take_fork(tasks, record);
	else if (record->type == PERF_BUILD_ID)
		take_build_id(tasks, record);
	else
		return false;
	return true;
}
