#include "cli/viewer/task.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/host.h"
#include "cli/os.h"
#include "cli/viewer/terminal.h"

#define READ_SIZE (64 * KIB)

struct pipe_end {
	struct destination destination;
	int fd;
};

struct task
task_new(struct diag *diag)
{
	return (struct task){.pipes = {-1, -1}, {buf_new(diag), buf_new(diag)}};
}

static void
close_pipe(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

static void
await_end(struct task *task)
{
	int status = 0;

	for (size_t i = 0; i < TASK_PIPES; i++)
		close_pipe(&task->pipes[i]);
	while (task->pid && waitpid(task->pid, &status, 0) < 0 && errno == EINTR)
		continue;
	task->has_failed = status != 0;
	task->pid = 0;
}

void
task_stop(struct task *task)
{
	if (task->pid)
		kill(task->pid, SIGKILL);
	await_end(task);
	task->heard[TASK_RESULT].len = task->heard[TASK_MESSAGES].len = 0;
	task->has_failed = false;
}

void
task_free(struct task *task)
{
	task_stop(task);
	BUFS_FREE(&task->heard[TASK_RESULT], &task->heard[TASK_MESSAGES]);
}

static bool
write_pipe(struct destination *to, struct str bytes, struct diag *diag)
{
	while (bytes.len) {
		ssize_t written = os_write(((struct pipe_end *)to)->fd, bytes);

		if (written < 0) {
			diag_fail_errno(diag, "cannot pass on a result");
			return false;
		}
		bytes = str_after(bytes, (size_t)written);
	}
	return true;
}

static _Noreturn void
run_child(task_work *work, void *context, const int ends[TASK_PIPES], struct diag *diag)
{
	struct pipe_end result = {{write_pipe}, ends[TASK_RESULT]};
	struct output out = output_new(&result.destination, CODEC_NONE, diag);

	diag->mute = false;
	terminal_disown();
	os_end_with_parent();
	thread_pool_share(1);
	dup2(ends[TASK_MESSAGES], STDERR_FILENO);
	work(context, &out);
	output_close(&out);
	diag_report(diag);
	_exit(diag->status == STATUS_ERROR);
}

bool
task_start(struct task *task, task_work *work, void *context)
{
	int result[2] = {-1, -1};
	int messages[2] = {-1, -1};

	task_stop(task);

	pid_t pid = pipe(result) == 0 && pipe(messages) == 0 ? fork() : -1;
	if (pid == 0)
		run_child(
		    work, context, (int[]){result[1], messages[1]}, task->heard[TASK_RESULT].diag);
	if (pid < 0)
		buf_printf(&task->heard[TASK_MESSAGES], "evview: cannot start a process: %s\n",
		    strerror(errno));
	close_pipe(&result[1]);
	close_pipe(&messages[1]);
	*task = (struct task){
	    MAX(pid, 0), os_seconds(), {result[0], messages[0]}, {task->heard[0], task->heard[1]}};
	if (pid < 0)
		await_end(task);
	task->has_failed = pid < 0;
	return pid > 0;
}

void
task_watch(const struct task *task, struct pollfd *fds)
{
	for (size_t i = 0; i < TASK_PIPES; i++)
		fds[i] = (struct pollfd){task->pipes[i], POLLIN};
}

bool
task_hear(struct task *task, const struct pollfd *fds)
{
	for (size_t i = 0; i < TASK_PIPES; i++) {
		char *to = fds[i].revents ? buf_room(&task->heard[i], READ_SIZE) : NULL;
		ssize_t got = to ? os_read(task->pipes[i], to, READ_SIZE) : 0;

		if (got > 0)
			task->heard[i].len += (size_t)got;
		else if (fds[i].revents)
			close_pipe(&task->pipes[i]);
	}
	if (!task->pid || task->pipes[TASK_RESULT] >= 0 || task->pipes[TASK_MESSAGES] >= 0)
		return false;
	await_end(task);
	return true;
}
