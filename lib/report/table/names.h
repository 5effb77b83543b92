/* Shortening a name by the parts that say least. */
#ifndef REPORT_TABLE_NAMES_H
#define REPORT_TABLE_NAMES_H

#include "ev/text.h"

/*
 * As display_add(). A function first loses its template arguments and parameters, the longest
 * first. Then it loses its scopes from the left, as a path does its folders.
 */
size_t name_add(struct buf *to, struct text name, size_t room);

/* What is left of a name without all those. */
struct text name_own_part(struct text name);

#endif
