/*
 * The files of the archives that have been opened. Each is known by the archive's path and its own,
 * as in run.zip/rank0.json. That is only a name: the bytes are in scratch space, or still in the
 * archive, and nothing is ever written by a path from an archive.
 */
#ifndef CLI_ARCHIVE_MEMBERS_H
#define CLI_ARCHIVE_MEMBERS_H

#include <sys/stat.h>

#include "store/saved_input.h"

struct member {
	const char *path;
	size_t archive_len; /* of the path of the outermost archive, with which that starts */
	unsigned depth; /* how many archives are around it */
	struct stat file; /* that archive's, but for the type and the size */
	uint64_t start;
	bool is_in_place; /* `start` is in that archive, and not in the store */
};

/* NULL for none. */
const struct member *member_find(const char *path);

/* A member with only its path set. It replaces any of that path. NULL without memory. */
MUST_USE struct member *member_add(struct str path, struct diag *diag);

size_t member_count(void);

/* Appends the paths of those inside an archive or a folder of one, in the order of a search. */
void members_list(const char *folder, struct buf *paths);

struct member_store {
	struct saved *unpacked; /* NULL until it is needed */
	uint64_t packed; /* the bytes of the outermost archives that this came from */
};

struct member_store *member_store(void);

/* Forgets all archives. */
void members_free(void);

/* The length of the start of a path that is a file, if the path goes on inside that; or else 0. */
size_t archive_len_in(const char *path, struct stat *archive);

#endif
