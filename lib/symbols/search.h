/* Where the files are that name the functions of a recorded program. */
#ifndef SYMBOLS_SEARCH_H
#define SYMBOLS_SEARCH_H

#include "symbols/image.h"

#define VDSO_NAME "[vdso]"

struct search {
	const char *folder; /* the user's, or NULL */
	struct str path; /* as recorded */
	struct build_id id; /* as recorded; or else that of the first file found */
	bool is_wide; /* to look in caches and for debug files too, and not only by path */
	bool only_folder; /* to take by path only what is under the folder */
	uint16_t machine; /* with no id, a file outside the folder must be for this one, unless 0 */
	uint64_t inode; /* and must have this one, unless 0 */
	bool wants_lines; /* so it goes on to a debug file even if `code` has all its symbols */

	/* What was found: either, both or neither. */
	struct image code;
	struct image debug; /* a file with all the symbols or lines, where `code` lacks them */
	bool saw_other_build;
};

/* The images are the caller's to close. */
void search_images(struct search *search, struct buf *scratch);

/*
 * Makes a path in `store` from a pattern, or returns NULL if something that it needs is not known.
 *
 *   %s the folder   %p the path    %d its folder   %n its last part
 *   %h home         %i the id      %b the id, with a slash after its first byte
 *   %l the name of the debug file that `code` gives
 */
const char *search_path(const struct search *search, const char *pattern, struct buf *store);

#endif
