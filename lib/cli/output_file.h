/* An output on a path or a descriptor. A regular file is written as a draft, and named at last. */
#ifndef CLI_OUTPUT_FILE_H
#define CLI_OUTPUT_FILE_H

#include "cli/draft.h"
#include "cli/file_set.h"
#include "io/output.h"

/* Where an output comes from. */
struct lineage {
	struct audience audience;
	const char *origin; /* the one trace that it is a conversion of, or NULL */

	/* The user did not type the name, so a file that has it is kept unless we made it. */
	bool is_name_derived;
};

struct output_file {
	struct output out;
	struct destination destination;
	bool is_regular; /* so a write never stalls */
	bool reserves;
	uint64_t written, reserved; /* bytes, if it reserves */
	int fd;
	const char *path; /* as the user gave it; NULL for standard output */
	struct buf target; /* that, with its links followed */
	struct lineage lineage;
	struct draft *draft; /* NULL when writing straight to fd */
};

/*
 * Writes to `path`, compressed if it ends in .gz or .zst; to standard output for NULL or "-".
 * Whatever the result, call the next three in turn. The struct must stay where it is until then.
 */
MUST_USE bool output_file_open(
    struct output_file *file, const char *path, struct lineage lineage, struct diag *diag);

/* Writes what is left, and closes the descriptor. */
void output_file_close(struct output_file *file);

/*
 * By the run's status, a draft takes its name, becomes PATH.partial, or is left to be discarded.
 * With `keep_partial`, a partial result gets the real name. No file among `inputs` is replaced,
 * and a stranger's file under a derived name, which PATH.partial is too, becomes NAME.~1~.
 */
void output_file_name(struct output_file *file, bool keep_partial, const struct table *inputs);

void output_file_free(struct output_file *file);

#endif
