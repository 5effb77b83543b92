/* The text of a profile's lines, from the source files that are at hand. */
#ifndef REPORT_TREE_SOURCE_TEXT_H
#define REPORT_TREE_SOURCE_TEXT_H

#include "base/table.h"
#include "ev/text.h"

struct source_files {
	const char *folder; /* or NULL. Any end of a path is sought in it, before the path itself */
	int64_t recorded; /* a file that changed later is named in a message; 0 if unknown */
	struct table files; /* by the names that the profile gives them */
	struct buf name, path;
};

struct source_files source_files_new(const char *folder, int64_t recorded, struct diag *diag);
void source_files_free(struct source_files *files);

/* Appends the text of "FILE:LINE" less its indent, if there is any. */
void source_files_add_line(struct source_files *files, struct text source, struct buf *to);

#endif
