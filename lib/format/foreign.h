/* The formats of profilers that we know but do not read. */
#ifndef FORMAT_FOREIGN_H
#define FORMAT_FOREIGN_H

#include "format/unreadable.h"

/* As in format/unreadable.h. A row with no description ends it. */
extern const struct unreadable foreign_formats[];

#endif
