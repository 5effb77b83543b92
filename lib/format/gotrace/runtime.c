#include "format/gotrace/runtime.h"

#include <stdlib.h>

#include "format/gotrace/goroutines.h"
#include "format/gotrace/spans.h"

struct go_runtime *
go_runtime_open(struct go_tables *tables, bool keeps_all, struct ev_sink *sink, struct diag *diag)
{
	struct go_runtime *runtime = allocate(diag, sizeof *runtime);

	if (!runtime)
		return NULL;
	runtime->sink = sink;
	runtime->diag = diag;
	runtime->tables = tables;
	runtime->keeps_all = keeps_all;
	runtime->gives_stacks = keeps_all || sink->needs.hidden_arguments;
	runtime->goroutines = table_new(sizeof(struct goroutine), diag);
	runtime->spare_tasks = table_new(sizeof(struct buf), diag);
	runtime->procs = runtime->fields = runtime->text = buf_new(diag);
	runtime->stack = ev_stack_new(diag);
	tasks_init(&runtime->tasks, sink, diag);
	task_output_init(&runtime->out, &runtime->tasks, true, diag);
	runtime->out.bulk = bulk_new(sink, false, diag);
	runtime->scheduling = scheduling_new(&runtime->out, diag);
	if (!(runtime->process = tasks_find(&runtime->tasks, MAIN_GOROUTINE))) {
		go_runtime_close(runtime);
		return NULL;
	}
	task_place(runtime->process, runtime->process);
	task_rename_process(runtime->process, TEXT("Go"));
	return runtime;
}

void
go_expect_gaps(struct go_runtime *runtime)
{
	runtime->gaps_start = go_sure_until(runtime);
	runtime->has_gaps = true;
}

void
go_report_gap(struct go_runtime *runtime)
{
	diag_damage(runtime->diag, "gotrace.gaps",
	    "events are missing before this one; left open what they may have ended");
	go_expect_gaps(runtime);
}

void
go_runtime_forget(struct go_runtime *runtime)
{
	for (size_t count; (count = table_count(&runtime->goroutines));)
		goroutine_forget(runtime, table_at(&runtime->goroutines, count - 1));
	BUF_EACH (struct go_proc, proc, &runtime->procs)
		go_span_lose(runtime, &proc->sweep);
	go_span_lose(runtime, &runtime->cycle);
	go_span_lose(runtime, &runtime->pause);
	runtime->procs.len = 0;
	runtime->generation = 0;
	runtime->has_gaps = false;
}

void
go_runtime_close(struct go_runtime *runtime)
{
	go_runtime_forget(runtime);
	scheduling_finish(&runtime->scheduling);
	diag_count(runtime->diag, "gotrace.idle_waits", runtime->idle_waits);
	diag_count(runtime->diag, "gotrace.allocations", runtime->allocations);
	diag_count_note(runtime->diag, "gotrace.borrowed_tracks", runtime->borrowers);
	task_output_give_names(&runtime->out);
	task_output_give_until(&runtime->out, EV_TIME_MAX, runtime->sink);

	task_output_free(&runtime->out);
	tasks_free(&runtime->tasks);
	table_free(&runtime->goroutines);
	table_free_bufs(&runtime->spare_tasks);
	ev_stack_free(&runtime->stack);
	BUFS_FREE(&runtime->procs, &runtime->fields, &runtime->text);
	free(runtime);
}
