/* The functions that an ELF file names. */
#ifndef SYMBOLS_ELF_SYMBOLS_H
#define SYMBOLS_ELF_SYMBOLS_H

#include "symbols/functions.h"
#include "symbols/image.h"

/*
 * Adds those of the full symbol table, or else the exported ones. `like_perf` also takes symbols
 * that have no size, and chooses among the names of one function as perf does.
 */
void elf_add_functions(const struct image *image, bool like_perf, struct functions *functions);

/* The value of a symbol of any kind, or 0. */
uint64_t elf_symbol_value(const struct image *image, struct str name);

/*
 * Adds "NAME@plt" for the stubs through which x86-64 and arm64 code calls other files. `own` is the
 * file's own functions, sorted.
 */
void elf_add_stubs(const struct image *image, const struct functions *own, struct functions *stubs);

#endif
