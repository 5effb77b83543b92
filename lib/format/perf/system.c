#include "format/perf/system.h"

#include <stdlib.h>

/* Among a mapping's permissions. */
enum { SIMPLEPERF_JIT = 0x4000 };

struct perf_system *
perf_system_open(struct ev_sink *sink, struct diag *diag)
{
	struct perf_system *system = allocate(diag, sizeof *system);

	if (system) {
		tasks_init(&system->tasks, sink, diag);
		system->name = buf_new(diag);
		maps_init(&system->maps, diag);
	}
	return system;
}

void
perf_system_close(struct perf_system *system)
{
	if (!system)
		return;
	tasks_free(&system->tasks);
	buf_free(&system->name);
	maps_free(&system->maps);
	free(system);
}

static struct build_id
build_id_at(const struct perf_record *record, size_t offset, size_t size_offset)
{
	return build_id_of(
	    (struct str){record->body.ptr + offset, (uint8_t)record->body.ptr[size_offset]});
}

static void
take_mmap(struct perf_system *system, const struct perf_record *record)
{
	bool is_long = record->type == PERF_MMAP2;
	struct new_mapping mmap = {record->trailer.time, perf_u32(record, 0), perf_u64(record, 8),
	    perf_u64(record, 16), perf_u64(record, 24),
	    perf_string(record->body, is_long ? 64 : 32)};

	if (is_long && record->misc & PERF_MISC_HAS_BUILD_ID)
		mmap.build_id = build_id_at(record, 36, 32);
	else if (is_long)
		mmap.inode = perf_u64(record, 40);
	mmap.is_java_jit = is_long && perf_u32(record, 56) & SIMPLEPERF_JIT;
	maps_add(&system->maps, &mmap);
	tasks_note_process(&system->tasks, mmap.pid, perf_u32(record, 4));
}

static void
take_build_id(struct perf_system *system, const struct perf_record *record)
{
	struct build_id id = record->misc & PERF_MISC_HAS_BUILD_ID_SIZE
	    ? build_id_at(record, 4, 24)
	    : build_id_of(str_after(record->body, 4));

	maps_set_build_id(&system->maps, perf_string(record->body, 28), id);
}

static void
take_comm(struct perf_system *system, const struct perf_record *record)
{
	uint32_t pid = perf_u32(record, 0);

	tasks_note_name(&system->tasks, record->trailer.time, pid, perf_u32(record, 4),
	    text_of(&system->name, perf_string(record->body, 8)));
	if (record->misc & PERF_MISC_EXEC) {
		tasks_note_exec(&system->tasks, record->trailer.time, pid);
		maps_start(&system->maps, record->trailer.time, pid, NO_ID);
	}
}

static void
take_fork(struct perf_system *system, const struct perf_record *record)
{
	uint64_t time = record->trailer.time;
	uint32_t pid = perf_u32(record, 0);
	uint32_t parent = perf_u32(record, 4);
	/* The kernel gives a fork a time of its own, even in a recording with no times. */
	bool was_seen = time || (record->body.len >= 24 && perf_u64(record, 16));

	/* What ran before the recording has a name and maps of its own. */
	if (!was_seen) {
		tasks_note_process(&system->tasks, pid, perf_u32(record, 8));
		return;
	}
	tasks_note_fork(&system->tasks, time, pid, perf_u32(record, 8), perf_u32(record, 12));
	if (pid != parent)
		maps_start(&system->maps, time, pid, parent);
}

bool
perf_system_take(struct perf_system *system, const struct perf_record *record)
{
	if (record->type == PERF_MMAP || record->type == PERF_MMAP2)
		take_mmap(system, record);
	else if (record->type == PERF_COMM)
		take_comm(system, record);
	else if (record->type == PERF_FORK)
		take_fork(system, record);
	else if (record->type == PERF_BUILD_ID)
		take_build_id(system, record);
	else
		return false;
	return true;
}
