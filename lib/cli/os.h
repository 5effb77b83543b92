/* Small system services. Every call that only Linux has is here, with a POSIX path beside it. */
#ifndef CLI_OS_H
#define CLI_OS_H

#include <pthread.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/compiler.h"
#include "base/str.h"

/* NULL and "-" stand for standard input or output. */
static inline bool
names_file(const char *path)
{
	return path && strcmp(path, "-") != 0;
}

/* A new file in `folder` with no name, which no crash can leave behind. -1 where there are none. */
int os_open_unnamed(const char *folder, mode_t mode);

/* Gives such a file a name that does not exist yet. */
MUST_USE bool os_link_unnamed(int fd, const char *path);

/* Extended attributes, of at most 64 bytes. Where there are none, setting one does nothing. */
void os_set_attribute(int fd, const char *name, struct str value);
bool os_has_attribute(int fd, const char *name, struct str value);

/* Lets a pipe hold more, so that its two ends wake each other less. */
void os_widen_pipe(int fd);

/* A hint that part of a file is about to be written. ext4 then takes less time, and others more. */
bool os_likes_reserving(int fd);
void os_reserve(int fd, uint64_t offset, uint64_t len);

/* Asks for large pages under memory that will be filled, which spares most of its faults. */
void os_expect_filling(char *memory, size_t size);

/* Has this process sent SIGTERM when its parent ends, where the system can. */
void os_end_with_parent(void);

/* Has malloc take no more from the system than it needs, where it can be told to. */
void os_limit_heap(void);

unsigned os_core_count(void);

/* A new thread may otherwise wait for milliseconds behind its maker, while other cores are idle. */
void os_move_off_this_core(pthread_t thread);

/* How far the main thread's stack may grow; 0 if that is not known. */
uint64_t os_stack_size(void);

/* The ELF image that Linux maps into each process; empty elsewhere. */
struct str os_vdso(void);

/* The host's run_briefly(). Only Linux has a timer for one thread; elsewhere there is no limit. */
bool os_run_briefly(unsigned milliseconds, bool (*work)(void *context), void *context);

/* On a clock that only goes forward. */
double os_seconds(void);

/* Opens /dev/null on any of the first three descriptors that is closed, so that no file gets it. */
void os_fill_standard_descriptors(void);

/* These leave errno set when they fail. os_write() may write nothing if a signal comes. */
MUST_USE ssize_t os_read(int fd, char *to, size_t room);
MUST_USE ssize_t os_read_at(int fd, char *to, size_t room, uint64_t offset);
MUST_USE ssize_t os_write(int fd, struct str bytes);
MUST_USE bool os_write_at(int fd, struct str bytes, uint64_t offset);

/* Whether a read, or a write, would return at once. They wait for that or a signal, so long. */
bool os_await_reading(int fd, int milliseconds);
bool os_await_writing(int fd, int milliseconds);

#endif
