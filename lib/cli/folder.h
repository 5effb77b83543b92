/* Finding the traces in a folder. */
#ifndef CLI_FOLDER_H
#define CLI_FOLDER_H

#include <sys/stat.h>

#include "format/format.h"

/* The first member of its owner's struct. */
struct folder_search {
	void (*found)(struct folder_search *search, const char *path, const struct stat *file);
	struct diag *diag;

	/*
	 * Goes into folders inside, and knows a trace by its content. Of the forms of one trace,
	 * such as a.xplane.pb and a.trace.json.gz, it takes the original and names the others.
	 * Otherwise it takes the files directly inside that have the suffix of a profiler's own.
	 */
	bool descends;
	const struct format *unwanted; /* passed over, if not NULL */
};

/* In order of name. What cannot be read is said and passed over. Returns how many it found. */
size_t folder_search(struct folder_search *search, const char *folder);

#endif
