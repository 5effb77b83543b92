/* What a search knows of one file. */
#ifndef CLI_FOLDER_ENTRY_H
#define CLI_FOLDER_ENTRY_H

#include <sys/stat.h>

#include "format/format.h"

struct entry {
	struct buf path; /* a C string */
	struct str name;
	struct stat file;
	const struct format *format; /* NULL for what is no trace */
	struct buf fault; /* a C string: why a file with a trace's suffix is none */
	const struct unreadable *foreign; /* what it is, if it is a profile that we do not read */
	const char *other_kind; /* what it is, if it only shares a suffix, as package.json does */
	bool is_indexed;
	bool is_merge; /* evmerge wrote it, or evindex of several inputs */

	const struct entry *original; /* that it is a copy of */
	bool repeats_others; /* it is a merge of files that were found too */
	struct entry *namesake; /* the next whose name differs only in its suffixes */
};

/* The format that a name's suffix stands for, or NULL. `is_own`: only a profiler's own counts. */
const struct format *entry_format_by_name(struct str name, bool is_own);

/* Looks into a regular file, and sets the members from `format` to `is_merge`. */
void entry_examine(struct entry *entry, struct diag *diag);

/*
 * These set `original`: of what JAX writes beside an XSpace; of a file in an archive that is also
 * there unpacked; and of what we converted or compressed.
 */
void entries_find_jax_copies(struct entry *entries, size_t count, struct diag *diag);
void entries_find_unpacked(struct entry *entries, size_t count, struct diag *diag);
void entries_find_copies(struct entry *entries, size_t count, struct diag *diag);

/* Sets `repeats_others`. */
void entries_find_merges(struct entry *entries, size_t count, struct diag *diag);

#endif
