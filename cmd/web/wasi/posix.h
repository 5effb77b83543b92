/* What lib/cli uses of POSIX and WASI lacks. It is included before every file. */
#ifndef WEB_POSIX_H
#define WEB_POSIX_H

/* There is one thread, and the C library was built for one. */
#define _Thread_local /* NOLINT */

int mkstemp(char *pattern);

/* Files have no modes, descriptors cannot be copied, and there is no terminal. */
#define fchmod(fd, mode) ((void)(fd), (void)(mode), 0)
#define F_DUPFD_CLOEXEC (-1)
#define TIOCGWINSZ (-1)

struct winsize {
	unsigned short ws_row, ws_col;
};

#endif
