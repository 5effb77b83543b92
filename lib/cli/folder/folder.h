/* Finding the traces in a folder, or in an archive that is open. */
#ifndef CLI_FOLDER_FOLDER_H
#define CLI_FOLDER_FOLDER_H

#include <sys/stat.h>

#include "format/format.h"

struct folder_search {
	void (*found)(void *context, const char *path, const struct stat *file);
	void *context;
	struct diag *diag;

	/*
	 * Goes into folders inside, knows a trace by its content, and a.trace.json.gz as JAX's copy
	 * of a.xplane.pb. Otherwise it takes the files directly inside that have the suffix of a
	 * profiler's own.
	 */
	bool descends;
	const struct format *unwanted; /* passed over, if not NULL */

	bool is_archive; /* the path is that of one, or of a folder inside one */
	bool joins; /* the traces will be read as one, so a merge of them is a copy too */
	const struct stat *output; /* or NULL. It is found only if it holds a recording. */
};

/*
 * In order of name. What is known to be a copy of another is named and passed over. A file that is
 * named as a trace and cannot be read is said, and makes the result partial. An archive inside is
 * searched if it is named as a trace, or if there is no other trace. Returns how many it found or
 * said so of.
 */
size_t folder_search(const struct folder_search *search, const char *folder);

#endif
