/* The names of functions, as pprof shows them and as it matches them. */
#ifndef FORMAT_PPROF_NAMES_H
#define FORMAT_PPROF_NAMES_H

#include "ev/text.h"

/*
 * For a name that its profile left as the linker has it: demangled, and in C++ with no parameters
 * and no arguments of templates. The result is the name itself, or lies in `store` or `scratch`.
 */
struct text pprof_plain_name(struct text name, struct buf *store, struct buf *scratch);

/* Whether pprof would cut parts out of a name, if it were also the function's system name. */
bool pprof_would_shorten(struct str name);

/* What the expressions for frames must match: the name up to its parameters. */
struct str pprof_name_to_match(struct str name);

#endif
