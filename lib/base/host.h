/*
 * What the library asks of the program around it, beside its inputs and outputs. A process has one
 * in cli/host.c. Its functions may be called from any thread.
 */
#ifndef BASE_HOST_H
#define BASE_HOST_H

#include <stdint.h>

#include "base/str.h"

struct budget;
struct diag;
struct pool;
struct scratch_file;
struct source;

/* A whole file in memory. Changes to the bytes do not reach the file. */
struct mapped_file {
	char *bytes;
	size_t size;
	uint64_t id[2]; /* the same for every path to the file */
	int64_t modified; /* in seconds since 1970 */
};

struct host {
	/* Shows one line of printable text, which has no newline. */
	void (*say)(const char *program, struct str line);

	/* NULL with the run failed. */
	struct scratch_file *(*open_scratch)(struct diag *diag);

	/*
	 * A file that a trace refers to, such as a program with symbols. When these fail they
	 * only set errno. They open only regular files, since merely opening a device can act or
	 * block.
	 */
	struct source *(*open_file)(const char *path);
	bool (*map_file)(const char *path, struct mapped_file *file);
	void (*unmap_file)(struct mapped_file *file);

	/* A hint that all of this memory is about to be written. */
	void (*expect_filling)(char *memory, size_t size);

	/* The user's home folder, where perf keeps copies of the programs it recorded; or NULL. */
	const char *(*home_folder)(void);

	/* The ELF image that the running kernel maps into each process, or nothing. */
	struct str (*vdso)(void);

	/* The name of the widest vector path that may be used. It, or its result, may be NULL. */
	const char *(*vector_limit)(void);

	/*
	 * What `work` returns; or false if it used up that much of its thread's CPU time, and was
	 * left where it stood. So it must not allocate or lock. A host that cannot stop it lets it
	 * run.
	 */
	bool (*run_briefly)(unsigned milliseconds, bool (*work)(void *context), void *context);

	struct pool *pool; /* NULL if there is only one thread */

	/* Calls a function on a stack of some MiB, whatever the caller's is. */
	void (*call_deep)(void *(*function)(void *context), void *context);
	struct budget *budget;

	/* The rows that messages will take on the screen, under a table that must fit it. */
	size_t (*rows_said)(void);
};

#endif
