#if defined(__linux__) && !defined(EVTOOLS_PORTABLE)
#define USE_LINUX_CALLS
#define _GNU_SOURCE
#else
#define _DARWIN_C_SOURCE
#endif

#include "cli/os.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/limits.h"

static unsigned
online_cores(void)
{
	long count = sysconf(_SC_NPROCESSORS_ONLN);

	return count > 0 ? (unsigned)count : 1;
}

#ifdef USE_LINUX_CALLS
#include <link.h>
#include <malloc.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/statfs.h>
#include <sys/xattr.h>

/* The image ends with its section headers. */
struct str
os_vdso(void)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const ElfW(Ehdr) *elf = (const ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR);

	return (struct str){
	    (const char *)elf, elf ? elf->e_shoff + (size_t)elf->e_shnum * elf->e_shentsize : 0};
}

int
os_open_unnamed(const char *folder, mode_t mode)
{
	/* Without /proc the file could never be given a name. */
	if (access("/proc/self/fd", X_OK) != 0)
		return -1;
	return open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
}

bool
os_link_unnamed(int fd, const char *path)
{
	char self[32];

	snprintf(self, sizeof self, "/proc/self/fd/%d", fd);
	return linkat(AT_FDCWD, self, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

void
os_set_attribute(int fd, const char *name, struct str value)
{
	(void)fsetxattr(fd, name, value.ptr, value.len, 0);
}

bool
os_has_attribute(int fd, const char *name, struct str value)
{
	char found[64];
	ssize_t len = fgetxattr(fd, name, found, sizeof found);

	return len >= 0 && str_equal((struct str){found, (size_t)len}, value);
}

void
os_widen_pipe(int fd)
{
	(void)fcntl(fd, F_SETPIPE_SZ, (int)MIB);
}

bool
os_likes_reserving(int fd)
{
	const long ext4 = 0xef53;
	struct statfs system;

	return fstatfs(fd, &system) == 0 && system.f_type == ext4;
}

void
os_reserve(int fd, uint64_t offset, uint64_t len)
{
	(void)fallocate(fd, FALLOC_FL_KEEP_SIZE, (off_t)offset, (off_t)len);
}

void
os_expect_filling(char *memory, size_t size)
{
	/* Not at the start, so that a small input still takes little. */
	const size_t large_page = 2 * MIB;
	const size_t least = 256 * KIB;
	size_t skipped = least + large_page - ((uintptr_t)memory + least) % large_page;

	if (size > skipped)
		(void)madvise(
		    memory + skipped, (size - skipped) & ~(large_page - 1), MADV_HUGEPAGE);
}

void
os_end_with_parent(void)
{
	(void)prctl(PR_SET_PDEATHSIG, SIGTERM);
}

void
os_limit_heap(void)
{
#ifdef M_ARENA_MAX
	/* A heap for each thread would count against a cap on memory. */
	mallopt(M_ARENA_MAX, 1);
	/* Left to itself this rises, and growing buffers then leave holes in the heap. */
	mallopt(M_MMAP_THRESHOLD, MIB);
#endif
}

unsigned
os_core_count(void)
{
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
		return online_cores();
	return (unsigned)CPU_COUNT(&allowed);
}

void
os_move_off_this_core(pthread_t thread)
{
	cpu_set_t allowed;
	int core = sched_getcpu();

	if (core < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
		return;

	cpu_set_t others = allowed;
	CPU_CLR((size_t)core, &others);
	if (!pthread_setaffinity_np(thread, sizeof others, &others))
		pthread_setaffinity_np(thread, sizeof allowed, &allowed);
}

uint64_t
os_stack_size(void)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_STACK, &limit) == 0 ? limit.rlim_cur : 0;
}

/* glibc has no public name for this before 2.41. */
#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

static _Thread_local sigjmp_buf *volatile way_out;

static void
leave(int number)
{
	(void)number;
	if (way_out)
		siglongjmp(*way_out, 1);
}

static bool
run_until_signal(bool (*work)(void *context), void *context)
{
	sigjmp_buf back;

	if (sigsetjmp(back, 0)) {
		way_out = NULL;
		return false;
	}
	way_out = &back;

	bool result = work(context);
	way_out = NULL;
	return result;
}

bool
os_run_briefly(unsigned milliseconds, bool (*work)(void *context), void *context)
{
	struct sigaction action = {.sa_handler = leave, .sa_flags = SA_NODEFER | SA_RESTART};
	struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGVTALRM};
	struct itimerspec limit = {
	    .it_value = {milliseconds / 1000, milliseconds % 1000 * 1000000L}};
	timer_t timer;

	event.sigev_notify_thread_id = gettid();
	if (sigaction(SIGVTALRM, &action, NULL) != 0 ||
	    timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0)
		return work(context);
	timer_settime(timer, 0, &limit, NULL);

	bool result = run_until_signal(work, context);
	timer_delete(timer);
	return result;
}
#else
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* clang-format off */
struct str os_vdso(void) { return (struct str){0}; }
int os_open_unnamed(const char *folder, mode_t mode) { return -1; }
bool os_link_unnamed(int fd, const char *path) { return false; }
void os_set_attribute(int fd, const char *name, struct str value) {}
bool os_has_attribute(int fd, const char *name, struct str value) { return false; }
void os_widen_pipe(int fd) {}
bool os_likes_reserving(int fd) { return false; }
void os_reserve(int fd, uint64_t offset, uint64_t len) {}
void os_expect_filling(char *memory, size_t size) {}
void os_end_with_parent(void) {}
void os_limit_heap(void) {}
unsigned os_core_count(void) { return online_cores(); }
void os_move_off_this_core(pthread_t thread) {}
uint64_t os_stack_size(void) { return 0; }
bool os_run_briefly(unsigned milliseconds, bool (*work)(void *), void *context) { return work(context); }
/* clang-format on */
#endif

