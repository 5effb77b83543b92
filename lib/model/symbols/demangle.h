/* The names of C++ and Rust functions as their programmers know them. */
#ifndef MODEL_SYMBOLS_DEMANGLE_H
#define MODEL_SYMBOLS_DEMANGLE_H

#include "base/buf.h"

static inline bool
may_be_mangled(struct str name)
{
	return str_starts(name, STR("_Z")) || str_starts(name, STR("_R"));
}

/*
 * The name without its parameters, as perf shows it, in `store`; or the name itself if it is not
 * mangled. A suffix such as "@plt" is kept.
 */
struct str demangle(struct str name, struct buf *store);

#endif
