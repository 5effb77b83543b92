/* From an address to its file and line, and the functions that were inlined there. */
#ifndef SYMBOLS_LINES_H
#define SYMBOLS_LINES_H

#include "symbols/symbols.h"

/* The strings last as long as the finder. */
struct source_line {
	struct str function; /* as the linker would know it; empty unless it is inlined */
	struct str folder; /* that `file` is relative to, if it is */
	struct str file; /* empty if it is not known */
	uint64_t line; /* or 0 */
};

struct line_finder;

/* NULL with the run failed. Close it before the symbols, which must be opened for lines. */
MUST_USE struct line_finder *line_finder_open(struct symbols *symbols);
void line_finder_close(struct line_finder *finder);

/*
 * Makes `lines` an array of source_line: first the line that an offset in a file belongs to, and
 * then the line of each inlined call around that. It is empty if the file has no DWARF there.
 */
void line_finder_find(
    struct line_finder *finder, const struct symbol_file *file, uint64_t offset, struct buf *lines);

#endif
