#include "cli/pending.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/number.h"
#include "cli/os.h"

/* The library's only global: a signal handler can be told nothing in any other way. */
static _Atomic(const char *) draft_to_remove;

static void
remove_draft_and_die(int signal_number)
{
	const char *path = draft_to_remove;

	if (path)
		unlink(path);
	raise(signal_number);
}

static void
remove_on_signal(const char *path)
{
	static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU};
	struct sigaction action = {
	    .sa_handler = remove_draft_and_die, .sa_flags = (int)SA_RESETHAND};
	struct sigaction before;

	draft_to_remove = path;
	for (size_t i = 0; i < COUNT_OF(fatal); i++) {
		if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
			sigaction(fatal[i], &action, NULL);
	}
}

bool
pending_open(struct pending *file, const char *path, struct diag *diag)
{
	struct str folder = str_between(path, str_file_name(str_from(path)).ptr);
	char unique[NUMBER_SIZE];

	*file = (struct pending){.fd = -1, .draft = buf_new(diag)};
	buf_add(&file->draft, folder.len ? folder : STR("./"));
	if (!buf_c_string(&file->draft))
		return false;
	file->fd = os_open_unnamed(file->draft.data, 0666);

	buf_add(&file->draft, STR(".evtools-"));
	buf_add(&file->draft, str_between(unique, put_uint(unique, os_random_seed())));
	if (!buf_c_string(&file->draft))
		return false;
	remove_on_signal(file->draft.data);
	if (file->fd < 0) {
		file->fd = open(file->draft.data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
		file->named = file->fd >= 0;
	}
	return file->fd >= 0;
}

bool
pending_commit(struct pending *file, const char *path)
{
	struct stat replaced;
	int fd = file->fd;

	/* Some file systems have no modes, which is no reason to lose the result. */
	if (stat(path, &replaced) == 0)
		(void)fchmod(fd, replaced.st_mode & 0777);
	if (!file->named && !os_link_unnamed(fd, file->draft.data))
		return false;
	file->named = true;
	file->fd = -1;
	if (close(fd) != 0 || rename(file->draft.data, path) != 0)
		return false;
	file->named = false;
	return true;
}

void
pending_discard(struct pending *file)
{
	if (file->fd >= 0)
		close(file->fd);
	if (file->named)
		unlink(file->draft.data);
	draft_to_remove = NULL;
	buf_free(&file->draft);
	file->fd = -1;
	file->named = false;
}
