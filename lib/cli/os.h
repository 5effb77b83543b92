/* Small system services. Every call that only Linux has is here, with a POSIX path beside it. */
#ifndef CLI_OS_H
#define CLI_OS_H

#include <stdint.h>
#include <sys/types.h>

#include "base/compiler.h"
#include "base/str.h"

/* A new file in `folder` with no name, which no crash can leave behind. -1 where there are none. */
int os_open_unnamed(const char *folder, mode_t mode);

/* Gives such a file a name that does not exist yet. */
MUST_USE bool os_link_unnamed(int fd, const char *path);

/* Lets a pipe hold more, so that its two ends wake each other less. */
void os_widen_pipe(int fd);

/* Asks for large pages under memory that will be filled, which spares most of its faults. */
void os_expect_filling(char *memory, size_t size);

/* Has this process sent SIGTERM when its parent ends, where the system can. */
void os_end_with_parent(void);

unsigned os_core_count(void);

/* On a clock that only goes forward. */
double os_seconds(void);

uint64_t os_random_seed(void);

/* These three retry after a signal, and leave errno set when they fail. */
MUST_USE bool os_write_all(int fd, struct str bytes);
MUST_USE ssize_t os_read(int fd, char *to, size_t room);
MUST_USE ssize_t os_read_at(int fd, char *to, size_t room, uint64_t offset);

/* Whether a read would return at once. */
bool os_readable(int fd);

#endif
