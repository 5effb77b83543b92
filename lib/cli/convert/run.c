#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/archive/members.h"
#include "cli/convert/conv.h"
#include "cli/os.h"
#include "cli/recording_folder.h"

struct worker {
	pid_t pid;
	struct conv_job *job;
	double start;
};

struct crew {
	struct conv_list *list;
	struct output *log;
	struct buf workers;
	uint64_t bytes;
};

static void
start(struct crew *crew, struct conv_job *job)
{
	struct worker worker = {.job = job, .start = os_seconds()};
	pid_t parent = getpid();
	const char *problem = NULL;

	if (file_set_has_path(&crew->list->inputs, job->output_path.data))
		problem = "its output would replace an input";
	else if ((worker.pid = fork()) < 0)
		problem = strerror(errno);
	else if (worker.pid == 0)
		_exit(conv_work(crew->list, job, parent));
	if (problem) {
		diag_raise(crew->list->diag, STATUS_ERROR, "%s: %s; skipped it",
		    job->input_path.data, problem);
		job->input->must_stay = true;
	} else {
		BUF_PUSH(&crew->workers, worker);
	}
}

static void
log_output(struct crew *crew, const struct worker *worker)
{
	const struct buf *path = &worker->job->output_path;
	struct stat file;

	if (stat(path->data, &file) == 0)
		crew->bytes += (uint64_t)file.st_size;
	if (crew->list->diag->quiet)
		return;
	buf_printf(&crew->log->buf, "%.3f s\t", os_seconds() - worker->start);
	text_add_bytes(&crew->log->buf, buf_str(path));
	buf_add_byte(&crew->log->buf, '\n');
	output_flush(crew->log);
}

static enum status
status_of(const struct conv_job *job, int code)
{
	if (code == CONV_INPUT_UNREAD && job->mode.is_of_folder)
		return STATUS_PARTIAL;
	return code == CONV_INPUT_NEEDED ? STATUS_OK : (enum status)MIN(code, STATUS_ERROR);
}

static void
conclude(struct crew *crew, const struct worker *worker, int result)
{
	struct diag *diag = crew->list->diag;
	int code = WIFEXITED(result) ? WEXITSTATUS(result) : STATUS_ERROR;
	enum status status = status_of(worker->job, code);

	if (WIFSIGNALED(result))
		diag_raise(diag, status, "%s: %s", worker->job->input_path.data,
		    strsignal(WTERMSIG(result)));
	diag->status = MAX(diag->status, status);
	worker->job->input->must_stay |= code != STATUS_OK;
	if (status == STATUS_OK || (code == STATUS_PARTIAL && crew->list->keep_partial))
		log_output(crew, worker);
}

static void
await_one(struct crew *crew)
{
	int result;
	pid_t pid = wait(&result);

	if (pid < 0 && errno != EINTR) {
		diag_fail_errno(crew->list->diag, "cannot wait for a conversion");
		crew->workers.len = 0;
	}
	BUF_EACH (struct worker, worker, &crew->workers) {
		if (worker->pid == pid) {
			conclude(crew, worker, result);
			*worker = *BUF_LAST(&crew->workers, struct worker);
			BUF_POP(&crew->workers, struct worker);
		}
	}
}

/* A profiler may still be writing the file, or have written the next one. */
static bool
has_changed(const struct stat *then, const struct stat *now)
{
	return now->st_ino != then->st_ino ||
	    (S_ISREG(now->st_mode) &&
		(now->st_size != then->st_size || now->st_mtim.tv_sec != then->st_mtim.tv_sec ||
		    now->st_mtim.tv_nsec != then->st_mtim.tv_nsec));
}

/* Last, since another job may have needed the same input. */
static void
delete_inputs(struct conv_list *list)
{
	for (size_t i = 0; i < table_count(&list->jobs) && !list->diag->stopped; i++) {
		const struct conv_job *job = table_at(&list->jobs, i);
		const char *path = job->input_path.data;
		struct stat now;

		if (!job->mode.delete_input || job->input->must_stay ||
		    recording_stat(path, &now) != 0)
			continue;
		if (member_find(path))
			diag_say(list->diag, "%s: not deleted, since it is in an archive", path);
		else if (S_ISDIR(now.st_mode))
			diag_say(list->diag, "%s: not deleted, since it is a folder", path);
		else if (has_changed(&job->input->file, &now))
			diag_say(
			    list->diag, "%s: not deleted, since it has changed meanwhile", path);
		else if (unlink(path) != 0)
			diag_raise(list->diag, STATUS_ERROR, "cannot delete %s: %s", path,
			    strerror(errno));
	}
}

uint64_t
conv_run(struct conv_list *list, struct output *log)
{
	struct crew crew = {list, log, buf_new(list->diag), 0};

	/* If it were ignored, the workers' results would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	for (size_t i = 0; i < table_count(&list->jobs) && !list->diag->stopped; i++) {
		while (BUF_COUNT(&crew.workers, struct worker) >= list->most_workers)
			await_one(&crew);
		start(&crew, table_at(&list->jobs, i));
	}
	while (crew.workers.len)
		await_one(&crew);
	delete_inputs(list);
	buf_free(&crew.workers);
	return crew.bytes;
}
