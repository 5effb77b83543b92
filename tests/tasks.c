/* The table of threads says who had an id at a time, whether it is told in order or not. */
#include "timeline/tasks.h"

#include "support/check.h"

#define HOLDERS 1000

static struct diag diag = {.program = "tasks", .host = &process_host};

static bool
is(struct text text, const char *expected)
{
	return str_equal(text_str(text), str_from(expected));
}

static void
check_name(struct ev_sink *sink, const struct ev *ev)
{
	(void)sink;
	CHECK(ev->name.len && (ev->kind == EV_PROCESS_NAME || ev->kind == EV_TRACK_NAME));
}

static void
check_reused_ids(struct tasks *tasks)
{
	struct task *holders[HOLDERS] = {tasks_find(tasks, UINT64_MAX)};

	for (int64_t i = 1; i < HOLDERS; i++)
		holders[i] = tasks_reuse_id(tasks, holders[i - 1], 10 * i);
	for (int64_t time = -5; time < 10 * HOLDERS; time++)
		CHECK(tasks_find_at(tasks, UINT64_MAX, time) == holders[time / 10]);
	CHECK(is(task_id(tasks_find(tasks, UINT64_MAX)), "18446744073709551615/1000"));
	CHECK(is(task_id(tasks_find_in(tasks, 1, UINT64_MAX)), "18446744073709551615"));
}

static void
check_at(struct tasks *tasks, int64_t time, const char *process, const char *id, const char *name)
{
	struct task *task = tasks_find_at(tasks, 8, time);

	CHECK(is(task_id(task->process), process) && is(task_id(task), id));
	CHECK(is(text_in(&task->name), name));
	task_use(task);
}

/* Thread 8 is born in process 7, and is renamed twice. Then a new process has its id. */
static void
check_notes(struct tasks *tasks)
{
	tasks_note_name(tasks, 30, 7, 8, TEXT("server"));
	tasks_note_fork(tasks, 40, 8, 8, 7);
	tasks_note_name(tasks, 20, 7, 8, TEXT("worker"));
	tasks_note_fork(tasks, 10, 7, 8, 7);
	tasks_note_name(tasks, 0, 7, 7, TEXT("server"));
	check_at(tasks, 19, "7", "8", "server");
	check_at(tasks, 20, "7", "8/2", "worker");
	check_at(tasks, 40, "8", "8/3", "server");
	check_at(tasks, 39, "7", "8", "server");
}

int
main(void)
{
	static struct tasks tasks;

	tasks_init(&tasks, &(struct ev_sink){check_name}, &diag);
	check_reused_ids(&tasks);
	check_notes(&tasks);
	tasks_free(&tasks);
	return 0;
}
