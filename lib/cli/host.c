#include "cli/host.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/number.h"
#include "cli/archive/members.h"
#include "cli/input_file.h"
#include "cli/os.h"
#include "run/budget.h"
#include "run/pool.h"

#define ERASE_LINE "\r\033[K"

/* There is one standard error for all of the process. */
static atomic_bool progress_shown;

void
progress_show(const char *program, uint64_t done, uint64_t total)
{
	const uint64_t megabyte = 1000000;

	if (total)
		dprintf(STDERR_FILENO, ERASE_LINE "%s: %" PRIu64 " of %" PRIu64 " MB, %.0f%%",
		    program, done / megabyte, total / megabyte, 100 * (double)done / (double)total);
	else
		dprintf(STDERR_FILENO, ERASE_LINE "%s: %" PRIu64 " MB", program, done / megabyte);
	progress_shown = true;
}

void
progress_erase(void)
{
	if (atomic_exchange(&progress_shown, false))
		dprintf(STDERR_FILENO, ERASE_LINE);
}

/* More than a screen shows. */
static struct {
	size_t width; /* 0 unless they wait */
	size_t rows, len;
	char text[8 * KIB];
} waiting;

void
messages_hold(size_t width)
{
	waiting.width = isatty(STDERR_FILENO) ? width : 0;
}

void
messages_release(void)
{
	if (waiting.len)
		dprintf(STDERR_FILENO, "%.*s", (int)waiting.len, waiting.text);
	waiting.width = waiting.len = 0;
}

static size_t
rows_said(void)
{
	return waiting.rows;
}

static void
say(const char *program, struct str line)
{
	size_t len = strlen(program) + strlen(": ") + line.len;

	progress_erase();
	if (waiting.width && len + 1 < sizeof waiting.text - waiting.len) {
		waiting.len += (size_t)snprintf(waiting.text + waiting.len, len + 2, "%s: %.*s\n",
		    program, (int)line.len, line.ptr);
		waiting.rows += (len + waiting.width - 1) / waiting.width;
		return;
	}
	if (waiting.width)
		messages_release();
	dprintf(STDERR_FILENO, "%s: %.*s\n", program, (int)line.len, line.ptr);
}

static int
open_regular(const char *path, struct stat *file)
{
	if (stat(path, file) != 0 || !S_ISREG(file->st_mode))
		return -1;

	/* It may have been replaced since. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0 || (fstat(fd, file) == 0 && S_ISREG(file->st_mode)))
		return fd;
	close(fd);
	return -1;
}

static struct source *
open_file(const char *path)
{
	const struct member *member = member_find(path);
	int fd = member ? -1 : open_regular(path, &(struct stat){0});
	struct input_file *file = fd >= 0 ? input_file_of(fd, true) : NULL;

	if (member)
		file = input_file_of_member(member);
	return file ? &file->source : NULL;
}

static bool
map_file(const char *path, struct mapped_file *file)
{
	struct stat status;
	int fd = open_regular(path, &status);

	if (fd < 0)
		return false;
	*file = (struct mapped_file){
	    mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0),
	    (size_t)status.st_size, {(uint64_t)status.st_dev, (uint64_t)status.st_ino},
	    status.st_mtime};
	close(fd);
	return file->bytes != MAP_FAILED;
}

static void
unmap_file(struct mapped_file *file)
{
	munmap(file->bytes, file->size);
}

static const char *
home_folder(void)
{
	return getenv("HOME");
}

static const char *
vector_limit(void)
{
	return getenv("EVTOOLS_VECTORS");
}

#define DEEP_STACK_SIZE (4 * MIB)

/* No stage has use for more, and each costs memory. */
#define MOST_THREADS 16

static struct pool thread_pool = POOL_OF(1, os_move_off_this_core);

void
thread_pool_setup(void)
{
	uint64_t count;

	if (!parse_uint(str_from(getenv("EVTOOLS_THREADS")), &count) || !count)
		count = os_core_count();
	thread_pool.size = (unsigned)MIN(count, MOST_THREADS);
}

void
thread_pool_share(unsigned processes)
{
	thread_pool = (struct pool)POOL_OF(MAX(thread_pool.size / processes, 1), thread_pool.place);
}

/* On a thread of its own, if the caller's stack may be too small. */
static void
thread_call_deep(void *(*function)(void *context), void *context)
{
	bool is_shallow = pool_is_in_job() || os_stack_size() < DEEP_STACK_SIZE;

	if (!is_shallow || !pool_call_on_stack(DEEP_STACK_SIZE, function, context))
		function(context);
}

static struct budget budget = {BUDGET_DEFAULT};

const struct host process_host = {say, scratch_file_open, open_file, map_file, unmap_file,
    os_expect_filling, home_folder, os_vdso, vector_limit, os_run_briefly, &thread_pool,
    thread_call_deep, &budget, rows_said};
