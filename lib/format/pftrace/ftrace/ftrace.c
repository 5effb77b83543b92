/* The reader as a whole, and the packets beside bundles that it needs. */
#include <stdlib.h>

#include "format/pftrace/ftrace/reader.h"
#include "proto/message.h"

enum { INFO_UTSNAME = 1, UTSNAME_RELEASE = 3 };
enum { STATS_PHASE = 1, STATS_CPU, PHASE_START = 1 };
enum { CPU_OVERRUN = 3, CPU_COMMIT_OVERRUN, CPU_DROPPED = 8 };

struct pf_ftrace *
pf_ftrace_open(struct pf_clocks *clocks, bool keeps_all, struct diag *diag)
{
	struct pf_ftrace *ftrace = allocate(diag, sizeof *ftrace);

	if (!ftrace)
		return NULL;
	ftrace->diag = diag;
	ftrace->clocks = clocks;
	ftrace->keeps_all = keeps_all;
	ftrace->types = table_new(sizeof(struct pf_event_type), diag);
	queue_open(&ftrace->runs, &pf_merge_steps, ftrace, 1, diag);
	ftrace->listed = sorter_open(SHARE_SMALL, diag);
	ftrace->names = interner_new(diag);
	ftrace->earliest = INT64_MAX;
	ftrace->kernel = ftrace->clock_pairs = ftrace->losses = ftrace->run = ftrace->bundle_names =
	    ftrace->scratch = ftrace->fields = ftrace->skimmed_over = buf_new(diag);
	if (interner_add(&ftrace->names, STR("")) == 0 && !diag->stopped)
		return ftrace;
	pf_ftrace_close(ftrace);
	return NULL;
}

void
pf_ftrace_close(struct pf_ftrace *ftrace)
{
	if (!ftrace)
		return;
	queue_close(&ftrace->runs);
	BUFS_FREE(&ftrace->kernel, &ftrace->clock_pairs, &ftrace->losses, &ftrace->run,
	    &ftrace->bundle_names, &ftrace->scratch, &ftrace->fields, &ftrace->skimmed_over);
	TABLE_EACH (struct pf_event_type, type, &ftrace->types)
		BUFS_FREE(&type->names, &type->fields);
	table_free(&ftrace->types);
	sorter_close(ftrace->listed);
	interner_free(&ftrace->names);
	ftrace_model_close(ftrace->model);
	free(ftrace->shapes);
	free(ftrace);
}

void
pf_ftrace_system_info(struct pf_ftrace *ftrace, struct str info)
{
	struct str release = pb_bytes(pb_bytes(info, INFO_UTSNAME), UTSNAME_RELEASE);

	if (!ftrace->kernel.len)
		buf_add(&ftrace->kernel, release);
}

void
pf_ftrace_stats(struct pf_ftrace *ftrace, struct str stats)
{
	uint64_t *lost = pb_number(stats, STATS_PHASE) == PHASE_START ? &ftrace->lost_before
								      : &ftrace->lost_after;

	*lost = 0;
	for (struct wire_field cpu; wire_next(&stats, &cpu);) {
		if (wire_number(&cpu) == STATS_CPU)
			*lost += pb_number(cpu.bytes, CPU_OVERRUN) +
			    pb_number(cpu.bytes, CPU_COMMIT_OVERRUN) +
			    pb_number(cpu.bytes, CPU_DROPPED);
	}
}

static void
add_listed(struct pf_ftrace *ftrace, int64_t time, struct listed_task task, struct text name)
{
	char *to =
	    sorter_add(ftrace->listed, (struct sort_key){.major = time}, sizeof task + name.len);

	if (to)
		put_text(put_bytes(to, &task, sizeof task), name);
}

void
pf_ftrace_name_process(struct pf_ftrace *ftrace, int64_t time, int32_t pid, struct text name)
{
	if (pid > 0)
		add_listed(ftrace, time, (struct listed_task){(uint32_t)pid, 0}, name);
}

void
pf_ftrace_name_thread(
    struct pf_ftrace *ftrace, int64_t time, int32_t pid, int32_t tid, struct text name)
{
	if (tid > 0)
		add_listed(
		    ftrace, time, (struct listed_task){(uint32_t)MAX(pid, 0), (uint32_t)tid}, name);
}

void
pf_ftrace_own_threads(struct pf_ftrace *ftrace)
{
	ftrace->owns_threads = true;
}

bool
pf_ftrace_locate(const struct pf_ftrace *ftrace, int64_t tid, int64_t time, struct text *process,
    struct text *track)
{
	const struct task *task =
	    ftrace->out ? tasks_find_at(ftrace->out->tasks, (uint64_t)tid, time) : NULL;

	if (!task || !task_process(task))
		return false;
	*process = task_id(task_process(task));
	*track = task_id(task);
	return true;
}

void
pf_ftrace_give_until(struct pf_ftrace *ftrace, ev_time until, struct ev_sink *sink)
{
	if (ftrace->out)
		task_output_give_until(ftrace->out, until, sink);
}