double
os_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void
os_fill_standard_descriptors(void)
{
	/* Each the wrong way round, so that using it fails as before. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		if (fcntl(fd, F_GETFD) < 0)
			(void)open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
	}
}

static bool
await(int fd, short event, int milliseconds)
{
	return poll(&(struct pollfd){.fd = fd, .events = event}, 1, milliseconds) > 0;
}

bool
os_await_reading(int fd, int milliseconds)
{
	return await(fd, POLLIN, milliseconds);
}

bool
os_await_writing(int fd, int milliseconds)
{
	return await(fd, POLLOUT, milliseconds) ||
	    (errno == EINTR && await(fd, POLLOUT, milliseconds));
}

/* A descriptor can be inherited in non-blocking mode, from ssh or Node for example. */
static bool
should_retry(int fd, short event)
{
	return (errno == EAGAIN && await(fd, event, -1)) || errno == EINTR;
}

ssize_t
os_write(int fd, struct str bytes)
{
	ssize_t written = write(fd, bytes.ptr, bytes.len);

	return written < 0 && should_retry(fd, POLLOUT) ? 0 : written;
}

bool
os_write_at(int fd, struct str bytes, uint64_t offset)
{
	for (size_t done = 0; done < bytes.len;) {
		ssize_t written =
		    pwrite(fd, bytes.ptr + done, bytes.len - done, (off_t)(offset + done));

		if (written >= 0)
			done += (size_t)written;
		else if (errno != EINTR)
			return false;
	}
	return true;
}

ssize_t
os_read(int fd, char *to, size_t room)
{
	ssize_t got;

	do
		got = read(fd, to, room);
	while (got < 0 && should_retry(fd, POLLIN));
	return got;
}

ssize_t
os_read_at(int fd, char *to, size_t room, uint64_t offset)
{
	ssize_t got;

	do
		got = pread(fd, to, room, (off_t)offset);
	while (got < 0 && errno == EINTR);
	return got;
}
