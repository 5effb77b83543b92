/* The names of C++, Rust and OCaml functions as their programmers know them. */
#ifndef SYMBOLS_DEMANGLE_H
#define SYMBOLS_DEMANGLE_H

#include "ev/text.h"

static inline bool
is_ocaml_name(struct str name)
{
	return str_starts(name, STR("caml")) && name.len > 4 && name.ptr[4] >= 'A' &&
	    name.ptr[4] <= 'Z';
}

static inline bool
may_be_mangled(struct str name)
{
	return str_starts(name, STR("_Z")) || str_starts(name, STR("_R")) || is_ocaml_name(name);
}

/*
 * The name without its parameters, as perf shows it, in `store`; or the name itself if it is not
 * mangled, or is past a limit in perf2ev(1). A suffix such as "@plt" is kept.
 */
struct str demangle(struct str name, struct buf *store);

/* The same with the parameters, and the type of a template's result. */
struct str demangle_fully(struct str name, struct buf *store);

/* For `spell` in struct symbol_options. */
void spell_mangled(struct buf *to, struct str name, struct buf *scratch);
void spell_demangled(struct buf *to, struct str name, struct buf *scratch);

#endif
